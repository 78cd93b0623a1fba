"""The level-wise story of a mining run: every candidate that Apriori would meet, and its fate.

The kernel decides what is frequent. This view only joins its results, as Agrawal and Srikant (1994) do and,
for several thresholds, Liu, Hsu and Ma (1999).
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.data.ids import in_order, natural_key
from rulerec.mining import kernel
from rulerec.mining.lattice import Lattice
from rulerec.mining.mine import Baskets, as_transactions, check_mining
from rulerec.mining.policies import Policy, check_named_items
from rulerec.mining.rule_set import RuleSet, thresholds

MOST_CANDIDATES = 100_000

Itemset = frozenset[Id]
Outcome = Literal["frequent", "infrequent", "pruned"]
# An itemset as ascending places in the order of the items: by minimum count, then by id.
_Places = tuple[int, ...]


class Candidate(NamedTuple):
    itemset: Itemset
    outcome: Outcome
    count: int | None  # type: ignore[assignment]  # None if pruned, since it is never counted
    threshold: int  # the lowest minimum count among its items
    parents: tuple[Itemset, ...] = ()  # the two itemsets it was joined from
    blocker: Itemset | None = None  # the part that got it pruned
    kept: bool = False  # an item that is not frequent, but may still join one with a lower threshold

    @property
    def level(self) -> int:
        return len(self.itemset)

    @property
    def reason(self) -> str:
        if self.blocker is not None:
            return f"its part {braces(self.blocker)} is in fewer than {self.threshold} baskets"
        verdict = "reaches" if self.outcome == "frequent" else "is below"
        kept = ", but it can still join an item with a lower minimum" if self.kept else ""
        return f"its count of {self.count} {verdict} the minimum of {self.threshold}{kept}"


def braces(itemset: Itemset) -> str:
    return "{" + ", ".join(map(str, in_order(itemset))) + "}"


@dataclass(frozen=True, repr=False)
class Trace:
    """The candidates, level by level."""

    candidates: tuple[Candidate, ...]

    def __len__(self) -> int:
        return len(self.candidates)

    def __iter__(self) -> Iterator[Candidate]:
        return iter(self.candidates)

    def __repr__(self) -> str:
        return f"<Trace: {self._summary}>"

    def _repr_html_(self) -> str:
        shown = Trace(self.candidates[:40]).to_frame()
        shown["itemset"] = shown["itemset"].map(braces)
        table = shown[["level", "itemset", "outcome", "reason"]].to_html(index=False)
        return f"<p>{self._summary}. The first {len(shown)}:</p>{table}"

    @property
    def _summary(self) -> str:
        fates = Counter(candidate.outcome for candidate in self)
        return (
            f"{len(self):,} candidates, of which {fates['frequent']:,} frequent, "
            f"{fates['infrequent']:,} infrequent and {fates['pruned']:,} pruned"
        )

    def to_frame(self) -> pd.DataFrame:
        """A row per candidate: level, itemset, count (missing if pruned), threshold, outcome and reason."""
        types = {
            "level": "int64",
            "itemset": object,
            "count": "Int64",
            "threshold": "int64",
            "outcome": "str",
            "reason": "str",
        }
        return pd.DataFrame(
            {name: pd.Series([getattr(c, name) for c in self], dtype=kind) for name, kind in types.items()}
        )


def trace(baskets: Baskets, policy: Policy, max_length: int | None = 3, *, min_count: int = 1) -> Trace:
    """What `mine` finds, with the candidates that fail. Over 100,000 candidates raise a `BudgetError`."""
    check_mining(policy, max_length, min_count)
    source = as_transactions(baskets)
    check_named_items(policy, source.item_ids)
    rows = np.arange(len(source.indptr) - 1, dtype=np.int32)
    rule_set = RuleSet.learn(source, rows, policy, max_length, min_count)
    too_many = rule_set.too_many(
        f"more than the {MOST_CANDIDATES:,} candidates that a trace holds", max_length
    )
    items, counts, minimums = thresholds(source, rows, policy, max_length, min_count)
    tree = rule_set.tree(max_length, MOST_CANDIDATES)
    if tree is None or len(items) > MOST_CANDIDATES:
        raise too_many
    lattice = Lattice(rule_set, *tree)
    frequent = set(lattice.to_frozensets(lattice.members))

    order = sorted(range(len(items)), key=lambda i: (minimums[i], natural_key(source.item_ids[items[i]])))
    ids, ranks = source.item_ids[items[order]].tolist(), rule_set.ranks()[items[order]]
    item_counts, needs = counts[order].tolist(), minimums[order].tolist()
    seeds = np.flatnonzero(ranks < len(rule_set.items)).tolist()

    def named(places: _Places) -> Itemset:
        return frozenset(ids[place] for place in places)

    def blocker(places: _Places) -> Itemset | None:
        """A part known to miss the candidate's threshold. One with a higher threshold proves nothing."""
        if len(places) == 2:
            return named(places[1:]) if item_counts[places[1]] < needs[places[0]] else None
        parts = (part for part in combinations(places, len(places) - 1) if needs[part[0]] == needs[places[0]])
        return next((named(part) for part in parts if named(part) not in frequent), None)

    candidates = []
    for place in range(len(ids)):
        single = named((place,))
        kept = single not in frequent and bool(ranks[place] < len(rule_set.items))
        outcome: Outcome = "frequent" if single in frequent else "infrequent"
        candidates.append(Candidate(single, outcome, item_counts[place], needs[place], kept=kept))

    joinable: list[_Places] = [(place,) for place in seeds]
    while joinable and len(joinable[0]) != max_length:
        joined: list[_Places] = []
        for _, group in groupby(joinable, key=lambda places: places[:-1]):
            siblings = list(group)
            for position, first in enumerate(siblings):
                if named(first) in frequent:
                    joined += [(*first, second[-1]) for second in siblings[position + 1 :]]
                if len(candidates) + len(joined) > MOST_CANDIDATES:
                    raise too_many
        if not joined:
            break
        joint_counts = kernel.count_itemsets(rule_set.bits, ranks[np.array(joined)]).tolist()
        for places, count in zip(joined, joint_counts, strict=True):
            itemset, part = named(places), blocker(places)
            parents = named(places[:-1]), named((*places[:-2], places[-1]))
            outcome = "pruned" if part else "frequent" if itemset in frequent else "infrequent"
            candidates.append(
                Candidate(itemset, outcome, None if part else count, needs[places[0]], parents, part)
            )
        joinable = [places for places in joined if named(places) in frequent]
    return Trace(tuple(candidates))
