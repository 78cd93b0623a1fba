"""Scores as sums of rules, and the rules that fire."""

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.lessons.weights.facts import LEAST_WITNESSES, Measure, Weighing
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GREEN, ORANGE, PURPLE, RED

_COLORS = GREEN, ORANGE, PURPLE
_MOST_ITEMS = len(_COLORS)


def likes_kept(weighing: Weighing) -> str:
    """The table, in which the columns that are left out fade."""
    grid, user = weighing.grid, weighing.user
    items = dict.fromkeys(grid.unknown(user), "orange") | dict.fromkeys(weighing.likes, "blue")
    return parts.matrix(grid, rows={user: "blue"}, items=items, remarks={user: "you"}, focus=True)


def sums(weighing: Weighing, measure: Measure) -> str:
    """Each item's score, then its rules. Each starts where the last one ended, and a negative one runs back."""
    scores = weighing.scores(measure)
    shown = list(scores)[:_MOST_ITEMS]
    colors = dict(zip(sorted(shown), _COLORS, strict=False))  # by name, so that a new order changes no color
    rows: list[Bar] = []
    heads = []
    for item in shown:
        heads.append(len(rows))
        rows.append(
            Bar(item, decimal(scores[item]), scores[item], colors[item] if scores[item] >= 0 else RED)
        )
        start = 0.0
        for rule in weighing.towards(item):
            term = getattr(rule, measure)
            figure = f"{rule.both}/{rule.with_left}" if measure == "confidence" else decimal(term)
            span = min(start, start + term), max(start, start + term)
            rows.append(Bar(f"from {rule.left}", figure, term, colors[item] if term >= 0 else RED, span))
            start += term
    notes = []
    if any(row.length < 0 for row in rows):
        notes.append("A red bar is negative: given your other likes, that one speaks against the item.")
    if measure == "weight" and any(rule.both < LEAST_WITNESSES for rule in weighing.rules):
        notes.append("A rule that only one person bears out gets no weight.")
    if len(scores) > _MOST_ITEMS:
        notes.append(f"These are the best {_MOST_ITEMS} of {len(scores)} items.")
    chart = macros.across([[parts.bars(rows, at_least=0, heads=heads)]])
    return macros.title(f"The sum of {measure}s") + chart + macros.note(" ".join(notes))


def neighbors(weighing: Weighing) -> str:
    rows = dict.fromkeys(weighing.neighbors, "green") | {weighing.user: "blue"}
    remarks = dict.fromkeys(weighing.neighbors, "neighbor") | {weighing.user: "you"}
    return parts.matrix(weighing.grid, rows=rows, remarks=remarks)


def firing(weighing: Weighing) -> str:
    rows = []
    for rule in weighing.rules:
        witnesses = f"{len(rule.witnesses)} {'✓' if rule.fires else '✗'}"
        from_neighbors = decimal(rule.from_neighbors) if rule.fires else "–"
        cells = [
            parts.unbroken(str(rule)),
            witnesses,
            decimal(rule.weight),
            from_neighbors,
            decimal(rule.contribution),
        ]
        rows.append(("green" if rule.fires else "", cells))
    return macros.table(["Rule", "Witnesses", "Weight", "Neighbors’ part", "Adds"], rows, tight=True)
