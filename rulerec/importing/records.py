"""Formats that name their own columns: Parquet, JSON Lines and Weka's ARFF."""

import csv
import io
import itertools
import json
import re
import uuid

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rulerec.core.errors import DataError
from rulerec.importing import limits
from rulerec.importing.table import FrameTable

_JSON_LINES_AT_ONCE = 50_000
_ARFF_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(?:\{([^,}]*))?""")
_ARFF_SPARSE_CELL = re.compile(r"""([0-9]+)\s+('[^']*'|"[^"]*"|[^,}]+)""")


def open_parquet(name: str, data: bytes) -> FrameTable:
    """A Parquet file, with its columns as pandas would restore them."""
    about = pq.read_metadata(pa.BufferReader(data))
    limits.ROWS.check(about.num_rows, name)
    limits.CELLS.check(about.num_rows * about.num_columns, name)
    # Not the sizes of single columns: asked for those of a damaged file, Arrow aborts the process.
    groups = map(about.row_group, range(about.num_row_groups))
    limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), name)
    # Text stays in its dictionary: written out, a long value that repeats could fill the memory.
    texts = [column.path for column in about.schema if column.logical_type.type in ("STRING", "NONE")]
    file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=texts)
    if len(set(file.schema_arrow.names)) < len(file.schema_arrow.names):
        raise DataError(f"{name} has two columns of one name. Rename one of them.")
    for field in file.schema_arrow:
        if pa.types.is_list(field.type) or pa.types.is_large_list(field.type):
            batches = file.iter_batches(1000, columns=[field.name])
            for size in itertools.accumulate(len(pc.list_flatten(batch[0])) for batch in batches):
                limits.ROWS.check(size, f"Column {field.name!r} of {name}")
    # Whole numbers stay whole beside a blank, where a float would round a long id.
    whole_numbers = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    frame = file.read().to_pandas(types_mapper=whole_numbers.get)
    for field in file.schema_arrow:
        if field.type == pa.uuid() and field.name in frame:
            frame[field.name] = frame[field.name].map(_uuid_text, na_action="ignore")
    return FrameTable.of(name, "Parquet", frame)


def _uuid_text(value: bytes | uuid.UUID) -> str:
    return str(uuid.UUID(bytes=value) if isinstance(value, bytes) else value)


def open_json_lines(name: str, data: bytes) -> FrameTable:
    """An object on each line. A key inside another, as in {"user": {"id": 7}}, is the column user.id."""
    limits.ROWS.check(data.count(b"\n"), name)
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    numbered = ((line, text) for line, text in enumerate(stream, 1) if text.strip())
    lines: list[int] = []
    frames: list[pd.DataFrame] = []
    while batch := list(itertools.islice(numbered, _JSON_LINES_AT_ONCE)):
        records = [_json_object(name, line, text) for line, text in batch]
        limits.CELLS.check(len(records) * len(set().union(*records)) * (len(frames) + 1), name)
        lines += [line for line, _ in batch]
        frames.append(pd.json_normalize(records, max_level=1))
    return FrameTable(name, "JSON Lines", pd.concat(frames), np.array(lines))


def _json_object(name: str, line: int, text: str) -> dict:
    try:
        # Whole numbers stay as typed, since a float would round a long id.
        return dict(json.loads(text, parse_int=str).items())
    except (ValueError, AttributeError, RecursionError) as error:
        way_out = "Save the data with a JSON object on each line, or as CSV, Excel or Parquet."
        raise DataError(f"Line {line:,} of {name} is not one JSON object. {way_out}") from error


def open_arff(name: str, data: bytes) -> FrameTable:
    """Weka's format, dense or sparse. A question mark is a blank."""
    top, *body = re.split(r"(?im)^[ \t]*@data\b", data.decode(), maxsplit=1)
    attributes = _ARFF_ATTRIBUTE.findall(top)
    numbered = enumerate(map(str.strip, "".join(body).splitlines()), top.count("\n") + 1)
    texts = {line: text for line, text in numbered if text and not text.startswith("%")}
    limits.CELLS.check(len(texts) * len(attributes), name)
    # What a sparse row leaves out is 0, or the first of an attribute's values if it has several.
    left_out = [first if first.strip() not in ("", "t") else "0" for _, first in attributes]
    rows = [_arff_cells(text, left_out) for text in texts.values()]
    for line, row in zip(texts, rows, strict=True):
        if len(row) != len(attributes):
            raise DataError(
                f"Line {line:,} of {name} has {len(row)} values for {len(attributes)} attributes."
            )
    frame = pd.DataFrame(rows, columns=[label.strip("'\"") for label, _ in attributes], dtype=object)
    return FrameTable(name, "ARFF", frame, np.array(list(texts)))


def _arff_cells(text: str, left_out: list[str]) -> list[str]:
    if text.startswith("{"):
        given = {int(place): cell for place, cell in _ARFF_SPARSE_CELL.findall(text)}
        cells = [given.get(place, usual) for place, usual in enumerate(left_out)]
    else:
        quote = "'" if re.search(r"(^|,)\s*'", text) else '"'
        cells = next(csv.reader([text], quotechar=quote, escapechar="\\", skipinitialspace=True))
    return ["" if cell.strip() == "?" else cell.strip(" '\"") for cell in cells]
