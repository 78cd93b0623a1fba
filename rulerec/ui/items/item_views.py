"""The Items page's view of the map, with its controls and the panel beside it."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.discover.alike import groupings
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, downloads, pickers, widgets
from rulerec.ui.items import item_panels, map_view
from rulerec.ui.items.item_panels import Basis
from rulerec.ui.items.map_view import Marks
from rulerec.viz.fragments import key_style, macros
from rulerec.viz.items import item_map
from rulerec.viz.items.item_map import Drawing
from rulerec.viz.theme import BLUE, ORANGE


def explore(visit: Visit, download_place: DeltaGenerator) -> None:
    """The map. Beside it are its groups or, once an item is chosen, what goes with that."""
    link.tie("behind", to=["focus", "together", "direction"])
    link.tie("group", to=["focus", "together", "item_level"])
    link.tie("focus", to="item_level")
    search_place, controls = st.columns([1, 2.15], vertical_alignment="center")
    with controls.container(horizontal=True, vertical_alignment="center"):
        basis = _choose_basis(visit)
        label = "Show my list" if visit.is_visitor else "Show their list"
        with_person = basis.level is None and widgets.toggle("mine", label)
    focus = _linked_focus(basis)
    with search_place:
        name = "" if focus is None else basis.ratings.label(focus)
        pickers.item_picker(basis.ratings, "item_box", "Item", _focus_on, value=name, hide_label=True)
    with st.spinner("Drawing the map…"):
        drawing = item_map.drawing_of(basis.ratings)

    picture, beside = st.container(key="explorer").columns([2.15, 1])
    with beside, st.container(gap="xsmall"):
        panel = item_panels.groups(drawing, basis) if focus is None else item_panels.one_item(basis, focus)
    if with_person:
        panel.marks.liked = visit.profile.likes
        panel.marks.recommended = visit.offer.item_ids
    with picture, st.container(gap="xsmall"):
        _map(drawing, basis, panel.marks)
    with download_place:
        downloads.tables_menu("items", panel.tables)
    code.show_lines(*code.data_setup(visit), f"result = {panel.call}")


def _choose_basis(visit: Visit) -> Basis:
    """Draw the controls of what is counted."""
    ratings, is_by_order = visit.ratings, False
    if ratings.has_orders:
        titles = {"order": "Same order", "user": f"Same {ratings.words.user}"}
        is_by_order = widgets.views("together", titles, "What counts as together") == "order"
    counted = ratings.by_order() if is_by_order else ratings
    level = _choose_level(counted, ratings.words.item)
    if level:
        counted = counted.by_attribute(level)
        return Basis(counted, is_by_order, counted.words, level)
    return Basis(counted, is_by_order, ratings.words, rules=visit.business_rules)


def _choose_level(ratings: rr.Ratings, noun: str) -> str | None:
    """The attribute whose values stand in for the items, if the data has any and one is chosen."""
    levels = {name: f"By {name}" for name in groupings(ratings)}
    if not levels:
        return None
    # A product's or a category's name may have been clicked on another page. Go to a level that has it.
    chosen, focus = link.choice("item_level", ["", *levels], ""), link.text("focus")
    for level in [chosen, "", *levels] if focus else []:
        if (ratings.by_attribute(level) if level else ratings).has_item(focus):
            if level != chosen:
                link.put(item_level=level or None, focus=focus)
            break
    titles = {"": f"By {noun}"} | levels
    return widgets.select("item_level", "Level", titles, label_visibility="collapsed", width=150) or None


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


def _focus_on(item_id: Id) -> None:
    link.put(focus=item_id)


def _map(drawing: Drawing | None, basis: Basis, marks: Marks) -> None:
    words = basis.words
    if drawing is None:
        widgets.notice(
            f"No two {words.items} go together in two or more {basis.counted}, so there is no map."
        )
        return
    if drawing.unsure_share > 0.5:
        widgets.text(
            "Most links could be chance, so these groups are only hints. More data would tell.", muted=True
        )
    map_view.show(drawing, basis.ratings, basis.counted, marks, _focus_on)
    if marks.liked or marks.recommended:
        liked = _key(drawing, words.likes.capitalize(), marks.liked, BLUE)
        widgets.html(macros.legend(liked | _key(drawing, "Recommended", marks.recommended, ORANGE)))
    which = f"best-known {words.items}" if len(drawing.dots) < basis.ratings.n_items else words.items
    about = f"The {len(drawing.dots):,} {which}, each linked to those that go with it most."
    about += " A dashed link could be chance." if drawing.unsure else ""
    about += " Click a dot, or zoom in for more names."
    if marks.chosen is not None and not map_view.places_of(drawing, [marks.chosen]):
        about = f"{basis.ratings.label(marks.chosen)} is not among the {len(drawing.dots):,} {words.items} on the map."
    widgets.text(about, muted=True, small=True)


def _key(drawing: Drawing, name: str, item_ids: Sequence[Id], color: str) -> dict[str, str]:
    """An entry of the legend, which says how many of these items the map holds."""
    shown = len(map_view.places_of(drawing, item_ids))
    return {f"{name}: {shown:,} of {len(item_ids):,} are on the map": key_style(color, round_=True)}
