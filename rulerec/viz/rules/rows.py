"""Rules as rows: each a sentence, with a picture of its counts and its interval, and a word on whether it holds."""

import math
from typing import Any, NamedTuple

from rulerec.core.arrays import Id, Ints
from rulerec.data.ids import in_order
from rulerec.data.ratings import Ratings
from rulerec.mining.measures import MEASURES
from rulerec.mining.rule_counts import VERDICTS, RuleCounts
from rulerec.mining.rules import RuleTable
from rulerec.models.rule_sets.rules import Rules
from rulerec.models.rule_sets.selection import Selection
from rulerec.viz.fragments import TEMPLATES

macros: Any = TEMPLATES.get_template("rules/rules.html").module

_FOLDED_SHOWN = 8
_SHOWN_ANYWAY = ("support", "confidence")  # as the table's counts and bars


class RuleName(NamedTuple):
    """A rule's items, each as its id and its label."""

    left: list[tuple[Id, str]]
    right: tuple[Id, str]
    is_from_dislike: bool

    @classmethod
    def of_each(cls, rules: RuleTable, ratings: Ratings) -> list["RuleName"]:
        """For a few rules: this makes Python objects."""
        ids = rules.names.ids
        relations = rules.extras.get("relation", ["liked"] * len(rules))
        named = []
        for ranks, right, relation in zip(rules.antecedents, ids[rules.consequents], relations, strict=True):
            left = [(item, ratings.label(item)) for item in in_order(ids[ranks[ranks >= 0]])]
            named.append(cls(left, (right, ratings.label(right)), relation != "liked"))
        return named

    @property
    def left_text(self) -> str:
        """The left side, as plain text."""
        return " + ".join(label for _, label in self.left)

    @property
    def text(self) -> str:
        """The rule, as plain text."""
        return f"{self.left_text} → {self.right[1]}"

    @property
    def key(self) -> str:
        """What stands for it in a link."""
        return "|".join(str(item) for item, _ in [*self.left, self.right])


class _Line(NamedTuple):
    """All that the table says of one rule."""

    name: RuleName
    everyone: RuleCounts  # with its verdict
    nearby: RuleCounts | None  # among the neighbors, if it is a personal rule
    figures: dict[str, str]  # by measure
    p_adjusted: float
    weight: float | None  # under Personal rules
    goes_both_ways: bool  # whether its reverse is folded under it
    longer: RuleTable  # the longer rules that are


def table(rules: Rules, selection: Selection, page: int, page_rows: int, opened: str) -> str:
    """One page of the rows, from 1. The row whose key is `opened` is told in full."""
    first = (page - 1) * page_rows
    by = selection.by or rules.measure
    columns = [name for name in dict.fromkeys([*rules.columns, by]) if name not in _SHOWN_ANYWAY]
    lines = _lines(rules, selection, selection.first_rows(first + page_rows)[first:], columns)
    longer: list[tuple[RuleName, RuleCounts]] = []
    for line in lines:
        if line.name.key == opened:
            common = line.longer.best("support", _FOLDED_SHOWN)
            longer = list(zip(RuleName.of_each(common, rules.ratings), common.rule_counts(), strict=True))
    order = {"by": by, "reverse": selection.reverse}
    pages = first + 1, first + len(lines), len(selection), page, math.ceil(len(selection) / page_rows)
    return str(macros.table(lines, rules, columns, MEASURES, VERDICTS, order, opened, longer, pages))


def _lines(rules: Rules, selection: Selection, rows: Ints, columns: list[str]) -> list[_Line]:
    shown = selection.passing.take(rows)
    tested = rules.tested(shown)
    names, everyone = RuleName.of_each(shown, rules.ratings), tested.rule_counts()
    nearby = shown.among(rules.neighbors).rule_counts() if rules.owner else [None] * len(rows)
    values = {name: shown.measure(name) for name in columns}
    p_adjusted = tested.measure("p_adjusted")
    others = selection.folded_under(rows)
    lines = []
    for place, row in enumerate(rows):
        folded = selection.passing.take(others[selection.under[others] == row])
        line = _Line(
            names[place],
            everyone[place],
            nearby[place],
            {name: MEASURES[name].text(values[name][place]) for name in columns},
            p_adjusted[place],
            shown.measure("weight")[place] if rules.all_fire else None,
            goes_both_ways=bool((folded.lengths == 2).any()),
            longer=folded.take(folded.lengths > 2),
        )
        lines.append(line)
    return lines
