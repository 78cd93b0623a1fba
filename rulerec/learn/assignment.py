"""An assignment on the supermarket sample. A seed picks the products, and the library computes the key."""

from dataclasses import replace
from random import Random

import numpy as np

from rulerec.core.checks import check_count
from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.data.times import day_text
from rulerec.evaluation.backtest import backtest
from rulerec.evaluation.cut import usual_dates
from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise
from rulerec.learn.lessons.chance.baskets import Baskets
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori, count_of
from rulerec.mining.rule_counts import RuleCounts
from rulerec.models.registry import METHODS

# Each has a partner that a shopper would guess, so that a student can tell sense from nonsense.
_PAIRS = (
    ("Frosting", "Layer cake mix"),
    ("Hair conditioners and rinses", "Shampoo"),
    ("Jelly", "Peanut butter"),
    ("Mexican seasoning mixes", "Sour cream"),
    ("Canned peas green", "Canned corn"),
    ("Peppers red bell", "Peppers green bell"),
)
# Each has a lift well above 1, which big orders explain.
_UNRELATED = (
    ("Toilet tissue", "Sour cream"),
    ("Toilet tissue", "Layer cake mix"),
    ("Paper towels & holders", "Sour cream"),
    ("Paper towels & holders", "Shredded cheese"),
)
_SUPPORTS = (0.01, 0.015, 0.02)

PYTHON = "Python"  # where a question is answered, if on no page
SETUP = 'import rulerec as rr\n\nshop = rr.load_sample("supermarket")\norders = shop.by_order()'


def assignment(shop: Ratings, seed: int) -> dict[str, Exercise]:
    """The parts of the assignment, by title. `shop` is the supermarket sample. Kept with the data."""
    check_count("seed", seed, 0)
    rng = Random(f"assignment {seed}")
    related, unrelated = rng.choice(_PAIRS), rng.choice(_UNRELATED)
    support, rival = rng.choice(_SUPPORTS), rng.choice(["popular", "trending"])

    def make() -> dict[str, Exercise]:
        return {
            "One rule": _one_rule(shop, *related),
            "Big orders": _big_orders(shop.by_order(), *unrelated),
            "Mining": _mining(shop.by_order(), support),
            "Does it pay?": _backtest(shop, rival),
        }

    return shop.derived.get(("assignment", related, unrelated, support, rival), make)


def _rule(data: Ratings, left: str, right: str) -> RuleCounts:
    return Baskets.of(data, data.labels).rule(left, right).counts


def _one_rule(shop: Ratings, left: str, right: str) -> Exercise:
    by_order, by_customer = (_rule(data, left, right) for data in (shop.by_order(), shop))
    questions = [
        Question(
            "How many orders hold both products?",
            by_order.both,
            f"Of {by_order.size:,} orders.",
            where="Rules",
        ),
        Question(
            "How many would hold both by chance, given their size? Round to a whole number.",
            round(by_order.expected),
            f"The rule is {by_order.against_chance('orders')}. Its verdict is “{by_order.verdict}”.",
            where="Rules",
        ),
        _lift("What is its lift?", by_order, "Rules"),
        _lift(
            "Choose the rule set of all customers. What is the lift now, and why is it lower?",
            by_customer,
            "Rules",
            " Over a year, many customers buy each product at some time, which raises the base rate.",
        ),
    ]
    given = (
        f"The rule is {left} ⇒ {right}. On Rules, choose the rule set of all orders, and fill in If and Then. "
        "To see the lift, sort by it under Options."
    )
    return Exercise(None, [given], questions)


def _lift(prompt: str, counts: RuleCounts, where: str, remark: str = "") -> Question:
    worked = f"({counts.both:,} ÷ {counts.left:,}) ÷ ({counts.right:,} ÷ {counts.size:,}).{remark}"
    return Question(prompt, counts.lift, worked, where=where)


def _big_orders(orders: Ratings, left: str, right: str) -> Exercise:
    counts = _rule(orders, left, right)
    questions = [
        _lift("What is its lift, among all orders?", counts, PYTHON),
        Question(
            "Is it among the rules that beat chance? How does that fit its lift?",
            "yes" if counts.holds else "no",
            f"The two are {counts.against_chance('orders')}. The lift comes from the size of the orders.",
            ("yes", "no"),
            where="Rules",
        ),
    ]
    return Exercise(None, [f"The rule is {left} ⇒ {right}."], questions)


def _mining(orders: Ratings, support: float) -> Exercise:
    lengths = mine(orders, Apriori(support), 2).to_frame()["itemsets"].map(len)
    n_items, n_pairs = np.bincount(lengths, minlength=3)[1:].tolist()
    code = f"rr.mine(orders, rr.Apriori({support}), max_length=2)"
    questions = [
        Question(
            "How many products are frequent?",
            n_items,
            f"Each needs {count_of(support, orders.n_users):,} orders. {code} lists them.",
        ),
        Question(
            "How many pairs does Apriori count?",
            n_items * (n_items - 1) // 2,
            f"{n_items} × {n_items - 1} ÷ 2.",
        ),
        Question("How many of those are frequent?", n_pairs, "The itemsets of two items in the same result."),
    ]
    questions = [replace(question, where=PYTHON) for question in questions]
    return Exercise(None, [f"Mine the orders with a minimum support of {percent(support)}."], questions)


def _backtest(shop: Ratings, rival: str) -> Exercise:
    day = day_text(usual_dates(shop)[0])  # the app has its backtest stored, so a class gets it at once
    # As on the page, where popular items stand in for an empty list.
    models = {METHODS[key].title: METHODS[key].model().with_fallback() for key in (rival, "again")}
    questions = [
        Question(
            f"How many customers bought from their list under “{result.model}”?",
            int(result.hits),
            f"That is {percent(result.hit_rate)} of the {result.users:,} who came back.",
            where="Evaluation",
        )
        for result in backtest(models, shop, at=day, repeats=True, n_jobs=1).itertuples()
    ]
    caveat = (
        "A backtest shows what customers bought anyway. Only a trial with a control group shows extra sales."
    )
    prompt = "Would showing the better list raise sales by as much?"
    questions.append(Question(prompt, "no", caveat, ("yes", "no"), where="Evaluation"))
    given = f"Run the backtest: learn from all before {day}, and judge on the next 30 days, with repeat purchases."
    return Exercise(None, [given], questions)
