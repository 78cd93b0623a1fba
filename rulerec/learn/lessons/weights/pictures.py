"""Scores as sums of rules."""

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal, together
from rulerec.learn.lessons.weights.facts import LEAST_WITNESSES, Measure, Weighing, text
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GREEN, ORANGE, PURPLE, RED

_COLORS = GREEN, ORANGE, PURPLE
_MOST_ITEMS = len(_COLORS)


def sums(weighing: Weighing, measure: Measure) -> str:
    """Each item's score, then its rules. Each starts where the last one ended, and a negative one runs back."""
    scores = weighing.scores(measure)
    shown = list(scores)[:_MOST_ITEMS]
    colors = dict(zip(sorted(shown), _COLORS, strict=False))  # by name, so that a new order changes no color
    rows: list[Bar] = []
    heads = []
    for item in shown:
        heads.append(len(rows))
        rows.append(parts.bar(item, scores[item], colors[item] if scores[item] >= 0 else RED))
        start = 0.0
        for rule in weighing.towards(item):
            term = rule.adds(measure)
            figure = rule.fraction if measure == "confidence" else decimal(term)
            span = min(start, start + term), max(start, start + term)
            rows.append(
                Bar(f"from {together(rule.left)}", figure, term, colors[item] if term >= 0 else RED, span)
            )
            start += term
    notes = []
    if any(row.length < 0 for row in rows):
        notes.append(text("negative"))
    if measure == "weight" and any(rule.counts.both < LEAST_WITNESSES for rule in weighing.rules):
        notes.append(text("one_person"))
    if len(scores) > _MOST_ITEMS:
        notes.append(text("best_items", n_shown=_MOST_ITEMS, n_items=len(scores)))
    return parts.chart(f"The sum of {measure}s", rows, at_least=0, heads=heads) + macros.note(" ".join(notes))
