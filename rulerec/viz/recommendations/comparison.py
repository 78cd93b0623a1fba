"""Pieces of HTML that set lists side by side, or one list beside what it was."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import pandas as pd
from markupsafe import Markup

from rulerec.core.arrays import Id
from rulerec.data.ratings import Ratings
from rulerec.explain.changes import Change
from rulerec.models.offer import SHELVES
from rulerec.viz.fragments import TEMPLATES, item_link

macros: Any = TEMPLATES.get_template("comparison.html").module

_MOVES = {
    "new": ("green", "★ new"),
    "gone": ("red", "✕ gone, was {}"),
    "up": ("gray", "▲ was {}"),
    "down": ("gray", "▼ was {}"),
    "same": ("", ""),
}
_OUTCOMES = {"hit": ("green", "✓ hit"), "disliked": ("red", "✗ not a like"), "unknown": ("gray", "unknown")}


def ranked(rows: pd.DataFrame, n_lists: int, ratings: Ratings) -> str:
    """One model's rows of `rr.compare`, each marked by how many lists hold it."""
    marks = [_mark(listed_by, lists, n_lists) for listed_by, lists in rows[["listed_by", "lists"]].to_numpy()]
    return _by_shelf(rows, rows["rank"].tolist(), marks, ratings)


def _by_shelf(rows: pd.DataFrame, ranks: Sequence, marks: Sequence[tuple[str, str]], ratings: Ratings) -> str:
    """The rows' items with these ranks and marks, under the title of their shelf if there are repeats."""
    kinds = rows["new_or_again"].tolist() if "new_or_again" in rows else ["new"] * len(rows)
    lines = defaultdict(list)
    for kind, item_id, rank, mark in zip(kinds, rows["item_id"], ranks, marks, strict=True):
        lines[kind].append((rank, item_link(item_id, ratings.label(item_id)), *mark))
    if "again" not in lines:
        return macros.ranked(lines["new"])
    return Markup().join(
        macros.ranked(lines[kind], title) for kind, title in SHELVES.items() if kind in lines
    )


def _mark(listed_by: str, lists: int, n_lists: int) -> tuple[str, str]:
    if listed_by == "rule":
        return "purple", "your rule"
    if listed_by == "fallback":
        return "", "popular"
    if lists == n_lists:
        return "green", "on both" if n_lists == 2 else "on all"
    return ("orange", "only here") if lists == 1 else ("gray", f"on {lists} lists")


def judged(rows: pd.DataFrame, with_ratings: bool) -> str:
    """The listed rows of `rr.hits_and_misses`, each marked by its outcome."""
    lines = []
    for row in rows.itertuples():
        tone, note = _OUTCOMES[row.outcome]
        rated = f", rated {row.rating:g}" if with_ratings and row.outcome != "unknown" else ""
        lines.append((row.rank, item_link(row.item_id, row.title), tone, note + rated))
    return macros.ranked(lines)


def move_marks(change: Change) -> dict[Id, tuple[str, str]]:
    """By id, the tone and the words that mark each item's move."""
    rows = change.items[["item_id", "move", "rank_before"]].to_numpy()
    return {item_id: (_MOVES[move][0], _MOVES[move][1].format(before)) for item_id, move, before in rows}


def moved(change: Change) -> str:
    """The list after a change, each item marked by its move, and then the items that left it."""
    ranks = [
        "–" if move == "gone" else rank for move, rank in change.items[["move", "rank_after"]].to_numpy()
    ]
    return _by_shelf(change.items, ranks, list(move_marks(change).values()), change.after.profile.ratings)
