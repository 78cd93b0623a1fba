"""Parquet files. The column names count as line 0, so a row's line is its number."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.data.readers import limits
from rulerec.data.readers.cells import Column
from rulerec.data.readers.table import Rows, Table


class ParquetTable(Table):
    has_header = True

    def __init__(self, name: str, data: bytes) -> None:
        super().__init__(name, "Parquet")
        about = pq.read_metadata(pa.BufferReader(data))
        limits.ROWS.check(about.num_rows, name)
        limits.COLUMNS.check(about.num_columns, name)
        limits.CELLS.check(about.num_rows * about.num_columns, name)
        # Not the sizes of single columns: asked for those of a damaged file, Arrow aborts the process.
        groups = map(about.row_group, range(about.num_row_groups))
        limits.UNPACKED_BYTES.check(sum(group.total_byte_size for group in groups), name)
        # Text stays in its dictionary: written out, a long value that repeats could fill the memory.
        paths = [about.schema.column(at).path for at in range(about.num_columns)]
        self._file = pq.ParquetFile(pa.BufferReader(data), read_dictionary=paths)
        schema = self._file.schema_arrow
        if len(set(schema.names)) < len(schema.names):
            raise DataError(f"{name} has two columns of one name. Rename one of them.")
        for field in filter(lambda field: _is_list(field.type), schema):
            size = 0
            for batch in self._file.iter_batches(1000, columns=[field.name]):
                limits.ROWS.check(size := size + len(batch[0].flatten()), f"Column {field.name!r} of {name}")
        # pandas stores an index last. It names the rows, so it goes first.
        index = [
            entry
            for entry in (schema.pandas_metadata or {}).get("index_columns", [])
            if entry in schema.names
        ]
        self._names = index + [column for column in schema.names if column not in index]

    def rows(self, start: int = 0) -> Rows:
        if start == 0:
            yield 0, ["" if name.startswith("__index_level_") else name for name in self._names]
        line = 1
        for batch in self._file.iter_batches(batch_size=max(100_000 // max(len(self._names), 1), 300)):
            columns = [_as_column(batch[name]).compact() for name in self._names]
            texts = [column.texts.to_numpy(zero_copy_only=False)[column.codes] for column in columns]
            for row in zip(*texts, strict=True):
                if line >= start:
                    yield line, list(row)
                line += 1

    def columns(
        self, start: int, width: int, wanted: Sequence[int], varied: Sequence[int] = ()
    ) -> tuple[Ints, dict[int, Column]]:
        table = self._file.read([self._names[at] for at in wanted]).slice(start - 1)
        lines = np.arange(start, start + table.num_rows, dtype=np.int32)
        return lines, {at: _as_column(table[self._names[at]].combine_chunks()) for at in wanted}


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind)


def _as_column(cells: pa.Array) -> Column:
    if _is_list(cells.type):
        codes, texts = _as_column(cells.flatten())
        limits.UNPACKED_BYTES.check(pc.binary_length(texts).to_numpy()[codes].sum(), "A column of lists")
        offsets = np.append(0, np.cumsum(cells.value_lengths().fill_null(0).to_numpy()))
        cells = pc.binary_join(pa.ListArray.from_arrays(offsets.astype(np.int32), texts.take(codes)), "|")
    elif pa.types.is_nested(cells.type) or pa.types.is_null(cells.type):
        cells = pa.nulls(len(cells), pa.string())
    coded = cells.dictionary_encode()
    values = coded.dictionary
    if pa.types.is_floating(values.type):  # Arrow would write the id 12345678901.0 with an exponent
        texts = [str(int(value)) if value.is_integer() else str(value) for value in values.to_numpy()]
        values = pa.array(["" if text == "nan" else text for text in texts], pa.string())
    elif pa.types.is_binary(values.type) or pa.types.is_fixed_size_binary(values.type):
        values = pa.array(
            [value.decode(errors="backslashreplace") for value in values.to_pylist()], pa.string()
        )
    texts = pa.concat_arrays([values.cast(pa.string()).fill_null(""), pa.array([""])])
    return Column.of(
        pa.DictionaryArray.from_arrays(coded.indices.cast(pa.int32()).fill_null(len(values)), texts)
    )
