"""Pieces of HTML that set lists side by side, or one list beside what it was."""

from typing import Any

import pandas as pd

from rulerec.core.wording import percent
from rulerec.explain.changes import Change
from rulerec.explain.explanation import Explanation
from rulerec.viz import parts
from rulerec.viz.fragments import TEMPLATES, item_link
from rulerec.viz.frames import records
from rulerec.viz.theme import GRAY

macros: Any = TEMPLATES.get_template("comparison.html").module

_SOURCES_SHOWN = 4
_MOVES = {
    "new": ("green", "★ new"),
    "gone": ("red", "✕ gone, was {}"),
    "up": ("gray", "▲ was {}"),
    "down": ("gray", "▼ was {}"),
    "same": ("", ""),
}
_OUTCOMES = {"hit": ("green", "✓ hit"), "disliked": ("red", "✗ not a like"), "unknown": ("gray", "unknown")}


def ranked(rows: pd.DataFrame, n_lists: int) -> str:
    """One model's rows of `rr.compare`, each marked by how many lists hold it."""
    lines = []
    for rank, item_id, title, listed_by, lists in records(
        rows, "rank", "item_id", "title", "listed_by", "lists"
    ):
        lines.append((rank, item_link(item_id, title), *_mark(listed_by, lists, n_lists)))
    return macros.ranked(lines)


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


def moved(change: Change) -> str:
    """The list after a change, each item marked by its move, and then the items that left it."""
    lines = []
    for row in change.items.itertuples():
        tone, note = _MOVES[row.move]
        rank = "–" if row.move == "gone" else row.rank_after
        lines.append((rank, item_link(row.item_id, row.title), tone, note.format(row.rank_before)))
    return macros.ranked(lines)


def sources(why: Explanation) -> str:
    """The largest sources of a score and the rest, as shares that add up to it."""
    by_size = sorted(why.sources(), key=lambda source: -abs(source.contribution))
    n_shown = parts.n_shown(len(by_size), _SOURCES_SHOWN)
    shown, others = parts.parts_of(why, by_size[:n_shown]), by_size[n_shown:]
    rows = [(part.name, part.share, part.color) for part in sorted(shown, key=lambda part: -part.share)]
    if others:
        rest = sum(source.contribution for source in others) / parts.whole(why)
        rows.append((f"{len(others):,} others", rest, GRAY))
    longest = max([1, *(abs(share) for _, share, _ in rows)])
    return macros.sources(
        [(name, percent(share), abs(share) / longest, color) for name, share, color in rows]
    )
