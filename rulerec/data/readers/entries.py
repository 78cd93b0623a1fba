"""What every shape comes down to: a user and an item for each entry, and the line it stood on."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.errors import DataError
from rulerec.data.readers import limits
from rulerec.data.readers.cells import Column, all_match, flags
from rulerec.data.readers.options import NONE, Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table
from rulerec.data.summary import ImportSummary

_HOW_MANY = "^[0-9]+ ?[x×] "
_ROUNDED = r"^[1-9][.,][0-9]{1,6}E\+(1[1-9]|[23][0-9])$"


@dataclass
class Entries:
    lines: Ints
    columns: dict[str, Column]  # user and item, and whatever else was read for each entry
    summary: ImportSummary
    numbers: dict[str, Floats] = field(default_factory=dict)  # rating and timestamp, where there are any
    items: pd.DataFrame | None = None

    def take(self, rows: Ints | Flags) -> None:
        self.lines = self.lines[rows]
        self.columns = {name: column.take(rows) for name, column in self.columns.items()}
        self.numbers = {name: values[rows] for name, values in self.numbers.items()}

    def drop(self, reason: str, which: Flags) -> None:
        """Leave out entries that are data, but cannot be used."""
        if which.any():
            self.summary.dropped[reason] = self.lines[which]
            self.take(~which)

    def skip(self, reason: str, which: Flags) -> None:
        """Leave out lines that are not data."""
        if which.any():
            self.summary.skip(reason, self.lines[which])
            self.take(~which)


def split_lists(table: Table, entries: Entries, options: Options, expected: bool) -> None:
    """Where a cell lists several items, make an entry of each. `expected`: the column's name says so."""
    codes, texts = entries.columns["item"]
    mark = options.split or _list_mark(table, texts, expected)
    if mark in (None, NONE):
        return
    # Also ['tea', 'jam'], as Python prints a list.
    bare = pc.replace_substring_regex(texts, r"""^[\[{]\s*['"]?(.*?)['"]?\s*[\]}]$""", r"\1")
    bare = pc.replace_substring_regex(bare, f"""['"]{re.escape(mark)} ?['"]""", mark.replace("\\", "\\\\"))
    sizes = pc.count_substring(bare, mark).to_numpy() + 1
    limits.BASKET_ITEMS.check(sizes.max(initial=0), f"A cell of {table.name}")
    limits.ROWS.check(sizes[codes].sum(), table.name)
    parts = Column.of(pc.split_pattern(bare, mark).flatten().dictionary_encode())
    if all_match(parts.texts, _HOW_MANY + "|^$"):
        parts = Column(parts.codes, pc.replace_substring_regex(parts.texts, _HOW_MANY, ""))
    rows, places = spread(sizes[codes])
    entries.take(rows)
    entries.columns["item"] = parts.take((np.cumsum(sizes) - sizes)[codes][rows] + places)
    entries.summary.unit = "entry"
    entries.summary.notes.append(f"A cell lists several items, separated by {mark!r}.")
    entries.drop("nothing between two separators", entries.columns["item"].among([""]))


def check_for_rounded_ids(table: Table, entries: Entries) -> None:
    """A spreadsheet writes long numbers like 4.00638E+12, and different ids become one."""
    for part in ("user", "item"):
        column = entries.columns[part]
        ids = column.texts.filter(pc.match_substring_regex(column.texts, _ROUNDED)).to_pylist()
        if ids and (count := int(column.among(ids).sum())):
            found = f"A spreadsheet has rounded {count:,} {part} ids, such as {ids[0]!r}"
            if count > len(entries.lines) / 20:
                raise DataError(f"{found}. Export {table.name} again with that column as text.")
            entries.summary.notes.append(f"{found}. Those stay as written.")


def spread(sizes: Ints) -> tuple[Ints, Ints]:
    """For rows of these sizes laid end to end: each element's row, and its place in that row."""
    rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
    starts = (np.cumsum(sizes) - sizes).astype(np.int32)
    return rows, np.arange(len(rows), dtype=np.int32) - starts[rows]


def _list_mark(table: Table, texts: pa.Array, expected: bool) -> str | None:
    sample = texts[:2000]
    if pc.any(pc.not_equal(sample, "")).as_py() and all_match(sample, r"""^(\[(['"].*['"])?\])?$"""):
        return ","
    for mark in "|;," + " " * expected:
        lists = sample.filter(flags(pc.match_substring(sample, mark))).to_pylist()
        if len(lists) < 0.3 * len(sample) or not lists:
            continue
        # Items recur from list to list. The halves of "Matrix, The" or "Shirt, blue" keep to their places.
        places = {
            (part.strip(" '\"[]{}"), min(at, 1))
            for text in sample.to_pylist()
            for at, part in enumerate(text.split(mark, 100))
        }
        parts = {part for part, _ in places}
        recur = sum(text.count(mark) + 1 for text in sample.to_pylist()) > len(
            {re.sub(_HOW_MANY, "", part) for part in parts}
        )
        if expected and (mark in "|;" or (mark == "," and recur)):
            return mark
        if (expected and mark == ",") or len(places) - len(parts) > len(parts) / 5:
            raise table.ask(
                f"Cells of {table.name} such as {quoted(lists[0])} hold {mark!r}. Is that a list?",
                "split",
                {"A list of items": {"split": mark}, "One item": {"split": NONE}},
            )
    return None
