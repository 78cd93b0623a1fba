"""Delimited text. Arrow reads a table; the csv module reads baskets, matrices and multi-line rows."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from rulerec.core.arrays import Ints
from rulerec.core.blocks import in_blocks
from rulerec.core.errors import DataError, SettingError
from rulerec.core.parallel import in_threads
from rulerec.data.readers import limits, names
from rulerec.data.readers.cells import Column, is_numeral
from rulerec.data.readers.questions import AmbiguousFileError
from rulerec.data.readers.table import Rows, Table

_ENCODINGS = {
    "cp1252": "Western European (Windows)",
    "latin-1": "Western European (Latin-1)",
    "utf-16": "Unicode text (UTF-16)",
    "mac-roman": "Western European (Mac)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
_WORDS = {"::": "'::'", "\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", " ": "spaces"}
# The less likely a character is inside a cell, the more a line that holds it counts.
_WEIGHTS = {"::": 2.1, "\t": 2, ";": 1.5, ",": 1.1, "|": 1}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " "}
_LINE_END = re.compile(rb"\r\n?|\n")
_ISO = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+")
_SHORT_CELLS = 10_000_000
_SAMPLE_BYTES = 1 << 16
_SCAN_BYTES = 1 << 19


class TextTable(Table):
    def __init__(
        self, name: str, data: bytes, encoding: str | None, separator: str | None, for_items: bool = False
    ) -> None:
        super().__init__(name, "")
        self._quotes_checked = False
        data = _utf8(name, data, encoding, "items_encoding" if for_items else "encoding")
        step = limits.LINE_BYTES.most
        at = 0
        while len(data) - at > step:
            end = data.rfind(b"\n", at, at + step + 1)
            end = max(end, data.rfind(b"\r", max(end, at), at + step + 1))
            limits.LINE_BYTES.check(step + (end < 0), name)
            at = end + 1
        self._n_lines = _count_lines(data)
        limits.ROWS.check(self._n_lines, name)

        self._data, self._separator, self._quotes = data, "\x1f", False  # whole lines, for a preview
        separator = _SPELLED.get(separator, separator) if separator else self._find_separator(for_items)
        if (not separator.isprintable() and separator != "\t") or '"' in separator:
            raise SettingError(
                f"separator must be 'tab' or characters other than a quote; got {separator!r}."
            )
        if len(separator.encode()) == 1:
            self._separator, self._quotes = separator, b'"' in data
            if self._quotes and separator == "\t":
                self._quotes = not _has_stray_quotes(data)
        else:
            self._data = data.replace(separator.encode(), b"\x1f")
        self.form = f"{encoding or 'UTF-8'} text separated by {_WORDS.get(separator, repr(separator))}"

    def rows(self, start: int = 0, strict: bool = False) -> Rows:
        reader = csv.reader(
            io.TextIOWrapper(io.BytesIO(self._data), "utf-8", newline=""),
            delimiter=self._separator,
            quoting=csv.QUOTE_MINIMAL if self._quotes else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=strict,
        )
        line, widest, spans_lines = 1, limits.COLUMNS.most, False
        try:
            for row in reader:
                if len(row) > widest:
                    limits.COLUMNS.check(len(row), f"Line {line:,} of {self.name}")
                if reader.line_num > line and not (strict or spans_lines):
                    # A stray quote swallows the lines after it. A strict pass tells it from a line break.
                    spans_lines = True
                    self._check_quotes()
                if line >= start:
                    yield line, row
                line = reader.line_num + 1
        except csv.Error as error:
            raise DataError(
                f"Line {line:,} of {self.name} has a quote that is not closed, or a cell of more than "
                f'{csv.field_size_limit():,} characters. Inside quotes, write a quote as "".'
            ) from error

    def columns(
        self, start: int, width: int, wanted: Sequence[int], varied: Sequence[int] = ()
    ) -> tuple[Ints, dict[int, Column]]:
        # Arrow takes a quote after a space for text.
        regular = not (self._quotes and f'{self._separator} "'.encode() in self._data)
        sample = self.head(start, 50)
        cells = {at: [row.cell(at) for row in sample] for at in wanted}
        # Days repeat, so they are coded like any other text.
        varied = [at for at in varied if any(cell.isdigit() or len(cell) > 10 for cell in cells[at])]
        texts = dict.fromkeys(wanted, pa.string())
        # Parsing as we go is twice as quick, but must not turn an 007 into 7.
        whole = [at for at in wanted if all(map(str.isdigit, cells[at]))]
        whole = [] if whole and self._has_leading_zeros() else whole
        parsed = {at: pa.int64() if at in varied else pa.int32() for at in whole}
        parsed |= {at: pa.timestamp("us") for at in varied if all(map(_ISO.fullmatch, cells[at]))}
        for types in [texts | parsed] * bool(parsed and regular) + [texts] * regular:
            with suppress(pa.ArrowInvalid):
                table, short = self._regular(start, width, types)
                if table.num_rows != self._n_lines - start + 1:
                    break
                lines = np.arange(start, self._n_lines + 1, dtype=np.int32)
                parts = [(table[str(at)], at in varied, short) for at in wanted]
                columns = in_threads(lambda part: _as_column(*part), parts, len(lines))
                return lines, dict(zip(wanted, columns, strict=True))
        return super().columns(start, width, wanted)

    def _has_leading_zeros(self) -> bool:
        codes, separator = np.frombuffer(self._data, np.uint8), ord(self._separator)

        def found(block: slice) -> bool:
            before, here, after = (codes[block.start + n : block.stop + n] for n in range(3))
            starts = (here == ord("0")) & (after >= ord("0"))
            if separator <= ord(","):
                return bool((starts & (before <= ord(","))).any())
            return bool((starts & ((before < ord(",")) | (before == separator)) & (after != separator)).any())

        return self._data[:1] == b"0" or any(in_blocks(found, len(codes) - 2, _SCAN_BYTES))

    def _regular(self, start: int, width: int, types: dict[int, pa.DataType]) -> tuple[pa.Table, list[int]]:
        """Rows that lack their last cells are filled up and come last. The list says where they stood."""
        ends = zip(range(start - 1), _LINE_END.finditer(self._data), strict=False)
        body = pa.py_buffer(self._data).slice(max((end.end() for _, end in ends), default=0))
        short: dict[int, str] = {}

        def set_aside(row: pyarrow.csv.InvalidRow) -> str:
            short[row.number - 1] = row.text + self._separator * (width - row.actual_columns) + "\n"
            return "skip" if row.actual_columns < width and len(short) * width < _SHORT_CELLS else "error"

        def read(data: pa.Buffer, on_odd_row: Callable[..., str] | None = None) -> pa.Table:
            return pyarrow.csv.read_csv(
                data,
                pyarrow.csv.ReadOptions(
                    column_names=[str(at) for at in range(width)],
                    use_threads=not on_odd_row,  # threads do not know the numbers of their rows
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=self._separator,
                    quote_char=self._quotes and '"',
                    newlines_in_values=self._quotes,
                    ignore_empty_lines=False,
                    invalid_row_handler=on_odd_row,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types={str(at): kind for at, kind in types.items()},
                    include_columns=[str(at) for at in types],
                    null_values=[""],
                    check_utf8=False,
                ),
            )

        try:
            return read(body), []
        except pa.ArrowInvalid as error:
            if "columns, got" not in str(error):
                raise
        table = read(body, set_aside)
        return pa.concat_tables([table, read(pa.py_buffer("".join(short.values()).encode()))]), list(short)

    def _check_quotes(self) -> None:
        if not self._quotes_checked:
            for _ in self.rows(strict=True):
                pass
            self._quotes_checked = True

    def _find_separator(self, for_items: bool) -> str:
        sample = self._data[:_SAMPLE_BYTES].decode(errors="ignore")
        if stated := re.match(r'"?sep=([^"\r\n])"?[\r\n]', sample):
            return stated[1]
        lines = [line.strip(" ") for line in sample.splitlines() if line.strip()][:300]
        for line in lines[:30]:
            for separator in (*_WEIGHTS, "~", "^", ":"):
                if separator in line and names.names_user_and_item(line.split(separator)[:200]):
                    return separator
        lines = [re.sub(r'"[^"]*"', "q", line) for line in lines]
        scores = {mark: weight * sum(mark in line for line in lines) for mark, weight in _WEIGHTS.items()}
        best = max(scores, key=scores.__getitem__)
        spaced = [line.split() for line in lines if " " in line]
        if sum(all(map(is_numeral, words)) for words in spaced) > max(scores[best], len(spaced) / 2):
            return " "
        if scores[best] or not spaced or for_items:
            return best if scores[best] else ","
        if names.names_user_and_item(spaced[0]):
            return " "
        raise self.ask(
            f"{self.name} has no commas, semicolons or tabs between its values. What separates them?",
            "separator",
            {"Spaces": {"separator": "space"}, "Nothing: each line is one value": {"separator": ","}},
        )


def _as_column(cells: pa.ChunkedArray, varied: bool, short: list[int]) -> Column:
    if not pa.types.is_primitive(cells.type):
        codes, texts = Column.of(cells if varied else cells.dictionary_encode())
    elif varied and not cells.null_count:
        codes, texts = np.arange(len(cells), dtype=np.int32), cells.combine_chunks()
    elif pa.types.is_integer(cells.type):
        codes, texts = Column.of_integers(cells)
    else:
        codes, texts = Column.of(cells.cast(pa.string()).fill_null(""))
    if short:
        codes = np.insert(codes[: -len(short)], short - np.arange(len(short)), codes[-len(short) :])
    return Column(codes, texts)


def _has_stray_quotes(data: bytes) -> bool:
    """Many programs write tabs without quoting. Then a quote stays open, but each line has all its cells."""
    is_open = re.search(rb'\t"[^"\t\n]*[\t\n]', data)
    return bool(is_open) and len({line.count(b"\t") for line in io.BytesIO(data) if line != b"\n"}) == 1


def _count_lines(data: bytes) -> int:
    codes, has_returns = np.frombuffer(data, np.uint8), b"\r" in data

    def ends(block: slice) -> int:
        here, after = codes[block], codes[block.start + 1 : block.stop + 1]
        lone_returns = np.count_nonzero((here == ord("\r")) & (after != ord("\n"))) if has_returns else 0
        return int(np.count_nonzero(here == ord("\n")) + lone_returns)

    return sum(in_blocks(ends, len(codes) - 1, _SCAN_BYTES)) + 1  # the last byte ends a line, whatever it is


def _utf8(name: str, data: bytes, encoding: str | None, option: str) -> bytes:
    try:
        if encoding or not data.isascii():
            data = data.decode(encoding or "utf-8").encode().removeprefix(codecs.BOM_UTF8)
    except UnicodeDecodeError as error:
        start = max(data.rfind(b"\n", 0, error.start) + 1, error.start - 40)
        sample = data[start : error.start + 40].splitlines()[0]
        line = data.count(b"\n", 0, error.start) + 1
        raise AmbiguousFileError(
            f"Line {line:,} of {name} is not {encoding or 'UTF-8'} text. Which encoding was it saved in?",
            option,
            {label: {option: codec} for codec, label in _ENCODINGS.items()},
            pd.DataFrame(
                {f"Line {line:,}": [sample.decode(codec, "replace") for codec in _ENCODINGS]},
                index=pd.Index(_ENCODINGS.values(), name="encoding"),
            ),
        ) from error
    except (LookupError, ValueError) as error:
        raise SettingError(
            f"{option} must name a text encoding, such as 'cp1252'; got {encoding!r}."
        ) from error
    if data[:200].count(0) > len(data[:200]) / 3:
        raise DataError(
            f"{name} is not a table in {encoding or 'UTF-8'} text. If it is text, pass its {option}."
        )
    return data
