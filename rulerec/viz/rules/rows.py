"""Rules as rows: each a sentence, with a picture of its counts and its interval, and a word on whether it holds."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from rulerec.core.arrays import Id
from rulerec.data.ids import in_order
from rulerec.data.ratings import Ratings
from rulerec.data.words import Words
from rulerec.discover.chance import with_p_adjusted
from rulerec.mining.measures import MEASURES
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import CHANCE, SOLID, SOLID_COUNT, THIN, count_bounds, verdicts
from rulerec.viz.fragments import TEMPLATES

macros: Any = TEMPLATES.get_template("rules/rules.html").module

_VERDICTS = {
    SOLID: "Chance cannot explain it, even after allowing for all the rules that could have been found.",
    THIN: f"Chance cannot explain it, but it rests on fewer than {SOLID_COUNT}, so its strength is uncertain.",
    CHANCE: "Among all the rules that could have been found, chance alone could give one like it.",
}
_CHANCE_IF_LONGER = "Chance alone could give it, or could give what it gains on its shorter rules."
_FOLDED_SHOWN = 8


class Evidence(NamedTuple):
    """A rule's counts in one group."""

    both: int
    left: int
    right: int
    size: int

    @classmethod
    def of_each(cls, rules: RuleTable) -> list["Evidence"]:
        """In the group that the rules were counted in."""
        counts = rules.counts.tolist(), rules.antecedent_counts.tolist(), rules.consequent_counts.tolist()
        return [
            cls(both, left, right, rules.rule_set.size) for both, left, right in zip(*counts, strict=True)
        ]

    @property
    def text(self) -> str:
        """As in "13 of 42"."""
        return f"{self.both:,} of {self.left:,}"

    @property
    def confidence(self) -> float:
        """NaN where nobody has the left side."""
        return self.both / self.left if self.left else np.nan

    @property
    def base_rate(self) -> float:
        """The share of the group that has the right side."""
        return self.right / max(self.size, 1)

    @property
    def interval(self) -> list[float]:
        """The 95% interval of the confidence."""
        return [float(bound) / max(self.left, 1) for bound in count_bounds(self.both, self.left, self.right)]


class Named(NamedTuple):
    """A rule's items, each as its id and its label."""

    left: list[tuple[Id, str]]
    right: tuple[Id, str]
    is_from_dislike: bool

    @classmethod
    def of_each(cls, rules: RuleTable, ratings: Ratings) -> list["Named"]:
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


class Row(NamedTuple):
    """All that the table says of one rule."""

    name: Named
    evidence: Evidence  # where its measures were counted
    other: Evidence | None  # in the other group, if it is a personal rule
    figures: list[str]
    verdict: str
    p_adjusted: float
    folded: RuleTable  # the rules that share its row

    @property
    def about_verdict(self) -> str:
        """What the verdict means."""
        is_longer = len(self.name.left) > 1
        return _CHANCE_IF_LONGER if self.verdict == CHANCE and is_longer else _VERDICTS[self.verdict]

    @property
    def goes_both_ways(self) -> bool:
        """Whether its reverse is folded under it."""
        return bool((self.folded.lengths == 2).any())

    @property
    def n_longer(self) -> int:
        """How many longer rules are folded under it."""
        return int((self.folded.lengths > 2).sum())


class Groups(NamedTuple):
    """Among whom a table's rules are counted."""

    ratings: Ratings
    words: Words
    n_neighbors: int = 0  # 0 unless the rules are personal
    among_neighbors: bool = False  # whether the rules' own counts are those among the neighbors

    @property
    def own(self) -> str:
        """Who is behind the rules' own counts."""
        return "neighbors" if self.among_neighbors else self.words.users

    @property
    def other(self) -> str:
        """Who is behind a personal rule's second counts."""
        return self.words.users if self.among_neighbors else "neighbors"


def other_evidence(rules: RuleTable, groups: Groups) -> list[Evidence]:
    """Personal rules, counted in the group that their own counts are not from."""
    if groups.among_neighbors:
        return Evidence.of_each(rules.among())
    names = "neighbor_count", "neighbor_antecedent_count", "neighbor_consequent_count"
    counts = zip(*(rules.extras[name].tolist() for name in names), strict=True)
    return [Evidence(both, left, right, groups.n_neighbors) for both, left, right in counts]


def rows_of(
    rules: RuleTable, groups: Groups, columns: Sequence[str], folded: Sequence[RuleTable]
) -> list[Row]:
    """A row for each rule, with a figure for each of the measures in `columns`."""
    # Neighbors are chosen for being alike, so a test among them would mean nothing.
    everyone = with_p_adjusted(rules.among() if groups.among_neighbors else rules)
    p_adjusted = everyone.measure("p_adjusted")
    figures = [[MEASURES[name].text(value) for value in rules.measure(name)] for name in columns]
    fields = (
        Named.of_each(rules, groups.ratings),
        Evidence.of_each(rules),
        other_evidence(rules, groups) if groups.n_neighbors else [None] * len(rules),
        map(list, zip(*figures, strict=True)),
        verdicts(p_adjusted, everyone.counts),
        p_adjusted.tolist(),
        folded,
    )
    return [Row(*values) for values in zip(*fields, strict=True)]


def table(
    rows: Sequence[Row], groups: Groups, columns: Sequence[str], order: Mapping[str, str], opened: str
) -> str:
    """The rows as a table. `order` maps the measure that sorts them to "ascending" or "descending".

    The row whose key is `opened` is told in full.
    """
    longer: list[tuple[Named, Evidence]] = []
    for row in rows:
        if row.name.key == opened:
            best = row.folded.take(row.folded.lengths > 2).best("support", _FOLDED_SHOWN)
            longer = list(zip(Named.of_each(best, groups.ratings), Evidence.of_each(best), strict=True))
    return macros.table(rows, groups, columns, MEASURES, order, opened, longer)


class Comparison(NamedTuple):
    """The mean confidence of the same rules in two groups. Rules whose left side one group lacks are left out."""

    n_rules: int
    n_compared: int
    here: float
    there: float

    @classmethod
    def of(cls, here: Sequence[Evidence], there: Sequence[Evidence]) -> "Comparison":
        """From each rule's counts in both groups."""
        pairs = [(a.confidence, b.confidence) for a, b in zip(here, there, strict=True) if a.left and b.left]
        means = np.mean(pairs, axis=0).tolist() if pairs else [np.nan, np.nan]
        return cls(len(here), len(pairs), *means)


def versus(
    names: Sequence[Named], neighbors: Sequence[Evidence], everyone: Sequence[Evidence], words: Words
) -> str:
    """Each rule's confidence among the neighbors and among everyone, on one line."""
    return macros.versus(zip(names, neighbors, everyone, strict=False), words)
