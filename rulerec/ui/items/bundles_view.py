"""The Items page's view of bundles."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

import rulerec as rr
from rulerec.discover.bundles import rankings
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, downloads, widgets
from rulerec.viz.items import item_lists

_BUNDLES_A_STEP = 20
_MOST_BUNDLES = 100
_ORDERS = {"excess_low": "Most above chance", "revenue": "Most revenue", "orders": "Most orders"}


def suits(ratings: rr.Ratings) -> bool:
    """Whether the data says what was bought at one time."""
    return ratings.has_orders or not ratings.has_users


def draw(visit: Visit, download_place: DeltaGenerator) -> None:
    """Sets of items that share orders."""
    by = widgets.views("bundles_by", {name: _ORDERS[name] for name in rankings(visit.ratings)}, "Order")
    with st.spinner("Looking for bundles…"):
        table = rr.bundles(visit.ratings, _MOST_BUNDLES, by=by)
    if table.empty:
        widgets.notice("No set of items shares orders more often than chance would have it.")
        return
    shown = link.number("bundles", _BUNDLES_A_STEP, 1, _MOST_BUNDLES)
    widgets.text(
        "Sets that share more orders than chance would give, allowing for the orders’ sizes. "
        "An order can count for several. This is what sold anyway, and no forecast for an offer.",
        muted=True,
    )
    with download_place:
        downloads.table_menu("bundles", lambda: table)
    widgets.html(item_lists.bundles(visit.ratings, table.head(shown), by))
    if shown < len(table):
        more = min(shown + _BUNDLES_A_STEP, _MOST_BUNDLES)
        st.button(
            f"Show more of the best {len(table)}",
            type="tertiary",
            on_click=link.put,
            kwargs={"bundles": more},
        )
    code.show_lines(*code.data_setup(visit), f"result = rr.bundles(ratings, n={shown}, by={by!r})")
