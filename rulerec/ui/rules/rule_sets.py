"""Which rule set the Rules and EFIG pages show. The link keeps both on the same one.

`owner` says whose it is. Everyone's is counted by order or by person (`count_by`), at the level of items or of an
attribute (`rule_level`). It has a threshold under the method Global rules, and else holds what beats chance.
"""

from dataclasses import dataclass, replace
from typing import Any, NoReturn

import streamlit as st
from propcache import cached_property

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.messages import Message, Setting
from rulerec.data.ids import in_order
from rulerec.data.taste import Tastes
from rulerec.discover.alike import groupings
from rulerec.discover.find import FILL_TO
from rulerec.discover.thresholds import fitting_policy
from rulerec.explain.terms import Term
from rulerec.models import capabilities, registry
from rulerec.models.rule_sets.rules import FoundRules, Rules, group_name, itemsets_of, rules_of
from rulerec.ui.app import link, settings, shell
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, widgets
from rulerec.ui.common.search_box import Option, search_box

# Lower than the library's: a page derives all rules and the graph, for every visitor at once.
BUDGET = 2_000_000
_QUICK_ITEMSETS = 100_000

GLOBAL = "global"  # the method whose settings the rule set of everyone follows


@dataclass(eq=False)
class Chosen:
    """The rule set that the link names."""

    visit: Visit
    method: str
    owner: rr.Profile
    scope: str  # "own", "neighbor" or "everyone"
    by_order: bool = False
    is_automatic: bool = False  # everyone's rules, with no threshold given
    level: str | None = None  # the attribute whose values stand in for the items

    @property
    def ratings(self) -> rr.Ratings:
        """The baskets that are counted."""
        ratings = self.visit.ratings.by_order() if self.by_order else self.visit.ratings
        return ratings.by_attribute(self.level) if self.level else ratings

    @cached_property
    def model(self) -> Any:
        """The method, fitted on those baskets. Where no threshold is given, it has one that suits them."""
        visit = self.visit
        if self.ratings is visit.ratings:
            return visit.model_of(self.method, cancel=lambda: link.put(method=registry.PAPER, owner=None))
        unfitted: Any = visit.settings_of(self.method)
        is_usual = unfitted.settings == visit.dataset.default_model(self.method).settings
        policy = fitting_policy(self.ratings) if is_usual else unfitted.policy
        return replace(unfitted, policy=policy).fit(self.ratings)

    @property
    def is_mined(self) -> bool:
        """Whether it holds all rules that reach a threshold."""
        return not self.is_automatic and capabilities.has_rule_sets(self.model)

    @property
    def name(self) -> str:
        """Among whom it is mined, as it follows "among"."""
        return group_name(self.ratings, self.who, self.model.rule_set(self.who).size)

    @property
    def who(self) -> rr.Profile | None:
        """Its owner, or None if it is everyone's."""
        return None if self.scope == "everyone" else self.owner

    def itemsets(self) -> rr.Itemsets:
        """The model's itemsets. Too many raise a `BudgetError`."""
        return itemsets_of(self.model, self.who, BUDGET)

    @cached_property
    def rules(self) -> Rules:
        """Its rules. Too many raise a `BudgetError`."""
        if self.is_automatic:
            return rules_of(self.ratings)
        if self.is_mined:
            return rules_of(self.model, self.who, best_for=self._best_for, budget=BUDGET)
        visit = self.visit
        return visit.remember(
            "rules", (visit.signature, visit.n), lambda: rules_of(self.model, self.owner, n=visit.n)
        )

    @cached_property
    def _best_for(self) -> rr.Profile | None:
        """Thirty households can share millions of rules that fire. Of so many, only those that score are shown."""
        if self.scope == "everyone":
            return None
        most = _QUICK_ITEMSETS if link.flag("fires", default=True) else BUDGET
        fits = self.model.rule_set(self.owner).tree(self.model.max_length, most) is not None
        return None if fits else self.visit.profile

    # Show the code

    @property
    def argument(self) -> str:
        """How the code names the owner."""
        return {"own": "who", "neighbor": repr(self.owner.user_id), "everyone": ""}[self.scope]

    @property
    def data_setup(self) -> list[str]:
        """Lines that define `who`, and `ratings` as the baskets that are counted."""
        lines = [*code.data_setup(self.visit), f"who = {code.who_code(self.visit)}"]
        if self.by_order:
            lines.append("ratings = ratings.by_order()")
        if self.level:
            lines.append(f"ratings = ratings.by_attribute({self.level!r})")
        return lines

    @property
    def setup(self) -> list[str]:
        """Lines that define `ratings`, `who` and `model`."""
        if self.ratings is self.visit.ratings:
            return code.setup(self.visit, self.method)
        return [*self.data_setup, f"model = {code.model_code(self.model)}.fit(ratings)"]

    @property
    def rules_setup(self) -> list[str]:
        """Lines that define `rules`."""
        if self.is_automatic:
            return [*self.data_setup, "rules = rr.rules_of(ratings)"]
        arguments = ["model", self.argument]
        if not self.is_mined:
            arguments.append(f"n={self.visit.n}")
        elif self._best_for:
            arguments.append("best_for=who")
        return [*self.setup, f"rules = rr.rules_of({', '.join(filter(None, arguments))})"]


def own(visit: Visit, mined: bool = False) -> Chosen:
    """The person's own rule set: under the visit's method if that has one, and else under the paper's."""
    model = visit.settings_of(visit.method)
    has_own = capabilities.has_itemsets(model) and not capabilities.has_shared_rules(model)
    fits = has_own and (capabilities.has_rule_sets(model) or not mined)
    return Chosen(visit, visit.method if fits else registry.PAPER, visit.profile, "own")


def _everyones(visit: Visit, level: str | None) -> Chosen:
    """The rules of the method Global rules, if that makes the lists or was saved. Or else those that beat chance."""
    link.tie("threshold", to="method")
    if any(name.startswith(f"{GLOBAL}_") for name in link.brought()) and not link.texts("threshold"):
        link.suppose("threshold", "given")  # a link can set that method's threshold under any other
    has_threshold = visit.method == GLOBAL or type(visit.dataset.saved) is registry.METHODS[GLOBAL].model
    usual = "given" if has_threshold else "automatic"
    is_automatic = link.choice("threshold", ("automatic", "given"), usual) == "automatic"
    by_order = _counts_orders(visit.ratings, is_automatic)
    return Chosen(visit, GLOBAL, visit.profile, "everyone", by_order, is_automatic, level)


def _can_count_orders(ratings: rr.Ratings) -> bool:
    return ratings.has_orders and ratings.has_users


def _counts_orders(ratings: rr.Ratings, is_automatic: bool) -> bool:
    """A threshold that comes without a choice is that of Global rules, which counts people."""
    if not _can_count_orders(ratings):
        return False
    if "together" in link.brought():  # the name in older links, which is now the Items page's alone
        link.suppose("count_by", link.text("together"))
        link.suppose("together", None)
    if link.texts("count_by"):
        return link.choice("count_by", ("order", "user"), "user") == "order"
    if not is_automatic:
        return False
    # Orders of one or two lines may hold hardly a real rule, where their customers hold many.
    n_real = FoundRules(ratings.by_order()).n_real
    return n_real >= FILL_TO or n_real >= FoundRules(ratings).n_real


def owner_of(term: Term) -> str:
    """The choice that shows the rule set of a term of a score. A weighted rule fires in the user's own."""
    if term.scope == "neighbor":
        return f"of:{term.user_id}"
    return "own" if term.kind == "weighted" else term.scope


def choose(visit: Visit, default: str | None = None, *, mined: bool = False, levels: bool = False) -> Chosen:
    """Draw the choice of a rule set. `default` is "own", "everyone", or a neighbor's id after "of:".

    With `mined`, the person's own is one with thresholds: the paper's, unless their method has such.
    With `levels`, everyone's rules can also be those between categories.
    """
    link.tie("owner", to=["user", "item", "method"])
    link.tie("rule_level", to="owner")
    link.tie("node", "expand", to=["owner", "count_by"])
    chosen = own(visit, mined)
    neighbors = _neighbors(chosen)
    owners = ["own", "everyone", *neighbors]
    if default not in owners:
        default = "everyone" if capabilities.has_shared_rules(visit.model) else "own"
    owner = link.choice("owner", owners, default)
    link.suppose("owner", owner)  # so that the other page opens on it

    attributes = groupings(visit.ratings) if levels else []
    option = owner
    if owner == "everyone":
        chosen = _everyones(visit, link.choice("rule_level", attributes, None) if levels else None)
        option = "everyone:order" if chosen.by_order else "everyone:user"
        option = f"by:{chosen.level}" if chosen.level else option
    elif owner != "own":
        chosen = replace(chosen, owner=visit.ratings.profile(owner.removeprefix("of:")), scope="neighbor")
    _draw_box(visit, option, attributes, neighbors)
    return chosen


def _neighbors(chosen: Chosen) -> dict[str, str]:
    """The neighbors' rule sets, which matter only to a method that consults them."""
    if not capabilities.has_rule_sets(chosen.visit.settings_of(chosen.method)):
        return {}
    ratings = chosen.ratings
    tastes = Tastes.of(ratings)
    return {
        f"of:{user_id}": f"Neighbor {rank}: {tastes.label(ratings.user_index(user_id))}"
        for rank, user_id in enumerate(chosen.model.neighbors(chosen.owner)["user_id"].tolist(), 1)
    }


def _draw_box(visit: Visit, option: str, attributes: list[str], neighbors: dict[str, str]) -> None:
    """One box for whose rules, and for what is counted."""
    words = visit.ratings.words
    titles = {"own": "Your own" if visit.is_visitor else f"This {words.user}’s own"}
    if _can_count_orders(visit.ratings):
        titles["everyone:order"] = "Global: all orders"
    titles["everyone:user"] = f"Global: all {words.users}"
    titles |= {f"by:{attribute}": f"Global: by {attribute}" for attribute in attributes} | neighbors

    def pick(picked: str) -> None:
        kind, _, detail = picked.partition(":")
        if kind == "by":
            link.put(owner="everyone", rule_level=detail)
        elif kind == "everyone":
            link.put(owner=kind, count_by=detail, rule_level=None)
        else:
            link.put(owner=picked)

    options = [Option(*entry) for entry in titles.items()]
    search_box(
        "Rule set", key="rule_set", value=titles[option], hint="Choose", suggestions=options, on_pick=pick
    )


def explain_no_rules(chosen: Chosen) -> NoReturn:
    """End the page with why a rule set of any kind has no rules."""
    words = chosen.ratings.words
    if chosen.is_mined:
        explain_emptiness(chosen, chosen.itemsets())
    if chosen.is_automatic:
        _end(chosen, f"No two {words.items} come together more often than chance would have it.")
    _end(chosen, f"No rule leads to the list yet. Add a few {words.likes}.")


def explain_emptiness(chosen: Chosen, found: rr.Itemsets) -> NoReturn:
    """End the page with why a mined rule set is empty, and what to change."""
    model, size = chosen.model, found.n_transactions
    words = model.ratings.words
    if not size and len(chosen.owner.liked):
        _end(chosen, f"No other {words.user} is similar enough to learn from.")
    if not size:
        _end(chosen, f"There are no neighbors to learn from yet. Add a few {words.likes}.")
    minimums = found.lattice.rule_set.minimums
    if len(found) and model.max_length != 1 and minimums.max() <= model.min_count:  # no threshold is lower
        _end(chosen, f"No two {words.items} come together in {words.count_users(model.min_count)} or more.")

    if size < model.min_count:
        what = f"nothing is a pattern: that takes {model.min_count}"
        change = Message("raise ", Setting("n_learn"))
    else:
        what = (
            "single items reach the threshold, but no two together"
            if len(found)
            else "no item reaches the threshold"
        )
        change = Message("raise ", Setting("max_length")) if model.max_length == 1 else model.policy.more
    where = "Settings"
    if chosen.method != chosen.visit.method:
        where += f", under the method “{registry.METHODS[chosen.method].title}”"
    advice = Message(f"Among {words.count_users(size)}, {what}. In {where}, ", change, ".")
    _end(chosen, settings.in_plain_words(advice))


def _end(chosen: Chosen, reason: str) -> NoReturn:
    """End the page with why it has no rules. From a personal rule set, the way leads to everyone's."""
    widgets.notice(reason)
    offer_global(chosen)
    shell.stop()


def offer_global(chosen: Chosen) -> None:
    """A button that leads from a personal rule set to everyone's."""
    if chosen.scope != "everyone":
        st.button("Show the global rules", on_click=link.put, kwargs={"owner": "everyone"})


def go_to_rule(term: Term, item_id: Id) -> None:
    """Open the Rules page on the rule behind a term of an item's score, told in full."""
    left = in_order(term.antecedents)
    opened = "|".join(map(str, [*left, item_id]))
    choices = {"left": left, "right": item_id, "fold": False, "open": opened}
    # Whatever else was left set on that page could hide the rule.
    stale = ["count_by", "rule_level", "threshold", "compare", "rules_view"]
    link.forget_tied("rule_filter")
    shell.go_to("rules", owner=owner_of(term), **choices, **dict.fromkeys(stale))
