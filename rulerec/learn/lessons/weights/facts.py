"""The same rules, counted by their confidence, by a learned weight, and as Personal rules count them."""

from dataclasses import dataclass
from typing import Literal

from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import listing
from rulerec.explain.terms import WeightedRule
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Rule, rounded
from rulerec.learn.grid import MOST_USERS, Grid
from rulerec.models.personal_rules.model import WeightedNRR

text = BY_NAME["weights"].text

PENALTY = 1.0  # a table this small leaves nothing to choose one on
LEAST_WITNESSES = 2

Measure = Literal[
    "confidence", "weight", "score"
]  # what is added up; the last is the score of Personal rules


@dataclass(frozen=True)
class ShownRule(Rule):
    """From one of a person's likes to an item that is new to them.

    The model's figures are rounded to the two decimals that a student sees, so that every sum on show is right.
    """

    weight: float  # 0 for a rule of one person, which the model does not learn
    witnesses: list[str]  # the person's neighbors who like both sides
    from_neighbors: float

    @property
    def fires(self) -> bool:
        return len(self.witnesses) >= LEAST_WITNESSES

    def adds(self, measure: Measure) -> float:
        if measure == "score":
            return self.weight + self.from_neighbors if self.fires else 0.0
        return self.weight if measure == "weight" else self.counts.confidence


def likes_of(grid: Grid, user: str) -> list[str]:
    if not grid.baskets[user]:
        raise DataError(text("no_likes", user=user))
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
            raise DataError(text("no_rules", user=self.user))
        return rules

    def _weigh(self, left: str, right: str) -> ShownRule:
        rule = self.grid.rule([left], right)
        (weight,) = self.model.weights([left], right).tolist()
        terms = self.model.explain(self.user, right).rows
        firing = [term for term in terms if isinstance(term, WeightedRule) and left in term.antecedents]
        witnesses = [who for who in self.grid.holders(rule.items) if who in self.neighbors]
        from_neighbors = sum(term.from_neighbors for term in firing)
        return ShownRule(rule.left, right, rule.counts, rounded(weight), witnesses, rounded(from_neighbors))

    def towards(self, item: str) -> list[ShownRule]:
        return [rule for rule in self.rules if rule.right == item]

    def scores(self, measure: Measure) -> dict[str, float]:
        """Each item's sum over its rules, the highest first."""
        sums = dict.fromkeys((rule.right for rule in self.rules), 0.0)
        for rule in self.rules:
            sums[rule.right] += rule.adds(measure)
        return dict(sorted(sums.items(), key=lambda entry: -round(entry[1], 9)))

    def describe(self, measure: Measure) -> str:
        """The two best items, and what their scores are made of."""
        best = [(item, score) for item, score in self.scores(measure).items() if rounded(score) > 0][:2]
        parts = []
        for item, score in best:
            n_rules = sum(rule.adds(measure) != 0 for rule in self.towards(item))
            parts.append(text("score", item=item, score=score, n_rules=n_rules))
        return f"{listing(parts)}." if parts else text("no_score")

    def describe_firing(self) -> str:
        say = text.about(scores=self.describe("score"), least=LEAST_WITNESSES)
        silent = [rule for rule in self.rules if not rule.fires]
        if not silent:
            return say("all_fire")
        heaviest = max(silent, key=lambda rule: rule.weight)
        return say("one_witness" if heaviest.witnesses else "no_witness", rule=heaviest)
