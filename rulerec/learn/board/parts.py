"""The pieces that every lesson draws with: the table, bars, graphs and formulas. Jinja escapes every value."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2

from rulerec.learn.formulas import Formula, Rule, decimal, together
from rulerec.learn.grid import Cell, Grid
from rulerec.mining.trace import Candidate, Itemset
from rulerec.viz import fragments, theme
from rulerec.viz.fragments import Bar

_ASSETS = Path(__file__).parent
STYLE = (_ASSETS / "board.css").read_text(encoding="utf-8")
_TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(_ASSETS), autoescape=True, auto_reload=False)
macros: Any = _TEMPLATES.get_template("board.html").module

_TAGS_SHOWN = 24
_SIGNS = {"like": "✓", "dislike": "✗", "rated": ""}


def matrix(
    grid: Grid,
    *groups: tuple[Collection[str], str, str],
    items: Mapping[str, str] | None = None,
    remarks: Mapping[str, str] | None = None,
    marked: Collection[Cell] = (),
    judged: bool = True,
    focus: bool = False,
    editable: bool = True,
    only: str = "",
) -> str:
    """A group is some people, the tone of their rows and a remark beside them. The last that holds someone counts.

    `items` light up in the given tones; with `focus`, the other items fade.
    Unless `judged`, a rating is shown without saying whether it is a like. `only` shows one person's row.
    """
    rows = {user: tone for users, tone, _ in groups for user in users}
    if any(remark for _, _, remark in groups):  # even for nobody, so that an edit does not resize the table
        remarks = {
            **(remarks or {}),
            **{user: remark for users, _, remark in groups for user in users if remark},
        }
    stars = grid.has_stars

    def cell(user: str, item: str) -> tuple[str, str, str, str]:
        """Its text, the sign beside that, its classes, and all of it in words."""
        value = grid.values.get((user, item))
        mark = " marked" if (user, item) in marked else ""
        if value is None:
            return "·", "", mark, f"unknown{mark}"
        kind = "rated" if not judged else "like" if item in grid.baskets[user] else "dislike"
        look = f"{kind}{mark}" + (" aside" if focus and item not in (items or ()) else "")
        if stars or not judged:
            return f"{value:g}", _SIGNS[kind], look, f"{value:g} {kind}{mark}"
        return _SIGNS[kind], "", look, f"{kind}{mark}"

    cells = {(user, item): cell(user, item) for user in grid.users for item in grid.items}
    return macros.matrix(grid, cells, rows, items or {}, remarks, editable, only)


def sides(rule: Rule) -> dict[str, str]:
    """The tones of a rule's items, for `matrix`."""
    return dict.fromkeys(rule.left, "blue") | {rule.right: "orange"}


def bar(name: str, value: float, color: str, tick: float | None = None) -> Bar:
    """A bar that is labelled with its own length."""
    return Bar(name, f"{value:,}" if isinstance(value, int) else decimal(value), value, color, tick=tick)


def bars(
    rows: Sequence[Bar],
    at_least: float = 1.0,
    *,
    choice: str = "",
    picked: str = "",
    heads: Collection[int] = (),
) -> str:
    """Bars in large type, scaled so that the longest, or `at_least`, fills the width. One with an interval floats.

    With a `choice`, a click sets it to the bar's name. `heads` are the rows that stand above their parts.
    """
    spans = [row.interval or sorted([0, row.length]) for row in rows]
    ends = [0, at_least, *(end for span in spans for end in span), *(row.tick or 0 for row in rows)]
    low, width = min(ends), max(ends) - min(ends) or 1

    def across(value: float) -> float:
        return round(100 * (value - low) / width, 1)

    return macros.bars(zip(rows, spans, strict=True), across, choice, picked, heads)


def chart(title: str, rows: Sequence[Bar], **options: Any) -> str:
    """Bars under a title, set close, so that several charts fit on a page. `options` are those of `bars`."""
    return macros.across([macros.title(title) + bars(rows, **options)])


def against_minimums(items: Iterable[Candidate], n_baskets: int, choice: str = "", picked: str = "") -> str:
    """Each item's count as a bar, and its minimum as a tick. The most common come first."""
    rows = []
    for item in items:
        count, color = item.count or 0, theme.BLUE if item.outcome == "frequent" else theme.GRAY
        figure = f"{count}, needs {item.threshold}"
        rows.append(Bar(together(item.itemset), figure, count, color, tick=item.threshold))
    return bars(sorted(rows, key=lambda row: -row.length), n_baskets, choice=choice, picked=picked)


def itemsets(label: str, counts: Mapping[Itemset, int]) -> str:
    """Itemsets with their counts, as small tags."""
    tags = [(f"{together(itemset)} ({count})", "small green") for itemset, count in counts.items()]
    if len(tags) > _TAGS_SHOWN:
        label += f": the last {_TAGS_SHOWN} of {len(tags)}"
    return macros.tags(label, tags[-_TAGS_SHOWN:])


def baskets(label: str, held: Mapping[str, Sequence[str]], lit: Collection[str | None], tone: str) -> str:
    """Everyone's basket in a line of small tags. Those of the people in `lit` stand out."""
    tags = [
        (", ".join(items) or "empty", f"small {tone} counted" if user in lit else "small plain")
        for user, items in held.items()
    ]
    return macros.tags("", tags, label)


def formulas(*shown: Formula | None) -> str:
    return "".join(macros.formula(formula) for formula in shown if formula)


def unbroken(sentence: str) -> str:
    """Keeps an itemset, a rule, or a name and its count, on one line."""
    return re.sub(
        r" [+⇒] |\bp = | \(\d[^)]*\)", lambda tie: tie[0].replace(" ", "\N{NO-BREAK SPACE}"), sentence
    )


def legend(**keys: str) -> str:
    """Each key is a tone, then "_dashed" or "_hollow" for an outline alone, or "_solid" for a bar."""
    styles = {}
    for key, name in keys.items():
        tone, _, form = key.partition("_")
        fill = {"": 0.26, "solid": 1}.get(form, 0)
        border = "2px dashed" if form == "dashed" else "2px solid"
        styles[name] = fragments.key_style(getattr(theme, tone.upper()), fill=fill, border=border)
    return fragments.macros.legend(styles)
