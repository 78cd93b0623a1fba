"""The pictures of lesson 10: scores as stacks of rules, and the rules that fire."""

from rulerec.learn.weights import Measure, Weighing
from rulerec.learn.words import number
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import Bar, macros

_TONES = "green", "orange", "purple"
_MOST_ITEMS = len(_TONES)


def stacks(weighing: Weighing, title: str, measure: Measure) -> str:
    """Each item's score, then the rules that it is the sum of."""
    scores = weighing.scores(measure)
    rows = []
    shown = list(scores)[:_MOST_ITEMS]
    for item in shown:
        tone = _TONES[
            sorted(shown).index(item)
        ]  # by name, so that an item keeps its color when the order turns
        rows.append(Bar(item, [(tone, max(scores[item], 0))], number(scores[item]), heads_group=True))
        start = 0.0
        for rule in weighing.towards(item):
            length = max(measure(rule), 0)
            rows.append(
                Bar(f"from {rule.left}", [("clear", start), (f"{tone} pale", length)], number(measure(rule)))
            )
            start += length
    longest = max(sum(length for _, length in row.parts) for row in rows)
    more = macros.note(f"The best {_MOST_ITEMS} of {len(scores)} items.") if len(scores) > _MOST_ITEMS else ""
    return macros.title(title) + macros.across([[parts.bars(rows, longest)]]) + more


def firing(weighing: Weighing) -> str:
    rows = [
        (
            "green" if rule.fires else "",
            [str(rule), number(rule.weight), str(len(rule.witnesses)), "✓" if rule.fires else "✗"],
        )
        for rule in weighing.rules
    ]
    return macros.table(["Rule", "Weight", "Witnesses", "Fires"], rows, tight=True)
