"""Moments in time. The library holds them as seconds since 1970, in UTC."""

import datetime
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting

DAY = 86_400

_STRAY_SHARE = 0.001  # so few times, long after all others, are mistyped dates
_ENOUGH_TO_TELL = 100  # among fewer times, none counts as stray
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


def last_but_strays(times: Floats, days: int = 90) -> float:
    """The latest time, passing over a few that lie more than `days` after the rest."""
    known = times[~np.isnan(times)]
    most_strays = max(int(len(known) * _STRAY_SHARE), 1) if len(known) >= _ENOUGH_TO_TELL else 0
    nearly_last = np.partition(known, -most_strays - 1)[-most_strays - 1]
    return float(known[known <= nearly_last + days * DAY].max())
