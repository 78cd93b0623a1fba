"""An NRR score, from similarity to the weighted sum.

The threshold is the simplest there is, two people, so that every count can be checked by eye.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.explain.terms import CountedRule
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula, Over, Rule, added, decimal, enough_places, together
from rulerec.learn.grid import Grid
from rulerec.mining.policies import Apriori
from rulerec.mining.rule_counts import RuleCounts
from rulerec.models.base import Recommender
from rulerec.models.neighbors.similarity import Similarity
from rulerec.models.nrr.rule_models import NRR, GlobalRules

text = BY_NAME["neighborhoods"].text

MIN_COUNT = 2


class Vote(NamedTuple):
    """What one rule set says about one item."""

    owner: str
    weight: float
    members: list[str]  # the people its rules are mined from
    rule: Rule | None  # its best rule that fires

    @property
    def confidence(self) -> float:
        return self.rule.counts.confidence if self.rule else 0.0

    @property
    def fraction(self) -> str:
        return self.rule.fraction if self.rule else "0"


def places_of_weights(votes: list[Vote]) -> int:
    """With how many decimals to write the weights, so that the sum as written gives the score."""
    confidences = [vote.confidence for vote in votes]
    return enough_places(lambda *weights: np.dot(weights, confidences), *(vote.weight for vote in votes))


def _in_first_place(scores: dict[str, float]) -> str:
    first = [item for item, score in scores.items() if math.isclose(score, max(scores.values()))]
    return text("first" if len(first) == 1 else "tied", items=first)


@dataclass(frozen=True)
class Scoring:
    grid: Grid
    user: str
    n_learn: int = 3
    n_predict: int = 3

    @cached_property
    def nrr(self) -> NRR:
        return NRR(Apriori(0), self.n_learn, self.n_predict, min_count=MIN_COUNT).fit(self.grid.ratings)

    @cached_property
    def everyone(self) -> GlobalRules:
        return GlobalRules(Apriori(0), min_count=MIN_COUNT).fit(self.grid.ratings)

    @property
    def candidates(self) -> list[str]:
        """The items that the user has not rated, best score first."""
        scores = dict(zip(self.grid.items, self.nrr.scores(self.user).round(12), strict=True))
        unknown = self.grid.unknown(self.user)
        if not unknown:
            raise DataError(text("all_rated", user=self.user))
        return sorted(unknown, key=lambda item: -scores[item])

    def ranking(self, model: Recommender) -> dict[str, float]:
        """The scores of the items that it recommends, best first."""
        items, scores = model.top(self.user, len(self.grid.items))
        return {self.grid.items[item]: score for item, score in zip(items, scores.tolist(), strict=True)}

    def _best_rules(self, model: Recommender, item: str) -> dict[str, Rule]:
        """The rules that make the item's score, by the owner of their rule set."""
        terms = [term for term in model.explain(self.user, item).rows if isinstance(term, CountedRule)]
        return {str(term.user_id): Rule(term.antecedents, item, term.counts) for term in terms}

    def best_global_rule(self) -> Rule | None:
        """That of the item in first place, if there is one."""
        first = next(iter(self.ranking(self.everyone)), None)
        if first is None:
            return None
        (rule,) = self._best_rules(self.everyone, first).values()
        return rule

    def describe_global(self) -> str:
        rule = self.best_global_rule()
        if rule is None:
            return text("nothing_global", user=self.user, least=MIN_COUNT)
        first = _in_first_place(self.ranking(self.everyone))
        return text(
            "global_rule" if rule.left else "global_base_rate", user=self.user, first=first, rule=rule
        )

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
            note = text("pearson_of_stars", user=self.user, other=other)
        else:  # the same correlation, in counts
            words = Over("n × shared − a × b", "√(a × (n − a) × b × (n − b))")
            bottom = f"√({sx} × {decimal(n - x.sum())} × {sy} × {decimal(n - y.sum())})"
            note = text("pearson_of_likes", user=self.user, other=other, n=n, a=sx, b=sy, shared=sxy)
        return Formula("similarity", words, Over(top, bottom), self.similarities[other], note)

    def describe_similarity(self, other: str) -> str:
        if self.pearson(other) is None:
            return text("no_correlation")
        value = self.similarities[other]
        shared = [item for item in self.grid.baskets[self.user] if item in self.grid.baskets[other]]
        say = text.about(user=self.user, other=other, shared=shared, similarity=value)
        sentence = say("likes_shared" if shared else "none_shared")
        return sentence if value > 0 else f"{sentence} {say('never_neighbors')}"

    def members(self, owner: str) -> list[str]:
        return [self.grid.users[row] for row in self.nrr.rule_set(owner).rows]

    def votes(self, item: str) -> list[Vote]:
        """The user's own rule set first, then the neighbors'."""
        consulted = self.nrr.consulted(self.user)
        owners = [self.user, *(self.grid.users[row] for row in consulted.neighbors)]
        rules = self._best_rules(self.nrr, item)
        return [
            Vote(owner, weight, self.members(owner), rules.get(owner))
            for owner, weight in zip(owners, consulted.weights.tolist(), strict=True)
        ]

    def firing(self, owner: str, item: str) -> list[Rule]:
        """The owner's rules for the item that fire for the user, best first."""
        likes, size = set(self.grid.baskets[self.user]), len(self.members(owner))
        rules = [
            Rule(
                row.antecedents, item, RuleCounts(row.count, row.antecedent_count, row.consequent_count, size)
            )
            for row in self.nrr.rules(owner, include_empty=True).itertuples()
            if item in row.consequents and row.antecedents <= likes
        ]
        return sorted(
            rules, key=lambda r: (-r.counts.confidence, -r.counts.both, len(r.left), together(r.left))
        )

    def describe_vote(self, vote: Vote, item: str) -> str:
        say = text.about(user=self.user, vote=vote, item=item, least=MIN_COUNT)
        if not vote.members:
            return say("no_members")
        outcome = "no_rule" if vote.rule is None else "best_rule" if vote.rule.left else "base_rate"
        return f"{say('members')} {say(outcome)}"

    def score(self, item: str) -> Formula:
        votes = self.votes(item)
        terms = added(f"{decimal(vote.weight, places_of_weights(votes))} × {vote.fraction}" for vote in votes)
        value = self.nrr.explain(self.user, item).score
        return Formula(f"score of {item}", "Σ weight × confidence", terms, value)

    def describe_result(self) -> str:
        local, everyone = self.ranking(self.nrr), self.ranking(self.everyone)
        if not local:
            return text("nothing_local", user=self.user, least=MIN_COUNT)
        first, global_first = _in_first_place(local), _in_first_place(everyone)
        key = "agreed" if first == global_first else "disagreed"
        return text(key, first=first, global_first=global_first, score=max(local.values()))

    def describe_uplift(self, vote: Vote, item: str) -> str:
        if vote.rule and vote.rule.left:
            return text("uplift", user=self.user, rule=vote.rule)
        return text("no_uplift", about_vote=self.describe_vote(vote, item))
