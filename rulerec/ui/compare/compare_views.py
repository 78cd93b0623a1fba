"""The parts of the Compare page."""

import numpy as np
import pandas as pd

import rulerec as rr
from rulerec.core.wording import percent
from rulerec.models import registry
from rulerec.ui.app import link, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, pickers, widgets
from rulerec.viz.recommendations import cards, comparison

_MOST_METHODS = 3
Models = dict[registry.Method, rr.Recommender]  # each as this visitor has it


def choose_models(visit: Visit) -> Models:
    """Draw the picker, and fit what it holds."""
    offered = registry.offered(visit.ratings)
    usual = list(dict.fromkeys([visit.method, registry.DEFAULT, registry.PAPER, "popular"]))[:_MOST_METHODS]
    titles = {key: method.title for key, method in offered.items()}
    keys = pickers.method_picker("compare", "Two or three methods", titles, usual, _MOST_METHODS)

    def fitted(key: str) -> rr.Recommender:
        others = [other for other in keys if other != key]
        return visit.model_of(key, cancel=lambda: link.put(compare=others or "none"))

    return {offered[key]: fitted(key) for key in keys}


def side_by_side(visit: Visit, models: Models, lists: pd.DataFrame) -> None:
    """Each method's list, and how mainstream it is."""
    columns = []
    for method in models:
        rows = lists[lists["model"] == method.title]
        listed = comparison.ranked(rows, len(models), visit.ratings)
        columns.append((method, _about(rows, visit.ratings), [listed]))
    widgets.html(comparison.macros.side_by_side(columns))
    widgets.text(
        f"The best sellers are those that gather half of all {visit.ratings.words.likes}.", muted=True
    )


def _about(rows: pd.DataFrame, ratings: rr.Ratings) -> str:
    """A line on how mainstream one method's list is."""
    if rows.empty:
        return "Nothing is left to recommend."
    if (rows["listed_by"] == "fallback").all():
        return "It has nothing of its own here, so it shows what is popular."
    words = ratings.words
    return (
        f"On average, {percent(rows['liked_by'].mean())} of all {words.users} {words.liked} these. "
        f"{rows['long_tail'].sum()} of {len(rows)} outside the best sellers."
    )


def one_item(visit: Visit, models: Models, lists: pd.DataFrame) -> None:
    """A choice of an item, and each method's reason to list it or not."""
    widgets.subheading("The same item, through each method’s eyes")
    most_agreed_first = np.lexsort((lists["rank"], -lists["lists"]))
    offered = lists["item_id"].take(most_agreed_first).tolist()
    linked = visit.linked_item()
    item_id = offered[0] if linked is None else linked
    titles = {option: visit.ratings.label(option) for option in [*offered, item_id]}
    widgets.select_box("item", "Item", titles, item_id, width=480)
    columns = []
    for method, model in models.items():
        shown = rr.offer(model, visit.profile, visit.n)
        why = shown.explain(item_id)
        if shelf := shown.shelf_of(why.item):
            where = f"under “{shelf.title}”" if shelf.title else "on its list"
            place, reason = f"Number {shown.ranks[why.item]} {where}", why.reason
        else:
            place, reason = "Not on its list", shown.why_not(item_id).reason
        pieces = [comparison.macros.reason(settings.in_plain_words(reason))]
        if why.score > 0:
            pieces.append(cards.sources(why))
        columns.append((method, place, pieces))
    widgets.html(comparison.macros.side_by_side(columns))


def show_code(visit: Visit, models: Models) -> None:
    """The lines that give the same lists."""
    code.show_lines(
        *code.data_setup(visit),
        *code.models({method.title: code.fitted_code(visit, method.key) for method in models}),
        f"who = {code.who_code(visit)}",
        f"result = rr.compare(models, who, n={visit.n})",
    )
