"""A card for each listed item: its reason, and a bar of what its score is made of."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.explain.explanation import Explanation
from rulerec.models.offer import Offer, Shelf
from rulerec.viz import fragments, parts
from rulerec.viz.theme import BLUE, GRAY, GREEN, KIND_COLORS, PURPLE, VIOLET

macros: Any = fragments.TEMPLATES.get_template("recommendations/list.html").module

_SOURCES_SHOWN = 3
_PIECE_NAMES = {
    BLUE: "Rules",
    GRAY: "Popularity",
    GREEN: "Bought before",
    VIOLET: "Recent demand",
    PURPLE: "Business rules",
}


class Card(NamedTuple):
    """A listed item, drawn."""

    why: Explanation
    markup: str
    colors: list[str]  # of its bar


def of_shelves(shown: Offer, marks: Mapping[Id, str]) -> tuple[list[tuple[Shelf, list[Card]]], str]:
    """Each shelf with its cards, and a legend of their bars. `marks` puts a word beside some items, by id."""
    drawn = [(shelf, _cards(shelf, marks)) for shelf in shown.shelves]
    colors = {color for _, cards in drawn for card in cards for color in card.colors}
    keys = {name: fragments.key_style(color) for color, name in _PIECE_NAMES.items() if color in colors}
    return drawn, fragments.macros.legend(keys) if len(keys) > 1 else ""


def _cards(shelf: Shelf, marks: Mapping[Id, str]) -> list[Card]:
    longest = max(shelf.scores, default=1.0)
    cards = []
    for rank, why in zip(shelf.ranks, shelf.explanations, strict=True):
        pieces = _bar_pieces(why, longest)
        markup = macros.card(rank, why, pieces.items(), marks.get(why.item_id))
        cards.append(Card(why, markup, list(pieces)))
    return cards


def _bar_pieces(why: Explanation, longest: float) -> dict[str, float]:
    """By its color, the length of each piece of a card's bar. Together they are as long as the score."""
    sums = dict.fromkeys(_PIECE_NAMES, 0.0)
    for row in why.rows:
        if row.kind == "business" or not row.antecedents:
            sums[GRAY if row.kind == "vote" else KIND_COLORS[row.kind]] += row.contribution
        else:
            sums[GRAY] += row.base
            sums[BLUE] += row.contribution - row.base
    helping = {color: value for color, value in sums.items() if value > 1e-12}
    length = why.score / longest
    return {color: length * value / sum(helping.values()) for color, value in helping.items()}


def sources(why: Explanation) -> str:
    """Bars for the largest sources of a score and for the rest, as shares that add up to it."""
    largest, rest = parts.largest(parts.parts_by_item(why), _SOURCES_SHOWN)
    shares = [(part.name, part.share, part.color) for part in largest]
    if rest:
        shares.append((f"The other {len(rest):,}", sum(part.share for part in rest), GRAY))
    longest = max([1, *(abs(share) for _, share, _ in shares)])
    bars = [fragments.Bar(name, percent(share), abs(share) / longest, color) for name, share, color in shares]
    return fragments.macros.bars(bars)
