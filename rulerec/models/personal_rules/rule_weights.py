"""How WeightedNRR learns the weight of each rule "x ⇒ y". docs/weighted.md gives the formulas.

The most-rated items, the head, are regressed on each other all at once. Each item of the tail is regressed on its
closest companions.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.csr import with_values
from rulerec.core.parallel import Progress
from rulerec.data.ratings import Ratings
from rulerec.models import ridge
from rulerec.models.personal_rules import sequence as weighted_sequence
from rulerec.models.personal_rules import tail as weighted_tail
from rulerec.models.ridge import Matrix
from rulerec.models.validation import Holdout, choose_penalty

HEAD_ITEMS = 1200
SEARCH_ITEMS = 600  # the head on which penalties are tried

# The head's lighter rules cost time and add little accuracy, so larger data keeps fewer. On average, an item keeps
# _RULE_BUDGET ÷ the number of ratings, within these bounds.
RULES_PER_HEAD_ITEM = (200, 500)
_RULE_BUDGET = 200_000_000

# Having chosen an item says something, even if it disappointed.
_DISLIKE_STRENGTH = 0.5

# Exponents and factors, the same for all data.
_DISLIKE_INPUT = 0.6  # what a dislike is in the regression, where a like is 1
_HEAVY_RATER_DAMPING = 0.7  # a user with more ratings counts less
_PENALTY_GROWTH = 0.45  # a larger item gets a higher penalty
_LEFT_DAMPING = 0.1  # a rule from a larger item counts less
_RIGHT_DAMPING = 0.2  # and so does a rule towards one
_LIKE_RATE_REWARD = 0.25  # a rule counts more if most who rate its right side like it
_DOUBT = 2.0  # a rule that this many people are behind keeps half its weight
_REVERSED_SHARE = 0.35  # what is left of a rule towards the tail when it is turned around


def strengths_of(is_like: Flags) -> Floats:
    """How strongly each rating fires its item's rules."""
    return np.where(is_like, 1.0, _DISLIKE_STRENGTH)


class _Rules(NamedTuple):
    """Rules as columns: the items on their two sides, their weights, and how many people like both items."""

    lefts: Ints
    rights: Ints
    weights: np.ndarray
    counts: np.ndarray


@dataclass(frozen=True, eq=False)
class RuleWeights:
    """Every rule that has a weight, stored twice: scoring reads them by left side, and explaining by right side."""

    by_left: sparse.csr_array  # [x, y] is the weight of "x ⇒ y"
    by_right: sparse.csr_array  # its transpose
    counts: Ints  # for each entry of `by_right`, the people who like both items

    @classmethod
    def learn(
        cls,
        ratings: Ratings,
        penalty: float,
        min_count: int,
        sequence: float = 0.0,
        factors: Floats | None = None,
    ) -> RuleWeights:
        """Weights for pairs of items that at least `min_count` people like.

        `sequence` is that of a `TimeMix`. `factors` multiplies the weights towards each item.
        """
        regression = Regression(ratings, min_count, HEAD_ITEMS)
        parts = regression.head_rules(penalty, sequence), *regression.tail_rules(penalty)
        lefts, rights, weights, counts = map(np.concatenate, zip(*parts, strict=True))
        if factors is not None:
            weights = weights * factors[rights]

        # A matrix of the rules' numbers puts them in order of their right sides.
        shape = ratings.n_items, ratings.n_items
        positions = rights.astype(np.int32), lefts.astype(np.int32)
        numbered = sparse.csr_array((np.arange(len(weights)), positions), shape)
        in_order = weights[numbered.data].astype(np.float32)
        by_right = with_values(numbered, in_order)
        return cls(by_right.T.tocsr(), by_right, counts[numbered.data].astype(np.int32))

    @property
    def nbytes(self) -> int:
        """The memory that they take."""
        return 20 * len(self.counts)


def best_penalty(ratings: Ratings, min_count: int, progress: Progress) -> float:
    """The penalty whose rules among the most-rated items rank some hidden likes best."""
    holdout = Holdout.split(ratings)
    train = holdout.train
    regression = Regression(train, min_count, SEARCH_ITEMS)
    strengths = with_values(train.matrix, strengths_of(train.is_like))
    asked = strengths[holdout.users][:, regression.head].astype(np.float32).toarray()

    def quality(penalty: float) -> float:
        return holdout.ndcg(ridge.multiply(asked, regression.head_weights(penalty)), regression.head)

    return choose_penalty(quality, progress)[0]


class Regression:
    """All of the work that does not depend on the penalty, so that trying another costs one solve."""

    def __init__(
        self, ratings: Ratings, min_count: int, head_size: int, priorities: Floats | None = None
    ) -> None:
        """The head holds the items of the highest `priorities`, by default the most rated."""
        self._ratings = ratings
        self._min_count = min_count
        matrix = ratings.matrix
        values = np.where(ratings.is_like, 1.0, _DISLIKE_INPUT)
        self._inputs = _damp_heavy_raters(with_values(matrix, values))

        # An item with too few fans is in no rule.
        raters = np.bincount(matrix.indices, minlength=ratings.n_items)
        eligible = np.flatnonzero(ratings.like_counts >= min_count)
        priority = raters if priorities is None else priorities
        ranked = eligible[np.argsort(-priority[eligible], kind="stable")]
        self.head = np.sort(ranked[:head_size])
        self._tail = np.sort(ranked[head_size:]).astype(np.int32)
        self._head_products = ridge.gram(self._inputs[:, self.head])
        self._head_counts = ridge.gram(ratings.likes[:, self.head])

        # An item's size is its column's sum of squares.
        self._sizes = np.bincount(matrix.indices, self._inputs.data.astype(np.float64) ** 2, ratings.n_items)
        dislikes = raters - ratings.like_counts
        like_rates = ratings.like_counts / np.maximum(ratings.like_counts + _DISLIKE_STRENGTH * dislikes, 1)
        self._left_scales = _relative(self._sizes) ** -_LEFT_DAMPING
        self._right_scales = _relative(raters) ** -_RIGHT_DAMPING * like_rates**_LIKE_RATE_REWARD

    def head_weights(self, penalty: float, sequence: float = 0.0) -> Matrix:
        """[x, y] is the weight of "x ⇒ y", by places in `head`."""
        head = self.head
        weights = ridge.solve(self._head_products, self._penalties(penalty)[head])
        if sequence:
            weights += sequence * np.abs(weights) * self._leanings
        return self._adjusted(head[:, None], head, weights, self._head_counts, penalty)

    def head_rules(self, penalty: float, sequence: float) -> _Rules:
        """The heaviest of the rules within the head, whether they count for or against."""
        weights = self.head_weights(penalty, sequence)
        heaviness = np.abs(weights)
        per_item = int(np.clip(_RULE_BUDGET / max(self._ratings.n_ratings, 1), *RULES_PER_HEAD_ITEM))
        n_dropped = weights.size - per_item * len(weights)
        heaviest_dropped = 0
        if n_dropped > 0:
            heaviest_dropped = np.partition(heaviness.ravel(), n_dropped - 1)[n_dropped - 1]
        kept = np.nonzero(heaviness > heaviest_dropped)
        return _Rules(self.head[kept[0]], self.head[kept[1]], weights[kept], self._head_counts[kept])

    def tail_rules(self, penalty: float) -> list[_Rules]:
        """The rules that lead to an item of the tail, and those that lead from one to the head."""
        if not len(self._tail):
            return []
        ratings = self._ratings
        penalties = self._penalties(penalty)
        companions, counts = weighted_tail.find_companions(
            ratings.likes, ratings.fans, self._tail, self._min_count
        )
        weights = weighted_tail.regress(
            self._inputs, self._tail, companions, penalties, self.head, self._head_products
        )
        found = np.nonzero(weights)
        to_tail = _Rules(companions[found], self._tail[found[0]], weights[found], counts[found])

        # The head's regression has no inputs from the tail. Turning a rule around, as Bayes' rule turns a
        # confidence, lets someone with rare likes reach the well-known items that go with them.
        from_head = np.isin(to_tail.lefts, self.head)
        common, rare, forward, both = (column[from_head] for column in to_tail)
        totals = self._sizes + penalties
        to_head = _Rules(rare, common, _REVERSED_SHARE * forward * totals[common] / totals[rare], both)
        return [rules._replace(weights=self._adjusted(*rules, penalty)) for rules in (to_tail, to_head)]

    @cached_property
    def _leanings(self) -> Matrix:
        """From -1 to 1: how much more often y follows x in the head than their going together would suggest."""
        together = self._head_products
        followings = weighted_sequence.followings(self._ratings, self._inputs, self.head)
        if not followings.any():
            return followings
        followings = followings * ((together.sum() - together.trace()) / followings.sum())
        return (followings - together) / (followings + together + _DOUBT)

    def _penalties(self, penalty: float) -> Floats:
        """The penalty on the weights from each item. It is higher for larger ones."""
        grown = penalty * _relative(self._sizes) ** _PENALTY_GROWTH
        return np.maximum(grown, ridge.LEAST_PENALTY * np.maximum(self._sizes, 1e-6))

    def _adjusted(
        self, lefts: Ints, rights: Ints, weights: Matrix, counts: np.ndarray, penalty: float
    ) -> Matrix:
        """The weights of a regression, tilted towards specific items, liked items, and rules with many people."""
        left_scales = self._left_scales * self._unshrinking(penalty)
        adjusted = weights * left_scales.astype(np.float32)[lefts]
        adjusted *= self._right_scales.astype(np.float32)[rights]
        adjusted *= counts / (counts + _DOUBT)
        adjusted *= counts >= self._min_count
        return adjusted

    def _unshrinking(self, penalty: float) -> float:
        """About how much the penalty shrinks all scores. Undoing it keeps them on one scale at any penalty."""
        sizes = self._sizes[self.head]
        if not len(sizes):
            return 1.0
        direction = (sizes / np.linalg.norm(sizes)).astype(np.float32)
        return 1 + penalty / float(np.einsum("i,ij,j", direction, self._head_products, direction))


def _damp_heavy_raters(inputs: sparse.csr_array) -> sparse.csr_array:
    """Scale each user's row by the root of their importance in the regression, which keeps the data's total."""
    totals = inputs.sum(axis=1)
    importance = (1 + totals) ** -_HEAVY_RATER_DAMPING
    importance *= totals.sum() / ((importance * totals).sum() or 1)
    values = np.repeat(np.sqrt(importance).astype(np.float32), np.diff(inputs.indptr))
    values *= inputs.data
    return with_values(inputs, values)


def _relative(sizes: np.ndarray) -> Floats:
    """Each item's size over that of the item which a random rating belongs to, on average; 1 for an empty item."""
    sizes = sizes.astype(np.float64)
    typical = (sizes @ sizes) / sizes.sum() if sizes.any() else 1.0
    return np.where(sizes > 0, sizes / typical, 1.0)
