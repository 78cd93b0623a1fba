"""Moments in time. The library holds them as seconds since 1970, in UTC."""

import datetime
from numbers import Real
from typing import TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting

DAY = 86_400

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
