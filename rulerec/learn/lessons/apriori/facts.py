"""The trace of Apriori, cut into moves."""

from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing, percent
from rulerec.learn.formulas import Formula, together
from rulerec.learn.grid import MOST_NODES, Grid
from rulerec.mining.policies import Apriori, count_of
from rulerec.mining.trace import Candidate, Itemset, trace

# The lines of the pseudocode in lesson.toml.
_ITEMS, _REPEAT, _JOIN, _PRUNE, _COUNT, _STOP = range(6)


class Move(NamedTuple):
    line: int | None  # of the pseudocode
    sentence: str
    states: dict[Itemset, str]  # each candidate met so far: "open" or its outcome
    current: Itemset | None = None
    causes: tuple[Itemset, ...] = ()  # what it was joined from, or pruned for


def minimum_count(name: str, share: float, size: int) -> Formula:
    """A share of the baskets as a whole number of them."""
    count = count_of(share, size)
    words, numbers = f"{name} × baskets, rounded up", f"{percent(share)} × {size}, rounded up"
    return Formula("minimum count", words, numbers, count)


@dataclass(frozen=True)
class AprioriRun:
    grid: Grid
    min_support: float

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        self.grid.check_filled()
        return trace(self.grid.ratings, Apriori(self.min_support), None).candidates

    @property
    def minimum(self) -> Formula:
        return minimum_count("minimum support", self.min_support, len(self.grid.users))

    def having(self, outcome: str, level: int | None = None) -> list[Candidate]:
        return [c for c in self.candidates if c.outcome == outcome and level in (None, c.level)]

    def describe_items(self) -> str:
        frequent = [together(c.itemset) for c in self.having("frequent", 1)]
        return (
            f"An itemset needs {counted(int(self.minimum.value), 'basket')} of {len(self.grid.users)}. "
            f"Frequent items: {listing(frequent) or 'none'}."
        )

    @property
    def work(self) -> dict[str, int]:
        """All possible itemsets, by what Apriori does with them."""
        counts = {outcome: len(self.having(outcome)) for outcome in ("frequent", "infrequent", "pruned")}
        return {**counts, "never met": self.possible - len(self.candidates)}

    @property
    def possible(self) -> int:
        return 2 ** len(self.grid.items) - 1

    def describe_work(self) -> str:
        work = self.work
        return (
            f"{len(self.grid.items)} items can form {self.possible:,} itemsets. Apriori counts "
            f"{work['frequent'] + work['infrequent']:,} of them, and finds {work['frequent']:,} frequent."
        )

    @cached_property
    def moves(self) -> list[Move]:
        if len(self.candidates) > MOST_NODES:
            raise DataError(
                f"This run has {len(self.candidates):,} candidates, and the picture holds {MOST_NODES}. "
                "Raise the minimum support, or empty some cells."
            )
        states: dict[Itemset, str] = {c.itemset: "open" for c in self.candidates if c.level == 1}
        need = counted(int(self.minimum.value), "basket")
        moves = []

        def add(line: int | None, sentence: str, current: Itemset | None = None, *causes: Itemset) -> None:
            moves.append(Move(line, sentence, dict(states), current, causes))

        add(None, f"Every item in a basket starts as a candidate. To be frequent it needs {need}.")
        for level, group in groupby(self.candidates, key=lambda candidate: candidate.level):
            candidates = list(group)
            if level > 1:
                smaller = counted(len(self.having("frequent", level - 1)), "frequent itemset")
                built = f"They are built from the {smaller} of size {level - 1}."
                add(_REPEAT, f"On to itemsets of {level} items. {built}")
                for c in candidates:
                    states[c.itemset] = "open"
                    add(_JOIN, _joined(c), c.itemset, *c.parents)
                if not self.having("pruned", level):
                    add(_PRUNE, "Every part of these candidates is frequent, so none is pruned.")
            # The pruned ones first, as in the pseudocode.
            for c in sorted(candidates, key=lambda candidate: candidate.blocker is None):
                states[c.itemset] = c.outcome
                if c.blocker is not None:
                    add(_PRUNE, self.describe_outcome(c), c.itemset, c.blocker)
                else:
                    add(_COUNT if level > 1 else _ITEMS, self.describe_outcome(c), c.itemset)
        found = counted(len(self.having("frequent")), "frequent itemset")
        add(_STOP, f"Nothing is left to join. Apriori ends with {found}.")
        return moves

    def describe_outcome(self, candidate: Candidate) -> str:
        name = together(candidate.itemset)
        if candidate.blocker is not None:
            return (
                f"{name} is pruned without counting. Its part {together(candidate.blocker)} is not frequent, "
                "and adding an item never adds a basket."
            )
        sentence = f"{name} is in {counted(candidate.count or 0, 'basket')}."
        if candidate.outcome == "frequent":
            return f"{sentence} That reaches the minimum of {candidate.threshold}, so it is frequent."
        return f"{sentence} That is below the minimum of {candidate.threshold}, so it is out."


def _joined(candidate: Candidate) -> str:
    first, second = map(together, candidate.parents)
    why = "are both frequent" if candidate.level == 2 else "are frequent and differ only in the last item"
    return f"{first} and {second} {why}. They join to the candidate {together(candidate.itemset)}."
