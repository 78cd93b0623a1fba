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
from rulerec.importing.questions import AmbiguousFileError, Answers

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
    if reading.rating is not None and "rating" in lines and "quantity" not in lines:
        _settle_meaning(lines)
    lines.take("quantity", lines.named("quantity"))
    money.find_by_product(lines)
    if lines.is_open("rating"):
        lines.take("rating", [field for field in lines.named("rating") if not _is_price(lines, field)])
        _ask_about_other_columns(lines)
        if "rating" not in lines and lines.is_open("quantity"):
            counts = [field for field in lines.named("quantity", "count") if not money.is_money(field)]
            lines.take("rating", counts + lines.named("rating", "value"))
        if "rating" in lines and "quantity" not in lines:
            _settle_meaning(lines)
    if "rating" in lines:
        reading.values = "ratings"


def _is_price(lines: Lines, field: Field) -> bool:
    """In order lines, a rate is what one unit costs."""
    is_trade = "quantity" in lines or "order" in lines or "price" in lines
    return is_trade and field.key == "rate" and not nearly_all(np.isin(field.values, _STARS))


def _settle_meaning(lines: Lines) -> None:
    field = lines["rating"]
    hint = next((role for role in ("rating", "count") if names.has_role(field.name, role)), None)
    seen = _tally(lines, None if hint == "rating" else lines.reading.thousands or ",")
    if values.are_counts(lines.body, lines.reading, seen, hint, field.position):
        lines.reading.uses[field.position] = "quantity"


def _tally(lines: Lines, thousands: str | None = None) -> pd.Series:
    column = lines["rating"].column
    return values.tally(values.parse(lines.body, lines.reading, column, lines.body.lines, thousands), column)


def marks_for_missing(lines: Lines) -> dict[str, int]:
    """The ratings that may stand for "not rated", with their counts."""
    return values.doubtful_ratings(_tally(lines)) if "rating" in lines else {}


def _ask_about_other_columns(lines: Lines) -> None:
    """Few orders may have a review, and a film's rating may be PG."""
    rating = lines.get("rating")
    if rating is None or lines.body.is_plain:
        return
    counts = lines.having("quantity") + lines.named("quantity", "count")
    if counts and rating.share_filled < counts[0].share_filled / 2:
        found = f"In {lines.file}, {rating.label} is mostly blank, and rows without a rating are dropped."
        answers: Answers = {
            "No: every row is a purchase": {"rating": NONE} | lines.giving("quantity", counts[0])
        }
        answers["Yes: take the ratings"] = lines.giving("rating", rating)
        raise AmbiguousFileError(f"{found} Do the ratings count?", "rating", answers, rating.position)
    others = [field for field in lines.free("rating", "numbers") if _HINTS_AT_RATINGS.search(field.key)]
    if others and not nearly_all(~np.isinf(rating.filled.numbers())[rating.filled.codes]):
        question = f"{lines.file} has no numbers in {rating.label}. Which column holds the ratings?"
        raise AmbiguousFileError(question, "rating", lines.answers("rating", others), others[0].position)


def ask_about_unnamed(lines: Lines) -> None:
    """Numbers under an unfamiliar name may be ratings or counts."""
    if not lines.is_open("rating"):
        return
    free = lines.free("rating")
    likely = [field for field in free[:50] if _may_be_ratings(lines, field, is_alone=len(free) == 1)]
    answers: Answers = {}
    for field in likely:
        as_ratings = lines.answers("rating", [field], "Ratings, in c")
        as_counts = lines.answers("quantity", [field], "Counts, in c") if lines.is_open("quantity") else {}
        if _HINTS_AT_COUNTS.search(field.key):
            answers |= {label: {"rating": NONE} | options for label, options in as_counts.items()}
        elif _HINTS_AT_RATINGS.search(field.key):
            answers |= as_ratings
        else:
            as_counts = {label: {"rating": NONE} | options for label, options in as_counts.items()}
            answers |= as_counts | as_ratings if "price" in lines else as_ratings | as_counts
    if answers:
        kept = lines.giving("quantity", lines["quantity"]) if "quantity" in lines else {}
        answers["Neither: leave them out"] = {"rating": NONE} | kept
        question = f"{lines.file} has numbers in {likely[0].label}. Are they ratings or counts?"
        raise AmbiguousFileError(question, "rating", answers, likely[0].position)


def _may_be_ratings(lines: Lines, field: Field, is_alone: bool) -> bool:
    found = field.filled.numbers()[field.filled.codes]
    if not nearly_all(np.isfinite(found)) or field.kind == "dates":
        return False
    found = found[np.isfinite(found)]
    if lines.body.header is None:
        return "quantity" not in lines
    has_hint = _HINTS_AT_RATINGS.search(field.key) or _HINTS_AT_COUNTS.search(field.key)
    if (_NEVER_RATINGS.search(field.key) and not has_hint) or names.has_role(field.name, "user", "order"):
        return False
    if "quantity" not in lines and (has_hint or "order" not in lines):
        return is_alone or nearly_all(found <= 100) or bool(_HINTS_AT_COUNTS.search(field.key))
    # Order lines have many numbers, so there they must look like stars.
    are_stars = nearly_all(np.isin(found, _STARS)) and np.ptp(found) > 0 and found.max() >= 4
    return bool(are_stars) and not _OF_ORDER_LINES.search(field.key)
