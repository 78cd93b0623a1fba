"""Scoring by the confidence of mined rules, which NRR and GlobalRules share."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.memo import Memo
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import why_not, wording
from rulerec.explain.counts import are_fans
from rulerec.explain.terms import Rule, Scope, Term
from rulerec.explain.why_not import MissingLike, Obstacle
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.policies import Policy, check_named_items
from rulerec.mining.rule_counts import RuleCounts
from rulerec.mining.rule_set import RuleSet, Transactions, thresholds
from rulerec.mining.scorer import BestRules, roles_of
from rulerec.models.base import Recommender, Who

if TYPE_CHECKING:
    import networkx as nx

# Without a like, the next best rule takes over, so only about this share of a rule's uplift is lost.
_UPLIFT_LOST = 0.4
_RECENT_MEGABYTES = 16  # for the terms of the profiles that were last asked about


class Consulted(NamedTuple):
    """The rule sets that a target consults: their own or everyone's first, then the neighbors'."""

    rule_sets: list[RuleSet]
    weights: Floats
    neighbors: Ints


class _Terms(NamedTuple):
    """The best rule that fires for each item of each consulted set. Each such pair is an entry."""

    consulted: Consulted
    best: BestRules

    @property
    def nbytes(self) -> int:
        return self.best.nbytes

    def of_item(self, item: int) -> Iterator[tuple[int, int, int]]:
        """For each set that holds an item: the set's place, the item's entry, and its rank in the set."""
        entries, places, _ = self.best.entries(np.array([item]))
        ranks = entries - self.best.starts[places]
        return zip(places.tolist(), entries.tolist(), ranks.tolist(), strict=True)


class RuleRecommender(Recommender):
    """An item's score is the sum, over the consulted rule sets, of weight × its best confidence there."""

    policy: Policy
    max_length: int | None
    min_count: int

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        check_named_items(self.policy, ratings.item_ids)
        self._source = Transactions.of_likes(ratings)
        # A rule set depends on the data and the settings alone, so equal models share it in the data's cache.
        self._key = self.settings
        self._recent = Memo(_RECENT_MEGABYTES)
        super()._fit(ratings, progress)

    @abstractmethod
    def rule_set(self, who: Who) -> RuleSet:
        """Someone's rule set in compact form."""

    @abstractmethod
    def consulted(self, who: Who) -> Consulted:
        """The rule sets that someone's scores come from."""

    def itemsets(self, who: Who = None, *, budget: int = DEFAULT_BUDGET) -> Itemsets:
        """The frequent itemsets of someone's own rule set. More than `budget` raise a `BudgetError`.

        Here, and in `rules` and `efig`, `GlobalRules` needs no `who`.
        """
        return Itemsets(self.rule_set(who), self.max_length, budget)

    def rules(
        self, who: Who = None, min_confidence: float = 0.0, *, include_empty: bool = False
    ) -> pd.DataFrame:
        """The rules of someone's own rule set, as `Itemsets.rules` gives them: most confident first."""
        return self.itemsets(who).rules(min_confidence, include_empty=include_empty)

    def efig(self, who: Who = None) -> "nx.DiGraph":
        """The extended frequent itemset graph of someone's own rule set, as `Itemsets.efig` gives it."""
        return self.itemsets(who).efig()

    # Scores and their terms

    def _terms(self, profile: Profile) -> _Terms:
        """The one computation behind both the ranking and its explanation."""

        def prepare() -> _Terms:
            consulted = self.consulted(profile)
            return _Terms(consulted, BestRules(consulted.rule_sets, roles_of(profile), self.max_length))

        return self._recent.get(profile.key, prepare)

    def _scores(self, profile: Profile) -> Floats:
        consulted, best = self._terms(profile)
        return best.scores(consulted.weights)

    def _scores_of(self, profile: Profile, items: Ints) -> Floats:
        consulted, best = self._terms(profile)
        return best.scores(consulted.weights, items)[items]

    def _leading_scores(self, profile: Profile, n: int) -> Floats | None:
        consulted, best = self._terms(profile)
        return best.leading_scores(consulted.weights, n)

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        item_ids = self.ratings.item_ids
        terms = self._terms(profile)
        consulted, best = terms
        rows: list[Term] = []
        for place, entry, rank in terms.of_item(item):
            if not best.counts[entry]:
                continue
            rule_set = consulted.rule_sets[place]
            weight = float(consulted.weights[place])
            left = frozenset(item_ids[other] for other in best.antecedents[entry].tolist() if other >= 0)
            fans = int(rule_set.counts[rank])
            counts = RuleCounts(
                int(best.counts[entry]), int(best.antecedent_counts[entry]), fans, rule_set.size
            )
            scope, user_id = self._owner(profile, consulted, place)
            row = Rule(
                weight * counts.confidence,
                antecedents=left,
                counts=counts,
                base=weight * counts.base_rate,
                similarity=weight,
                scope=scope,
                user_id=user_id,
            )
            rows.append(row)
        return rows

    def _owner(self, profile: Profile, consulted: Consulted, place: int) -> tuple[Scope, Id | None]:
        """Whose one of the consulted sets is."""
        if place:
            return "neighbor", self.ratings.user_ids[consulted.neighbors[place - 1]]
        return ("own", profile.user_id) if self.neighborhoods else ("everyone", None)

    # Why not?

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        ratings = self.ratings
        rule_sets = self.consulted(profile).rule_sets
        counted = np.unique(np.concatenate([rule_set.rows for rule_set in rule_sets]))
        if not are_fans(ratings, counted, item).any():
            who = "behind your rules" if self.neighborhoods else "in the data"
            return why_not.nobody_likes(len(counted), who, ratings.words)
        missing = self._missing_likes(profile, item)
        if missing:
            return why_not.missing_likes(profile, missing)

        misses = []
        for place, rule_set in enumerate(rule_sets):
            if are_fans(ratings, rule_set.rows, item).any():
                items, counts, minimums = thresholds(
                    self._source, rule_set.rows, self.policy, self.max_length, self.min_count
                )
                count, minimum = int(counts[items == item][0]), int(minimums[items == item][0])
                misses.append((minimum - count, place, count, minimum))
        _, place, count, minimum = min(misses)
        if not self.neighborhoods:
            where = "In the whole data"
        elif place == 0:
            where = f"Among those most {wording.like_you(ratings.words)}"
        else:
            where = "Around the neighbor where it comes closest"
        return why_not.below_support(count, minimum, rule_sets[place].size, where, ratings.words)

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        """Pairs suffice: if an itemset is frequent, so is the pair of its first item and this one."""
        if self.max_length == 1:
            return []
        terms, n_items = self._terms(profile), self.ratings.n_items
        consulted, best = terms
        best.search(np.array([item]))
        # A rule from a disliked item is no advice, but it is the cause where nothing else gives a score.
        has_score = best.counts[best.items == item].any()
        lacked = np.ones(n_items, bool)
        lacked[profile.items if has_score else profile.liked] = False
        lacked[item] = False

        gains = np.zeros(n_items)  # what each like would add, over all sets
        largest = np.zeros(n_items)  # the most that it would add in one set
        counts = np.zeros((n_items, 2), np.int64)  # in that set: fans of both, and fans of the like
        for place, entry, rank in terms.of_item(item):
            rule_set = consulted.rule_sets[place]
            together = np.bitwise_count(rule_set.bits & rule_set.bits[rank]).sum(axis=1, dtype=np.int64)
            lead = together / rule_set.counts - best.counts[entry] / best.antecedent_counts[entry]
            frequent = together >= np.minimum(rule_set.minimums, rule_set.minimums[rank])
            gain = consulted.weights[place] * lead * (frequent & (lead > 0) & lacked[rule_set.items])
            gains[rule_set.items] += gain
            larger = gain > largest[rule_set.items]
            largest[rule_set.items[larger]] = gain[larger]
            counts[rule_set.items[larger]] = np.column_stack([together, rule_set.counts])[larger]
        return [MissingLike(like, *counts[like].tolist()) for like in top_positive(gains, n_items).tolist()]

    # Counterfactuals

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """Each like on the left of a best rule is credited with part of that rule's uplift."""
        consulted, best = self._terms(profile)
        entries, places, columns = best.entries(items)
        fans = np.concatenate([rule_set.counts for rule_set in consulted.rule_sets])[entries]
        sizes = np.array([rule_set.size for rule_set in consulted.rule_sets])[places]
        uplifts = consulted.weights[places] * np.maximum(best.confidences[entries] - fans / sizes, 0)

        rules, slots = np.nonzero(best.antecedents[entries] >= 0)
        rows = np.searchsorted(profile.liked, best.antecedents[entries[rules], slots])
        losses = np.zeros((len(profile.liked), len(items)))
        np.add.at(losses, (rows, columns[rules]), _UPLIFT_LOST * uplifts[rules])
        return losses
