import streamlit as st

from rulerec.learn.glossary import help_text
from rulerec.learn.rare_items import Thresholds
from rulerec.mining.policies import Apriori, IMSApriori, MSApriori
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import mining, parts
from rulerec.viz.learn.parts import macros

page = LessonPage(4)
grid = page.grid


def set_apriori() -> Apriori:
    return Apriori(page.share("Minimum support", "support", 25, help_text("minimum_support")))


def set_floor() -> float:
    return page.share("Least support", "least", 15, help_text("least_support"))


def set_beta() -> float:
    return page.slider("Share, β", "beta", 0.7, 0.0, 1.0, step=0.05, help=help_text("beta"))


def set_alpha() -> float:
    return page.slider("Strictness, α", "alpha", 0.7, 0.0, 1.0, step=0.05, help=help_text("alpha"))


def show(policy: Apriori | MSApriori | IMSApriori) -> None:
    way = Thresholds(grid, policy)
    item = page.picked("item", list(way.bars), "Nori")
    note = "A bar is an item’s count of baskets, and the tick is its minimum."
    if isinstance(policy, Apriori):  # one formula serves all items
        bars = mining.thresholds(way)
    else:
        bars = mining.thresholds(way, page.name("item"), item)
        note += " Click an item for its formula."
    page.draw(
        macros.note(note),
        bars,
        mining.kept_pairs(way, f"Pairs kept, each a rule in both directions. {mining.STRONG}"),
    )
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
        policies = apriori, MSApriori(floor, beta), IMSApriori(floor, alpha)
        page.show(mining.side_by_side([Thresholds(grid, policy) for policy in policies]))


page.run(one_threshold, msapriori, imsapriori, side_by_side)
