"""Moments in time. The library holds them as seconds since 1970, in UTC."""

import datetime
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting

DAY = 86_400

WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"]

_PACE_DAYS = 30  # a pause is compared with those between so many days with data before it
_STRAY_SHARE = 0.005  # so few entries after a long pause have mistyped dates
_STRAY_USERS, _STRAY_USERS_SHARE = 5, 0.05  # and so have a few users' entries, up to this share
_YEAR_1, _YEAR_10000 = -62_135_596_800, 253_402_300_800  # in seconds; no calendar goes beyond them

Moment: TypeAlias = str | float | datetime.date | np.datetime64


def as_seconds(moment: Moment, setting: str) -> float:
    """A date, ISO text or number of seconds as seconds. Without a time zone, it is in UTC."""
    try:
        if isinstance(moment, Real):
            seconds = float(moment)
        else:
            # Only ISO text, since 01/02/2024 could be either of two days.
            seconds = pd.to_datetime(moment, utc=True, format="ISO8601").timestamp()
    except (ValueError, TypeError, AttributeError):
        seconds = np.nan
    if not np.isfinite(seconds):
        raise SettingError(Setting(setting), f" must be a date such as 2024-01-31; got {moment!r}.")
    return seconds


def day_text(seconds: float) -> str:
    """The day of a moment, as in 2024-01-31."""
    return str(np.datetime64(int(seconds // DAY), "D"))


def are_dates(first: float, last: float) -> bool:
    """Whether times in this span can be seconds since 1970. Those within its first day merely number the rows."""
    are_counters = first >= 0 and last < DAY
    return first >= _YEAR_1 and last < _YEAR_10000 and not are_counters


def part_of_date(times: Floats, part: str) -> Floats:
    """Each time's "weekday" (0 is Monday), "hour" (0 to 23) or "month" (1 to 12); NaN where it is blank."""
    dates = pd.DatetimeIndex(np.floor(times).astype("datetime64[s]"))
    return getattr(dates, "day_of_week" if part == "weekday" else part).to_numpy(float)


def latest_time(times: Floats, users: Ints) -> float:
    """The latest time, passing over the few that follow a pause far longer than the data's usual ones."""
    days = np.floor(times / DAY)
    days_with_data = np.sort(pd.unique(days))
    days_with_data = days_with_data[~np.isnan(days_with_data)]
    pauses = pd.Series(np.diff(days_with_data))
    longest_before = pauses.rolling(_PACE_DAYS, min_periods=1).max().shift(fill_value=1)
    last_day = days_with_data[-1]
    for day in days_with_data[:-1][pauses > 2 * longest_before + 1][::-1]:
        is_later = days > day
        share = is_later.sum() / np.isfinite(days).sum()
        if share > _STRAY_USERS_SHARE:
            break
        if share <= _STRAY_SHARE or len(np.unique(users[is_later])) <= _STRAY_USERS:
            last_day = day
    return float(times[days == last_day].max())
