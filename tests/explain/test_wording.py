"""Exact sentences, from rows made by hand on 100 users. 20 like tea, 10 jam, 34 milk, and 4 figs."""

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core import wording
from rulerec.explain import counts, reasons, sentences
from rulerec.explain.evidence import Row

FANS = {"tea": range(20), "jam": range(10), "milk": range(0, 100, 3), "figs": range(4), "rice": range(100)}
FANS["honey"] = [*range(12), 30, 50, 70]
DATA = rr.Ratings.from_frame(
    pd.DataFrame([(u, i) for i in FANS for u in FANS[i]], columns=["user_id", "item_id"])
)
HONEY = DATA.item_index("honey")


def rule(like, contribution, **more):
    return counts.pair(DATA, DATA.item_index(like), HONEY, contribution)._replace(**more)


def reason(rows, neighbors=range(20)):
    profile = DATA.profile().like("tea", "jam", "milk", "figs", "rice")
    circle = counts.Circle(
        profile, lambda _: (np.array(neighbors), np.ones(len(neighbors))), (len(neighbors),)
    )
    mined = [row for row in rows if row.kind != "business"]
    by_hand = [row for row in rows if row.kind == "business"]
    return reasons.for_item(circle, HONEY, mined, sum(row.contribution for row in mined), by_hand).text


TEA = "60% of the 20 users who liked that also liked this, against 15% of everyone."
NEARBY = "60% of the 20 users most like you liked it, against 15% of everyone."
BASE = Row("popular", 1, 1, scope="neighbor", user_id=7, count=25, antecedent_count=30, people=30)
TREND = Row(
    "trend", 1, count=212, antecedent_count=900, consequent_count=500, people=9000, weight=14, name="order"
)
CASES = [
    ([rule("tea", 1)], f"Because you liked tea. {TEA}"),
    (
        [rule("tea", 1), rule("jam", 2), rule("milk", 0.1)],
        "Because you liked jam and tea, among others. "
        "10 of the 10 users who liked jam also liked this, against 15% of everyone.",
    ),
    # Neither a handful, nor what is no better than usual, nor a dislike leads.
    ([rule("figs", 9), rule("tea", 1)], f"Because you liked tea, among others. {TEA}"),
    ([rule("rice", 2), rule("tea", 1)], f"Because you liked tea, among others. {TEA}"),
    ([rule("rice", 9), rule("tea", 1)], f"Popular with users who share your taste for tea and jam. {NEARBY}"),
    ([rule("jam", 9, relation="rated"), rule("tea", 1)], f"Because you liked tea, among others. {TEA}"),
    (
        [rule("figs", 1)],
        "Because you liked figs. 4 of the 4 users who liked that also liked this, against 15% of everyone. "
        "That is thin evidence.",
    ),
    # Counts from around a neighbor give way to those among everyone, or among one's own neighbors.
    ([rule("tea", 1, scope="neighbor", count=3, antecedent_count=3)], f"Because you liked tea. {TEA}"),
    ([BASE], f"Popular with users who share your taste for tea and jam. {NEARBY}"),
    ([TREND], "In demand now: 212 orders in the last 14 days."),
    (
        [TREND, rule("tea", 0.5)],
        "In demand now: 212 orders in the last 14 days. It also goes with tea, which you liked.",
    ),
    ([TREND, rule("tea", 2)], f"Because you liked tea. {TEA} It is in demand now, too."),
    (
        [Row("repeat", 1, scope="own", count=5, antecedent_count=6), rule("tea", 0.1)],
        "You liked it in 5 of your last 6 orders.",
    ),
    (
        [Row("repeat", 1, scope="own", count=1, antecedent_count=6), rule("tea", 2)],
        "You liked it in 1 of your last 6 orders. It also goes with tea, which you liked.",
    ),
    (
        [rule("tea", 1), rule("milk", -2)],
        "On balance the rules count against it, most of all because you liked milk.",
    ),
    ([BASE, Row("business", -1, name="No")], "Kept off the list by the business rule “No”."),
    ([Row("business", 1, name="Ours")], "Put forward by the business rule “Ours”, not by the data."),
    (
        [rule("tea", 1), Row("business", 0.2, name="Up"), Row("business", -0.1, name="Down")],
        f"Because you liked tea. {TEA} It is raised by the business rule “Up” and lowered by the business rule “Down”.",
    ),
    ([], "Nothing in the data speaks for it."),
]


@pytest.mark.parametrize(("rows", "text"), CASES)
def test_sentences(rows, text):
    assert reason(rows) == text


def test_what_is_rarer_among_the_neighbors_is_not_called_popular():
    assert reason([BASE], range(71, 100)) == "A common choice. 15% of the 100 users in the data liked it."
    assert reason([BASE, rule("tea", 0.1)], range(71, 100)) == f"It goes with tea, which you liked. {TEA}"


def test_any_row_has_a_sentence():
    dislike = sentences.about(DATA.profile(), HONEY, rule("tea", 1, relation="rated"))
    assert "60% of the 20 users who liked tea" in dislike
    assert "counts for less" in dislike
    theirs = sentences.about(DATA.profile(), HONEY, BASE._replace(consequent_count=24))
    assert "80% of the 30 users most like User 7" in theirs


def test_a_like_is_called_recent_where_it_is():
    movies = rr.load_sample("movies")
    model = rr.WeightedNRR(penalty=320, time_mix=rr.TimeMix(recency=1)).fit(movies)
    frame = movies.to_frame()
    recent = 0
    for user in movies.user_ids[:15]:
        times = frame[frame["user_id"] == user].set_index("item_id")["timestamp"]
        why = model.explain(user, model.recommend(user)["item_id"][0])
        [like] = why.quote.antecedents
        since = (times > times[like]).sum()
        recent += "you recently liked" in why.reason
        assert since <= 5 or "recently" not in why.reason
        assert (f"You have rated {since:,} film" in why.sentence(why.quote)) == (since > 0)
    assert recent > 1


def test_a_single_person_who_does_not_like_it_is_not_counted_as_a_group():
    alone = rule("tea", 1.0, count=0, antecedent_count=1)
    assert sentences.rule(DATA, alone, "tea").startswith("Not even the one ")


def test_a_basket_has_neighbors_like_itself():
    lines = pd.DataFrame({"order_id": [1, 1, 2, 2, 3], "item_id": ["tea", "jam", "tea", "jam", "figs"]})
    baskets = rr.Ratings.from_frame(lines)
    answer = rr.UserKNN(similarity="cosine").fit(baskets).why_not(baskets.profile().like("tea"), "figs")
    assert answer.reason == "None of the 2 baskets most like yours holds it."


def test_small_pieces():
    assert wording.percent(0, 0) == "–"
    shares = [(1, 3), (999, 1000), (4, 4), (9, 2000), (1, 10**6), (0, 5)]
    assert [wording.percent(*share) for share in shares] == [
        "33%",
        "99%",
        "100%",
        "0.45%",
        "under 0.01%",
        "0%",
    ]
    assert wording.listing(list("abcde"), most=3) == "a, b and 3 more"
    assert [wording.title(label) for label in ("Cakes, sheet", "Tea")] == ["“Cakes, sheet”", "Tea"]


def test_a_rating_taken_back_is_not_called_a_rating():
    toy = rr.load_sample("toy")
    model = rr.NRR().fit(toy)
    assert "You took it back" in model.explain(toy.profile("User1").without("Item1"), "Item1").reason
    assert "You liked it already" in model.explain("User1", "Item1").reason


def test_votes_for_and_against_are_separate_rules():
    by_rule = rr.UserKNN().fit(rr.load_sample("toy")).explain("User1", "Item5").by_rule()
    assert by_rule["rule"].tolist() == ["Neighbors who like it", "Neighbors who do not like it"]


def test_a_repeat_is_counted_in_the_latest_orders():
    held = {"tea": range(50), "jam": [3, 29, 30, 49], "figs": [2, 10]}
    lines = pd.DataFrame(
        [(order, item) for item in held for order in held[item]], columns=["order_id", "item_id"]
    )
    lines = lines.assign(
        user_id="ann", timestamp=pd.Timestamp("2024") + pd.to_timedelta(lines["order_id"], "D")
    )
    ratings = rr.Ratings.from_frame(lines)
    rows = [counts.repeat(ratings.profile("ann"), ratings.item_index(item), 1) for item in held]
    assert [(row.count, row.antecedent_count) for row in rows] == [(20, 20), (2, 20), (1, 40)]


def test_a_second_mention_drops_the_year():
    labels = ["Heat (1995)", "Seven (a.k.a. Se7en) (1995)", "(500) Days (2009)", "(untitled)"]
    assert [wording.shortened(label) for label in labels] == ["Heat", "Seven", "(500) Days", "(untitled)"]


@pytest.mark.parametrize(
    ("share", "text"),
    [
        (0.125, "13%"),
        (0.0625, "6.3%"),
        (0.0999, "10%"),
        (-0.042, "−4.2%"),
        (1.37, "137%"),
        (0.7 + 0.2 + 0.1, "100%"),
        (0.9999, "99%"),
        (-1e-17, "0%"),
        (float("nan"), "–"),
    ],
)
def test_a_share_may_be_negative_or_above_the_whole_and_its_halves_round_up(share, text):
    assert wording.percent(share) == text
