"""Lesson 10: the same rules, counted by their confidence and by WeightedNRR's weights."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import NamedTuple

from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import counted
from rulerec.learn.grid import MOST_USERS, Grid
from rulerec.learn.measures import CountedRule
from rulerec.learn.words import Formula, listed, number, rule_text
from rulerec.models.personal_rules.model import WeightedNRR

PENALTY = 1.0  # a table this small leaves nothing to choose one on
LEAST_WITNESSES = 2


class Rule(NamedTuple):
    """From one of a person's likes to an item that is new to them."""

    left: str
    right: str
    confidence: float
    weight: float
    witnesses: list[str]  # the person's neighbors who like both sides
    fires: bool

    def __str__(self) -> str:
        return rule_text([self.left], self.right)


Measure = Callable[[Rule], float]  # what a rule adds to a score


def by_confidence(rule: Rule) -> float:
    return rule.confidence


def by_weight(rule: Rule) -> float:
    return rule.weight


def by_weight_if_it_fires(rule: Rule) -> float:
    return rule.weight if rule.fires else 0.0


def only_likes(grid: Grid, user: str, kept: Collection[str]) -> Grid:
    """The table without the columns of the user's other ratings, as if those items had never been made."""
    items = [item for item in grid.items if item in kept or item in grid.unknown(user)]
    return Grid.of(grid.users, items, grid.values)


@dataclass(frozen=True)
class Weighing:
    grid: Grid
    user: str
    n_neighbors: int = MOST_USERS

    @cached_property
    def model(self) -> WeightedNRR:
        self.grid.check_filled()
        return WeightedNRR(PENALTY, self.n_neighbors, LEAST_WITNESSES).fit(self.grid.ratings)

    @cached_property
    def neighbors(self) -> list[str]:
        return self.model.neighbors(self.user)["user_id"].tolist()

    @cached_property
    def rules(self) -> list[Rule]:
        """Those that enough people in the whole table bear out."""
        likes = self.grid.baskets[self.user]
        rules = []
        for right in self.grid.unknown(self.user):
            firing = {left for row in self.model.explain(self.user, right).rows for left in row.antecedents}
            for left, weight in zip(likes, self.model.weights(likes, right).tolist(), strict=True):
                rule = CountedRule(self.grid, (left,), right)
                if rule.confidence and len(rule.with_both) >= LEAST_WITNESSES:
                    witnesses = [who for who in rule.with_both if who in self.neighbors]
                    rules.append(Rule(left, right, rule.confidence.value, weight, witnesses, left in firing))
        return rules

    def check_has_rules(self) -> None:
        if not self.rules:
            raise DataError(
                f"A rule needs {LEAST_WITNESSES} people who like one of {self.user}’s likes and an item that "
                f"{self.user} has not rated. There is none yet. Click a few cells."
            )

    def towards(self, item: str) -> list[Rule]:
        return [rule for rule in self.rules if rule.right == item]

    def scores(self, measure: Measure) -> dict[str, float]:
        """Each item's sum over its rules, the highest first."""
        sums = {rule.right: sum(map(measure, self.towards(rule.right))) for rule in self.rules}
        return dict(sorted(sums.items(), key=lambda entry: -round(entry[1], 9)))

    def formula(self, item: str, name: str, measure: Measure) -> Formula:
        terms = " + ".join(number(measure(rule)) for rule in self.towards(item))
        return Formula(f"score of {item}", (f"Σ {name}",), (terms,), self.scores(measure)[item])

    def describe(self, measure: Measure) -> str:
        """The two best items, and what their scores are made of."""
        best = [(item, score) for item, score in self.scores(measure).items() if score > 0][:2]
        if not best:
            return "No item has a score above 0."
        parts = []
        for item, score in best:
            n_rules = sum(measure(rule) != 0 for rule in self.towards(item))
            parts.append(f"{item} scores {number(score)} from {counted(n_rules, 'rule')}")
        return f"{listed(parts)}."

    def describe_firing(self) -> str:
        silent = [rule for rule in self.rules if not rule.fires]
        if not silent:
            return f"Every rule has its {LEAST_WITNESSES} witnesses. {self.describe(by_weight_if_it_fires)}"
        heaviest = max(silent, key=by_weight)
        witnesses = (
            "no witness" if not heaviest.witnesses else f"only {listed(heaviest.witnesses)} as a witness"
        )
        return f"{heaviest} has {witnesses}, so it does not fire. {self.describe(by_weight_if_it_fires)}"
