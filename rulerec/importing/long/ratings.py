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
from rulerec.importing.questions import AmbiguousFileError, Answers, likely_first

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
    return values.doubtful_ratings(_tally(lines)) if is_open else {}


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
    has_money = "price" in lines or "total" in lines
    answers: Answers = {}
    asked_about = []
    for field in free:
        as_ratings, as_counts = _meanings(lines, field, is_alone=len(free) == 1)
        answers |= likely_first(has_money, as_counts, as_ratings)
        asked_about += [field] if as_ratings or as_counts else []
    if answers:
        counts = lines.giving("quantity", lines["quantity"]) if "quantity" in lines else {}
        neither = {"Neither: leave them out": {"rating": NONE} | counts}
        answers = likely_first(has_money and bool(counts), neither, answers)
        question = f"{lines.file} has numbers in {asked_about[0].label}. Are they ratings or counts?"
        raise AmbiguousFileError(question, "rating", answers, asked_about[0].position)


def _meanings(lines: Lines, field: Field, is_alone: bool) -> tuple[Answers, Answers]:
    """The answers that take a column as ratings and as counts, as far as its name and its numbers allow."""
    found = field.filled.numbers()[field.filled.codes]
    says_ratings, says_counts = _HINTS_AT_RATINGS.search(field.key), _HINTS_AT_COUNTS.search(field.key)
    is_ruled_out = (
        lines.body.header and _NEVER_RATINGS.search(field.key) and not (says_ratings or says_counts)
    )
    is_id = field.holds_times or names.has_role(field.name, "user", "order", "item")
    if is_ruled_out or is_id or not nearly_all(np.isfinite(found)):
        return {}, {}
    found, has_counts = found[np.isfinite(found)], "quantity" in lines
    if lines.body.header is None or (
        not has_counts and (says_ratings or says_counts or "order" not in lines)
    ):
        may_rate = may_count = not has_counts and bool(
            is_alone or says_counts or not field.name or nearly_all(found <= 100)
        )
    else:  # order lines have many numbers, so there they must look like stars, or like counts beside money
        varies = bool(np.ptp(found)) and not _OF_ORDER_LINES.search(field.key)
        may_rate = varies and nearly_all(np.isin(found, _STARS)) and bool(found.max() >= 4)
        has_money = "price" in lines or "total" in lines
        may_count = may_rate or (varies and has_money and nearly_all(found % 1 == 0) and 1 in found)
    as_ratings = lines.answers("rating", [field], "Ratings") if may_rate and not says_counts else {}
    may_count = may_count and not says_ratings and lines.is_open("quantity")
    as_counts = lines.answers("quantity", [field], "Counts") if may_count else {}
    return as_ratings, {label: {"rating": NONE} | options for label, options in as_counts.items()}
