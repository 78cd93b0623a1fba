import streamlit as st

from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.chance import facts
from rulerec.learn.lessons.chance.baskets import LEAST_COUNT, Baskets, TestedRule
from rulerec.learn.lessons.chance.facts import text
from rulerec.mining.measures import MEASURES
from rulerec.mining.rule_counts import VERDICTS
from rulerec.ui.app import datasets, link
from rulerec.ui.common import widgets
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN, ORANGE, RED

_RULES_SHOWN = 5

page = LessonPage("chance")
grid = page.grid
p_text = MEASURES["p_value"].text


def orders() -> Ratings:
    return datasets.sample("supermarket").ratings.by_order()


def pick_rule(baskets: Baskets) -> TestedRule:
    rules = {str(rule): rule for rule in baskets.by_lift(_RULES_SHOWN)}
    return rules[page.pick("The rule", "rule", list(rules), tone="orange")]


def draw_table(table: Grid, rule: TestedRule | None, *, editable: bool = True) -> None:
    """With each basket's size, and those that hold the rule lit."""
    holders, items = (table.holders(rule.items), parts.sides(rule)) if rule else ([], {})
    sizes = {user: f"size {len(basket)}" for user, basket in table.baskets.items()}
    page.draw(parts.matrix(table, (holders, "green", ""), items=items, remarks=sizes, editable=editable))


def big_baskets() -> None:
    on_table = (
        widgets.views(page.name("on"), {"table": "This table", "supermarket": "The supermarket"}) == "table"
    )
    if on_table:
        baskets = facts.baskets_of(grid)
        rule = pick_rule(baskets)
        groups = baskets.by_size(rule)
    else:
        rule, groups = facts.unrelated_products(orders())
    page.say(text("sizes", rule=rule, against_chance=rule.counts.against_chance()))
    rows = []
    for sizes, group in groups.items():
        counts = (f"{count:,}" for count in (group.size, group.left, group.right, group.both))
        rows.append(("", [sizes, *counts, decimal(group.expected, 1)]))
    by_size = macros.table(["Size", "Baskets", *rule.items, "Both", "By chance"], rows, tight=True)
    by_size += macros.note(text("by_chance", rule=rule))
    if on_table:
        draw_table(grid, rule)
        page.show(by_size)
    else:
        page.draw(by_size)
        page.show(parts.formulas(facts.times_chance(rule.counts)))


def swap() -> None:
    baskets, table = facts.baskets_of(grid), grid
    with st.container(horizontal=True, vertical_alignment="center"):
        seed = page.shuffle_button("shuffle", 0, "Swap items")
        if seed:
            st.button(
                "The real baskets", type="tertiary", on_click=link.put, kwargs={page.name("shuffle"): None}
            )
            baskets = baskets.swapped(seed)
            table = facts.as_grid(baskets, grid.users)
    rules = baskets.by_lift(_RULES_SHOWN)
    best = rules[0] if rules else None
    draw_table(table, best, editable=not seed)
    key = "strongest" if not seed else "strongest_swapped" if best else "none_swapped"
    page.say(text(key, rule=best, least=LEAST_COUNT))
    bars = [parts.bar(str(rule), rule.counts.lift, ORANGE, tick=1) for rule in rules]
    page.show(macros.title(text("lifts")), parts.bars(bars), macros.note(text("lifts_note")))


def test() -> None:
    rule = pick_rule(facts.baskets_of(grid))
    bars = []
    for shared, chance in facts.chances(rule.counts).items():
        mark, color = (" ★", ORANGE) if shared >= rule.counts.both else ("", GRAY)
        bars.append(Bar(f"{shared} of {rule.counts.left}{mark}", percent(chance), chance, color))
    legend = parts.legend(orange_solid=text("chances_key"))
    page.draw(macros.title(text("chances", rule=rule)), parts.bars(bars, at_least=0), legend)
    page.say(f"{text('test', rule=rule, p=p_text(rule.p))} {text('passes' if rule.passes else 'fails')}")
    page.show(parts.formulas(facts.chance_of_a_try(rule)))


def many_tries() -> None:
    baskets = facts.baskets_of(grid)
    rules = baskets.by_lift(_RULES_SHOWN)
    rows = []
    for rule in rules:
        figures = decimal(rule.counts.lift), p_text(rule.p), p_text(rule.p_adjusted)
        rows.append(("green" if rule.counts.holds else "", [rule, *figures, rule.counts.verdict]))
    page.draw(
        macros.table(["Rule", "Lift", "p", "Corrected p", "Verdict"], rows),
        macros.note(text("verdicts")),
        macros.note(text("correction", n_items=baskets.chance.n_items, n_tests=rules[0].n_tests)),
    )
    n_passing = facts.false_rules(orders())
    plain, _, solid = n_passing.values()
    page.say(text("false_rules", n_orders=facts.N_SWAPPED, plain=plain, solid=solid or "none"))
    bars = [parts.bar(name, count, RED) for name, count in n_passing.items()]
    page.show(macros.title(text("false_rules_title")), parts.bars(bars))


def interval() -> None:
    copies = page.slider("More baskets: copies of the table", "copies", 1, 1, 20, format="× %d")
    rules = {str(rule): rule for rule in facts.baskets_of(grid).copied(copies).by_test(_RULES_SHOWN)}
    picked = rules[page.picked("ranked", list(rules))]
    bars = []
    for name, rule in rules.items():
        low, excess = rule.excess_low, rule.counts.excess
        color, verdict = (GREEN, f", {rule.counts.verdict}") if rule.counts.holds else (GRAY, "")
        bars.append(Bar(name, f"≥ {decimal(low)}{verdict}", excess, color, (low, excess), tick=1))
    chart = parts.bars(bars, choice=page.name("ranked"), picked=str(picked))
    page.draw(macros.title(text("intervals")), chart, macros.note(text("intervals_note")))
    page.say(text("interval", rule=picked, meaning=VERDICTS[picked.counts.verdict]))
    page.show(parts.formulas(facts.times_chance(picked.counts)))


def unseen_baskets() -> None:
    n_orders = page.slider("Supermarket orders to learn from", "orders", 3000, 1000, 6000, step=1000)
    checks = facts.checks_on_unseen(orders(), n_orders, page.shuffle_button("draw", 0, "Draw other orders"))
    with page.picture:
        ranking = page.pick("The ten best rules", "ranking", list(checks))
    rows = []
    for found, unseen in checks[ranking]:
        mark, tone = ("✓", "green") if unseen.passes else ("✗", "")
        rows.append((tone, [found, found.counts.text, f"{unseen.counts.text} {mark}"]))
    page.draw(macros.table(["Rule", "Found", "Unseen"], rows, tight=True), macros.note(text("checks_note")))
    by_lift, by_test = (
        f"{sum(unseen.passes for _, unseen in some)} of {len(some)}" for some in checks.values()
    )
    page.say(text("checks", by_lift=by_lift, by_test=by_test))


page.run(big_baskets, swap, test, many_tries, interval, unseen_baskets)
