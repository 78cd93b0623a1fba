"""The commands about items: related and bundles."""

from __future__ import annotations

from typing import Any

import pandas as pd

import rulerec as rr
from rulerec.cli import inputs, results, terminal
from rulerec.cli.options import Output
from rulerec.discover.bundles import MOSTLY
from rulerec.mining.significance import verdicts

_RELATED_COLUMNS = ["source_id", "source_title", "item_id", "title", "count", "antecedent_count"]
_BUNDLE_COLUMNS = ["titles", "orders", "revenue", "attach_rate", "partial_orders"]


def counted(ratings: rr.Ratings, by_order: bool) -> rr.Ratings:
    """The data with the transactions that are asked for: its orders or its users."""
    if by_order and ratings.has_users and not ratings.has_orders:
        raise rr.SettingError("This data has no orders to count. Leave out --by-order.")
    if ratings.has_orders and not by_order:
        terminal.note(f"These count {ratings.words.users}. For what shares an order, add --by-order.")
    return ratings.by_order() if by_order else ratings


def with_evidence(frame: pd.DataFrame, count: str = "count") -> pd.DataFrame:
    """For a person: "solid", "thin" or "could be chance" beside each row that has been tested."""
    if "p_adjusted" not in frame:
        return frame
    return frame.assign(evidence=verdicts(frame["p_adjusted"], frame[count]))


def related(ratings: rr.Ratings, item: str | None, out: Output, **options: Any) -> None:
    """List what goes with an item, or with each. `options` holds the arguments of `rr.related`."""
    item_id = None if item is None else inputs.find_item(ratings, item)
    with terminal.progress("Counting") as progress:
        found = rr.related(ratings, item_id, progress=progress, **options)
    if item_id is not None:
        holders = ratings.words.count_users(int(ratings.like_counts[ratings.item_index(item_id)]))
        relation = "leads to" if options["reverse"] else "goes with"
        results.tell(out, f"What {relation} {ratings.label(item_id)} ({holders}):", "")
    readable = results.columns_in_words(
        ratings, *_RELATED_COLUMNS, "confidence", "lift", "lift_low", "evidence"
    )
    results.emit([found], out, lambda rows: readable(with_evidence(rows)))
    if found.empty:
        terminal.note(
            f"No pair that two {ratings.words.users} share is more common than chance would have it."
        )


def bundles(ratings: rr.Ratings, top: int | None, out: Output) -> None:
    """List the best bundles."""
    if ratings.has_users and not ratings.has_orders:
        period = "" if ratings.time_span is None else " of one day"
        terminal.note(
            f"This data names no orders, so a {ratings.words.user}'s items{period} count as one order."
        )
    with terminal.progress("Searching"):
        found = rr.bundles(ratings, top or (results.ROWS_SHOWN if out.is_for_a_person else 100))
    readable = results.columns_in_words(ratings, *_BUNDLE_COLUMNS, "lift", "evidence")
    shown = with_evidence(found, "orders")
    shown.loc[found["top_buyer_share"] > MOSTLY, "evidence"] = "mostly one buyer"
    if "revenue" in shown:
        shown["revenue"] = shown["revenue"].round().astype(int)
    results.emit([found], out, lambda _: readable(shown))
    if found.empty:
        terminal.note("No items share orders more often than chance would have it.")
