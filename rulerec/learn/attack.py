"""Fake profiles that push one item, and how far each method lets it rise."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.ratings import Ratings
from rulerec.evaluation.run import check_models
from rulerec.models.base import Recommender

DISGUISES = {"random": "Random items", "popular": "Popular items", "copy": "Copies of real people"}
MOST_FAKES = 10_000
_USERS_ASKED = 100


def with_fakes(
    ratings: Ratings, item_id: Id, n_fakes: int, disguise: str = "popular", seed: int = 0
) -> Ratings:
    """The data and, after its users, fake ones who give the item the top rating.

    The rest of a fake profile is a real person's ("copy"), or as many items as the median person rates, each
    with the rating nearest to its mean: any rated items ("random"), or the most rated ones ("popular").
    """
    check_count("n_fakes", n_fakes, 0)
    check_choice("disguise", disguise, DISGUISES)
    if n_fakes > MOST_FAKES:
        raise SettingError(Setting("n_fakes"), f" may be {MOST_FAKES:,} at most; got {n_fakes:,}.")
    target = ratings.item_index(item_id)
    matrix = ratings.matrix
    rng = np.random.default_rng(seed)
    raters = np.bincount(matrix.indices, minlength=ratings.n_items)
    means = np.bincount(matrix.indices, matrix.data, ratings.n_items) / np.maximum(raters, 1)
    scale = np.unique(matrix.data)
    halfway = (scale[1:] + scale[:-1]) / 2
    nearest_to_mean = scale[np.searchsorted(halfway, means, "right")]
    by_raters = np.argsort(-raters, kind="stable")[: np.count_nonzero(raters)]
    length = int(np.median(np.diff(matrix.indptr)))

    def fake() -> tuple[Ints, Floats]:
        if disguise == "copy":
            cover = ratings.profile_at(int(rng.integers(ratings.n_users)))
        else:
            items = np.sort((by_raters if disguise == "popular" else rng.permutation(by_raters))[:length])
            cover = replace(ratings.profile(), items=items, values=nearest_to_mean[items])
        pushing = cover.like(ratings.item_ids[target])
        return pushing.items, pushing.values

    fakes = [fake() for _ in range(n_fakes)]
    ends = matrix.nnz + np.cumsum([len(items) for items, _ in fakes], dtype=np.int32)
    arrays = (
        np.concatenate([matrix.data, *(values for _, values in fakes)]),
        np.concatenate([matrix.indices, *(items for items, _ in fakes)]).astype(np.int32),
        np.concatenate([matrix.indptr, ends]).astype(np.int32),
    )
    names = np.array([f"fake profile {place}" for place in range(1, n_fakes + 1)], object)
    return replace(
        ratings.without_times(),
        matrix=sparse.csr_array(arrays, shape=(ratings.n_users + n_fakes, ratings.n_items)),
        user_ids=np.concatenate([ratings.user_ids, names]),
        summary=None,
    )


class Reach(NamedTuple):
    """The share of real people with the item in their list, without and with the fakes."""

    before: float
    after: float
    users: int  # on how many it was measured: up to 100 of those who have not rated the item


def reach(
    model: Recommender, ratings: Ratings, item_id: Id, n_fakes: int, disguise: str, n: int, seed: int = 0
) -> Reach:
    """Kept with the data, so a class computes each figure once, and "before" serves every disguise."""
    target = ratings.item_index(item_id)
    has_rated = np.diff(ratings.matrix[:, [target]].indptr) > 0
    if has_rated.all():
        label = ratings.label(item_id)
        raise DataError(f"Everyone has rated {label}, so it cannot be recommended. Push another item.")
    users = np.random.default_rng(seed).permutation(np.flatnonzero(~has_rated))[:_USERS_ASKED].tolist()

    def share(data: Ratings) -> float:
        fitted = replace(model).fit(data)
        return float(np.mean([target in fitted.top(data.profile_at(user), n)[0] for user in users]))

    key, memo = ("reach", model.settings, model.business_rules, target, n, seed), ratings.derived
    after = memo.get(
        (key, n_fakes, disguise), lambda: share(with_fakes(ratings, item_id, n_fakes, disguise, seed))
    )
    return Reach(memo.get(key, lambda: share(ratings)), after, len(users))


def push(
    models: Mapping[str, Recommender],
    ratings: Ratings,
    item_id: Id,
    n_fakes: int,
    disguise: str = "popular",
    *,
    n: int = 10,
    seed: int = 0,
) -> pd.DataFrame:
    """A row for each `model`, with the fields of its `Reach` among lists of `n` items."""
    check_models(models)
    rows = [
        (name, *reach(model, ratings, item_id, n_fakes, disguise, n, seed)) for name, model in models.items()
    ]
    return pd.DataFrame(rows, columns=["model", *Reach._fields])


def obscure_items(ratings: Ratings, n: int = 5) -> list[Id]:
    """Items worth pushing: evenly spread over the less liked half of those that anyone likes."""
    liked = np.flatnonzero(ratings.like_counts)
    least_first = liked[np.argsort(ratings.like_counts[liked], kind="stable")]
    lower_half, _ = np.array_split(least_first, 2)
    places = np.unique(np.linspace(0, len(lower_half) - 1, n).astype(int))
    return ratings.item_ids[lower_half[places]].tolist()
