"""Pieces of HTML that set methods side by side."""

from typing import Any

import pandas as pd

from rulerec.explain.explanation import Explanation
from rulerec.viz import fragments
from rulerec.viz.theme import GRAY, KIND_COLORS, RED

macros: Any = fragments.TEMPLATES.get_template("comparison.html").module

_SOURCES_SHOWN = 4
_OUTCOMES = {"hit": ("green", "✓ hit"), "disliked": ("red", "✗ not a like"), "unknown": ("gray", "unknown")}


def ranked(rows: pd.DataFrame, n_lists: int) -> str:
    """One model's rows of `rr.compare`, each marked by how many lists hold it."""
    marks = {1: ("orange", "only here"), n_lists: ("green", "on both" if n_lists == 2 else "on all")}
    return macros.ranked(
        [
            (row.rank, row.title, *marks.get(row.lists, ("gray", f"on {row.lists}")))
            for row in rows.itertuples()
        ]
    )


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
    table = why.by_item()
    table = table.loc[table["contribution"].abs().sort_values(ascending=False, kind="stable").index]
    shown = len(table) if len(table) <= _SOURCES_SHOWN + 1 else _SOURCES_SHOWN
    parts = [(row.source, row.contribution, KIND_COLORS[row.kind]) for row in table[:shown].itertuples()]
    if len(rest := table[shown:]):
        parts.append((f"{len(rest):,} smaller reasons together", rest["contribution"].sum(), GRAY))
    longest = max(why.score, *(abs(value) for _, value, _ in parts))
    return macros.sources(
        [
            (name, value / why.score, abs(value) / longest, RED if value < 0 else color)
            for name, value, color in parts
        ]
    )
