"""How WeightedNRR learns the weight of each rule "x => y". docs/weighted.md gives the formulas."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Bits, Flags, Floats, Ints
from rulerec.core.jit import kernel, unsigned
from rulerec.core.parallel import Progress
from rulerec.data.ratings import Ratings
from rulerec.models import ridge
from rulerec.models.ridge import Matrix
from rulerec.models.validation import Holdout, choose_penalty

# Having chosen an item says something, even if it disappointed.
_DISLIKE_STRENGTH = 0.5

# Exponents, the same for all data.
_HEAVY_RATER_DAMPING = 0.6
_PENALTY_GROWTH = 0.3
_POPULARITY_DAMPING = 0.15
_LIKE_RATE_REWARD = 0.25


def strengths_of(is_like: Flags) -> Floats:
    """How strongly each rating fires its item's rules."""
    return np.where(is_like, 1.0, _DISLIKE_STRENGTH)


class WeightLearner:
    """All of the regression that does not depend on the penalty, so that trying another costs one solve."""

    def __init__(self, ratings: Ratings) -> None:
        matrix = ratings.matrix
        self.items = ridge.most_rated(matrix, ridge.MAX_ITEMS)
        self._together = _liked_together(ratings.likes[:, self.items])
        self.strengths = sparse.csr_array(
            (strengths_of(ratings.is_like), matrix.indices, matrix.indptr), matrix.shape
        )[:, self.items]
        self._products = ridge.gram(_damp_heavy_raters(self.strengths))
        raters = np.bincount(self.strengths.indices, minlength=len(self.items))
        like_rates = ratings.like_counts[self.items] / self.strengths.sum(axis=0)
        self._scales = _relative(raters) ** -_POPULARITY_DAMPING * like_rates**_LIKE_RATE_REWARD

    def weights(self, penalty: float) -> Matrix:
        """[x, y] is the weight of "x => y", by places in `items`. It is 0 unless someone likes both."""
        sizes = np.diagonal(self._products)
        weights = ridge.solve(self._products, penalty * _relative(sizes) ** _PENALTY_GROWTH)
        if len(sizes):
            # A penalty shrinks all scores. Undone, the neighbors' share keeps its proportion at any penalty.
            direction = sizes / np.linalg.norm(sizes)
            variance = float(direction @ self._products @ direction)
            weights *= (self._scales * (1 + penalty / variance)).astype(np.float32)
        weights *= self._together
        return weights


class Learned(NamedTuple):
    penalty: float
    items: Ints
    weights: Matrix

    @property
    def nbytes(self) -> int:
        return self.weights.nbytes


def learn(ratings: Ratings, penalty: float | None, progress: Progress) -> Learned:
    progress(0, 1)
    penalty = _validated_penalty(ratings, progress) if penalty is None else float(penalty)
    learner = WeightLearner(ratings)
    return Learned(penalty, learner.items, learner.weights(penalty))


def _validated_penalty(ratings: Ratings, progress: Progress) -> float:
    """The penalty whose rules rank a held-out part of the ratings best."""
    holdout = Holdout.split(ratings)
    learner = WeightLearner(holdout.train)
    asked = learner.strengths[holdout.users].astype(np.float32)
    return choose_penalty(
        lambda penalty: holdout.ndcg(asked @ learner.weights(penalty), learner.items), progress
    )[0]


def _liked_together(likes: sparse.csr_array) -> Flags:
    """[x, y] is whether anyone likes both."""
    n_items = likes.shape[1]
    bits = np.zeros((n_items, -(-n_items // 64)), np.uint64)
    _join_likes(likes.indptr, likes.indices, np.zeros(bits.shape[1], np.uint64), bits)
    return np.unpackbits(bits.view(np.uint8), axis=1, count=n_items, bitorder="little").view(bool)


@kernel
def _join_likes(indptr: Ints, items: Ints, liked: Bits, bits: Bits) -> None:
    for user in range(len(indptr) - 1):
        for word in range(len(liked)):
            liked[word] = 0
        for entry in range(indptr[user], indptr[user + 1]):
            liked[items[entry] >> 6] |= unsigned(1) << unsigned(items[entry] & 63)
        for entry in range(indptr[user], indptr[user + 1]):
            item = unsigned(items[entry])
            for word in range(len(liked)):
                bits[item, word] |= liked[word]


def _damp_heavy_raters(strengths: sparse.csr_array) -> sparse.csr_array:
    """Scales each user's row by the root of their say in the regression. The says keep the data's total."""
    totals = strengths.sum(axis=1)
    says = (1 + totals) ** -_HEAVY_RATER_DAMPING
    says *= totals.sum() / (says @ totals or 1)
    values = np.repeat(np.sqrt(says), np.diff(strengths.indptr))
    values *= strengths.data
    return sparse.csr_array((values, strengths.indices, strengths.indptr), strengths.shape)


def _relative(sizes: np.ndarray) -> Floats:
    """Item sizes over that of the item which a random rating belongs to, on average."""
    sizes = sizes.astype(np.float64)
    return sizes * sizes.sum() / (sizes @ sizes)
