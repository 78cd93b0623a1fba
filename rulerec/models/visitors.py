"""What to show someone, however little they have told us, and what to ask them."""

import numpy as np
import pandas as pd

from rulerec.core.checks import check_count
from rulerec.core.csr import row
from rulerec.core.errors import SettingError
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.explain.answer import item_columns
from rulerec.models.base import Recommender, Who
from rulerec.models.offer import Offer

_WELL_KNOWN = 15  # picks come from this many of the most liked items for each one asked for
_STILL_COUNTS = 0.3  # what a fan of an earlier pick is worth to the next


def offer(
    model: Recommender, who: Who, n: int = 10, *, reasons: bool = False, repeats: bool | None = None
) -> Offer[Recommender]:
    """The list as the app shows it: on two shelves with repeats, and of popular items with nothing to go on.

    The arguments after the fitted model are those of `model.recommend`.
    """
    if not isinstance(model, Recommender):
        raise SettingError("offer takes a fitted model first, such as rr.WeightedNRR().fit(ratings).")
    return Offer(model.with_fallback()._listing(who, repeats), n, reasons)


def starters(profile: Profile, n: int = 8) -> pd.DataFrame:
    """Well-known items to ask a newcomer about, chosen to suit different tastes: item_id, title and likes.

    Each pick has the most fans, where fans of earlier picks and of the profile's likes count for less. The
    profile's own items are left out. For a new visitor, pass `ratings.profile()`.
    """
    check_count("n", n)
    if not isinstance(profile, Profile):
        raise SettingError("starters takes a profile, such as ratings.profile() for a new visitor.")
    ratings = profile.ratings
    counts = ratings.like_counts.astype(np.float64)
    counts[profile.seen] = 0
    counts[ratings.fees] = 0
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
