"""The rules that fire for someone, as evidence rows, as tables, and as itemsets."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints, Objects
from rulerec.data.ratings import Ratings
from rulerec.explain.evidence import LEAST_LIFT, SOLID_COUNT, Row
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.lattice import Lattice
from rulerec.mining.measures import measures
from rulerec.mining.rule_set import RuleSet
from rulerec.models.personal_rules.firing import Fired, Firing

_LEADING_RULES = 3


def evidence_rows(firing: Firing, fired: Fired) -> list[Row]:
    """A row for each rule."""
    ratings = firing.profile.ratings
    n_users = ratings.n_users
    columns = (
        ratings.item_ids[fired.lefts],
        firing.profile.is_like[fired.places],
        fired.contributions,
        fired.weights,
        firing.recency[fired.places],
        np.column_stack([fired.counts, ratings.like_counts[fired.lefts], ratings.like_counts[fired.rights]]),
        np.column_stack([fired.neighbor_counts, firing.count_fans(fired.lefts)]),
    )
    return [
        Row(
            "weighted",
            contribution,
            antecedents=frozenset([left_id]),
            relation="liked" if is_like else "rated",
            count=overall[0],
            antecedent_count=overall[1],
            consequent_count=overall[2],
            people=n_users,
            weight=weight,
            neighbor_count=nearby[0],
            neighbor_antecedent_count=nearby[1],
            recency=recency,
        )
        for left_id, is_like, contribution, weight, recency, overall, nearby in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def leading_rules(firing: Firing, fired: Fired) -> Fired:
    """For each right side, the few rules that a reason may quote. All are from a like, and count for the item.

    The first three are better than usual, solid before thin, and then the largest first. The largest solid rule
    that is no better than usual follows, to show whether those three matter.
    """
    ratings = firing.profile.ratings
    fans = ratings.like_counts
    beats_usual = fired.counts * float(ratings.n_users) >= LEAST_LIFT * fans[fired.rights] * fans[fired.lefts]
    is_thin = fired.counts < SOLID_COUNT
    is_helpful_like = firing.profile.is_like[fired.places] & (fired.contributions > 0)
    rules = np.flatnonzero(is_helpful_like & (beats_usual | ~is_thin))

    # Each right side has two groups: the rules that are better than usual, and the others.
    groups = 2 * fired.rights[rules] + ~beats_usual[rules]
    order = np.lexsort((-fired.contributions[rules], is_thin[rules], groups))
    rules = rules[order]
    groups = groups[order]
    ranks = np.arange(len(groups)) - np.searchsorted(groups, groups)
    return fired.take(rules[ranks < np.where(beats_usual[rules], _LEADING_RULES, 1)])


def rules_frame(firing: Firing, fired: Fired) -> pd.DataFrame:
    """The table of `WeightedNRR.rules`."""
    ratings = firing.profile.ratings
    counts = fired.counts.astype(np.int64)
    left_fans = ratings.like_counts[fired.lefts]
    right_fans = ratings.like_counts[fired.rights]
    is_like = firing.profile.is_like[fired.places]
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
            "contribution": fired.contributions,
            "neighbor_count": fired.neighbor_counts,
            "neighbor_antecedent_count": firing.count_fans(fired.lefts),
            "neighbor_consequent_count": firing.count_fans(fired.rights),
            "recency": firing.recency[fired.places],
        }
    )


def witness_frame(firing: Firing, fired: Fired) -> pd.DataFrame:
    """The table of `WeightedNRR.witnesses`."""
    ratings = firing.profile.ratings
    rules, users = firing.witnesses(fired.lefts, fired.rights)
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
