"""Rules as columns of arrays, so that a million can be filtered before any becomes a Python object."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count, check_ids
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.data.ratings import Ratings
from rulerec.mining import derive
from rulerec.mining.lattice import Lattice, distinct_rows
from rulerec.mining.measures import MEASURES, STANDARD, measures
from rulerec.mining.names import ItemNames
from rulerec.mining.policies import as_float
from rulerec.mining.rule_counts import RuleCounts
from rulerec.mining.rule_set import RuleSet, Transactions

_BLOCK_RULES = 1 << 15
_SAMPLE_STEP = 16
_FROM_COUNTS = {"antecedents", "consequents", *STANDARD, "count", "antecedent_count", "consequent_count"}


@dataclass(frozen=True, eq=False, repr=False)
class RuleTable:
    """Rules with one item on the right. Items are ranks in `rule_set`, whose transactions the counts are of.

    Mined rules have two `extras`. A rule is `redundant` if one with part of its left side is as confident. It
    `needs_efig` if its left side is not frequent, so that the plain FIG has no node to read it from.
    """

    rule_set: RuleSet
    names: ItemNames
    antecedents: Ints  # a row of ascending ranks for each rule, padded with -1
    consequents: Ints
    counts: Ints  # of both sides
    antecedent_counts: Ints
    extras: Mapping[str, np.ndarray]  # further columns, by name

    @classmethod
    def derive(cls, lattice: Lattice, include_empty: bool = False) -> RuleTable:
        """Every rule that frequent itemsets hold. `include_empty` adds those with nothing on the left."""
        # An itemset without its first item may be infrequent. Its count is then that of an added node.
        added = lattice.added
        remainder_counts = np.append(lattice.counts, np.int32(lattice.rule_set.size))[lattice.subsets[:, 0]]
        has_added = added.of_node >= 0
        remainder_counts[has_added] = added.counts[added.of_node[has_added]]

        shortest = 1 if include_empty else 2
        lengths = lattice.lengths
        n_rules = derive.n_rules(lengths, shortest)
        items = np.empty((lattice.members.shape[1], n_rules), np.int32)
        numbers = np.empty((2, n_rules), np.int32)
        flags = np.empty((2, n_rules), bool)
        itemsets = lattice.members.T, lattice.subsets.T, lengths, lattice.counts
        derive.rules(*itemsets, remainder_counts, shortest, items, numbers, flags)
        extras = {"redundant": flags[0], "needs_efig": flags[1]}
        return cls(lattice.rule_set, lattice.names, items[:-1].T, items[-1], numbers[0], numbers[1], extras)

    @classmethod
    def from_frame(cls, rules: pd.DataFrame, ratings: Ratings) -> RuleTable:
        """A frame of rules that were counted among all users of `ratings`, as `find_rules` gives them."""
        # 1. Spell out each different side as a row of items.
        codes, sides = pd.factorize(pd.concat([rules["antecedents"], rules["consequents"]]).to_numpy())
        side_items = np.full((len(sides), max(map(len, sides), default=1)), -1)
        for row, side in enumerate(sides):
            side_items[row, : len(side)] = sorted(map(ratings.item_index, side))

        # 2. The items that occur become the ranks, in the order of the catalog.
        items = np.unique(side_items[side_items >= 0])
        ranks = np.where(side_items >= 0, np.searchsorted(items, side_items), -1).astype(np.int32)
        rule_set = RuleSet.of_items(Transactions.of_likes(ratings), items, ratings.like_counts[items])
        return cls(
            rule_set,
            ItemNames(rule_set.ids),
            ranks[codes[: len(rules)]],
            ranks[codes[len(rules) :], 0],
            rules["count"].to_numpy(),
            rules["antecedent_count"].to_numpy(),
            {name: column.to_numpy() for name, column in rules.items() if name not in _FROM_COUNTS},
        )

    def __len__(self) -> int:
        return len(self.counts)

    def __repr__(self) -> str:
        return f"<RuleTable: {len(self):,} rules from {self.rule_set.size:,} transactions>"

    @property
    def nbytes(self) -> int:
        """The size of its own arrays."""
        arrays = self.antecedents, self.consequents, self.counts, self.antecedent_counts
        return sum(array.nbytes for array in (*arrays, *self.extras.values()))

    @property
    def redundant(self) -> Flags:
        """Whether a rule with part of the left side is as confident."""
        return self.extras.get("redundant", np.zeros(len(self), bool))

    @property
    def needs_efig(self) -> Flags:
        """Whether the plain FIG loses each rule."""
        return self.extras.get("needs_efig", np.zeros(len(self), bool))

    @property
    def lengths(self) -> Ints:
        """The number of items on both sides."""
        return (self.antecedents >= 0).sum(axis=1, dtype=np.int8) + 1

    @property
    def members(self) -> Ints:
        """A row for each rule: the ranks of its left side, their padding, and its right side."""
        return np.column_stack([self.antecedents, self.consequents])

    @property
    def consequent_counts(self) -> Ints:
        """How many transactions hold each right side."""
        return self.rule_set.counts.take(self.consequents)

    @property
    def rankings(self) -> list[str]:
        """The measures by which these rules can be filtered and ranked."""
        return [
            name
            for name, measure in MEASURES.items()
            if measure.ranks and (measure.formula or name in self.extras)
        ]

    def measure(self, name: str) -> Floats:
        """Each rule's value of one of `MEASURES`."""
        if name in self.extras:
            return self.extras[name]
        counts = self.counts, self.antecedent_counts, self.consequent_counts
        return measures(*counts, self.rule_set.size, name)[name]

    def rule_counts(self) -> list[RuleCounts]:
        """Each rule's counts, with its expected count and verdict if it was tested. This is for a few rules."""
        counts = self.counts, self.antecedent_counts, self.consequent_counts
        tests = [self.extras[name] for name in ("expected", "verdict") if "verdict" in self.extras]
        columns = *counts, np.full(len(self), self.rule_set.size), *tests
        return [RuleCounts(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]

    def take(self, rows: Ints | Flags | slice) -> RuleTable:
        """The rules at these positions, or with these flags."""
        if not isinstance(rows, slice) and rows.dtype == bool:
            rows = np.flatnonzero(rows)

        def pick(column: np.ndarray) -> np.ndarray:
            # Transposed, the left sides stay stored place by place, which is several times faster.
            return column[rows] if isinstance(rows, slice) else column.T.take(rows, -1).T

        return RuleTable(
            self.rule_set,
            self.names,
            pick(self.antecedents),
            pick(self.consequents),
            pick(self.counts),
            pick(self.antecedent_counts),
            {name: pick(column) for name, column in self.extras.items()},
        )

    def assign(self, **columns: np.ndarray) -> RuleTable:
        """The same rules with more `extras`."""
        return replace(self, extras={**self.extras, **columns})

    def _passing(self, test: Callable[[RuleTable], ArrayLike]) -> Flags:
        """The test of every rule, in blocks whose numbers stay in the processor's cache."""
        passed = np.empty(len(self), bool)
        for start in range(0, len(self), _BLOCK_RULES):
            block = slice(start, start + _BLOCK_RULES)
            passed[block] = test(self.take(block))
        return passed

    def fires(self, likes: Collection[Id], seen: Collection[Id]) -> Flags:
        """Whether someone likes the whole left side and has not met the right."""
        liked = self.names.flags(likes, padding=True)
        unseen = ~self.names.flags(seen)
        return liked.take(self.antecedents.T).all(axis=0) & unseen.take(self.consequents)

    def filter(
        self,
        *,
        items: Collection[Id] = (),
        left: Collection[Id] = (),
        right: Collection[Id] = (),
        without: Collection[Id] = (),
        lengths: Collection[int] = (),
        redundant: bool = True,
        **bounds: float,
    ) -> RuleTable:
        """The rules that pass every test, in the same order.

        Parameters
        ----------
        items, left, right : collection of ids
            A rule must hold one of these items: on either side, on the left, on the right.
        without : collection of ids
            A rule must hold none of these.
        lengths : collection of int
            The numbers of items that a rule may have on both sides together.
        redundant : bool, default True
            Whether to keep a rule that is no more confident than a shorter one.
        **bounds : float
            `min_` or `max_` before the name of a measure or before `count`. A rule on the bound stays.

        Examples
        --------
        >>> table = rr.mine(3 * [["tea", "jam"]] + [["tea"]], rr.Apriori(0.5)).rule_table
        >>> len(table), len(table.filter(right=["jam"], min_confidence=0.75))
        (2, 1)
        """
        for name, item_ids in {"items": items, "left": left, "right": right, "without": without}.items():
            check_ids(name, item_ids)
        if not isinstance(lengths, Collection):
            raise SettingError(Setting("lengths"), f" must be a list, such as [2, 3]; got {lengths!r}.")
        keep = np.ones(len(self), bool) if redundant else ~self.redundant
        if len(items):
            keep &= self._on_left(items) | self._on_right(items)
        if len(left):
            keep &= self._on_left(left)
        if len(right):
            keep &= self._on_right(right)
        if len(without):
            keep &= ~(self._on_left(without) | self._on_right(without))
        if len(lengths):
            keep &= np.isin(self.lengths, list(lengths), kind="sort")
        for name, bound in bounds.items():
            keep &= self._within(name, bound)
        return self if keep.all() else self.take(keep)

    def _on_left(self, item_ids: Collection[Id]) -> Flags:
        return np.logical_or.reduce(self.names.flags(item_ids).take(self.antecedents.T))

    def _on_right(self, item_ids: Collection[Id]) -> Flags:
        return self.names.flags(item_ids).take(self.consequents)

    def _within(self, bound_name: str, bound: float) -> Flags:
        """Whether each rule keeps to a bound with a name such as "min_lift"."""
        end, _, name = bound_name.partition("_")
        if end not in ("min", "max") or name not in ("count", *self.rankings):
            known = ", ".join(["count", *self.rankings])
            raise SettingError(
                Setting(bound_name), f" is no filter. A bound is min_ or max_ and one of: {known}."
            )
        if not isinstance(bound, Real):
            raise SettingError(Setting(bound_name), f" must be a number; got {bound!r}.")
        bound = as_float(bound)
        keeps_to = np.greater_equal if end == "min" else np.less_equal
        if name == "count":
            return keeps_to(self.counts, bound)
        return self._passing(lambda rules: keeps_to(rules.measure(name), bound))

    def best(self, by: str = "confidence", n: int | None = None, *, reverse: bool = False) -> RuleTable:
        """The `n` best by a measure, best first. Ties go to the higher count, then the shorter rule.

        `reverse` starts from the other end of the measure.
        """
        return self.take(self.ranking(by, n, reverse=reverse))

    def ranking(self, by: str, n: int | None = None, *, reverse: bool = False) -> Ints:
        """The positions of the rules that `best` gives."""
        check_choice("by", by, self.rankings)
        if n is not None:
            check_count("n", n, 0)
        sign = -1 if MEASURES[by].lower_is_better != reverse else 1
        if not n or len(self) <= 4 * _SAMPLE_STEP * n:
            return np.lexsort((self.lengths, -self.counts, -sign * self.measure(by)))[:n]

        # Sorting millions is slow. The n-th best of a sample is a bar that the n best of all must reach.
        sample = self.take(np.arange(0, len(self), _SAMPLE_STEP)).best(by, n, reverse=reverse)
        bar, bar_count = sign * sample.measure(by)[-1], sample.counts[-1]

        def reaches_bar(block: RuleTable) -> Flags:
            values = sign * block.measure(by)
            return (values > bar) | ((values == bar) & (block.counts >= bar_count))

        rows = np.flatnonzero(self._passing(reaches_bar))
        return rows[self.take(rows).ranking(by, reverse=reverse)[:n]]

    def among(self, rows: Ints | None = None) -> RuleTable:
        """The same rules, counted in other transactions of the same data: by default, in all of them."""
        there = self.rule_set.recounted(rows)
        counts, antecedent_counts = there.count(self.members), there.count(self.antecedents)
        return replace(self, rule_set=there, counts=counts, antecedent_counts=antecedent_counts, extras={})

    def to_frame(self) -> pd.DataFrame:
        """A row for each rule: its sides as frozensets, mlxtend's measures, the counts, and the extras."""
        sides, side_of_rule = distinct_rows(self.antecedents)  # many rules share one frozenset
        counts = self.counts, self.antecedent_counts, self.consequent_counts
        columns = {
            "antecedents": self.names.frozensets(sides)[side_of_rule],
            "consequents": self.names.singles[self.consequents],
            **measures(*counts, self.rule_set.size),
            "count": counts[0].astype(np.int64),
            "antecedent_count": counts[1].astype(np.int64),
            "consequent_count": counts[2].astype(np.int64),
            **{name: column.copy() for name, column in self.extras.items() if name != "needs_efig"},
        }
        return pd.DataFrame(columns, copy=False)
