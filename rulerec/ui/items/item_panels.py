"""What stands beside the map on the Items page: the table of groups, or what goes with one item."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import describe_item
from rulerec.data.words import Words
from rulerec.discover import alike
from rulerec.discover.item_map import group_table
from rulerec.discover.pairs import users_holding
from rulerec.mining.rule_counts import like_them
from rulerec.ui.app import link
from rulerec.ui.common import clickable, widgets
from rulerec.ui.common.downloads import TableOffer
from rulerec.ui.items.map_view import Marks
from rulerec.viz.items import item_lists, item_map
from rulerec.viz.items.item_map import Drawing

_DIRECTIONS = {"with": "Goes with it", "instead": "Instead of it"}


@dataclass(frozen=True)
class Basis:
    """The data as it is counted: by the order or by the person, and by the item or by an attribute."""

    ratings: rr.Ratings
    is_by_order: bool
    words: Words  # for its items and the person's likes, which orders have no words of their own for
    level: str | None = None  # the attribute whose values stand in for the items
    rules: rr.BusinessRules | None = None

    @property
    def counted(self) -> str:
        """What the counts are of."""
        return self.ratings.words.users

    @property
    def code(self) -> str:
        """The Python expression for this data."""
        by_level = f".by_attribute({self.level!r})" if self.level else ""
        return ("ratings.by_order()" if self.is_by_order else "ratings") + by_level


@dataclass
class Panel:
    """What stands beside the map, as the rest of the page needs it."""

    marks: Marks
    call: str  # the Python expression for what it shows
    tables: list[TableOffer]


def groups(drawing: Drawing | None, basis: Basis) -> Panel:
    """The table of the groups. A click on one shows it on the map, and a second click all again."""
    islands = drawing.islands if drawing else []
    chosen = link.choice("group", [None, *(island.group for island in islands)], None)

    def choose(click: clickable.Click) -> None:
        link.put(group=None if click["group"] == link.text("group") else click["group"])

    if islands:
        clickable.show(
            item_map.macros.groups(islands, chosen, basis.words.items.capitalize()), "groups", choose
        )
    tables = [
        TableOffer("The groups", "groups", lambda: group_table(rr.item_map(basis.ratings))),
        _whole_catalog(basis.ratings, rules=basis.rules),
    ]
    return Panel(Marks(group=chosen), f"rr.item_map({basis.code})", tables)


def one_item(basis: Basis, focus: Id) -> Panel:
    """An item, and what goes with it or is taken in its place."""
    ratings = basis.ratings
    item = ratings.item_index(focus)
    with st.container(horizontal=True, wrap=False):
        facts = [
            f"{ratings.like_counts[item]:,} of {ratings.n_users:,} {basis.counted}",
            describe_item(ratings, item),
            "has stopped selling" if ratings.stopped[item] else "",
        ]
        widgets.html(item_lists.macros.title(ratings.labels[item], " · ".join(filter(None, facts))))
        st.button("Close", type="tertiary", size="small", on_click=link.put, kwargs={"focus": None})
    options = _choose_options(ratings, item)
    related = rr.related(ratings, focus, rules=basis.rules, **options)
    opened = link.choice("behind", [None, *related["item_id"]], None)

    def toggle(click: clickable.Click) -> None:
        link.put(behind=None if click["behind"] == link.text("behind") else click["behind"])

    is_instead = "instead" in options
    if ratings.fees[item]:
        widgets.notice("This is a fee and no product, so nothing is listed with it.")
    elif related.empty:
        how = "clearly less" if is_instead else "more"
        widgets.notice(f"Nothing comes with it {how} often than chance would have it.")
    else:
        widgets.text(_about_shares(basis, is_instead), muted=True, small=True)
        clickable.show(
            item_lists.partners(ratings, focus, related, opened, basis.is_by_order), "partners", toggle
        )
    if basis.rules and basis.rules.blocks(ratings):
        widgets.text("What the business rules block is left out.", muted=True, small=True)
    tables = [
        TableOffer("This list", "related-to-one", lambda: related),
        _whole_catalog(ratings, rules=basis.rules, **options),
    ]
    if opened is not None:
        behind = partial(_behind, basis, focus, opened)
        n_behind = int(related["count"][related["item_id"] == opened].iloc[0])
        tables.append(TableOffer(f"The {basis.counted} behind the count", basis.counted, behind, n_behind))
    arguments = "".join(f", {name}={value}" for name, value in options.items())
    if basis.rules:
        arguments += f", rules=rr.BusinessRules.from_yaml({basis.rules.to_yaml()!r})"
    marks = Marks(chosen=focus, partners=related["item_id"].tolist())
    return Panel(marks, f"rr.related({basis.code}, {focus!r}{arguments})", tables)


def _about_shares(basis: Basis, is_instead: bool) -> str:
    words = basis.ratings.words
    lead = "These seldom come with it, so they may take its place. " if is_instead else ""
    counted = f"Of {words.users} {words.who} {words.liked} it, how many {words.liked} these too."
    return f"{lead}{counted} The tick is chance: what {like_them(words.users)} would give."


def _choose_options(ratings: rr.Ratings, item: int) -> dict[str, Any]:
    """Draw the controls of the list. Returns the arguments of `rr.related` that are not at their defaults."""
    options: dict[str, Any] = {}
    if link.text("direction") == "to":  # older links ask for the reversed rules, which are of the same items
        link.put(direction=None)
    if widgets.views("direction", _DIRECTIONS, "Direction") == "instead":
        options["instead"] = True
    others = np.delete(np.arange(ratings.n_items), item)
    exclusions = [
        ("no_category", "same_category", "Not its category", alike.share_a_category),
        ("no_variants", "variants", "Not its other colors", alike.are_variants),
    ]
    with st.container(horizontal=True, gap="xsmall"):
        for name, argument, label, are_alike in exclusions:
            if not are_alike(ratings, item, others).any():
                continue
            if st.checkbox(label, **link.bind(name, link.flag(name))):
                options[argument] = False
    return options


def _whole_catalog(ratings: rr.Ratings, **options: Any) -> TableOffer:
    title = "What takes the place of every item" if options.get("instead") else "What goes with every item"
    return TableOffer(title, "related", partial(rr.related, ratings, **options), 10 * ratings.n_items)


def _behind(basis: Basis, *item_ids: Id) -> pd.DataFrame:
    ratings = basis.ratings
    users = users_holding(ratings, map(ratings.item_index, item_ids))
    return pd.DataFrame({"order_id" if basis.is_by_order else "user_id": ratings.user_column[users]})
