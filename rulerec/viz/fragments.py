"""Pieces of HTML that the app and the report share. Jinja escapes every value."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import jinja2
from markupsafe import Markup

from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.viz.theme import ASSETS, tint


def item_link(item_id: Id, label: str) -> Markup:
    """An item's name, escaped. In the app, a click on it opens that item on the Items page.

    It is no `<a>`, since loading another address would start a new session and lose an upload.
    """
    markup = Markup('<span class="rr-item" role="link" tabindex="0" data-item="{}">{}</span>')
    return markup.format(item_id, label)


TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, auto_reload=False)
TEMPLATES.globals.update(item_link=item_link, percent=percent)
macros: Any = TEMPLATES.get_template("fragments.html").module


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
