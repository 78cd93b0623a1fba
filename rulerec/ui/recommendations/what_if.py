"""What the what-if edits did to a list, and the panel in which a visitor picks their own likes."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import user_name
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit, set_picks
from rulerec.ui.common import clickable, pickers, widgets
from rulerec.viz.fragments import macros
from rulerec.viz.theme import shorten

_STARTERS = 5
_CHIP_LENGTH = 35


def departures(visit: Visit) -> None:
    """What the edits pushed off the list. The cards mark the other moves."""
    items = visit.change.items
    if gone := items["item_id"][items["move"] == "gone"].tolist():
        widgets.chips([f"✕ {visit.ratings.label(item_id)}" for item_id in gone], "red", "Left the list")


def before_and_after(visit: Visit) -> None:
    """The list, the neighbors or the rules, with their numbers before and after the edits."""
    change = visit.change
    widgets.subheading("Before and after", str(change))
    view = widgets.views("change_view", {"items": "The list", "neighbors": "Neighbors", "rules": "Rules"})
    frame: pd.DataFrame = getattr(change, view)
    if frame.empty:
        widgets.text(f"This method has no {view} for {visit.name}.", muted=True)
        return
    if view == "neighbors":
        frame = frame.assign(title=[user_name(user_id, visit.ratings) for user_id in frame["user_id"]])
    else:
        frame = frame.assign(title=[visit.ratings.label(item_id) for item_id in frame["item_id"]])

    config: dict[str, Any] = {
        "title": "Who" if view == "neighbors" else "Item",
        "new_or_again": "New or again",
        "rule": "Rule from",
        "move": "Move",
    }
    for column in frame:
        if column.endswith(("_before", "_after")):
            title = column.replace("_", " ").capitalize()
            config[column] = st.column_config.NumberColumn(title, format=None if "rank" in column else "%.3f")
    shown = frame[[column for column in config if column in frame]]
    widgets.table(shown, f"The {view} before and after the edits", rows=12, column_config=config)


def picks(visit: Visit) -> None:
    """Try it yourself: a search, the picks so far, and some well-known items to start from."""
    ratings, chosen = visit.ratings, link.texts("pick")

    def like(item_id: Id) -> None:
        set_picks([*link.texts("pick"), item_id])

    def toggle(click: clickable.Click) -> None:
        if "add" in click:
            like(click["add"])
        else:
            set_picks([pick for pick in link.texts("pick") if pick != click.get("drop")])

    words = ratings.words
    if ratings.has_users:
        label = f"Pick a few {words.items} that you {words.to_like}"
    else:
        label = "Put a few items in the basket"
    search, chips = st.columns([1, 2], gap="medium", vertical_alignment="bottom")
    with search:
        pickers.item_picker(ratings, "pick_search", label, like)
    with chips:
        starters = rr.starters(visit.original, _STARTERS)["item_id"].tolist()
        clickable.show(macros.picks(_named(ratings, chosen), _named(ratings, starters)), "picks", toggle)


def _named(ratings: rr.Ratings, item_ids: Sequence[Id]) -> list[tuple[str, str]]:
    return [(str(item_id), shorten(ratings.label(item_id), _CHIP_LENGTH)) for item_id in item_ids]
