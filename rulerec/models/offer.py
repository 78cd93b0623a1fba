"""The list on show. Pages, downloads, the report, the mailing and the command all render this one object."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.messages import Message
from rulerec.data.profile import Profile
from rulerec.explain import reasons, wording
from rulerec.explain.answer import item_columns
from rulerec.explain.changes import Change, Side
from rulerec.explain.explanation import Explanation
from rulerec.explain.why_not import WhyNot
from rulerec.models.business.steering import Steering
from rulerec.models.hooks import Hooks
from rulerec.models.listing import Listing, Model

SHELVES = {"again": "Buy again", "new": "New to you"}  # their titles, by the value of `new_or_again`

_ENOUGH_LIKES = 3
_TEXT_COLUMNS = ("reason", "new_or_again", "source", "customer_reason")  # in their order, after the rank


@dataclass(frozen=True, eq=False)
class Shelf(Generic[Model]):
    """Some listed items, and the ranking that they are from."""

    title: str  # "Buy again", "New to you", or "" for a list that is not split
    listing: Listing[Model]
    items: Ints  # positions, best first
    scores: Floats
    ranks: Ints  # their places in the listing

    @classmethod
    def top(cls, listing: Listing[Model], n: int) -> Shelf[Model]:
        """The n best items of a ranking."""
        items, scores = listing.top(n)
        return cls("", listing, items, scores, np.arange(1, len(items) + 1))

    def part(self, title: str, chosen: Flags) -> Shelf[Model]:
        """Some of the items, at the ranks that they have."""
        return Shelf(title, self.listing, self.items[chosen], self.scores[chosen], self.ranks[chosen])

    @property
    def model(self) -> Model:
        """The model that ranks and explains these items."""
        return self.listing.model

    @property
    def is_again(self) -> bool:
        """Whether the person has these items already."""
        return self.title == SHELVES["again"]

    @property
    def item_ids(self) -> list[Id]:
        """The items' ids."""
        return self.model.ratings.item_ids[self.items].tolist()

    @cached_property
    def explanations(self) -> list[Explanation]:
        """Each item's score, taken apart."""
        return self.listing.explanations(self.items)


@dataclass(frozen=True, eq=False, repr=False)
class Offer(Generic[Model]):
    """The list that someone is shown, with its fallback and business rules. `rr.offer` gives one.

    With repeats, what is bought again would crowd out all that is new. So the list then has two shelves: "Buy
    again" holds what they have of the model's top n, and "New to you" its top n without repeats.

    Attributes
    ----------
    items : DataFrame
        As `recommend` gives them, shelf after shelf, with a source: "personal", "popular" or "business".
    personal : bool
        False where the list is the same for anyone.
    note : Message
        What the person should know about the list. It is empty when there is enough to go on.
    """

    listing: Listing[Model]
    n: int
    with_reasons: bool = False  # whether `items` has them
    on_shelves: bool = True  # or else repeats and new items share one ranking, as in `model.recommend`

    def __post_init__(self) -> None:
        check_count("n", self.n)

    @property
    def model(self) -> Model:
        """The model with its fallback, and with repeats if the list may have them."""
        return self.listing.model

    @property
    def profile(self) -> Profile:
        """Whose list it is."""
        return self.listing.profile

    def under(self, steering: Steering) -> Offer[Model]:
        """The list under other business rules, without running the model again."""
        return replace(self, listing=self.listing.under(steering))

    # What is on it

    @cached_property
    def shelves(self) -> list[Shelf[Model]]:
        """One shelf, which may be empty, or two."""
        best = Shelf.top(self.listing, self.n)
        if not (self.on_shelves and self.listing.has_repeats):
            return [best]
        only_new, liked = self.listing.without_repeats, self.profile.liked
        best_new = best if only_new is self.listing else Shelf.top(only_new, self.n)
        again = best.part(SHELVES["again"], np.isin(best.items, liked))
        if not len(again.items):
            return [best_new]
        new = best_new.part(SHELVES["new"], ~np.isin(best_new.items, liked))
        return [again, new] if len(new.items) else [again]

    @cached_property
    def ranks(self) -> dict[int, int]:
        """By the position of each listed item, in the order shown, its rank on its shelf."""
        return {
            item: rank
            for shelf in self.shelves
            for item, rank in zip(shelf.items.tolist(), shelf.ranks.tolist(), strict=True)
        }

    @property
    def item_ids(self) -> list[Id]:
        """The ids of the listed items, in the order shown."""
        return [item_id for shelf in self.shelves for item_id in shelf.item_ids]

    @property
    def explanations(self) -> list[Explanation]:
        """Each listed item's score, taken apart."""
        return [why for shelf in self.shelves for why in shelf.explanations]

    @cached_property
    def items(self) -> pd.DataFrame:
        """The list as a table."""
        return to_frame(self.model, self.shelves, ["reason"] if self.with_reasons else [])

    # Questions about it

    def shelf_of(self, item: int) -> Shelf[Model] | None:
        """The shelf that holds an item, if it is listed."""
        return next((shelf for shelf in self.shelves if item in shelf.items), None)

    def listing_of(self, item: int) -> Listing[Model]:
        """The ranking in which an item competes for its shelf."""
        is_on_new_shelf = self.on_shelves and item not in self.profile.liked
        return self.listing.without_repeats if is_on_new_shelf else self.listing

    def explain(self, item_id: Id) -> Explanation:
        """Take any item's score apart, as its shelf has it."""
        item = self.model.ratings.item_index(item_id)
        return self.listing_of(item).explain(item)

    def why_not(self, item_id: Id) -> WhyNot:
        """Find what keeps an item off its shelf."""
        item = self.model.ratings.item_index(item_id)
        return self.listing_of(item).why_not(item, self.n)

    def change_from(self, before: Offer[Model]) -> Change:
        """Set this list beside an earlier one, such as that of the person before an edit."""
        return Change(before._side(), self._side(), self.n)

    def _side(self) -> Side:
        return Side(
            self.profile,
            self.listing.neighbors,
            self.ranks,
            score=lambda item: self.listing_of(item).scores_of(np.array([item]))[0],
            rows=lambda item: self.listing_of(item).rows(item),
        )

    # What it rests on

    @property
    def is_fallback(self) -> bool:
        """Whether popular items stand in on every shelf."""
        return all(shelf.listing.is_fallback for shelf in self.shelves)

    @property
    def personal(self) -> bool:
        """Whether the list depends on what the person likes."""
        return self.model.traits.personal and not self.is_fallback

    @cached_property
    def note(self) -> Message:
        """What the person should know about the list."""
        ratings, n_likes = self.model.ratings, len(self.profile.liked)
        words = ratings.words
        if not self.ranks:
            return Message(
                f"There is nothing left to recommend: every {words.item} with a fan is already yours or blocked."
            )
        if self.is_fallback:
            cause, way_out = self._cause_of_fallback()
            popular = "popular with everyone" if ratings.has_users else "the most common"
            return Message(f"{cause}, these are simply {popular}. To make the list yours, ", way_out, ".")
        if n_likes < _ENOUGH_LIKES and self.profile.user is None and self.personal:
            likes = wording.count_likes(words, n_likes)
            return Message(f"With {likes} to go on, this list is a first guess. Add a few more.")
        return Message()

    def _cause_of_fallback(self) -> tuple[str, str]:
        """A clause that opens a sentence, and what would give a personal list."""
        likes, n_likes = self.model.ratings.words.likes, len(self.profile.liked)
        if not n_likes:
            return f"With no {likes} to go on yet", f"add a few {likes}"
        if not self.under(Steering()).is_fallback:
            return f"As the business rules keep out all that your {likes} lead to", "loosen them"
        policy = getattr(self.model, "policy", None)  # its thresholds may be what finds nothing
        way_out = policy.more if policy and n_likes >= _ENOUGH_LIKES else f"add a few {likes}"
        return f"As your {likes} lead to nothing yet", way_out

    def __str__(self) -> str:
        usual = "This list is personal." if self.personal else "This list is the same for anyone."
        return str(self.note) or usual

    def __repr__(self) -> str:
        return f"<Offer of {len(self.ranks)} items: {self}>"


def to_frame(model: Hooks, shelves: Iterable[Shelf], extras: Collection[str]) -> pd.DataFrame:
    """Anyone's shelves as one table: item_id, title, score, rank, the model's usual columns and the `extras`.

    No shelf is kept, since each holds a score for every item.
    """
    usual = {"new_or_again": model._repeats, "source": model._falls_back}
    texts: dict[str, list[str]] = {name: [] for name in _TEXT_COLUMNS if usual.get(name) or name in extras}
    # The first is empty, so that the table of nobody has the right types.
    numbers: list[tuple[Ints, Floats, Ints]] = [(np.empty(0, np.int32), np.empty(0), np.empty(0, np.int64))]
    drafts = []
    for shelf in shelves:
        numbers.append((shelf.items, shelf.scores, shelf.ranks))
        if "reason" in texts or "customer_reason" in texts:
            drafts.append(shelf.listing.draft_reasons(shelf.items))
        if "new_or_again" in texts:
            is_again = np.isin(shelf.items, shelf.listing.profile.liked)
            texts["new_or_again"] += np.where(is_again, "again", "new").tolist()
        if "source" in texts:
            texts["source"] += shelf.listing.sources(shelf.items)
    for reason in reasons.finish(drafts):
        if "reason" in texts:
            texts["reason"].append(reason.text)
        if "customer_reason" in texts:
            texts["customer_reason"].append(reason.for_customer)
    items, scores, ranks = map(np.concatenate, zip(*numbers, strict=True))
    text_columns = {name: pd.array(values, dtype="str") for name, values in texts.items()}
    return pd.DataFrame(
        {**item_columns(model.ratings, items), "score": scores, "rank": ranks, **text_columns}
    )
