"""The parts of the Recommendations page: its heading, its actions, the opening picture and the cards."""

from collections.abc import Sequence

import streamlit as st

from rulerec.core.arrays import Id
from rulerec.ui.app import link, shell
from rulerec.ui.app.visit import LONGEST_LIST, USUAL_LIST, Visit, become
from rulerec.ui.common import clickable, downloads, pickers, shown_list, widgets
from rulerec.ui.common.shown_list import Shelf
from rulerec.ui.evaluation import handover
from rulerec.ui.recommendations import what_if
from rulerec.viz import fragments
from rulerec.viz.handouts.report import report_html
from rulerec.viz.recommendations import overview

_MENU_PIXELS = 560


def heading(visit: Visit) -> None:
    """Whose list this is, and the one line that says what the app does."""
    words = visit.ratings.words
    builds_basket = visit.is_visitor and not visit.ratings.has_users
    title = "Build a basket" if builds_basket else f"Recommended for {visit.name}"
    pitch = (
        f"rulerec learns rules such as “{words.users} {words.who} {words.liked} this also {words.liked} that”, "
        "recommends with them, and shows every reason."
    )
    widgets.html(fragments.macros.opening(title, "" if builds_basket else visit.portrait.summary, pitch))


def actions(visit: Visit, shelves: Sequence[Shelf]) -> bool:
    """The row of things to try. Returns whether "What if" is switched on."""
    ratings = visit.ratings
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if not visit.is_visitor:
            label = "Try it yourself" if ratings.has_users else "Build a basket"
            st.button(label, icon=":material/person_add:", type="primary", on_click=become, args=(None,))
        if why_not_search(visit):
            shell.go_to("why", why_view=None)
        if st.button("What would change it?", icon=":material/alt_route:"):
            shell.go_to("why", item=None, why_view="change")
        st.space("xxsmall")
        is_editing = widgets.toggle("what_if", "What if…")
        st.space("stretch")
        _downloads(visit, shelves)
    return is_editing


def why_not_search(visit: Visit) -> bool:
    """A search for any item, which becomes the link's item. Returns whether one was just chosen."""

    def ask(item_id: Id) -> None:
        link.put(item=item_id)
        st.session_state["why_not_open"] = False
        st.session_state["why_not_asked"] = True

    panel = st.popover("Why not…?", icon=":material/search:", key="why_not_open", on_change="rerun")
    if panel.open:
        with panel:
            label = f"Which {visit.ratings.words.item} do you miss?"
            pickers.item_search(visit.ratings, "why_search", label, "Ask", ask)
    return st.session_state.pop("why_not_asked", False)


def _downloads(visit: Visit, shelves: Sequence[Shelf]) -> None:
    menu = downloads.empty_menu("list")
    if not menu.open:
        return
    model, profile, n = visit.model, visit.profile, visit.n
    tables = downloads.table_files("recommendations", lambda: shown_list.as_frame(shelves, n))
    files = {"Report (HTML)": ("report.html", lambda: report_html(model, profile, n))} | tables
    with menu:
        own, everyone = st.container(width=_MENU_PIXELS).columns(2, gap="medium")
        with own:
            widgets.subheading("This list", "With the reason for each item.")
            downloads.buttons("list", files)
        with everyone:
            widgets.subheading("To hand over")
            handover.summary_page(visit)
            if visit.ratings.has_users:
                handover.lists_for_everyone(visit)


def picture(visit: Visit, shelves: Sequence[Shelf]) -> None:
    """The first items of each shelf, joined to the likes that lead to them. A click opens Why."""
    entries = []
    for shelf in shelves:
        moves = what_if.moves(visit, shelf)
        for why in shelf.explanations[: overview.MOST_ITEMS // len(shelves)]:
            rank = str(shelf.ranks[why.item_id])
            entries.append(overview.Entry(why, rank, shelf.is_again, moves.get(why.item_id, "")))
    drawn = overview.overview(entries, visit.name)
    if drawn:
        _open_why(clickable.show(drawn, "overview"))


def cards(visit: Visit, shelves: Sequence[Shelf]) -> None:
    """A card for each item, with its reason."""
    drawn = []
    for shelf in shelves:
        moves = what_if.moves(visit, shelf)
        own_cards = fragments.cards(shelf.explanations, shelf.ranks.values(), moves)
        drawn.append((shelf, zip(shelf.explanations, own_cards, strict=True)))
    legend = fragments.bar_legend([why for shelf in shelves for why in shelf.explanations])
    _open_why(clickable.show(fragments.macros.shelves(drawn, legend), "shelves"))


def _open_why(click: clickable.Click | None) -> None:
    if click:
        link.put(item=click.get("item"))  # first, since another item makes the link forget the part
        shell.go_to("why", part=click.get("part"), why_view=click.get("view"))


def length_buttons(visit: Visit, shelves: Sequence[Shelf]) -> None:
    """Show more, where there may be more, and the way back."""
    with st.container(horizontal=True):
        if visit.n != USUAL_LIST:
            st.button("Show ten", type="tertiary", on_click=link.put, kwargs={"n": None})
        if visit.n < LONGEST_LIST and any(len(shelf.ranks) == visit.n for shelf in shelves):
            longer = min(visit.n + USUAL_LIST, LONGEST_LIST)
            st.button("Show more", type="tertiary", on_click=link.put, kwargs={"n": longer})
