"""The parts of the Compare page."""

from typing import NamedTuple

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.evaluation.comparison import mainstream, overlaps
from rulerec.models import registry
from rulerec.ui import code, link, pickers, widgets
from rulerec.ui.visit import Visit
from rulerec.viz import comparison

_MOST_METHODS = 3


class Entrant(NamedTuple):
    """A method in the comparison, and its model as this visitor has it."""

    method: registry.Method
    model: rr.Recommender


def choose_entrants(visit: Visit) -> list[Entrant]:
    """Draw the picker, and fit what it holds."""
    offered = registry.offered(visit.ratings)
    usual = list(dict.fromkeys([visit.method, registry.DEFAULT, registry.PAPER, "popular"]))[:_MOST_METHODS]
    titles = {key: method.title for key, method in offered.items()}
    keys = pickers.method_picker("compare", "Two or three methods", titles, usual, _MOST_METHODS)

    def fitted(key: str) -> rr.Recommender:
        others = [other for other in keys if other != key]
        return visit.model_of(key, cancel=lambda: link.put(compare=others or "none"))

    return [Entrant(offered[key], fitted(key)) for key in keys]


def side_by_side(visit: Visit, entrants: list[Entrant], lists: pd.DataFrame) -> None:
    """Each method's list, and how mainstream it is."""
    for column, (method, _) in zip(st.columns(len(entrants)), entrants, strict=True):
        rows = lists[lists["model"] == method.title]
        heading = comparison.macros.method(method.title, method.color, _about(rows, visit.ratings))
        with column:
            widgets.html(heading, comparison.ranked(rows, len(entrants)))
    if len(entrants) > 2:
        pairs = overlaps(lists, [method.title for method, _ in entrants])
        counts = [f"{one} and {other}: {count}" for (one, other), count in pairs.items()]
        widgets.chips(counts, "gray", "In common")
    likes = visit.ratings.words.likes
    widgets.text(
        f"The long tail is everything outside the bestsellers that gather half of all {likes}.", muted=True
    )


def _about(rows: pd.DataFrame, ratings: rr.Ratings) -> str:
    if rows.empty:
        return "Nothing is left to recommend."
    if (rows["listed_by"] == "fallback").any():
        return "It has nothing of its own here, so it shows what is popular."
    length, liked_by, in_tail = next(mainstream(rows).itertuples(index=False))
    words = ratings.words
    share = f"On average, {liked_by:.0%} of all {words.users} {words.liked} these."
    return f"{share} From the long tail: {in_tail} of {length}."


def one_item(visit: Visit, entrants: list[Entrant], lists: pd.DataFrame) -> None:
    """A choice of an item, and each method's reason to list it or not."""
    widgets.subheading("The same item, through each method’s eyes")
    offered = lists.sort_values(["lists", "rank"], ascending=[False, True])["item_id"].tolist()
    linked = visit.linked_item()
    item_id = offered[0] if linked is None else linked
    options = dict.fromkeys([*offered, item_id])
    st.selectbox("Item", options, format_func=visit.ratings.label, width=480, **link.bind("item", item_id))
    for column, (method, model) in zip(st.columns(len(entrants)), entrants, strict=True):
        ranks = lists["rank"][(lists["model"] == method.title) & (lists["item_id"] == item_id)].tolist()
        why = model.explain(visit.profile, item_id)
        with column:
            place = f"Number {ranks[0]} on its list" if ranks else "Not on its list"
            widgets.html(comparison.macros.method(method.title, method.color, place))
            widgets.text(why.reason if ranks else model.why_not(visit.profile, item_id, visit.n).reason)
            if why.score > 0:
                widgets.html(comparison.sources(why))


def show_code(visit: Visit, entrants: list[Entrant]) -> None:
    """The lines that give the same lists."""
    code.show_lines(
        *code.data_setup(visit),
        "models = {",
        *(f"    {method.title!r}: {code.fitted_code(visit, method.key)}," for method, _ in entrants),
        "}",
        f"who = {code.who_code(visit)}",
        f"result = rr.compare(models, who, n={visit.n})",
    )
