"""The commands about items: related, bundles and contrast."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import rulerec as rr
from rulerec.cli import inputs, results, terminal
from rulerec.cli.options import Output
from rulerec.discover.bundles import MOSTLY
from rulerec.discover.sides import ways_to_compare
from rulerec.mining.rule_counts import CHANCE, expected_text, like_them
from rulerec.models.business.steering import Steering

_RELATED_COLUMNS = ["source_id", "source_title", "item_id", "title", "count", "antecedent_count"]
_BUNDLE_COLUMNS = ["titles", "orders", "expected", "revenue", "attach_rate", "partial_orders", "verdict"]


def counted(ratings: rr.Ratings, by_order: bool, by_attribute: str | None = None) -> rr.Ratings:
    """The data as it is to be counted: its orders or its users, and its items or the values of an attribute."""
    if by_order and ratings.has_users and not ratings.has_orders:
        raise rr.SettingError("This data has no orders to count. Leave out --by-order.")
    if ratings.has_orders and not by_order:
        terminal.note(f"These count {ratings.words.users}. For what shares an order, add --by-order.")
    ratings = ratings.by_order() if by_order else ratings
    return ratings if by_attribute is None else ratings.by_attribute(by_attribute)


def rules_to_obey(
    source: inputs.Source, path: Path | None, by_attribute: str | None
) -> rr.BusinessRules | None:
    """The business rules of a file, or else of the saved model. They are about items, and not about attributes."""
    if path is None:
        return None if by_attribute else source.business_rules
    if by_attribute:
        raise rr.SettingError("Business rules are about items. Leave out --rules or --by-attribute.")
    rules = rr.BusinessRules.load(path)
    Steering.bind(rules, source.ratings)  # refuses a rule that names what the data lacks
    return rules


def related(ratings: rr.Ratings, item: str | None, out: Output, **options: Any) -> None:
    """List what goes with an item, or with each. `options` holds the arguments of `rr.related`."""
    item_id = None if item is None else inputs.find_item(ratings, item)
    with terminal.progress("Counting") as progress:
        found = rr.related(ratings, item_id, progress=progress, **options)
    if item_id is not None:
        holders = ratings.words.count_users(int(ratings.like_counts[ratings.item_index(item_id)]))
        relation = (
            "takes the place of" if options["instead"] else "leads to" if options["reverse"] else "goes with"
        )
        results.tell(out, f"What {relation} {ratings.label(item_id)} ({holders}):", "")
    readable = results.columns_in_words(
        ratings, *_RELATED_COLUMNS, "confidence", "expected", "excess", "verdict"
    )
    results.emit(
        [found], out, lambda rows: readable(rows).assign(expected=rows["expected"].map(expected_text))
    )
    if found.empty:
        how = "clearly less" if options["instead"] else "more"
        terminal.note(f"No pair is {how} common than chance would have it.")
    elif out.is_for_a_person:
        results.tell(
            out, "", f"Expected is the count that {like_them(ratings.words.users)} would give by chance."
        )


def bundles(ratings: rr.Ratings, by: str, top: int | None, out: Output) -> None:
    """List the best bundles."""
    if ratings.has_users and not ratings.has_orders:
        period = "" if ratings.time_span is None else " of one day"
        terminal.note(
            f"This data names no orders, so a {ratings.words.user}'s items{period} count as one order."
        )
    with terminal.progress("Searching"):
        found = rr.bundles(ratings, top or (results.ROWS_SHOWN if out.is_for_a_person else 100), by=by)
    readable = results.columns_in_words(ratings, *_BUNDLE_COLUMNS)
    shown = found.assign(expected=found["expected"].map(expected_text))
    shown.loc[found["top_buyer_share"] > MOSTLY, "verdict"] += ", mostly one buyer"
    if "revenue" in shown:
        shown["revenue"] = shown["revenue"].round().astype(int)
    results.emit([found], out, lambda _: readable(shown))
    if found.empty:
        terminal.note("No items share orders more often than chance would have it.")


def contrast(
    ratings: rr.Ratings, by: str | None, values: list[str] | None, top: int | None, out: Output
) -> None:
    """List the items and pairs that differ between two groups."""
    if by is None:
        ways = ", ".join(ways_to_compare(ratings))
        raise rr.SettingError(
            f"Say what to compare with --by, one of: {ways}."
            if ways
            else "This data has no columns or dates to compare by."
        )
    with terminal.progress("Comparing"):
        sides = rr.sides(ratings, by, values)
        found = rr.contrast(sides.a, sides.b, top or (results.ROWS_SHOWN if out.is_for_a_person else None))
    a, b = (f"{name} ({ratings.words.count_users(side.n_users)})" for side, name in [sides[::2], sides[1::2]])
    results.tell(
        out, f"A is {a}, and B is {b}. A pair's excess is its count over the one expected by chance.", ""
    )
    columns = ["titles", "share_a", "share_b", "excess_a", "excess_b", "higher_in", "verdict"]
    results.emit([found], out, results.columns_in_words(ratings, *columns))
    if (found["verdict"] == CHANCE).all():
        terminal.note("Nothing differs by more than chance would have it.")
