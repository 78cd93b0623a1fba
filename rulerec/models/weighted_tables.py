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
from rulerec.models.weighted_firing import Fired, Firing

_LEADING_RULES = 3


def evidence_rows(firing: Firing, fired: Fired) -> list[Row]:
    """A row for each rule."""
    ratings = firing.profile.ratings
    people = ratings.n_users
    columns = (
        fired.contributions,
        ratings.item_ids[fired.lefts],
        firing.profile.is_like[fired.places],
        fired.counts,
        ratings.like_counts[fired.lefts],
        ratings.like_counts[fired.rights],
        fired.weights,
        fired.neighbor_counts,
        firing.count_fans(fired.lefts),
    )
    return [
        Row(
            "weighted",
            contribution,
            antecedents=frozenset([left_id]),
            relation="liked" if is_like else "rated",
            count=count,
            antecedent_count=left_fans,
            consequent_count=right_fans,
            people=people,
            weight=weight,
            neighbor_count=near_count,
            neighbor_antecedent_count=near_left_fans,
        )
        for contribution, left_id, is_like, count, left_fans, right_fans, weight, near_count, near_left_fans in zip(
            *(column.tolist() for column in columns), strict=True
        )
    ]


def leading_rules(firing: Firing, fired: Fired) -> Fired:
    """For each right side, the few rules that a reason may quote: from a like, and better than usual.

    Solid rules come before thin ones, and then the largest first.
    """
    ratings = firing.profile.ratings
    fans = ratings.like_counts
    beats_usual = fired.counts * float(ratings.n_users) >= LEAST_LIFT * fans[fired.rights] * fans[fired.lefts]
    quotable = np.flatnonzero(beats_usual & firing.profile.is_like[fired.places] & (fired.contributions > 0))

    is_thin = fired.counts[quotable] < SOLID_COUNT
    in_order = quotable[np.lexsort((-fired.contributions[quotable], is_thin, fired.rights[quotable]))]
    rights = fired.rights[in_order]
    ranks = np.arange(len(rights)) - np.searchsorted(rights, rights)
    return fired.take(in_order[ranks < _LEADING_RULES])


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
