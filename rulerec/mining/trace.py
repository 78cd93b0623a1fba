"""The level-wise story of a mining run: every candidate that Apriori would meet, and its outcome.

The miner decides what is frequent. This view only joins its results, as Agrawal and Srikant (1994) do and,
for several thresholds, Liu, Hsu and Ma (1999).
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, groupby
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.core.errors import BudgetError
from rulerec.data.ids import in_order, natural_key
from rulerec.mining import counting
from rulerec.mining.baskets import Baskets
from rulerec.mining.lattice import Lattice
from rulerec.mining.mine import rule_set_of
from rulerec.mining.policies import Policy
from rulerec.mining.rule_set import RuleSet, thresholds

MOST_CANDIDATES = 100_000

Itemset = frozenset[Id]
Outcome = Literal["frequent", "infrequent", "pruned"]
# An itemset as ascending places in the order of the items: by minimum count, then by id.
_Places = tuple[int, ...]


class Candidate(NamedTuple):
    """An itemset that a level-wise miner considers, and what becomes of it."""

    itemset: Itemset
    outcome: Outcome
    count: int | None  # type: ignore[assignment]  # None if pruned, since it is never counted
    threshold: int  # the lowest minimum count among its items
    parents: tuple[Itemset, ...] = ()  # the two itemsets it was joined from
    blocker: Itemset | None = None  # the part that got it pruned
    kept: bool = False  # an item that is not frequent, but may still join one with a lower threshold

    @property
    def level(self) -> int:
        """Its number of items."""
        return len(self.itemset)

    @property
    def reason(self) -> str:
        """Why it has its outcome, as a clause."""
        if self.blocker is not None:
            return f"its part {_braces(self.blocker)} is in fewer than {self.threshold} baskets"
        verdict = "reaches" if self.outcome == "frequent" else "is below"
        kept = ", but it can still join an item with a lower minimum" if self.kept else ""
        return f"its count of {self.count} {verdict} the minimum of {self.threshold}{kept}"


def _braces(itemset: Itemset) -> str:
    """An itemset as text, such as "{jam, tea}"."""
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
        shown["itemset"] = shown["itemset"].map(_braces)
        table = shown[["level", "itemset", "outcome", "reason"]].to_html(index=False)
        return f"<p>{self._summary}. The first {len(shown)}:</p>{table}"

    @property
    def _summary(self) -> str:
        outcomes = Counter(candidate.outcome for candidate in self)
        return (
            f"{len(self):,} candidates, of which {outcomes['frequent']:,} frequent, "
            f"{outcomes['infrequent']:,} infrequent and {outcomes['pruned']:,} pruned"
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
        columns = {
            name: pd.Series([getattr(candidate, name) for candidate in self], dtype=dtype)
            for name, dtype in types.items()
        }
        return pd.DataFrame(columns)


def trace(baskets: Baskets, policy: Policy, max_length: int | None = 3, *, min_count: int = 1) -> Trace:
    """What `mine` finds with these arguments, level by level, with the candidates that fail.

    Iterate over the result, or make a table of it by `to_frame`. Over 100,000 candidates raise a `BudgetError`.

    Examples
    --------
    >>> rr.trace([["tea", "jam"], ["tea", "milk"], ["jam", "milk"]], rr.Apriori(0.5))
    <Trace: 6 candidates, of which 3 frequent, 3 infrequent and 0 pruned>
    """
    rule_set = rule_set_of(baskets, policy, max_length, min_count)
    return Trace(tuple(_Run(rule_set, max_length, min_count).candidates()))


class _Run:
    """One level-wise run. Its items stand in the textbook's order: by minimum count, then by id."""

    def __init__(self, rule_set: RuleSet, max_length: int | None, min_count: int) -> None:
        self.rule_set = rule_set
        self.max_length = max_length
        source = rule_set.source
        items, counts, minimums = thresholds(source, rule_set.rows, rule_set.policy, max_length, min_count)
        tree = rule_set.tree(max_length, MOST_CANDIDATES)
        if tree is None or len(items) > MOST_CANDIDATES:
            raise self._too_many()
        lattice = Lattice(rule_set, *tree)
        self.frequent = set(lattice.names.frozensets(lattice.members))

        order = sorted(range(len(items)), key=lambda i: (minimums[i], natural_key(source.item_ids[items[i]])))
        self.ids = source.item_ids[items[order]].tolist()
        self.ranks = rule_set.ranks()[items[order]]
        self.counts = counts[order].tolist()
        self.minimums = minimums[order].tolist()

    def candidates(self) -> list[Candidate]:
        """Each single item, then each level's joins of the level before."""
        # An item has a rank if it is frequent, or common enough to join one with a lower threshold.
        has_rank = (self.ranks < len(self.rule_set.items)).tolist()
        candidates = [self._single(place, can_join) for place, can_join in enumerate(has_rank)]
        level: list[_Places] = [(place,) for place, can_join in enumerate(has_rank) if can_join]
        while level and len(level[0]) != self.max_length:
            joined = self._join(level, room=MOST_CANDIDATES - len(candidates))
            if joined:
                counts = counting.count_itemsets(self.rule_set.bits, self.ranks[np.array(joined)]).tolist()
                candidates += map(self._judged, joined, counts)
            level = [places for places in joined if self._named(places) in self.frequent]
        return candidates

    def _single(self, place: int, can_join: bool) -> Candidate:
        itemset, count, minimum = self._named((place,)), self.counts[place], self.minimums[place]
        if itemset in self.frequent:
            return Candidate(itemset, "frequent", count, minimum)
        return Candidate(itemset, "infrequent", count, minimum, kept=can_join)

    def _join(self, level: list[_Places], room: int) -> list[_Places]:
        """Each frequent itemset, extended by the last item of each later one that differs only in that."""
        joined: list[_Places] = []
        for _, group in groupby(level, key=lambda places: places[:-1]):
            siblings = list(group)
            for position, first in enumerate(siblings):
                if self._named(first) in self.frequent:
                    joined += [(*first, second[-1]) for second in siblings[position + 1 :]]
                if len(joined) > room:
                    raise self._too_many()
        return joined

    def _judged(self, places: _Places, count: int) -> Candidate:
        itemset, minimum = self._named(places), self.minimums[places[0]]
        parents = self._named(places[:-1]), self._named((*places[:-2], places[-1]))
        blocker = self._blocker(places)
        if blocker:
            return Candidate(itemset, "pruned", None, minimum, parents, blocker)
        outcome: Outcome = "frequent" if itemset in self.frequent else "infrequent"
        return Candidate(itemset, outcome, count, minimum, parents)

    def _blocker(self, places: _Places) -> Itemset | None:
        """A part known to miss the candidate's threshold. One with a higher threshold proves nothing."""
        minimum = self.minimums[places[0]]
        if len(places) == 2:
            return self._named(places[1:]) if self.counts[places[1]] < minimum else None
        for part in combinations(places, len(places) - 1):
            if self.minimums[part[0]] == minimum and self._named(part) not in self.frequent:
                return self._named(part)
        return None

    def _named(self, places: _Places) -> Itemset:
        return frozenset(self.ids[place] for place in places)

    def _too_many(self) -> BudgetError:
        what = f"more than the {MOST_CANDIDATES:,} candidates that a trace holds"
        return self.rule_set.too_many(what, self.max_length)
