import streamlit as st

from rulerec.data.ratings import Ratings
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.lessons.chance import facts, pictures
from rulerec.learn.lessons.chance.baskets import Baskets, TestedRule
from rulerec.ui.app import datasets, link
from rulerec.ui.common import widgets
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("chance")
grid = page.grid


def orders() -> Ratings:
    return datasets.sample("supermarket").ratings.by_order()


def pick_rule(baskets: Baskets) -> TestedRule:
    rules = {str(rule): rule for rule in baskets.by_lift(facts.N_RULES)}
    return rules[page.pick("The rule", "rule", list(rules), tone="orange")]


def big_baskets() -> None:
    if widgets.views(page.name("on"), {"table": "This table", "supermarket": "The supermarket"}) == "table":
        baskets = facts.baskets_of(grid)
        rule = pick_rule(baskets)
        page.draw(pictures.in_table(grid, rule))
        page.say(facts.describe_sizes(rule))
        page.show(pictures.by_size(rule, baskets.by_size(rule)))
    else:
        rule, groups = facts.unrelated_products(orders())
        page.draw(pictures.by_size(rule, groups))
        page.say(facts.describe_sizes(rule))
        page.show(parts.formulas(facts.times_chance(rule.counts)))


def swap() -> None:
    baskets = facts.baskets_of(grid)
    with st.container(horizontal=True, vertical_alignment="center"):
        seed = page.shuffle_button("shuffle", 0, "Swap items")
        if seed:
            st.button(
                "The real baskets", type="tertiary", on_click=link.put, kwargs={page.name("shuffle"): None}
            )
    if seed:
        baskets = baskets.swapped(seed)
    rules = baskets.by_lift(facts.N_RULES)
    shown = facts.as_grid(baskets, grid.users) if seed else grid
    page.draw(pictures.in_table(shown, rules[0] if rules else None, editable=not seed))
    page.say(facts.describe_strongest(rules, is_swapped=bool(seed)))
    page.show(pictures.lifts(rules))


def test() -> None:
    rule = pick_rule(facts.baskets_of(grid))
    page.draw(pictures.chances(rule))
    page.say(facts.describe_test(rule))
    page.show(parts.formulas(facts.chance_of_a_try(rule)))


def many_tries() -> None:
    baskets = facts.baskets_of(grid)
    rules = baskets.by_lift(facts.N_RULES)
    page.draw(
        pictures.verdicts(rules), macros.note(facts.describe_correction(rules[0], baskets.chance.n_items))
    )
    n_passing = facts.false_rules(orders())
    page.say(facts.describe_false_rules(n_passing))
    page.show(pictures.false_rules(n_passing))


def interval() -> None:
    copies = page.slider("More baskets: copies of the table", "copies", 1, 1, 20, format="× %d")
    rules = {str(rule): rule for rule in facts.baskets_of(grid).copied(copies).by_test(facts.N_RULES)}
    rule = rules[page.picked("ranked", list(rules))]
    page.draw(pictures.intervals(list(rules.values()), page.name("ranked"), rule))
    page.say(facts.describe_interval(rule))
    page.show(parts.formulas(facts.times_chance(rule.counts)))


def unseen_baskets() -> None:
    n_orders = page.slider("Supermarket orders to learn from", "orders", 3000, 1000, 6000, step=1000)
    checks = facts.checks_on_unseen(orders(), n_orders, page.shuffle_button("draw", 0, "Draw other orders"))
    with page.picture:
        ranking = page.pick("The ten best rules", "ranking", list(checks))
    page.draw(pictures.checks(checks[ranking]))
    page.say(facts.describe_checks(checks))


page.run(big_baskets, swap, test, many_tries, interval, unseen_baskets)
