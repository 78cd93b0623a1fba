"""What to show someone who has told us little, and what to ask them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile
from rulerec.explain import wording
from rulerec.models.base import Recommender, Who
from rulerec.models.baselines import Popular

ENOUGH_LIKES = 3
_WELL_KNOWN = 15  # picks come from this many of the most liked items for each one asked for
_STILL_COUNTS = 0.3  # what a fan of an earlier pick is worth to the next


@dataclass(frozen=True, eq=False)
class Offer:
    """A list that says what it rests on. `note` is empty when there is enough to go on."""

    items: pd.DataFrame  # as `recommend` gives them, with a source: "personal", "popular" or "business"
    personal: bool  # False: the list is the popular items
    note: str
    model: Recommender  # the one that made the list, and explains it

    def __str__(self) -> str:
        return self.note or "This list is personal."


def offer(model: Recommender, who: Who, n: int = 10, *, reasons: bool = False) -> Offer:
    """The model's list or, with too little to go on, popular items labelled as such. Business rules hold."""
    profile = model.profile(who)
    likes = len(profile.liked)
    personal = likes > 0 and len(model.with_rules(None).top(profile, n)[0]) > 0
    policy = getattr(model, "policy", None)
    if not personal:
        model = Popular(business_rules=model.business_rules).fit(model.ratings)
    items = model.recommend(profile, n, reasons=reasons)
    items["source"] = pd.array(
        [_source(model, profile, item) for item in model.top(profile, n)[0]], dtype="str"
    )
    if items.empty:
        note = "There is nothing left to recommend: whatever anyone likes is already rated or blocked."
    elif not personal:
        cause = "Your likes lead to nothing yet" if likes else "You have no likes yet"
        way_out = policy.more if policy and likes >= ENOUGH_LIKES else "add a few likes"
        note = f"{cause}, so these are simply popular with everyone. To make the list yours, {way_out}."
    elif likes < ENOUGH_LIKES and profile.user is None:
        note = f"With {wording.counted(likes, 'like')} to go on, this list is a first guess. Add a few more."
    else:
        note = ""
    return Offer(items, personal, note, model)


def _source(model: Recommender, profile: Profile, item: int) -> str:
    rows = model._evidence(profile, item)
    if any(row.kind == "business" and row.contribution > 0 for row in rows):
        return "business"
    impersonal = all(row.kind in ("popular", "business") and row.scope == "everyone" for row in rows)
    return "popular" if impersonal else "personal"


def starters(profile: Profile, n: int = 8) -> pd.DataFrame:
    """item_id, title and likes of well-known items new to the profile, chosen to suit different tastes.

    Each pick has the most fans, where fans of earlier picks and of the profile's likes count for less.
    """
    check_count("n", n)
    if not isinstance(profile, Profile):
        raise SettingError("starters takes a profile, such as ratings.profile() for a new visitor.")
    ratings = profile.ratings
    counts = ratings.like_counts.astype(np.float64)
    counts[profile.seen] = 0
    known = top_positive(counts, _WELL_KNOWN * n)
    fans = ratings.likes[:, known].T.tocsr()
    # Beyond a few, a profile's likes would leave nobody who counts.
    worth = _STILL_COUNTS ** np.minimum(ratings.likes[:, profile.liked].sum(axis=1), 2)
    picks: list[int] = []
    for _ in range(min(n, len(known))):
        appeal = fans @ worth
        appeal[picks] = -1
        picks.append(int(appeal.argmax()))
        worth[fans[[picks[-1]]].indices] *= _STILL_COUNTS
    items = known[picks]
    columns = {"item_id": ratings.item_column[items], "title": ratings.items["title"].array[items]}
    return pd.DataFrame({**columns, "likes": ratings.like_counts[items]})
