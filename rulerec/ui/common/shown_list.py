"""The list as the person sees it, on one shelf or two, and the choice of one of its items."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from propcache import cached_property

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.ranking import top_positive
from rulerec.models import capabilities
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import widgets


@dataclass(frozen=True)
class Shelf:
    """Listed items, and the model that ranks and explains them."""

    title: str  # "" for a list that is not split
    model: rr.Recommender
    profile: rr.Profile
    ranks: dict[Id, int]  # by item id, best first
    is_again: bool = False

    @property
    def about(self) -> str:
        """What tells it from the other shelf."""
        if self.is_again:
            return "Bought before, and likely to be bought again."
        return "Not bought before, and likely to suit."

    @cached_property
    def explanations(self) -> list[rr.Explanation]:
        """One for each item, in the order of `ranks`."""
        return [self.model.explain(self.profile, item_id) for item_id in self.ranks]


def shelves(visit: Visit) -> list[Shelf]:
    """The list. With repeats, what is bought again would crowd out all that is new, so each gets a shelf."""
    profile, ranks = visit.profile, _ranks(visit, visit.model)
    held = set(profile.likes) if visit.repeats else set()
    again = {item_id: rank for item_id, rank in ranks.items() if item_id in held}
    if not again:
        return [Shelf("", visit.model, profile, ranks)]
    again_shelf = Shelf("Buy again", visit.model, profile, again, is_again=True)
    if capabilities.lists_only_repeats(visit.model):
        return [again_shelf]
    without_repeats = visit.model.with_repeats(False)
    return [
        again_shelf,
        Shelf("New to you", without_repeats, profile, _ranks(visit, without_repeats)),
    ]


def _ranks(visit: Visit, model: rr.Recommender) -> dict[Id, int]:
    # `model.top` would search for the best alone, and the explanations then for all scores anyway.
    items = top_positive(model.scores(visit.profile), visit.n)
    return {item_id: rank for rank, item_id in enumerate(visit.ratings.item_ids[items].tolist(), 1)}


def as_frame(shown: Sequence[Shelf], n: int) -> pd.DataFrame:
    """The shelves as one table, with reasons. Where there are two, `new_or_again` tells them apart."""
    frames = []
    for shelf in shown:
        frame = shelf.model.recommend(shelf.profile, n, reasons=True)
        if shelf.title:
            frame["new_or_again"] = "again" if shelf.is_again else "new"
        frames.append(frame[frame["item_id"].isin(list(shelf.ranks))])
    return pd.concat(frames, ignore_index=True)


def choose_item(visit: Visit, label: str, *, hide_label: bool = False) -> tuple[Id | None, rr.Recommender]:
    """Draw a choice among the listed items and the linked one. Returns it, and the model of its shelf."""
    shown = shelves(visit)
    options = {}
    for shelf in shown:
        place = f"{shelf.title}, " if shelf.title else ""
        for item_id, rank in shelf.ranks.items():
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
    shelf = shown[0] if chosen in visit.profile.likes else shown[-1]
    return chosen, shelf.model
