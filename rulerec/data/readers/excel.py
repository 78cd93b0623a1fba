"""Excel workbooks, through calamine."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from python_calamine import CalamineWorkbook, SheetTypeEnum

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.data.readers import limits, names
from rulerec.data.readers.table import Rows, Table

_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>/]*>""")  # not <c/>, which has no value
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<""")
_BLOCK = 1 << 22


class SheetTable(Table):
    def __init__(self, name: str, workbook: CalamineWorkbook, sheet: str) -> None:
        super().__init__(name, f"Excel sheet {sheet!r}")
        self._sheet = workbook.get_sheet_by_name(sheet, load_merged_cells=False)

    def rows(self, start: int = 0) -> Rows:
        if not self._sheet.height:
            return
        # iter_rows starts at the sheet's first row, but at the first column that is used.
        for line, row in enumerate(self._sheet.iter_rows(), 1):
            if line >= start:
                yield line, [cell if type(cell) is str else _text(cell) for cell in row]


def open_sheet(name: str, data: bytes, sheet: str | None, for_items: bool) -> Table:
    """The named sheet, or else the only one that can be meant."""
    with _refusing_damage(name):
        if data.startswith(b"PK"):
            _check_size(name, zipfile.ZipFile(io.BytesIO(data)))
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheets = [about.name for about in workbook.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        if sheet is not None:
            if sheet not in sheets:
                raise SettingError(f"{name} has no sheet {sheet!r}. Set sheet to one of {sheets}.")
            return SheetTable(name, workbook, sheet)
        tables = {title: SheetTable(name, workbook, title) for title in sheets}
    heads = {title: head for title, table in tables.items() if (head := table.head(most=30))}
    if not heads:
        raise DataError(f"{name} is empty. Export the data again.")
    named = [title for title in heads if any(names.names_user_and_item(row.cells) for row in heads[title])]
    tabular = [title for title in heads if sum(len(row.cells) > 1 for row in heads[title]) > 1] or list(heads)
    if for_items:
        listing = [title for title in tabular if any(map(names.has_role, heads[title][0].cells))]
        return tables[min(listing or tabular, key=lambda title: title in named)]
    if len(likely := named or tabular) == 1:
        return tables[likely[0]]
    choices = {title: {"sheet": title} for title in heads}
    raise tables[likely[0]].ask(f"{name} has several sheets. Which one holds the data?", "sheet", choices)


def _text(cell: Any) -> str:
    return str(int(cell)) if type(cell) is float and cell.is_integer() else str(cell)


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except (RulerecError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        raise DataError(
            f"{name} is damaged or locked by a password ({error}). Save it again as .xlsx or CSV."
        ) from error


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    """calamine fills each sheet's whole rectangle and copies shared text, and aborts if memory runs out."""
    parts = archive.namelist()
    limits.UNPACKED_BYTES.check(sum(part.file_size for part in archive.infolist()), name)
    lengths = [0]
    for part in parts:
        if part.lower().endswith("sharedstrings.xml"):
            for block in _blocks(archive, part):
                first, *others = map(len, re.split(rb"</(?:\w+:)?si>", block))
                lengths[-1] += first
                lengths += others
    shared, text, total = np.array(lengths), 0, 0
    for part in parts:
        width = height = 0
        for block in _blocks(archive, part) if "worksheets/" in part.lower() else ():
            if found := _CELL.findall(block):
                letters, digits = map(set, zip(*found, strict=True))
                width = max(width, *map(_column_number, letters))
                height = max(height, *map(int, digits))
            limits.SHEET_CELLS.check(total + width * height, name)
            text += shared.take([int(at) for at in _SHARED.findall(block)] or [-1], mode="clip").sum()
            limits.UNPACKED_BYTES.check(text, name)
        total += width * height


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Blocks that end between rows or shared texts, where they can."""
    with archive.open(part) as stream:
        rest = b""
        while block := stream.read(_BLOCK):
            cut = max(block.rfind(b"row>") + 4, block.rfind(b"si>") + 3)
            yield rest + block[: cut if cut > 3 else None]
            rest = block[cut:] if cut > 3 else b""
        yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))
