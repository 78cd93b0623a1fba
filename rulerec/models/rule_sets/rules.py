"""The three kinds of rule set: found with no threshold, mined at one, and firing with learned weights.

Each says what its rules are counted among and which measures describe them, so that no view asks about the model.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id, Ints
from rulerec.core.checks import check_choice, check_count, check_ids
from rulerec.core.errors import SettingError
from rulerec.core.wording import counted
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.data.taste import user_name
from rulerec.data.words import Words
from rulerec.discover.alike import are_variants, share_a_category, unlike
from rulerec.discover.chance import with_tests
from rulerec.discover.find import search_rules
from rulerec.discover.thresholds import share_of
from rulerec.mining import folding
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.names import ItemNames
from rulerec.mining.rule_counts import SOLID
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.rules import RuleTable
from rulerec.mining.scorer import BestRules, roles_of
from rulerec.models import capabilities
from rulerec.models.base import Recommender, Who
from rulerec.models.listing import Listing
from rulerec.models.offer import Offer
from rulerec.models.rule_sets.selection import Selection

_INCOMPLETE = "The largest baskets were too much work to search in full, so there may be more."


def rules_of(
    source: Ratings | Recommender,
    who: Who = None,
    *,
    n: int = 100,
    best_for: Who = None,
    budget: int = DEFAULT_BUDGET,
) -> Rules:
    """A rule set, to `select` from. The Rules page, its downloads and the `rules` command all show one.

    Parameters
    ----------
    source : Ratings or a fitted model
        Of a `Ratings`, the rules that `find_rules` finds, with no threshold. Of a model, its own rules. To count
        orders or categories, give `ratings.by_order()` or `ratings.by_attribute(...)`, or fit `GlobalRules` on it.
    who : id or Profile, optional
        Whose rules, if the model's are personal.
    n : int
        Under Personal rules, how far down the person's list the right sides go.
    best_for : id or Profile, optional
        Of mined rules, only each item's best rule that fires for this person. No itemset is listed for that.
    budget : int
        More itemsets than this raise a `BudgetError`.

    Examples
    --------
    >>> rules = rr.rules_of(rr.NRR(n_learn=3).fit(rr.load_sample("toy")), "User1")
    >>> rules.name, len(rules.table)
    ('the 3 users most like User1', 9)
    >>> len(rules.select(right=["Item6"], min_confidence=0.6).to_frame())
    3
    """
    if not isinstance(source, Recommender):
        check_ratings(source)
        if who is not None:
            raise SettingError(
                "Someone's own rules come from a model. Give a fitted one in place of the data."
            )
        return FoundRules(source)
    if not capabilities.has_rules(source):
        raise SettingError(f"{type(source).__name__} has no rules. Give the data, or a model that has.")
    owner = None if who is None else source.profile(who)
    target = None if best_for is None else source.profile(best_for)
    if capabilities.has_shared_rules(source):
        return MinedRules(source, None, target, budget)
    if owner is None:
        raise SettingError("This model's rules are personal. Say whose, or give the data for everyone's.")
    if capabilities.has_rule_sets(source):
        return MinedRules(source, owner, target, budget)
    return FiringRules(source, owner, n)


class Rules(ABC):
    """A rule set.

    Attributes
    ----------
    table : RuleTable
        Its rules, before any filter.
    ratings : Ratings
        The data that they were counted in.
    owner : Profile or None
        Whose they are; None for everyone's.
    """

    columns: tuple[str, ...]  # the measures that a table shows beside the counts and the confidence
    measure: str  # the one that says which rules are the best
    axes = ("support", "confidence", "lift")  # of a scatter: across, up and color
    is_ranked = True  # whether `table` is in order already, best first
    all_fire = False  # for the owner
    counts_neighbors = False  # whether the counts are those among the owner's neighbors, and not everyone's

    table: RuleTable

    def __init__(
        self, ratings: Ratings, key: Hashable, owner: Profile | None = None, neighbors: Ints | None = None
    ) -> None:
        self.ratings = ratings
        self.key = key  # equal for as long as the rules are
        self.owner = owner
        self.neighbors = np.empty(0, np.int32) if neighbors is None else neighbors  # the owner's, by position

    def __repr__(self) -> str:
        return f"<Rules: {len(self.table):,} among {self.name}>"

    @property
    def words(self) -> Words:
        """What to call those who are counted."""
        return self.ratings.words

    @property
    def name(self) -> str:
        """Among whom the rules hold, as it follows "among"."""
        return group_name(self.ratings, self.owner, len(self.neighbors))

    @property
    @abstractmethod
    def summary(self) -> str:
        """A sentence on what these rules are."""

    def tested(self, rules: RuleTable) -> RuleTable:
        """Some of the rules, counted and tested among everyone. Neighbors are chosen as alike, which spoils a test."""
        return with_tests(rules.among() if self.counts_neighbors else rules, self.ratings)

    def select(
        self,
        *,
        fires_for: Who = None,
        real: bool = False,
        no_variants: bool = False,
        across_categories: bool = False,
        needs_efig: bool = False,
        fold: bool = False,
        by: str | None = None,
        reverse: bool = False,
        **conditions: Any,
    ) -> Selection:
        """Filter, fold and sort the rules. The order never changes which rules pass.

        Parameters
        ----------
        fires_for : id or Profile, optional
            Only rules whose whole left side this person likes, and whose right side is new to them.
        real : bool
            Only rules that chance cannot explain.
        no_variants, across_categories : bool
            Leave out rules between colors of one product, or within one category.
        needs_efig : bool
            Only mined rules whose left side is not frequent itself.
        fold : bool
            Give one row to A ⇒ B and B ⇒ A, and put a longer rule that adds little under the shorter one.
            Rules with weights keep their rows, as each adds to a score.
        by : str, optional
            The measure to sort by, best first. By default, the one that suits these rules.
        reverse : bool
            Start from the worst.
        **conditions
            As `RuleTable.filter` takes them: `left`, `right`, `items`, `without`, `lengths`, `min_lift` and so on.
            Where `table` is not all there is, naming items searches for more of their rules.
        """
        if by is not None:
            check_choice("by", by, self.table.rankings)
        for side in ("left", "right", "items", "without"):
            check_ids(side, conditions.get(side, ()))
            # An unknown id is refused: it would pass for an item that has no rules.
            positions = [self.ratings.item_index(item) for item in conditions.get(side, ())]
            conditions[side] = self.ratings.item_ids[positions].tolist()
        if not (fires_for is None or isinstance(fires_for, Profile)):
            fires_for = self.ratings.profile(fires_for)
        fold = fold and not self.all_fire
        switches = fires_for and fires_for.key, real, no_variants, across_categories, needs_efig, fold
        key = self.key, repr(sorted(conditions.items())), switches

        def apply() -> Selection:
            rules, limit = self._search(conditions["left"], conditions["right"], conditions["items"])
            rules = rules.filter(**conditions)
            if fires_for is not None:
                rules = rules.take(rules.fires(fires_for.likes, fires_for.ratings.item_ids[fires_for.seen]))
            if needs_efig:
                rules = rules.take(rules.needs_efig)
            if no_variants:
                rules = rules.take(unlike(rules, self.ratings, are_variants))
            if across_categories:
                rules = rules.take(unlike(rules, self.ratings, share_a_category))
            if real:
                rules = rules.take(with_tests(rules, self.ratings).extras["verdict"] == SOLID)
            positions = np.arange(len(rules))
            under = folding.fold(rules) if fold else positions
            return Selection(self.ratings, key, rules, under, np.flatnonzero(under == positions), limit)

        by = by or (None if self.is_ranked else self.measure)
        return replace(self.ratings.derived.get(key, apply), by=by, reverse=reverse)

    def _search(self, left: list[Id], right: list[Id], either: list[Id]) -> tuple[RuleTable, str]:
        """The rules to filter for these items, and why there may be more."""
        return self.table, ""


class FoundRules(Rules):
    """Everyone's rules that chance cannot explain, with no threshold."""

    columns = ("expected", "excess_low")
    measure = "excess_low"
    axes = ("support", "confidence", "excess")

    def __init__(self, ratings: Ratings) -> None:
        super().__init__(ratings, FoundRules)
        self.table, _ = self._search([], [], [])

    @property
    def n_real(self) -> int:
        """How many of the rules beat chance. Where few do, the best others follow them."""
        return int(np.count_nonzero(self.table.extras["verdict"] == SOLID))

    @property
    def summary(self) -> str:
        """How many rules beat chance."""
        among = self.words.count_users(self.ratings.n_users)
        if self.n_real == 0:
            return f"No rule beats chance in {among}, so these are the best others."
        if self.n_real < len(self.table):
            return f"Only {_rules_that(self.n_real, 'beat')} chance in {among}, so the best others follow."
        return f"{_rules_that(self.n_real, 'beat')} chance, in {among}."

    def _search(self, left: list[Id], right: list[Id], either: list[Id]) -> tuple[RuleTable, str]:
        # A rule must hold an item of each list, so a search from the shortest misses none.
        items = min(filter(None, [left, right, either]), key=len, default=None)
        key = FoundRules, frozenset(items or ())
        rules, is_complete = self.ratings.derived.get(key, lambda: search_rules(self.ratings, items))
        return rules, "" if is_complete else _INCOMPLETE


class MinedRules(Rules):
    """All rules that reach a model's threshold, among everyone or among someone's neighbors."""

    columns = ("lift",)
    measure = "confidence"
    is_ranked = False

    def __init__(self, model: Any, owner: Profile | None, best_for: Profile | None, budget: int) -> None:
        if best_for is None:
            self.table = itemsets_of(model, owner, budget).rule_table
        else:
            self.table = _best_rules(model.rule_set(owner), best_for, model.max_length)
        self.are_best = best_for is not None
        self.policy = model.policy
        self.counts_neighbors = owner is not None
        neighbors = self.table.rule_set.rows if self.counts_neighbors else None
        key = MinedRules, model.settings, owner and owner.key, best_for and best_for.key
        super().__init__(model.ratings, key, owner, neighbors)

    @property
    def summary(self) -> str:
        """How many rules reach the threshold."""
        share = share_of(self.policy)
        threshold = f", at a least support of {100 * share:g}%" if share else ""
        if self.are_best:
            return f"So many rules hold among {self.name} that only each {self.words.item}’s best is listed."
        return f"{counted(len(self.table), 'rule')}, found among {self.name}{threshold}."


class FiringRules(Rules):
    """The rules that add to the scores of someone's list, each by a learned weight."""

    columns = ("contribution",)
    measure = "contribution"
    axes = ("neighbor_count", "contribution", "lift")
    all_fire = True

    def __init__(self, model: Any, owner: Profile, n: int) -> None:
        check_count("n", n)
        neighbors = [model.ratings.user_index(user) for user in model.neighbors(owner)["user_id"]]
        # They follow the list, and so its business rules and repeats. No two are taken for the same.
        super().__init__(model.ratings, object(), owner, np.array(neighbors, np.int32))
        self._model = model
        shelves = Offer(Listing.of(model, owner), n).shelves
        self._frames = [shelf.model.rules(owner, items=shelf.item_ids) for shelf in shelves]
        self._listed = {item for shelf in shelves for item in shelf.item_ids}
        self.table = self._joined(self._frames)

    @property
    def summary(self) -> str:
        """How many rules lead to the list."""
        return f"{_rules_that(len(self.table), 'lead')} to the list. The neighbors are {self.name}."

    def _search(self, left: list[Id], right: list[Id], either: list[Id]) -> tuple[RuleTable, str]:
        """An item that is asked for gets its rules, wherever it ranks."""
        unlisted = [item for item in dict.fromkeys([*right, *either]) if item not in self._listed]
        if not unlisted:
            return self.table, ""
        return self._joined([*self._frames, self._model.rules(self.owner, items=unlisted)]), ""

    def _joined(self, frames: list[pd.DataFrame]) -> RuleTable:
        rules = pd.concat(frames).sort_values("contribution", ascending=False, kind="stable")
        return RuleTable.from_frame(rules, self.ratings)


def _best_rules(rule_set: RuleSet, target: Profile, max_length: int | None) -> RuleTable:
    """The rules that a score takes from a rule set, but for those with nothing on the left."""
    best = BestRules([rule_set], roles_of(target), max_length)
    best.search()
    rights = np.flatnonzero((best.antecedents >= 0).any(axis=1)).astype(np.int32)
    padding = len(rule_set.items)  # above every rank, so that it sorts last
    lefts = np.sort(np.append(rule_set.ranks(), np.int32(padding))[best.antecedents[rights]], axis=1)
    lefts[lefts == padding] = -1
    counts = best.counts[rights], best.antecedent_counts[rights]
    return RuleTable(rule_set, ItemNames(rule_set.ids), lefts, rights, *counts, extras={})


def itemsets_of(model: Any, owner: Profile | None, budget: int) -> Itemsets:
    """The itemsets of someone's rule set, or of everyone's. They are kept with the data."""
    key = Itemsets, model.settings, owner and owner.key, budget
    return model.ratings.derived.get(key, lambda: model.itemsets(owner, budget=budget))


def group_name(ratings: Ratings, owner: Profile | None, n_neighbors: int) -> str:
    """As in "all 2,000 orders" and "the 30 viewers most like User 7"."""
    if owner is None:
        return f"all {ratings.words.count_users(ratings.n_users)}"
    whom = "you" if owner.user is None else user_name(owner.user_id, ratings)
    return f"the {ratings.words.count_users(n_neighbors)} most like {whom}"


def _rules_that(count: int, verb: str) -> str:
    """As in "1 rule leads" and "20 rules lead"."""
    return f"1 rule {verb}s" if count == 1 else f"{count:,} rules {verb}"
