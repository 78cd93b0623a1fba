"""Compare by: which items and pairs differ between two groups of everyone's baskets.

The link's `compare` is how they are split, and `compare_value` what the first group has.
"""

import json
import re
from typing import NamedTuple

import streamlit as st

from rulerec.core.wording import capitalized
from rulerec.discover.sides import DATE, ways_to_compare
from rulerec.ui.app import link
from rulerec.ui.common import code, downloads, widgets
from rulerec.ui.common.search_box import Option, search_box
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.viz.rules import contrast

_DAY = re.compile(r"\d{4}-\d\d-\d\d")


class Comparison(NamedTuple):
    """The arguments of `rr.sides`."""

    by: str
    values: list[str]

    @property
    def title(self) -> str:
        """As the box shows it."""
        values = ", ".join(self.values)
        if self.by == DATE:
            return f"Before and after {values}"
        return values if self.by == "weekend" else f"{capitalized(self.by)}: {values}"


def choose(chosen: Chosen) -> Comparison | None:
    """Draw the choice of a comparison. Only everyone's baskets can be compared."""
    link.tie("compare", to="owner")
    link.tie("compare_value", to="compare")
    ways = ways_to_compare(chosen.visit.ratings) if chosen.scope == "everyone" else None
    if not ways:
        return None
    by = link.choice("compare", ways, None)
    current = None if by is None else Comparison(by, link.texts("compare_value") or ways[by][:1])
    _draw_box(ways, current)
    return current


def _draw_box(ways: dict[str, list[str]], current: Comparison | None) -> None:
    """One box for every way to split the data. Any date can be typed, and several values with commas."""

    def options(comparisons: list[Comparison]) -> list[Option]:
        return [Option(json.dumps(comparison), comparison.title) for comparison in comparisons]

    # Ways with few values come first, so that no long column hides them.
    everything = [
        Comparison(by, [value]) for by in sorted(ways, key=lambda by: len(ways[by])) for value in ways[by]
    ]

    def find(query: str) -> list[Option]:
        if DATE in ways and _DAY.fullmatch(query):
            return options([Comparison(DATE, [query])])
        found = [one for one in everything if query.casefold() in one.title.casefold()]
        parts = [part.strip().casefold() for part in query.split(",") if part.strip()]
        for by, values in ways.items():
            named = [value for value in values if value.casefold().startswith(tuple(parts))]
            if len(named) >= len(parts) > 1:
                found.append(Comparison(by, named))
        return options(found)

    def pick(option: str) -> None:
        by, values = json.loads(option)
        link.put(compare=by, compare_value=values)

    search_box(
        "Compare by",
        key="compare_by",
        value=current.title if current else "",
        hint="Nothing",
        suggestions=options(everything),
        about_suggestions="Each is set against the rest. You can type several, or a date such as 2024-11-01.",
        find=find,
        on_pick=pick,
    )


def show(chosen: Chosen, comparison: Comparison) -> None:
    """A sentence, a picture of the surest differences, and a table of all."""
    ratings = chosen.ratings
    found = ratings.derived.get(
        ("contrast", repr(comparison)), lambda: contrast.Contrast.of(ratings, *comparison)
    )
    widgets.text(found.summary)
    if len(found.differences):
        widgets.html(found.picture())
        _table(found)
    downloads.table_menu("contrast", lambda: found.table)
    code.show_lines(
        *chosen.data_setup,
        f"sides = rr.sides(ratings, {comparison.by!r}, {comparison.values!r})",
        "result = rr.contrast(sides.a, sides.b)",
    )


def _table(found: contrast.Contrast) -> None:
    rows, (name_a, name_b) = found.differences, found.names
    shown = rows[["titles", "share_a", "share_b", "excess_a", "excess_b", "verdict"]].dropna(
        axis=1, how="all"
    )
    shown.insert(1, "higher_in", rows["higher_in"].map({"a": name_a, "b": name_b}))
    number = st.column_config.NumberColumn
    columns = {
        "titles": f"{capitalized(found.words.item)} or pair",
        "higher_in": "Higher in",
        "share_a": number(name_a, format="percent"),
        "share_b": number(name_b, format="percent"),
        "excess_a": number(f"× chance, {name_a}", format="%.1f"),
        "excess_b": number(f"× chance, {name_b}", format="%.1f"),
        "verdict": "Verdict",
    }
    widgets.table(shown, "All that differs between the two groups, the surest first", column_config=columns)
