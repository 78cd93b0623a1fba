"""Pictures of one score: its parts as bars, the paper's sum written out, and the people behind a part."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from rulerec.core.wording import percent, shortened
from rulerec.data.ids import in_order
from rulerec.explain.explanation import Explanation
from rulerec.explain.terms import Rule, WeightedRule
from rulerec.viz import fragments
from rulerec.viz.parts import Part, largest, whole
from rulerec.viz.theme import BLUE, GRAY, PALE_BLUE, RED, shorten

macros: Any = fragments.TEMPLATES.get_template("why.html").module

MOST_FIGURES = 100
SUPPORT = "#2cc4d9"  # the color of the part of a rule that the neighbors add

_BAR_NAME_LENGTH = 50
_LEFT_SIDE_LENGTH = 30  # characters of each item


class Choice(NamedTuple):
    """A row with a bar, which a click anywhere on it chooses."""

    name: str
    figure: str
    pieces: Mapping[str, float]  # of the bar: the length of each color
    click: Mapping[str, str]
    is_chosen: bool = False
    is_person: bool = False
    note: str = ""  # under the name


class Crowd(NamedTuple):
    """Some people, of whom `fans` like the item."""

    who: str  # "Of the 149 viewers who liked Aladdin, 83 liked it."
    fans: int
    total: int
    names: Sequence[str] = ()  # one for each, those who like it first

    def figures(self, size: int) -> list[tuple[bool, str]]:
        """The crowd as `size` figures: whether each likes the item, and its name if it is one person."""
        liking = round(size * self.fans / self.total)
        names = self.names if len(self.names) == size else [""] * size
        return [(place < liking, name) for place, name in enumerate(names)]


def choices(rows: Sequence[Choice], alt: str, keys: Mapping[str, str] | None = None) -> str:
    """Rows with bars, as HTML for `ui.clickable`. `keys` names colors; those in use make a legend."""
    used = {color for row in rows for color, length in row.pieces.items() if length}
    legend = {name: fragments.key_style(color) for color, name in (keys or {}).items() if color in used}
    longest = max(sum(row.pieces.values()) for row in rows) or 1
    return macros.choices(rows, longest, alt, fragments.macros.legend(legend) if len(legend) > 1 else "")


def part_bars(parts: Sequence[Part], chosen: Part, most: int) -> str:
    """The largest parts and a row for the others, so that the shares add up."""
    shown, others = largest(parts, most, keep=chosen.key)
    rows = [
        _choice(part, chosen)._replace(figure=percent(part.share), pieces=_pieces(part)) for part in shown
    ]
    if others:
        rows.append(_the_others(others, percent(sum(part.share for part in others))))
    keys = {
        BLUE: "Learned from everyone",
        SUPPORT: "Support among your neighbors",
        PALE_BLUE: "From a low rating",
        RED: "Counts against it",
    }
    has_weights = any(part.kind == "item" and isinstance(part.row, WeightedRule) for part in shown)
    return choices(rows, "The parts of the score", keys if has_weights else None)


def _choice(part: Part, chosen: Part) -> Choice:
    name = shorten(part.name, _BAR_NAME_LENGTH)
    return Choice(name, "", {}, {"part": part.key}, part.key == chosen.key, is_person=part.kind == "neighbor")


def _the_others(others: Sequence[Part], figure: str) -> Choice:
    """It gets no bar, which would dwarf the single parts."""
    return Choice(f"The other {len(others):,} together", figure, {}, {"more": "1"})


def _pieces(part: Part) -> dict[str, float]:
    """A rule that counts for an item is drawn in its two parts: everyone's weight and the neighbors' support."""
    term = part.row
    if part.kind != "item" or not isinstance(term, WeightedRule) or part.share <= 0:
        return {part.color: abs(part.share)}
    from_neighbors = part.share * min(term.from_neighbors / term.contribution, 1)
    return {part.color: part.share - from_neighbors, SUPPORT: from_neighbors}


def written_sum(why: Explanation, parts: Sequence[Part], chosen: Part, most: int) -> str:
    """The paper's score, term by term. `parts` are those by neighbor, each of which is one term."""
    ratings = why.profile.ratings
    shown, others = largest(parts, most, keep=chosen.key)
    rows = []
    for part in shown:
        term, row = part.row, _choice(part, chosen)
        if isinstance(term, Rule):
            titles = (shortened(ratings.label(like)) for like in in_order(term.antecedents))
            left = " + ".join(shorten(title, _LEFT_SIDE_LENGTH) for title in titles)
            pieces = {GRAY: term.base, BLUE: term.contribution - term.base}
            note = f"{left} → this" if left else "No rule beats its popularity"
            rows.append(row._replace(figure=product(term), pieces=pieces, note=note))
        else:
            rows.append(
                row._replace(figure=_figure(term.contribution), pieces={part.color: abs(term.contribution)})
            )
    if others:
        rows.append(_the_others(others, _figure(sum(part.share for part in others) * whole(why))))
    keys = {GRAY: "How common it is there", BLUE: "What the rule adds"}
    return choices(rows, "The terms of the sum", keys) + macros.total(_figure(why.score))


def product(term: Rule) -> str:
    """As in "0.21 × 9/10 = 0.19": similarity × confidence."""
    return f"{term.similarity:.2f} × {term.count}/{term.antecedent_count} = {_figure(term.contribution)}"


def _figure(value: float) -> str:
    return f"{value:.2f}".replace("-", "−")


def crowds(groups: Sequence[Crowd], *, is_baskets: bool) -> str:
    """Each crowd as figures, with its share in words. All get as many figures as the first, so that they compare."""
    groups = [crowd for crowd in groups if crowd.total]
    if not groups:
        return ""
    size = min(groups[0].total, MOST_FIGURES)
    if groups[0].total > MOST_FIGURES:
        scale = "A figure stands for 1%."
    else:
        scale = "The first group is drawn in full, the second to the same size." if len(groups) > 1 else ""
    drawn = [(crowd.who, percent(crowd.fans, crowd.total), crowd.figures(size)) for crowd in groups]
    return macros.crowds(drawn, "baskets" if is_baskets else "people", scale)
