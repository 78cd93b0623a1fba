"""The choice of one item of the list on show."""

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import widgets


def choose_item(visit: Visit, label: str, *, hide_label: bool = False) -> tuple[Id | None, rr.Recommender]:
    """Draw a choice among the listed items and the linked one. Returns it, and the model of its shelf."""
    options = {}
    for shelf in visit.offer.shelves:
        place = f"{shelf.title}, " if shelf.title else ""
        for item_id, rank in zip(shelf.item_ids, shelf.ranks, strict=True):
            options[item_id] = f"{place}{rank}. {visit.ratings.label(item_id)}"

    chosen = visit.linked_item()
    if chosen is None:
        chosen = next(iter(options), None)
    else:
        options.setdefault(chosen, visit.ratings.label(chosen))
    visibility = "collapsed" if hide_label else "visible"
    widgets.select_box(
        "item", label, options, chosen, placeholder="Nothing is listed", label_visibility=visibility
    )
    if chosen is None:
        return None, visit.model
    return chosen, visit.offer.listing_of(visit.ratings.item_index(chosen)).model
