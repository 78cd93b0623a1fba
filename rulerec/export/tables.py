"""Any table of the library as CSV, Excel, Parquet or JSON, with every row and its text kept as text."""

import codecs
import csv
import io
import json
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any, BinaryIO, TypeAlias

import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from rulerec.core.checks import check_choice
from rulerec.core.errors import SettingError
from rulerec.core.files import FilePath, as_path, replacing
from rulerec.export.columns import holds_itemsets, is_text, plain_id, to_arrow
from rulerec.export.excel import write_excel
from rulerec.export.formulas import guarded

# A frame, or frames with the same columns, such as `model.recommend_chunks()`.
Frames: TypeAlias = pd.DataFrame | Iterable[pd.DataFrame]

FORMATS = ("csv", "xlsx", "parquet", "json")


def write_table(frame: Frames, path: FilePath, format: str | None = None) -> None:
    """Write all rows of a table to a file. After a failure, an earlier file of that name is as it was.

    Several tables with the same columns are written as they come. `format` is "csv", "xlsx", "parquet" or "json";
    by default, the one that the file's suffix names.
    """
    suffix = as_path(path).suffix.lower().removeprefix(".")
    if not format and suffix not in FORMATS:
        raise SettingError(f"Cannot tell the format of {path}. End it in .csv, .xlsx, .parquet or .json.")
    with replacing(path) as file:
        stream_table(frame, file, format or suffix, is_file=file.seekable())


def table_bytes(frame: Frames, format: str) -> bytes:
    """What `write_table` writes, for a download. Nothing touches the disk."""
    file = io.BytesIO()
    stream_table(frame, file, format, is_file=True)
    return file.getvalue()


def stream_table(frame: Frames, stream: BinaryIO, format: str, *, is_file: bool = False) -> None:
    """Write to an open file or a pipe. Only in a file does CSV start with a byte-order mark."""
    check_choice("format", format, FORMATS)
    if format == "csv" and is_file:
        stream.write(codecs.BOM_UTF8)  # without it, Excel shows Amélie as AmÃ©lie
    writers = {"csv": _write_csv, "xlsx": write_excel, "parquet": _write_parquet, "json": _write_json}
    writers[format](_frames(frame), stream)


def _frames(given: Frames) -> Iterator[pd.DataFrame]:
    """The frames that have rows, since an empty column does not tell its type.

    If none has any, one empty frame comes, for the names of the columns.
    """
    is_several = isinstance(given, Iterable) and not isinstance(given, pd.DataFrame)
    frame = pd.DataFrame()
    names = None
    any_rows = False
    for part in given if is_several else [given]:
        frame = _with_named_index(part)
        if names is None:
            names = list(frame)
        if list(frame) != names:
            raise SettingError("These tables have different columns. Write each to a file of its own.")
        if len(frame):
            any_rows = True
            yield frame
    if not any_rows:
        yield frame


def _with_named_index(frame: object) -> pd.DataFrame:
    """Turn an index that has a name, as after a groupby, into columns."""
    if not isinstance(frame, pd.DataFrame):
        raise SettingError("Pass a DataFrame, such as model.rules(42) or itemsets.to_frame().")
    keys = [name for name in frame.index.names if name is not None and name not in frame]
    return frame.reset_index(keys) if keys else frame


def _write_csv(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    """UTF-8, with text guarded against being taken for a formula."""
    for place, frame in enumerate(frames):
        table = to_arrow(frame, lists=False)
        if place == 0:
            file.write(_csv_header(table.column_names))
        safe = [guarded(column) if is_text(column) else column for column in table.columns]
        options = pyarrow.csv.WriteOptions(include_header=False)
        pyarrow.csv.write_csv(pa.table(safe, names=table.column_names), file, options)


def _csv_header(names: list[str]) -> bytes:
    """The first line, with quotes only where a name needs them."""
    line = io.StringIO()
    safe = guarded(pa.chunked_array([names], pa.string())).to_pylist()
    csv.writer(line, lineterminator="\n").writerow(safe)
    return line.getvalue().encode()


def _write_parquet(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    """A row group for each frame, with the types of the first."""
    with ExitStack() as stack:
        writer = None
        for frame in frames:
            if frame.columns.has_duplicates:
                raise SettingError(
                    "Parquet needs a name of its own for each column. Rename them, or use CSV."
                )
            table = to_arrow(frame, lists=True)
            if writer is None:
                writer = stack.enter_context(pyarrow.parquet.ParquetWriter(file, table.schema))
            try:
                table = table.cast(writer.schema)
            except (pa.ArrowInvalid, pa.ArrowNotImplementedError) as error:
                raise SettingError(
                    f"A column changes its type from one table to the next ({error}). Join them with pd.concat."
                ) from error
            writer.write_table(table)


def _write_json(frames: Iterator[pd.DataFrame], file: BinaryIO) -> None:
    """One array, with a record on each line."""
    encode = json.JSONEncoder(ensure_ascii=False, default=plain_id).encode
    any_rows = False
    for frame in frames:
        names = [str(name) for name in frame.columns]
        columns = [_json_values(frame.iloc[:, [place]]) for place in range(len(names))]
        for row in zip(*columns, strict=True):
            opening = ",\n" if any_rows else "[\n"
            file.write((opening + encode(dict(zip(names, row, strict=True)))).encode())
            any_rows = True
    file.write(b"\n]\n" if any_rows else b"[]\n")


def _json_values(single: pd.DataFrame) -> list[Any]:
    """The values of a frame's one column. An itemset is an array. JSON has no infinity, so that is null."""
    values = to_arrow(single, lists=False).column(0).to_pylist()
    if holds_itemsets(single.iloc[:, 0]):
        return [json.loads(text) for text in values]
    return [None if isinstance(value, float) and math.isinf(value) else value for value in values]
