"""The days at which a backtest cuts the data, and why some data has none."""

from rulerec.core.errors import DataError, SettingError
from rulerec.core.messages import Message, Setting
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY, Moment, are_dates, as_seconds, day_text

_N_DATES = 3


def obstacle(ratings: Ratings, days: int = 30) -> Message | None:
    """Why this data cannot be backtested on so many days, if it cannot."""
    if reason := without_history(ratings):
        return reason
    first, last = first_and_last_day(ratings)
    if last + 1 - first < 2 * days:
        return Message(
            f"The history is too short for a backtest: it covers {last + 1 - first:,} of the {2 * days} days "
            f"that it takes to learn from {days} and judge on {days}. Lower ",
            Setting("days"),
            ", or evaluate on a random split.",
        )
    return None


def usual_dates(ratings: Ratings, days: int = 30, at: Moment | None = None) -> list[float]:
    """`at`, and up to two earlier moments, twice `days` apart, that have `days` of history before them.

    By default, `at` is the midnight `days` before the end of the data.
    """
    if reason := obstacle(ratings, days):
        raise DataError(reason)
    first, last = first_and_last_day(ratings)
    latest = float((last + 1 - days) * DAY) if at is None else as_seconds(at, "at")
    if not first < latest // DAY <= last:
        span = f"{day_text((first + 1) * DAY)} to {day_text(last * DAY)}"
        raise SettingError(Setting("at"), f" must be a day from {span}; got {at!r}.")
    earlier = [latest - 2 * step * days * DAY for step in range(1, _N_DATES)]
    return [latest, *(moment for moment in earlier if moment >= (first + days) * DAY)]


def without_history(ratings: Ratings) -> Message | None:
    """Why this data cannot be backtested on any days, if it cannot."""
    if ratings.time_span is None:
        return Message(
            "This data has no dates, so it cannot be backtested, only evaluated on a random split."
        )
    if not are_dates(*ratings.time_span):
        return Message(
            "The times of this data are not seconds since 1970, so it has no dates to backtest on. "
            "Convert them to dates, or evaluate it on a random split."
        )
    if not ratings.has_users:
        return Message(
            "This data has baskets but no customers, so a backtest cannot follow anyone from one day to the "
            "next. It can only be evaluated on a random split."
        )
    return None


def first_and_last_day(ratings: Ratings) -> tuple[int, int]:
    """The days on which dated data starts and ends, counted from 1970. Stray later dates do not count."""
    assert ratings.time_span is not None
    return int(ratings.time_span[0] // DAY), int((ratings.now - 1) // DAY)
