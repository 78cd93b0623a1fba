"""Two groups of baskets to compare, named by a short text such as "Country=France", "weekend" or "2017-11-01"."""

import calendar
import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.core.errors import DataError, SettingError
from rulerec.core.wording import listing
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY, WEEKDAYS, are_dates, as_seconds, day_text, part_of_date

_MONTHS = list(calendar.month_name)  # from 1
_HOURS = {"morning": range(12), "afternoon": range(12, 17), "evening": range(17, 24)}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MOST_DATES = 12  # that are offered


class Groups(NamedTuple):
    """The rows that have some values in a column against those that have others, or before a moment against after."""

    names: tuple[str, str]  # each as it follows "more common"
    column: str = ""  # as `Ratings.where` takes it
    values: tuple[list[Id], list[Id]] = ([], [])
    moment: float = np.nan

    @classmethod
    def named(cls, ratings: Ratings, text: str) -> "Groups":
        """The groups that a text names. A column's name alone means its most common value."""
        column, _, value = text.partition("=")
        if column in ratings.rows.columns:
            return cls._of_column(ratings, column, value)
        word = text.strip().casefold()
        if not _has_dates(ratings):
            pass
        elif word == "weekend":
            return cls(("on weekends", "on weekdays"), "weekday", (WEEKDAYS[5:], WEEKDAYS[:5]))
        elif word in _HOURS:
            others = [hour for hour in range(24) if hour not in _HOURS[word]]
            return cls((f"in the {word}", "at other hours"), "hour", (list(_HOURS[word]), others))
        elif _DATE.fullmatch(word):
            return cls((f"before {word}", f"from {word} on"), moment=as_seconds(word))
        elif set(names := word.title().replace(" ", "").split(",")) <= set(_MONTHS[1:]):
            months = [_MONTHS.index(name) for name in names]
            others = [month for month in range(1, 13) if month not in months]
            return cls((f"in {listing(names)}", "in other months"), "month", (list(months), list(others)))
        ways = [f"{name}=VALUE" for name in ratings.rows.columns]
        if _has_dates(ratings):
            ways += ["weekend", *_HOURS, "months such as November,December", "a date such as 2024-11-01"]
        way_out = (
            f"Use one of: {'; '.join(ways)}." if ways else "It has no dates, and no column with few values."
        )
        raise SettingError(f"This data cannot be compared by “{text}”. {way_out}")

    @classmethod
    def _of_column(cls, ratings: Ratings, column: str, value: str) -> "Groups":
        known = _values_of(ratings, column)
        ratings.rows.matching(
            column, [value] if value else []
        )  # refuses an unknown value, and lists the known
        is_meant = [id_text(one).casefold() == (value or id_text(known[0])).casefold() for one in known]
        chosen = [one for one, meant in zip(known, is_meant, strict=True) if meant]
        others = [one for one, meant in zip(known, is_meant, strict=True) if not meant]
        rest = f"where it is {id_text(others[0])}" if len(others) == 1 else "in the rest"
        return cls((f"where {column} is {value or id_text(known[0])}", rest), column, (chosen, others))

    def split(self, ratings: Ratings) -> tuple[Ratings, Ratings]:
        """The data of each group. Rows with a blank there are in neither."""
        rows = ratings.rows
        if self.column:
            flags = [rows.matching(self.column, values) for values in self.values]
        else:
            assert rows.times is not None
            flags = [rows.times < self.moment, rows.times >= self.moment]
        for name, is_in_group in zip(self.names, flags, strict=True):
            if not is_in_group.any():
                raise DataError(f"The data has nothing {name}, so there is nothing to compare.")
        return ratings.of_rows(flags[0]), ratings.of_rows(flags[1])

    @property
    def code(self) -> list[str]:
        """Lines that define `a` and `b` from `ratings`, as `split` does."""
        if self.column:
            calls = [f"ratings.where({self.column!r}, {values!r})" for values in self.values]
        else:
            calls = [f"ratings.of_rows(ratings.rows.times {sign} {self.moment:.0f})" for sign in ("<", ">=")]
        return [f"a = {calls[0]}", f"b = {calls[1]}"]


def offered(ratings: Ratings) -> dict[str, str]:
    """The texts of the comparisons that this data allows, each with a title."""

    def find() -> dict[str, str]:
        by_time, by_column = _by_time(ratings) if _has_dates(ratings) else {}, {}
        for column in ratings.rows.columns:
            values = list(map(id_text, _values_of(ratings, column)))
            # Of two values, each is the rest of the other.
            for value in values if len(values) > 2 else values[:-1]:
                by_column[f"{column}={value}"] = f"{column}: {value}"
        # The most common value of each column comes first, so that no long column hides the others.
        leading = {text.partition("=")[0]: text for text in reversed(by_column)}
        return {text: by_column[text] for text in reversed(leading.values())} | by_time | by_column

    return ratings.derived.get("comparisons", find)


def _by_time(ratings: Ratings) -> dict[str, str]:
    assert ratings.rows.times is not None
    assert ratings.time_span is not None
    hours = np.unique(ratings.rows.times // 3600) * 3600  # far fewer than the rows
    weekdays, hours_of_day, months = (
        set(part_of_date(hours[np.isfinite(hours)], part).astype(int))
        for part in ("weekday", "hour", "month")
    )
    titles = {"weekend": "Weekend"} if min(weekdays) < 5 <= max(weekdays) else {}
    for name, span in _HOURS.items():
        if hours_of_day & set(span) and hours_of_day - set(span):
            titles[name] = f"Time of day: {name}"
    if len(months) > 1:
        titles |= {_MONTHS[month]: f"Month: {_MONTHS[month]}" for month in sorted(months)}
    first, last = (pd.Timestamp(day_text(time)) for time in (ratings.time_span[0] + DAY, ratings.now))
    for step in ("YS", "MS", "W-MON", "D"):
        if len(dates := pd.date_range(first, last, freq=step)) > 2:
            break
    return titles | {f"{date:%Y-%m-%d}": f"Before and after {date:%Y-%m-%d}" for date in dates[-_MOST_DATES:]}


def _has_dates(ratings: Ratings) -> bool:
    return ratings.time_span is not None and are_dates(*ratings.time_span)


def _values_of(ratings: Ratings, column: str) -> list[Id]:
    """The values that occur in a kept column, the most common first."""
    axis = ratings.rows.columns[column]
    counts = np.bincount(axis.codes[axis.codes >= 0], minlength=len(axis.ids))
    return axis.ids[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]].tolist()
