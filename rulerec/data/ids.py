"""Ids keep the form they came in, sort in natural order, and are found by their text."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id, Ints, Objects
from rulerec.data.blocks import in_use, look_up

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
    parts[1::2] = [(len(digits := run.lstrip("0")), digits) for run in parts[1::2]]
    return parts, text


def in_order(ids: Iterable[Id]) -> list[Id]:
    return sorted(ids, key=natural_key)


def encode_ids(column: pd.Series) -> tuple[Ints, Objects]:
    """Each row's position (-1 where blank) among the column's distinct ids, and those in natural order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, distinct = column.array.codes, column.cat.categories
        used = in_use(codes, len(distinct))
    else:
        codes, distinct = pd.factorize(column)
        used = np.ones(len(distinct), bool)
    present = distinct[used]
    if pd.api.types.is_integer_dtype(present) and not (present < 0).any():
        order = present.argsort()
        positions: Ints = np.argsort(order)
        ids = np.array(present[order].tolist(), object)
    else:
        positions, ids = _natural_positions(present.tolist())
    recode = np.full(len(distinct) + 1, -1, np.int32)
    recode[:-1][used] = positions
    return (codes if np.array_equal(recode[:-1], np.arange(len(distinct))) else look_up(recode, codes)), ids


def _natural_positions(distinct: list[Id]) -> tuple[Ints, Objects]:
    # A blank turns a column of whole numbers into floats; 17850 must not become 17850.0.
    ids = [int(v) if isinstance(v, float) and v.is_integer() else v for v in distinct]
    texts = [str(value) for value in ids]
    forms = {text: value for text, value in zip(texts, ids, strict=True) if text.strip()}
    if all(text.isascii() and text.isdigit() and text[0] != "0" for text in forms):
        ordered = sorted(sorted(forms), key=len)  # the natural order of plain numbers, ten times quicker
    else:
        ordered = in_order(forms)
    position = {text: index for index, text in enumerate(ordered)}
    positions = np.array([position.get(text, -1) for text in texts], dtype=np.int32)
    return positions, np.fromiter((forms[text] for text in ordered), object, len(ordered))
