"""Tables as an Excel workbook, in which text stays text and numbers keep every digit."""

import io
import math
from collections.abc import Iterator
from typing import Any, BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from rulerec.core.errors import DataError
from rulerec.export.columns import is_text, to_arrow

EXCEL_ROWS = 1_048_575  # below the row of column names
_EXCEL_COLUMNS = 16_384
_EXCEL_CHARACTERS = 32_767
_EXCEL_WHOLE_NUMBERS = 10**15  # larger ones would be rounded
_NUMBER_WIDTH, _WIDEST_COLUMN = 10, 60
_BLOCK_ROWS = 2048


class _Sheet(Worksheet):
    """A sheet that keeps finished rows as XML, at a fifth of the memory of their cells.

    XlsxWriter's own `constant_memory` would put them in a temporary file, and an upload must stay off the disk.
    """

    def __init__(self) -> None:
        super().__init__()
        self._finished = bytearray()

    def finish_rows(self) -> None:
        """Turn the rows that were written since the last call into XML. They cannot be written to again."""
        if self.table:
            self.fh, self.dim_rowmin = io.StringIO(), min(self.table)
            super()._write_rows()
            self._finished += self.fh.getvalue().encode()
            self.table.clear()
            self.dim_rowmin = 0

    def _write_rows(self) -> None:
        file = self.fh
        self.finish_rows()
        self.fh = file
        rows, self._finished = self._finished.decode(), bytearray()  # so that only one copy is held
        file.write(rows)


def write_excel(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    """Write the frames as one sheet, or refuse them if a sheet cannot hold them whole."""
    table = _one_table(frames)
    # Built in memory: given the file, XlsxWriter would turn a full disk into an error of its own.
    content = io.BytesIO()
    book = xlsxwriter.Workbook(content, {"in_memory": True, "use_zip64": True})
    sheet = book.add_worksheet(worksheet_class=_Sheet)
    sheet.freeze_panes(1, 0)
    bold = book.add_format({"bold": True})
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        sheet.set_column(place, place, _width(name, column))
        _write_text(sheet, 0, place, name, bold)
    for start in range(0, table.num_rows, _BLOCK_ROWS):
        for place, column in enumerate(table.slice(start, _BLOCK_ROWS).columns):
            for row, value in enumerate(column.to_pylist(), start + 1):
                if value is not None:
                    _write_cell(sheet, row, place, value)
        sheet.finish_rows()
    book.close()
    file.write(content.getbuffer())


def _one_table(frames: Iterator[pd.DataFrame]) -> pa.Table:
    """Join the frames, and stop as soon as they outgrow a sheet."""
    tables = []
    rows = 0
    for frame in frames:
        rows += len(frame)
        if rows > EXCEL_ROWS or frame.shape[1] > _EXCEL_COLUMNS:
            raise DataError(
                f"This table is too large for an Excel sheet, which holds {EXCEL_ROWS:,} rows and "
                f"{_EXCEL_COLUMNS:,} columns. Choose CSV or Parquet."
            )
        tables.append(to_arrow(frame, lists=False))
    return pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]


def _width(name: str, column: pa.ChunkedArray) -> int:
    """How wide to show a column, in characters. Text that Excel would cut is refused."""
    longest = _NUMBER_WIDTH
    if is_text(column):
        longest = pc.max(pc.utf8_length(column)).as_py() or 0
    if longest > _EXCEL_CHARACTERS:
        raise DataError(
            f"A cell of {name!r} has {longest:,} characters, and Excel holds {_EXCEL_CHARACTERS:,}. "
            "Choose CSV or Parquet."
        )
    return min(max(longest, len(name)) + 2, _WIDEST_COLUMN)


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits, and a float needs 17 to read back equal."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def _write_cell(sheet: Any, row: int, place: int, value: object) -> None:
    """Write a number as a number if Excel can hold it exactly, and anything else as text."""
    if isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(row, place, _AllDigits(value))
    elif isinstance(value, int) and abs(value) < _EXCEL_WHOLE_NUMBERS:
        sheet.write_number(row, place, value)
    else:
        _write_text(sheet, row, place, str(value))


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    """Write text that is never taken for a formula, a link or markup."""
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)
