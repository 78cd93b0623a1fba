"""One person's scores taken apart: the rules that fire, as arrays, as terms, as tables and as itemsets."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.data.ratings import Ratings
from rulerec.explain.terms import WeightedRule
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.lattice import Lattice
from rulerec.mining.measures import measures
from rulerec.mining.rule_counts import RuleCounts
from rulerec.mining.rule_set import RuleSet
from rulerec.models.personal_rules.firing import Firing
from rulerec.models.personal_rules.formula import Formula, Habits, Sums, Terms
from rulerec.models.personal_rules.rule_weights import RuleWeights


class Fired(NamedTuple):
    """Rules as columns. They come grouped by right side, in the order in which those were asked for."""

    lefts: Ints
    rights: Ints
    places: Ints  # of the left side in the profile's items
    columns: Ints  # of the right side among those that were asked for
    weights: Floats
    from_neighbors: Floats
    contributions: Floats
    counts: Ints  # of everyone, those who like both sides
    neighbor_counts: Ints  # of the neighbors, those who do

    def take(self, which: Ints | Flags) -> Fired:
        """Some of the rules."""
        return Fired._make(column[which] for column in self)


@dataclass(frozen=True, eq=False)
class Scoring:
    """The one computation behind both a ranking and its explanation."""

    formula: Formula
    rules: RuleWeights
    firing: Firing
    sums: Sums
    habits: Habits | None
    similarities: Floats  # of `firing.neighbors`

    @property
    def nbytes(self) -> int:
        """The memory that it takes in a cache, beside what it shares with the model."""
        return self.firing.bits.nbytes + 2 * self.sums.weights.nbytes

    def terms(self) -> Terms:
        """The parts of every item's score."""
        sums = self.sums
        return self.formula.terms(sums.weights, sums.support, sums.strengths.sum(), self.habits)

    def fired(self, rights: Ints, least: int | None = None) -> Fired:
        """The rules that fire towards these items, or those that would if `least` neighbors were enough."""
        least = self.firing.min_count if least is None else least
        entries, places, columns, neighbor_counts = self.firing.rules_towards(self.rules, rights, least)
        rights = rights[columns]
        factors = self.formula.factors_given(self.habits)[rights]
        support = neighbor_counts * self.sums.per_neighbor[places] * self.rules.damping[rights]
        weights, from_neighbors = self.formula.rule_terms(factors, self.rules.by_right.data[entries], support)
        return Fired(
            self.firing.profile.items[places],
            rights,
            places,
            columns,
            weights,
            from_neighbors,
            weights * self.sums.strengths[places] + from_neighbors,
            self.rules.counts[entries],
            neighbor_counts,
        )

    def by_rating(self, items: Ints) -> Floats:
        """The person's rated items × these items: what the rule from one adds to the other."""
        fired = self.fired(items)
        table = np.zeros((len(self.firing.profile.items), len(items)))
        table[fired.places, fired.columns] = fired.contributions
        return table

    def rule_terms(self, item: int) -> list[WeightedRule]:
        """A term for each rule that fires towards an item."""
        profile = self.firing.profile
        ratings, fans = profile.ratings, profile.ratings.like_counts
        fired = self.fired(np.array([item]))
        nearby_fans = self.firing.count_fans(fired.lefts)
        return [
            WeightedRule(
                float(fired.contributions[rule]),
                antecedents=frozenset([ratings.item_ids[left]]),
                counts=RuleCounts(int(fired.counts[rule]), int(fans[left]), int(fans[item]), ratings.n_users),
                weight=float(fired.weights[rule]),
                liked=bool(profile.is_like[fired.places[rule]]),
                recency=float(self.sums.recency[fired.places[rule]]),
                neighbor_count=int(fired.neighbor_counts[rule]),
                neighbor_antecedent_count=int(nearby_fans[rule]),
                from_neighbors=float(fired.from_neighbors[rule]),
            )
            for rule, left in enumerate(fired.lefts.tolist())
        ]

    def rules_frame(self, fired: Fired) -> pd.DataFrame:
        """The table of `WeightedNRR.rules`."""
        ratings = self.firing.profile.ratings
        counts = fired.counts.astype(np.int64)
        left_fans = ratings.like_counts[fired.lefts]
        right_fans = ratings.like_counts[fired.rights]
        is_like = self.firing.profile.is_like[fired.places]
        return pd.DataFrame(
            {
                "antecedents": _singletons(ratings, fired.lefts),
                "consequents": _singletons(ratings, fired.rights),
                **measures(counts, left_fans, right_fans, ratings.n_users),
                "count": counts,
                "antecedent_count": left_fans,
                "consequent_count": right_fans,
                "relation": pd.array(["rated", "liked"], dtype="str").take(is_like.astype(np.intp)),
                "weight": fired.weights,
                "from_neighbors": fired.from_neighbors,
                "contribution": fired.contributions,
                "neighbor_count": fired.neighbor_counts,
                "neighbor_antecedent_count": self.firing.count_fans(fired.lefts),
                "neighbor_consequent_count": self.firing.count_fans(fired.rights),
                "recency": self.sums.recency[fired.places],
            }
        )

    def witness_frame(self, fired: Fired) -> pd.DataFrame:
        """The table of `WeightedNRR.witnesses`."""
        ratings = self.firing.profile.ratings
        rules, users = self.firing.witnesses(fired.lefts, fired.rights)
        return pd.DataFrame(
            {
                "user_id": ratings.user_column[users],
                "item_id": ratings.item_column[fired.rights[rules]],
                "antecedent_id": ratings.item_column[fired.lefts[rules]],
                "contribution": (fired.contributions / fired.neighbor_counts)[rules],
            }
        )


class RuleItemsets(Itemsets):
    """The pairs that these rules are read from, and their single items, out of all in the neighbors' rule set."""

    def __init__(self, rule_set: RuleSet, fired: Fired) -> None:
        ranks = rule_set.ranks()
        sides = np.sort([ranks[fired.lefts], ranks[fired.rights]], axis=0)
        singles = np.unique(sides)
        # With repeats, a rule and its reverse can both fire, and they have one itemset.
        pair_keys = sides[0].astype(np.int64) * len(rule_set.items) + sides[1]
        pairs = np.unique(pair_keys, return_index=True)[1]

        # A prefix tree: the single items, and then each pair as a child of its first item.
        parents = np.concatenate([np.full(len(singles), -1), np.searchsorted(singles, sides[0, pairs])])
        last_ranks = np.concatenate([singles, sides[1, pairs]])
        counts = np.concatenate([rule_set.counts[singles], fired.neighbor_counts[pairs]])
        self.lattice = Lattice(rule_set, *np.array([parents, last_ranks, counts], np.int32))


def _singletons(ratings: Ratings, items: Ints) -> Objects:
    """Each item as a frozenset of its id, built once however often it occurs."""
    distinct, places = np.unique(items, return_inverse=True)
    return np.fromiter((frozenset([item_id]) for item_id in ratings.item_ids[distinct]), object)[places]
