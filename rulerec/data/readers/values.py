"""What the numbers mean: ratings, counts, or marks for "not rated"."""

import itertools
import math

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from rulerec.core.arrays import Floats, Ints
from rulerec.core.blocks import count_codes, look_up
from rulerec.core.errors import DataError
from rulerec.data.readers.cells import NO_VALUE, Column, all_match, flags, number, numbers
from rulerec.data.readers.entries import Entries
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table

_SENTINELS = (99, 999, 9999, -1, -9, -99, -999)


def parse_values(table: Table, column: Column, lines: Ints, options: Options) -> tuple[Floats, Ints]:
    """The number that each text stands for, NaN for none, and how many cells hold it."""
    values = numbers(column.texts)
    for mark in options.missing or ():
        same = number(mark)
        values[values == same if math.isfinite(same) else flags(pc.equal(column.texts, mark))] = np.nan
    counts = count_codes(column.codes, len(values))
    if (odd := np.isinf(values) & (counts > 0)).any():
        row = int(odd[column.codes].argmax())
        text = column.text(row)
        raise DataError(
            f"Line {lines[row]:,} of {table.name} has {quoted(text)} where a number belongs. "
            f"Correct it, or pass missing={quoted(text)} to read it as blank."
        )
    values[counts == 0] = np.nan
    return values, counts


def for_each_cell(values: Floats, column: Column) -> Floats:
    """Whole stars come as bytes, an eighth of the memory to move about."""
    with np.errstate(invalid="ignore"):
        narrow = values.astype(np.int8)
    return look_up(narrow if ((narrow == values) | np.isnan(values)).all() else values, column.codes)


def tally(values: Floats, counts: Ints) -> pd.Series:
    """How often each number occurs, in ascending order."""
    return pd.Series(counts).groupby(values).sum()


def are_counts(table: Table, seen: pd.Series, column: Column, role: str | None, options: Options) -> bool:
    """Whether the numbers say how often, not how good. `role` is what the column's name says."""
    if options.values or role == "count":
        return options.values != "ratings"
    seen = seen.drop([0, *_sentinels(seen)], errors="ignore")
    if seen.empty:
        return False
    whole = bool((seen.index % 1 == 0).all())
    mostly_ones = len(seen) > 1 and seen.index[0] > 0 and seen.get(1, 0) > seen.sum() / 2
    # "1,200" reads as 1.2, which is right for a rating and wrong for a count.
    thousands = not whole and all_match(column.texts, r"^(-?[0-9]+|-?[1-9][0-9]{0,2}[.,][0-9]{3}|\D*)$")
    top = seen.index[-1]
    if top > 100 or (
        role != "rating" and (thousands or (whole and (top > (1 if role == "either" else 10) or mostly_ones)))
    ):
        raise table.ask(
            f"The numbers in {table.name} run from {seen.index[0]:g} to {top:g}. Are they counts or ratings?",
            "values",
            {
                "Counts, such as plays or quantities: anything above 0 is a like": {"values": "counts"},
                "Ratings: a low one is a dislike": {"values": "ratings"},
            },
        )
    return False


def doubtful_ratings(seen: pd.Series, needs_a_mark: bool = False) -> dict[str, int]:
    """Numbers that may stand for "not rated". `needs_a_mark`: a matrix in which no cell is blank."""
    doubts = _sentinels(seen)
    rest = seen.drop(doubts)
    if len(rest) > 1 and rest.index[0] == 0 and rest.index[-1] > 1:
        zeros = rest.iloc[0]
        if (needs_a_mark and not doubts) or zeros > rest.iloc[1] or zeros >= rest.sum() / 10:
            doubts.append(0)
    return {f"{value:g}": int(seen[value]) for value in doubts}


def doubtful_ids(column: Column) -> dict[str, int]:
    """NA may be someone's initials. Among many numbers and no blanks it may well be a blank, as NULL may anywhere."""
    words = column.texts.filter(pc.invert(pc.ascii_is_decimal(column.texts)))
    odd = words.to_pylist() if len(words) <= 2 and len(column.texts) >= 12 else [""]
    doubts = ["NULL"] if "" in odd else [word for word in odd if word.lower() in NO_VALUE]
    counts = {word: int(np.count_nonzero(column.among([word]))) for word in doubts}
    return {word: count for word, count in counts.items() if count}


def subtotals(items: Column) -> dict[str, int]:
    """A report has a row called Total under each customer. A shop may also sell something of that name."""
    labels = items.texts.filter(
        pc.match_substring_regex(items.texts, "^(sub ?-?)?total:?$", ignore_case=True)
    )
    counts = {label: int(items.among([label]).sum()) for label in labels.to_pylist()[:3]}
    return {label: count for label, count in counts.items() if count > 1}


def settle_missing(table: Table, doubts: dict[str, int], options: Options) -> None:
    if not doubts or options.missing is not None:
        return
    marks = list(doubts)
    choices = {
        f"{' and '.join(some)} {'mean' if size > 1 else 'means'} missing": {"missing": list(some)}
        for size in range(len(marks), 0, -1)
        for some in itertools.combinations(marks, size)
    }
    found = " and ".join(
        f"{mark} in {count:,} {'cell' if count == 1 else 'cells'}" for mark, count in doubts.items()
    )
    raise table.ask(
        f"{table.name} has {found}. Is that a real value, or does it mean missing?",
        "missing",
        {**choices, "A real value: keep it": {"missing": []}},
    )


def count_as_likes(entries: Entries, counts: Floats, options: Options) -> None:
    """Any count above 0 is a like. With `like_threshold`, a user's counts of an item must add up to that."""
    entries.numbers["count"] = counts
    entries.drop("a return: the count is below 0", counts < 0)
    entries.drop("a count of 0", entries.numbers["count"] == 0)
    entries.summary.like_rule = "Any count above 0 is a like."
    if (least := options.like_threshold) is not None:
        pairs = [entries.columns[name].ids().codes for name in ("user", "item")]
        totals = pd.Series(entries.numbers["count"]).groupby(pairs).transform("sum").to_numpy()
        entries.drop(f"a total count below {least:g}", totals < least)
        entries.summary.like_rule = f"A total count of {least:g} or more is a like."
    del entries.numbers["count"]


def _sentinels(seen: pd.Series) -> list[float]:
    """The usual marks for "missing" that lie outside the scale of the other numbers."""
    rest = seen.index.difference(_SENTINELS)
    if rest.empty:
        return []
    return [
        mark
        for mark in _SENTINELS
        if mark in seen.index
        and (mark > 2 * rest[-1] if mark > 0 else mark < 3 * min(rest[0], 0) and (mark < -1 or rest[-1] > 1))
    ]


def with_thousands(values: Floats, column: Column) -> Floats:
    """As a count, "1,200" is twelve hundred."""
    return np.where(
        flags(pc.match_substring_regex(column.texts, "^[1-9][0-9]{0,2},[0-9]{3}$")), values * 1000, values
    )
