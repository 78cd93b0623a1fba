"""Hits, and the results of the two experiments."""

from collections.abc import Mapping, Sequence

from rulerec.core.wording import people, percent
from rulerec.learn.attack import Attack, Reach
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.lessons.trust.facts import Judged
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, ORANGE, RED

_PROTOCOL_NAMES = {"paper": "Order the hidden items (the paper)", "ranking": "Search all unrated items"}


def hits(judged: Judged) -> str:
    def tagged(items: Sequence[str], miss: str) -> list[tuple[str, str]]:
        return [(f"{item} ✓", "green") if item in judged.hits else (item, miss) for item in items]

    return macros.across(
        [
            [macros.tags("Recommended by global rules", tagged(judged.recommended, "orange"))],
            [macros.tags("Hidden likes", tagged(judged.hidden_likes, "blue"))],
        ]
    )


def protocols(results: Mapping[str, Mapping[str, float]]) -> str:
    """`results` holds each method's F1 by protocol."""
    charts = []
    for protocol, title in _PROTOCOL_NAMES.items():
        f1s = {method: f1[protocol] for method, f1 in results.items()}
        best = max(f1s.values())
        rows = [Bar(method, decimal(f1), f1, ORANGE if f1 == best else GRAY) for method, f1 in f1s.items()]
        charts.append(macros.across([[macros.title(f"{title}: F1"), parts.bars(rows)]]))
    return "".join(charts)


def pushed(attack: Attack, reached: Mapping[str, Reach]) -> str:
    rows = [
        Bar(
            method,
            f"{percent(before)} → {percent(after)}",
            after,
            RED if after > before else GRAY,
            tick=before,
        )
        for method, (before, after) in reached.items()
    ]
    title = f"Real people with the item in their top {attack.n}, before and after"
    note = f"Measured on {people(len(attack.users))} with no rating of it. The tick marks the share before."
    return macros.title(title) + parts.bars(rows) + macros.note(note)
