"""Delimited text, and the formats of our field that are kinds of it: MovieLens' `::`, FIMI and SPMF."""

import codecs
import csv
import io
import itertools
import re

import pandas as pd

from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.importing import names
from rulerec.importing.files.delimited import TextTable
from rulerec.importing.questions import AmbiguousFileError, Choice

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
_UNIT_SEPARATOR = "\x1f"  # ASCII's, which no text holds
_SAMPLE_BYTES = 1 << 16
_NUMBERS_AND_SPACES = re.compile(r"[-0-9.]+(,[0-9]+)?( +[-0-9.]+(,[0-9]+)?)*")
# SPMF may name its items, add their worth after a colon, or part a sequence with -1 and end it with -2.
_SPMF_LINE = re.compile(r"(?m)^@ITEM=|^[0-9]+(( [0-9]+)+:[0-9]+:[0-9]+( [0-9]+)+|[-0-9 ]* -1 -2)\s*$")
_SPMF_EXTRAS = re.compile(rb":[0-9.]+:[0-9. ]+| -[12]\b")


def as_utf8(name: str, data: bytes, encoding: str | None, option: str) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it was in: the one given, that of its byte-order mark, or UTF-8."""
    marked = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    encoding = encoding or ("UTF-16" if marked else "UTF-8")
    try:
        if encoding != "UTF-8" or not data.isascii():
            data = data.decode(encoding).encode()
        return data.removeprefix(codecs.BOM_UTF8), encoding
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


def open_text(name: str, data: bytes, encoding: str, separator: str | None) -> TextTable:
    """A table of UTF-8 text. `encoding` is what it was saved in."""
    sample = data[:_SAMPLE_BYTES].decode(errors="ignore")
    titles = {}
    if _SPMF_LINE.search(sample):
        titles = dict(re.findall(r"(?m)^@ITEM=([0-9]+)=([^\r\n]*)", data.decode()))
        data = _SPMF_EXTRAS.sub(b"", data)
        separator = separator or " "
    separator = _SPELLED.get(separator, separator) if separator else find_separator(sample)
    if separator is None:
        raise _ask_about_separator(name, sample)
    if (not separator.isprintable() and separator != "\t") or '"' in separator:
        wanted = f" must be 'tab' or characters other than a quote; got {separator!r}."
        raise SettingError(Setting("separator"), wanted)

    between = _SEPARATORS.get(separator, "spaces" if separator == " " else repr(separator))
    form = f"{encoding} text separated by {between}"
    if len(separator) > 1:  # as MovieLens' "::" is. Parsers take one character
        data = data.replace(separator.encode(), _UNIT_SEPARATOR.encode())
        return TextTable(name, form, data, _UNIT_SEPARATOR, has_quoting=False, titles=titles)
    table = TextTable(name, form, data, separator, titles=titles)
    table.has_quoting = separator != "\t" or _quotes_tabs(table.data)
    return table


def find_separator(sample: str) -> str | None:
    """What separates the cells. None if several marks could, or only spaces, which also stand in names."""
    # 1. Excel's first line states it, or the usual column names show it.
    if stated := re.match(r'"?sep=([^"\r\n])"?[\r\n]', sample):
        return stated[1]
    lines = [line.strip(" ") for line in sample.splitlines() if line.strip()][:300]
    for line, separator in itertools.product(lines[:30], ["::", *_SEPARATORS, "~", "^", ":"]):
        if separator in line and names.names_user_and_item(line.split(separator)[:200]):
            return separator

    # 2. The formats of our field: MovieLens' "::", and FIMI's numbers and spaces.
    text = re.sub('"[^"]*"|\'', "q", "\n".join(lines))  # what stands in quotes separates nothing
    text = re.sub(r"(?m)\t+(?=[,;|]|$)|(?<=[,;|])\t+", "", text)  # nor does a tab that pads a cell
    if text.count("::") > len(lines) / 2:
        return "::"
    spaced = [line for line in lines if " " in line]
    if _are_numbers_and_spaces(spaced, len(lines)):
        return " "
    parted = [line for line in text.split("\n") if not _SEPARATORS.keys().isdisjoint(line)]
    if spaced and not parted:
        return " " if names.names_user_and_item(spaced[0].split()) else None

    # 3. The marks that most lines hold.
    return _usual_mark(parted, lines if '"' in sample else parted) if parted else ","


def _are_numbers_and_spaces(spaced: list[str], n_lines: int) -> bool:
    n_of_numbers = sum(bool(_NUMBERS_AND_SPACES.fullmatch(line)) for line in spaced)
    return n_of_numbers > max(len(spaced) / 2, n_lines / 9)


def _usual_mark(parted: list[str], to_sniff: list[str]) -> str | None:
    """`parted` are the lines that hold a mark. The sniffer chooses among several, but not for ragged baskets."""
    marks = [mark for mark in _SEPARATORS if sum(mark in line for line in parted) >= len(parted) / 2]
    if len(marks) == 1 or "\t" in marks:  # no name holds a tab
        return marks[0]
    sniffer = csv.Sniffer()
    sniffer.preferred = marks
    try:
        return sniffer.sniff("\n".join(to_sniff).replace("'", ""), "".join(marks)).delimiter
    except csv.Error:
        return None


def _ask_about_separator(name: str, sample: str) -> AmbiguousFileError:
    marks = {label.capitalize(): mark for mark, label in _SEPARATORS.items() if mark in sample}
    if len(marks) < 2:
        marks = {"Spaces": "space", "Nothing: each line is one value": ","}
    answers = {label: {"separator": mark} for label, mark in marks.items()}
    question = f"The lines of {name} do not show where a value ends. What separates the values?"
    asked = AmbiguousFileError(question, "separator", answers)
    asked.preview = TextTable(
        name, "whole lines", sample.encode(), _UNIT_SEPARATOR, has_quoting=False
    ).preview
    return asked


def _quotes_tabs(data: bytes) -> bool:
    """Many programs write tabs without quoting. Then a quote stays open, but each line has all its cells."""
    if b'"' not in data or not re.search(rb'\t"[^"\t\n]*[\t\n]', data):
        return True
    return len({line.count(b"\t") for line in io.BytesIO(data) if line != b"\n"}) > 1
