"""Which columns hold the ratings and the counts."""

import re

import numpy as np
import pandas as pd

from rulerec.importing import names, values
from rulerec.importing.cells import nearly_all
from rulerec.importing.fields import Field
from rulerec.importing.long import money
from rulerec.importing.long.lines import Lines
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, likely_first

_HINTS_AT_RATINGS = re.compile("rating|stars|score")
_HINTS_AT_COUNTS = re.compile("quantit|qty")
_NEVER_RATINGS = re.compile(
    "price|cost|total|sales|revenue|amount|discount|date|time|year|month|day|hour|zip|id$|offset"
    "|^(age|index|ts|lat|latitude|lon|lng|longitude)?$|^unnamed|^(is)?(return|cancel|refund)"
)
_OF_ORDER_LINES = re.compile("line|pos|seq|order|dow|week|quarter|qtr|store|size|aisle|(no|nr|number|code)$")
_STARS = (1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5)


def find(lines: Lines) -> None:
    """By their usual names. Under a name such as "value", the numbers tell ratings from counts."""
    reading = lines.reading
    if reading.rating is not None:
        _settle_meaning(lines)
    if reading.values != "ratings" or "rating" in lines or lines.named("rating"):
        lines.take("quantity", lines.named("quantity"))
    money.find_by_product(lines)
    if lines.is_open("rating"):
        lines.take("rating", [field for field in lines.named("rating") if not _is_price(lines, field)])
        _ask_about_other_columns(lines)
        if lines.is_open("quantity"):
            named = lines.named("quantity", "count") + lines.named("rating", "value")
            lines.take("rating", [field for field in named if not _is_price(lines, field)])
        _settle_meaning(lines)
    if "rating" in lines:
        reading.values = "ratings"


def _is_price(lines: Lines, field: Field) -> bool:
    """An amount is money if it has cents or is large. In order lines, so is a rate or a value that is no star."""
    if field.key == "amount" and not lines.reading.like_threshold and not lines.reading.values:
        return field.looks_like_money or np.median([0, *field.values]) > 20
    is_trade = "quantity" in lines or "order" in lines or "price" in lines
    return is_trade and field.key in ("rate", "value") and not nearly_all(np.isin(field.values, _STARS))


def _settle_meaning(lines: Lines) -> None:
    field = lines.get("rating")
    if field is None or "quantity" in lines or (lines.body.is_plain and lines.reading.values == "ratings"):
        return
    hint = next((role for role in ("rating", "count") if names.has_role(field.name, role)), None)
    seen = _tally(lines, None if hint == "rating" else lines.reading.thousands or ",")
    if values.are_counts(lines.body, lines.reading, seen, hint, field.position):
        lines.reading.uses[field.position] = "quantity"


def _tally(lines: Lines, thousands: str | None = None) -> pd.Series:
    column = lines["rating"].column
    return values.tally(values.parse(lines.body, lines.reading, column, lines.body.lines, thousands), column)


def marks_for_missing(lines: Lines) -> dict[str, int]:
    """The ratings that may stand for "not rated", with their counts."""
    is_open = "rating" in lines and lines.reading.missing is None
    return values.codes_for_missing(_tally(lines)) if is_open else {}


def _ask_about_other_columns(lines: Lines) -> None:
    """Few orders may have a review, and a film's rating may be PG."""
    rating = lines.get("rating")
    if rating is None or lines.body.is_plain:
        return
    counts = lines.having("quantity") + lines.named("quantity", "count")
    if counts and rating.share_filled < counts[0].share_filled / 2:
        found = f"In {lines.file}, {rating.label} is mostly blank, and rows without a rating are dropped."
        answers = {"No: take the counts": {"rating": NONE} | lines.giving("quantity", counts[0])}
        answers["Yes: take the ratings"] = lines.giving("rating", rating)
        raise AmbiguousFileError(f"{found} Do the ratings count?", "rating", answers, rating.position)
    others = [field for field in lines.free("rating", "numbers") if _HINTS_AT_RATINGS.search(field.key)]
    if others and not nearly_all(~np.isinf(rating.filled.numbers())[rating.filled.codes]):
        question = f"{lines.file} has no numbers in {rating.label}. Which column holds the ratings?"
        raise AmbiguousFileError(question, "rating", lines.answers("rating", others), others[0].position)


def ask_about_unnamed(lines: Lines) -> None:
    """Numbers under an unfamiliar name may be ratings or counts."""
    free = lines.free("rating")[:50] if lines.is_open("rating") else []
    fields = [field for field in free if _may_be_values(lines, field, is_alone=len(free) == 1)]
    if not fields:
        return
    fields.sort(key=lambda field: not _HINTS_AT_COUNTS.search(field.key))
    has_money = "price" in lines or "total" in lines
    as_ratings = lines.answers("rating", fields, "Ratings")
    as_counts = lines.answers("quantity", fields if lines.is_open("quantity") else [], "Counts")
    as_counts = {label: {"rating": NONE} | options for label, options in as_counts.items()}
    says_counts, says_ratings = (hint.search(fields[0].key) for hint in (_HINTS_AT_COUNTS, _HINTS_AT_RATINGS))
    answers = likely_first(bool(says_counts or (has_money and not says_ratings)), as_counts, as_ratings)
    neither = {"Neither: leave them out": {"rating": NONE}}
    answers = likely_first(has_money and "quantity" in lines, neither, answers)
    question = f"{lines.file} has numbers in {fields[0].label}. Are they ratings or counts?"
    raise AmbiguousFileError(question, "rating", answers, fields[0].position)


def _may_be_values(lines: Lines, field: Field, is_alone: bool) -> bool:
    """Order lines have many numbers, so there they must look like stars, or like counts beside money."""
    found = field.filled.numbers()[field.filled.codes]
    is_hinted = bool(_HINTS_AT_RATINGS.search(field.key) or _HINTS_AT_COUNTS.search(field.key))
    is_ruled_out = lines.body.header and _NEVER_RATINGS.search(field.key) and not is_hinted
    is_id = field.holds_times or names.has_role(field.name, "user", "order", "item")
    if is_ruled_out or is_id or not nearly_all(np.isfinite(found)):
        return False
    found = found[np.isfinite(found)]
    if "quantity" not in lines and (is_hinted or "order" not in lines or not field.name):
        return is_alone or is_hinted or not field.name or nearly_all(found <= 100)
    are_stars = nearly_all(np.isin(found, _STARS)) and found.max() >= 4
    lacks_counts = lines.is_open("quantity") and ("price" in lines or "total" in lines)
    are_counts = lacks_counts and nearly_all(found % 1 == 0) and 1 in found
    return bool((are_stars or are_counts) and np.ptp(found) and not _OF_ORDER_LINES.search(field.key))
