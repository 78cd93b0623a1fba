"""The recommenders that score by the confidence of mined rules."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.memo import Memo
from rulerec.core.parallel import Progress, in_threads
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain import why_not
from rulerec.explain.evidence import Row
from rulerec.explain.why_not import MissingLike, Obstacle
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.mine import as_transactions, check_mining
from rulerec.mining.policies import IMSApriori, Policy, check_named_items
from rulerec.mining.rule_set import RuleSet, thresholds
from rulerec.mining.scorer import BestRules, best_rules, leading_scores, roles_of
from rulerec.models.base import NeighborRecommender, Recommender, Who

if TYPE_CHECKING:
    import networkx as nx

# Without a like, the next best rule takes over, so only about this share of a rule's uplift is lost.
_UPLIFT_LOST = 0.4
# Above this, a search for neighbors takes long enough to repay handing it to a thread.
_SLOW_SEARCH_RATINGS = 4_000_000


class Consulted(NamedTuple):
    """The rule sets that a target consults: their own or everyone's first, then the neighbors'."""

    rule_sets: list[RuleSet]
    weights: Floats
    neighbors: Ints


class RuleRecommender(Recommender):
    """An item's score is the sum, over the consulted rule sets, of weight × its best confidence there."""

    policy: Policy
    max_length: int | None
    min_count: int

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        check_named_items(self.policy, ratings.item_ids)
        self._source = as_transactions(ratings)
        # A rule set depends on the data and the settings alone, so equal models share the data's cache.
        self._memo: Memo = ratings.derived
        self._key = self.settings
        self._recent = Memo(16)
        super()._fit(ratings, progress)

    @abstractmethod
    def rule_set(self, who: Who) -> RuleSet:
        """The rule set in compact form."""

    @abstractmethod
    def consulted(self, who: Who) -> Consulted: ...

    def itemsets(self, who: Who, *, budget: int = DEFAULT_BUDGET) -> Itemsets:
        return Itemsets.mined(self.rule_set(who), self.max_length, budget)

    def rules(self, who: Who, min_confidence: float = 0.0, *, include_empty: bool = False) -> pd.DataFrame:
        return self.itemsets(who).rules(min_confidence, include_empty=include_empty)

    def efig(self, who: Who) -> "nx.DiGraph":
        return self.itemsets(who).efig()

    def _leading_scores(self, profile: Profile, n: int) -> Floats:
        def search() -> Floats:
            rule_sets, weights, _ = self.consulted(profile)
            return leading_scores(rule_sets, weights, roles_of(profile), self.max_length, n)

        return self._recent.get((profile.key, n), search)

    def _terms(self, profile: Profile) -> "_Terms":
        """The one computation behind both the ranking and its explanation."""

        def search() -> _Terms:
            consulted = self.consulted(profile)
            best = best_rules(consulted.rule_sets, roles_of(profile), self.max_length)
            return _Terms(
                consulted, best, np.repeat(consulted.weights, np.diff(best.starts)) * best.confidences
            )

        return self._recent.get(profile.key, search)

    def _scores(self, profile: Profile) -> Floats:
        _, best, contributions = self._terms(profile)
        return np.bincount(best.items, contributions, self.ratings.n_items).astype(np.float64)

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        ratings = self.ratings
        consulted, best, contributions = self._terms(profile)
        entries = np.flatnonzero(best.items == item)
        entries = entries[best.counts[entries] > 0]
        rows = []
        for entry, place in zip(
            entries.tolist(), np.searchsorted(best.starts, entries, "right") - 1, strict=True
        ):
            rule_set, weight = consulted.rule_sets[place], float(consulted.weights[place])
            left = [ratings.item_ids[other] for other in best.antecedents[entry].tolist() if other >= 0]
            liking = int(rule_set.counts[entry - best.starts[place]])
            rows.append(
                Row(
                    "rule" if left else "popular",
                    float(contributions[entry]),
                    weight * (liking / rule_set.size),
                    similarity=weight,
                    antecedents=frozenset(left),
                    count=int(best.counts[entry]),
                    antecedent_count=int(best.antecedent_counts[entry]),
                    consequent_count=liking,
                    people=rule_set.size,
                    **self._owner(profile, consulted, place),
                )
            )
        return rows

    def _owner(self, profile: Profile, consulted: Consulted, place: int) -> dict:
        return {}

    def _counted(self, profile: Profile, row: Row) -> Ints:
        return self.rule_set(row.user_id).rows if row.scope == "neighbor" else super()._counted(profile, row)

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        consulted = self.consulted(profile)
        counted = np.unique(np.concatenate([rule_set.rows for rule_set in consulted.rule_sets]))
        if not len(counted):
            return why_not.no_neighbors(profile, getattr(self, "similarity", ""))
        is_fan = np.diff(self.ratings.likes[:, [item]].indptr) > 0
        local = isinstance(self, NeighborRecommender)
        if not is_fan[counted].any():
            return why_not.nobody_likes(len(counted), "behind your rules" if local else "in the data")
        if missing := self._missing_likes(profile, item):
            return why_not.missing_likes(profile, missing)
        tries = []
        for place, rule_set in enumerate(consulted.rule_sets):
            if is_fan[rule_set.rows].any():
                settings = self.policy, self.max_length, self.min_count
                items, counts, minimums = thresholds(self._source, rule_set.rows, *settings)
                count, minimum = int(counts[items == item][0]), int(minimums[items == item][0])
                tries.append((minimum - count, place, count, minimum, rule_set.size))
        _, place, count, minimum, size = min(tries)
        where = "Among those most like you" if place == 0 else "Around the neighbor where it comes closest"
        return why_not.below_support(count, minimum, size, where if local else "In the whole data")

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        """Pairs suffice: if an itemset is frequent, so is the pair of its first item and this one."""
        if self.max_length == 1:
            return []
        consulted, best, _ = self._terms(profile)
        entries = np.flatnonzero(best.items == item)
        scored = best.counts[entries].any()
        # A rule from a disliked item is no advice, but it is the cause where nothing else gives a score.
        lacked = np.ones(self.ratings.n_items, bool)
        lacked[profile.items if scored else profile.liked] = lacked[item] = False
        gains, largest = np.zeros((2, self.ratings.n_items))
        counts = np.zeros((self.ratings.n_items, 2), np.int64)
        for entry, place in zip(entries, np.searchsorted(best.starts, entries, "right") - 1, strict=True):
            rule_set, rank = consulted.rule_sets[place], entry - best.starts[place]
            together = np.bitwise_count(rule_set.bits & rule_set.bits[rank]).sum(axis=1, dtype=np.int64)
            lead = together / rule_set.counts - best.counts[entry] / best.antecedent_counts[entry]
            frequent = together >= np.minimum(rule_set.minimums, rule_set.minimums[rank])
            gain = consulted.weights[place] * lead * (frequent & (lead > 0) & lacked[rule_set.items])
            gains[rule_set.items] += gain
            larger = gain > largest[rule_set.items]
            largest[rule_set.items[larger]] = gain[larger]
            counts[rule_set.items[larger]] = np.column_stack([together, rule_set.counts])[larger]
        return [
            MissingLike(like, *counts[like].tolist()) for like in top_positive(gains, len(gains)).tolist()
        ]

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        consulted, best, _ = self._terms(profile)
        columns = np.full(self.ratings.n_items, -1)
        columns[items] = np.arange(len(items))
        entries = np.flatnonzero(columns[best.items] >= 0)
        columns, places = columns[best.items[entries]], np.searchsorted(best.starts, entries, "right") - 1
        confidences = np.zeros((len(consulted.rule_sets), len(items)))
        confidences[places, columns] = best.counts[entries] / best.antecedent_counts[entries]
        liking = np.concatenate([rule_set.counts for rule_set in consulted.rule_sets])[entries]
        sizes = np.array([rule_set.size for rule_set in consulted.rule_sets])
        uplifts = consulted.weights[places] * np.maximum(
            confidences[places, columns] - liking / sizes[places], 0
        )
        losses = np.zeros((len(profile.liked), len(items)))
        terms, slots = np.nonzero(best.antecedents[entries] >= 0)
        likes = np.searchsorted(profile.liked, best.antecedents[entries[terms], slots])
        np.add.at(losses, (likes, columns[terms]), _UPLIFT_LOST * uplifts[terms])
        if isinstance(self, NeighborRecommender):
            losses += (
                self._similarity_losses(profile, consulted.neighbors, consulted.weights[1:]) @ confidences[1:]
            )
        return losses


class _Terms(NamedTuple):
    consulted: Consulted
    best: BestRules
    contributions: Floats

    @property
    def nbytes(self) -> int:
        return self.best.nbytes + self.contributions.nbytes


@dataclass(eq=False)
class NRR(RuleRecommender, NeighborRecommender):
    """The Neighborhood-restricted Rule-based Recommender (Gedikli and Jannach 2010).

    Each user's rules are mined from their `n_learn` nearest neighbors. A target consults their own rules with
    weight 1, and those of their `n_predict` nearest neighbors, weighted by similarity.
    """

    policy: Policy = field(default=IMSApriori(least_support=0.19))
    n_learn: int = 30
    n_predict: int = 100
    max_length: int | None = 3
    min_count: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        check_mining(self.policy, self.max_length, self.min_count)
        check_count("n_learn", self.n_learn)
        check_count("n_predict", self.n_predict, 0)

    @property
    def neighborhoods(self) -> dict[str, int]:
        return {"learn": self.n_learn, "predict": self.n_predict}

    def rule_set(self, who: Who) -> RuleSet:
        return self._rule_set(self.profile(who) if isinstance(who, Profile) else self.ratings.user_index(who))

    def _rule_set(self, who: Profile | int) -> RuleSet:
        def learn() -> RuleSet:
            rows = self._search.nearest(who, self.n_learn).users
            seats = min(self.n_learn, self.ratings.n_users)
            return RuleSet.learn(self._source, rows, self.policy, self.max_length, self.min_count, seats)

        return self._memo.get(self._key_of(who), learn)

    def _key_of(self, who: Profile | int) -> tuple:
        return self._key, who.key if isinstance(who, Profile) else (who,)

    def consulted(self, who: Who) -> Consulted:
        profile = self.profile(who)
        users, similarities = self._search.nearest(profile, self.n_predict)
        if self.ratings.n_ratings > _SLOW_SEARCH_RATINGS:
            unlearned = [user for user in users.tolist() if self._key_of(user) not in self._memo]
            in_threads(self._rule_set, unlearned, self.ratings.n_ratings)
        rule_sets = [self.rule_set(profile), *map(self._rule_set, users.tolist())]
        return Consulted(rule_sets, np.append(1.0, similarities), users)

    def _owner(self, profile: Profile, consulted: Consulted, place: int) -> dict:
        if place == 0:
            return {"user_id": profile.user_id, "scope": "own"}
        return {"user_id": self.ratings.user_ids[consulted.neighbors[place - 1]], "scope": "neighbor"}


@dataclass(eq=False)
class GlobalRules(RuleRecommender):
    """One rule set, mined from all users. An item's score is its best confidence."""

    policy: Policy = field(default=IMSApriori(least_support=0.03))
    max_length: int | None = 3
    min_count: int = 1

    def __post_init__(self) -> None:
        check_mining(self.policy, self.max_length, self.min_count)

    def rule_set(self, who: Who = None) -> RuleSet:
        """The same for everyone, so `who` may be left out."""
        everyone = np.arange(self.ratings.n_users, dtype=np.int32)
        if who is not None:
            self.profile(who)
        settings = self.policy, self.max_length, self.min_count
        return self._memo.get(self._key, lambda: RuleSet.learn(self._source, everyone, *settings))

    def consulted(self, who: Who) -> Consulted:
        return Consulted([self.rule_set(who)], np.ones(1), np.empty(0, np.int32))

    def _is_common(self, profile: Profile, item: int) -> bool:
        return all(row.kind == "popular" for row in self._rows(profile, item))

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats]:
        """With fewer likes, fewer rules fire. A visitor's mean may fall, though, and turn any rating into a like."""
        hopeful = (
            profile
            if profile.threshold is not None
            else self.ratings.profile().like(*profile.to_frame()["item_id"])
        )
        return self._scores(self.ratings.profile()), self._scores(hopeful)

    def itemsets(self, who: Who = None, *, budget: int = DEFAULT_BUDGET) -> Itemsets:
        return super().itemsets(who, budget=budget)

    def rules(
        self, who: Who = None, min_confidence: float = 0.0, *, include_empty: bool = False
    ) -> pd.DataFrame:
        return super().rules(who, min_confidence, include_empty=include_empty)

    def efig(self, who: Who = None) -> "nx.DiGraph":
        return super().efig(who)
