"""The controls that all views of the Rules page share. Each condition has a name in the link and a label."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.lookup import find_items
from rulerec.data.taste import Tastes
from rulerec.discover.kinship import has_categories, has_variants
from rulerec.learn.glossary import help_text
from rulerec.mining.measures import MEASURES
from rulerec.ui.app import link
from rulerec.ui.common import widgets
from rulerec.ui.rules.rule_source import Source

_OPTIONS = 600  # a browser stalls on longer lists; any other item can be typed
_CATEGORY = "Category: "
_AS_FOUND = "surest"

SIDES = {"left": "If", "right": "Then", "without": "Leave out"}


class Bound(NamedTuple):
    """A least value that can be typed."""

    label: str
    measure: str
    is_share: bool = False
    step: float = 1

    @property
    def argument(self) -> str:
        """Its name for `RuleTable.filter`."""
        return f"min_{self.measure}"

    @property
    def zero(self) -> float:
        """No bound: a whole number for a count, and else a float."""
        return 0 * self.step


BOUNDS = {
    "least_rule_confidence": Bound("Least confidence, in %", "confidence", is_share=True, step=5.0),
    "least_rule_support": Bound("Least support, in %", "support", is_share=True, step=0.1),
    "least_rule_lift": Bound("Least lift", "lift", step=0.5),
    "least_rule_count": Bound("Least count", "count"),
    "least_rule_neighbors": Bound("Least neighbors", "neighbor_count"),
}
_SWITCHES = {
    "fires": "Fires for this user",
    "real": "Only rules that beat chance",
    "no_variants": "Not between colors of one product",
    "across_categories": "Only across categories",
}
LABELS = (
    SIDES
    | {name: bound.label for name, bound in BOUNDS.items()}
    | {"length": "Items in the rule"}
    | _SWITCHES
)


class Filter(NamedTuple):
    """What the controls ask for."""

    conditions: dict[str, Any]  # by their names in the link; only those that are set
    folds: bool
    by: str | None  # None keeps the order that the rules came in
    top: int | None


def draw(source: Source) -> Filter:
    """Draw the controls in one row, with the rarer ones in a menu."""
    other_rules = [*LABELS, *(f"{side}_kind" for side in SIDES), "owner", "user", "method"]
    other_rows = ["by", "top", "fold", "together", "long_list", "x", "y"]
    link.tie("open", to=other_rules)
    link.tie("box", "table_page", to=other_rules + other_rows)
    link.tie("sort", "order", to="by")
    conditions = _conditions(source)
    top = link.number("top", 0, low=1) or None
    folds = link.flag("fold", default=True)
    n_in_menu = sum(bool(value) for name, value in conditions.items() if name not in ("left", "right"))

    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        _item_box("left", source)
        _item_box("right", source)
        by = _best_by(source)
        bound = link.bind("top", top, options=())
        st.number_input("Best N", 1, value=None, placeholder="All", width=64, **bound)
        # Its widgets are drawn only while it is open, which spares every other click their time.
        label = f"Filters ({n_in_menu})" if n_in_menu else "Filters"
        menu = st.popover(label, icon=":material/filter_list:", key="more_filters", on_change="rerun")
    if menu.open:
        with menu:
            _menu(source, conditions)
    return Filter({name: value for name, value in conditions.items() if value}, folds, by, top)


def _conditions(source: Source) -> dict[str, Any]:
    """What the link holds for each condition that makes sense for these rules."""
    rules, ratings = source.rules, source.ratings
    conditions: dict[str, Any] = {side: _all_items(side, ratings) for side in SIDES}
    for name, bound in BOUNDS.items():
        if bound.measure in ("count", *rules.rankings):
            conditions[name] = link.number(name, bound.zero, 0, 1 if bound.is_share else 10**9)
    is_mined = "weight" not in rules.extras  # weighted rules are pairs, and all fire
    if is_mined:
        conditions["length"] = [length for length in _lengths(source) if str(length) in link.texts("length")]
    switches = {
        "fires": is_mined,
        "real": not source.groups.among_neighbors,
        "no_variants": has_variants(ratings),
        "across_categories": has_categories(ratings),
    }
    return conditions | {name: link.flag(name) for name, applies in switches.items() if applies}


def _lengths(source: Source) -> list[int]:
    return list(range(2, source.rules.antecedents.shape[1] + 2))


def _menu(source: Source, conditions: dict[str, Any]) -> None:
    _item_box("without", source)
    with st.container(horizontal=True, width=330):
        for name in [name for name in BOUNDS if name in conditions]:
            _number_box(name, conditions[name])
    if "length" in conditions:
        bound = link.bind("length", conditions["length"])
        st.pills(LABELS["length"], _lengths(source), selection_mode="multi", **bound)
    about = {"fires": help_text("fires"), "real": MEASURES["p_adjusted"].description}
    with st.container(gap="xsmall"):
        for name in [name for name in _SWITCHES if name in conditions]:
            widgets.toggle(name, LABELS[name], about=about.get(name))
        folding = (
            "A ⇒ B and B ⇒ A share a row, and a longer rule that adds little goes under the shorter one."
        )
        widgets.toggle("fold", "Fold repeats", default=True, about=folding)


def clear(*names: str) -> None:
    """Drop these conditions from the link, or all of them."""
    for name in names or LABELS:
        link.put(**{name: None, f"{name}_kind": None})


def _best_by(source: Source) -> str | None:
    titles = {name: MEASURES[name].title for name in source.rules.rankings}
    if source.is_found:
        titles = {_AS_FOUND: "Strong and sure"} | titles
    elif "contribution" in titles:
        titles = {"contribution": titles["contribution"]} | titles
    by = link.choice("by", titles, next(iter(titles)))
    about = "Real rules first, by the low end of their lift." if by == _AS_FOUND else MEASURES[by].description
    widgets.select_box("by", "Best by", titles, by, help=about, width=158)
    return None if by == _AS_FOUND else by


def _number_box(name: str, value: float) -> None:
    """The link holds a share as the library does, and the box as a percentage."""
    bound, key = BOUNDS[name], f"typed_{name}"

    def store() -> None:
        typed = st.session_state[key] or 0
        least = round(typed / 100, 10) if bound.is_share else typed
        link.put(**{name: least or None})

    shown = round(100 * value, 8) if bound.is_share else value
    link.show_in(key, shown or None)
    st.number_input(
        bound.label,
        min_value=bound.zero,
        max_value=100.0 if bound.is_share else None,
        value=None,
        step=bound.step,
        format="%g" if isinstance(bound.step, float) else None,
        key=key,
        on_change=store,
        help="How many have both sides." if bound.measure == "count" else MEASURES[bound.measure].description,
        placeholder="Any",
        width=155,
    )


def _offered(source: Source, side: str) -> dict[str, Id]:
    """The items that this side of the rules may hold, by their labels, the most common first.

    For everyone's rules, those are the same at every threshold, which spares the browser drawing them anew.
    """
    rules, ratings = source.rules, source.ratings
    if not source.groups.n_neighbors:
        ids, counts = ratings.item_ids, ratings.like_counts
    else:
        ranks = {"left": rules.antecedents, "right": rules.consequents}.get(side, rules.members)
        is_used = np.bincount(ranks.ravel() + 1, minlength=len(rules.names.ids) + 1)[1:] > 0
        ids, counts = rules.names.ids[is_used], rules.rule_set.counts[is_used]
    return {ratings.label(item): item for item in ids[np.argsort(-counts, kind="stable")[:_OPTIONS]]}


def _chosen(side: str, ratings: rr.Ratings) -> tuple[list[Id], list[str]]:
    """The items and the categories that the link holds for a side."""
    items = [
        ratings.item_ids[ratings.item_index(item)] for item in link.texts(side) if ratings.has_item(item)
    ]
    return items, [kind for kind in link.texts(f"{side}_kind") if kind in _all_kinds(ratings)]


def _all_kinds(ratings: rr.Ratings) -> list[str]:
    """The broad kinds, such as departments, and then the finer categories."""
    tastes = Tastes.of(ratings)
    return list(dict.fromkeys([*tastes.kinds.names, *tastes.categories.names]))


def _all_items(side: str, ratings: rr.Ratings) -> list[Id]:
    """The items that are chosen for a side, alone or by their category."""
    items, kinds = _chosen(side, ratings)
    if kinds:
        tastes = Tastes.of(ratings)
        items += ratings.item_ids[tastes.kinds.members(kinds) | tastes.categories.members(kinds)].tolist()
    return list(dict.fromkeys(items))


def _item_box(side: str, source: Source) -> None:
    """A box of items and categories. A typed title finds any item that it does not list."""
    ratings = source.ratings
    chosen, kinds = _chosen(side, ratings)
    chosen_items = {ratings.label(item): item for item in chosen}
    items = chosen_items | source.cached(("offered", side), lambda: _offered(source, side))
    kind_of = {_CATEGORY + kind: kind for kind in [*kinds, *_all_kinds(ratings)[:_OPTIONS]]}
    key = f"rule_{side}"

    def store() -> None:
        texts = st.session_state[key]
        typed = [text for text in texts if text not in items and text not in kind_of]
        found = [ratings.item_ids[item] for text in typed for item in find_items(ratings, text, 1)]
        link.put(**{side: [items[text] for text in texts if text in items] + found})
        link.put(**{f"{side}_kind": [kind_of[text] for text in texts if text in kind_of]})

    options = [*items, *kind_of]
    link.show_in(key, [*chosen_items, *(_CATEGORY + kind for kind in kinds)], options)
    st.multiselect(
        SIDES[side],
        options,
        key=key,
        on_change=store,
        placeholder=("No" if side == "without" else "Any") + (" item or category" if kind_of else " item"),
        accept_new_options=len(items) < ratings.n_items,
        select_all=False,
        filter_mode="contains",
    )
