"""Cells as text, numbers and ids. A column holds each distinct text once, so each is parsed once."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.data.ids import Axis

PADDING = " \t\r\n\x00\x1a\xa0\u200b\u3000\ufeff"
NO_VALUE = frozenset(
    ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", "#div/0!", "-", "--", "–", "—"]
    + [f"{no} {verb}" for no in ("not", "haven't") for verb in ("seen", "rated", "read", "tried")]
)
# What a pivot table, a report, a failed lookup and a database dump write where an id is missing.
NO_ID = ("", "(blank)", "--", "#N/A", "#REF!", "#VALUE!", "#NAME?", "\\N")
# With TRUE and FALSE as Excel saves them in German, French and Spanish.
_YES = "true t yes y x like liked good positive wahr vrai verdadero"
_NO = "false f no n dislike disliked bad negative falsch faux falso"
_WORDS = dict.fromkeys(_YES.split(), 1.0) | dict.fromkeys(_NO.split(), 0.0)
_CODES = (
    "USD EUR GBP JPY CNY INR CAD AUD NZD CHF SEK NOK DKK PLN CZK HUF BRL MXN ZAR TRY RUB KRW SGD HKD AED IDR "
    "ILS SAR EGP NGN KES PKR BDT THB VND PHP MYR TWD ARS CLP COP PEN RON UAH"
)
CURRENCY = r"[ACR]?\$|[€£¥₹₩₽₺₪₫₦₱₴฿]|Rs\.?|Rp|kr|zł|" + _CODES.replace(" ", "|")
_UNITS = re.compile(
    f" ?({CURRENCY}) ?(?=[-0-9])|(?<=[0-9])( ?({CURRENCY})|(?i:( out of [0-9]+)?( stars?)?))$"
)
_MAY_BE_THOUSANDS = r"^([^0-9.,]|Rs\.)*[1-9][0-9]{{0,2}}[{marks}][0-9]{{3}}[^0-9.,]*$"
_DECIMAL = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}([,.' ])([0-9]{2,3}\1(?=.*[0-9]{3}))*[0-9]{3}([.,][0-9]+)?")
_ACCOUNTING = re.compile(r"\((.*[0-9].*)\)|([0-9.,]*[0-9])-")  # (2.50) and 2.50- are below 0
_WHOLE_AS_FLOAT = r"^((0|[1-9][0-9]{0,14})[.,]00?|[0-9]([.,][0-9]+)?[eE]\+(0[0-9]|1[0-4]))?$"


class ItemList(tuple):
    """A cell that lists items. Unlike a list, it can be hashed."""


class Column(NamedTuple):
    """Cell `n` holds `texts[codes[n]]`. If the cells were not text, `typed` holds what each text stands for."""

    codes: Ints
    texts: pa.Array
    typed: Objects | None = None

    @classmethod
    def of(cls, cells: pd.Series, exact: bool = False) -> "Column":
        """From cells of any type. Text is trimmed, unless it is to stay `exact`."""
        if holds_text(cells) and not exact:
            return cls.of_texts(pa.chunked_array(pa.array(cells)))
        if cells.dtype == object and pd.api.types.infer_dtype(cells) != "string":
            cells = pd.Series([_hashable(cell, exact) for cell in cells], dtype=object)
        codes, distinct = pd.factorize(cells)
        codes[codes < 0] = len(distinct)  # a blank gets the last text
        typed = np.fromiter([*map(_without_fraction, distinct.tolist()), None], object)
        column = cls(codes.astype(np.int32), pa.array(map(cell_text, typed), pa.string()), typed).compact()
        if exact:
            return column
        trimmed = pc.utf8_trim(column.texts, PADDING)
        return cls(
            column.codes, trimmed, None if distinct.inferred_type == "string" else column.typed
        ).merged()

    @classmethod
    def of_texts(cls, cells: pa.ChunkedArray) -> "Column":
        """From text, which is trimmed."""
        coded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
        texts = coded.dictionary.cast(pa.string()).fill_null("")
        trimmed = pc.utf8_trim(texts, PADDING)
        column = cls(coded.indices.to_numpy(), trimmed)
        return column if trimmed.equals(texts) and not coded.dictionary.null_count else column.merged()

    @classmethod
    def counting(cls, size: int) -> "Column":
        """Ids for rows or columns that have none: 1, 2, 3 and so on."""
        return cls(np.arange(size, dtype=np.int32), pa.array(np.arange(1, size + 1)).cast(pa.string()))

    def text(self, row: int) -> str:
        """The text of one cell."""
        return self.texts[self.codes[row]].as_py()

    def take(self, rows: Ints | Flags | slice) -> "Column":
        """Some of the cells."""
        return self._replace(codes=self.codes[rows])

    def among(self, texts: Iterable[str]) -> Flags:
        """Which cells hold one of these texts."""
        return self._holding(np.asarray(pc.is_in(self.texts, pa.array(list(texts), pa.string()))))

    def matches(self, pattern: str) -> Flags:
        """Which cells hold a regular expression, in any letter case."""
        return self._holding(matches(self.texts, f"(?i){pattern}"))

    def _holding(self, is_wanted: Flags) -> Flags:
        """Mostly no text is wanted, and then millions of cells need no look."""
        return is_wanted[self.codes] if is_wanted.any() else np.zeros(len(self.codes), bool)

    @property
    def is_blank(self) -> Flags:
        """Which cells are empty."""
        return self.among([""])

    def counts(self) -> Ints:
        """How many cells hold each text."""
        counts = np.zeros(len(self.texts), np.int64)
        np.add.at(counts, self.codes, 1)  # bincount would first copy the codes to 64 bits
        return counts

    @property
    def used(self) -> Flags:
        """Which of the texts a cell holds."""
        return self.counts() > 0

    def distinct(self) -> list[str]:
        """The texts that the cells hold."""
        return self.compact().texts.to_pylist()

    def occurrences(self, texts: Iterable[str]) -> dict[str, int]:
        """How many cells hold each of these texts, for those that any holds."""
        counts = {text: int(self.among([text]).sum()) for text in texts}
        return {text: count for text, count in counts.items() if count}

    def replaced(self, pattern: str, text: str = "") -> "Column":
        """With a text in place of each match of a regular expression."""
        return Column(self.codes, pc.replace_substring_regex(self.texts, pattern, text))

    def blanked(self, texts: Iterable[str]) -> "Column":
        """With these texts as blanks."""
        is_blank = pc.is_in(self.texts, pa.array(list(texts), pa.string()))
        return self._replace(texts=pc.if_else(is_blank, "", self.texts))

    def merged(self) -> "Column":
        """With one code for each text, where several texts have become the same."""
        firsts = pc.index_in(self.texts, self.texts).to_numpy()
        is_first = firsts == np.arange(len(firsts))
        return self if is_first.all() else self._replace(codes=firsts[self.codes]).compact()

    def numbers(self, thousands: str | None = None) -> Floats:
        """The number that each text stands for. `thousands` is the mark that makes 1,200 twelve hundred."""
        found = numbers(self.texts)
        if thousands not in (",", "."):
            return found
        return np.where(self.may_be_thousands(thousands), np.round(found * 1000), found)

    def may_be_thousands(self, marks: str) -> Flags:
        """Which texts are written like 1,200 with one of these marks. A cell that is a number already is not."""
        return matches(self.texts, _MAY_BE_THOUSANDS.format(marks=marks)) & self.is_written

    @property
    def is_written(self) -> Flags:
        """Which texts stood in the source as text."""
        if self.typed is None:
            return np.ones(len(self.texts), bool)
        return np.array([isinstance(cell, str) for cell in self.typed], bool)

    def compact(self) -> "Column":
        """Without the texts that no cell holds."""
        used = self.used
        if used.all():
            return self
        codes = (np.cumsum(used, dtype=np.int32) - 1)[self.codes]
        return Column(codes, self.texts.filter(used), None if self.typed is None else self.typed[used])

    def axis(self, keep_types: bool = False) -> Axis:
        """The cells as ids. Spellings of one id become one."""
        codes, texts, typed = self.compact()
        if keep_types and typed is not None:
            return Axis.of_texts(codes, texts, typed)
        return Axis.of_texts(codes, _one_spelling(texts))


def holds_text(cells: pd.Series) -> bool:
    """Whether a column's type is one for text alone."""
    if isinstance(cells.dtype, pd.ArrowDtype) and pa.types.is_dictionary(cells.dtype.pyarrow_dtype):
        return pa.types.is_string(cells.dtype.pyarrow_dtype.value_type)
    return cells.dtype != object and pd.api.types.is_string_dtype(cells.dtype)


def cell_text(cell: Any) -> str:
    """Any cell as text: 17850.0 is "17850", a list is "tea|jam", and None is blank."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, ItemList | list | set | np.ndarray):
        return "|".join(map(cell_text, cell))
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    return "" if pd.isna(cell) is True else str(_without_fraction(cell))


def _without_fraction(cell: Any) -> Any:
    """A whole float as an int. Past 2**53 a float has lost digits, so it stays a float and is noticed."""
    return int(cell) if isinstance(cell, float) and cell.is_integer() and abs(cell) < 2**53 else cell


def _hashable(cell: Any, exact: bool) -> Any:
    """Among exact ids, a tuple such as ("shirt", "M") is one id."""
    if isinstance(cell, list | set | np.ndarray) or (isinstance(cell, tuple | frozenset) and not exact):
        parts = cell.tolist() if isinstance(cell, np.ndarray) else cell
        return ItemList(_hashable(part, exact) for part in parts)
    return str(cell) if isinstance(cell, dict) else cell


def _one_spelling(ids: pa.Array) -> pa.Array:
    if not np.asarray(pc.string_is_ascii(ids)).all():  # an accent or a space can be written in two ways
        ids = pa.array(unicodedata.normalize("NFC", text).replace("\xa0", " ") for text in ids.to_pylist())
    # ="007" and quotes around every id are how exports say "this is text".
    ids = pc.replace_substring_regex(ids, '^="(.*)"$', r"\1")
    if len(ids) > 1 and nearly_all(matches(ids, "^('.*')?$")):
        ids = pc.replace_substring_regex(ids, "^'(.*)'$", r"\1")
    ids = without_decimals(ids)
    is_email = matches(ids, r"^\S+@\S+\.\w+$")
    if is_email.any():  # Ann@shop.org is ann@shop.org, and one spelling stands
        in_order = ids.sort()
        keys = pc.if_else(is_email, pc.utf8_lower(ids), ids)
        ids = pc.if_else(is_email, in_order.take(pc.index_in(keys, pc.utf8_lower(in_order))), ids)
    return ids


def without_decimals(ids: pa.Array) -> pa.Array:
    """Whole numbers again, where a program wrote every id like 17850.0."""
    is_float = matches(ids, _WHOLE_AS_FLOAT)
    if not nearly_all(is_float):
        return ids
    whole = pa.array(map(cell_text, numbers(ids.filter(is_float)).tolist()), pa.string())
    return pc.replace_with_mask(ids, pa.array(is_float), whole)


def are_few(odd: float, size: float) -> bool:
    """Whether so many cells of a column are slips, which leave it what it is: one, or up to 5%."""
    return odd == 0 or (odd <= max(1, size / 20) and odd < size / 2)


def nearly_all(flags: Flags) -> bool:
    """Whether all are set, a few slips apart."""
    return are_few(len(flags) - int(np.count_nonzero(flags)), len(flags))


def matches(texts: pa.Array, pattern: str) -> Flags:
    """Which texts hold a regular expression."""
    return np.array(pc.match_substring_regex(texts, pattern), bool)


def number(text: str) -> float:
    """A cell's value: NaN where it holds none, and infinity where it holds something else."""
    text = unicodedata.normalize("NFKC", text).replace("−", "-").strip("'")
    if negative := _ACCOUNTING.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    text = _UNITS.sub("", text).lower()
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return math.nan if text in NO_VALUE else _WORDS.get(text, math.inf)


def numbers(texts: pa.Array) -> Floats:
    """`number` for each text."""
    is_plain = matches(texts, r"^-?[0-9]+(\.[0-9]+)?$")
    values = np.empty(len(texts))
    values[is_plain] = texts.filter(is_plain).cast(pa.float64())
    values[~is_plain] = [number(text) for text in texts.filter(~is_plain).to_pylist()]
    return values


def is_numeral(text: str) -> bool:
    """Whether a cell is a number written with digits alone."""
    return bool(_DECIMAL.fullmatch(text.lower()))


def is_word(text: str) -> bool:
    """Whether a cell is neither a number, nor yes or no, nor blank."""
    return math.isinf(number(text))
