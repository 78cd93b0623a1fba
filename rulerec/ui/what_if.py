"""The panels in which a visitor edits a profile: what-if, and their own picks."""

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import user_name
from rulerec.ui import link, pickers, widgets
from rulerec.ui.visit import Visit, add_edits, edits
from rulerec.viz.fragments import macros

_MOVES = {"new": "★ new", "gone": "✕ gone", "up": "▲ up", "down": "▼ down", "same": ""}
_SUGGESTIONS = 6


def moves(change: rr.Change) -> list[str]:
    """A mark for each item of the new list."""
    listed = change.items[change.items["move"] != "gone"]
    steps = (listed["rank_before"] - listed["rank_after"]).abs()
    return [
        f"{_MOVES[move]} {step}" if move in ("up", "down") else _MOVES[move]
        for move, step in zip(listed["move"], steps, strict=True)
    ]


def editor(visit: Visit) -> None:
    ratings, profile = visit.ratings, visit.profile
    take, add = st.columns(2)
    with take:
        favorites = ratings.item_ids[
            profile.liked[ratings.like_counts[profile.liked].argsort()[::-1][:4]]
        ].tolist()
        pickers.item_search(
            ratings,
            "take_search",
            "Had you not rated…",
            "Take back",
            lambda item: add_edits((item, None)),
            suggestions=favorites,
            among=profile.items,
        )
    with add:
        low, high = ratings.scale
        rating = high
        graded = ratings.kind == "ratings" and low < high
        if graded:
            step = next((step for step in (1.0, 0.5) if low % step == high % step == 0), (high - low) / 100)
            rating = st.slider(
                "Had you given this rating…", low, high, high, step, format="%g", key=f"rating_{low}_{high}"
            )
        elif ratings.kind == "binary":
            rating = float(st.toggle("As a like", True))
        label = "…to this item" if graded else "Had you chosen…"
        pickers.item_search(ratings, "rate_search", label, "Add", lambda item: add_edits((item, rating)))


def outcome(visit: Visit, change: rr.Change) -> None:
    """The edits, and what they pushed off the list. The cards mark the other moves."""
    ratings, gone = visit.ratings, change.items.loc[change.items["move"] == "gone", "item_id"]
    with st.container(horizontal=True, vertical_alignment="center"):
        words = [
            f"{'Without' if value is None else f'Rated {value:g}:'} {ratings.label(item)}"
            for item, value in edits()
        ]
        left = (
            macros.chips([f"✕ {ratings.label(item)}" for item in gone], "red", "Left the list")
            if len(gone)
            else ""
        )
        widgets.html(macros.chips(words, "green", "What if"), left)
        st.button("Undo", icon=":material/undo:", on_click=lambda: link.put(edit=link.texts("edit")[:-1]))
        st.button("Reset", on_click=link.put, kwargs={"edit": None})


def before_and_after(change: rr.Change) -> None:
    widgets.subheading("Before and after", str(change))
    view = widgets.views("change_view", {"items": "The list", "neighbors": "Neighbors", "rules": "Rules"})
    frame: pd.DataFrame = getattr(change, view)
    if view == "neighbors":
        frame = frame.assign(title=frame["user_id"].map(user_name))
    if frame.empty:
        widgets.text(f"This method has no {view} for this user.", muted=True)
        return
    numbers = [column for column in frame if column.endswith(("_before", "_after"))]
    shown = frame.assign(move=frame["move"].map(_MOVES))[
        ["title", *(["rule"] if view == "rules" else []), "move", *numbers]
    ]
    config = {"title": "Who" if view == "neighbors" else "Item", "rule": "If they like", "move": "Move"} | {
        column: st.column_config.NumberColumn(
            column.replace("_", " ").capitalize(), format=None if "rank" in column else "%.3f"
        )
        for column in numbers
    }
    widgets.table(shown, f"The {view} before and after the edits", rows=12, column_config=config)


def picks(visit: Visit) -> None:
    """Try it yourself."""
    ratings, chosen = visit.ratings, link.texts("pick")

    def add(item_id: Id) -> None:
        link.put(pick=list(dict.fromkeys([*chosen, str(item_id)])), edit=None)

    def keep() -> None:
        link.put(pick=st.session_state["own_picks"], edit=None)

    search, own = st.columns(2)
    with search:
        suggestions = rr.starters(visit.original, _SUGGESTIONS)["item_id"].tolist()
        pickers.item_search(
            ratings, "pick_search", "Pick a few you like", "Like", add, suggestions=suggestions
        )
    with own:
        st.session_state["own_picks"] = chosen
        st.multiselect(
            "Your picks",
            chosen,
            format_func=ratings.label,
            key="own_picks",
            on_change=keep,
            placeholder="None yet",
            wrap=True,
        )
