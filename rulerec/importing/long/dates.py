"""Which column says when a row happened, and whether its days or its months come first."""

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats
from rulerec.importing import names
from rulerec.importing.cells import are_few, cell_text, nearly_all
from rulerec.importing.fields import Field
from rulerec.importing.long.lines import Lines, codes_of, share_constant
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, Answers, likely_first, quoted
from rulerec.importing.times import Times

_SAYS_TIME = r"\w*date|dt|\w*time|\w*stamp|ts|at|when|day|datum|fecha"
_SAYS_ID = r"\w*id|no|nr|num\w*|code|key|\w*phone|mobile|sku|isbn|ean|upc|zip"
_OF_SOMETHING_ELSE = r"(\w*birth|sign|regist|join|release|expir|publi|export)\w*|dob|born|since"
_DAY_FIRST: Answers = {"The day comes first": {"day_first": True}}
_WITHOUT: Answers = {"Go on without dates": {"time": NONE}}


def propose(lines: Lines) -> None:
    """A column of dates is the time, whatever it is called."""
    if lines.is_open("time"):
        named = [field for field in lines.named("time") if field.kind != "clocks"]
        lines.take("time", [field for field in named if field.kind != "words"] or _by_content(lines) or named)
    if "time" not in lines:
        return
    field = lines["time"]
    if field.kind == "dates" and not field.filled.matches(":([1-9]|0[1-9])|([1-9]|[1-9]0):").any():
        lines.take(
            "clock", [other for other in lines.free("clock", "clocks") if names.says(other.name, _SAYS_TIME)]
        )
    try:
        _settle_day_first(lines)
        _ask_about_other_cells(lines, field)
    except AmbiguousFileError:
        if not lines.body.is_plain or lines.is_given(field):
            raise
        del lines.reading.uses[field.position]  # beside the plain names, an unclear column is only not used
        vars(lines).pop("times", None)


def _by_content(lines: Lines) -> list[Field]:
    """The one column of dates, unless it may be birthdays. If there are several, or it may be, ask."""
    fields = [field for field in lines.free("time", "dates", "numbers") if _holds_dates(field)]
    fields.sort(key=lambda field: (-round(field.share_filled, 1), np.nanmedian(_first_look(field))))
    likely = [field for field in fields if not _describes_ids(lines, field)]
    is_sure = len(likely) == 1 and (likely[0].kind == "dates" or names.says(likely[0].name, _SAYS_TIME))
    if not fields or is_sure or lines.body.is_plain:
        return likely if is_sure else []
    others = [field for field in fields if field not in likely]
    answers = lines.answers("time", likely) | _WITHOUT | lines.answers("time", others)
    question = f"Which column of {lines.file} says when each row happened, if any does?"
    if not likely:
        found = f"In {lines.file}, the dates in {fields[0].label} may describe the customer or the item"
        question = f"{found}, as birthdays do. Do they say when each row happened?"
    raise AmbiguousFileError(question, "time", answers, (likely or fields)[0].position)


def _holds_dates(field: Field) -> bool:
    if field.kind == "dates":
        return not names.has_role(field.name) and nearly_all(np.isfinite(_first_look(field)))
    if names.says(field.name, _SAYS_ID):
        return False
    # Unix times since 1995, or under a name that says so, the days that spreadsheets count.
    middle = float(np.median(field.values))
    is_unix = any(8e8 <= middle / unit < 2e9 for unit in (1, 1e3, 1e6, 1e9))
    return is_unix or (30_000 <= middle < 50_000 and names.says(field.name, r"\w*date|dt|datum|fecha"))


def _first_look(field: Field) -> Floats:
    """The times of the sample, in whichever order of day and month makes each a date."""
    times = Times.of(field.filled.texts.take(field.filled.codes).to_pandas())
    return np.fmin(times.seconds(True), times.seconds(False))


def _describes_ids(lines: Lines, field: Field) -> bool:
    """Whether each customer or each item has one date of its own."""
    if names.says(field.name, _OF_SOMETHING_ELSE):
        return True
    seconds = np.fmin(field.times.seconds(True), field.times.seconds(False))
    owners = [lines.items, *([lines.users] if "user" in lines else [])]
    differ = bool(np.nanmin(seconds) < np.nanmax(seconds))
    dated = np.isfinite(seconds)
    return differ and any(share_constant(codes_of(ids)[dated], seconds[dated]) >= 0.95 for ids in owners)


def _settle_day_first(lines: Lines) -> None:
    """One order for the whole file, by the dates that fit only one. Dotted dates never start with the month."""
    fields = [lines["time"], *(field for field in lines.having("cancelled") if field.holds_times)]
    if lines.reading.day_first is not None or all(field.times.days is None for field in fields):
        return
    days = pd.concat([field.times.with_year_last() for field in fields], ignore_index=True)
    one, two, three = days[0], days[1], days[2]
    if (one == two).all():
        return
    found = f"{lines.file} has dates such as {quoted(days['text'][one != two].min())}."
    # Days vary more than years do.
    if three.max() <= 31 and two.max() <= 12 < one.min() and np.ptp(three) > np.ptp(one):
        question = f"{found} If the year comes first, write it with four digits. Or does the day?"
        raise AmbiguousFileError(question, "day_first", _DAY_FIRST | _WITHOUT, fields[0].position)
    for_day = days["rows"][one.between(13, 31) & (two <= 12)].sum()
    for_month = days["rows"][two.between(13, 31) & (one <= 12)].sum()
    if for_day != for_month or nearly_all(days["text"].str.match(r"[0-9]+\.").to_numpy()):
        lines.reading.day_first = bool(for_day >= for_month)
        return
    # Likelier is the order in which the dates lie closer together.
    day_first = bool(np.ptp(three * 372 + two * 31 + one) <= np.ptp(three * 372 + one * 31 + two))
    answers = likely_first(day_first, _DAY_FIRST, {"The month comes first": {"day_first": False}})
    question = f"{found} Does the day or the month come first?"
    raise AmbiguousFileError(question, "day_first", answers, fields[0].position)


def _ask_about_other_cells(lines: Lines, field: Field) -> None:
    """A few cells that are no date cost their rows the date. More may mean that the column is misread."""
    assert lines.times is not None
    is_odd = np.isinf(lines.times) & ~lines.items.is_blank
    has_dates = np.isfinite(lines.times).any()
    if are_few(is_odd.sum(), lines.size) or (has_dates and lines.is_given(field)):
        return
    row = int(is_odd.argmax())
    found = f"Line {lines.body.lines[row]:,} of {lines.file} has {quoted(cell_text(field.cells.iloc[row]))}"
    answers = {f"Leave those {is_odd.sum():,} rows undated": lines.giving("time", field)} if has_dates else {}
    question = f"{found} where a date belongs. Correct it, or go on without?"
    raise AmbiguousFileError(question, "time", answers | _WITHOUT, field.position)
