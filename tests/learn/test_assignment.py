"""The assignment's key, against pandas on the sample's rows."""

import re
from html import unescape

import pytest

import rulerec as rr
from rulerec.learn import assignment
from rulerec.learn.lessons.chance.baskets import Baskets
from rulerec.learn.worksheet import assignment_sheet

RELATED, UNRELATED, *_ = assignment.CHOICES


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("supermarket")


def holders_by_title(ratings):
    frame = ratings.to_frame()
    titles = dict(zip(ratings.item_ids, ratings.titles, strict=True))
    wanted = {title for pair in RELATED + UNRELATED for title in pair}
    frame["title"] = frame["item_id"].map(titles)
    return frame[frame["title"].isin(wanted)].groupby("title")["user_id"].agg(set), frame


def lift(left, right, size):
    return len(left & right) * size / (len(left) * len(right))


def test_the_key_agrees_with_counts_by_hand(shop):
    (orders, lines), (customers, _) = holders_by_title(shop.by_order()), holders_by_title(shop)
    sizes = lines.groupby("user_id").size()
    rule, big_orders, mining, _ = assignment.assignment(shop, 1).values()

    x, y = re.search(r"is (.+) ⇒ ([^.]+)", rule.given[0]).groups()
    both, _, by_order, by_customer = (question.answer for question in rule.questions)
    assert both == len(orders[x] & orders[y])
    assert by_order == pytest.approx(lift(orders[x], orders[y], len(sizes)))
    assert by_customer == pytest.approx(lift(customers[x], customers[y], shop.n_users))
    # Among orders of exactly the same size, each of the other places holds y with the same chance.
    with_x, with_y = (sizes[list(orders[item])].value_counts() for item in (x, y))
    n_orders = sizes.value_counts()
    expected = (with_x * with_y / n_orders * (1 - 1 / n_orders.index.to_series())).sum()
    assert rule.questions[1].answer == pytest.approx(expected, rel=0.05)

    x, y = re.search(r"is (.+) ⇒ ([^.]+)", big_orders.given[0]).groups()
    assert big_orders.questions[0].answer == pytest.approx(lift(orders[x], orders[y], len(sizes)))

    support = float(re.search(r"([\d.]+)%", mining.given[0])[1]) / 100
    assert mining.questions[0].answer == (lines["item_id"].value_counts() / len(sizes) >= support).sum()


def test_what_the_key_says_in_words_holds_for_every_product(shop):
    for pair in RELATED:
        *_, by_order, by_customer = assignment._one_rule(shop, *pair).questions
        assert by_customer.answer < by_order.answer, pair
    for pair in UNRELATED:
        overall, beats_chance = assignment._big_orders(shop.by_order(), *pair).questions
        excess = Baskets.of(shop.by_order()).rule(*pair).counts.excess
        assert excess < 1.1 < 1.5 < overall.answer and beats_chance.answer == "no", pair


def test_only_the_key_holds_the_answers(shop):
    sheet, key = (unescape(assignment_sheet(shop, 1, key=key)) for key in (False, True))
    for part in assignment.assignment(shop, 1).values():
        for question in part.questions:
            assert question.prompt in sheet and question.worked in key and question.worked not in sheet
    assert sheet.count("Needs Python") + sheet.count("Page: ") == sheet.count("<li>")
