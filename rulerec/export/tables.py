"""Any table of the library as CSV, Excel, Parquet or JSON, with every row and its text kept as text."""

import codecs
import csv
import io
import json
import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet
import xlsxwriter

from rulerec.core.checks import check_choice
from rulerec.core.errors import DataError, SettingError
from rulerec.core.files import FilePath, as_path, replacing
from rulerec.export.columns import holds_itemsets, plain_id, to_arrow

# A frame, or frames with the same columns, such as `model.recommend_chunks()`.
Frames: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]

MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "parquet": "application/vnd.apache.parquet",
    "json": "application/json",
}
EXCEL_ROWS = 1_048_575  # below the row of column names
_EXCEL_COLUMNS = 16_384
_EXCEL_CHARACTERS = 32_767
_EXCEL_WHOLE_NUMBERS = 10**15
_WIDEST_COLUMN = 60
# What a spreadsheet takes for a formula. Apostrophes count too, so that taking one off restores any text.
_FORMULA = r"^('*\s*[=+\-@])"


def table_bytes(frame: Frames, format: str) -> bytes:
    """The file for a download. `format` is "csv", "xlsx", "parquet" or "json". Nothing touches the disk."""
    check_choice("format", format, MEDIA_TYPES)
    file = io.BytesIO()
    _write_file(frame, file, format)
    return file.getvalue()


def write_table(frame: Frames, path: FilePath, format: str | None = None) -> None:
    """Write all rows, in the format that the file's suffix names. Several frames are written as they come."""
    format = format or _format_of(path)
    check_choice("format", format, MEDIA_TYPES)
    with replacing(path) as file:
        _write_file(frame, file, format)


def _format_of(path: FilePath) -> str:
    suffix = as_path(path).suffix.lower().removeprefix(".")
    if suffix not in MEDIA_TYPES:
        raise SettingError(f"Cannot tell the format of {path}. End it in .csv, .xlsx, .parquet or .json.")
    return suffix


def stream_table(frame: Frames, file: BinaryIO, format: str) -> None:
    """Write to an open file or a pipe."""
    _WRITERS[format](_frames(frame), file)


def _write_file(frame: Frames, file: BinaryIO, format: str) -> None:
    if format == "csv":
        file.write(codecs.BOM_UTF8)  # without it, Excel shows Amélie as AmÃ©lie
    stream_table(frame, file, format)


def _frames(given: Frames) -> Iterator[pd.DataFrame]:
    """Those with rows, since an empty column does not tell its type. If none has any, one for the names."""
    several = isinstance(given, Iterable) and not isinstance(given, pd.DataFrame)
    frame, names, any_rows = pd.DataFrame(), None, False
    for frame in given if several else [given]:
        if not isinstance(frame, pd.DataFrame):
            raise SettingError("Pass a DataFrame, such as model.rules(42) or itemsets.to_frame().")
        if keys := [name for name in frame.index.names if name is not None and name not in frame]:
            frame = frame.reset_index(keys)  # such as those of a groupby
        names = list(frame) if names is None else names
        if list(frame) != names:
            raise SettingError("These tables have different columns. Write each to a file of its own.")
        if len(frame):
            any_rows = True
            yield frame
    if not any_rows:
        yield frame


def _is_text(column: pa.ChunkedArray) -> bool:
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def _defused(texts: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(texts, _FORMULA, r"'\1", max_replacements=1)


def _write_csv(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    for place, frame in enumerate(frames):
        table = to_arrow(frame, lists=False)
        if place == 0:
            header = io.StringIO()
            names = _defused(pa.chunked_array([table.column_names], pa.string())).to_pylist()
            csv.writer(header, lineterminator="\n").writerow(names)
            file.write(header.getvalue().encode())
        safe = [_defused(column) if _is_text(column) else column for column in table.columns]
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pa.table(safe, names=table.column_names), file, options)


def _write_parquet(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    with ExitStack() as stack:
        writer = None
        for frame in frames:
            if frame.columns.has_duplicates:
                raise SettingError(
                    "Parquet needs a name of its own for each column. Rename them, or use CSV."
                )
            table = to_arrow(frame, lists=True)
            writer = writer or stack.enter_context(pyarrow.parquet.ParquetWriter(file, table.schema))
            writer.write_table(table.cast(writer.schema))


def _write_json(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    """One array, with a record on each line. JSON has no infinity, so that is null."""
    encode, before = json.JSONEncoder(ensure_ascii=False, default=plain_id).encode, "[\n"
    for frame in frames:
        columns = [_json_values(frame.iloc[:, [place]]) for place in range(frame.shape[1])]
        for row in zip(*columns, strict=True):
            file.write((before + encode(dict(zip(map(str, frame.columns), row, strict=True)))).encode())
            before = ",\n"
    file.write(b"[]\n" if before == "[\n" else b"\n]\n")


def _json_values(single: pd.DataFrame) -> list[Any]:
    values = to_arrow(single, lists=False).column(0).to_pylist()
    if holds_itemsets(single.iloc[:, 0]):
        return [json.loads(text) for text in values]
    return [None if isinstance(value, float) and math.isinf(value) else value for value in values]


def _write_excel(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    tables, rows = [], 0
    for frame in frames:
        rows += len(frame)
        if rows > EXCEL_ROWS or frame.shape[1] > _EXCEL_COLUMNS:
            raise DataError(
                f"This table is too large for an Excel sheet, which holds {EXCEL_ROWS:,} rows and "
                f"{_EXCEL_COLUMNS:,} columns. Choose CSV or Parquet."
            )
        tables.append(to_arrow(frame, lists=False))
    table = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
    book = xlsxwriter.Workbook(file, {"in_memory": True, "use_zip64": True})
    sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
    sheet.freeze_panes(1, 0)
    for place, (name, column) in enumerate(zip(table.column_names, table.columns, strict=True)):
        longest = (pc.max(pc.utf8_length(column)).as_py() or 0) if _is_text(column) else 10
        if longest > _EXCEL_CHARACTERS:
            raise DataError(
                f"A cell of {name!r} has {longest:,} characters, and Excel holds {_EXCEL_CHARACTERS:,}. "
                "Choose CSV or Parquet."
            )
        sheet.set_column(place, place, min(max(longest, len(name)) + 2, _WIDEST_COLUMN))
        _write_text(sheet, 0, place, name, bold)
        for row, value in enumerate(column.to_pylist(), 1):
            if value is not None:
                _write_cell(sheet, row, place, value)
    book.close()


class _AllDigits(float):
    """XlsxWriter formats a number to 16 digits, and a float needs 17 to read back equal."""

    def __format__(self, spec: str) -> str:
        return float.__repr__(self)


def _write_cell(sheet: Any, row: int, place: int, value: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, place, value)
    elif isinstance(value, float) and math.isfinite(value):
        sheet.write_number(row, place, _AllDigits(value))
    elif isinstance(value, int) and abs(value) < _EXCEL_WHOLE_NUMBERS:
        sheet.write_number(row, place, value)
    else:
        _write_text(sheet, row, place, str(value))


def _write_text(sheet: Any, row: int, place: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy this into the file as XML
        sheet.write_rich_string(row, place, text[0], text[1], text[2:], *style)
    else:
        sheet.write_string(row, place, text, *style)


_WRITERS: dict[str, Callable[[Iterator[pd.DataFrame], BinaryIO], None]] = {
    "csv": _write_csv,
    "xlsx": _write_excel,
    "parquet": _write_parquet,
    "json": _write_json,
}
