"""The weight of each rule "x ⇒ y", learned from everyone by ridge regression.

The most-rated items, the head, are regressed on each other all at once. Each item of the tail is regressed on its
closest companions.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.csr import with_values
from rulerec.data.ratings import Ratings
from rulerec.models import ridge
from rulerec.models.personal_rules import tail
from rulerec.models.personal_rules.config import Config
from rulerec.models.personal_rules.sequence import followings
from rulerec.models.ridge import Matrix


class _Rules(NamedTuple):
    """Rules as columns: the items on their two sides, their weights, and how many people like both items."""

    lefts: Ints
    rights: Ints
    weights: np.ndarray
    counts: np.ndarray


class RuleWeights:
    """Every rule that has a weight. Scoring reads them by left side, and explaining by right side."""

    def __init__(self, parts: Sequence[_Rules], damping: Floats) -> None:
        self.damping = damping  # for each item, what it leaves of the support of a rule that it is in
        n_items = len(damping)
        lefts, rights, weights, counts = map(np.concatenate, zip(*parts, strict=True))
        # A matrix of the rules' numbers puts them in order of their left sides.
        positions = lefts.astype(np.int32), rights.astype(np.int32)
        numbered = sparse.csr_array((np.arange(len(weights)), positions), (n_items, n_items))
        self.by_left = with_values(numbered, weights[numbered.data].astype(np.float32))  # [x, y] is "x ⇒ y"
        self._counts_by_left = with_values(numbered, counts[numbered.data].astype(np.int32))

    @cached_property
    def by_right(self) -> sparse.csr_array:
        """[y, x] is the weight of "x ⇒ y"."""
        return self.by_left.T.tocsr()

    @cached_property
    def counts(self) -> Ints:
        """For each entry of `by_right`, the people who like both items."""
        return self._counts_by_left.T.tocsr().data

    @property
    def nbytes(self) -> int:
        """The memory that they take, both ways round."""
        return 24 * self.by_left.nnz


class Regression:
    """All of the work that does not depend on the penalty, so that trying another costs little."""

    def __init__(self, ratings: Ratings, min_count: int, config: Config) -> None:
        self._ratings = ratings
        self._min_count = min_count
        self._config = config
        matrix, fans = ratings.matrix, ratings.like_counts
        inputs = with_values(matrix, np.where(ratings.is_like, 1.0, config.dislike_input))
        self._inputs = _damp_heavy_users(inputs, config.heavy_user_damping)

        # An item with too few fans is in no rule.
        raters = np.bincount(matrix.indices, minlength=ratings.n_items)
        eligible = np.flatnonzero(fans >= min_count)
        ranked = eligible[np.argsort(-raters[eligible], kind="stable")]
        self._head = np.sort(ranked[: config.head_items])
        self._head_products = ridge.gram(self._inputs[:, self._head])
        self._head_counts = ridge.gram(ratings.likes[:, self._head])
        self._tail = np.sort(ranked[config.head_items :]).astype(np.int32)
        self._companions, self._tail_counts = tail.find_companions(
            ratings.likes, ratings.fans, self._tail, min_count, config.companions
        )

        # An item's size is its column's sum of squares.
        self._sizes = np.bincount(matrix.indices, self._inputs.data.astype(np.float64) ** 2, ratings.n_items)
        self._right_scales = relative(raters) ** -config.right_damping

    def rules(self, settings: Sequence[tuple[float, float]]) -> list[RuleWeights]:
        """The rules under each of some pairs of a penalty and the `sequence` of a mix."""
        penalties = list(dict.fromkeys(penalty for penalty, _ in settings))
        by_item = np.array([self._penalties(penalty) for penalty in penalties])
        tables = tail.regress(
            self._inputs, self._tail, self._companions, by_item, self._head, self._head_products
        )
        tails = {
            penalty: self._tail_rules(penalty, table)
            for penalty, table in zip(penalties, tables, strict=True)
        }
        damping = relative(self._ratings.like_counts) ** -self._config.support_damping
        found = {
            (penalty, sequence): RuleWeights([self._head_rules(penalty, sequence), *tails[penalty]], damping)
            for penalty, sequence in set(settings)
        }
        return [found[each] for each in settings]

    def _head_rules(self, penalty: float, sequence: float) -> _Rules:
        """The heaviest of the rules within the head, whether they count for or against."""
        head = self._head
        weights = ridge.solve(self._head_products, self._penalties(penalty)[head])
        if sequence:
            weights += np.float32(sequence) * np.abs(weights) * self._forwardness
        weights = self._adjusted(head, weights, self._head_counts, penalty)

        heaviness = np.abs(weights)
        above_zero = heaviness[heaviness > 0]  # many equal values would slow the partition down
        n_dropped = len(above_zero) - self._config.rules_per_item * len(weights)
        heaviest_dropped = np.partition(above_zero, n_dropped - 1)[n_dropped - 1] if n_dropped > 0 else 0
        kept = np.nonzero(heaviness > heaviest_dropped)
        return _Rules(head[kept[0]], head[kept[1]], weights[kept], self._head_counts[kept])

    def _tail_rules(self, penalty: float, weights: Matrix) -> list[_Rules]:
        """The rules that lead to an item of the tail, and those that lead from one to the head."""
        found = np.nonzero(weights)
        to_tail = _Rules(
            self._companions[found], self._tail[found[0]], weights[found], self._tail_counts[found]
        )

        # The head's regression has no inputs from the tail. Turning a rule around, as Bayes' rule turns a
        # confidence, lets someone with rare likes reach the well-known items that go with them.
        from_head = np.isin(to_tail.lefts, self._head)
        common, rare, forward, both = (column[from_head] for column in to_tail)
        totals = self._sizes + self._penalties(penalty)
        backward = self._config.reversed_share * forward * totals[common] / totals[rare]
        to_head = _Rules(rare, common, backward, both)
        return [rules._replace(weights=self._adjusted(*rules[1:], penalty)) for rules in (to_tail, to_head)]

    @cached_property
    def _forwardness(self) -> Matrix:
        """From -1 to 1: how much more often y follows x in the head than their going together would suggest."""
        together = self._head_products
        following = followings(self._ratings, self._inputs, self._head, self._config.sequence_reach)
        if not following.any():
            return following
        following = following * ((together.sum() - together.trace()) / following.sum())
        return (following - together) / (following + together + 2)

    def _penalties(self, penalty: float) -> Floats:
        """The penalty on the weights from each item. It is higher for larger ones."""
        grown = penalty * relative(self._sizes) ** self._config.penalty_growth
        return np.maximum(grown, ridge.LEAST_PENALTY * np.maximum(self._sizes, 1e-6))

    def _adjusted(self, rights: Ints, weights: Matrix, counts: np.ndarray, penalty: float) -> Matrix:
        """The weights of a regression, tilted towards specific items and rules with many people."""
        adjusted = weights * (self._right_scales * (1 + penalty / self._spread)).astype(np.float32)[rights]
        adjusted *= counts / np.maximum(counts + self._config.shrinkage, 1)
        adjusted *= counts >= self._min_count
        return adjusted

    @cached_property
    def _spread(self) -> float:
        """A penalty of this size halves all scores. Undoing that keeps them on one scale at any penalty."""
        sizes = self._sizes[self._head]
        if not len(sizes):
            return 1.0
        direction = (sizes / np.linalg.norm(sizes)).astype(np.float32)
        return float(np.einsum("i,ij,j", direction, self._head_products, direction))


def _damp_heavy_users(inputs: sparse.csr_array, power: float) -> sparse.csr_array:
    """Scale each user's row by the root of their importance in the regression, which keeps the data's total."""
    totals = inputs.sum(axis=1)
    importance = (1 + totals) ** -power
    importance *= totals.sum() / ((importance * totals).sum() or 1)
    values = np.repeat(np.sqrt(importance).astype(np.float32), np.diff(inputs.indptr))
    values *= inputs.data
    return with_values(inputs, values)


def relative(sizes: np.ndarray) -> Floats:
    """Each item's size over that of the item which a random rating belongs to, on average; 1 for an empty item."""
    sizes = sizes.astype(np.float64)
    typical = (sizes @ sizes) / sizes.sum() if sizes.any() else 1.0
    return np.where(sizes > 0, sizes / typical, 1.0)
