"""To and from the frames of mlxtend.frequent_patterns, which is not needed for either."""

from functools import cache

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.measures import STANDARD, measures

_SIDES = ["antecedents", "consequents"]
_SUPPORTS = ["support", "antecedent support", "consequent support"]


def to_mlxtend(found: Itemsets | pd.DataFrame) -> pd.DataFrame:
    """What `rr.mine` returns, as mlxtend's `apriori` would give it, or rules as its `association_rules` would.

    Itemsets include the subsets that the EFIG adds, with `frequent` False, since mlxtend needs their supports.
    """
    if isinstance(found, Itemsets):
        graph = found.graph
        order = np.argsort(graph.lengths, kind="stable")
        columns = {
            "support": graph.counts[order] / max(found.n_transactions, 1),
            "itemsets": found.lattice.names.frozensets(graph.members[order]),
            "frequent": graph.frequent[order],
        }
        return pd.DataFrame(columns)
    if not _has(found, *_SIDES, *STANDARD):
        raise SettingError("Pass what rr.mine returns, or a table of rules such as model.rules(42).")
    both, left, right = (found[name].to_numpy(float) for name in _SUPPORTS)
    further = measures(both, left, right, 1, "zhangs_metric", "jaccard", "certainty", "kulczynski")
    rules = found[[*_SIDES, *STANDARD]].assign(**further)
    rules.insert(rules.columns.get_loc("leverage"), "representativity", 1.0)  # no cell is missing
    return rules


def from_mlxtend(frame: pd.DataFrame, n_transactions: int) -> pd.DataFrame:
    """A frame of mlxtend's itemsets or rules, with the columns of `Itemsets.to_frame` or `Itemsets.rules`.

    `n_transactions` is the number of rows that mlxtend mined, which turns supports into counts.
    """
    check_count("n_transactions", n_transactions)
    if _has(frame, "itemsets", "support"):
        counts = _counts(frame["support"], n_transactions)
        columns = {
            "itemsets": _frozen(frame["itemsets"]),
            "count": counts,
            "support": counts / n_transactions,
        }
        return pd.DataFrame(columns)
    if not _has(frame, *_SIDES, *_SUPPORTS):
        raise SettingError("Pass a frame from mlxtend's apriori, fpgrowth or association_rules.")
    both, left, right = (_counts(frame[name], n_transactions) for name in _SUPPORTS)
    sides = {name: _frozen(frame[name]) for name in _SIDES}
    return pd.DataFrame(
        {
            **sides,
            **measures(both, left, right, n_transactions),
            "count": both,
            "antecedent_count": left,
            "consequent_count": right,
            "redundant": _redundant(list(zip(*sides.values(), strict=True)), both / left),
        }
    )


def _has(frame: object, *names: str) -> bool:
    """Whether this is a DataFrame with all the named columns."""
    return isinstance(frame, pd.DataFrame) and set(names) <= set(frame.columns)


def _frozen(column: pd.Series) -> pd.Series:
    """A column of sets as frozensets."""
    if not all(isinstance(cell, frozenset | set) for cell in column):
        raise DataError(
            f"{column.name} must hold sets, as mlxtend makes them. A CSV file has only their text."
        )
    return pd.Series([frozenset(cell) for cell in column], dtype=object)


def _counts(supports: pd.Series, n_transactions: int) -> Ints:
    """Supports as whole numbers of transactions."""
    counts = supports.to_numpy(float) * n_transactions
    if np.isnan(counts).any():
        raise DataError(f"{supports.name} is missing. Run association_rules without support_only.")
    if not np.allclose(counts, counts.round(), rtol=0, atol=1e-4):
        raise SettingError(
            f"These supports are not shares of {n_transactions:,} transactions. Set ",
            Setting("n_transactions"),
            " to the number of rows that mlxtend mined.",
        )
    return counts.round().astype(np.int64)


def _redundant(rules: list[tuple[frozenset, frozenset]], confidences: Floats) -> Flags:
    """For each rule, whether one with only part of its left side is at least as confident."""
    known = dict(zip(rules, confidences.tolist(), strict=True))

    @cache
    def best_more_general(left: frozenset, right: frozenset) -> float:
        best = -1.0
        for item in left:
            smaller = left - {item}
            best = max(best, known.get((smaller, right), -1.0), best_more_general(smaller, right))
        return best

    return np.array([best_more_general(*rule) for rule in rules]) >= confidences
