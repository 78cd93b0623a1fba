"""One user's part of an evaluation, item by item."""

from dataclasses import replace

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.core.checks import check_choice, check_count
from rulerec.data.folds import Fold
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.evaluation.run import Seed, check_models
from rulerec.evaluation.splits import Split, seed_of
from rulerec.explain.answer import item_columns
from rulerec.models.base import Recommender


def hits_and_misses(
    model: Recommender,
    ratings: Ratings,
    user_id: Id,
    *,
    protocol: str = "ranking",
    split: str = "random",
    density: float = 1.0,
    folds: int = 4,
    fold: int = 0,
    n: int = 10,
    rng: Seed = 0,
) -> pd.DataFrame:
    """One user's list in one fold of `evaluate`, then their held-out likes that it lacks.

    A copy of the model is fitted. `fold` counts from 0, and the other options are those of `evaluate`.

    Returns
    -------
    DataFrame
        `item_id`, `title`, `rank`, `rating` (the held-out one, if any) and `outcome`: "hit", "disliked"
        or "unknown" for a listed item, and "missed" for a held-out like that is not listed.
    """
    check_models({"model": model})
    check_choice("protocol", protocol, PROTOCOLS)
    check_count("n", n)
    chosen = Split(ratings, split, density, folds, seed_of(rng)).fold(fold)
    user = ratings.user_index(user_id)
    return judge_user(replace(model).fit(chosen.train), chosen, user, protocol, n)


def judge_user(fitted: Recommender, fold: Fold, user: int, protocol: str, n: int) -> pd.DataFrame:
    """`hits_and_misses` for a model that is already fitted on the fold."""
    train, liked = fold.train, fold.liked_by(user)
    listed = PROTOCOLS[protocol].pick(fitted.scores(train.profile_at(user)), fold, user, n)
    own = fold.test[[user]]
    held_out = pd.Series(own.data, own.indices)
    missed = np.setdiff1d(liked, listed)
    # The highest rated first, and of those the most popular.
    missed = missed[np.lexsort((-train.like_counts[missed], -held_out[missed].to_numpy()))]
    items = np.concatenate([listed, missed])
    outcomes = np.select(
        [np.isin(listed, liked), np.isin(listed, held_out.index)], ["hit", "disliked"], "unknown"
    )
    columns = {
        **item_columns(train, items),
        "rank": pd.array([*range(1, len(listed) + 1), *[None] * len(missed)], dtype="Int64"),
        "rating": held_out.reindex(items).to_numpy(),
        "outcome": pd.array([*outcomes.tolist(), *["missed"] * len(missed)], dtype="str"),
    }
    return pd.DataFrame(columns)
