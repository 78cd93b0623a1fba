"""Dates and times in their usual spellings, as seconds. A time without a zone counts as UTC."""

import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.blocks import in_blocks, look_up
from rulerec.data.readers.cells import NO_VALUE, Column, all_match, flags, try_cast
from rulerec.data.readers.options import NONE, Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table

CLOCK = r"^[0-9]{1,2}:[0-9]{2}(:[0-9]{2}(\.[0-9]+)?)?( ?[AaPp][Mm])?$"
_YEAR_LAST = r"^([0-9]{1,2})[-/.] ?([0-9]{1,2})[-/.] ?([0-9]{4}|[0-9]{2})\b"
_DAY_THEN_CLOCK = r"^([0-9]+[-/.][0-9]+[-/.][0-9]+( [0-9]+:.*)?)?$"
_WEEKDAY = r"^(?i:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +([0-9]+[-/.])"
_TEXTS_AT_ONCE = 1 << 19
_DAY = 86_400
_SPREADSHEET_1970 = 25_569


def parse_times(table: Table, column: Column, clock: Column | None, lines: Ints, options: Options) -> Floats:
    """Seconds for each cell, NaN where it is blank. `clock` holds the time of day, if that stands apart."""
    codes, texts = column
    if len(codes) == len(texts) and (codes[1:] > codes[:-1]).all():  # each cell has its own text, in order
        seconds = _seconds(table, texts, options)
    else:
        codes, texts = column.compact()
        seconds = look_up(_seconds(table, texts, options), codes)
    if clock is not None:
        clock = clock.compact()
        seconds = seconds + np.nan_to_num(_of_day(clock.texts), posinf=0)[clock.codes]
    if (odd := np.isinf(seconds)).any():
        row = int(odd.argmax())
        raise table.ask(
            f"Line {lines[row]:,} of {table.name} has {quoted(column.text(row))} where a date belongs. "
            "Correct it, or go on without dates?",
            "time",
            {"Go on without dates": {"time": NONE}},
        )
    return seconds


def _seconds(table: Table, texts: pa.Array, options: Options) -> Floats:
    if pa.types.is_timestamp(texts.type):
        return texts.cast(pa.int64()).to_numpy() / 1e6
    if pa.types.is_integer(texts.type):
        return _from_numbers(table, texts.to_numpy().astype(np.float64), options)
    if pc.min(pc.binary_length(texts)).as_py() in range(5):
        texts = pc.if_else(pc.is_in(pc.ascii_lower(texts), pa.array([*NO_VALUE, "nat"])), None, texts)
    if pc.any(pc.match_substring_regex(texts[:100], "^[0-9]+,[0-9]+$")).as_py():
        texts = pc.replace_substring(texts, ",", ".")
    if (plain := try_cast(texts, pa.float64())) is not None:
        return _from_numbers(table, plain.to_numpy(zero_copy_only=False), options)
    for zone in (None, "UTC"):
        if (iso := try_cast(texts, pa.timestamp("ns", zone))) is not None:
            return iso.cast(pa.int64()).to_numpy(zero_copy_only=False) / 1e9
    texts = texts.fill_null("")
    if all_match(texts[:100], _DAY_THEN_CLOCK):
        # Few moments repeat, but their days and their times of day do.
        parts = in_blocks(lambda block: _day_and_clock(texts[block]), len(texts), _TEXTS_AT_ONCE)
        days, clocks = (Column.of(pa.chunked_array([part[n] for part in parts])) for n in (0, 1))
        timed = np.concatenate([part[2] for part in parts])
        seconds = _spelled(_year_first(table, days.texts, options))[days.codes]
        seconds[timed] += _of_day(clocks.texts)[clocks.codes]
        if not np.isinf(seconds).any():
            return seconds
    coded = texts.dictionary_encode()
    texts = pc.replace_substring_regex(coded.dictionary, _WEEKDAY, r"\1")
    return _spelled(_year_first(table, texts, options))[coded.indices.to_numpy()]


def _day_and_clock(texts: pa.Array) -> tuple[pa.Array, pa.Array, Flags]:
    """Each text's day, the times of day of those that have one, and which those are."""
    halves = pc.split_pattern(texts, " ", max_splits=1)
    firsts = halves.offsets.to_numpy()
    timed = np.diff(firsts) > 1
    days, clocks = (
        halves.values.take(at).dictionary_encode() for at in (firsts[:-1], firsts[:-1][timed] + 1)
    )
    return days, clocks, timed


def _of_day(clocks: pa.Array) -> Floats:
    return _spelled(pc.binary_join_element_wise("1970-01-01", clocks, " "))


def _from_numbers(table: Table, values: Floats, options: Options) -> Floats:
    low, high = np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)
    if low >= 20_000 and high < 80_000:  # days, as spreadsheets count them
        return np.round((values - _SPREADSHEET_1970) * _DAY)
    for shift in (1, 10**4, 10**6):  # 20240131, perhaps with 1405 or 140559 after it
        if low >= 19_000_101 * shift and high < 21_000_101 * shift:
            days, clocks = np.divmod(np.nan_to_num(values).astype(np.int64), shift)
            codes, days = pd.factorize(days)
            seconds = _spelled(pa.array([str(day or "") for day in days]))[codes]
            clocks *= 10**6 // shift
            return seconds + clocks // 10**4 * 3600 + clocks // 100 % 100 * 60 + clocks % 100
    if low >= 1_011_900 and high < 31_122_100 and not (abs(values % 10_000 - 2000) > 100).any():  # 31012024
        codes, days = pd.factorize(np.nan_to_num(values).astype(np.int64))
        texts = [f"{day // 10**6}/{day // 10**4 % 100}/{day % 10**4}" if day else "" for day in days]
        return _spelled(_year_first(table, pa.array(texts), options))[codes]
    for per_second in (1e9, 1e6, 1e3):
        if high > 1e8 * per_second:
            return values / per_second
    return values


def _year_first(table: Table, texts: pa.Array, options: Options) -> pa.Array:
    """Rewrites 31/01/2024 or 1/31/2024, with one order for the whole column."""
    unclear = texts.filter(pc.match_substring_regex(texts, _YEAR_LAST))
    one, two, three = (
        pc.replace_substring_regex(unclear, f"(?s){_YEAR_LAST}.*", part).cast(pa.int32()).to_numpy()
        for part in (r"\1", r"\2", r"\3")
    )
    day_first = options.day_first
    if day_first is None:
        # Days vary more than years do.
        if (
            len(three)
            and three.max() <= 31
            and two.max() <= 12
            and np.ptp(three) > np.ptp(one)
            and one.min() > 12
        ):
            raise table.ask(
                f"{table.name} has dates such as {quoted(unclear[0].as_py())}. If the year comes first, "
                "write it with four digits. Or does the day?",
                "day_first",
                {"The day comes first": {"day_first": True}, "Go on without dates": {"time": NONE}},
            )
        day_first = (one > 12).any() or not (two > 12).any()
        dotted = all("." in text[:3] for text in unclear[:100].to_pylist())  # never month first
        if (one != two).any() and (one <= 12).all() and (two <= 12).all() and not dotted:
            example = unclear[int((one != two).argmax())].as_py()
            raise table.ask(
                f"{table.name} has dates such as {quoted(example)}. Does the day or the month come first?",
                "day_first",
                {"The day": {"day_first": True}, "The month": {"day_first": False}},
            )
    texts = pc.replace_substring_regex(texts, _YEAR_LAST, r"<\3>-\2-\1" if day_first else r"<\3>-\1-\2")
    for year, full in {"([0-9]{4})": r"\1", "([0-6][0-9])": r"20\1", "([7-9][0-9])": r"19\1"}.items():
        texts = pc.replace_substring_regex(texts, f"^<{year}>", full)
    return texts


def _spelled(texts: pa.Array) -> Floats:
    """NaN for a blank, and infinity for what is no date."""
    series = pd.Series(texts.to_pylist(), dtype=object)
    seconds = np.where(series == "", np.nan, np.inf)
    # The lenient parser would fill in a missing year, and swap day and month in 2024-13-01.
    dated = flags(
        pc.match_substring_regex(texts, r"^.{0,30}([0-9]{4}|[0-9][- ][A-Za-z]{3}[- ][0-9]{2}).{0,40}$")
    )
    dated = dated & ~flags(pc.match_substring_regex(texts, r"^[0-9]{4}[-/.](1[3-9]|[2-9][0-9])"))
    for form in ("ISO8601", "%Y-%m-%d %I:%M %p", "%Y-%m-%d %I:%M:%S %p", "%d %b %Y", "mixed"):
        if (todo := np.isinf(seconds) & dated).any():
            with warnings.catch_warnings(action="ignore"):
                times = pd.to_datetime(series[todo], format=form, errors="coerce", utc=True)
            seconds[todo] = (times - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().fillna(np.inf)
    return seconds
