"""The parts of the Items page: the map with its groups, what goes with one item, and bundles."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.taste import Tastes, describe_item
from rulerec.discover import kinship
from rulerec.discover.item_map import group_table
from rulerec.discover.related import holders
from rulerec.ui import clickable, code, link, map_view, widgets
from rulerec.ui.map_view import Marks
from rulerec.ui.search_box import Option, search_box
from rulerec.ui.visit import Visit
from rulerec.ui.widgets import TableOffer
from rulerec.viz import item_lists, item_map
from rulerec.viz.fragments import key_style, macros
from rulerec.viz.item_map import Drawing
from rulerec.viz.theme import BLUE, ORANGE

_FOUND_LISTED = 8
_BUNDLES_A_STEP = 20
_MOST_BUNDLES = 100
_DIRECTIONS = {"with": "Goes with it", "to": "Leads to it"}


@dataclass(frozen=True)
class Basis:
    """The data as it is counted: by the order, or by the person."""

    ratings: rr.Ratings
    is_by_order: bool

    @property
    def counted(self) -> str:
        """What the counts are of."""
        return "orders" if self.is_by_order else self.ratings.words.users

    @property
    def code(self) -> str:
        """The Python expression for this data."""
        return "ratings.by_order()" if self.is_by_order else "ratings"


@dataclass
class _Side:
    """What stands beside the map, as the rest of the page needs it."""

    marks: Marks
    call: str  # the Python expression for what it shows
    tables: list[TableOffer]


def explore(visit: Visit) -> None:
    """The map. Beside it are its groups or, once an item is chosen, what goes with that."""
    link.tie("behind", to=["focus", "together", "direction"])
    link.tie("group", to=["focus", "together"])
    search_place, controls = st.columns([1, 2.15], vertical_alignment="bottom")
    toolbar = controls.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        basis = _choose_basis(visit)
        with_person = link.flag("mine")
        st.toggle("Show my list" if visit.is_visitor else "Show their list", **link.bind("mine", with_person))
    focus = _linked_focus(basis)
    with search_place:
        _search(basis.ratings, focus)
    with st.spinner("Drawing the map…"):
        drawing = item_map.drawing_of(basis.ratings)

    picture, beside = st.container(key="explorer").columns([2.15, 1])
    with beside, st.container(gap="xsmall"):
        side = _groups(drawing, basis) if focus is None else _one_item(basis, focus)
    if with_person:
        side.marks.liked = visit.profile.likes
        side.marks.recommended = visit.offer.items["item_id"].tolist()
    with picture, st.container(gap="xsmall"):
        _map(drawing, basis, side.marks, visit)
    with toolbar:
        st.space("stretch")
        widgets.download_choice("items", side.tables)
    code.show_lines(*code.data_setup(visit), f"result = {side.call}")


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
        link.warn(f"There is no item “{link.quoted('focus')}” among these {basis.counted}.")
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
        find=lambda query: options(Tastes.of(ratings).find_items(query, _FOUND_LISTED)),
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
        kinds = [
            (f"{words.likes.capitalize()}", marks.liked, BLUE),
            ("Recommended", marks.recommended, ORANGE),
        ]
        keys = {}
        for name, item_ids, color in kinds:
            shown = len(map_view.places_of(drawing, item_ids))
            keys[f"{name}: {shown:,} of {len(item_ids):,} are on the map"] = (
                key_style(color, round_=True) + "width:.85rem"
            )
        widgets.html(macros.legend(keys))
    is_excerpt = len(drawing.dots) < basis.ratings.n_items
    about = (
        f"The {len(drawing.dots):,} {'best-known ' * is_excerpt}{words.items}, linked by their strongest rules. "
        "Click one, or zoom in for more names."
    )
    if marks.chosen is not None and not map_view.places_of(drawing, [marks.chosen]):
        about = f"{basis.ratings.label(marks.chosen)} is not among the {len(drawing.dots):,} {words.items} on the map."
    widgets.text(about, muted=True, small=True)


def _groups(drawing: Drawing | None, basis: Basis) -> _Side:
    """The table of the groups. A click on one shows it on the map, and a second click all again."""
    islands = drawing.islands if drawing else []
    chosen = link.choice("group", [None, *(island.group for island in islands)], None)

    def choose(click: clickable.Click) -> None:
        link.put(group=None if click["group"] == link.text("group") else click["group"])

    if islands:
        noun = basis.ratings.words.items.capitalize()
        clickable.show(item_map.macros.groups(islands, chosen, noun), "groups", choose)
    tables = [
        TableOffer("The groups", "groups", lambda: group_table(rr.item_map(basis.ratings))),
        _whole_catalog(basis.ratings),
    ]
    return _Side(Marks(group=chosen), f"rr.item_map({basis.code})", tables)


def _one_item(basis: Basis, focus: Id) -> _Side:
    """An item, and what goes with it or leads to it."""
    ratings = basis.ratings
    item = ratings.item_index(focus)
    with st.container(horizontal=True, wrap=False):
        facts = [
            f"{ratings.like_counts[item]:,} of {ratings.n_users:,} {basis.counted}",
            describe_item(ratings, item),
        ]
        widgets.html(item_lists.macros.title(ratings.labels[item], " · ".join(filter(None, facts))))
        st.button("Close", type="tertiary", size="small", on_click=_focus_on, args=(None,))
    options = _choose_options(ratings)
    related = rr.related(ratings, focus, **options)
    opened = link.choice("behind", [None, *related["item_id"]], None)

    def toggle(click: clickable.Click) -> None:
        link.put(behind=None if click["behind"] == link.text("behind") else click["behind"])

    if related.empty:
        widgets.notice(f"Nothing shares two or more {basis.counted} with it more often than usual.")
    else:
        widgets.text(_about_shares(basis, "reverse" in options), muted=True, small=True)
        clickable.show(
            item_lists.partners(ratings, focus, related, opened, basis.is_by_order), "partners", toggle
        )
    tables = [TableOffer("This list", "related-to-one", lambda: related), _whole_catalog(ratings, **options)]
    if opened is not None:
        behind = partial(_behind, basis, focus, opened)
        n_behind = int(related["count"][related["item_id"] == opened].iloc[0])
        tables.append(TableOffer(f"The {basis.counted} behind the count", basis.counted, behind, n_behind))
    arguments = "".join(f", {name}={value}" for name, value in options.items())
    marks = Marks(chosen=focus, partners=related["item_id"].tolist())
    return _Side(marks, f"rr.related({basis.code}, {focus!r}{arguments})", tables)


def _about_shares(basis: Basis, is_reversed: bool) -> str:
    words = basis.ratings.words
    given, then = ("each of these", "it") if is_reversed else ("it", "these")
    among = f"Of {basis.counted} {words.who} {words.liked} {given}"
    return f"{among}, how many {words.liked} {then}. The tick is the share of all."


def _choose_options(ratings: rr.Ratings) -> dict[str, Any]:
    """Draw the controls of the list. Returns the arguments of `rr.related` that are not at their defaults."""
    options: dict[str, Any] = {}
    if widgets.views("direction", _DIRECTIONS, "Direction") == "to":
        options["reverse"] = True
    exclusions = [
        ("no_category", "same_category", "Not its category", kinship.has_categories(ratings)),
        ("no_variants", "variants", "Not its other colors", kinship.has_variants(ratings)),
    ]
    with st.container(horizontal=True, gap="xsmall"):
        for name, argument, label, is_offered in exclusions:
            if is_offered and st.checkbox(label, **link.bind(name, link.flag(name))):
                options[argument] = False
    return options


def _whole_catalog(ratings: rr.Ratings, **options: Any) -> TableOffer:
    most_rows = 10 * ratings.n_items
    return TableOffer(
        "What goes with every item", "related", partial(rr.related, ratings, **options), most_rows
    )


def _behind(basis: Basis, *item_ids: Id) -> pd.DataFrame:
    behind = holders(basis.ratings, item_ids)
    return behind.rename(columns={"user_id": "order_id"}) if basis.is_by_order else behind


def has_bundles(ratings: rr.Ratings) -> bool:
    """Whether the data says what was bought at one time."""
    return ratings.has_orders or not ratings.has_users


def bundles(visit: Visit) -> None:
    """Sets of items that share orders, the most valuable first."""
    with st.spinner("Looking for bundles…"):
        table = rr.bundles(visit.ratings, _MOST_BUNDLES)
    if table.empty:
        widgets.notice("No set of items shares orders more often than chance would have it.")
        return
    shown = link.number("bundles", _BUNDLES_A_STEP, 1, _MOST_BUNDLES)
    worth = "revenue" if "revenue" in table else "orders"
    with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
        widgets.text(
            f"Sets that are bought together more often than chance would have it, by their {worth}. "
            "An order can count for several. This is what sold anyway, and no forecast for an offer.",
            muted=True,
        )
        widgets.download_table("bundles", lambda: table)
    widgets.html(item_lists.bundles(visit.ratings, table.head(shown)))
    if shown < len(table):
        more = min(shown + _BUNDLES_A_STEP, _MOST_BUNDLES)
        st.button(
            f"Show more of the best {len(table)}",
            type="tertiary",
            on_click=link.put,
            kwargs={"bundles": more},
        )
    code.show_lines(*code.data_setup(visit), f"result = rr.bundles(ratings, n={shown})")
