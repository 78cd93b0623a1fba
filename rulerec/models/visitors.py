"""What to show someone who has told us little, and what to ask them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulerec.core.checks import check_count
from rulerec.core.csr import row
from rulerec.core.errors import SettingError
from rulerec.core.messages import Message
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.explain import wording
from rulerec.explain.answer import item_columns
from rulerec.models import batches
from rulerec.models.base import Recommender, Who
from rulerec.models.business.steering import Steering
from rulerec.models.capabilities import has_rule_sets
from rulerec.models.listing import Listing

_ENOUGH_LIKES = 3
_WELL_KNOWN = 15  # picks come from this many of the most liked items for each one asked for
_STILL_COUNTS = 0.3  # what a fan of an earlier pick is worth to the next


@dataclass(frozen=True, eq=False)
class Offer:
    """A list that says what it rests on.

    Attributes
    ----------
    items : DataFrame
        As `recommend` gives them, with a source: "personal", "popular" or "business".
    personal : bool
        False where the list is the same for anyone.
    note : Message
        What the person should know about the list. It is empty when there is enough to go on.
    model : Recommender
        The model with its fallback, whose every answer is about this list.
    """

    items: pd.DataFrame
    personal: bool
    note: Message
    model: Recommender

    def __str__(self) -> str:
        return str(self.note) or (
            "This list is personal." if self.personal else "This list is the same for anyone."
        )


def offer(
    model: Recommender, who: Who, n: int = 10, *, reasons: bool = False, repeats: bool | None = None
) -> Offer:
    """The model's list or, with too little to go on, popular items labelled as such. Business rules hold.

    Parameters
    ----------
    model : Recommender
        A fitted model.
    who, n, reasons, repeats
        As for `model.recommend`.

    Returns
    -------
    Offer

    Examples
    --------
    >>> toy = rr.load_sample("toy")
    >>> print(rr.offer(rr.NRR().fit(toy), toy.profile()))
    With no likes to go on yet, these are simply popular with everyone. To make the list yours, add a few likes.
    """
    check_count("n", n)
    if not isinstance(model, Recommender):
        raise SettingError("offer takes a fitted model first, such as rr.WeightedNRR().fit(ratings).")
    model = model.with_repeats(repeats).with_fallback()
    listing = Listing.of(model, model.profile(who))
    items = batches.one_list(listing, n, reasons)
    personal = model.traits.personal and not listing.is_fallback
    return Offer(items, personal, _note(listing, items.empty), model)


def _note(listing: Listing, is_empty: bool) -> Message:
    words, likes = listing.profile.ratings.words, len(listing.profile.liked)
    if is_empty:
        return Message(
            f"There is nothing left to recommend: every {words.item} with a fan is already yours or blocked."
        )
    if listing.is_fallback:
        cause, way_out = _cause_of_fallback(listing)
        popular = "popular with everyone" if listing.profile.ratings.has_users else "the most common"
        return Message(f"{cause}, these are simply {popular}. To make the list yours, ", way_out, ".")
    if likes < _ENOUGH_LIKES and listing.profile.user is None and listing.model.traits.personal:
        return Message(
            f"With {wording.count_likes(words, likes)} to go on, this list is a first guess. Add a few more."
        )
    return Message()


def _cause_of_fallback(listing: Listing) -> tuple[str, str]:
    """A clause that opens a sentence, and what would give a personal list."""
    model, profile = listing.model, listing.profile
    likes = profile.ratings.words.likes
    if not len(profile.liked):
        return f"With no {likes} to go on yet", f"add a few {likes}"
    if not listing.under(Steering()).is_fallback:
        return f"As the business rules keep out all that your {likes} lead to", "loosen them"
    cause = f"As your {likes} lead to nothing yet"
    if has_rule_sets(model) and len(profile.liked) >= _ENOUGH_LIKES:
        return cause, model.policy.more
    return cause, f"add a few {likes}"


def starters(profile: Profile, n: int = 8) -> pd.DataFrame:
    """Well-known items to ask a newcomer about, chosen to suit different tastes.

    Each pick has the most fans, where fans of earlier picks and of the profile's likes count for less.

    Parameters
    ----------
    profile : Profile
        Whom to ask, such as `ratings.profile()` for a new visitor. Their own items are left out.
    n : int
        How many.

    Returns
    -------
    DataFrame
        item_id, title and likes.

    Examples
    --------
    >>> rr.starters(rr.load_sample("toy").profile(), 2).columns.tolist()
    ['item_id', 'title', 'likes']
    """
    check_count("n", n)
    if not isinstance(profile, Profile):
        raise SettingError("starters takes a profile, such as ratings.profile() for a new visitor.")
    ratings = profile.ratings
    counts = ratings.like_counts.astype(np.float64)
    counts[profile.seen] = 0
    known = top_positive(counts, _WELL_KNOWN * n)
    fans = ratings.fans[known]
    # Beyond a few, a profile's likes would leave nobody who counts.
    worth = _STILL_COUNTS ** np.minimum(ratings.fans[profile.liked].sum(axis=0), 2)
    picks: list[int] = []
    for _ in range(min(n, len(known))):
        appeal = fans @ worth
        appeal[picks] = -1
        pick = int(appeal.argmax())
        picks.append(pick)
        worth[row(fans, pick)] *= _STILL_COUNTS
    items = known[picks]
    return pd.DataFrame({**item_columns(ratings, items), "likes": ratings.like_counts[items]})
