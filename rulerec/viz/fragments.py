"""Pieces of HTML that the app and the report share. Jinja escapes every value."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.data.taste import describe_item
from rulerec.explain.explanation import Explanation
from rulerec.viz.theme import ASSETS, BLUE, GRAY, GREEN, KIND_COLORS, PURPLE, VIOLET, tint


def item_link(item_id: Id, label: str) -> Markup:
    """An item's name, escaped. In the app, a click on it opens that item on the Items page.

    It is no `<a>`, since loading another address would start a new session and lose an upload.
    """
    markup = Markup('<span class="rr-item" role="link" tabindex="0" data-item="{}">{}</span>')
    return markup.format(item_id, label)


TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, auto_reload=False)
TEMPLATES.globals.update(item_link=item_link, percent=percent)
macros: Any = TEMPLATES.get_template("fragments.html").module

_PIECE_NAMES = {
    BLUE: "Rules",
    GRAY: "Popularity",
    GREEN: "Bought before",
    VIOLET: "Recent demand",
    PURPLE: "Business rules",
}
DIAMOND = "width:.7rem;height:.7rem;border-radius:0;transform:rotate(45deg)"


class Bar(NamedTuple):
    """A row of `macros.bars`. Lengths are shares of the full width."""

    name: str
    figure: str
    length: float
    color: str
    interval: tuple[float, float] | None = None
    tip: str = ""
    tick: float | None = None  # a length to compare with, drawn as a mark

    @property
    def end(self) -> float:
        """How far it reaches, with its interval."""
        return self.interval[1] if self.interval else self.length


def key_style(color: str, *, fill: float = 1.0, border: str = "0 solid", round_: bool = False) -> str:
    """The CSS of a legend's sample."""
    shape = "border-radius:50%;width:.85rem;" if round_ else ""
    return f"background:{tint(color, fill)};border:{border} {color};{shape}"


def item_chips(ratings: Ratings, item_ids: Iterable[Id], tone: str = "", label: str = "") -> str:
    """A chip for each item, which leads to its page."""
    return macros.chips([item_link(item_id, ratings.label(item_id)) for item_id in item_ids], tone, label)


def cards(explanations: Sequence[Explanation], ranks: Iterable[int], marks: Mapping[Id, str]) -> list[str]:
    """A card for each item of a list. `marks` puts a word beside some of them, by their ids."""
    longest = max((why.score for why in explanations), default=1.0)
    drawn = []
    for rank, why in zip(ranks, explanations, strict=True):
        details = describe_item(why.profile.ratings, why.item)
        drawn.append(macros.card(rank, why, details, _bar_pieces(why, longest), marks.get(why.item_id, "")))
    return drawn


def bar_legend(explanations: Sequence[Explanation]) -> str:
    """What the colors in the cards' bars stand for, if there are several."""
    colors = {color for why in explanations for color, _ in _bar_pieces(why, 1.0)}
    keys = {name: key_style(color) for color, name in _PIECE_NAMES.items() if color in colors}
    return macros.legend(keys) if len(keys) > 1 else ""


def _bar_pieces(why: Explanation, longest: float) -> list[tuple[str, float]]:
    """The color and length of each piece of a card's bar. Together they are as long as the score."""
    sums = dict.fromkeys(_PIECE_NAMES, 0.0)
    for row in why.rows:
        if row.kind == "business" or not row.antecedents:
            sums[GRAY if row.kind == "vote" else KIND_COLORS[row.kind]] += row.contribution
        else:
            sums[GRAY] += row.base
            sums[BLUE] += row.contribution - row.base
    helping = {color: value for color, value in sums.items() if value > 1e-12}
    length = why.score / longest
    return [(color, length * value / sum(helping.values())) for color, value in helping.items()]
