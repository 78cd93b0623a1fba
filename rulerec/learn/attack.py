"""Fake profiles that push one item, and how far each method lets it rise."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import DataError, SettingError
from rulerec.data.ratings import Ratings
from rulerec.evaluation.run import check_models
from rulerec.learn.words import listed, number, percent
from rulerec.models.base import Recommender

DISGUISES = {"random": "Random items", "popular": "Popular items", "copy": "Copies of real people"}
MOST_FAKES = 10_000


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
        raise SettingError(f"n_fakes may be {MOST_FAKES:,} at most; got {n_fakes:,}.")
    target, matrix, rng = ratings.item_index(item_id), ratings.matrix, np.random.default_rng(seed)
    raters = np.bincount(matrix.indices, minlength=ratings.n_items)
    means = np.bincount(matrix.indices, matrix.data, ratings.n_items) / np.maximum(raters, 1)
    scale = np.unique(matrix.data)
    usual = scale[np.searchsorted((scale[1:] + scale[:-1]) / 2, means, "right")]
    by_raters = np.argsort(-raters, kind="stable")[: np.count_nonzero(raters)]
    length = int(np.median(np.diff(matrix.indptr)))

    def fake() -> tuple[Ints, Floats]:
        if disguise == "copy":
            real = ratings.profile_at(int(rng.integers(ratings.n_users)))
        else:
            items = np.sort((by_raters if disguise == "popular" else rng.permutation(by_raters))[:length])
            real = replace(ratings.profile(), items=items, values=usual[items])
        pushing = real.like(ratings.item_ids[target])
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
        ratings,
        matrix=sparse.csr_array(arrays, shape=(ratings.n_users + n_fakes, ratings.n_items)),
        user_ids=np.concatenate([ratings.user_ids, names]),
        timestamps=None,
        summary=None,
    )


def push(
    models: Mapping[str, Recommender],
    ratings: Ratings,
    item_id: Id,
    n_fakes: int,
    disguise: str = "popular",
    *,
    n: int = 10,
    max_users: int = 100,
    seed: int = 0,
) -> pd.DataFrame:
    """model, before, after: the share of real people with the item in their top `n`, without and with the fakes.

    It is measured on a sample of up to `max_users` of those who have not rated the item.
    """
    check_models(models)
    check_count("max_users", max_users)
    target = ratings.item_index(item_id)
    has_rated = np.diff(ratings.matrix[:, [target]].indptr) > 0
    users = np.random.default_rng(seed).permutation(np.flatnonzero(~has_rated))[:max_users].tolist()
    if not users:
        raise DataError(
            f"Everyone has rated {ratings.label(item_id)}, so it cannot be recommended. Push another item."
        )
    attacked = with_fakes(ratings, item_id, n_fakes, disguise, seed)

    def reach(model: Recommender, data: Ratings) -> float:
        fitted = replace(model).fit(data)
        return float(np.mean([target in fitted.top(data.profile_at(user), n)[0] for user in users]))

    rows = [
        (name, reach(model, ratings), reach(model, attacked), len(users)) for name, model in models.items()
    ]
    return pd.DataFrame(rows, columns=["model", "before", "after", "users"])


def obscure_items(ratings: Ratings, n: int = 5) -> list[Id]:
    """Items worth pushing: evenly spread over the less liked half of those that anyone likes."""
    liked = np.flatnonzero(ratings.like_counts)
    lower = liked[np.argsort(ratings.like_counts[liked], kind="stable")][: -(-len(liked) // 2)]
    return ratings.item_ids[lower[np.unique(np.linspace(0, len(lower) - 1, n).astype(int))]].tolist()


def describe_push(result: pd.DataFrame) -> str:
    gains = (result["after"] - result["before"]).round(9)
    if gains.max() <= 0:
        return (
            "No method lists the item for more people than before. Add fake profiles, or change the disguise."
        )
    if gains.min() == gains.max():
        return f"Every method moves alike: {percent(gains.max())} of the people are newly reached."
    most, least = (listed(result["model"][gains == gain]) for gain in (gains.max(), gains.min()))
    low, high = (number(100 * gain, 0) for gain in (gains.min(), gains.max()))
    return f"The item gains most under {most} ({high} points), and least under {least} ({low} points)."
