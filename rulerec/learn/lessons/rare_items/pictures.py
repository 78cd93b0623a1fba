"""Each item against its minimum, and the pairs that are kept."""

from collections.abc import Sequence

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import together
from rulerec.learn.lessons.rare_items.facts import STRONG_LIFT, Thresholds

_STRONG = f"A strong pair has a lift of {STRONG_LIFT} or more."


def minimums_and_pairs(way: Thresholds, choice: str, picked: str) -> str:
    """With a `choice`, a click picks an item."""
    note = "A bar is an item’s count of baskets, and the tick is its minimum."
    return (
        macros.note(f"{note} Click an item for its formula." if choice else note)
        + _minimums(way, choice, picked)
        + _kept_pairs(way, f"Pairs kept, each a rule in both directions. {_STRONG}")
    )


def side_by_side(ways: Sequence[Thresholds]) -> str:
    columns = [[macros.title(f"{way.name}: {way.tally}"), _minimums(way), _kept_pairs(way)] for way in ways]
    return macros.across(columns) + macros.note(_STRONG)


def _minimums(way: Thresholds, choice: str = "", picked: str = "") -> str:
    return parts.against_minimums(way.singles.values(), len(way.grid.users), choice, picked)


def _kept_pairs(way: Thresholds, label: str = "") -> str:
    tags = [
        (f"{together(pair)} (strong)", "green") if way.is_strong(pair) else (together(pair), "plain")
        for pair in way.kept
    ]
    return macros.tags(label, tags)
