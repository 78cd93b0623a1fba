"""Personal rules: those that hold among someone's neighbors, each counted by a learned weight."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_count, check_ids, check_share
from rulerec.core.errors import BudgetError, SettingError
from rulerec.core.memo import Memo
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import why_not, wording
from rulerec.explain.counts import count_later
from rulerec.explain.evidence import Row
from rulerec.explain.why_not import MissingLike, Obstacle
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.policies import Apriori
from rulerec.mining.rule_set import RuleSet, Transactions
from rulerec.models.base import Traits, Who
from rulerec.models.neighbors.neighbor_model import NeighborRecommender
from rulerec.models.personal_rules import tables, time_search
from rulerec.models.personal_rules.firing import Firing
from rulerec.models.personal_rules.rule_weights import RuleWeights, best_penalty
from rulerec.models.personal_rules.time_mix import TimeMix, as_time_mix
from rulerec.models.personal_rules.time_terms import Demand, Sales, TimeTerms, Trend, recency_factors
from rulerec.models.ridge import check_penalty
from rulerec.models.validation import hits_among

if TYPE_CHECKING:
    import networkx as nx

# What `fit` chooses on each sample. `python -m benchmarks.accuracy --chosen` prints it.
SAMPLE_CHOICES: dict[str, dict[str, Any]] = {
    "movies": {"penalty": 320.0, "time_mix": {"recency": 0.5, "sequence": 1.0}},
    "shop": {"penalty": 80.0, "time_mix": {}},
    "supermarket": {"penalty": 2560.0, "time_mix": {"trend": 0.25, "repeat": 1.0}},
    "toy": {"penalty": 320.0, "time_mix": {}},
}

_LONGEST_ITEMSET = 2
_MISSING_LIKES = 5
_MISSING_LIKES_TRIED = 12


@dataclass(eq=False)
class WeightedNRR(NeighborRecommender):
    """Personal rules: the most accurate method, and the one that the app opens on.

    A rule "x ⇒ y" fires for someone who rated x, if enough of their neighbors like both x and y. It then adds its
    weight to the score of y, or half of it for a dislike. The weights are learned from everyone, together, so that
    rules which say the same share the credit. Where the data has times, recent ratings and items in demand
    count more, and lists with repeats take in what the person often orders.

    Parameters
    ----------
    penalty : float, optional
        The ridge penalty, above 0. Higher gives plainer, more mainstream weights. By default `fit` chooses it on
        a validation split. The one in use is `penalty_`.
    n_neighbors : int
        How many similar users decide which rules fire.
    min_count : int
        How many of them must like both items of a rule.
    similarity : {"shared", "pearson", "corated", "cosine"}
        How neighbors are found. "shared" looks for those who like most of the person's items, above all the rare
        ones. The others are those of `NRR`.
    min_overlap : int
        The fewest items in common under "corated".
    time_mix : TimeMix, optional
        How much recency, sequence, trend, demand and repeats count, where the data has times. By default `fit`
        chooses it on the latest part of the data. The one in use is `time_mix_`.
    business_rules : BusinessRules
        Rules that block, lower or promote items.

    Examples
    --------
    >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
    >>> model.recommend("User1")["item_id"].tolist()
    ['Item8', 'Item6']
    """

    penalty: float | None = None
    n_neighbors: int = 200
    min_count: int = 2
    similarity: str = field(default="shared", kw_only=True)
    time_mix: TimeMix | None = field(default=None, kw_only=True)

    traits = Traits(weights=True, learns_at_fit=True, repeats=True)

    def __post_init__(self) -> None:
        super().__post_init__()
        check_penalty(self.penalty)
        check_count("n_neighbors", self.n_neighbors)
        check_count("min_count", self.min_count)
        if not isinstance(self.time_mix, TimeMix | None):
            raise SettingError(
                Setting("time_mix"), f" must be a TimeMix, or None to choose one; got {self.time_mix!r}."
            )

    @property
    def chosen(self) -> dict[str, Any]:
        """What `fit` chose, in values that JSON can hold. `fit(ratings, chosen=...)` takes it back."""
        chosen = super().chosen
        if "time_mix" in chosen:
            chosen["time_mix"] = asdict(self.time_mix_)
        return chosen

    @property
    def neighborhoods(self) -> dict[str, int]:
        """One neighborhood has both jobs."""
        return {"learn": self.n_neighbors, "predict": self.n_neighbors}

    @property
    def nbytes(self) -> int:
        """The memory that the fitted weights take."""
        return self._weights.nbytes

    def rules(
        self, who: Who, min_confidence: float = 0.0, *, n: int = 100, items: Iterable[Id] | None = None
    ) -> pd.DataFrame:
        """The rules that fire for someone and lead to their top `n`, largest contribution first.

        Parameters
        ----------
        who : id or Profile
            A user, an edited user or a visitor.
        min_confidence : float
            The least confidence among everyone, from 0 to 1.
        n : int
            How far down their list the right sides go.
        items : list of ids, optional
            The right sides, in place of the top `n`. One that cannot be recommended to them has no rules.

        Returns
        -------
        DataFrame
            mlxtend's columns, `count`, `antecedent_count` and `consequent_count`, all of everyone's likes;
            `relation`, which is "liked", or "rated" where this person dislikes the left side; `weight` and
            `contribution`; `neighbor_count`, `neighbor_antecedent_count` and `neighbor_consequent_count`; and
            `recency`, the factor by which the age of their rating scales the contribution.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> model.rules("User1", items=["Item6"])[["relation", "count", "neighbor_count"]]
          relation  count  neighbor_count
        0    liked      2               2
        1    liked      2               2
        """
        check_share("min_confidence", min_confidence)
        profile = self.profile(who)
        rights = self.top(profile, n)[0] if items is None else self._right_sides(profile, items)
        firing = self._firing(profile)
        fired = firing.fired(rights)
        fired = fired.take(fired.counts / self.ratings.like_counts[fired.lefts] >= min_confidence)
        return tables.rules_frame(firing, fired.take(np.argsort(-fired.contributions, kind="stable")))

    def itemsets(
        self, who: Who, *, items: Iterable[Id] | None = None, budget: int = DEFAULT_BUDGET
    ) -> Itemsets:
        """The items and pairs that at least `min_count` of someone's neighbors like.

        Parameters
        ----------
        who : id or Profile
            A user, an edited user or a visitor.
        items : list of ids, optional
            Keep only the itemsets of the rules that fire towards these. All pairs can be millions.
        budget : int
            Without `items`, the most itemsets to find before raising `BudgetError`.

        Returns
        -------
        Itemsets
            With the neighbors as the transactions.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> len(model.itemsets("User1", items=["Item6"])) < len(model.itemsets("User1"))
        True
        """
        profile = self.profile(who)
        rule_set = self._rule_set(profile)
        if items is not None:
            fired = self._firing(profile).fired(self._right_sides(profile, items))
            return tables.RuleItemsets(rule_set, fired)
        try:
            return Itemsets(rule_set, _LONGEST_ITEMSET, budget)
        except BudgetError:
            raise BudgetError(
                f"These neighbors have more than the budget of {budget:,} itemsets. Name the ",
                Setting("items"),
                " in question, or raise ",
                Setting("min_count"),
                ".",
            ) from None

    def efig(self, who: Who, *, items: Iterable[Id] | None = None) -> "nx.DiGraph":
        """The graph of the itemsets that someone's rules are read from. "x ⇒ y" is the edge from {x} to {x, y}.

        Parameters
        ----------
        who : id or Profile
            A user, an edited user or a visitor.
        items : list of ids, optional
            Keep only the rules that lead to these. By default, every rule that fires is there.

        Returns
        -------
        networkx.DiGraph
            As `Itemsets.efig` gives it, with counts among the neighbors. With one threshold for all items, every
            node is frequent.

        Examples
        --------
        >>> graph = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy")).efig("User1")
        >>> graph.has_edge(frozenset({"Item1"}), frozenset({"Item1", "Item6"}))
        True
        """
        profile = self.profile(who)
        fired = self._firing(profile).fired(self._right_sides(profile, items))
        return tables.RuleItemsets(self._rule_set(profile), fired).efig()

    def witnesses(self, who: Who, item_ids: Iterable[Id]) -> pd.DataFrame:
        """The neighbors behind each rule that leads to some items. Those who like both sides share it equally.

        Parameters
        ----------
        who : id or Profile
            A user, an edited user or a visitor.
        item_ids : list of ids
            The right sides.

        Returns
        -------
        DataFrame
            A row for each neighbor and rule: `user_id`, `item_id`, `antecedent_id` and `contribution`.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> list(model.witnesses("User1", ["Item6"]))
        ['user_id', 'item_id', 'antecedent_id', 'contribution']
        """
        check_ids("item_ids", item_ids)
        profile = self.profile(who)
        firing = self._firing(profile)
        return tables.witness_frame(firing, firing.fired(self._right_sides(profile, item_ids)))

    def votes(self, who: Who, item_id: Id) -> pd.Series:
        """What each neighbor adds to an item's score, through the rules that they witness.

        Parameters
        ----------
        who : id or Profile
            A user, an edited user or a visitor.
        item_id : id
            The item.

        Returns
        -------
        Series
            By user id, nearest neighbor first.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> bool(np.isclose(model.votes("User1", "Item6").sum(), model.explain("User1", "Item6").score))
        True
        """
        totals = self.witnesses(who, [item_id]).groupby("user_id")["contribution"].sum()
        return totals.reindex(self.neighbors(who)["user_id"]).dropna()

    def weights(self, antecedent_ids: Iterable[Id], item_id: Id) -> Floats:
        """The learned weights of some rules, whether or not they fire for anyone.

        Parameters
        ----------
        antecedent_ids : list of ids
            The left side of each rule.
        item_id : id
            The right side of all.

        Returns
        -------
        ndarray
            A weight for each left side; 0 where there is no such rule.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> (model.weights(["Item1", "Item6"], "Item6") > 0).tolist()
        [True, False]
        """
        check_ids("antecedent_ids", antecedent_ids)
        lefts = self._positions(antecedent_ids)
        item = self.ratings.item_index(item_id)
        return self._weights.by_right[[item]].toarray()[0, lefts].astype(np.float64)

    def trend(self, item_id: Id) -> Trend | None:
        """How an item's recent demand scales the rules that lead to it. Their weights already hold the factor.

        Parameters
        ----------
        item_id : id
            The item.

        Returns
        -------
        named tuple or None
            `factor`; `recent_count` of `recent_total` orders (or likes) in the last `days`; and `overall_count` of
            `overall_total`. None if the model uses no trend.

        Examples
        --------
        >>> model = rr.WeightedNRR(320, time_mix=rr.TimeMix(trend=0.5)).fit(rr.load_sample("movies"))
        >>> model.trend(364).days
        14
        """
        item = self.ratings.item_index(item_id)
        return self._demand.trend(self.time_mix_, item) if self._demand and self.time_mix_.trend else None

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        # Nothing here depends on the neighbors, so models that differ only in those share it through the cache.
        progress(0, 1)
        penalty, mix = self._choose(ratings, progress)
        demand = None
        if mix.trend or mix.demand or mix.repeat:
            demand = ratings.derived.get(Demand, lambda: Demand.of(Sales.of(ratings), ratings))

        def learn() -> RuleWeights:
            trend_factors = demand.trends**mix.trend if demand else None
            return RuleWeights.learn(ratings, penalty, self.min_count, mix.sequence, trend_factors)

        self.penalty_ = penalty
        self.time_mix_ = mix
        self._demand = demand
        self._lists_only_new = self.time_mix != TimeMix() and time_search.repeats_are_rare(ratings)
        self._weights = ratings.derived.get(
            (RuleWeights, penalty, self.min_count, mix.sequence, mix.trend), learn
        )
        self._recent = Memo(megabytes=4)
        super()._fit(ratings, progress)

    def _choose(self, ratings: Ratings, progress: Progress) -> tuple[float, TimeMix]:
        """The penalty and the time mix: as they are set, as they were chosen before, or by a search."""
        penalty = self._given("penalty")
        check_penalty(penalty)
        mix = self._given("time_mix") if ratings.time_span else TimeMix()
        if mix is None:
            search = partial(time_search.choose, ratings, penalty, self.min_count, progress)
            penalty, mix = ratings.derived.get((TimeMix, penalty, self.min_count), search)
        elif penalty is None:
            search_penalty = partial(best_penalty, ratings, self.min_count, progress)
            penalty = ratings.derived.get((best_penalty, self.min_count), search_penalty)
        return float(penalty), as_time_mix(mix)

    def _firing(self, profile: Profile) -> Firing:
        """The one computation behind both a ranking and its explanation."""

        def look_up() -> Firing:
            recency = np.ones(len(profile.items))
            if self.time_mix_.recency and profile.times is not None:
                recency = recency_factors(count_later(profile.times), self.time_mix_.recency)
            return Firing.of(self._weights, self.min_count, profile, recency, self._neighbors(profile)[0])

        return self._recent.get(profile.key, look_up)

    def _time_terms(self, profile: Profile) -> TimeTerms | None:
        """The terms beside the rules, if the mix has any."""
        if self._demand is None:
            return None
        strengths = self._firing(profile).strengths
        work_out = partial(TimeTerms.of, profile, strengths, self._demand, self.time_mix_, self._repeats)
        return self._recent.get((TimeTerms, profile.key, self._repeats), work_out)

    def _rule_set(self, profile: Profile) -> RuleSet:
        """The neighbors' likes as transactions to mine, with `min_count` as the one threshold."""
        neighbors = self._neighbors(profile)[0]
        return RuleSet.learn(
            Transactions.of_likes(self.ratings), neighbors, Apriori(0), _LONGEST_ITEMSET, self.min_count
        )

    def _positions(self, item_ids: Iterable[Id]) -> Ints:
        check_ids("items", item_ids)
        return np.array([self.ratings.item_index(item_id) for item_id in item_ids], np.int64)

    def _right_sides(self, profile: Profile, item_ids: Iterable[Id] | None) -> Ints:
        """Of these items, or of all, the ones that can be recommended to the profile."""
        items = np.arange(self.ratings.n_items) if item_ids is None else self._positions(item_ids)
        return np.setdiff1d(items, self._excluded(profile))

    def _excluded(self, profile: Profile) -> Ints:
        """Rules lead most strongly to what someone has, which would fill a list in a shop where nobody rebuys."""
        return profile.seen if self._lists_only_new else super()._excluded(profile)

    def _scores(self, profile: Profile) -> Floats:
        scores = self._firing(profile).scores()
        if terms := self._time_terms(profile):
            scores += terms.for_demand + terms.for_repeats
        return scores

    def _rows(self, profile: Profile, item: int) -> list[Row]:
        firing = self._firing(profile)
        terms = self._time_terms(profile)
        rows = tables.evidence_rows(firing, firing.fired(np.array([item])))
        return rows + terms.rows(item) if terms else rows

    def _leading_rows(self, profile: Profile, items: Ints) -> list[list[Row]]:
        firing = self._firing(profile)
        terms = self._time_terms(profile)
        leading = tables.leading_rules(firing, firing.fired(items))
        by_item: dict[int, list[Row]] = {item: [] for item in items.tolist()}
        rows = tables.evidence_rows(firing, leading)
        for item, row in zip(leading.rights.tolist(), rows, strict=True):
            by_item[item].append(row)
        return [by_item[item] + terms.rows(item) if terms else by_item[item] for item in items.tolist()]

    def _witnesses(self, profile: Profile, row: Row, item: int) -> Ints:
        lefts = self._positions(row.antecedents)
        return self._firing(profile).witnesses(lefts, np.full(len(lefts), item))[1]

    def _are_common(self, profile: Profile, items: Ints) -> Flags:
        """Those for which nothing speaks but their demand."""
        terms = self._time_terms(profile)
        if terms is None or not self.time_mix_.demand:
            return super()._are_common(profile, items)
        fired = self._firing(profile).fired(items)
        has_rule = hits_among(items, fired.rights[fired.contributions > 0])
        is_repeat = terms.for_repeats[items] > 0
        return (terms.for_demand[items] > 0) & ~has_rule & ~is_repeat

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """Exact for as long as the neighbors, and what the other ratings count, stay the same."""
        fired = self._firing(profile).fired(items)
        losses = np.zeros((len(profile.items), len(items)))
        losses[fired.places, pd.Index(items).get_indexer(fired.rights)] = fired.contributions
        if terms := self._time_terms(profile):
            losses += (profile.items[:, None] == items) * terms.for_repeats[items]
        return losses[profile.is_like]

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        """The heaviest rules towards the item are tried for real, since a new like also changes the neighbors."""
        ratings = self.ratings
        by_right = self._weights.by_right
        entries = np.arange(by_right.indptr[item], by_right.indptr[item + 1])
        entries = entries[~np.isin(by_right.indices[entries], profile.items)]
        heaviest = entries[top_positive(by_right.data[entries].astype(np.float64), _MISSING_LIKES_TRIED)]

        score = max(self._scores(profile)[item], 0)
        missing: list[MissingLike] = []
        for left, count in zip(by_right.indices[heaviest], self._weights.counts[heaviest], strict=True):
            hopeful = profile.like(ratings.item_ids[left])
            fires = left in self._firing(hopeful).fired(np.array([item])).lefts
            if fires and self._scores(hopeful)[item] > score:
                missing.append(MissingLike(int(left), int(count), int(ratings.like_counts[left])))
            if len(missing) == _MISSING_LIKES:
                break
        return missing

    def _obstacle(self, profile: Profile, item: int) -> Obstacle:
        ratings = self.ratings
        rows = self._rows(profile, item)
        fans = int(ratings.like_counts[item])
        plain = why_not.from_terms([row.contribution for row in rows], fans)
        if plain.cause == "counted_against":
            worst = min(rows, key=lambda row: row.contribution)
            deed = wording.because(ratings, worst)
            return plain._replace(reason=f"{plain.reason} What counts most against it is that {deed}.")
        if plain.cause != "no_evidence":
            return plain
        if fans < self.min_count:
            where = "In the whole data"
            return why_not.below_support(fans, self.min_count, ratings.n_users, where, ratings.words)
        if unwitnessed := self._too_few_witnesses(profile, item):
            return unwitnessed
        if missing := self._missing_likes(profile, item):
            return why_not.missing_likes(profile, missing)
        return super()._obstacle(profile, item)

    def _too_few_witnesses(self, profile: Profile, item: int) -> Obstacle | None:
        """The rule that would count for the item and comes closest to firing, if there is one."""
        firing = self._firing(profile)
        rules = firing.candidates(np.array([item]))
        rules = rules.take(rules.contributions > 0)
        if not len(rules.lefts) or not len(firing.neighbors):
            return None
        closest = np.lexsort((rules.contributions, rules.neighbor_counts))[-1]
        count = int(rules.neighbor_counts[closest])
        left = self.ratings.labels[rules.lefts[closest]]
        return why_not.too_few_witnesses(
            left, count, self.min_count, len(firing.neighbors), self.ratings.words
        )
