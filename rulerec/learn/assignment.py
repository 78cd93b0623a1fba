"""An assignment on the supermarket sample. A seed picks the products, and the library computes the key."""

from random import Random

import numpy as np

from rulerec.core.checks import check_count
from rulerec.data.ratings import Ratings
from rulerec.data.times import day_text
from rulerec.evaluation.backtest import backtest
from rulerec.evaluation.cut import usual_dates
from rulerec.learn import prose
from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise
from rulerec.learn.lessons.chance.baskets import Baskets
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori, count_of
from rulerec.models.registry import METHODS

with prose.opened("assignment.toml") as _fields:
    CHOICES = [_fields[name] for name in ("related", "unrelated", "supports", "rivals")]
    text = prose.Texts("assignment.toml", _fields["texts"])

PYTHON = "Python"  # where a question is answered, if on no page
_YES_OR_NO = "yes", "no"


def assignment(shop: Ratings, seed: int) -> dict[str, Exercise]:
    """The parts of the assignment, by title. `shop` is the supermarket sample. Kept with the data."""
    check_count("seed", seed, 0)
    rng = Random(f"assignment {seed}")
    related, unrelated, support, rival = map(rng.choice, CHOICES)

    def make() -> dict[str, Exercise]:
        return {
            text("title_rule"): _one_rule(shop, *related),
            text("title_big_orders"): _big_orders(shop.by_order(), *unrelated),
            text("title_mining"): _mining(shop.by_order(), support),
            text("title_backtest"): _backtest(shop, rival),
        }

    return shop.derived.get(("assignment", *related, *unrelated, support, rival), make)


def _one_rule(shop: Ratings, left: str, right: str) -> Exercise:
    rule, by_customer = (Baskets.of(data).rule(left, right) for data in (shop.by_order(), shop))
    say = text.about(rule=rule, against_chance=rule.counts.against_chance("orders"))
    questions = [
        Question(say("ask_both"), rule.counts.both, say("key_both"), where="Rules"),
        Question(say("ask_expected"), round(rule.counts.expected), say("key_expected"), where="Rules"),
        Question(say("ask_lift"), rule.counts.lift, say("key_lift"), where="Rules"),
        Question(
            say("ask_customers"),
            by_customer.counts.lift,
            say("key_customers", rule=by_customer),
            where="Rules",
        ),
    ]
    return Exercise(None, [say("given_rule")], questions)


def _big_orders(orders: Ratings, left: str, right: str) -> Exercise:
    rule = Baskets.of(orders).rule(left, right)
    say = text.about(rule=rule, against_chance=rule.counts.against_chance("orders"))
    questions = [
        Question(say("ask_overall_lift"), rule.counts.lift, say("key_lift"), where=PYTHON),
        Question(
            say("ask_real"), "yes" if rule.counts.holds else "no", say("key_real"), _YES_OR_NO, where="Rules"
        ),
    ]
    return Exercise(None, [say("given_big_orders")], questions)


def _mining(orders: Ratings, support: float) -> Exercise:
    lengths = mine(orders, Apriori(support), 2).to_frame()["itemsets"].map(len)
    n_items, n_pairs = np.bincount(lengths, minlength=3)[1:].tolist()
    say = text.about(
        support=support, minimum=count_of(support, orders.n_users), n_items=n_items, n_others=n_items - 1
    )
    questions = [
        Question(say("ask_items"), n_items, say("key_items"), where=PYTHON),
        Question(say("ask_candidates"), n_items * (n_items - 1) // 2, say("key_candidates"), where=PYTHON),
        Question(say("ask_pairs"), n_pairs, say("key_pairs"), where=PYTHON),
    ]
    return Exercise(None, [say("given_mining")], questions)


def _backtest(shop: Ratings, rival: str) -> Exercise:
    day = day_text(usual_dates(shop)[0])  # the app has its backtest stored, so a class gets it at once
    # As on the page, where popular items stand in for an empty list.
    models = {METHODS[key].title: METHODS[key].model().with_fallback() for key in (rival, "again")}
    questions = []
    for result in backtest(models, shop, at=day, repeats=True, n_jobs=1).itertuples():
        say = text.about(result=result)
        questions.append(Question(say("ask_hits"), int(result.hits), say("key_hits"), where="Evaluation"))
    questions.append(Question(text("ask_sales"), "no", text("key_sales"), _YES_OR_NO, where="Evaluation"))
    return Exercise(None, [text("given_backtest", day=day)], questions)
