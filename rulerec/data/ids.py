"""Ids keep the form they came in, sort in natural order, and are found by their text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Id, Ints, Objects

_DIGITS = re.compile(r"([0-9]+)")
_FLOATS = (float, np.floating)


def id_text(value: Id) -> str:
    """The text by which an id is found: 42, 42.0 and "42" are one id, and "042" is another."""
    if isinstance(value, _FLOATS) and float(value).is_integer():
        return str(int(value))
    return str(value)


def natural_key(value: Id) -> tuple[list[object], str]:
    """Sorts 9 before 10 and "Item9" before "Item10"."""
    text = id_text(value)
    parts: list = _DIGITS.split(text)
    numbers = [run.lstrip("0") for run in parts[1::2]]
    parts[1::2] = [(len(digits), digits) for digits in numbers]  # a longer number is a larger one
    return parts, text


def in_order(ids: Iterable[Id]) -> list[Id]:
    """The ids in natural order."""
    return sorted(ids, key=natural_key)


def positions_of(ids: Objects, among: Objects) -> Ints:
    """Where each id is among others, or -1."""
    return pd.Index(among, dtype=object).get_indexer(pd.Index(ids, dtype=object)).astype(np.int64)


class Axis(NamedTuple):
    """Each row's position (-1 where blank) among the distinct ids, and those in natural order."""

    codes: Ints
    ids: Objects

    @classmethod
    def of(cls, column: pd.Series) -> "Axis":
        """From a column of ids of any type."""
        codes, distinct = pd.factorize(column)
        ids = distinct.to_numpy(object)
        if pd.api.types.infer_dtype(ids) == "string":
            return cls.of_texts(codes, pa.array(ids, pa.string()), ids)
        # A blank turns a column of whole numbers into floats; 17850 must not become 17850.0.
        ids = np.fromiter((int(v) if isinstance(v, float) and v.is_integer() else v for v in ids), object)
        return cls.of_texts(codes, pa.array(map(str, ids), pa.string()), ids)

    @classmethod
    def of_texts(cls, codes: Ints, texts: pa.Array, ids: Objects | None = None) -> "Axis":
        """From codes that use each of the texts. `ids` are what the texts stand for, if not themselves."""
        positions, chosen = _natural_positions(texts)
        if not np.array_equal(positions, np.arange(len(texts))):
            codes = np.append(positions, np.int32(-1))[codes]
        return cls(codes, texts.take(chosen).to_numpy(zero_copy_only=False) if ids is None else ids[chosen])

    def take(self, rows: Ints | Flags) -> "Axis":
        """Some of the rows, with the same ids."""
        return Axis(self.codes[rows], self.ids)

    @property
    def used(self) -> Flags:
        """Which of the ids a row uses."""
        used = np.zeros(len(self.ids) + 1, bool)
        used[self.codes] = True  # blanks mark the extra place at the end
        return used[:-1]

    def compact(self) -> "Axis":
        """The same rows, without the ids that none of them uses."""
        used = self.used
        return self if used.all() else self._moved(np.cumsum(used) - 1, self.ids[used])

    def on(self, ids: Objects) -> "Axis":
        """The same rows as positions among other ids. A row whose id is not among them becomes blank."""
        if ids is self.ids:
            return self
        return self._moved(positions_of(self.ids, ids), ids)

    def values(self) -> Objects:
        """Each row's id, or None where it is blank."""
        return np.append(self.ids, np.array([None]))[self.codes]

    def _moved(self, positions: Ints, ids: Objects) -> "Axis":
        """With each code replaced by its entry in `positions`. Blanks stay blank."""
        return Axis(np.append(positions, -1).astype(np.int32)[self.codes], ids)


def _natural_positions(texts: pa.Array) -> tuple[Ints, Ints]:
    """Each text's position in natural order (-1 if it is blank), and for each position a text that has it."""
    table = pa.table({"key": _natural_keys(texts), "text": texts})
    order = pc.sort_indices(table, [("key", "ascending"), ("text", "ascending")])
    is_filled = pc.not_equal(pc.utf8_trim_whitespace(texts), "")
    order = order.filter(is_filled.take(order)).to_numpy()
    # Equal texts, such as those of 42 and "42", share a position.
    ends = pc.run_end_encode(texts.take(order)).run_ends.to_numpy()
    positions = np.full(len(texts), -1, np.int32)
    positions[order] = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
    return positions, order[ends - 1]


def _natural_keys(texts: pa.Array) -> pa.Array:
    """Keys that sort as `natural_key` does, made without a loop in Python, for there may be millions."""
    if pc.all(pc.ascii_is_decimal(texts)).as_py() and pc.max(pc.binary_length(texts)).as_py() < 19:
        return texts.cast(pa.int64())

    # 1. Drop leading zeros, and view all texts as one array of bytes.
    texts = pc.replace_substring_regex(texts, r"(^|\D)0+(\d)", r"\1\2")
    offsets = np.append(0, np.cumsum(pc.binary_length(texts).to_numpy()))
    data = np.frombuffer(texts.buffers()[2], np.uint8, offsets[-1])

    # 2. Find the first and the last byte of each run of digits.
    is_digit = (data >= ord("0")) & (data <= ord("9"))
    continues_run = np.append(is_digit, False) & np.append(False, is_digit)
    continues_run[offsets] = False
    firsts = np.flatnonzero(is_digit & ~continues_run[:-1])
    lasts = np.flatnonzero(is_digit & ~continues_run[1:])

    # 3. Put four bytes with its length before each run, so that 9 sorts before 10.
    lengths = (lasts - firsts).astype(">u4").view(np.uint8)
    keys = np.insert(data, firsts.repeat(4), lengths)
    offsets += 4 * np.searchsorted(firsts, offsets)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(keys)]
    return pa.Array.from_buffers(pa.large_binary(), len(texts), buffers)
