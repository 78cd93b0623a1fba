"""Pieces of HTML that set methods side by side."""

from typing import Any

import pandas as pd

from rulerec.explain.explanation import Explanation
from rulerec.viz import fragments
from rulerec.viz.theme import GRAY, GREEN, KIND_COLORS, ORANGE, RED

macros: Any = fragments.TEMPLATES.get_template("comparison.html").module

_SOURCES_SHOWN = 4


def ranked(rows: pd.DataFrame, n_lists: int) -> str:
    """One model's rows of `rr.compare`, each marked by how many lists hold it."""
    return macros.ranked(rows.itertuples(), n_lists)


def legend(n_lists: int) -> str:
    shared = {"On both lists": GREEN} if n_lists == 2 else {"On all lists": GREEN, "On two": GRAY}
    keys = shared | {"On this list only": ORANGE}
    return fragments.macros.legend(
        {name: fragments.key_style(color, fill=0.3) for name, color in keys.items()}
    )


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
