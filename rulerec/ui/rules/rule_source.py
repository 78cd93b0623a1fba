"""Which rules the Rules page starts from: a person's own, everyone's at a threshold, or those found with none."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, TypeVar

import rulerec as rr
from rulerec.discover.find import FILL_TO, found_rules
from rulerec.mining.rule_set import Transactions
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.models import capabilities
from rulerec.ui.app import link, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code
from rulerec.ui.rules import rule_sets
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.viz.rules.rows import Groups

T = TypeVar("T")

MOST_FOUND = 5000
LONG_LIST = 100  # how far down a person's list their weighted rules can be followed

_PICTURE_BYTES = 300_000  # what a large table, matrix or graph takes
_IMPORT_TABLE = "from rulerec.mining.rules import RuleTable"


class _Kept(NamedTuple):
    """A result as the cache holds it."""

    value: Any

    @property
    def nbytes(self) -> int:
        return getattr(self.value, "nbytes", _PICTURE_BYTES)


@dataclass(frozen=True)
class Source:
    """Rules before any filter."""

    rules: RuleTable
    groups: Groups
    key: Hashable  # equal for as long as the rules are
    setup: list[str]  # lines of code that define `ratings`, and what else `call` needs
    call: str  # the code that gives the rules
    is_found: bool = False  # by `find_rules`, which leaves them in its own order

    @property
    def ratings(self) -> rr.Ratings:
        """The data that they were counted in."""
        return self.groups.ratings

    @property
    def is_cut(self) -> bool:
        """Whether there are more rules that hold than were kept."""
        return self.is_found and len(self.rules) >= MOST_FOUND - 1

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something derived from these rules, kept for all visitors."""
        return self.ratings.derived.get((self.key, key), lambda: _Kept(compute())).value

    def searched(self, **wishes: Any) -> Source:
        """Where only the strongest rules were kept, a new search with these arguments of `find_rules`."""
        wishes = {name: value for name, value in wishes.items() if value}
        return _found(self.groups, self.setup, **wishes) if self.is_cut and wishes else self


def is_automatic(visit: Visit, chosen: Chosen) -> bool:
    """Whether these are everyone's rules, and nobody has given a threshold for them."""
    if chosen.scope != "everyone":
        return False
    is_given = settings.are_given(chosen.method) or is_saved(visit, chosen)
    usual = "given" if is_given else "automatic"
    return link.choice("threshold", ("automatic", "given"), usual) == "automatic"


def is_saved(visit: Visit, chosen: Chosen) -> bool:
    """Whether the data came as a saved model of the chosen rule set's method, with a threshold of its own."""
    return type(visit.dataset.saved) is type(chosen.model)


def can_count_orders(visit: Visit, chosen: Chosen) -> bool:
    """Whether the rules could be counted by order as well as by person."""
    return chosen.scope == "everyone" and visit.ratings.has_orders and visit.ratings.has_users


def counts_orders(visit: Visit, chosen: Chosen) -> bool:
    """Whether each order is a basket. A given threshold is that of Global rules, which counts people."""
    if not can_count_orders(visit, chosen):
        return False
    if link.texts("together"):
        return link.choice("together", ("order", "user"), "user") == "order"
    return is_automatic(visit, chosen) and _orders_say_enough(visit.ratings)


def _orders_say_enough(ratings: rr.Ratings) -> bool:
    """Orders of one or two lines may hold hardly a real rule, where their customers hold many."""
    by_order = n_real(_found_table(ratings.by_order()))
    return by_order >= FILL_TO or by_order >= n_real(_found_table(ratings))


def n_real(rules: RuleTable) -> int:
    """How many of some tested rules are real."""
    return int((rules.measure("p_adjusted") <= SIGNIFICANCE).sum())


def groups_of(visit: Visit, chosen: Chosen) -> Groups:
    """Among whom the chosen rules are counted."""
    if counts_orders(visit, chosen):
        orders = visit.ratings.by_order()
        words = replace(orders.words, user="order", users="orders")
        return Groups(orders, words)
    n_neighbors = 0 if chosen.scope == "everyone" else chosen.size
    among_neighbors = chosen.scope != "everyone" and not capabilities.has_weights(chosen.model)
    return Groups(visit.ratings, visit.ratings.words, n_neighbors, among_neighbors)


def source_of(visit: Visit, chosen: Chosen) -> Source:
    """The rules that the link asks for. Too many raise a `BudgetError`."""
    groups = groups_of(visit, chosen)
    if capabilities.has_weights(chosen.model):
        return _weighted(visit, chosen, groups)
    by_order = groups.ratings is not visit.ratings
    if not (by_order or is_automatic(visit, chosen)):
        return _mined(visit, chosen, groups)
    setup = [*code.data_setup(visit), f"who = {code.who_code(visit)}"]
    if by_order:
        setup.append("ratings = ratings.by_order()")
    if is_automatic(visit, chosen):
        return _found(groups, [_IMPORT_TABLE, *setup])
    return _mined_from_orders(chosen, groups, setup)


def _mined(visit: Visit, chosen: Chosen, groups: Groups) -> Source:
    is_personal = chosen.scope != "everyone"
    rules = chosen.itemsets().rule_table
    key = "mined rules", chosen.model.settings, chosen.owner.key if is_personal else None
    call = f"model.itemsets({chosen.argument}).rule_table"
    return Source(rules, groups, key, code.setup(visit, chosen.method), call)


def _mined_from_orders(chosen: Chosen, groups: Groups, setup: list[str]) -> Source:
    model, key = chosen.model, ("mined rules", chosen.model.settings, None)
    found = groups.ratings.derived.get(
        key,
        lambda: rr.mine(
            groups.ratings, model.policy, model.max_length, min_count=model.min_count, budget=rule_sets.BUDGET
        ),
    )
    arguments = f"{code.expression(model.policy)}, {model.max_length}, min_count={model.min_count}"
    return Source(found.rule_table, groups, key, setup, f"rr.mine(ratings, {arguments}).rule_table")


def _found_table(ratings: rr.Ratings, **wishes: Any) -> RuleTable:
    key = "found rules", repr(wishes)
    return ratings.derived.get(key, lambda: found_rules(Transactions.of_likes(ratings), MOST_FOUND, **wishes))


def _found(groups: Groups, setup: list[str], **wishes: Any) -> Source:
    arguments = "".join(f", {name}={value!r}" for name, value in wishes.items())
    call = f"RuleTable.from_frame(rr.find_rules(ratings, {MOST_FOUND}{arguments}), ratings)"
    return Source(_found_table(groups.ratings, **wishes), groups, call, setup, call, is_found=True)


def follows_long_list() -> bool:
    """Whether weighted rules are shown beyond the list that the person sees."""
    return link.flag("long_list")


def _weighted(visit: Visit, chosen: Chosen, groups: Groups) -> Source:
    n = LONG_LIST if follows_long_list() else visit.n
    key = "weighted rules", visit.signature, n
    rules = visit.ratings.derived.get(
        key, lambda: RuleTable.from_frame(chosen.model.rules(visit.profile, n=n), visit.ratings)
    )
    setup = [_IMPORT_TABLE, *code.setup(visit, chosen.method)]
    return Source(rules, groups, key, setup, f"RuleTable.from_frame(model.rules(who, n={n}), ratings)")
