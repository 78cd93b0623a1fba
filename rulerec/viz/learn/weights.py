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
    shown = list(scores)[:_MOST_ITEMS]
    tones = dict(zip(sorted(shown), _TONES, strict=False))  # by name, so that a new order changes no color
    rows = []
    for item in shown:
        rows.append(Bar(item, [(tones[item], max(scores[item], 0))], number(scores[item]), heads_group=True))
        start = 0.0
        for rule in weighing.towards(item):
            length = max(measure(rule), 0)
            bar = [("clear", start), (f"{tones[item]} pale", length)]
            rows.append(Bar(f"from {rule.left}", bar, number(measure(rule))))
            start += length
    more = macros.note(f"The best {_MOST_ITEMS} of {len(scores)} items.") if len(scores) > _MOST_ITEMS else ""
    return macros.title(title) + macros.across([[parts.bars(rows, at_least=0)]]) + more


def firing(weighing: Weighing) -> str:
    rows = [
        (
            "green" if rule.fires else "",
            [str(rule), number(rule.weight), str(len(rule.witnesses)), "✓" if rule.fires else "✗"],
        )
        for rule in weighing.rules
    ]
    return macros.table(["Rule", "Weight", "Witnesses", "Fires"], rows, tight=True)
