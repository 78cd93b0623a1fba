import streamlit as st

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.lessons.chance import facts as chance
from rulerec.learn.lessons.chance import pictures
from rulerec.learn.lessons.chance.pairs import Pair, Pairs
from rulerec.ui.app import datasets, link
from rulerec.ui.common import widgets
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("chance")
grid = page.grid


def pick_rule() -> Pair:
    pairs = {str(pair): pair for pair in chance.strongest(grid)}
    return pairs[page.pick("The rule", "rule", list(pairs), tone="orange")]


def shuffle() -> None:
    grid.check_filled()
    with st.container(horizontal=True, vertical_alignment="center"):
        seed = page.shuffle_button("shuffle", 0, "Shuffle each column")
        if seed:
            st.button(
                "The real baskets", type="tertiary", on_click=link.put, kwargs={page.name("shuffle"): None}
            )
    shown = chance.shuffled(grid, seed) if seed else grid
    pairs = Pairs.of(shown.ratings).by_lift(chance.N_RULES)
    items = {pairs[0].left: "blue", pairs[0].right: "orange"} if pairs else {}
    rows = dict.fromkeys(shown.holders(items), "green") if pairs else {}
    page.draw(parts.matrix(shown, rows=rows, items=items, editable=not seed))
    page.say(chance.describe_strongest(pairs, is_shuffled=bool(seed)))
    page.show(pictures.lifts(pairs))


def test() -> None:
    pair = pick_rule()
    page.draw(pictures.chances(pair))
    page.say(chance.describe_test(pair))
    page.show(parts.formulas(pair.expected))


def many_tries() -> None:
    pairs, among = chance.strongest(grid), Pairs.of(grid.ratings)
    alarms = chance.false_alarms(grid)
    page.draw(pictures.corrected(pairs, among.n_possible), parts.formulas(chance.correction(pairs[0], among)))
    page.say(alarms.describe())
    page.show(pictures.false_alarms(alarms))


def interval() -> None:
    copies = page.slider("More baskets: copies of the table", "copies", 1, 1, 20, format="× %d")
    pairs = {str(pair): pair.times(copies) for pair in chance.strongest(grid)}
    picked = pairs[page.picked("rule", list(pairs))]
    n_pairs = Pairs.of(grid.ratings).n_possible
    page.draw(pictures.intervals(list(pairs.values()), n_pairs, page.name("rule"), picked))
    page.say(chance.describe_interval(picked, n_pairs))


def unseen_baskets() -> None:
    n_orders = page.slider("Supermarket orders to learn from", "orders", 3000, 1000, 6000, step=1000)
    seed = page.shuffle_button("draw", 0, "Draw other orders")
    checks = chance.checks_on_unseen(datasets.sample("supermarket").ratings.by_order(), n_orders, seed)
    with page.picture:
        ranking = page.pick("The ten best rules", "ranking", list(checks))
    page.draw(pictures.checks(checks[ranking]))
    page.say(chance.describe_checks(checks))
    products = f"the supermarket’s {chance.N_PRODUCTS} most common products"
    page.show(macros.note(f"The table is too small to split, so these are {products}."))


def big_baskets() -> None:
    views = {"table": "This table", "supermarket": "The supermarket"}
    if widgets.views(page.name("on"), views) == "table":
        sizes_in_table()
    else:
        sizes_in_supermarket()


def sizes_in_supermarket() -> None:
    orders = datasets.sample("supermarket").ratings.by_order()
    groups = chance.by_basket_size(orders, *chance.UNRELATED_PRODUCTS, chance.ORDER_SIZES)
    page.draw(pictures.lifts_by_size(groups))
    page.say(chance.describe_sizes(groups))


def sizes_in_table() -> None:
    grid.check_filled()
    right = page.picked("right", grid.items, "Soap")
    left = page.pick("Left side", "left", [item for item in grid.items if item != right], "Candles")
    page.pick("Right side", "right", grid.items, right, "orange")
    sizes = chance.small_and_big(grid.ratings, left, right)
    groups = chance.by_basket_size(grid.ratings, left, right, sizes)
    others = chance.other_items(grid.ratings, left, right)
    big = [user for user, count in zip(grid.users, others, strict=True) if count >= sizes[1]]
    items = {left: "blue", right: "orange"}
    page.draw(
        parts.matrix(grid, rows=dict.fromkeys(big, "gray"), items=items, remarks=dict.fromkeys(big, "big"))
    )
    page.say(chance.describe_sizes(groups))
    page.show(pictures.lifts_by_size(groups))


page.run(shuffle, test, many_tries, interval, unseen_baskets, big_baskets)
