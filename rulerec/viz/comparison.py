"""Pieces of HTML that set methods side by side."""

from typing import Any

import pandas as pd

from rulerec.explain.explanation import Explanation
from rulerec.viz import fragments
from rulerec.viz.item_link import item_link

macros: Any = fragments.TEMPLATES.get_template("comparison.html").module

_SOURCES_SHOWN = 4
_OUTCOMES = {"hit": ("green", "✓ hit"), "disliked": ("red", "✗ not a like"), "unknown": ("gray", "unknown")}


def ranked(rows: pd.DataFrame, n_lists: int) -> str:
    """One model's rows of `rr.compare`, each marked by how many lists hold it."""
    lines = []
    for row in rows.itertuples():
        tone, note = _mark(row.listed_by, row.lists, n_lists)
        lines.append((row.rank, item_link(row.item_id, row.title), tone, note))
    return macros.ranked(lines)


def _mark(listed_by: str, lists: int, n_lists: int) -> tuple[str, str]:
    if listed_by == "rule":
        return "purple", "your rule"
    if listed_by == "fallback":
        return "", "popular"
    if lists == n_lists:
        return "green", "on both" if n_lists == 2 else "on all"
    return ("orange", "only here") if lists == 1 else ("gray", f"on {lists}")


def judged(rows: pd.DataFrame, with_ratings: bool) -> str:
    """The listed rows of `rr.hits_and_misses`, each marked by its outcome."""
    lines = []
    for row in rows.itertuples():
        tone, note = _OUTCOMES[row.outcome]
        rated = f", rated {row.rating:g}" if with_ratings and row.outcome != "unknown" else ""
        lines.append((row.rank, row.title, tone, note + rated))
    return macros.ranked(lines)


def sources(why: Explanation) -> str:
    """The largest sources of a score above 0 and the rest, as shares that add up to it."""
    parts = fragments.largest_parts(why.by_item(), "source", _SOURCES_SHOWN)
    longest = max(why.score, *(abs(value) for _, value, _ in parts))
    return macros.sources(
        [(name, value / why.score, abs(value) / longest, color) for name, value, color in parts]
    )
