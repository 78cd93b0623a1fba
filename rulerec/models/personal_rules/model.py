"""Personal rules: those that hold among someone's neighbors, counted by a learned weight and by their support there."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_count, check_ids, check_share
from rulerec.core.errors import BudgetError, SettingError
from rulerec.core.memo import Memo
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress
from rulerec.core.ranking import top_positive
from rulerec.core.wording import listing
from rulerec.data.folds import LIST_LENGTH, sample_users
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain import counts, why_not, wording
from rulerec.explain.terms import ScoreParts, Term
from rulerec.explain.why_not import MissingLike, Obstacle
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.policies import Apriori
from rulerec.mining.rule_set import RuleSet, Transactions
from rulerec.models.base import Traits, Who
from rulerec.models.neighbors.neighbor_model import NeighborRecommender
from rulerec.models.personal_rules import learning
from rulerec.models.personal_rules.config import Config
from rulerec.models.personal_rules.demand import ItemStats, Trend, demand_of
from rulerec.models.personal_rules.firing import Firing
from rulerec.models.personal_rules.formula import Formula, Habits, Mix, Sums, Terms
from rulerec.models.personal_rules.rule_weights import Regression, RuleWeights
from rulerec.models.personal_rules.scoring import RuleItemsets, Scoring
from rulerec.models.personal_rules.time_mix import TimeMix, numbers_of
from rulerec.models.ridge import check_penalty

if TYPE_CHECKING:
    import networkx as nx

# What `fit` learns on each sample. `python -m benchmarks.accuracy --chosen` prints it.
SAMPLE_CHOICES: dict[str, dict[str, Any]] = {
    "movies": {"penalty": 510.0, "time_mix": {"recency": 0.5, "sequence": 1.0}, "mix": {"neighbors": 0.32}},
    "shop": {"penalty": 140.0, "time_mix": {}, "mix": {"neighbors": 0.48}},
    "supermarket": {
        "penalty": 3200.0,
        "time_mix": {"trend": 0.56, "demand": 0.016, "repeat": 0.021},
        "mix": {
            "neighbors": 0.28,
            "familiar": 0.4,
            "by_count": 0.86,
            "by_share": -0.45,
            "by_days": -0.01,
            "by_rebuying": 0.57,
            "by_trend": 0.11,
            "by_size": -0.1,
        },
    },
    "toy": {"penalty": 320.0, "time_mix": {}, "mix": {}},
}

_LONGEST_ITEMSET = 2
_MISSING_LIKES = 5
_MISSING_LIKES_TRIED = 12
_USERS_FOR_SHARES = 40
_RARE_REPEATS = 0.02  # of all purchases
_ENOUGH_PURCHASES = 1000  # to tell that they are rare


@dataclass(eq=False)
class WeightedNRR(NeighborRecommender):
    """Personal rules: the most accurate method, and the one that the app opens on.

    A rule "x ⇒ y" fires for someone who rated x, if enough of their neighbors like both x and y. It then counts by
    a weight, which is learned from everyone so that rules which say the same share the credit, and by its support
    among those neighbors. Where the data has times, recent ratings and items in demand count more, and lists with
    repeats take in what the person often orders. `fit` learns how much each part counts on this data.

    Parameters
    ----------
    penalty : float, optional
        The ridge penalty, above 0. Higher gives plainer, more mainstream weights. By default `fit` learns it.
        The one in use is `penalty_`.
    n_neighbors : int
        How many similar users decide which rules fire, and give them support.
    min_count : int
        How many of them must like both items of a rule.
    similarity : {"shared", "pearson", "corated", "cosine"}
        How neighbors are found. "shared" looks for those who like most of the person's items, above all the rare
        ones. The others are those of `NRR`.
    min_overlap : int
        The fewest items in common under "corated".
    time_mix : TimeMix, optional
        How much recency, sequence, trend, demand and repeats count, where the data has times. By default `fit`
        learns it on the latest part of the data. The one in use is `time_mix_`.
    business_rules : BusinessRules
        Rules that block, lower or promote items.

    Examples
    --------
    >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
    >>> model.recommend("User1")["item_id"].tolist()
    ['Item8', 'Item6']
    """

    penalty: float | None = None
    n_neighbors: int = learning.N_NEIGHBORS
    min_count: int = 2
    similarity: str = field(default="shared", kw_only=True)
    time_mix: TimeMix | None = field(default=None, kw_only=True)

    traits = Traits(learns_at_fit=True, repeats=True)
    _config: ClassVar[Config] = Config()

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
        if hasattr(self, "_formula"):
            mix, of_time = asdict(self._formula.mix), asdict(self.time_mix_)
            chosen["mix"] = {
                name: mix[name]
                for name, usual in asdict(Mix()).items()
                if name not in of_time and mix[name] != usual
            }
        return chosen

    @property
    def neighborhoods(self) -> dict[str, int]:
        """One neighborhood has both jobs."""
        return {"learn": self.n_neighbors, "predict": self.n_neighbors}

    @property
    def nbytes(self) -> int:
        """The memory that the fitted weights take."""
        return self._rules.nbytes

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
            `relation`, which is "liked", or "rated" where this person dislikes the left side; `weight`;
            `contribution`, of which `from_neighbors` is owed to the neighbors' support; `neighbor_count`,
            `neighbor_antecedent_count` and `neighbor_consequent_count`; and `recency`, the factor by which the age
            of their rating scales the contribution.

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
        scoring = self._scoring(profile)
        fired = scoring.fired(rights)
        fired = fired.take(fired.counts / self.ratings.like_counts[fired.lefts] >= min_confidence)
        return scoring.rules_frame(fired.take(np.argsort(-fired.contributions, kind="stable")))

    def itemsets(
        self, who: Who, *, items: Iterable[Id] | None = None, budget: int = DEFAULT_BUDGET
    ) -> Itemsets:
        """The items and pairs that at least `min_count` of someone's neighbors like.

        All pairs can be millions, and more than `budget` raise `BudgetError`. `items` keeps only the itemsets of
        the rules that fire towards those.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> len(model.itemsets("User1", items=["Item6"])) < len(model.itemsets("User1"))
        True
        """
        profile = self.profile(who)
        rule_set = self._rule_set(profile)
        if items is not None:
            fired = self._scoring(profile).fired(self._right_sides(profile, items))
            return RuleItemsets(rule_set, fired)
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

        It is as `Itemsets.efig` gives it, with counts among the neighbors. With one threshold for all items, every
        node is frequent. `items` keeps only the rules that lead to those.

        Examples
        --------
        >>> graph = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy")).efig("User1")
        >>> graph.has_edge(frozenset({"Item1"}), frozenset({"Item1", "Item6"}))
        True
        """
        profile = self.profile(who)
        fired = self._scoring(profile).fired(self._right_sides(profile, items))
        return RuleItemsets(self._rule_set(profile), fired).efig()

    def witnesses(self, who: Who, item_ids: Iterable[Id]) -> pd.DataFrame:
        """The neighbors behind each rule that leads to some items. Those who like both sides share it equally.

        The table has a row for each neighbor and rule: `user_id`, `item_id`, `antecedent_id` and `contribution`.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> list(model.witnesses("User1", ["Item6"]))
        ['user_id', 'item_id', 'antecedent_id', 'contribution']
        """
        check_ids("item_ids", item_ids)
        profile = self.profile(who)
        scoring = self._scoring(profile)
        return scoring.witness_frame(scoring.fired(self._right_sides(profile, item_ids)))

    def votes(self, who: Who, item_id: Id) -> pd.Series:
        """What each neighbor adds to an item's score through its rules: by user id, nearest first.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> bool(np.isclose(model.votes("User1", "Item6").sum(), model.explain("User1", "Item6").score))
        True
        """
        totals = self.witnesses(who, [item_id]).groupby("user_id")["contribution"].sum()
        return totals.reindex(self.neighbors(who)["user_id"]).dropna()

    def weights(self, antecedent_ids: Iterable[Id], item_id: Id) -> Floats:
        """The learned weights of the rules from some items to one, whether or not they fire; 0 for no rule.

        Examples
        --------
        >>> model = rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy"))
        >>> (model.weights(["Item1", "Item6"], "Item6") > 0).tolist()
        [True, False]
        """
        check_ids("antecedent_ids", antecedent_ids)
        lefts = self._positions(antecedent_ids)
        item = self.ratings.item_index(item_id)
        return self._rules.by_right[[item]].toarray()[0, lefts] * self._formula.factors[item]

    def trend(self, item_id: Id) -> Trend | None:
        """How an item's trend scales the rules that lead to it, or None if the model uses no trend.

        The named tuple has the `factor`, which the rules' weights already hold; `recent_count` of `recent_total`
        orders (or likes) in the last `days`; and `overall_count` of `overall_total`.

        Examples
        --------
        >>> model = rr.WeightedNRR(320, time_mix=rr.TimeMix(trend=0.5)).fit(rr.load_sample("movies"))
        >>> model.trend(364).factor < 1
        True
        """
        item = self.ratings.item_index(item_id)
        if self._demand is None or not self.time_mix_.trend:
            return None
        return self._demand.trend(item, float(self._formula.items.trend[item] ** self.time_mix_.trend))

    def describe_drivers(self) -> str:
        """A sentence on what the scores of this data's lists are owed to.

        Examples
        --------
        >>> rr.WeightedNRR(penalty=5).fit(rr.load_sample("toy")).describe_drivers()[:26]
        'On this data, scores come '
        """
        shares = self._recent.get(("shares", self._repeats), self._shares)
        words = self.ratings.words
        names = f"rules learned from all {words.users}", f"similar {words.users}", "demand", "repeats"
        largest_first = sorted(zip(shares, names, strict=True), reverse=True)
        parts = [f"{name} ({share:.0%})" for share, name in largest_first if share >= 0.005]
        return f"On this data, scores come from {listing(parts)}." if parts else ""

    def _shares(self) -> Floats:
        """What each of the `Terms` makes up of the top scores of some users, each of whom counts alike."""
        shares = np.zeros(len(Terms._fields))
        for user in sample_users(np.arange(self.ratings.n_users), _USERS_FOR_SHARES).tolist():
            profile = self.ratings.profile_at(user)
            terms = self._score(profile).terms()
            scores = terms.total() * ~self._withheld
            scores[self._excluded(profile)] = 0
            parts = np.array(terms)[:, top_positive(scores, LIST_LENGTH)].sum(axis=1).clip(0)
            shares += parts / (parts.sum() or 1)
        return shares / (shares.sum() or 1)

    def _fit(self, ratings: Ratings, progress: Progress) -> None:
        # Nothing here depends on the neighbors, so models that differ only in those share it through the cache.
        progress(0, 1)
        penalty, mix = self._choose(ratings, progress)
        config = self._config

        def learn_rules() -> RuleWeights:
            return Regression(ratings, self.min_count, config).rules([(penalty, mix.sequence)])[0]

        self.penalty_ = penalty
        self.time_mix_ = TimeMix(**{name: getattr(mix, name) for name in asdict(TimeMix())})
        self._rules = ratings.derived.get(
            (RuleWeights, penalty, self.min_count, mix.sequence, config), learn_rules
        )
        self._demand = demand_of(ratings, config) if mix.uses_demand else None
        self._formula = Formula(mix, ItemStats.of(ratings, self._demand))
        heeds_times = self.time_mix != TimeMix()
        self._lists_only_new = heeds_times and _repeats_are_rare(ratings)
        self._unlisted = ratings.fees | ratings.stopped if heeds_times else ratings.fees
        self._recent = Memo(megabytes=4)
        super()._fit(ratings, progress)

    def _choose(self, ratings: Ratings, progress: Progress) -> tuple[float, Mix]:
        """The penalty and the mix: as they are set, as they were learned before, or by learning them."""
        penalty = self._given("penalty")
        check_penalty(penalty)
        time_mix = self._given("time_mix") if ratings.time_span else TimeMix()
        if not isinstance(time_mix, TimeMix | None):
            time_mix = TimeMix(**numbers_of("time_mix", time_mix, TimeMix))
        # What an earlier version chose has no "mix", and takes the usual one.
        if self._known_choices and penalty is not None and time_mix is not None:
            return float(penalty), Mix(**numbers_of("mix", self._given("mix") or {}, Mix) | asdict(time_mix))
        settings = penalty, time_mix, self.min_count, self._config
        penalty, mix = ratings.derived.get(
            (Mix, *settings), partial(learning.learn, ratings, *settings, progress)
        )
        return float(penalty), mix

    def _scoring(self, profile: Profile) -> Scoring:
        return self._recent.get((profile.key, self._repeats), partial(self._score, profile))

    def _score(self, profile: Profile) -> Scoring:
        mix = self._formula.mix
        neighbors, similarities = super()._neighbors(profile)
        firing = Firing.of(profile, neighbors, self.min_count)
        habits = Habits.of(profile) if self._repeats and mix.repeat else None
        sums = Sums.of(firing, self._rules, mix.recency, self._config)
        return Scoring(self._formula, self._rules, firing, sums, habits, similarities)

    def _neighbors(self, profile: Profile) -> tuple[Ints, Floats]:
        scoring = self._scoring(profile)
        return scoring.firing.neighbors, scoring.similarities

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

    @property
    def _withheld(self) -> Flags:
        return self._unlisted

    def _scores(self, profile: Profile) -> Floats:
        return self._scoring(profile).terms().total()

    def _rows(self, profile: Profile, item: int) -> list[Term]:
        return [*self._scoring(profile).rule_terms(item), *self._other_terms(profile, np.array([item]))[0]]

    def _other_terms(self, profile: Profile, items: Ints) -> list[list[Term]]:
        """For each item, its terms for being bought again and for being in demand."""
        found: list[list[Term]] = [[] for _ in items]
        if self._demand is None:
            return found
        terms = self._scoring(profile).terms()
        for own, item in zip(found, items.tolist(), strict=True):
            if terms.repeats[item]:
                own.append(counts.repeat(profile, item, float(terms.repeats[item])))
            if terms.demand[item]:
                own.append(self._demand.term(item, float(terms.demand[item])))
        return found

    def _score_parts(self, profile: Profile, items: Ints) -> ScoreParts:
        scoring = self._scoring(profile)
        favors_recent = bool((scoring.sums.recency < 1).any())
        return ScoreParts(scoring.by_rating(items), self._other_terms(profile, items), favors_recent)

    def _witnesses(self, profile: Profile, row: Term, item: int) -> Ints:
        lefts = self._positions(row.antecedents)
        return self._scoring(profile).firing.witnesses(lefts, np.full(len(lefts), item))[1]

    def _are_common(self, profile: Profile, items: Ints) -> Flags:
        """Those for which nothing speaks but their demand."""
        if not self.time_mix_.demand:
            return super()._are_common(profile, items)
        scoring = self._scoring(profile)
        terms = scoring.terms()
        has_rule = (scoring.by_rating(items) > 0).any(axis=0)
        return (terms.demand[items] > 0) & ~has_rule & (terms.repeats[items] == 0)

    def _leverage(self, profile: Profile, items: Ints) -> Floats:
        """Exact for as long as the neighbors, and what the other ratings count, stay the same."""
        scoring = self._scoring(profile)
        for_repeats = (profile.items[:, None] == items) * scoring.terms().repeats[items]
        return (scoring.by_rating(items) + for_repeats)[profile.is_like]

    def _missing_likes(self, profile: Profile, item: int) -> list[MissingLike]:
        """The heaviest rules towards the item are tried for real, since a new like also changes the neighbors."""
        ratings = self.ratings
        by_right = self._rules.by_right
        entries = np.arange(by_right.indptr[item], by_right.indptr[item + 1])
        entries = entries[~np.isin(by_right.indices[entries], profile.items)]
        heaviest = entries[top_positive(by_right.data[entries].astype(np.float64), _MISSING_LIKES_TRIED)]

        score = max(self._scores(profile)[item], 0)
        missing: list[MissingLike] = []
        for left, count in zip(by_right.indices[heaviest], self._rules.counts[heaviest], strict=True):
            hopeful = profile.like(ratings.item_ids[left])
            fires = left in self._scoring(hopeful).fired(np.array([item])).lefts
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
            cause = wording.because(ratings, worst)
            return plain._replace(reason=f"{plain.reason} What counts most against it is that {cause}.")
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
        scoring = self._scoring(profile)
        firing = scoring.firing
        rules = scoring.fired(np.array([item]), least=0)
        rules = rules.take(rules.contributions > 0)
        if not len(rules.lefts) or not len(firing.neighbors):
            return None
        closest = np.lexsort((rules.contributions, rules.neighbor_counts))[-1]
        count = int(rules.neighbor_counts[closest])
        left = self.ratings.labels[rules.lefts[closest]]
        return why_not.too_few_witnesses(
            left, count, self.min_count, len(firing.neighbors), self.ratings.words
        )


def _repeats_are_rare(ratings: Ratings) -> bool:
    """Whether many dated orders show that hardly anything is bought twice."""
    if ratings.kind != "likes" or not ratings.has_orders or ratings.time_span is None:
        return False
    n_purchases = ratings.orders.items.nnz
    return n_purchases >= _ENOUGH_PURCHASES and n_purchases - ratings.n_ratings < _RARE_REPEATS * n_purchases
