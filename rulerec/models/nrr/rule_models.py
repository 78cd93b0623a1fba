"""The paper's two methods: rules mined in each neighborhood, and rules mined from everyone."""

from dataclasses import dataclass, field

import numpy as np

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.checks import check_count
from rulerec.core.parallel import in_threads
from rulerec.data.profile import Profile
from rulerec.explain import why_not
from rulerec.explain.terms import Term
from rulerec.explain.why_not import Obstacle
from rulerec.mining.mine import check_mining
from rulerec.mining.policies import IMSApriori, Policy
from rulerec.mining.rule_set import RuleSet
from rulerec.models.base import Who
from rulerec.models.neighbors.neighbor_model import NeighborRecommender
from rulerec.models.nrr.rule_scores import Consulted, RuleRecommender

# Above this, a search for neighbors takes long enough to repay handing it to a thread.
_SLOW_SEARCH_RATINGS = 4_000_000


@dataclass(eq=False)
class NRR(RuleRecommender, NeighborRecommender):
    """The Neighborhood-restricted Rule-based Recommender (Gedikli and Jannach 2010).

    Each user's rules are mined from their nearest neighbors. A target consults their own rules with weight 1,
    and those of their nearest neighbors, weighted by similarity.

    Parameters
    ----------
    policy : Policy
        Each item's minimum support inside a neighborhood.
    n_learn : int
        How many neighbors a rule set is mined from; 1 or more.
    n_predict : int
        How many neighbors' rule sets the target consults; 0 or more.
    max_length : int or None
        The most items in a rule, both sides together. None is no limit.
    min_count : int
        The fewest people behind any itemset, whatever the policy says; 1 or more.
    similarity : {"pearson", "corated", "cosine", "shared"}
        How users are compared.
    min_overlap : int
        The fewest items that two users must both have rated, under "corated".
    business_rules : BusinessRules, optional
        Rules added by hand, which act on every list.

    Examples
    --------
    >>> model = rr.NRR(n_learn=3, n_predict=3).fit(rr.load_sample("toy"))
    >>> model.recommend("User1")["item_id"].tolist()
    ['Item6', 'Item8']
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
        """The sizes of the neighborhood that rules are learned in, and of the one that is consulted."""
        return {"learn": self.n_learn, "predict": self.n_predict}

    def rule_set(self, who: Who) -> RuleSet:
        """Someone's rule set in compact form: its thresholds and bitsets, with no itemset listed."""
        return self._rule_set(self.profile(who) if isinstance(who, Profile) else self.ratings.user_index(who))

    def _rule_set(self, who: Profile | int) -> RuleSet:
        def learn() -> RuleSet:
            rows = self._search.nearest(who, self.n_learn).users
            room_for = min(self.n_learn, self.ratings.n_users)
            return RuleSet.learn(self._source, rows, self.policy, self.max_length, self.min_count, room_for)

        return self.ratings.derived.get(self._key_of(who), learn)

    def _key_of(self, who: Profile | int) -> tuple:
        return self._key, who.key if isinstance(who, Profile) else (who,)

    def consulted(self, who: Who) -> Consulted:
        """The rule sets that someone's scores come from, with their weights: their own, then their neighbors'."""
        profile = self.profile(who)
        users, similarities = self._search.nearest(profile, self.n_predict)
        if self.ratings.n_ratings > _SLOW_SEARCH_RATINGS:
            unlearned = [user for user in users.tolist() if self._key_of(user) not in self.ratings.derived]
            in_threads(self._rule_set, unlearned, self.ratings.n_ratings)
        rule_sets = [self.rule_set(profile), *map(self._rule_set, users.tolist())]
        return Consulted(rule_sets, np.append(1.0, similarities), users)

    def _counted(self, profile: Profile, row: Term) -> Ints:
        return self.rule_set(row.user_id).rows if row.scope == "neighbor" else super()._counted(profile, row)

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        if not len(self._neighbors(profile)[0]):
            return why_not.no_neighbors(profile, self.similarity)
        return super()._obstacle(profile, item)

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """A like counts through its rules, and through the similarity that weighs each neighbor's set."""
        (_, weights, neighbors), best = self._terms(profile)
        entries, places, columns = best.entries(items)
        confidences = np.zeros((len(weights), len(items)))
        confidences[places, columns] = best.confidences[entries]
        similarity_losses = self._similarity_losses(profile, neighbors, weights[1:])
        return super()._leverage(profile, items) + similarity_losses @ confidences[1:]


@dataclass(eq=False)
class GlobalRules(RuleRecommender):
    """One rule set, mined from all users. An item's score is its best confidence.

    The settings mean what they do in `NRR`. The default policy is the paper's.
    """

    policy: Policy = field(default=IMSApriori(least_support=0.03))
    max_length: int | None = 3
    min_count: int = 1

    def __post_init__(self) -> None:
        check_mining(self.policy, self.max_length, self.min_count)

    def rule_set(self, who: Who = None) -> RuleSet:
        """Everyone's rule set in compact form: its thresholds and bitsets. `who` makes no difference."""
        ratings = self.ratings
        if who is not None:
            self.profile(who)  # refuses an unknown user

        def learn() -> RuleSet:
            everyone = np.arange(ratings.n_users, dtype=np.int32)
            return RuleSet.learn(self._source, everyone, self.policy, self.max_length, self.min_count)

        return self.ratings.derived.get(self._key, learn)

    def consulted(self, who: Who) -> Consulted:
        """The one rule set that everyone's scores come from, with a weight of 1."""
        return Consulted([self.rule_set(who)], np.ones(1), np.empty(0, np.int32))

    def _are_common(self, profile: Profile, items: Ints) -> Flags:
        by_item = (self._rows(profile, item) for item in items.tolist())
        return np.array([all(row.kind == "popular" for row in rows) for rows in by_item], bool)

    def _score_range(self, profile: Profile) -> tuple[Floats, Floats]:
        """With fewer likes, fewer rules fire. A visitor's mean may fall, though, and turn any rating into a like."""
        nobody = self.ratings.profile()
        at_most = profile
        if profile.threshold is None:
            at_most = nobody.like(*self.ratings.item_ids[profile.items])
        return self._scores(nobody), self._scores(at_most)
