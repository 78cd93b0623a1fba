"""The two ways to judge a model: what it is asked for each user, and what is measured on the answers."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.csr import row
from rulerec.core.ranking import top_positive
from rulerec.data.folds import Fold, ndcg, padded
from rulerec.data.ratings import Ratings
from rulerec.models.base import Recommender

METRIC_NAMES = {
    "ndcg": "nDCG",
    "f1": "F1",
    "precision": "Precision",
    "recall": "Recall",
    "coverage": "Catalog coverage",
    "long_tail": "Long-tail share",
    "served": "Users served",
    "itemsets": "Itemsets per rule set",
    "fit_seconds": "Seconds to fit",
    "ms_per_user": "Milliseconds per user",
}


class Answer(NamedTuple):
    """One user's list, best first, beside the truth."""

    items: Ints
    hits: Flags
    n_liked: int


class Protocol(NamedTuple):
    """A way to judge a model."""

    metrics: tuple[str, ...]  # the main one first
    pick: Callable[[Floats, Fold, int, int], Ints]  # a user's list, from (scores, fold, user, n)
    measure: Callable[[Sequence[Answer], Ratings, int], dict[str, float]]  # from (answers, train, n)


def ask(model: Recommender, fold: Fold, user: int, protocols: Sequence[str], n: int) -> list[Answer]:
    """The answer under each protocol, from one run of the model."""
    profile, liked = fold.train.profile_at(user), fold.liked_by(user)
    if list(protocols) == ["ranking"]:  # a list alone costs less than every score
        lists = [model.top(profile, n)[0]]
    else:
        scores = model.scores(profile)
        lists = [PROTOCOLS[protocol].pick(scores, fold, user, n) for protocol in protocols]
    return [Answer(items, (items[:, None] == liked).any(axis=1), len(liked)) for items in lists]


def long_tail(ratings: Ratings) -> Flags:
    """A flag for each item outside the bestsellers: the fewest items that gather half of all likes."""
    counts = ratings.like_counts
    descending = np.sort(counts)[::-1]
    return counts < descending[np.searchsorted(np.cumsum(descending), counts.sum() / 2)]


def margin(values: ArrayLike) -> float:
    """Half the width of the 95% t interval of the values' mean. NaN for a single value."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return np.nan
    return float(values.std(ddof=1) / np.sqrt(len(values)) * stdtrit(len(values) - 1, 0.975))


def _rank_held_out(scores: Floats, fold: Fold, user: int, n: int) -> Ints:
    """The best of the user's held-out items, as many as they like of those."""
    held_out = row(fold.test, user)
    return held_out[top_positive(scores[held_out], len(fold.liked_by(user)))]


def _rank_catalog(scores: Floats, fold: Fold, user: int, n: int) -> Ints:
    return top_positive(scores, n)


def _counts(answers: Sequence[Answer]) -> tuple[Floats, Floats, Floats]:
    """For each user: their hits, the length of their list, and their held-out likes."""
    hits, listed, liked = np.array([(a.hits.sum(), len(a.items), a.n_liked) for a in answers], float).T
    return hits, listed, liked


def _paper_metrics(answers: Sequence[Answer], train: Ratings, n: int) -> dict[str, float]:
    hits, listed, liked = _counts(answers)
    served = listed > 0
    precision = float(np.mean(hits[served] / listed[served])) if served.any() else 0.0
    recall = float(np.mean(hits / liked))
    f1 = 2 * precision * recall / (precision + recall) if precision else 0.0
    return {"precision": precision, "recall": recall, "f1": f1, "served": float(served.mean())}


def _ranking_metrics(answers: Sequence[Answer], train: Ratings, n: int) -> dict[str, float]:
    hits, listed, liked = _counts(answers)
    items = np.concatenate([answer.items for answer in answers])
    is_hit = padded([answer.hits.astype(int) for answer in answers], n) > 0
    return {
        "ndcg": float(ndcg(is_hit, liked.astype(int)).mean()),
        "precision": float(np.mean(hits) / n),
        "recall": float(np.mean(hits / liked)),
        "coverage": len(np.unique(items)) / train.n_items,
        "long_tail": float(long_tail(train)[items].mean()) if len(items) else 0.0,
        "served": float(np.mean(listed > 0)),
    }


PROTOCOLS = {
    "ranking": Protocol(
        ("ndcg", "precision", "recall", "coverage", "long_tail", "served"), _rank_catalog, _ranking_metrics
    ),
    "paper": Protocol(("f1", "precision", "recall", "served"), _rank_held_out, _paper_metrics),
}
