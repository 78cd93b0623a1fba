"""The result of mining, kept as arrays and turned into frames and graphs on request."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.checks import check_count, check_share
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.mining.graph import ItemsetGraph
from rulerec.mining.kernel import LEAST_NODES
from rulerec.mining.lattice import Lattice
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.rules import RuleTable

if TYPE_CHECKING:
    import networkx as nx

DEFAULT_BUDGET = 10_000_000
_HIGHEST_BUDGET = 2_000_000_000  # nodes are numbered in 32 bits


@dataclass(frozen=True, eq=False, repr=False)
class Itemsets:
    """The frequent itemsets of some transactions."""

    lattice: Lattice

    @classmethod
    def mined(cls, rule_set: RuleSet, max_length: int | None, budget: int = DEFAULT_BUDGET) -> Itemsets:
        check_count("budget", budget)
        if budget > _HIGHEST_BUDGET:
            raise SettingError(Setting("budget"), f" may be {_HIGHEST_BUDGET:,} at most; got {budget:,}.")
        tree = rule_set.tree(max_length, budget)
        if tree is None:
            raise rule_set.too_many(f"more than the budget of {budget:,} itemsets", max_length)
        return cls(Lattice(rule_set, *tree))

    def __len__(self) -> int:
        return len(self.lattice.counts)

    def __repr__(self) -> str:
        return f"<Itemsets: {len(self):,} frequent in {self.n_transactions:,} transactions>"

    def _repr_html_(self) -> str:
        shown = self._frame(self.lattice.by_length[:10])
        shown["itemsets"] = [", ".join(sorted(map(str, itemset))) for itemset in shown["itemsets"]]
        return f"<p>The first {len(shown)} of {len(self):,} frequent itemsets</p>{shown.to_html(index=False)}"

    @property
    def n_transactions(self) -> int:
        return self.lattice.rule_set.size

    @property
    def nbytes(self) -> int:
        """About what this holds once its rules and graph are derived."""
        longest = int(self.lattice.lengths.max(initial=0))
        return (4 * longest**2 + 26 * longest + 25) * len(self) + 12 * LEAST_NODES

    def to_frame(self, *, marks: bool = False) -> pd.DataFrame:
        """itemsets, count and support, shortest first. `marks` adds closed and maximal, among those found."""
        order = self.lattice.by_length
        frame = self._frame(order)
        if marks:
            frame["closed"], frame["maximal"] = (flags[order] for flags in self.lattice.closed_and_maximal())
        return frame

    def _frame(self, nodes: Ints) -> pd.DataFrame:
        counts = self.lattice.counts[nodes].astype(np.int64)
        columns = {
            "itemsets": self.lattice.frozensets(nodes),
            "count": counts,
            "support": counts / max(self.n_transactions, 1),
        }
        return pd.DataFrame(columns, copy=False)

    @cached_property
    def rule_table(self) -> RuleTable:
        """All rules with a left side, as arrays: filter it, and build a frame of what is left."""
        return RuleTable.derive(self.lattice)

    def rules(self, min_confidence: float = 0.0, *, include_empty: bool = False) -> pd.DataFrame:
        """The rules with one item on the right, most confident first.

        `include_empty` adds each frequent item's base rate, as a row without antecedents.
        """
        check_share("min_confidence", min_confidence)
        table = RuleTable.derive(self.lattice, include_empty=True) if include_empty else self.rule_table
        return table.filter(min_confidence=min_confidence).best().to_frame()

    @cached_property
    def graph(self) -> ItemsetGraph:
        """The EFIG as arrays, from which a part can be drawn."""
        return ItemsetGraph.derive(self.lattice)

    def fig(self) -> nx.DiGraph:
        """The frequent itemsets, each linked to its supersets with one more item."""
        return self.graph.to_networkx(np.arange(len(self)))

    def efig(self) -> nx.DiGraph:
        """The FIG, extended by the subsets that are not frequent themselves."""
        return self.graph.to_networkx(np.arange(len(self.graph)))
