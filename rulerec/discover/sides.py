"""Turns a choice such as a country, the weekend or a date into the two groups that `contrast` compares."""

import calendar
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.errors import DataError, SettingError
from rulerec.core.wording import listing
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.data.times import are_dates, as_seconds, day_text, part_of_date

DATE = "date"

# For each way to compare by time: the part of the date, the value that each of its numbers stands for, and
# what to call all other values.
_BY_TIME = {
    "weekend": ("weekday", 5 * ["Weekdays"] + 2 * ["Weekend"], "Other days"),
    "time of day": ("hour", 12 * ["Morning"] + 5 * ["Afternoon"] + 7 * ["Evening"], "Other times"),
    "month": ("month", list(calendar.month_name), "Other months"),
}


class Sides(NamedTuple):
    """Two groups of the same data, and what to call them."""

    a: Ratings
    b: Ratings
    name_a: str
    name_b: str


def ways_to_compare(ratings: Ratings) -> dict[str, list[str]]:
    """Each `by` that `sides` takes for this data, with the values that occur. For "date", the middle day."""

    def find() -> dict[str, list[str]]:
        has_dates = ratings.time_span is not None and are_dates(*ratings.time_span)
        ways = {
            by: _values(ratings, by)[1] for by in [*ratings.rows.columns, *(_BY_TIME if has_dates else [])]
        }
        ways = {by: values for by, values in ways.items() if len(values) > 1}
        if has_dates:
            times = _times(ratings)
            middle = day_text(float(np.nanmedian(times)))
            if middle != day_text(np.nanmin(times)):
                ways.setdefault(DATE, [middle])
        return ways

    return ratings.derived.get("ways to compare", find)


def sides(ratings: Ratings, by: str, values: Id | Iterable[Id] | None = None) -> Sides:
    """Split the data in two, for `rr.contrast`.

    Parameters
    ----------
    ratings : Ratings
        The data. Pass `ratings.by_order()` to compare orders.
    by : str
        A kept column of the file, or "weekend", "time of day", "month" or "date".
    values : list, or one value, optional
        What the first group has; the second has any other value. Times of day are "Morning" (before noon),
        "Afternoon" and "Evening" (from 17:00), and months go by name. For "date", the second group's first day.
        By default a column's commonest value, the first time that occurs, or the middle day.

    Returns
    -------
    Sides
        `a` and `b`, and their names `name_a` and `name_b`. Rows without a value are in neither.

    Examples
    --------
    >>> rr.sides(rr.load_sample("movies"), "date", "2000-01-01")[2:]
    ('Before 2000-01-01', 'From 2000-01-01')
    """
    check_ratings(ratings)
    ways = ways_to_compare(ratings)
    way = by if by in ways else next((way for way in ways if way.casefold() == str(by).casefold()), None)
    if way is None:
        way_out = f"Use one of: {', '.join(ways)}." if ways else "It has no other columns, and no dates."
        raise SettingError(f"This data cannot be compared by “{by}”. {way_out}")
    given = list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]
    wanted: list[Id] = [value for value in given if value is not None] or [ways[way][0]]

    if way == DATE and way not in ratings.rows.columns:
        moment, times = as_seconds(wanted[0], "date"), _times(ratings)
        in_a, in_b = times < moment, times >= moment
        names = f"Before {day_text(moment)}", f"From {day_text(moment)}"
    else:
        codes, known = _values(ratings, way)
        chosen = sorted({_place_of(value, known, way) for value in wanted})
        in_a = np.isin(codes, chosen)
        in_b = (codes >= 0) & ~in_a
        others = [value for place, value in enumerate(known) if place not in chosen]
        rest = "All others" if way in ratings.rows.columns else _BY_TIME[way][2]
        names = listing([known[place] for place in chosen], most=3), others[0] if len(others) == 1 else rest
    if not (in_a.any() and in_b.any()):
        raise DataError(f"That leaves nothing to compare with. Choose another value for {way}.")
    return Sides(ratings.of_rows(in_a), ratings.of_rows(in_b), *names)


def _times(ratings: Ratings) -> Floats:
    times = ratings.rows.local_times
    assert times is not None
    return times


def _values(ratings: Ratings, by: str) -> tuple[Ints, list[str]]:
    """Each row's value as a place in a list of those that occur; -1 for a blank."""
    rows = ratings.rows
    if by in rows.columns:
        codes, names = rows.columns[by].codes, list(map(id_text, rows.columns[by].ids))
        counts = np.bincount(codes + 1, minlength=len(names) + 1)[1:]
        known = [names[code] for code in np.argsort(-counts, kind="stable") if counts[code]]
    else:
        part, names, _ = _BY_TIME[by]
        codes = np.nan_to_num(part_of_date(_times(ratings), part), nan=-1).astype(np.int64)
        occurring = np.flatnonzero(np.bincount(codes + 1)[1:])
        known = list(dict.fromkeys(names[code] for code in occurring[:: -1 if by == "weekend" else 1]))
    places = [known.index(name) if name in known else -1 for name in names]
    return np.append(places, -1)[codes], known


def _place_of(value: Id, known: list[str], by: str) -> int:
    text = id_text(value)
    matches = [place for place, name in enumerate(known) if name.casefold() == text.casefold()]
    if not matches:
        raise SettingError(f"No row has “{value}” as its {by}. The values are {listing(known, most=12)}.")
    return known.index(text) if text in known else matches[0]
