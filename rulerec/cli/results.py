"""Sends a result where --format and --output ask: whole for a program, or its main columns for a person."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable

import pandas as pd

import rulerec as rr
from rulerec.cli import terminal
from rulerec.cli.options import Output
from rulerec.export.columns import has_titles, holds_itemsets
from rulerec.export.tables import stream_table

ROWS_SHOWN = 20  # in a table for a person, unless they ask for more

_HEADINGS = {
    "antecedents": "if",
    "consequents": "then",
    "itemsets": "itemset",
    "titles": "items",
    "antecedent_count": "of",
    "lift_low": "at least",
    "neighbor_count": "neighbors",
}


def emit(
    frames: Iterable[pd.DataFrame],
    out: Output,
    readable: Callable[[pd.DataFrame], pd.DataFrame],
    *,
    streamed: bool = False,
) -> None:
    """Write the frames. `readable` makes a person's table of one, and `streamed` prints rows as they come."""
    if out.output:
        rr.write_table(frames, out.output, out.format)
        terminal.note(f"Wrote {out.output}.")
    elif out.format in ("csv", "json"):
        stream_table(frames, sys.stdout.buffer, out.format)
    else:
        terminal.print_table(map(readable, frames), streamed=streamed)


def tell(out: Output, *lines: str) -> None:
    """Print sentences beside a person's table. Beside a program's data they go to standard error."""
    for line in lines:
        if out.is_for_a_person:
            terminal.say(line)
        elif line:
            terminal.note(line)


def columns_in_words(ratings: rr.Ratings, *names: str) -> Callable[[pd.DataFrame], pd.DataFrame]:
    """A `readable` that keeps those of the columns that a frame has, with itemsets as titles and short headings."""
    idle = [] if has_titles(ratings) else ["title", "source_title"]  # they would repeat the ids

    def readable(frame: pd.DataFrame) -> pd.DataFrame:
        shown = {}
        for name in names:
            if name in frame and name not in idle:
                column = frame[name]
                heading = _HEADINGS.get(name, name.removesuffix("_id").replace("_", " "))
                shown[heading] = column.map(ratings.join_labels) if holds_itemsets(column) else column
        return pd.DataFrame(shown)

    return readable
