"""The lists of the Items page as HTML: what goes with an item, and bundles."""

from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id
from rulerec.core.wording import money_text, percent
from rulerec.data.ratings import Ratings
from rulerec.data.taste import user_name
from rulerec.discover.bundles import MOSTLY
from rulerec.discover.group_names import short_title
from rulerec.discover.pairs import users_holding
from rulerec.mining.rule_counts import CHANCE, SOLID, VERDICTS, expected_text
from rulerec.viz.fragments import TEMPLATES, item_link

macros: Any = TEMPLATES.get_template("items/item_lists.html").module

_BASKETS_SHOWN = 5
_CONTENTS_SHOWN = 3


def partners(ratings: Ratings, item_id: Id, related: pd.DataFrame, opened: Id | None, by_order: bool) -> str:
    """The rows of `rr.related` for an item, with the baskets behind the `opened` one."""
    longest = related[["count", "expected"]].max(axis=None)
    rows = related.assign(
        label=related["item_id"].map(ratings.label),
        bar=related["count"] / longest,
        tick=related["expected"] / longest,
        expected=related["expected"].map(expected_text),
        is_chance=related["verdict"] == CHANCE,
    )
    behind, more = _behind(ratings, [item_id, opened], by_order) if opened is not None else ([], "")
    return macros.partners(rows.to_dict("records"), opened, behind, more, _meanings(related))


def _behind(ratings: Ratings, item_ids: list[Id], by_order: bool) -> tuple[list[tuple[str, str]], str]:
    """The name and the other contents of the smallest baskets that hold the items, and a line about the rest."""
    items = [ratings.item_index(item_id) for item_id in item_ids]
    users = users_holding(ratings, items)
    smallest = users[np.argsort(np.diff(ratings.likes.indptr)[users], kind="stable")[:_BASKETS_SHOWN]]
    shown = []
    for user in smallest:
        user_id = ratings.user_ids[user]
        others = np.setdiff1d(ratings.profile_at(user).liked, items)
        others = others[np.argsort(-ratings.like_counts[others], kind="stable")]
        contents = " · ".join(map(short_title, ratings.labels[others[:_CONTENTS_SHOWN]])) or "nothing else"
        if len(others) > _CONTENTS_SHOWN:
            contents += f" and {len(others) - _CONTENTS_SHOWN:,} more"
        shown.append((f"Order {user_id}" if by_order else user_name(user_id, ratings), f"with {contents}"))
    n_more = len(users) - len(shown)
    return shown, f"These are the smallest. The download has {n_more:,} more." if n_more else ""


def bundles(ratings: Ratings, table: pd.DataFrame, by: str) -> str:
    """The rows of `rr.bundles`, with bars for `by`. Each set starts with the item that its attach rate is about."""
    orders = ratings.by_order()
    rows = []
    for row in table.to_dict("records"):
        others = sorted(row["items"] - {row["lead_id"]}, key=orders.item_index)
        counts = {name: f"{row[name]:,}" for name in ("orders", "lead_orders", "partial_orders")}
        words = {
            "names": [item_link(item_id, orders.label(item_id)) for item_id in [row["lead_id"], *others]],
            "revenue": money_text(row.get("revenue", 0), ratings.currency, cents=False),
            "length": max(row[by], 0) / max(table[by].max(), 1e-9),
            "expected": expected_text(row["expected"]),
            "attach_rate": percent(row["orders"], row["lead_orders"]),
            "verdict": "" if row["verdict"] == SOLID else row["verdict"],
            "is_mostly_one_buyer": row["top_buyer_share"] > MOSTLY,
        }
        rows.append(counts | words)
    noun = "Orders" if ratings.has_orders else "Baskets"
    return macros.bundles(rows, noun, "revenue" in table, _meanings(table[table["verdict"] != SOLID]))


def _meanings(table: pd.DataFrame) -> dict[str, str]:
    """What each verdict in a table means."""
    return {verdict: VERDICTS[verdict] for verdict in table["verdict"]}
