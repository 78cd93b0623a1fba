"""What every shape comes down to: a user and an item for each entry, and the line it stood on."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.errors import DataError
from rulerec.data.matrix import all_but, by_first_reason
from rulerec.data.summary import ImportSummary
from rulerec.data.words import Who
from rulerec.importing import limits, names
from rulerec.importing.body import Body
from rulerec.importing.cells import Column, ItemList, matches
from rulerec.importing.options import NONE, Reading
from rulerec.importing.questions import AmbiguousFileError, listed, quoted

BRACKETS = r"""^[\[{]* *['"]?|['"]? *[\]}]*$"""  # of ['tea', 'jam'] or {tea,jam}, as Python and R print them
_HOW_MANY = "^[0-9]+ ?[x×] "  # as in "2× Tea"


@dataclass
class Entries:
    """Arrays that line up, with an element for each entry."""

    lines: Ints  # 0 for an entry that has no line of its own, as a later cancellation has none
    columns: dict[str, Column]  # the user, the item and perhaps the order
    numbers: dict[str, Floats] = field(default_factory=dict)  # any that `Rows` can carry
    groups: dict[str, Column] = field(default_factory=dict)  # the columns to compare by
    who: Who = "users"
    currency: str | None = None
    items: pd.DataFrame | None = None  # titles and attributes that the table itself gives
    summary: ImportSummary = field(default_factory=lambda: ImportSummary(0))

    def take(self, which: Ints | Flags) -> None:
        """Keep some of the entries."""
        self.lines = self.lines[which]
        self.columns = {name: column.take(which) for name, column in self.columns.items()}
        self.groups = {name: column.take(which) for name, column in self.groups.items()}
        self.numbers = {name: values[which] for name, values in self.numbers.items()}

    def drop(self, reasons: dict[str, Flags]) -> None:
        """Leave out entries that are data, but cannot be used. Each is listed under its first reason."""
        dropped = by_first_reason(reasons)
        self.summary.dropped |= {reason: self.lines[rows] for reason, rows in dropped.items()}
        if dropped:
            self.take(all_but(dropped, len(self.lines)))

    def note(self, sentence: str) -> None:
        """Add a sentence to the summary."""
        self.summary.notes.append(sentence)

    def note_odd(self, sentence: str, flags: Flags) -> None:
        """Say what became of some entries, with how many they are and where the first is."""
        if flags.any():
            self.note(f"{sentence} ({flags.sum():,}, first on line {self.lines[flags.argmax()]:,}).")

    def account_for_columns(self, body: Body, uses: dict[int, str]) -> None:
        """Record what each column is used for. Those that hold anything and have no use are named."""
        shown = [at for at, name in enumerate(body.names) if name or uses.get(at) or body.examples(at)]
        self.summary.uses = [(body.title(index), uses.get(index, "")) for index in shown]
        if unused := [title for title, use in self.summary.uses if not use]:
            self.note(f"Not used: {listed(unused)}.")


def split_lists(body: Body, reading: Reading, entries: Entries) -> None:
    """Where a cell lists several items, make an entry of each."""
    codes, texts, typed = entries.columns["item"]
    if typed is not None and any(isinstance(cell, ItemList) for cell in typed):
        lists = [(cell or (None,)) if isinstance(cell, ItemList) else (cell,) for cell in typed]
        sizes = np.array([len(cell) for cell in lists])
        parts = Column.of(pd.Series([part for cell in lists for part in cell], dtype=object))
        if parts.matches(r"^\{'.*': ").any():
            raise DataError(f"{body.file} has lists of records for items. Save it with a row for each item.")
    else:
        mark = reading.split
        if mark is None or mark == NONE:
            return
        entries.note(f"A cell lists several items, separated by {mark!r}.")
        split = pc.split_pattern(texts, mark)
        sizes = split.value_lengths().to_numpy()
        parts = Column.of(split.flatten().to_pandas())
        if matches(texts, r"^[\[{].*[\]}]$").mean() >= 0.5:
            parts = parts.replaced(BRACKETS)
    limits.BASKET_ITEMS.check(sizes.max(initial=0), f"A cell of {body.file}")
    limits.ROWS.check(sizes[codes].sum(), body.file)
    if matches(parts.texts, _HOW_MANY + "|^$").all():
        parts = parts.replaced(_HOW_MANY)

    # Each entry is repeated for each part of its cell. `ends` are where those parts end, in `parts` and in all.
    rows = np.repeat(np.arange(len(codes)), sizes[codes])
    ends_in_parts, ends_in_all = np.cumsum(sizes)[codes], np.cumsum(sizes[codes])
    entries.take(rows)
    entries.columns["item"] = parts.take(np.arange(len(rows)) + (ends_in_parts - ends_in_all)[rows])
    entries.summary.unit = "entry"
    if len(rows) > len(codes):  # a price beside a list is that of all its items
        entries.numbers.pop("price", None)


def list_mark(body: Body, items: Column, column: int) -> str | None:
    """What separates the items that the cells of a column list, if they do."""
    if items.typed is not None and any(isinstance(cell, ItemList) for cell in items.typed):
        return None
    expected = names.names_a_list(body.name(column))
    cells = [text for text in items.texts[:: len(items.texts) // 2000 + 1].to_pylist() if text]
    if cells and all(re.fullmatch(r"""\[(['"].*['"])?\]""", cell) for cell in cells):
        return ","
    for mark in "|;, " if expected else "|;,":
        lists = [cell for cell in cells if mark in cell]
        if not lists or len(lists) < 0.3 * len(cells):
            continue
        recur, change_places = _compare_parts(cells, mark)
        if expected and (mark in "|;" or (mark == "," and recur)):
            return mark
        if (expected and mark == ",") or change_places:
            question = f"Cells of {body.file} such as {quoted(min(lists))} hold {mark!r}. Is that a list?"
            answers = {"A list of items": {"split": mark}, "One item": {"split": NONE}}
            raise AmbiguousFileError(question, "split", answers, column)
    return None


def _compare_parts(cells: list[str], mark: str) -> tuple[bool, bool]:
    """Whether parts recur, and also change places, as items do but the halves of "Matrix, The" do not."""
    parts = [
        (re.sub(_HOW_MANY, "", part.strip(" '\"[]{}")), place > 0)
        for cell in cells
        for place, part in enumerate(cell.split(mark, 100))
    ]
    n_distinct = len({part for part, _ in parts})
    return len(parts) > n_distinct, len(set(parts)) > 1.2 * n_distinct
