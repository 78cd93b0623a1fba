"""Choosing a user or an item. Long lists are searched on the server, as a browser stalls on them."""

from collections.abc import Callable, Sequence

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import Tastes
from rulerec.ui import widgets
from rulerec.ui.visit import Visit, become

_USERS_LISTED = 25
_ITEMS_LISTED = 6


def user_picker(visit: Visit) -> None:
    ratings, tastes, current = visit.ratings, Tastes.of(visit.ratings), visit.original.user
    key = f"user_search_{visit.dataset.key}"
    query = st.session_state.get(key, "").strip()
    few = ratings.n_users <= _USERS_LISTED
    offered = list(range(ratings.n_users)) if few else tastes.starters
    users = list(dict.fromkeys(offered if current is None or few else [current, *offered]))
    labels = {tastes.label(user): user for user in users}

    def choose() -> None:
        if (label := st.session_state["user_choice"]) in labels:
            become(ratings.user_ids[labels[label]])

    def choose_found(user_id: Id) -> None:
        st.session_state[key] = ""
        become(user_id)

    st.session_state["user_choice"] = None if current is None else tastes.label(current)
    about = "A few people with clear tastes. Search below for anyone else."
    st.selectbox(
        "User", labels, key="user_choice", on_change=choose, placeholder="You, by your own picks", help=about
    )
    if few:
        return
    hint = f"Search {ratings.n_users:,} users by taste or id"
    st.text_input(hint, key=key, type="search", live=True, placeholder=hint, label_visibility="collapsed")
    if query:
        found = tastes.find_users(query, _ITEMS_LISTED)
        _results(
            "user", [(ratings.user_ids[user], tastes.label(user)) for user in found], "Choose", choose_found
        )


def item_search(
    ratings: rr.Ratings,
    key: str,
    label: str,
    action: str,
    on_pick: Callable[[Id], None],
    *,
    suggestions: Sequence[Id] = (),
    among: Sequence[int] | np.ndarray | None = None,
) -> None:
    """A search box and its matches, each with a button. `suggestions` show while the box is empty."""

    def pick(item_id: Id) -> None:
        st.session_state[key] = ""
        on_pick(item_id)

    query = st.text_input(label, key=key, type="search", live=True, placeholder="Type a title").strip()
    if query:
        found = Tastes.of(ratings).find_items(query, _ITEMS_LISTED if among is None else ratings.n_items)
        found = found if among is None else found[np.isin(found, among)][:_ITEMS_LISTED]
        suggestions = ratings.item_ids[found].tolist()
    if query or suggestions:
        _results(key, [(item_id, ratings.label(item_id)) for item_id in suggestions], action, pick)


def _results(key: str, found: list[tuple[Id, str]], action: str, on_pick: Callable[[Id], None]) -> None:
    if not found:
        st.caption("Nothing matches. Try fewer words.")
    with st.container(gap="xsmall"):
        for found_id, label in found:
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                widgets.text(label, small=True)
                st.button(
                    action, key=f"{key}_result_{found_id}", on_click=on_pick, args=(found_id,), size="small"
                )
