"""What the numbers mean: ratings, counts, or marks for "not rated". And what a comma or a point in them does."""

import itertools
import math

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulerec.core.arrays import Floats, Ints
from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.importing.body import Body
from rulerec.importing.cells import Column, are_few, matches, number
from rulerec.importing.options import NONE, Reading
from rulerec.importing.questions import AmbiguousFileError, likely_first, quoted

_MARKS_FOR_MISSING = (99, 999, 9999, -1, -9, -99, -999)
# Numbers that only a file with this mark for thousands holds: 2.5, 0.125, 1,200.50 and 1,200,000 for a comma.
_SHOWS_MARK = (
    r"[0-9][{decimal}]([0-9]{{1,2}}|[0-9]{{4,}})[^0-9.,]*$"
    r"|(^|[^0-9.,])(0|[0-9]{{4,}})[{decimal}][0-9]+[^0-9.,]*$"
    r"|[{mark}][0-9]{{3}}[.,][0-9]"
)


def parse(body: Body, reading: Reading, column: Column, lines: Ints, thousands: str | None = None) -> Floats:
    """The number that each text stands for: NaN for none, and infinity for a slip. Many slips are refused."""
    found, counts = column.numbers(thousands), column.counts()
    for mark in reading.missing or []:
        value = number(mark)
        found[found == value if math.isfinite(value) else np.asarray(pc.equal(column.texts, mark))] = np.nan
    n_filled = counts[~np.isnan(found)].sum()
    if not are_few(counts[np.isfinite(found) & (abs(found) > 1)].sum(), n_filled):
        # Among stars, "good" or "x" is no 1.
        found[~np.isnan(found) & ~matches(column.texts, r"\pN")] = np.inf
    if not are_few(counts[np.isinf(found)].sum(), n_filled):
        row = int(np.isinf(found)[column.codes].argmax())
        raise DataError(
            f"Line {lines[row]:,} of {body.file} has {quoted(column.text(row))} where a finite number belongs. "
            "Correct it, or pass ",
            Setting("missing", column.text(row)[:100]),
            " to read it as blank.",
        )
    return found


def tally(found: Floats, column: Column) -> pd.Series:
    """How often each number occurs, in ascending order."""
    seen = pd.Series(column.counts()).groupby(np.where(np.isinf(found), np.nan, found)).sum()
    return seen[seen > 0]


def are_counts(body: Body, reading: Reading, seen: pd.Series, hint: str | None, column: int | None) -> bool:
    """Whether the numbers say how often, not how good. A name may `hint` at "count", "rating" or "either"."""
    if reading.values or hint == "count":
        return reading.values != "ratings"
    seen = seen.drop([0, *_marks_for_missing(seen)], errors="ignore")
    if len(seen) > 1 and seen.iloc[-1] == 1 and seen.sum() >= 20:
        seen = seen.iloc[:-1]  # one slip makes no scale
    if seen.empty:
        return False
    low, top = seen.index[0], seen.index[-1]
    are_mostly_ones = low == 1 < top and seen[1] > seen.sum() / 2
    may_count = (seen.index % 1 == 0).all() and (are_mostly_ones or top > (1 if hint == "either" else 10))
    if top > 100 or (may_count and hint != "rating"):
        question = f"The numbers in {body.file} run from {low:g} to {top:g}. Are they counts or ratings?"
        answers = {"Counts, such as plays or quantities: anything above 0 is a like": {"values": "counts"}}
        answers["Ratings: a low one is a dislike"] = {"values": "ratings"}
        raise AmbiguousFileError(question, "values", answers, column)
    return False


def shown_thousands(body: Body, columns: list[Column]) -> str | None:
    """The mark for thousands that the file's numbers show, as 2.50 shows that it is a comma."""
    votes = dict.fromkeys(",.", 0)
    for column, (mark, decimal) in itertools.product(columns, (",.", ".,")):
        shows = matches(column.texts, _SHOWS_MARK.format(mark=mark, decimal=decimal)) & column.is_written
        votes[mark] += column.counts()[shows & ~matches(column.texts, f"[{decimal}].*[.,]")].sum()
    usual, other = likely_marks(body)
    if votes[usual] > 2 * votes[other]:
        return usual
    return other if votes[other] > max(1, 2 * votes[usual]) else None  # one cell may be a slip


def settle_thousands(body: Body, reading: Reading, columns: dict[int | None, Column]) -> None:
    """Decide once for the file what 1,200 and 1.200 are, in these columns of counts and money."""
    reading.thousands = reading.thousands or shown_thousands(body, list(columns.values()))
    for position, column in columns.items():
        unclear = column.texts.filter(column.may_be_thousands(",.") & column.used)
        if reading.thousands or not len(unclear):
            continue
        example, usual = min(unclear.to_pylist()), likely_marks(body)[0]
        mark = "," if "," in example else "."
        if mark == usual == ",":
            reading.thousands = mark
        elif column.matches(f"[{mark}]000$|^$").all():  # as databases write 2.000
            reading.thousands = NONE
        else:
            groups = {"It groups thousands": {"thousands": mark}}
            answers = likely_first(mark == usual, groups, {"It marks decimals": {"thousands": NONE}})
            question = f"{body.file} has numbers such as {quoted(example)}. What does the {mark!r} mean?"
            raise AmbiguousFileError(question, "thousands", answers, position)


def likely_marks(body: Body) -> tuple[str, str]:
    """Semicolons separate the cells where commas mark decimals."""
    return (".", ",") if getattr(body.table, "separator", "") == ";" else (",", ".")


def codes_for_missing(seen: pd.Series, needs_a_mark: bool = False) -> dict[str, int]:
    """Numbers that may stand for "not rated". `needs_a_mark`: a matrix in which no cell is blank."""
    marks = _marks_for_missing(seen)
    rest = seen.drop(marks)
    if len(rest) > 1 and rest.index[0] == 0 and rest.index[-1] > 1:
        zeros = rest.iloc[0]
        if (needs_a_mark and not marks) or zeros > rest.iloc[1] or zeros >= rest.sum() / 10:
            marks.append(0)
    return {f"{value:g}": int(seen[value]) for value in marks}


def _marks_for_missing(seen: pd.Series) -> list[float]:
    """The usual marks for "missing" that lie outside the scale of the other numbers."""
    rest = seen.index.difference(_MARKS_FOR_MISSING)
    if rest.empty:
        return []
    low, top = min(rest[0], 0), rest[-1]
    outside = [mark for mark in _MARKS_FOR_MISSING if mark > max(2 * top, 0) or mark < 3 * low]
    # Beside nothing above 1, -1 is a thumb down.
    return [mark for mark in outside if mark in seen.index and (mark != -1 or top > 1)]


def ask_about_missing(body: Body, reading: Reading, marks: dict[str, int], column: int | None = None) -> None:
    """Ask whether these values, each with its count, stand for a blank."""
    if not marks or reading.missing is not None:
        return
    found = " and ".join(f"{mark} in {count:,} cell{'s' * (count > 1)}" for mark, count in marks.items())
    answers = {
        f"{' and '.join(some)} {'mean' if size > 1 else 'means'} missing": {"missing": list(some)}
        for size in range(len(marks), 0, -1)
        for some in itertools.combinations(marks, size)
    }
    question = f"{body.file} has {found}. Is that a real value, or does it mean missing?"
    answers["A real value: keep it"] = {"missing": []}
    raise AmbiguousFileError(question, "missing", answers, column)
