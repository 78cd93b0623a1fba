"""The list on show. Pages, downloads, the report, the mailing and the command all render this one object."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Generic

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.messages import Message
from rulerec.data.profile import Profile
from rulerec.explain import wording
from rulerec.explain.changes import Change
from rulerec.explain.explanation import Explanation
from rulerec.explain.why_not import WhyNot
from rulerec.models import questions
from rulerec.models.business.steering import Steering
from rulerec.models.list_table import ListTable
from rulerec.models.listing import Listing, Model

SHELVES = {"again": "Buy again", "new": "New to you"}  # their titles, by the value of `new_or_again`

_ENOUGH_LIKES = 3


@dataclass(frozen=True, eq=False)
class Shelf(Generic[Model]):
    """Some listed items, and the ranking that they are from."""

    title: str  # "Buy again", "New to you", or "" for a list that is not split
    listing: Listing[Model]
    items: Ints  # positions, best first
    ranks: Ints  # their places in the listing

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

    @property
    def scores(self) -> Floats:
        """The items' scores."""
        return self.listing.scores_of(self.items)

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
    model : Recommender
        The model with its fallback.
    """

    listing: Listing[Model]
    n: int
    extras: Collection[str] = ()  # columns that `items` has beside the usual, such as "reason"

    @property
    def model(self) -> Model:
        """The model, with repeats if the list may have them."""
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
        listing, only_new = self.listing, self.listing.without_repeats
        best = listing.top(self.n)[0]
        best_new = best if only_new is listing else only_new.top(self.n)[0]
        again = np.flatnonzero(np.isin(best, self.profile.liked))
        new = np.flatnonzero(~np.isin(best_new, self.profile.liked))
        shelves = [Shelf(SHELVES["again"], listing, best[again], again + 1)] if len(again) else []
        if len(new) or not shelves:
            shelves.append(Shelf(SHELVES["new"] if shelves else "", only_new, best_new[new], new + 1))
        return shelves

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
        table = ListTable(self.model, self.extras)
        self.add_to(table)
        return table.to_frame()

    def add_to(self, table: ListTable) -> int:
        """Add its rows to a table. Returns how many there were."""
        return sum(table.add(shelf.listing, shelf.items, shelf.scores, shelf.ranks) for shelf in self.shelves)

    # Questions about it

    def shelf_of(self, item: int) -> Shelf[Model] | None:
        """The shelf that holds an item, if it is listed."""
        return next((shelf for shelf in self.shelves if item in shelf.items), None)

    def listing_of(self, item: int) -> Listing[Model]:
        """The ranking in which an item competes for its shelf."""
        return self.listing if item in self.profile.liked else self.listing.without_repeats

    def explain(self, item_id: Id) -> Explanation:
        """Take any item's score apart, as its shelf has it."""
        item = self.model.ratings.item_index(item_id)
        return self.listing_of(item).explanations(np.array([item]))[0]

    def why_not(self, item_id: Id) -> WhyNot:
        """Find what keeps an item off its shelf."""
        item = self.model.ratings.item_index(item_id)
        return questions.why_not(self.listing_of(item), item, self.n)

    def change_from(self, before: Offer[Model]) -> Change:
        """Set this list beside an earlier one, such as that of the person before an edit."""
        sides = (questions.side(offer.listing, offer.ranks, offer.listing_of) for offer in (before, self))
        return Change(next(sides), next(sides), self.n)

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
