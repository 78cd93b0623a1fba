"""A rule by the size of its baskets, what chance gives, the verdicts, and the checks on unseen orders."""

from collections.abc import Mapping, Sequence

from rulerec.core.wording import percent
from rulerec.discover.chance import ALONE_P_VALUE, CLEAR_EXCESS
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.chance import facts
from rulerec.learn.lessons.chance.baskets import TestedRule
from rulerec.mining.rule_counts import RuleCounts
from rulerec.mining.significance import SIGNIFICANCE
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN, ORANGE, RED


def in_table(grid: Grid, rule: TestedRule | None, *, editable: bool = True) -> str:
    """The table with each basket's size, and those that hold the rule lit."""
    items = {rule.left: "blue", rule.right: "orange"} if rule else {}
    rows = dict.fromkeys(grid.holders(items), "green") if rule else {}
    sizes = {user: f"size {len(basket)}" for user, basket in grid.baskets.items()}
    return parts.matrix(grid, rows=rows, items=items, remarks=sizes, editable=editable)


def by_size(rule: TestedRule, groups: Mapping[str, RuleCounts]) -> str:
    rows = [
        (
            "",
            [
                sizes,
                *(f"{n:,}" for n in (group.size, group.left, group.right, group.both)),
                decimal(group.expected, 1),
            ],
        )
        for sizes, group in groups.items()
    ]
    table = macros.table(["Size", "Baskets", rule.left, rule.right, "Both", "By chance"], rows, tight=True)
    return table + macros.note(
        f"By chance is about {rule.left} × {rule.right} ÷ baskets. It is less in a small basket, "
        "where one item leaves little room for another."
    )


def lifts(rules: Sequence[TestedRule]) -> str:
    rows = [Bar(str(rule), decimal(rule.counts.lift), rule.counts.lift, ORANGE, tick=1) for rule in rules]
    return macros.title("The highest lifts") + parts.bars(rows) + macros.note("The tick is a lift of 1.")


def chances(rule: TestedRule) -> str:
    """How often chance gives each count. The bars that add up to the p-value are lit."""
    rows = []
    for shared, chance in facts.chances(rule.counts).items():
        mark, color = (" ★", ORANGE) if shared >= rule.counts.both else ("", GRAY)
        rows.append(Bar(f"{shared} of {rule.counts.left}{mark}", percent(chance), chance, color))
    title = f"How many of the baskets with {rule.left} hold {rule.right} by chance"
    legend = parts.legend(orange_solid="★ as many as in the table, or more: together, the p-value")
    return macros.title(title) + parts.bars(rows, at_least=0) + legend


def verdicts(rules: Sequence[TestedRule]) -> str:
    rows = []
    for rule in rules:
        figures = decimal(rule.counts.lift), facts.p_text(rule.p), facts.p_text(rule.p_adjusted)
        rows.append(("green" if rule.counts.holds else "", [str(rule), *figures, rule.counts.verdict]))
    return macros.table(["Rule", "Lift", "p", "Corrected p", "Verdict"], rows) + macros.note(
        f"Solid: a corrected p of {SIGNIFICANCE} or less. Likely: not solid, but with p at most {ALONE_P_VALUE}, "
        f"and at least {CLEAR_EXCESS} times the count by chance."
    )


def false_rules(n_passing: Mapping[str, int]) -> str:
    rows = [Bar(bar, f"{count:,}", count, RED) for bar, count in n_passing.items()]
    return macros.title("False rules in the swapped orders") + parts.bars(rows)


def intervals(rules: Sequence[TestedRule], choice: str, picked: TestedRule) -> str:
    rows = []
    for rule in rules:
        low, excess = rule.excess_low, rule.counts.excess
        color, verdict = (GREEN, f", {rule.counts.verdict}") if rule.counts.holds else (GRAY, "")
        rows.append(Bar(str(rule), f"≥ {decimal(low)}{verdict}", excess, color, (low, excess), tick=1))
    note = (
        "A bar runs from the 95% interval’s low end to the figure itself. The tick is chance. Click a rule."
    )
    chart = parts.bars(rows, choice=choice, picked=str(picked))
    return macros.title("Times the count by chance") + chart + macros.note(note)


def checks(found: Sequence[facts.Check]) -> str:
    rows = []
    for check in found:
        mark, tone = ("✓", "green") if check.holds else ("✗", "")
        rows.append((tone, [str(check.found), check.found.counts.text, f"{check.unseen.counts.text} {mark}"]))
    note = "Orders with both sides, of those with the left side. ✓ passes the test again."
    return macros.table(["Rule", "Found", "Unseen"], rows, tight=True) + macros.note(note)
