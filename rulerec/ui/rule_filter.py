"""The controls that all views of the Rules page share. Each condition has a name in the link and a label."""

from typing import Any, NamedTuple

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import Tastes
from rulerec.discover.kinship import categories, has_categories, has_variants
from rulerec.learn.glossary import help_text
from rulerec.mining.measures import MEASURES
from rulerec.ui import link
from rulerec.ui.rule_source import Source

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


BOUNDS = {
    "least_rule_confidence": Bound("Least confidence, in %", "confidence", is_share=True, step=5.0),
    "least_rule_support": Bound("Least support, in %", "support", is_share=True, step=0.1),
    "least_rule_lift": Bound("Least lift", "lift", step=0.5),
    "least_rule_count": Bound("Least count", "count"),
    "least_rule_neighbors": Bound("Least neighbors", "neighbor_count"),
}
LABELS = (
    SIDES
    | {name: bound.label for name, bound in BOUNDS.items()}
    | {"length": "Items in the rule", "fires": "Fires for this user", "real": "Only rules that beat chance"}
    | {"no_variants": "Not between colors of one product", "across_categories": "Only across categories"}
)


class Filter(NamedTuple):
    """What the controls ask for."""

    conditions: dict[str, Any]  # by their names in the link; only those that are set
    folds: bool
    by: str | None  # None keeps the order that the rules came in
    top: int | None


def draw(source: Source) -> Filter:
    """Draw the controls in one row, with the rarer ones in a menu."""
    link.tie(
        "box",
        "table_page",
        "open",
        to=[*LABELS, *(f"{side}_kind" for side in SIDES), "owner", "user", "method"],
    )
    link.tie("box", "table_page", to=["by", "top", "fold", "together", "long_list", "x", "y"])
    link.tie("sort", "order", to="by")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        conditions: dict[str, Any] = {side: _items(side, source) for side in ("left", "right")}
        by = _best_by(source)
        top = link.number("top", 0, 1) or None
        st.number_input("Best N", 1, value=None, placeholder="All", width=64, **link.bind("top", top))
        n_set = sum(bool(link.texts(name)) for name in [*LABELS, "without_kind"] if name not in conditions)
        with st.popover(
            f"Filters ({n_set})" if n_set else "Filters", icon=":material/filter_list:", key="more_filters"
        ):
            conditions["without"] = _items("without", source)
            conditions |= _bounds(source) | _switches(source)
            folds = link.flag("fold", True)
            about = (
                "A ⇒ B and B ⇒ A share a row, and a longer rule that adds little goes under the shorter one."
            )
            st.toggle("Fold repeats", help=about, **link.bind("fold", folds))
    return Filter({name: value for name, value in conditions.items() if value}, folds, by, top)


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
    st.selectbox(
        "Best by", titles, format_func=titles.__getitem__, help=about, width=158, **link.bind("by", by)
    )
    return None if by == _AS_FOUND else by


def _bounds(source: Source) -> dict[str, float]:
    values = {}
    with st.container(horizontal=True, width=330):
        for name, bound in BOUNDS.items():
            if bound.measure in ("count", *source.rules.rankings):
                values[name] = _typed(name, bound)
    return values


def _typed(name: str, bound: Bound) -> float:
    """A number box. The link holds a share as the library does, and the box as a percentage."""
    zero, factor, key = type(bound.step)(0), 100 if bound.is_share else 1, f"typed_{name}"
    value = link.number(name, zero, 0, 1 if bound.is_share else 10**9)

    def store() -> None:
        typed = st.session_state[key]
        link.put(**{name: round(typed / factor, 10) if typed and bound.is_share else typed or None})

    st.session_state[key] = round(value * factor, 8) or None
    about = MEASURES[bound.measure].description if bound.measure in MEASURES else "How many have both sides."
    options: dict[str, Any] = {"format": "%g"} if isinstance(zero, float) else {}
    highest = 100.0 if bound.is_share else None
    st.number_input(
        bound.label,
        zero,
        highest,
        None,
        bound.step,
        key=key,
        on_change=store,
        help=about,
        width=155,
        placeholder="Any",
        **options,
    )
    return value


def _switches(source: Source) -> dict[str, Any]:
    """The conditions that make sense for these rules, beside the bounds."""
    values: dict[str, Any] = {}

    def switch(name: str, about: str | None = None) -> None:
        values[name] = link.flag(name)
        st.toggle(LABELS[name], help=about, **link.bind(name, values[name]))

    if "weight" not in source.rules.extras:  # weighted rules are pairs, and all fire
        lengths = list(range(2, source.rules.antecedents.shape[1] + 2))
        values["length"] = [length for length in lengths if str(length) in link.texts("length")]
        st.pills(LABELS["length"], lengths, selection_mode="multi", **link.bind("length", values["length"]))
        switch("fires", help_text("fires"))
    if not source.groups.among_neighbors:
        switch("real", MEASURES["p_adjusted"].description)
    if has_variants(source.ratings):
        switch("no_variants")
    if has_categories(source.ratings):
        switch("across_categories")
    return values


def _offered(source: Source, side: str) -> dict[str, Id]:
    """The items that this side of the rules holds, by their labels, the most common first."""
    rules, ratings = source.rules, source.ratings
    if source.is_cut:
        ids, counts = ratings.item_ids, ratings.like_counts
    else:
        ranks = {"left": rules.antecedents, "right": rules.consequents}.get(side, rules.members)
        is_used = np.bincount(ranks.ravel() + 1, minlength=len(rules.names.ids) + 1)[1:] > 0
        ids, counts = rules.names.ids[is_used], rules.rule_set.counts[is_used]
    return {ratings.label(item): item for item in ids[np.argsort(-counts, kind="stable")[:_OPTIONS]]}


def _items(side: str, source: Source) -> list[Id]:
    """A box of items and categories. A typed title finds any item that it does not list."""
    ratings, tastes = source.ratings, Tastes.of(source.ratings)
    chosen = [
        ratings.item_ids[ratings.item_index(item)] for item in link.texts(side) if ratings.has_item(item)
    ]
    all_kinds = tastes.kinds.tolist()
    kinds = [kind for kind in link.texts(f"{side}_kind") if kind in all_kinds]
    chosen_items = {ratings.label(item): item for item in chosen}
    items = chosen_items | source.cached(("offered", side), lambda: _offered(source, side))
    kind_of = {_CATEGORY + kind: kind for kind in [*kinds, *all_kinds[:_OPTIONS]]}
    key = f"rule_{side}"

    def store() -> None:
        texts = st.session_state[key]
        typed = [text for text in texts if text not in items and text not in kind_of]
        found = [ratings.item_ids[item] for text in typed for item in tastes.find_items(text, 1)]
        link.put(**{side: [items[text] for text in texts if text in items] + found})
        link.put(**{f"{side}_kind": [kind_of[text] for text in texts if text in kind_of]})

    st.session_state[key] = [*chosen_items, *(_CATEGORY + kind for kind in kinds)]
    st.multiselect(
        SIDES[side],
        [*items, *kind_of],
        key=key,
        on_change=store,
        placeholder=("No" if side == "without" else "Any") + (" item or category" if all_kinds else " item"),
        accept_new_options=len(items) < ratings.n_items,
        select_all=False,
        filter_mode="contains",
    )
    return list(dict.fromkeys([*chosen, *_items_of(ratings, kinds)]))


def _items_of(ratings: rr.Ratings, kinds: list[str]) -> list[Id]:
    """The items of any of these categories."""
    if not kinds:
        return []
    is_chosen = np.isin(Tastes.of(ratings).kinds, kinds).astype(int)
    return ratings.item_ids[categories(ratings) @ is_chosen > 0].tolist()
