"""Formats that name their own columns: Parquet, JSON Lines and Weka's ARFF."""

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
from rulerec.importing.files.table import FrameTable

_JSON_LINES_AT_ONCE = 50_000
# By Weka's specification: a value is in either kind of quotes, with backslashes, or bare. % starts a comment.
_ARFF_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ARFF_VALUE = rf"{_ARFF_QUOTED}|[^\s,{{}}%]+(?: +[^\s,{{}}%]+)*"
_ARFF_ATTRIBUTE = re.compile(
    rf"(?im)^[ \t]*@attribute\s+({_ARFF_QUOTED}|[^\s{{]+)\s*(?:\{{\s*({_ARFF_VALUE}))?"
)
_ARFF_BEFORE_COMMENT = re.compile(rf"(?:{_ARFF_QUOTED}|[^%])*+")
_ARFF_WEIGHT = re.compile(r",\s*\{[0-9.]+\}$")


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
    return FrameTable(name, "JSON Lines", pd.concat(frames), np.array(lines), is_named=True)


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
    bare = (_ARFF_BEFORE_COMMENT.findall(text)[0].strip() for text in "".join(body).splitlines())
    texts = {line: _ARFF_WEIGHT.sub("", text) for line, text in enumerate(bare, top.count("\n") + 1) if text}
    limits.CELLS.check(len(texts) * len(attributes), name)
    # What a sparse row leaves out is 0, or the first of an attribute's values if it has several.
    left_out = [first if first not in ("", "t") else "0" for _, first in attributes]
    rows = [list(map(_unquoted, _arff_values(text, left_out))) for text in texts.values()]
    for line, row in zip(texts, rows, strict=True):
        if len(row) != len(attributes):
            raise DataError(
                f"Line {line:,} of {name} has {len(row)} values for {len(attributes)} attributes."
            )
    frame = pd.DataFrame(rows, columns=[_unquoted(label) for label, _ in attributes], dtype=object)
    return FrameTable(name, "ARFF", frame, np.array(list(texts)), is_named=True)


def _arff_values(text: str, left_out: list[str]) -> list[str]:
    if not text.startswith("{"):
        return re.findall(_ARFF_VALUE, text)
    given = {int(place): value for place, value in re.findall(rf"([0-9]+)\s+({_ARFF_VALUE})", text)}
    return [given.get(place, usual) for place, usual in enumerate(left_out)]


def _unquoted(value: str) -> str:
    if not value.startswith(("'", '"')):
        return "" if value == "?" else value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1])
