"""The same rules, counted by their confidence, by a learned weight, and as Personal rules count them."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing
from rulerec.explain.terms import WeightedRule
from rulerec.learn.formulas import decimal, rounded, rule_text
from rulerec.learn.grid import MOST_USERS, Grid
from rulerec.models.personal_rules.model import WeightedNRR

PENALTY = 1.0  # a table this small leaves nothing to choose one on
LEAST_WITNESSES = 2

Measure = Literal["confidence", "weight", "contribution"]  # what a rule adds to a score


class ShownRule(NamedTuple):
    """From one of a person's likes to an item that is new to them.

    The model's figures are rounded to the two decimals that a student sees, so that every sum on show is right.
    """

    left: str
    right: str
    both: int
    with_left: int
    weight: float  # 0 for a rule of one person, which the model does not learn
    witnesses: list[str]  # the person's neighbors who like both sides
    from_neighbors: float

    def __str__(self) -> str:
        return rule_text([self.left], self.right)

    @property
    def confidence(self) -> float:
        return self.both / self.with_left

    @property
    def fires(self) -> bool:
        return len(self.witnesses) >= LEAST_WITNESSES

    @property
    def contribution(self) -> float:
        return self.weight + self.from_neighbors if self.fires else 0.0


def likes_of(grid: Grid, user: str) -> list[str]:
    grid.check_filled()
    if not grid.baskets[user]:
        raise DataError(f"{user} likes nothing yet. Click a cell in the first row.")
    return grid.baskets[user]


@dataclass(frozen=True)
class Weighing:
    grid: Grid
    user: str
    likes: list[str]  # the user's other rated items are left out, as if they had never been made
    n_neighbors: int = MOST_USERS

    @cached_property
    def model(self) -> WeightedNRR:
        """Fitted on the likes of the whole table: among fewer columns, the means and so the likes would change."""
        likes = {(who, item): 1.0 for who, basket in self.grid.baskets.items() for item in basket}
        table = Grid.of(self.grid.users, [*self.likes, *self.grid.unknown(self.user)], likes)
        return WeightedNRR(PENALTY, self.n_neighbors, LEAST_WITNESSES).fit(table.ratings)

    @cached_property
    def neighbors(self) -> list[str]:
        return self.model.neighbors(self.user)["user_id"].tolist()

    @cached_property
    def rules(self) -> list[ShownRule]:
        """One for each like and new item that anyone likes together."""
        pairs = [(left, right) for right in self.grid.unknown(self.user) for left in self.likes]
        rules = [self._weigh(*pair) for pair in pairs if self.grid.holders(pair)]
        if not rules:
            raise DataError(
                f"A rule needs someone who likes one of {self.user}’s likes and an item that {self.user} has "
                "not rated. There is nobody yet. Click a few cells."
            )
        return rules

    def _weigh(self, left: str, right: str) -> ShownRule:
        holders = self.grid.holders([left, right])
        (weight,) = self.model.weights([left], right).tolist()
        terms = self.model.explain(self.user, right).rows
        firing = [term for term in terms if isinstance(term, WeightedRule) and left in term.antecedents]
        return ShownRule(
            left,
            right,
            both=len(holders),
            with_left=len(self.grid.holders([left])),
            weight=rounded(weight),
            witnesses=[who for who in holders if who in self.neighbors],
            from_neighbors=rounded(sum(term.from_neighbors for term in firing)),
        )

    def towards(self, item: str) -> list[ShownRule]:
        return [rule for rule in self.rules if rule.right == item]

    def scores(self, measure: Measure) -> dict[str, float]:
        """Each item's sum over its rules, the highest first."""
        sums = dict.fromkeys((rule.right for rule in self.rules), 0.0)
        for rule in self.rules:
            sums[rule.right] += getattr(rule, measure)
        return dict(sorted(sums.items(), key=lambda entry: -round(entry[1], 9)))

    def describe(self, measure: Measure) -> str:
        """The two best items, and what their scores are made of."""
        best = [(item, score) for item, score in self.scores(measure).items() if rounded(score) > 0][:2]
        if not best:
            return "No item has a score above 0."
        parts = []
        for item, score in best:
            n_rules = sum(getattr(rule, measure) != 0 for rule in self.towards(item))
            parts.append(f"{item} scores {decimal(score)} from {counted(n_rules, 'rule')}")
        return f"{listing(parts)}."

    def describe_firing(self) -> str:
        scores = self.describe("contribution")
        silent = [rule for rule in self.rules if not rule.fires]
        if not silent:
            return f"Every rule has its {LEAST_WITNESSES} witnesses. {scores}"
        heaviest = max(silent, key=lambda rule: rule.weight)
        witnesses = f"only {heaviest.witnesses[0]} as a witness" if heaviest.witnesses else "no witness"
        return f"{heaviest} has {witnesses}, so it does not fire. {scores}"
