"""Pictures of one score: its parts as bars, the people behind a part, and the flow."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from rulerec.core.wording import percent
from rulerec.explain.explanation import Explanation
from rulerec.viz.fragments import TEMPLATES
from rulerec.viz.joins import End, Line, joined, with_heading
from rulerec.viz.parts import Part, largest, parts_by_item, parts_by_rule, whole
from rulerec.viz.theme import GRAY, ORANGE, RED, shorten

macros: Any = TEMPLATES.get_template("why.html").module

MOST_FIGURES = 100

_BAR_NAME_LENGTH = 50
_FLOW_NAME_LENGTH = 44
_FLOW_LABELS = 7
_FLOW_PIXELS = 140  # for all ribbons together


class Choice(NamedTuple):
    """A row with a bar, which a click anywhere on it chooses."""

    name: str
    figure: str
    size: float
    color: str
    click: Mapping[str, str]
    is_chosen: bool = False
    is_person: bool = False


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


def choices(rows: Sequence[Choice], alt: str) -> str:
    """Rows with bars, as HTML for `ui.clickable`."""
    return macros.choices(rows, max(row.size for row in rows) or 1, alt)


def part_bars(parts: Sequence[Part], chosen: Part, most: int) -> str:
    """The largest parts and a row for the others, so that the shares add up."""
    shown, others = largest(parts, most, keep=chosen.key)
    rows = [
        Choice(
            shorten(part.name, _BAR_NAME_LENGTH),
            percent(part.share),
            abs(part.share),
            part.color,
            {"part": part.key},
            is_chosen=part.key == chosen.key,
            is_person=part.kind == "neighbor",
        )
        for part in shown
    ]
    if others:
        # It gets no bar, which would dwarf the single parts.
        rest = percent(sum(part.share for part in others))
        rows.append(Choice(f"The other {len(others):,} together", rest, 0, GRAY, {"more": "1"}))
    return choices(rows, "The parts of the score")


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


def flow(why: Explanation) -> str:
    """From likes and popularity, through the rules, to the item. A ribbon is as thick as its share."""
    source_of, sources = _flow_ends(parts_by_item(why), "s", "item")
    rule_of, rules = _flow_ends(parts_by_rule(why), "r", "rule")
    item = End("item", shorten(why.title, 30), ORANGE, why.reason)
    flows, total = why.flows(), whole(why)

    # Where each like has a rule of its own, a column of rules would only repeat the likes.
    has_rule_column = flows["rule"].duplicated().any() or flows["source"].duplicated().any()
    shares: dict[tuple[str, str], float] = defaultdict(float)
    for source, rule, contribution in flows[["source", "rule", "contribution"]].itertuples(index=False):
        stops = [source_of[source], *([rule_of[rule]] if has_rule_column else []), item]
        for start, end in pairwise(stops):
            shares[start.key, end.key] += contribution / total

    ends = {end.key: end for end in [*sources, *rules, item]}
    arriving = sum(abs(share) for (_, end), share in shares.items() if end == item.key)
    lines = [
        Line(
            start,
            end,
            abs(share) * _FLOW_PIXELS / (arriving or 1),
            RED if share < 0 else ends[start].color,
            f"{ends[start].label} → {ends[end].label}: {percent(share)}.",
        )
        for (start, end), share in shares.items()
    ]
    columns = [with_heading("Owed to", sources), with_heading("Item", [item])]
    if has_rule_column:
        columns.insert(1, with_heading("Through the rule", rules))
    against = " Red counts against it." if any(share < 0 for share in shares.values()) else ""
    caption = f"A ribbon is as thick as its share.{against} The other views list the same shares."
    return joined(columns, lines, caption=caption)


def _flow_ends(parts: Sequence[Part], prefix: str, view: str) -> tuple[dict[str, End], list[End]]:
    """A column of the flow: the end that each part goes to, by its name in `Explanation.flows`, and the ends."""
    shown, others = largest(parts, _FLOW_LABELS)
    end_of = {}
    for place, part in enumerate(shown):
        name = part.name if view == "item" else part.label
        tip = f"{part.name}: {percent(part.share)}."
        click = {"why_view": view, "part": part.key}
        end_of[name] = End(
            f"{prefix}{place}",
            shorten(name, _FLOW_NAME_LENGTH),
            part.color,
            tip,
            click,
            figure=percent(part.share),
        )
    ends = list(end_of.values())
    if others:
        label = f"The other {len(others):,} {'parts' if view == 'item' else 'rules'}"
        figure = percent(sum(part.share for part in others))
        ends.append(End(f"{prefix}-others", label, GRAY, f"{label} together: {figure}.", figure=figure))
        end_of |= {part.name if view == "item" else part.label: ends[-1] for part in others}
    return end_of, ends
