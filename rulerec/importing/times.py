"""Dates and times in their usual spellings, as seconds. A time without a zone counts as UTC."""

import re
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rulerec.core.arrays import Floats
from rulerec.core.parallel import in_threads
from rulerec.data.times import DAY
from rulerec.importing.cells import NO_VALUE, PADDING, Column, cell_text, holds_text, is_numeral, numbers

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
LIKE_A_DATE = (
    r"(?i)^([a-z]{3,9}[.,]? +)?([0-9]{1,4}[-/.年][0-9]{1,2}[-/.月][0-9]{1,4}日?($|[ t,_])"
    rf"|[0-9]{{1,2}}[a-z.]*[- /]{_MONTH}[-,/ ]+[0-9]{{2}}|{_MONTH} +[0-9]{{1,2}}[a-z]*,? [0-9]{{2}})"
    "|^(19|20)[0-9]{2}(0[1-9]|1[0-2])[0-3][0-9]([0-9]{4}|[0-9]{6})?$"
)
_DAY_AND_HOUR = r"^(?:(?P<day>.+?)(?:[T_]|,? +(?:at )?))?(?P<hour>[0-9]{1,2})$"
# What follows the hour, as in "05:00 PM GMT+1". A zone's name is passed over: IST is three zones.
_AFTER_THE_HOUR = (
    r"(?i)^(?P<minutes>[0-5]?[0-9])(?::(?P<seconds>[0-6]?[0-9](?:\.[0-9]+)?))? ?(?:(?P<half>[ap])\.?m\b\.?)? ?"
    r"[a-z/_]* ?(?:(?P<sign>[+-])(?P<ahead>[0-9]{1,2}?)(?::?(?P<more>[0-9]{2}))?)?(?: [a-z() ]*)?:$"
)
_THREE_NUMBERS = r"^(?:[A-Za-z]{3,9}[.,]? +)?([0-9]{1,4})[-/.年 ] ?([0-9]{1,2})[-/.月, ] ?([0-9]{1,4})[.日]?$"
# Whatever else has a year. It must name its month, so that no order is left to guess.
_SPELLED = r"(?=.{0,70}$)(?:[0-9]{4}(?:-[0-9]{2})?$|(?=.*[A-Za-z]{3})(?:.*[0-9]{4}|.*[- ][0-9]{2}$))"
_SPREADSHEET_1970 = 25_569
_HOUR = 3600
_AT_ONCE = 200_000


class Times(NamedTuple):
    """A column of times, parsed but for whether the day or the month comes first."""

    days: Column | None  # each cell's day, where that is written out
    rest: Floats  # the seconds to add to it
    offsets: Floats | None = None  # by how many seconds each cell's zone is ahead of UTC, unless none is

    @classmethod
    def of(cls, cells: pd.Series, exact: bool = False) -> "Times":
        """From cells of any type. `exact`: small numbers are seconds too, and no spreadsheet's days."""
        if pd.api.types.is_datetime64_any_dtype(cells):
            seconds = _since_1970(pd.to_datetime(cells, utc=True))
            if getattr(cells.dt, "tz", None) is None:
                return cls(None, seconds)
            offsets = np.nan_to_num(
                _since_1970(pd.to_datetime(cells.dt.tz_localize(None), utc=True)) - seconds
            )
            return cls(None, seconds, offsets.round() if offsets.any() else None)
        if pd.api.types.is_numeric_dtype(cells):
            return _from_numbers(cells.to_numpy(np.float64, na_value=np.nan), exact)
        cells = cells if holds_text(cells) else cells.astype(object).map(cell_text).astype(str)
        texts = pa.chunked_array(pa.array(cells))
        sample = [text.strip() for text in cells.iloc[:: len(cells) // 300 + 1].dropna() if text]
        if any(re.search(":.* [0-9]{4}$", text) for text in sample):  # as in "Wed Jan 31 09:00:00 2024"
            texts = pc.replace_substring_regex(
                texts.cast(pa.string()), "^(.*?) ([0-9]+:.*) ([0-9]{4})$", r"\1 \3 \2"
            )
        pieces = [texts.slice(start, _AT_ONCE) for start in range(0, len(texts) + 1, _AT_ONCE)]
        if sum(map(is_numeral, sample)) > len(sample) / 2:
            return _from_numbers(np.concatenate(in_threads(_numbers_of, pieces, len(texts))), exact)
        return _from_halves(pa.chunked_array(in_threads(_cut_at_colon, pieces, len(texts))))

    def seconds(self, day_first: bool | None) -> Floats:
        """Seconds since 1970 for each cell: NaN where it is blank, and infinity where it is no date."""
        if self.days is None:
            return self.rest
        texts = pd.Series(self.days.texts.to_pylist(), dtype=object)
        found = np.where(texts.str.lower().isin([*NO_VALUE, "nat", "0000-00-00"]), np.nan, np.inf)
        parts = texts[np.isinf(found)].str.extract(_THREE_NUMBERS).dropna()
        is_spelled = texts.str.match(_SPELLED) & ~texts.index.isin(parts.index)
        found[is_spelled] = _parse(texts[is_spelled], "mixed")

        is_year_last = parts[0].str.len() < 4
        one, two, three = (parts[place].astype(int) for place in range(3))
        day, month = (one, two) if day_first else (two, one)
        year = three.mask(three < 70, three + 2000).mask(three.between(70, 99), three + 1900)
        ordered = (
            year.where(is_year_last, one),
            month.where(is_year_last, two),
            day.where(is_year_last, three),
        )
        found[parts.index] = _parse(pd.Series(map("{}-{}-{}".format, *ordered), dtype=object), "%Y-%m-%d")
        return found[self.days.codes] + self.rest

    def with_year_last(self) -> pd.DataFrame:
        """The days written like 01/02/2024: their text, their numbers 0, 1 and 2, and the rows that hold each."""
        texts = pd.Series([] if self.days is None else self.days.texts.to_pylist(), dtype=object)
        parts = texts.str.extract(_THREE_NUMBERS).dropna()
        parts = parts[parts[0].str.len() < 4].astype(int)
        rows = self.days.counts()[parts.index] if self.days and len(parts) else 0
        return parts.assign(text=texts[parts.index], rows=rows)


def _numbers_of(texts: pa.ChunkedArray) -> Floats:
    return numbers(pc.utf8_trim(texts.cast(pa.string()), PADDING).fill_null("").combine_chunks())


def _cut_at_colon(texts: pa.ChunkedArray) -> pa.DictionaryArray:
    """For each text in turn, what stands before its first colon and what stands after it."""
    trimmed = pc.ascii_trim_whitespace(texts.cast(pa.string()).fill_null(""))
    ended = pc.binary_join_element_wise(trimmed, "", ":")  # so each has one
    halves = pc.list_flatten(pc.split_pattern(ended, ":", max_splits=1))
    return halves.dictionary_encode().combine_chunks()


def _from_halves(halves: pa.ChunkedArray) -> Times:
    """Few moments repeat, but their halves do. So each half is parsed once."""
    both = Column.of_texts(halves)
    both = both.replaced("[\xa0\u202f]", " ")
    starts, rests = (both.take(slice(side, None, 2)).compact() for side in (0, 1))

    # "31/01/2024 14" is a day and an hour, if minutes follow.
    texts = starts.texts.to_pandas()
    parts = texts[starts.take(~rests.is_blank).used].str.extract(_DAY_AND_HOUR).reindex(texts.index)
    days = Column.of(parts["day"].fillna("").where(parts["hour"].notna(), texts)).take(starts.codes)
    hours = parts["hour"].astype(float).fillna(0).to_numpy()

    clock = pc.extract_regex(rests.texts, _AFTER_THE_HOUR)
    minutes, seconds, ahead, more = (
        np.nan_to_num(numbers(clock.field(name))) for name in ("minutes", "seconds", "ahead", "more")
    )
    half, sign = (pc.utf8_lower(clock.field(name)).to_numpy(False) for name in ("half", "sign"))
    offsets = np.where(sign == "-", -1, 1) * (ahead * _HOUR + more * 60)
    rest = minutes * 60 + seconds + (half == "p") * 12 * _HOUR - offsets
    rest[np.asarray(pc.and_(clock.is_null(), pc.not_equal(rests.texts, "")))] = np.inf

    found = np.where(hours < 24, hours * _HOUR, np.inf)[starts.codes]
    found += rest[rests.codes]
    if (half != "").any():  # on a dial, 12 comes before 1
        found[(half != "")[rests.codes] & (hours >= 12)[starts.codes]] -= 12 * _HOUR
    return Times(days, found, offsets[rests.codes] if offsets.any() else None)


def _from_numbers(values: Floats, exact: bool) -> Times:
    """The middle value tells how the column counts. A cell that cannot be counted so is no date."""
    known = values[np.isfinite(values)]
    some = np.sort(known[:: len(known) // 10_000 + 1])
    middle = some[len(some) // 2] if len(some) else 0

    def within(low: float, high: float) -> Floats:
        return np.where((values < low) | (values >= high), np.inf, values)

    if 20_000 <= middle < 80_000 and not exact:  # days, as spreadsheets count them
        return Times(None, np.round((within(20_000, 80_000) - _SPREADSHEET_1970) * DAY))
    for shift in (1, 10**4, 10**6):  # 20240131, perhaps with 1405 or 140559 after it
        if 19_000_101 <= middle // shift < 21_000_101 and _may_be_days(some // shift // 100 % 100, 12):
            days, clocks = np.divmod(np.nan_to_num(values, nan=np.nan, posinf=0), shift)
            clocks *= 10**6 // shift
            of_day = clocks // 10**4 * _HOUR + clocks // 100 % 100 * 60 + clocks % 100
            return Times(_with_slashes(days, "(....)(..)(..)"), of_day)
    if 1_011_900 <= middle < 31_122_100 and _may_be_days(some % 10_000 - 1899, 200):  # 31012024
        return Times(_with_slashes(values, "(..?)(..)(....)"), np.zeros(len(values)))
    if middle > 1e8 and not exact:
        values = within(1e6, np.inf)
    for _ in range(3):  # nanoseconds, microseconds or milliseconds, cell by cell
        if known.max(initial=0) > 1e11:
            values = np.where(values > 1e11, values / 1000, values)
    return Times(None, values)


def _may_be_days(parts: Floats, most: int) -> bool:
    return bool(((parts >= 1) & (parts <= most)).mean() > 0.5)


def _with_slashes(days: Floats, pattern: str) -> Column:
    return Column.of(pd.Series(days)).replaced(f"^{pattern}$", r"\1/\2/\3")


def _parse(texts: pd.Series, form: str) -> Floats:
    with warnings.catch_warnings(action="ignore"):
        moments = pd.to_datetime(texts, format=form, errors="coerce", utc=True)
    return np.nan_to_num(_since_1970(moments), nan=np.inf)


def _since_1970(moments: pd.Series) -> Floats:
    return (moments - pd.Timestamp(0, unit="s", tz="UTC")).dt.total_seconds().to_numpy(float, na_value=np.nan)
