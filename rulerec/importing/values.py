"""What the numbers mean: ratings, counts, or marks for "not rated"."""

import itertools
import math

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulerec.core.arrays import Floats, Ints
from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.importing.cells import Column, matches, number, numbers
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, quoted
from rulerec.importing.reading import Reading

_MARKS_FOR_MISSING = (99, 999, 9999, -1, -9, -99, -999)
_MAY_BE_THOUSANDS = r"^[^0-9.,]*[1-9][0-9]{{0,2}}[{mark}][0-9]{{3}}[^0-9.,]*$"


def parse(reading: Reading, column: Column, lines: Ints) -> Floats:
    """The number that each of a column's texts stands for, or NaN for none. A word is refused."""
    found = numbers(column.texts)
    for mark in reading.options.missing or []:
        value = number(mark)
        found[found == value if math.isfinite(value) else np.asarray(pc.equal(column.texts, mark))] = np.nan
    if (np.isfinite(found) & (abs(found) > 1)).any():  # among stars, "good" or "x" is not a 1
        found[~np.isnan(found) & ~matches(column.texts, r"\pN")] = np.inf
    is_word = np.isinf(found)[column.codes]
    if is_word.any():
        row = int(is_word.argmax())
        text = column.text(row)
        raise DataError(
            f"Line {lines[row]:,} of {reading.file} has {quoted(text)} where a finite number belongs. "
            "Correct it, or pass ",
            Setting("missing", text[:100]),
            " to read it as blank.",
        )
    return found


def tally(found: Floats, column: Column) -> pd.Series:
    """How often each number occurs, in ascending order."""
    seen = pd.Series(column.counts()).groupby(found).sum()
    return seen[seen > 0]


def are_counts(reading: Reading, column: Column, seen: pd.Series, hint: str | None) -> bool:
    """Whether the numbers say how often, not how good. A name may `hint` at "count", "rating" or "either"."""
    if reading.options.values or hint == "count":
        return reading.options.values != "ratings"
    seen = seen.drop([0, *_marks_for_missing(seen)], errors="ignore")
    if seen.empty:
        return False
    low, top = seen.index[0], seen.index[-1]
    if (seen.index % 1 == 0).all():
        are_mostly_ones = low == 1 < top and seen[1] > seen.sum() / 2
        may_count = are_mostly_ones or top > (1 if hint == "either" else 10)
    else:  # "1,200" reads as 1.2, which is right for a rating and wrong for a count
        may_count = _thousands_mark(column) is not None
    if top > 100 or (may_count and hint != "rating"):
        raise AmbiguousFileError(
            f"The numbers in {reading.file} run from {low:g} to {top:g}. Are they counts or ratings?",
            "values",
            {
                "Counts, such as plays or quantities: anything above 0 is a like": {"values": "counts"},
                "Ratings: a low one is a dislike": {"values": "ratings"},
            },
        )
    return False


def with_thousands(reading: Reading, column: Column, found: Floats, may_ask: bool = True) -> Floats:
    """As a count or a price, "1,200" is twelve hundred. "1.200" may be, or may be a weight."""
    mark = reading.options.thousands or _thousands_mark(column)
    if mark is None or mark == NONE:
        return found
    is_grouped = matches(column.texts, _MAY_BE_THOUSANDS.format(mark=mark))
    if mark == "." and reading.options.thousands is None:
        example = column.texts.filter(is_grouped)[0].as_py()
        has_plain = np.isfinite(found[~is_grouped]).any()
        if not has_plain and (not may_ask or (found[is_grouped] % 1 == 0).all()):  # as databases write 2.000
            return found
        if may_ask:
            raise AmbiguousFileError(
                f"{reading.file} has counts such as {quoted(example)}. What does the point mean?",
                "thousands",
                {"It groups thousands": {"thousands": "."}, "It is a decimal point": {"thousands": NONE}},
            )
    return np.where(is_grouped, np.round(found * 1000), found)


def _thousands_mark(column: Column) -> str | None:
    """The comma or the point, if three digits follow it wherever it stands."""
    for mark in ",." if column.typed is None else "":
        is_grouped = matches(column.texts, _MAY_BE_THOUSANDS.format(mark=mark))
        has_two_marks = matches(column.texts, "[.,].*[.,]")
        ends_a_number = matches(column.texts, f"[{mark}][0-9]+[^0-9.,]*$") & ~has_two_marks
        if is_grouped.any() and not (ends_a_number & ~is_grouped).any():
            return mark
    return None


def doubtful_ratings(seen: pd.Series, needs_a_mark: bool = False) -> dict[str, int]:
    """Numbers that may stand for "not rated". `needs_a_mark`: a matrix in which no cell is blank."""
    doubts = _marks_for_missing(seen)
    rest = seen.drop(doubts)
    if len(rest) > 1 and rest.index[0] == 0 and rest.index[-1] > 1:
        zeros = rest.iloc[0]
        if (needs_a_mark and not doubts) or zeros > rest.iloc[1] or zeros >= rest.sum() / 10:
            doubts.append(0)
    return {f"{value:g}": int(seen[value]) for value in doubts}


def _marks_for_missing(seen: pd.Series) -> list[float]:
    """The usual marks for "missing" that lie outside the scale of the other numbers."""
    rest = seen.index.difference(_MARKS_FOR_MISSING)
    if rest.empty:
        return []
    low, top = min(rest[0], 0), rest[-1]
    outside = [mark for mark in _MARKS_FOR_MISSING if mark > max(2 * top, 0) or mark < 3 * low]
    # Beside nothing above 1, -1 is a thumb down.
    return [mark for mark in outside if mark in seen.index and (mark != -1 or top > 1)]


def ask_about_missing(reading: Reading, doubts: dict[str, int]) -> None:
    """Ask whether these values, each with its count, stand for a blank."""
    if not doubts or reading.options.missing is not None:
        return
    found = " and ".join(f"{mark} in {count:,} cell{'s' * (count > 1)}" for mark, count in doubts.items())
    answers = {
        f"{' and '.join(some)} {'mean' if size > 1 else 'means'} missing": {"missing": list(some)}
        for size in range(len(doubts), 0, -1)
        for some in itertools.combinations(doubts, size)
    }
    question = f"{reading.file} has {found}. Is that a real value, or does it mean missing?"
    raise AmbiguousFileError(question, "missing", answers | {"A real value: keep it": {"missing": []}})
