"""Pieces of HTML that the app and the report share. Jinja escapes every value."""

from typing import Any, NamedTuple

import jinja2
import pandas as pd

from rulerec.data.taste import describe_item
from rulerec.explain.explanation import Explanation
from rulerec.viz.theme import ASSETS, BLUE, GRAY, GREEN, KIND_COLORS, PURPLE, RED, tint

TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(ASSETS), autoescape=True, auto_reload=False)
macros: Any = TEMPLATES.get_template("fragments.html").module

_PART_NAMES = {GRAY: "How widely it is liked", BLUE: "What you liked", PURPLE: "Business rules"}
DIAMOND = "width:.7rem;height:.7rem;border-radius:0;transform:rotate(45deg)"


class Bar(NamedTuple):
    """A row of `macros.bars`. Lengths are shares of the full width."""

    name: str
    figure: str
    length: float
    color: str
    interval: tuple[float, float] | None = None
    tip: str = ""

    @property
    def end(self) -> float:
        return self.interval[1] if self.interval else self.length


def key_style(color: str, *, fill: float = 1.0, border: str = "0 solid", round_: bool = False) -> str:
    """The CSS of a legend's sample."""
    shape = "border-radius:50%;" if round_ else ""
    return f"background:{tint(color, fill)};border:{border} {color};{shape}"


def largest_parts(view: pd.DataFrame, name: str, most: int) -> list[tuple[str, float, str]]:
    """The name, contribution and color of a view's largest rows, and of the rest, so that they add up to the score."""
    most += len(view) == most + 1
    shown = view.loc[view["contribution"].abs().nlargest(most).index.sort_values()]
    colors = [KIND_COLORS.get(kind, GREEN) for kind in shown.get("kind", [None] * len(shown))]
    parts = list(zip(shown[name], shown["contribution"], colors, strict=True))
    if rest := len(view) - len(shown):
        parts.append((f"The other {rest:,}", view["contribution"].drop(shown.index).sum(), tint(GRAY, 0.45)))
    return [(text, value, RED if value < 0 else color) for text, value, color in parts]


def cards(explanations: list[Explanation], moves: list[str] | None = None) -> tuple[list[str], str]:
    """A card for each item of a list, and the legend of their bars."""
    longest = max((why.score for why in explanations), default=1.0)
    parts = [_parts(why, longest) for why in explanations]
    drawn = [
        macros.card(
            rank,
            why.profile.ratings.labels[why.item],
            describe_item(why.profile.ratings, why.item),
            why.reason,
            bar,
            move,
        )
        for rank, (why, bar, move) in enumerate(
            zip(explanations, parts, moves or [""] * len(parts), strict=True), 1
        )
    ]
    used = {color for bar in parts for color, _ in bar}
    return drawn, macros.legend(
        {name: key_style(color) for color, name in _PART_NAMES.items() if color in used}
    )


def _parts(why: Explanation, longest: float) -> list[tuple[str, float]]:
    """The bar is as long as the score, and divided among what speaks for the item."""
    sums = dict.fromkeys(_PART_NAMES, 0.0)
    for row in why.rows:
        owed_to_people = row.contribution if row.kind == "vote" else row.base
        sums[GRAY] += owed_to_people
        sums[PURPLE if row.kind == "business" else BLUE] += row.contribution - owed_to_people
    positive = {color: value for color, value in sums.items() if value > 1e-12}
    return [
        (color, value / sum(positive.values()) * why.score / longest) for color, value in positive.items()
    ]
