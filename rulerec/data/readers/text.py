"""Delimited text, and the formats of our field that are kinds of it: MovieLens' `::`, FIMI and SPMF."""

import codecs
import csv
import io
import itertools
import re
from collections.abc import Iterator
from functools import partial
from typing import TextIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.data.readers import limits, names
from rulerec.data.readers.questions import AmbiguousFileError, Choice
from rulerec.data.readers.table import BETWEEN_CELLS, Batch, RowTable, as_batch

ENCODINGS = {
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
_SEPARATORS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars"}
_SPELLED = {"tab": "\t", "\\t": "\t", "space": " "}
_SAMPLE_BYTES, _BATCH_CHARACTERS = 1 << 16, 1 << 18
_NUMBERS_AND_SPACES = re.compile(r"[-0-9.]+(,[0-9]+)?( +[-0-9.]+(,[0-9]+)?)*")
# SPMF may name its items, add their worth after a colon, or part a sequence with -1 and end it with -2.
_SPMF_LINE = re.compile(r"(?m)^@ITEM=|^[0-9]+(( [0-9]+)+:[0-9]+:[0-9]+( [0-9]+)+|[-0-9 ]* -1 -2)\s*$")
_SPMF_EXTRAS = re.compile(rb":[0-9.]+:[0-9. ]+| -[12]\b")


def as_utf8(name: str, data: bytes, encoding: str | None, option: str) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it was in: the one given, that of its byte-order mark, or UTF-8."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = encoding or ("UTF-16" if marked else "UTF-8")
    try:
        text = data.decode(encoding)
        return (data if encoding == "UTF-8" else text.encode()).removeprefix(codecs.BOM_UTF8), encoding
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        start = max(data.rfind(b"\n", 0, error.start) + 1, error.start - 40)
        sample = data[start : error.start + 40].splitlines()[0]
        question = f"Line {line:,} of {name} is not {encoding} text. Which encoding was it saved in?"
        readings = {label: sample.decode(code, "replace") for code, label in ENCODINGS.items()}
        asked = AmbiguousFileError(question, option, {})
        asked.choices = [Choice(label, {option: code}, readings[label]) for code, label in ENCODINGS.items()]
        asked.preview = pd.DataFrame({f"Line {line:,}": readings}).rename_axis("encoding")
        raise asked from error
    except (LookupError, ValueError) as error:
        wanted = f" must name a text encoding, such as 'cp1252'; got {encoding!r}."
        raise SettingError(Setting(option), wanted) from error


def open_text(name: str, data: bytes, encoding: str, separator: str | None) -> RowTable:
    """A table of UTF-8 text. `encoding` is what it was saved in."""
    limits.ROWS.check(data.count(b"\n") or data.count(b"\r"), name)
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    titles = {}
    if _SPMF_LINE.search(sample):
        titles = dict(re.findall(r"(?m)^@ITEM=([0-9]+)=([^\r\n]*)", data.decode()))
        data = _SPMF_EXTRAS.sub(b"", data)
        separator = separator or " "
    separator = _SPELLED.get(separator, separator) if separator else find_separator(sample)
    if separator is None:
        marks = {label.capitalize(): mark for mark, label in _SEPARATORS.items() if mark in sample}
        marks = marks if len(marks) > 1 else {"Spaces": "space", "Nothing: each line is one value": ","}
        answers = {label: {"separator": mark} for label, mark in marks.items()}
        question = f"The lines of {name} do not show where a value ends. What separates the values?"
        asked = AmbiguousFileError(question, "separator", answers)
        asked.preview = open_text(name, data, encoding, "::").preview  # whole lines
        raise asked
    if (not separator.isprintable() and separator != "\t") or '"' in separator:
        wanted = f" must be 'tab' or characters other than a quote; got {separator!r}."
        raise SettingError(Setting("separator"), wanted)
    between = _SEPARATORS.get(separator, "spaces" if separator == " " else repr(separator))
    batches = partial(_batches, name, data, separator)
    return RowTable(name, f"{encoding} text separated by {between}", batches, titles=titles)


def find_separator(sample: str) -> str | None:
    """What separates the cells. None if several marks could, or only spaces, which also stand in names."""
    if stated := re.match(r'"?sep=([^"\r\n])"?[\r\n]', sample):
        return stated[1]
    lines = [line.strip(" ") for line in sample.splitlines() if line.strip()][:300]
    for line, separator in itertools.product(lines[:30], ["::", *_SEPARATORS, "~", "^", ":"]):
        if separator in line and names.names_user_and_item(line.split(separator)[:200]):
            return separator
    text = re.sub('"[^"]*"|\'', "q", "\n".join(lines))  # what stands in quotes separates nothing
    if text.count("::") > len(lines) / 2:
        return "::"
    spaced = [line for line in lines if " " in line]
    n_of_numbers = sum(bool(_NUMBERS_AND_SPACES.fullmatch(line)) for line in spaced)
    if n_of_numbers > max(len(spaced) / 2, len(lines) / 9):
        return " "
    if spaced and _SEPARATORS.keys().isdisjoint(text):
        return " " if names.names_user_and_item(spaced[0].split()) else None
    return _sniff(text)


def _sniff(text: str) -> str | None:
    parted = [line for line in text.split("\n") if not _SEPARATORS.keys().isdisjoint(line)]
    sniffer = csv.Sniffer()
    sniffer.preferred = [
        mark for mark in _SEPARATORS if sum(mark in line for line in parted) >= len(parted) / 2
    ]
    if len(sniffer.preferred) == 1 or not parted:  # the sniffer needs lines of one length, unlike baskets
        return sniffer.preferred[0] if parted else ","
    try:
        return sniffer.sniff("\n".join(parted), "".join(_SEPARATORS)).delimiter
    except csv.Error:
        return None


def _batches(name: str, data: bytes, separator: str) -> Iterator[Batch]:
    stream = io.TextIOWrapper(io.BytesIO(data), "utf-8")
    line = 1
    while text := stream.read(_BATCH_CHARACTERS) + stream.readline(limits.LINE_BYTES.most + 1):
        lines = pc.split_pattern(pa.array([text.removesuffix("\n")]), "\n").flatten()
        limits.LINE_BYTES.check(pc.max(pc.binary_length(lines)).as_py(), name)
        if separator == " " or (len(separator) == 1 and _has_quoting(text, lines, separator)):
            batch, line = _parse_quotes(name, list(io.StringIO(text)), stream, separator, line)
        else:
            batch = np.arange(line, line + len(lines), dtype=np.int32), pc.split_pattern(lines, separator)
            line += len(lines)
        limits.COLUMNS.check(pc.max(batch[1].value_lengths()).as_py(), f"A line of {name}")
        yield batch


def _has_quoting(text: str, lines: pa.Array, separator: str) -> bool:
    """Many programs write tabs without quoting. Then a quote stays open, but each line has all its cells."""
    if separator == "\t" and re.search(r'\t"[^"\t\n]*[\t\n]', text):
        return len(pc.count_substring(lines.filter(pc.not_equal(lines, "")), "\t").unique()) > 1
    return '"' in text


def _parse_quotes(name: str, lines: list[str], rest: TextIO, separator: str, first: int) -> tuple[Batch, int]:
    """The rows that start in these lines, and the number of the next line. The last may run on into `rest`."""
    source, copy = itertools.tee(itertools.chain(lines, rest))
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    rows, ends, start = [], [0], 0
    try:
        for row in reader:
            rows.append(BETWEEN_CELLS.join(row))
            start = reader.line_num
            ends.append(start)
            if start >= len(lines):
                break
        # A stray quote swallows the lines after it. A strict reader tells it from a line break in a cell.
        taken = list(itertools.islice(copy, ends[-1]))
        for row_number in np.flatnonzero(np.diff(ends) > 1):
            start, stop = ends[row_number : row_number + 2]
            list(csv.reader(taken[start:stop], delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error as error:
        raise DataError(
            f"Line {first + start:,} of {name} has a quote that is not closed, or a cell of more than "
            f'{csv.field_size_limit():,} characters. Inside quotes, write a quote as "".'
        ) from error
    return as_batch(first + np.array(ends[:-1]), rows), first + ends[-1]
