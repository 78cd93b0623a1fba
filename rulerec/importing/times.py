"""Dates and times in their usual spellings, as seconds. A time without a zone counts as UTC."""

import re
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Floats
from rulerec.core.parallel import in_threads
from rulerec.data.times import DAY
from rulerec.importing.cells import NO_VALUE, PADDING, Column, cell_text, holds_text, is_numeral, numbers
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, quoted
from rulerec.importing.reading import Reading

_DAY_AND_HOUR = r"^(?P<day>.+?)(?:[T_]|,? +(?:at )?)(?P<hour>[0-9]{1,2})$"
_THREE_NUMBERS = r"^(?:[A-Za-z]{3,9}[.,]? +)?([0-9]{1,4})[-/.年 ] ?([0-9]{1,2})[-/.月, ] ?([0-9]{1,4})[.日]?$"
# Whatever else has a year. It must name its month, so that no order is left to guess.
_SPELLED = r"(?=.{0,70}$)(?:[0-9]{4}(?:-[0-9]{2})?$|(?=.*[A-Za-z]{3})(?:.*[0-9]{4}|.*[- ][0-9]{2}$))"
_SPREADSHEET_1970 = 25_569
_HOUR = 3600
_AT_ONCE = 200_000


def seconds(reading: Reading, cells: pd.Series) -> Floats:
    """Seconds since 1970 for each cell: NaN where it is blank, and infinity where it is no date."""
    if pd.api.types.is_datetime64_any_dtype(cells):
        return _since_1970(pd.to_datetime(cells, utc=True))
    if pd.api.types.is_numeric_dtype(cells):
        return _from_numbers(reading, cells.to_numpy(np.float64, na_value=np.nan))
    texts = pa.chunked_array(pa.array(cells if holds_text(cells) else cells.astype(object).map(cell_text)))
    pieces = [texts.slice(start, _AT_ONCE) for start in range(0, len(texts) + 1, _AT_ONCE)]
    sample = [text.strip() for text in texts[:300].to_pylist() if text]
    if sum(map(is_numeral, sample)) > len(sample) / 2:
        return _from_numbers(reading, np.concatenate(in_threads(_numbers_of, pieces, len(texts))))
    if any(re.search(":.* [0-9]{4}$", text) for text in sample):  # as in "Wed Jan 31 09:00:00 2024"
        return _days(reading, Column.of(cells))
    return _days_and_clocks(reading, pa.chunked_array(in_threads(_cut_at_colon, pieces, len(texts))))


def _numbers_of(texts: pa.ChunkedArray) -> Floats:
    return numbers(pc.utf8_trim(texts, PADDING).fill_null("").combine_chunks())


def _cut_at_colon(texts: pa.ChunkedArray) -> pa.DictionaryArray:
    """For each text in turn, what stands before its first colon and what stands after it."""
    ended = pc.binary_join_element_wise(texts.cast(pa.string()).fill_null(""), "", ":")  # so each has one
    halves = pc.list_flatten(pc.split_pattern(ended, ":", max_splits=1))
    return halves.dictionary_encode().combine_chunks()


def _days_and_clocks(reading: Reading, halves: pa.ChunkedArray) -> Floats:
    """Few moments repeat, but their halves do. So each half is parsed once."""
    both = Column.of_texts(halves)
    starts, rests = (both.take(slice(side, None, 2)).compact() for side in (0, 1))
    is_timed = starts.take(~rests.is_blank).used

    # "31/01/2024 14" is a day and an hour.
    texts = starts.texts.to_pandas()
    parts = texts[is_timed].str.extract(_DAY_AND_HOUR).reindex(texts.index)
    days = _days(reading, Column.of(parts["day"].fillna(texts)))
    hours = parts["hour"].astype(float).fillna(0).to_numpy()
    found = np.where(hours < 24, days + hours * _HOUR, np.inf)[starts.codes]

    # The rest, such as "05:00 PM +0100", is parsed behind one o'clock, which is then taken off again.
    clocks = "1:" + rests.texts.to_pandas().str.removesuffix(":").replace("", "00")
    found += (seconds_of_day(clocks) - _HOUR)[rests.codes]
    is_on_a_dial = rests.matches(r"[0-9 ][ap]\.?m\b")  # there, 12 comes before 1
    found[is_on_a_dial & (hours >= 12)[starts.codes]] -= 12 * _HOUR
    return found


def seconds_of_day(cells: pd.Series) -> Floats:
    """Seconds after midnight in UTC for times such as "2:30 PM" or "14:30+01:00". A blank is 0."""
    # People write GMT+1 for an hour ahead, which pandas would read the POSIX way, as an hour behind.
    codes, texts, _ = Column.of(cells).replaced("(GMT|UTC)([+-])", r"\2").replaced("^(.*)$", r"1970-01-01 \1")
    pieces = (texts.slice(start, _AT_ONCE).to_pandas() for start in range(0, len(texts) + 1, _AT_ONCE))
    return np.concatenate([_parse(piece, "mixed") for piece in pieces])[codes]


def _days(reading: Reading, column: Column) -> Floats:
    texts = pd.Series(column.texts.to_pylist(), dtype=object)
    is_blank = texts.str.lower().isin([*NO_VALUE, "nat", "0000-00-00"])
    found = np.where(is_blank, np.nan, np.inf)
    parts = texts[~is_blank].str.extract(_THREE_NUMBERS).dropna()
    is_spelled = texts.str.match(_SPELLED) & ~texts.index.isin(parts.index)
    found[is_spelled] = _parse(texts[is_spelled], "mixed")

    is_year_last = parts[0].str.len() < 4
    one, two, three = (parts[place].astype(int) for place in range(3))
    day_first = reading.options.day_first
    if day_first is None and is_year_last.any():
        day_first = _is_day_first(reading, texts, parts[is_year_last].astype(int))
    day, month = (one, two) if day_first else (two, one)
    year = three.mask(three < 70, three + 2000).mask(three.between(70, 99), three + 1900)
    ordered = [year.where(is_year_last, one), month.where(is_year_last, two), day.where(is_year_last, three)]
    iso = pd.Series(map("{}-{}-{}".format, *ordered), dtype=object)
    found[parts.index] = _parse(iso, "%Y-%m-%d")
    return found[column.codes]


def _is_day_first(reading: Reading, texts: pd.Series, parts: pd.DataFrame) -> bool:
    """One order for the whole column, by the three numbers of each date that may end in its year."""
    texts, one, two, three = texts[parts.index], parts[0], parts[1], parts[2]
    found = f"{reading.file} has dates such as {quoted(texts[(one != two).idxmax()])}."
    # Days vary more than years do.
    if three.max() <= 31 and two.max() <= 12 < one.min() and np.ptp(three) > np.ptp(one):
        raise AmbiguousFileError(
            f"{found} If the year comes first, write it with four digits. Or does the day?",
            "day_first",
            {"The day comes first": {"day_first": True}, "Go on without dates": {"time": NONE}},
        )
    is_dotted = texts.str.match(r"[0-9]+\.").all()  # never month first
    if max(one.max(), two.max()) <= 12 and (one != two).any() and not is_dotted:
        answers = {"The day": {"day_first": True}, "The month": {"day_first": False}}
        raise AmbiguousFileError(f"{found} Does the day or the month come first?", "day_first", answers)
    return bool(one.max() > 12 or two.max() <= 12)


def _from_numbers(reading: Reading, values: Floats) -> Floats:
    is_known = np.isfinite(values)
    low, high = values.min(initial=np.inf, where=is_known), values.max(initial=-np.inf, where=is_known)
    if low >= 20_000 and high < 80_000 and not reading.table.is_plain:  # days, as spreadsheets count them
        return np.round((values - _SPREADSHEET_1970) * DAY)
    for shift in (1, 10**4, 10**6):  # 20240131, perhaps with 1405 or 140559 after it
        if low >= 19_000_101 * shift and high < 21_000_101 * shift:
            days, clocks = np.divmod(np.nan_to_num(values, posinf=0), shift)
            clocks *= 10**6 // shift
            of_day = clocks // 10**4 * _HOUR + clocks // 100 % 100 * 60 + clocks % 100
            return _from_digits(reading, days, r"(....)(..)(..)") + of_day
    if (
        low >= 1_011_900 and high < 31_122_100 and (abs(values[is_known] % 10_000 - 2000) <= 100).all()
    ):  # 31012024
        return _from_digits(reading, np.nan_to_num(values, posinf=0), r"(..?)(..)(....)")
    per_second = next((unit for unit in (1e9, 1e6, 1e3) if high > 1e8 * unit), 1)
    return values if per_second == 1 else values / per_second


def _from_digits(reading: Reading, days: Floats, pattern: str) -> Floats:
    return _days(reading, Column.of(pd.Series(days).replace(0, np.nan)).replaced(f"^{pattern}$", r"\1/\2/\3"))


def _parse(texts: pd.Series, form: str) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    return np.nan_to_num(_since_1970(moments), nan=np.inf)


def _since_1970(moments: pd.Series) -> Floats:
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(float, na_value=np.nan)
