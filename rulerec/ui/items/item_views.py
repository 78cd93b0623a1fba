"""The Items page's view of the map, with its controls and the panel beside it."""

from collections.abc import Sequence

import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.lookup import find_items
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, downloads, widgets
from rulerec.ui.common.search_box import Option, search_box
from rulerec.ui.items import item_panels, map_view
from rulerec.ui.items.item_panels import Basis
from rulerec.ui.items.map_view import Marks
from rulerec.viz.fragments import key_style, macros
from rulerec.viz.items import item_map
from rulerec.viz.items.item_map import Drawing
from rulerec.viz.theme import BLUE, ORANGE

_FOUND_LISTED = 8


def explore(visit: Visit) -> None:
    """The map. Beside it are its groups or, once an item is chosen, what goes with that."""
    link.tie("behind", to=["focus", "together", "direction"])
    link.tie("group", to=["focus", "together"])
    search_place, controls = st.columns([1, 2.15], vertical_alignment="bottom")
    toolbar = controls.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        basis = _choose_basis(visit)
        with_person = widgets.toggle("mine", "Show my list" if visit.is_visitor else "Show their list")
    focus = _linked_focus(basis)
    with search_place:
        _search(basis.ratings, focus)
    with st.spinner("Drawing the map…"):
        drawing = item_map.drawing_of(basis.ratings)

    picture, beside = st.container(key="explorer").columns([2.15, 1])
    with beside, st.container(gap="xsmall"):
        if focus is None:
            panel = item_panels.groups(drawing, basis, visit.ratings.words.items)
        else:
            panel = item_panels.one_item(basis, focus)
    if with_person:
        panel.marks.liked = visit.profile.likes
        panel.marks.recommended = visit.offer.items["item_id"].tolist()
    with picture, st.container(gap="xsmall"):
        _map(drawing, basis, panel.marks, visit)
    with toolbar:
        st.space("stretch")
        downloads.tables_menu("items", panel.tables)
    code.show_lines(*code.data_setup(visit), f"result = {panel.call}")


def _choose_basis(visit: Visit) -> Basis:
    ratings = visit.ratings
    if not (ratings.has_orders and ratings.has_users):
        return Basis(ratings, is_by_order=False)
    titles = {"order": "Same order", "user": f"Same {ratings.words.user}"}
    is_by_order = widgets.views("together", titles, "What counts as together") == "order"
    return Basis(ratings.by_order() if is_by_order else ratings, is_by_order)


def _linked_focus(basis: Basis) -> Id | None:
    """The item that the link names. Orders may hold items that no user has, such as those that only guests bought."""
    ratings, named = basis.ratings, link.text("focus")
    if ratings.has_item(named):
        return ratings.item_ids[ratings.item_index(named)]
    if named:
        place = "these orders" if basis.is_by_order else "this data"
        link.warn(f"There is no item “{link.quoted('focus')}” in {place}.")
        link.put(focus=None)
    return None


def _focus_on(item_id: str | None) -> None:
    link.put(focus=item_id)


def _search(ratings: rr.Ratings, focus: Id | None) -> None:
    def options(items: Ints) -> list[Option]:
        return [Option(str(ratings.item_ids[item]), ratings.labels[item]) for item in items]

    search_box(
        "Item",
        key="item_box",
        value="" if focus is None else ratings.label(focus),
        hint="Type a name",
        suggestions=options(top_positive(ratings.like_counts.astype(float), _FOUND_LISTED)),
        about_suggestions=f"The best known. Type to search all {ratings.n_items:,}.",
        find=lambda query: options(find_items(ratings, query, _FOUND_LISTED)),
        on_pick=_focus_on,
        hide_label=True,
    )


def _map(drawing: Drawing | None, basis: Basis, marks: Marks, visit: Visit) -> None:
    words = visit.ratings.words
    if drawing is None:
        widgets.notice(
            f"No two {words.items} go together in two or more {basis.counted}, so there is no map."
        )
        return
    map_view.show(drawing, basis.ratings, basis.counted, marks, _focus_on)
    if marks.liked or marks.recommended:
        liked = _key(drawing, words.likes.capitalize(), marks.liked, BLUE)
        widgets.html(macros.legend(liked | _key(drawing, "Recommended", marks.recommended, ORANGE)))
    which = f"best-known {words.items}" if len(drawing.dots) < basis.ratings.n_items else words.items
    about = f"The {len(drawing.dots):,} {which}, linked by their strongest rules. Click one, or zoom in for more names."
    if marks.chosen is not None and not map_view.places_of(drawing, [marks.chosen]):
        about = f"{basis.ratings.label(marks.chosen)} is not among the {len(drawing.dots):,} {words.items} on the map."
    widgets.text(about, muted=True, small=True)


def _key(drawing: Drawing, name: str, item_ids: Sequence[Id], color: str) -> dict[str, str]:
    """An entry of the legend, which says how many of these items the map holds."""
    shown = len(map_view.places_of(drawing, item_ids))
    return {f"{name}: {shown:,} of {len(item_ids):,} are on the map": key_style(color, round_=True)}
