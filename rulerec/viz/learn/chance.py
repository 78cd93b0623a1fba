"""The pictures of lesson 9: strong rules, what chance gives, intervals and checks."""

from collections.abc import Mapping, Sequence

from rulerec.learn.chance import N_SHUFFLES, Check, FalseAlarms, is_strong
from rulerec.learn.pairs import Baskets, Pair, p_text
from rulerec.learn.rare_items import STRONG_LIFT
from rulerec.learn.words import number, percent
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import Bar, macros

_NO_EFFECT = "The tick is a lift of 1."


def lifts(pairs: Sequence[Pair]) -> str:
    rows = [
        Bar(str(pair), [("orange" if is_strong(pair) else "gray", pair.lift)], number(pair.lift), 1)
        for pair in pairs
        if pair.lift
    ]
    longest = max([STRONG_LIFT, *(pair.lift or 0 for pair in pairs)])
    return macros.title("The highest lifts") + parts.bars(rows, longest) + macros.note(_NO_EFFECT)


def chances(pair: Pair) -> str:
    """How often a shuffle gives each count. The bars that add up to the p-value are lit."""
    rows = [
        Bar(
            f"{shared} shared" + " ★" * (shared >= pair.both),
            [("orange" if shared >= pair.both else "gray", chance)],
            f"{number(100 * chance, 1)}%",
        )
        for shared, chance in pair.chances.items()
    ]
    title = f"Of all possible shuffles, how many baskets {pair.left} and {pair.right} share"
    legend = parts.legend(orange_solid="★ as many as in the table, or more: together, the p-value")
    return macros.title(title) + parts.bars(rows, max(pair.chances.values())) + legend


def corrected(pairs: Sequence[Pair], baskets: Baskets) -> str:
    def marked(p: float) -> str:
        return f"{p_text(p)} {'✓' if p <= SIGNIFICANCE else '✗'}"

    rows = [
        (
            "green" if baskets.corrected(pair) <= SIGNIFICANCE else "",
            [str(pair), number(pair.lift or 0), marked(pair.p), marked(baskets.corrected(pair))],
        )
        for pair in pairs
    ]
    table = macros.table(["Rule", "Lift", "p", f"p × {baskets.n_pairs} pairs"], rows)
    return table + macros.note(f"✓ is {SIGNIFICANCE} or less. Only a rule with two is called real.")


def false_alarms(alarms: FalseAlarms) -> str:
    shares = {"Plain test": alarms.plain / N_SHUFFLES, "Corrected": alarms.corrected / N_SHUFFLES}
    rows = [Bar(name, [("red", share)], percent(share), SIGNIFICANCE) for name, share in shares.items()]
    note = f"The tick is the {percent(SIGNIFICANCE)} that the test promises."
    return (
        macros.title("Shuffles with a false rule")
        + parts.bars(rows, max(0.25, *shares.values()))
        + macros.note(note)
    )


def intervals(pairs: Sequence[Pair], choice: str, picked: Pair) -> str:
    """Each interval as a floating bar, the highest lower bound first."""
    rows = []
    for pair in sorted(pairs, key=lambda pair: -pair.lift_bounds[0]):
        low, high = pair.lift_bounds
        bar = [("clear", low), ("green" if low > 1 else "gray", high - low)]
        text = f"{number(low, 1)} to {number(high, 1)}"
        rows.append(Bar(str(pair), bar, text, 1, ["set", choice, str(pair)], pair == picked))
    longest = max([1.0, *(pair.lift_bounds[1] for pair in pairs)])
    return (
        macros.title("95% intervals for the lift")
        + parts.bars(rows, longest)
        + macros.note(f"{_NO_EFFECT} Click a rule.")
    )


def checks(found: Sequence[Check]) -> str:
    rows = [
        (
            "green" if check.holds else "",
            [
                str(check.found),
                f"{check.found.both} of {check.found.with_left}",
                f"{check.unseen.both} of {check.unseen.with_left} {'✓' if check.holds else '✗'}",
            ],
        )
        for check in found
    ]
    return macros.table(["Rule", "Found", "Unseen"], rows, tight=True) + macros.note(
        "✓ passes the test again."
    )


def lifts_by_size(groups: Mapping[str, Pair]) -> str:
    rows = [
        Bar(
            name,
            [("gray" if place else "orange", pair.lift or 0)],
            "none" if pair.lift is None else number(pair.lift),
            1,
        )
        for place, (name, pair) in enumerate(groups.items())
    ]
    longest = max([1.0, *(pair.lift or 0 for pair in groups.values())])
    return (
        macros.title(f"The lift of {next(iter(groups.values()))}")
        + parts.bars(rows, longest)
        + macros.note(_NO_EFFECT)
    )
