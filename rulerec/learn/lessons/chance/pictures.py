"""The pictures of lesson 9: strong rules, what chance gives, intervals and checks."""

from collections.abc import Mapping, Sequence

from rulerec.core.wording import percent
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.lessons.chance.facts import N_SHUFFLES, Check, FalseAlarms, interval_text
from rulerec.learn.lessons.chance.pairs import STRONG_LIFT, Pair, p_text
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN, ORANGE, RED

_NO_EFFECT = "The tick is a lift of 1."


def lifts(pairs: Sequence[Pair]) -> str:
    rows = [
        Bar(str(pair), decimal(pair.lift), pair.lift, ORANGE if pair.is_strong else GRAY, tick=1)
        for pair in pairs
    ]
    return macros.title("The highest lifts") + parts.bars(rows, STRONG_LIFT) + macros.note(_NO_EFFECT)


def chances(pair: Pair) -> str:
    """How often a shuffle gives each count. The bars that add up to the p-value are lit."""
    rows = []
    for shared, chance in pair.chances.items():
        mark, tone = (" ★", ORANGE) if shared >= pair.both else ("", GRAY)
        rows.append(Bar(f"{shared} shared{mark}", percent(chance), chance, tone))
    title = f"Baskets that {pair.left} and {pair.right} share, over all possible shuffles"
    legend = parts.legend(orange_solid="★ as many as in the table, or more: together, the p-value")
    return macros.title(title) + parts.bars(rows, at_least=0) + legend


def corrected(pairs: Sequence[Pair], n_pairs: int) -> str:
    def marked(p: float) -> str:
        return f"{p_text(p)} {'✓' if p <= SIGNIFICANCE else '✗'}"

    rows = []
    for pair in pairs:
        cells = [str(pair), decimal(pair.lift), marked(pair.p), marked(pair.corrected_p(n_pairs))]
        rows.append(("green" if pair.is_real(n_pairs) else "", cells))
    table = macros.table(["Rule", "Lift", "p", f"p × {n_pairs} pairs"], rows)
    return table + macros.note(f"✓ is {SIGNIFICANCE} or less. A rule with ✓ in the last column is real.")


def false_alarms(alarms: FalseAlarms) -> str:
    shares = {"Plain test": alarms.plain / N_SHUFFLES, "Corrected": alarms.corrected / N_SHUFFLES}
    rows = [Bar(name, percent(share), share, RED, tick=SIGNIFICANCE) for name, share in shares.items()]
    note = f"The tick is the {percent(SIGNIFICANCE)} that the test promises."
    return macros.title("Shuffles with a false rule") + parts.bars(rows, 0.25) + macros.note(note)


def intervals(pairs: Sequence[Pair], n_pairs: int, choice: str, picked: Pair) -> str:
    """Each interval as a floating bar. Real rules come first, and each kind by its lower bound."""
    rows = []
    for pair in sorted(pairs, key=lambda pair: (not pair.is_real(n_pairs), -pair.lift_bounds[0])):
        low, high = pair.lift_bounds
        mark, tone = (" ✓", GREEN) if pair.is_real(n_pairs) else ("", GRAY)
        rows.append(Bar(str(pair), interval_text(pair) + mark, pair.lift, tone, (low, high), tick=1))
    note = f"{_NO_EFFECT} ✓ is a real rule. Click a rule."
    return (
        macros.title("95% intervals for the lift")
        + parts.bars(rows, choice=choice, picked=str(picked))
        + macros.note(note)
    )


def checks(found: Sequence[Check]) -> str:
    rows = []
    for check in found:
        seen, unseen = (f"{pair.both} of {pair.with_left}" for pair in check)
        mark, tone = ("✓", "green") if check.holds else ("✗", "")
        rows.append((tone, [str(check.found), seen, f"{unseen} {mark}"]))
    note = "Orders with both sides, of those with the left side. ✓ passes the test again."
    return macros.table(["Rule", "Found", "Unseen"], rows, tight=True) + macros.note(note)


def lifts_by_size(groups: Mapping[str, Pair]) -> str:
    """The first group is that of all baskets."""
    overall = next(iter(groups.values()))
    rows = []
    for name, pair in groups.items():
        if pair.has_lift:
            tone = ORANGE if pair is overall else GRAY
            rows.append(Bar(name, decimal(pair.lift), pair.lift, tone, tick=1))
        else:
            rows.append(Bar(name, "none", 0, GRAY, tick=1))
    return macros.title(f"The lift of {overall}") + parts.bars(rows) + macros.note(_NO_EFFECT)
