"""An assignment on the supermarket sample. A seed picks the product and the day, and the library computes the key."""

from random import Random

import numpy as np

from rulerec.core.checks import check_count
from rulerec.core.wording import percent
from rulerec.data.ratings import Ratings
from rulerec.evaluation.backtest import backtest
from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise
from rulerec.learn.lessons.chance.baskets import Baskets
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori, count_of
from rulerec.mining.rule_counts import VERDICTS, RuleCounts
from rulerec.models.baselines import Popular
from rulerec.models.timely import BuyAgain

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
_DAYS = ("2017-03-01", "2017-04-01", "2017-05-01")

SETUP = 'import rulerec as rr\n\nshop = rr.load_sample("supermarket")\norders = shop.by_order()'


def assignment(shop: Ratings, seed: int) -> dict[str, Exercise]:
    """The parts of the assignment, by title. `shop` is the supermarket sample. Kept with the data."""
    check_count("seed", seed, 0)
    rng = Random(f"assignment {seed}")
    related, unrelated = rng.choice(_PAIRS), rng.choice(_UNRELATED)
    support, day = rng.choice(_SUPPORTS), rng.choice(_DAYS)

    def make() -> dict[str, Exercise]:
        return {
            "One rule": _one_rule(shop, *related),
            "Big orders": _big_orders(shop.by_order(), *unrelated),
            "Mining": _mining(shop.by_order(), support),
            "Does it pay?": _backtest(shop, day),
        }

    return shop.derived.get(("assignment", related, unrelated, support, day), make)


def _rule(data: Ratings, left: str, right: str) -> RuleCounts:
    return Baskets.of(data, data.labels).rule(left, right).counts


def _one_rule(shop: Ratings, left: str, right: str) -> Exercise:
    by_order, by_customer = (_rule(data, left, right) for data in (shop.by_order(), shop))
    questions = [
        Question(
            "How many orders hold both products?", by_order.both, f"Of {by_order.size:,} orders in all."
        ),
        Question(
            "What is the rule’s confidence?",
            by_order.confidence,
            f"{by_order.both:,} ÷ the {by_order.left:,} orders with {left}.",
        ),
        _lift("What is its lift?", by_order),
        _lift(
            "Count customers in place of orders. What is the lift now, and why is it lower?",
            by_customer,
            " Over a year, many customers buy each product at some time, which raises the base rate.",
        ),
    ]
    return Exercise(None, [f"The rule is {left} ⇒ {right}."], questions)


def _lift(prompt: str, counts: RuleCounts, remark: str = "") -> Question:
    worked = f"({counts.both:,} ÷ {counts.left:,}) ÷ ({counts.right:,} ÷ {counts.size:,}).{remark}"
    return Question(prompt, counts.lift, worked)


def _big_orders(orders: Ratings, left: str, right: str) -> Exercise:
    counts = _rule(orders, left, right)
    questions = [
        _lift("What is its lift, by order?", counts),
        Question(
            "How many times as often are the two in one order as orders of their size would give?",
            counts.excess,
            f"They are {counts.against_chance('orders')}. So the lift comes from the size of the orders.",
        ),
        Question("What is its verdict?", counts.verdict, VERDICTS[counts.verdict], tuple(VERDICTS)),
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
    return Exercise(None, [f"Mine the orders with a minimum support of {percent(support)}."], questions)


def _backtest(shop: Ratings, day: str) -> Exercise:
    models = {"best sellers": Popular(), "buying again": BuyAgain()}
    results = backtest(models, shop, at=day, repeats=True, n_jobs=1)
    questions = [
        Question(
            f"What is the nDCG of the list by {result.model}?",
            float(result.ndcg),
            f"{percent(result.hit_rate)} of its {result.users:,} customers have a hit.",
        )
        for result in results.itertuples()
    ]
    caveat = (
        "A backtest shows what customers bought anyway. Only a trial with a control group shows extra sales."
    )
    questions.append(
        Question("Would showing the better list raise sales by as much?", "no", caveat, ("yes", "no"))
    )
    given = (
        f"Use rr.backtest to learn from the orders before {day} and judge on the next 30 days, with repeats. "
        "Compare best sellers, rr.Popular(), with buying again, rr.BuyAgain()."
    )
    return Exercise(None, [given], questions)
