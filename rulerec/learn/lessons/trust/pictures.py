"""Hits, and the results of the two experiments."""

from collections.abc import Mapping, Sequence

from rulerec.core.wording import people, percent
from rulerec.learn.attack import Attack, Reach
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.lessons.trust.facts import Judged
from rulerec.learn.trust import PROTOCOL_NAMES
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, ORANGE, RED

_PENDING = "…"


def hits(judged: Judged) -> str:
    def tagged(items: Sequence[str], miss: str) -> list[tuple[str, str]]:
        return [(f"{item} ✓", "green") if item in judged.hits else (item, miss) for item in items]

    return macros.across(
        [
            [macros.tags("Recommended by global rules", tagged(judged.recommended, "orange"))],
            [macros.tags("Hidden likes", tagged(judged.hidden_likes, "blue"))],
        ]
    )


def protocols(results: Mapping[str, Mapping[str, float] | None]) -> str:
    """None stands for a method that is still being measured."""

    def chart(protocol: str, title: str) -> str:
        f1s = {method: f1[protocol] for method, f1 in results.items() if f1}
        best = max(f1s.values()) if len(f1s) == len(results) else 0
        rows = {method: Bar(method, _PENDING, 0, GRAY) for method in results}
        for method, f1 in f1s.items():
            rows[method] = Bar(method, decimal(f1), f1, ORANGE if f1 == best > 0 else GRAY)
        return macros.across([[macros.title(f"{title}: F1"), parts.bars(list(rows.values()))]])

    return "".join(chart(*named) for named in PROTOCOL_NAMES.items())


def pushed(attack: Attack, reached: Mapping[str, Reach | None]) -> str:
    """None stands for a method that is still being measured."""

    def bar(method: str, before: float, after: float) -> Bar:
        color = RED if after > before else GRAY
        return Bar(method, f"{percent(before)} → {percent(after)}", after, color, tick=before)

    rows = [
        bar(method, *reach) if reach else Bar(method, _PENDING, 0, GRAY) for method, reach in reached.items()
    ]
    title = f"Real people with the item in their top {attack.n}, before and after"
    note = f"Measured on {people(len(attack.users))} with no rating of it. The tick marks the share before."
    return macros.title(title) + parts.bars(rows) + macros.note(note)
