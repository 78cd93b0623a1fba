"""Cells held as codes into their distinct texts, so that each text is cleaned and parsed once."""

import math
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.blocks import in_use, look_up

PADDING = " \t\r\n\x00\x1a\xa0\u200b\u3000\ufeff"
NO_VALUE = frozenset(
    ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "?", "#div/0!", "-", "--", "–", "—"]
    + [f"{no} {verb}" for no in ("not", "haven't") for verb in ("seen", "rated", "read", "tried")]
)
# What a pivot table, a failed lookup and a database dump write where an id is missing.
NO_LABEL = ("", "(blank)", "#N/A", "#REF!", "#VALUE!", "#NAME?", "\\N")
_WORDS = {
    **dict.fromkeys(("true", "t", "yes", "y", "x", "like", "liked", "good", "positive"), 1.0),
    **dict.fromkeys(("false", "f", "no", "n", "dislike", "disliked", "bad", "negative"), 0.0),
    **dict.fromkeys(("wahr", "vrai", "verdadero"), 1.0),  # TRUE, as Excel saves it in other languages
    **dict.fromkeys(("falsch", "faux", "falso"), 0.0),
}
_UNITS = re.compile(r" ?[$€£¥] ?(?=[0-9])|(?<=[0-9])( ?[$€£¥]|( out of [0-9]+)?( stars?)?)$")
_AS_TEXT = '^="(.*)"$'  # how exports keep a spreadsheet from dropping leading zeros
_DECIMAL = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?")
_GROUPED = re.compile(r"[+-]?[0-9]{1,3}([,.' ])[0-9]{3}(\1[0-9]{3})*([.,][0-9]+)?")
_AS_FLOAT = r"^((0|[1-9][0-9]{0,14})[.,]00?|[0-9]([.,][0-9]+)?[eE]\+(0[0-9]|1[0-4]))?$"


class Column(NamedTuple):
    codes: Ints
    texts: pa.Array  # text; only a column read as `varied` may hold numbers or times

    @classmethod
    def of(cls, cells: pa.Array | pa.ChunkedArray) -> "Column":
        """From text, plain or dictionary-encoded, with its padding trimmed."""
        if isinstance(cells, pa.ChunkedArray):
            cells = cells.combine_chunks()
        if pa.types.is_dictionary(cells.type):
            codes, cells = cells.indices.to_numpy(), cells.dictionary
        else:
            codes = np.arange(len(cells), dtype=np.int32)
        return cls(codes, pc.utf8_trim(cells, PADDING))

    @classmethod
    def of_integers(cls, cells: pa.ChunkedArray) -> "Column":
        """From numbers that were written plainly. Dense ones serve as their own codes, with no hashing."""
        low, high = pc.min_max(cells).as_py().values()
        if low is None or low < 0 or high - low > len(cells) // 2 or high >= 2**31 - 1:
            coded = cells.dictionary_encode(null_encoding="encode").combine_chunks()
            return cls(coded.indices.to_numpy(), coded.dictionary.cast(pa.string()).fill_null(""))
        texts = pa.array(np.arange(low, high + 1)).cast(pa.string())
        if cells.null_count:
            cells, texts = cells.fill_null(high + 1), pa.concat_arrays([texts, pa.array([""])])
        codes = np.concatenate([chunk.to_numpy() for chunk in cells.chunks], dtype=np.int32)
        return cls(np.subtract(codes, low, out=codes), texts)

    @classmethod
    def counting(cls, numbers: Ints) -> "Column":
        """Ids for rows or columns that have none: position 0 is called 1."""
        return cls(numbers, pa.array(np.arange(1, numbers.max(initial=0) + 2)).cast(pa.string()))

    def text(self, row: int) -> str:
        return str(self.texts[self.codes[row]].as_py())

    def to_list(self) -> list[str]:
        return self.texts.take(self.codes).to_pylist()

    def take(self, rows: Ints | Flags) -> "Column":
        return Column(self.codes[rows], self.texts)

    def among(self, texts: Iterable[str]) -> Flags:
        if not pa.types.is_string(self.texts.type):
            return np.zeros(len(self.codes), bool)
        found = flags(pc.is_in(self.texts, pa.array(list(texts), pa.string())))
        return look_up(found, self.codes) if found.any() else np.zeros(len(self.codes), bool)

    def compact(self) -> "Column":
        """Without the texts that no cell holds."""
        used = in_use(self.codes, len(self.texts))
        if used.all():
            return self
        return Column(look_up(np.cumsum(used, dtype=np.int32) - 1, self.codes), self.texts.filter(used))

    def ids(self) -> "Column":
        """With each id in use once, as typed."""
        codes, texts = self.compact()
        if not pc.all(pc.string_is_ascii(texts), min_count=0).as_py():
            texts = pa.array([unicodedata.normalize("NFC", text) for text in texts.to_pylist()], pa.string())
        distinct = _one_spelling_of_emails(undo_floats(_unwrapped(texts))).dictionary_encode()
        if len(distinct.dictionary) < len(texts):
            codes = distinct.indices.to_numpy()[codes]
        return Column(codes, distinct.dictionary)


def _unwrapped(texts: pa.Array) -> pa.Array:
    """Without the marks that say "this is text": ="007", or single quotes around every id."""
    if pc.any(pc.starts_with(texts, '="')).as_py():
        return pc.replace_substring_regex(texts, _AS_TEXT, r"\1")
    if len(texts) > 1 and all_match(texts[:100], "^'.*'$") and all_match(texts, "^'.*'$"):
        return pc.utf8_slice_codeunits(texts, 1, -1)
    return texts


def _one_spelling_of_emails(texts: pa.Array) -> pa.Array:
    """Ann@shop.org and ann@shop.org are one customer. The first spelling stands."""
    if not pc.any(pc.match_substring(texts, "@")).as_py():
        return texts
    keys = pc.if_else(pc.match_substring_regex(texts, r"^\S+@\S+\.\w+$"), pc.utf8_lower(texts), texts)
    return texts.take(pc.index_in(keys, keys))


def undo_floats(texts: pa.Array) -> pa.Array:
    """Whole numbers again, where a program wrote every id like 17850.0."""
    if all_match(texts[:100], _AS_FLOAT) and all_match(texts, _AS_FLOAT):
        with suppress(pa.ArrowInvalid):
            whole = pa.array(numbers(texts), from_pandas=True).cast(pa.int64())
            return whole.cast(pa.string()).fill_null("")
    return texts


def flags(booleans: pa.Array) -> Flags:
    return booleans.to_numpy(zero_copy_only=False)


def all_match(texts: pa.Array, pattern: str) -> bool:
    return pc.all(pc.match_substring_regex(texts, pattern), min_count=0).as_py()


def number(text: str) -> float:
    """A cell's value: NaN where it holds none, and infinity where it holds something else."""
    text = unicodedata.normalize("NFKC", text).lower().replace("−", "-")
    text = _UNITS.sub("", text.strip("'"))
    if _DECIMAL.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped[1], "").replace(",", "."))
    return math.nan if text in NO_VALUE else _WORDS.get(text, math.inf)


def is_numeral(text: str) -> bool:
    return bool(_DECIMAL.fullmatch(text.lower()))


def numbers(texts: pa.Array) -> Floats:
    """`number` for each text."""
    plain = try_cast(pc.if_else(pc.equal(texts, ""), "nan", texts), pa.float64())
    return np.array([number(text) for text in texts.to_pylist()] if plain is None else plain, np.float64)


def try_cast(texts: pa.Array, kind: pa.DataType) -> pa.Array | None:
    try:
        texts[:100].cast(kind)  # Arrow is slow to fail: it words an error for every cell
        return texts.cast(kind)
    except pa.ArrowInvalid:
        return None
