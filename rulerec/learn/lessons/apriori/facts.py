"""The trace of Apriori, cut into moves."""

from dataclasses import dataclass
from typing import NamedTuple

from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import percent
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula
from rulerec.learn.grid import MOST_NODES, Grid
from rulerec.mining.policies import Apriori, count_of
from rulerec.mining.trace import Candidate, Itemset, trace

text = BY_NAME["apriori"].text

# The lines of the pseudocode in lesson.toml.
_ITEMS, _REPEAT, _JOIN, _PRUNE, _COUNT, _STOP = range(6)


class Move(NamedTuple):
    line: int | None  # of the pseudocode
    sentence: str
    states: dict[Itemset, str]  # each candidate met so far: "open" or its outcome
    current: Itemset
    causes: tuple[Itemset, ...]  # what it was joined from, or pruned for


def describe(*candidates: Candidate) -> str:
    return " ".join(text(candidate.outcome, candidate=candidate) for candidate in candidates)


@dataclass(frozen=True)
class AprioriRun:
    grid: Grid
    min_support: float

    @cached_property
    def candidates(self) -> tuple[Candidate, ...]:
        return trace(self.grid.ratings, Apriori(self.min_support), None).candidates

    @property
    def minimum(self) -> Formula:
        size = len(self.grid.users)
        words, numbers = (
            "minimum support × baskets, rounded up",
            f"{percent(self.min_support)} × {size}, rounded up",
        )
        return Formula("minimum count", words, numbers, count_of(self.min_support, size))

    @property
    def counted(self) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.outcome != "pruned"]

    def of_level(self, level: int) -> list[Candidate]:
        return [candidate for candidate in self.candidates if candidate.level == level]

    def found(self, level: int | None = None) -> dict[Itemset, int]:
        """The frequent itemsets with their counts, of one size or of all."""
        candidates = self.of_level(level) if level else self.candidates
        return {c.itemset: c.count or 0 for c in candidates if c.outcome == "frequent"}

    @cached_property
    def moves(self) -> list[Move]:
        if len(self.candidates) > MOST_NODES:
            raise DataError(text("too_many", n_candidates=len(self.candidates), most=MOST_NODES))
        states: dict[Itemset, str] = {c.itemset: "open" for c in self.of_level(1)}
        moves = []

        def add(line: int | None, sentence: str, current: Itemset = frozenset(), *causes: Itemset) -> None:
            moves.append(Move(line, sentence, dict(states), current, causes))

        add(None, text("start", minimum=self.minimum.value))
        for level in range(1, self.candidates[-1].level + 1):
            candidates = self.of_level(level)
            if level > 1:
                add(
                    _REPEAT,
                    text("next_level", size=level, smaller=level - 1, n_smaller=len(self.found(level - 1))),
                )
                for c in candidates:
                    states[c.itemset] = "open"
                    sentence = text("join_items" if level == 2 else "join_itemsets", candidate=c)
                    add(_JOIN, sentence, c.itemset, *c.parents)
                if not any(c.blocker for c in candidates):
                    add(_PRUNE, text("none_pruned"))
            # The pruned ones first, as in the pseudocode.
            for c in sorted(candidates, key=lambda candidate: candidate.blocker is None):
                states[c.itemset] = c.outcome
                if c.blocker:
                    add(_PRUNE, describe(c), c.itemset, c.blocker)
                else:
                    add(_COUNT if level > 1 else _ITEMS, describe(c), c.itemset)
        add(_STOP, text("end", n_frequent=len(self.found())))
        return moves
