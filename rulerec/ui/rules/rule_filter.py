"""What the Rules page asks of its rule set: read from the link, drawn as controls, and listed as chips."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.wording import listing
from rulerec.data.lookup import coverage, find_items
from rulerec.data.search import TextIndex
from rulerec.data.taste import Tastes
from rulerec.discover.alike import has_categories, has_variants
from rulerec.mining.measures import MEASURES
from rulerec.models.rule_sets.rules import Rules
from rulerec.models.rule_sets.selection import Selection
from rulerec.ui.app import link
from rulerec.ui.common import clickable, widgets
from rulerec.ui.common.search_box import Option, search_box
from rulerec.ui.rules import rule_sets
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.viz.fragments import macros

_ITEMS_LISTED = 8
_CATEGORIES_LISTED = 3


class Bound(NamedTuple):
    """A least value that can be typed. The link holds a share as the library does, and the box as a percentage."""

    label: str
    measure: str
    is_share: bool = False
    step: float = 1  # a whole number for a count

    def typed(self, value: float) -> float:
        """A value as the box shows it."""
        return round(100 * value, 8) if self.is_share else value


# Each condition by its name in the link.
_SIDES = {"left": "If", "right": "Then", "without": "Leave out"}
_BOUNDS = {
    "least_rule_confidence": Bound("Least confidence, in %", "confidence", is_share=True, step=5.0),
    "least_rule_support": Bound("Least support, in %", "support", is_share=True, step=0.1),
    "least_rule_lift": Bound("Least lift", "lift", step=0.5),
    "least_rule_count": Bound("Least count", "count"),
}
_SWITCHES = {
    "fires": "Only rules that fire",
    "real": "Only rules that beat chance",
    "no_variants": "Not between colors of one product",
    "across_categories": "Only across categories",
    "needs_efig": "Only rules whose left side is not frequent",
}
_LABELS = (
    _SIDES
    | {name: bound.label for name, bound in _BOUNDS.items()}
    | {"length": "Items in the rule"}
    | _SWITCHES
)


class Filter(NamedTuple):
    """What the controls ask for."""

    chosen: Chosen
    conditions: dict[str, Any]  # by their names in the link: all that make sense here, set or not
    fold: bool
    by: str | None  # None for the rule set's own order
    reverse: bool

    @property
    def given(self) -> dict[str, Any]:
        """The conditions that are set."""
        return {name: value for name, value in self.conditions.items() if value}

    @property
    def arguments(self) -> dict[str, Any]:
        """Those of `Rules.select`."""
        names = {name: f"min_{bound.measure}" for name, bound in _BOUNDS.items()} | {"length": "lengths"}
        arguments = {names.get(name, name): value for name, value in self.given.items()}
        if arguments.pop("fires", False):
            arguments["fires_for"] = self.chosen.visit.profile
        order = {"fold": self.fold, "by": self.by, "reverse": self.reverse}
        return arguments | {name: value for name, value in order.items() if value}

    def apply(self) -> Selection:
        """The rules that it leaves."""
        return self.chosen.rules.select(**self.arguments)

    def summary(self, selection: Selection) -> str:
        """What the rules are, how many pass, and in how many rows. "Fire" is explained where it first stands."""
        visit, n_passing = self.chosen.visit, len(selection.passing)
        sentences = [self.chosen.rules.summary]
        if self.given:
            one, several = ("fires", "fire") if list(self.given) == ["fires"] else ("passes", "pass")
            sentences.append(f"{n_passing:,} {one if n_passing == 1 else several}.")
        if len(selection) < n_passing:
            sentences.append(f"Reverses and longer forms share a row, which leaves {len(selection):,}.")
        if "fires" in self.given:
            liked = f"{visit.name} {visit.ratings.words.liked}"
            sentences.append(f"A rule fires if {liked} its whole left side, and its right side is new.")
        return " ".join([*sentences, selection.limit]).strip()

    def code(self, bounds: dict[str, float]) -> list[str]:
        """Lines that leave the rows within some bounds in `result`."""

        def spelled(arguments: dict[str, Any]) -> str:
            return ", ".join(
                f"{name}={'who' if name == 'fires_for' else repr(value)}" for name, value in arguments.items()
            )

        calls = f"rules.select({spelled(self.arguments)})"
        calls += f".within({spelled(bounds)})" if bounds else ""
        return [*self.chosen.rules_setup, f"result = {calls}.to_frame()"]


def read(chosen: Chosen) -> Filter:
    """The filter that the link holds."""
    items = [*_SIDES, *(f"{side}_kind" for side in _SIDES)]
    other_rules = [*_LABELS, *items, "owner", "count_by", "rule_level", "user", "method"]
    link.tie(*_LABELS, *items, to="rule_filter")  # to forget all at once
    link.tie("fires", "needs_efig", to="owner")
    link.tie(*items, to="rule_level")
    link.tie("open", "box", "table_page", to=other_rules)
    link.tie("box", to=["fold", "x", "y"])
    link.tie("table_page", to=["fold", "by", "order", "box"])
    link.tie("order", to="by")

    rules = chosen.rules
    if link.texts("sort"):  # older links kept a header's choice apart
        link.suppose("by", link.text("sort"))
        link.suppose("sort", None)
    by = link.choice("by", ["surest", *rules.table.rankings], rules.measure)  # "surest" is of older links too
    return Filter(
        chosen,
        _conditions(chosen),
        fold=link.flag("fold", default=True),
        by=None if by in ("surest", rules.measure) else by,
        reverse=link.choice("order", ("best", "worst"), "best") == "worst",
    )


def _conditions(chosen: Chosen) -> dict[str, Any]:
    rules, ratings = chosen.rules, chosen.ratings
    conditions: dict[str, Any] = {side: _all_items(side, ratings) for side in _SIDES}
    for name, bound in _BOUNDS.items():
        conditions[name] = link.number(name, 0 * bound.step, 0, 1 if bound.is_share else 10**9)
    if len(_lengths(rules)) > 1:
        conditions["length"] = [length for length in _lengths(rules) if str(length) in link.texts("length")]
    if not (rules.all_fire or chosen.level):
        # Of a neighborhood's thousands of rules, only those that fire make the list.
        conditions["fires"] = link.flag("fires", default=rules.counts_neighbors)
    switches = {
        "real": not rules.counts_neighbors,
        "no_variants": has_variants(ratings),
        "across_categories": has_categories(ratings),
        "needs_efig": rules.table.needs_efig.any(),
    }
    return conditions | {name: link.flag(name) for name, applies in switches.items() if applies}


def _lengths(rules: Rules) -> list[int]:
    return list(range(2, rules.table.antecedents.shape[1] + 2))


# Items and categories


def _all_kinds(ratings: rr.Ratings) -> list[str]:
    """The broad kinds, such as departments, and then the finer categories."""
    tastes = Tastes.of(ratings)
    return list(dict.fromkeys([*tastes.kinds.names, *tastes.categories.names]))


def _picked(side: str, ratings: rr.Ratings) -> tuple[list[Id], list[str]]:
    """The items and the categories that the link holds for a side."""
    items = [
        ratings.item_ids[ratings.item_index(item)] for item in link.texts(side) if ratings.has_item(item)
    ]
    return items, [kind for kind in link.texts(f"{side}_kind") if kind in _all_kinds(ratings)]


def _all_items(side: str, ratings: rr.Ratings) -> list[Id]:
    """The items that are picked for a side, alone or by their category."""
    items, kinds = _picked(side, ratings)
    if kinds:
        tastes = Tastes.of(ratings)
        items += ratings.item_ids[tastes.kinds.members(kinds) | tastes.categories.members(kinds)].tolist()
    return list(dict.fromkeys(items))


def _item_box(side: str, rules: Rules) -> None:
    """A box that finds any item or category, and adds it to a side. It suggests items of the first rules."""
    ratings = rules.ratings
    kinds = np.array(_all_kinds(ratings), object)

    def options(items: Any) -> list[Option]:
        return [Option(f"{side}:{item}", ratings.label(item)) for item in items]

    def find(query: str) -> list[Option]:
        names = ratings.derived.get("category index", lambda: TextIndex(kinds))
        matching = kinds[names.holding(query)][:_CATEGORIES_LISTED] if len(kinds) else kinds
        categories = [Option(f"{side}_kind:{kind}", f"Category: {kind}") for kind in matching]
        return options(ratings.item_ids[find_items(ratings, query, _ITEMS_LISTED)]) + categories

    def add(option: str) -> None:
        name, _, value = option.partition(":")
        link.put(**{name: list(dict.fromkeys([*link.texts(name), value]))})

    first = rules.table.take(slice(20 * _ITEMS_LISTED))
    ranks = first.antecedents[:, 0] if side == "left" else first.consequents
    suggested = list(dict.fromkeys(first.names.ids[ranks]))[:_ITEMS_LISTED]
    searched = ratings.words.count_items(ratings.n_items) + (" and their categories" if len(kinds) else "")
    items, picked_kinds = _picked(side, ratings)
    search_box(
        _SIDES[side],
        key=f"rule_{side}",
        value=", ".join([*map(ratings.label, items), *picked_kinds]),
        hint=f"Any {ratings.words.item}",
        suggestions=options(suggested),
        about_suggestions=f"Type to search all {searched}.",
        find=find,
        covers=lambda: coverage(ratings),
        on_pick=add,
    )


# The controls


def draw(wanted: Filter) -> None:
    """If and Then, and a menu with the other conditions and the order."""
    _item_box("left", wanted.chosen.rules)
    _item_box("right", wanted.chosen.rules)
    # Its widgets are drawn only while it is open, which spares every other click their time.
    options = st.popover("Options", icon=":material/tune:", key="rule_options", on_change="rerun")
    if options.open:
        with options, st.container(width=500):
            _draw_options(wanted)


def _draw_options(wanted: Filter) -> None:
    rules, conditions = wanted.chosen.rules, wanted.conditions
    with st.container(horizontal=True):
        for name in _BOUNDS:
            _number_box(name, conditions[name])
        titles = {name: MEASURES[name].title for name in rules.table.rankings}
        widgets.select_box("by", "Sort by", titles, wanted.by or rules.measure, width=326)
    _item_box("without", rules)
    if "length" in conditions:
        st.pills(
            _LABELS["length"],
            _lengths(rules),
            selection_mode="multi",
            **link.bind("length", conditions["length"]),
        )
    with st.container(gap="xsmall"):
        for name in [name for name in _SWITCHES if name in conditions]:
            widgets.toggle(name, _SWITCHES[name], default=conditions[name])
        if not rules.all_fire:
            widgets.toggle("fold", "One row for a rule, its reverse and its longer forms", default=True)
    if wanted.chosen.is_automatic:
        widgets.text("For all rules that reach a threshold, choose the method Global rules.", muted=True)


def _number_box(name: str, value: float) -> None:
    bound, key = _BOUNDS[name], f"typed_{name}"

    def store() -> None:
        typed = st.session_state[key] or 0
        link.put(**{name: (round(typed / 100, 10) if bound.is_share else typed) or None})

    link.show_in(key, bound.typed(value) or None)
    st.number_input(
        bound.label,
        min_value=0 * bound.step,
        max_value=100.0 if bound.is_share else None,
        value=None,
        step=bound.step,
        format="%g" if isinstance(bound.step, float) else None,
        key=key,
        on_change=store,
        placeholder="Any",
        width=155,
    )


# What is set, and how to take it back


def draw_chips(wanted: Filter, box_text: str) -> None:
    """A chip for each condition that is set. A click takes it back."""
    ratings, chips = wanted.chosen.ratings, []
    for name, value in wanted.given.items():
        if name in _SIDES:
            items, kinds = _picked(name, ratings)
            chips.append((name, f"{_LABELS[name]}: {' or '.join([*map(ratings.label, items), *kinds])}"))
        elif name in _BOUNDS:
            chips.append((name, f"{_LABELS[name]}: {_BOUNDS[name].typed(value):g}"))
        elif name == "length":
            chips.append((name, f"{_LABELS[name]}: {listing(list(map(str, value)))}"))
        else:
            chips.append((name, _LABELS[name]))
    if box_text:
        chips.append(("box", f"Selected: {box_text}"))
    if chips:
        clickable.show(macros.picks(chips, []), "rule_chips", lambda click: _clear(click["drop"]))


def _clear(name: str) -> None:
    link.put(**{name: False if name == "fires" else None, f"{name}_kind": None})


def explain_none(wanted: Filter) -> None:
    """Say that no rule passes, and name a condition without which some do. Its chip takes it back."""
    advice = "Take some of the conditions above back."
    for name in reversed(wanted.given):
        rules = wanted._replace(conditions=wanted.conditions | {name: None}, fold=False).apply().passing
        if not len(rules):
            continue
        advice = f"Without “{_LABELS[name]}”, {len(rules):,} would."
        if bound := _BOUNDS.get(name):
            highest = (rules.counts if bound.measure == "count" else rules.measure(bound.measure)).max()
            advice += f" Their highest is {bound.typed(highest):,.6g}."
        break
    widgets.notice(f"No rule passes. {advice}")
    rule_sets.offer_global(wanted.chosen)
