"""The result of mining, kept as arrays and turned into frames and graphs on request."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Ints
from rulerec.core.checks import check_count, check_share
from rulerec.core.errors import BudgetError, SettingError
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
_MOST_NETWORKX_NODES = 2_000_000  # it spends over a kilobyte on each node with its edges


class Itemsets:
    """The frequent itemsets of some transactions, as `mine` and a model's `itemsets` give them.

    Attributes
    ----------
    n_transactions : int
        How many transactions were mined.
    rule_table : RuleTable
        All rules as arrays, to `filter` and rank by `best` before `to_frame` makes Python objects of them.
    """

    def __init__(self, rule_set: RuleSet, max_length: int | None, budget: int = DEFAULT_BUDGET) -> None:
        check_count("budget", budget)
        if budget > _HIGHEST_BUDGET:
            raise SettingError(Setting("budget"), f" may be {_HIGHEST_BUDGET:,} at most; got {budget:,}.")
        tree = rule_set.tree(max_length, budget)
        if tree is None:
            raise rule_set.too_many(f"more than the budget of {budget:,} itemsets", max_length)
        self.lattice = Lattice(rule_set, *tree)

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
        """How many transactions were mined."""
        return self.lattice.rule_set.size

    @property
    def nbytes(self) -> int:
        """About what this holds once its rules and graph are derived."""
        longest = int(self.lattice.lengths.max(initial=0))
        return (4 * longest**2 + 26 * longest + 25) * len(self) + 12 * LEAST_NODES

    def to_frame(self, *, marks: bool = False) -> pd.DataFrame:
        """The itemsets as a table, shortest first: `itemsets` (frozensets), `count` and `support`.

        `marks` adds the columns `closed` and `maximal`, judged among the itemsets found.
        """
        order = self.lattice.by_length
        frame = self._frame(order)
        if marks:
            closed, maximal = self.lattice.closed_and_maximal()
            frame["closed"] = closed[order]
            frame["maximal"] = maximal[order]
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
        """The rules with one item on the right that reach a confidence from 0 to 1, the most confident first.

        The columns are mlxtend's, then `count`, `antecedent_count`, `consequent_count` and `redundant`.
        `include_empty` adds each frequent item's base rate, as a rule with nothing on the left.
        """
        check_share("min_confidence", min_confidence)
        table = RuleTable.derive(self.lattice, include_empty=True) if include_empty else self.rule_table
        if min_confidence:
            table = table.filter(min_confidence=min_confidence)
        return table.best().to_frame()

    @cached_property
    def graph(self) -> ItemsetGraph:
        """The EFIG as arrays, from which a part can be drawn."""
        return ItemsetGraph.derive(self.lattice)

    def fig(self) -> nx.DiGraph:
        """The Frequent Itemset Graph: each frequent itemset, linked to its supersets with one more item.

        Nodes are frozensets with `count`, `support`, `threshold`, `frequent` and `level`. An edge has the `item`
        that it adds. More than two million nodes raise a `BudgetError`.
        """
        self._check_graph_size(len(self))
        return self.graph.to_networkx(np.arange(len(self)))

    def efig(self) -> nx.DiGraph:
        """The Extended FIG, which adds the subsets that are not frequent themselves, with `frequent` false.

        Examples
        --------
        Tea misses its own threshold, but comes with caviar, whose threshold is lower:

        >>> found = rr.mine([["caviar", "tea"], ["jam"]], rr.ItemSupports({"caviar": 0.5}, default=0.9))
        >>> len(found.fig()), found.efig().nodes[frozenset({"tea"})]["frequent"]
        (2, False)
        """
        # The graph's tables take far more memory than the tree, so refuse before each of them is built.
        self._check_graph_size(len(self))
        self._check_graph_size(len(self) + len(self.lattice.added.counts))
        return self.graph.to_networkx(np.arange(len(self.graph)))

    def _check_graph_size(self, n_nodes: int) -> None:
        """Refuse a graph that would not fit in memory as a networkx graph."""
        if n_nodes > _MOST_NETWORKX_NODES:
            sizes = f"This graph has {n_nodes:,} nodes or more, and one for networkx may have {_MOST_NETWORKX_NODES:,}."
            raise BudgetError(
                sizes, " Lower ", Setting("max_length"), ", or ", self.lattice.rule_set.policy.fewer, "."
            )
