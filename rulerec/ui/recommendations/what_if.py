"""The panels in which a visitor edits a profile: what-if, and their own picks."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import user_name
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit, add_edits, edits, like, set_picks
from rulerec.ui.common import clickable, pickers, widgets
from rulerec.ui.common.shown_list import Shelf
from rulerec.viz.fragments import macros
from rulerec.viz.frames import records
from rulerec.viz.theme import shorten

_MOVES = {"new": "★ new", "gone": "✕ gone", "up": "▲ up", "down": "▼ down", "same": ""}
_STARTERS = 5
_CHIP_LENGTH = 35
_TO_TAKE_BACK = 3


def moves(visit: Visit, shelf: Shelf) -> dict[Id, str]:
    """A mark for each item that the edits moved on a shelf."""
    if not visit.is_edited:
        return {}
    items = _change(visit, shelf.model).items
    marks = {}
    for item_id, move, before, after in records(items, "item_id", "move", "rank_before", "rank_after"):
        marks[item_id] = f"{_MOVES[move]} {abs(before - after)}" if move in ("up", "down") else _MOVES[move]
    return marks


def _change(visit: Visit, model: rr.Recommender) -> rr.Change:
    """What the edits did to a model's list. Several parts of the page ask."""
    compare = partial(model.what_if, visit.profile, visit.n, before=visit.original)
    name = "change" if model is visit.model else "change without repeats"
    return visit.remember(name, (visit.signature, visit.original.key), compare)


def editor(visit: Visit, shelves: Sequence[Shelf]) -> None:
    """Two searches: one takes a rating back, and one adds a rating."""
    ratings, profile = visit.ratings, visit.profile
    take, add = st.columns(2)
    with take:
        pickers.item_search(
            ratings,
            "take_search",
            "Had you not rated…" if ratings.kind == "ratings" else "Without…",
            "Take back",
            lambda item_id: add_edits((item_id, None)),
            suggestions=_weightiest_likes(profile, shelves),
            among=profile.items,
        )
    with add:
        rating, label = _rating_to_add(ratings)
        pickers.item_search(
            ratings, "rate_search", label, "Add", lambda item_id: add_edits((item_id, rating))
        )


def _weightiest_likes(profile: rr.Profile, shelves: Sequence[Shelf]) -> list[Id]:
    """The likes that add most to the list, since taking those back shows most."""
    added = dict.fromkeys(profile.likes, 0.0)
    for shelf in shelves:
        for why in shelf.explanations:
            for source in why.sources():
                if source.item_id in added:
                    added[source.item_id] += source.contribution
    return sorted(added, key=lambda item_id: -added[item_id])[:_TO_TAKE_BACK]


def _rating_to_add(ratings: rr.Ratings) -> tuple[float, str]:
    """Draw the choice of a rating, if the data has a scale. Returns it, and the label of the search below."""
    low, high = ratings.scale
    if ratings.kind == "binary":
        return float(st.toggle("As a like", True)), "With…"
    if ratings.kind != "ratings" or low == high:
        return high, "With…"
    round_steps = [step for step in (1.0, 0.5) if low % step == high % step == 0]
    step = round_steps[0] if round_steps else (high - low) / 100
    label = "Had you given this rating…"
    rating = st.slider(label, low, high, high, step, format="%g", key=f"rating_{low}_{high}")
    return rating, "…to this item"


def outcome(visit: Visit, shelves: Sequence[Shelf]) -> None:
    """The edits, and what they pushed off the shelves. The cards mark the other moves."""
    ratings = visit.ratings
    shown = [macros.chips([_edit_in_words(ratings, *edit) for edit in edits()], "green", "What if")]
    gone = [f"✕ {ratings.label(item_id)}" for item_id in _gone(visit, shelves)]
    if gone:
        shown.append(macros.chips(gone, "red", "Left the list"))
    with st.container(horizontal=True, vertical_alignment="center"):
        widgets.html(*shown)
        st.button("Undo", icon=":material/undo:", on_click=lambda: link.put(edit=link.texts("edit")[:-1]))
        st.button("Reset", on_click=link.put, kwargs={"edit": None})


def _gone(visit: Visit, shelves: Sequence[Shelf]) -> list[Id]:
    """The items that were on some shelf before the edits, and are on none now."""
    gone, staying = [], set()
    for shelf in shelves:
        for item_id, move in records(_change(visit, shelf.model).items, "item_id", "move"):
            if move == "gone":
                gone.append(item_id)
            else:
                staying.add(item_id)
    return [item_id for item_id in dict.fromkeys(gone) if item_id not in staying]


def _edit_in_words(ratings: rr.Ratings, item_id: Id, rating: float | None) -> str:
    if rating is None:
        return f"Without {ratings.label(item_id)}"
    if ratings.kind == "likes":
        return f"With {ratings.label(item_id)}"
    return f"Rated {rating:g}: {ratings.label(item_id)}"


def before_and_after(visit: Visit) -> None:
    """The list, the neighbors or the rules, with their numbers before and after the edits."""
    change = _change(visit, visit.model)
    widgets.subheading("Before and after", str(change))
    view = widgets.views("change_view", {"items": "The list", "neighbors": "Neighbors", "rules": "Rules"})
    frame: pd.DataFrame = getattr(change, view)
    if frame.empty:
        widgets.text(f"This method has no {view} for {visit.name}.", muted=True)
        return
    if view == "neighbors":
        frame = frame.assign(title=[user_name(user_id, visit.ratings) for user_id in frame["user_id"]])

    config: dict[str, Any] = {
        "title": "Who" if view == "neighbors" else "Item",
        "rule": "Rule from",
        "move": "Move",
    }
    for column in frame:
        if column.endswith(("_before", "_after")):
            title = column.replace("_", " ").capitalize()
            config[column] = st.column_config.NumberColumn(title, format=None if "rank" in column else "%.3f")
    shown = frame.assign(move=frame["move"].map(_MOVES))[[column for column in config if column in frame]]
    widgets.table(shown, f"The {view} before and after the edits", rows=12, column_config=config)


def picks(visit: Visit) -> None:
    """Try it yourself: a search, the picks so far, and some well-known items to start from."""
    ratings, chosen = visit.ratings, link.texts("pick")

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
    search, chips = st.columns([1, 2], gap="medium")
    with search:
        pickers.item_search(ratings, "pick_search", label, "Add", like)
    with chips:
        starters = rr.starters(visit.original, _STARTERS)["item_id"].tolist()
        clickable.show(macros.picks(_named(ratings, chosen), _named(ratings, starters)), "picks", toggle)


def _named(ratings: rr.Ratings, item_ids: Sequence[Id]) -> list[tuple[str, str]]:
    return [(str(item_id), shorten(ratings.label(item_id), _CHIP_LENGTH)) for item_id in item_ids]
