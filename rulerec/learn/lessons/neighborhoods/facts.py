"""An NRR score, from similarity to the weighted sum.

The threshold is the simplest there is, two people, so that every count can be checked by eye.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing
from rulerec.explain.explanation import Explanation
from rulerec.explain.terms import CountedRule
from rulerec.learn.formulas import Formula, Over, added, decimal, enough_places, rule_text, together
from rulerec.learn.grid import Grid
from rulerec.mining.policies import Apriori
from rulerec.mining.trace import Itemset
from rulerec.models.base import Recommender
from rulerec.models.neighbors.similarity import Similarity
from rulerec.models.nrr.rule_models import NRR, GlobalRules

MIN_COUNT = 2


class Vote(NamedTuple):
    """What one rule set says about one item."""

    owner: str
    weight: float
    members: list[str]  # the people its rules are mined from
    rule: CountedRule | None  # its best rule that fires

    @property
    def confidence(self) -> float:
        return self.rule.counts.confidence if self.rule else 0.0

    @property
    def fraction(self) -> str:
        """The confidence, as in "2/3"."""
        return f"{self.rule.counts.both}/{self.rule.counts.left}" if self.rule else "0"


def places_of_weights(votes: list[Vote]) -> int:
    """With how many decimals to write the weights, so that the sum as written gives the score."""
    confidences = [vote.confidence for vote in votes]
    return enough_places(lambda *weights: np.dot(weights, confidences), *(vote.weight for vote in votes))


def name_rule(left: Itemset, item: str) -> str:
    return rule_text(left, item) if left else f"base rate of {item}"


def rules_of(why: Explanation) -> list[CountedRule]:
    return [term for term in why.rows if isinstance(term, CountedRule)]


def _in_first_place(ranking: list[Explanation]) -> str:
    first = [str(why.item_id) for why in ranking if math.isclose(why.score, ranking[0].score)]
    return f"{first[0]} first" if len(first) == 1 else f"{listing(first)} level in first place"


@dataclass(frozen=True)
class Scoring:
    grid: Grid
    user: str
    n_learn: int = 3
    n_predict: int = 3

    @cached_property
    def nrr(self) -> NRR:
        self.grid.check_filled()
        return NRR(Apriori(0), self.n_learn, self.n_predict, min_count=MIN_COUNT).fit(self.grid.ratings)

    @cached_property
    def everyone(self) -> GlobalRules:
        self.grid.check_filled()
        return GlobalRules(Apriori(0), min_count=MIN_COUNT).fit(self.grid.ratings)

    @property
    def candidates(self) -> list[str]:
        """The items that the user has not rated, best score first."""
        scores = dict(zip(self.grid.items, self.nrr.scores(self.user).round(12), strict=True))
        unknown = self.grid.unknown(self.user)
        if not unknown:
            raise DataError(
                f"{self.user} has rated everything, so there is nothing to score. Empty a cell in that row."
            )
        return sorted(unknown, key=lambda item: -scores[item])

    def ranking(self, model: Recommender) -> list[Explanation]:
        items, _ = model.top(self.user, len(self.grid.items))
        return [model.explain(self.user, self.grid.items[item]) for item in items]

    def describe_global(self) -> str:
        ranking = self.ranking(self.everyone)
        if not ranking:
            return self._why_nothing("among everyone")
        item, (rule,) = str(ranking[0].item_id), rules_of(ranking[0])
        result = f"For {self.user}, global rules put {_in_first_place(ranking)}."
        if rule.antecedents:
            return (
                f"{result} The best rule is {rule_text(rule.antecedents, item)}, true for {rule.counts.text}."
            )
        return f"{result} No rule for {item} beats its base rate of {rule.counts.text}, so that counts."

    def _why_nothing(self, where: str) -> str:
        return f"Nothing is new to {self.user} and liked by {MIN_COUNT} people {where}. Change a few cells."

    @cached_property
    def similarities(self) -> dict[str, float]:
        """The user's similarity to each other person."""
        ratings = self.grid.ratings
        values = Similarity(ratings, "pearson", 1).to_everyone(ratings.profile(self.user)).round(12).tolist()
        return {who: value for who, value in zip(self.grid.users, values, strict=True) if who != self.user}

    def pearson(self, other: str) -> Formula | None:
        """None if one of the two rows has the same number throughout."""
        x, y = (np.array([value or 0.0 for value in self.grid.row(who)]) for who in (self.user, other))
        if not np.ptp(x) or not np.ptp(y):
            return None
        n = len(x)
        sx, sy, sxy, sxx, syy = (decimal(total, 4) for total in (x.sum(), y.sum(), x @ y, x @ x, y @ y))
        top = f"{n} × {sxy} − {sx} × {sy}"
        if self.grid.has_stars:
            words = Over("n Σxy − Σx Σy", "√(n Σx² − (Σx)²) × √(n Σy² − (Σy)²)")
            bottom = f"√({n} × {sxx} − {sx}²) × √({n} × {syy} − {sy}²)"
            note = f"There are n items; x is {self.user}’s row and y is {other}’s, with unknown as 0."
        else:  # the same correlation, in counts
            words = Over("n × shared − a × b", "√(a × (n − a) × b × (n − b))")
            bottom = f"√({sx} × {decimal(n - x.sum())} × {sy} × {decimal(n - y.sum())})"
            note = (
                f"Of n = {n} items, {self.user} likes a = {sx} and {other} likes b = {sy}; they share {sxy}."
            )
        return Formula("similarity", words, Over(top, bottom), self.similarities[other], note)

    def describe_similarity(self, other: str) -> str:
        if self.pearson(other) is None:
            return "One of the two rows has the same number throughout, so there is no correlation. It counts as 0."
        value = self.similarities[other]
        shared = [item for item in self.grid.baskets[self.user] if item in self.grid.baskets[other]]
        verdict = "" if value > 0 else " That is not above 0, so they are never neighbors."
        both = f"both like {listing(shared)}" if shared else "share no like"
        return f"{self.user} and {other} {both}. Their similarity is {decimal(value)}.{verdict}"

    def members(self, owner: str) -> list[str]:
        return [self.grid.users[row] for row in self.nrr.rule_set(owner).rows]

    def votes(self, item: str) -> list[Vote]:
        """The user's own rule set first, then the neighbors'."""
        consulted = self.nrr.consulted(self.user)
        owners = [self.user, *(self.grid.users[row] for row in consulted.neighbors)]
        rules = {rule.user_id: rule for rule in rules_of(self.nrr.explain(self.user, item))}
        return [
            Vote(owner, weight, self.members(owner), rules.get(owner))
            for owner, weight in zip(owners, consulted.weights.tolist(), strict=True)
        ]

    def firing(self, owner: str, item: str) -> list[tuple[str, int, int]]:
        """The owner's rules for the item that fire for the user, best first: name, count, count of the left."""
        likes = set(self.grid.baskets[self.user])
        rules = self.nrr.rules(owner, include_empty=True).itertuples()
        firing = [rule for rule in rules if item in rule.consequents and rule.antecedents <= likes]
        firing.sort(
            key=lambda rule: (
                -rule.confidence,
                -rule.count,
                len(rule.antecedents),
                together(rule.antecedents),
            )
        )
        return [(name_rule(rule.antecedents, item), rule.count, rule.antecedent_count) for rule in firing]

    def describe_vote(self, vote: Vote, item: str) -> str:
        if not vote.members:
            return f"Nobody has a similarity above 0 with {vote.owner}, so that rule set is empty."
        source = f"{vote.owner}’s rule set is mined from {listing(vote.members)}."
        if vote.rule is None:
            return f"{source} Fewer than {MIN_COUNT} of them like {item}, so it gets nothing from there."
        left, count = vote.rule.antecedents, vote.rule.counts.text
        if left:
            best = f"The best rule from {self.user}’s likes is {rule_text(left, item)}, true for {count}."
        else:
            best = f"{item} is liked by {count}, and no rule from {self.user}’s likes does better."
        return f"{source} {best} The confidence is {decimal(vote.confidence)}."

    def score(self, item: str) -> Formula:
        votes = self.votes(item)
        terms = added(f"{decimal(vote.weight, places_of_weights(votes))} × {vote.fraction}" for vote in votes)
        value = self.nrr.explain(self.user, item).score
        return Formula(f"score of {item}", "Σ weight × confidence", terms, value)

    def describe_result(self) -> str:
        local, everyone = self.ranking(self.nrr), self.ranking(self.everyone)
        if not local:
            return self._why_nothing("in any of these neighborhoods")
        result = f"NRR puts {_in_first_place(local)}, with {decimal(local[0].score)}."
        if _in_first_place(local) == _in_first_place(everyone):
            return f"{result} Here global rules agree."
        return f"{result} Global rules put {_in_first_place(everyone)}."

    def describe_uplift(self, item: str) -> str:
        """For the user's own rule set."""
        vote = self.votes(item)[0]
        if not vote.rule or not vote.rule.antecedents:
            return f"{self.describe_vote(vote, item)} There is no uplift."
        counts = vote.rule.counts
        return (
            f"{item} is liked by {counts.right} of {self.user}’s {counted(counts.size, 'neighbor')}, "
            f"but by {counts.both} of the {counts.left} who like {together(vote.rule.antecedents)}."
        )

    def uplift(self, item: str) -> Formula | None:
        rule = self.votes(item)[0].rule
        if rule is None:
            return None
        numbers = f"{rule.counts.both}/{rule.counts.left} − {rule.counts.right}/{rule.counts.size}"
        return Formula("uplift", "confidence − base rate", numbers, rule.contribution - rule.base)
