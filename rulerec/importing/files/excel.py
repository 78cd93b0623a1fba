"""Excel workbooks, through calamine."""

import io
import re
import zipfile

import numpy as np
import pandas as pd
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from rulerec.core.errors import DataError
from rulerec.importing import limits
from rulerec.importing.cells import cell_text
from rulerec.importing.files.table import FrameTable, Table

_CELL = re.compile(rb"""\sr=["']([A-Za-z]{1,7})([0-9]{1,10})["'][^>/]*>""")  # not <c/>, which has no value
_SHARED = re.compile(rb"""t=["']s["'][^>]*>\s*<(?:\w+:)?v>([0-9]{1,9})<""")


def open_sheets(name: str, data: bytes) -> dict[str, Table]:
    """Each sheet by its title."""
    if data.startswith(b"PK"):
        _check_size(name, zipfile.ZipFile(io.BytesIO(data)))
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = [about.name for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
        sheets = {title: book.get_sheet_by_name(title, load_merged_cells=False) for title in titles}
    except (MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        way_out = "Save it again as .xlsx or CSV."
        raise DataError(f"{name} is damaged or locked by a password ({error}). {way_out}") from error
    return {title: _as_table(name, title, sheet) for title, sheet in sheets.items()}


def _as_table(name: str, title: str, sheet: CalamineSheet) -> FrameTable:
    """Numbers stay numbers, so that no decimal mark is ever in doubt. Dates and flags become text."""
    rows = sheet.iter_rows() if sheet.height else iter([])  # from the first row, but the first used column
    cells = [[cell if isinstance(cell, float) else cell_text(cell) for cell in row] for row in rows]
    lines = np.arange(1, len(cells) + 1, dtype=np.int32)
    return FrameTable(name, f"Excel sheet {title!r}", pd.DataFrame(cells, dtype=object), lines)


def _check_size(name: str, archive: zipfile.ZipFile) -> None:
    """Calamine fills each sheet's whole rectangle and copies shared text, and aborts if memory runs out."""
    limits.UNPACKED_BYTES.check(sum(part.file_size for part in archive.infolist()), name)
    shared = b"".join(archive.read(part) for part in archive.namelist() if "sharedstrings." in part.lower())
    lengths = np.diff([0, *(end.end() for end in re.finditer(rb"</(?:\w+:)?si>", shared)), len(shared)])
    cells = text = 0
    for part in archive.namelist():
        xml = archive.read(part) if "worksheets/" in part.lower() else b""
        columns, height = set(), 0
        for cell in _CELL.finditer(xml):
            columns.add(cell[1].upper())
            height = max(height, int(cell[2]))
        cells += height * max(map(_column_number, columns), default=0)
        used = np.fromiter((int(index[1]) for index in _SHARED.finditer(xml)), int)
        text += lengths.take(used, mode="clip").sum()
        limits.SHEET_CELLS.check(cells, name)
        limits.UNPACKED_BYTES.check(text, name)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
