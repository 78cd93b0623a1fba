"""The parts of the Recommendations page: its heading, its actions, the opening picture and the cards."""

import streamlit as st

from rulerec.ui.app import link, shell
from rulerec.ui.app.visit import LONGEST_LIST, USUAL_LIST, Visit, become
from rulerec.ui.common import clickable, widgets
from rulerec.ui.recommendations import ask, handover
from rulerec.viz.recommendations import cards, comparison, overview


def heading(visit: Visit) -> None:
    """Whose list this is, and the one line that says what the app does."""
    words = visit.ratings.words
    builds_basket = visit.is_visitor and not visit.ratings.has_users
    title = "Build a basket" if builds_basket else f"Recommended for {visit.name}"
    pitch = (
        f"rulerec learns rules such as “{words.users} {words.who} {words.liked} this also {words.liked} that”, "
        "recommends with them, and shows every reason."
    )
    widgets.html(cards.macros.opening(title, "" if builds_basket else visit.portrait.summary, pitch))


def actions(visit: Visit) -> None:
    """The row of things to try."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if not visit.is_visitor:
            label = "Try it yourself" if visit.ratings.has_users else "Build a basket"
            st.button(label, icon=":material/person_add:", type="primary", on_click=become, args=(None,))
        with st.container(key="ask"):
            ask.box(visit)
        handover.menu(visit)


def the_list(visit: Visit) -> None:
    """The picture that joins likes to the list, and a card for each item. A click on either opens Why."""

    def draw() -> tuple[str, str]:
        moves = comparison.move_marks(visit.change) if visit.is_edited else {}
        marks = {item_id: words for item_id, (_, words) in moves.items()}
        picture = overview.overview(visit.offer, visit.name, marks)
        return picture, cards.macros.shelves(*cards.of_shelves(visit.offer, marks))

    picture, shelves = visit.remember("drawn_list", (visit.signature, visit.original.key), draw)
    if picture:
        _open_why(clickable.show(picture, "overview"))
    _open_why(clickable.show(shelves, "shelves"))


def _open_why(click: clickable.Click | None) -> None:
    if click:
        link.put(item=click.get("item"))  # first, since another item makes the link forget the part
        shell.go_to("why", part=click.get("part"), why_view=None)


def footer(visit: Visit) -> None:
    """Show more, where there may be more, the way back, and what drives the lists of this data."""
    with st.container(horizontal=True, vertical_alignment="center"):
        if visit.n != USUAL_LIST:
            st.button("Show ten", type="tertiary", on_click=link.put, kwargs={"n": None})
        if visit.n < LONGEST_LIST and any(len(shelf.items) == visit.n for shelf in visit.offer.shelves):
            longer = min(visit.n + USUAL_LIST, LONGEST_LIST)
            st.button("Show more", type="tertiary", on_click=link.put, kwargs={"n": longer})
        if drivers := visit.model.describe_drivers():
            widgets.text(drivers, muted=True)
