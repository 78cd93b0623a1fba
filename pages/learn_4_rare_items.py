import streamlit as st

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import together
from rulerec.learn.lessons.rare_items.facts import STRONG_LIFT, Thresholds
from rulerec.mining.policies import Apriori, IMSApriori, MSApriori
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("rare_items")
grid, text = page.grid, page.text


def set_apriori() -> Apriori:
    return Apriori(page.share("Minimum support", "support", 25, term="minimum_support"))


def set_floor() -> float:
    return page.share("Least support", "least", 15, term="least_support")


def set_beta() -> float:
    return page.slider("Share, β", "beta", 0.7, 0.0, 1.0, step=0.05, term="beta")


def set_alpha() -> float:
    return page.slider("Strictness, α", "alpha", 0.7, 0.0, 1.0, step=0.05, term="alpha")


def minimums_and_pairs(way: Thresholds, label: str = "", choice: str = "", picked: str = "") -> str:
    tags = [
        (f"{together(pair)} (strong)", "green") if way.is_strong(pair) else (together(pair), "plain")
        for pair in way.kept
    ]
    minimums = parts.against_minimums(way.singles.values(), len(grid.users), choice, picked)
    return minimums + macros.tags(label, tags)


def show(policy: Apriori | MSApriori | IMSApriori) -> None:
    way = Thresholds(grid, policy)
    item = page.picked("item", list(way.singles))
    choice = "" if isinstance(policy, Apriori) else page.name("item")  # Apriori has one formula for all items
    note = macros.note(text("own_minimums" if choice else "minimums"))
    page.draw(note, minimums_and_pairs(way, text("pairs", strong=STRONG_LIFT), choice, item))
    page.say(way.describe())
    page.show(parts.formulas(*way.formulas(item)))


def one_threshold() -> None:
    show(set_apriori())


def msapriori() -> None:
    with st.container(horizontal=True):
        policy = MSApriori(beta=set_beta(), least_support=set_floor())
    show(policy)


def imsapriori() -> None:
    with st.container(horizontal=True):
        policy = IMSApriori(alpha=set_alpha(), least_support=set_floor())
    show(policy)


def side_by_side() -> None:
    with page.wide:
        with st.container(horizontal=True, gap="medium"):
            apriori, beta, alpha, floor = set_apriori(), set_beta(), set_alpha(), set_floor()
        ways = [
            Thresholds(grid, policy) for policy in (apriori, MSApriori(floor, beta), IMSApriori(floor, alpha))
        ]
        columns = [macros.title(f"{way.name}: {way.tally}") + minimums_and_pairs(way) for way in ways]
        page.show(macros.across(columns), macros.note(text("strong", strong=STRONG_LIFT)))


page.run(one_threshold, msapriori, imsapriori, side_by_side)
