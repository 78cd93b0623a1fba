"""Exact sentences, from terms made by hand on 100 users. 20 like tea, 10 jam, 34 milk, and 4 figs."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import rulerec as rr
from rulerec.core import wording
from rulerec.explain import counts, reasons, sentences
from rulerec.explain.terms import Business, Demand, Repeat, Rule, ScoreParts, WeightedRule
from rulerec.mining.rule_counts import RuleCounts

FANS = {"tea": range(20), "jam": range(10), "milk": range(0, 100, 3), "figs": range(4), "rice": range(100)}
FANS["honey"] = [*range(12), 30, 50, 70]
# Other items give everyone six likes, so that no pair is owed to the size of a basket.
PAIRS = [(user, item) for item in FANS for user in FANS[item]]
PAIRS += [
    (user, f"other {(7 * user + 11 * extra) % 60}")
    for user in range(100)
    for extra in range(6 - sum(user in fans for fans in FANS.values()))
]
DATA = rr.Ratings.from_frame(pd.DataFrame(PAIRS, columns=["user_id", "item_id"]))
HONEY = DATA.item_index("honey")


def rule(like, contribution, **more):
    pair = counts.pair(DATA, DATA.item_index(like), HONEY)
    return WeightedRule(contribution, counts=pair.counts, antecedents=pair.antecedents, weight=1, **more)


def reason(terms, neighbors=range(20), profile=None):
    profile = profile or DATA.profile().like("tea", "jam", "milk", "figs", "rice")
    own = counts.OwnNeighbors(
        np.array(neighbors, np.int32), np.ones(len(neighbors)), [len(neighbors)] if neighbors else []
    )
    mined = [term for term in terms if term.kind != "business"]
    by_hand = [term for term in terms if term.kind == "business"]
    total = np.array([sum(term.contribution for term in mined)])
    parts = ScoreParts.of_terms(profile, [mined])
    return next(reasons.finish([reasons.Draft(profile, own, np.array([HONEY]), parts, total, [by_hand])]))


TEA = "60% of the 20 users who liked that also liked this, against 15% of everyone."
NEARBY = "60% of the 20 users most like you liked it, against 15% of everyone."
LIKE_YOU = f"Popular with users like you. {NEARBY}"
BASE = Rule(1, base=1, scope="neighbor", user_id=7, counts=RuleCounts(24, 30, 24, 30))
DEMAND = Demand(1, days=14, recent=212, recent_total=900, ever=500, ever_total=9000, in_orders=True)
IN_DEMAND = "In demand now. It had 212 orders in the last 14 days."
CASES = [
    ([rule("tea", 1)], f"Because you liked tea. {TEA}"),
    (
        [rule("tea", 1), rule("jam", 2), rule("milk", 0.1)],
        "Because you liked jam and tea. 10 of the 10 users who liked jam also liked this, against 15% of everyone.",
    ),
    # A second like must give half as much as the first.
    ([rule("tea", 2), rule("jam", 0.9)], f"Because you liked tea. {TEA}"),
    # Neither a handful nor what could be chance is named.
    ([rule("figs", 3), rule("tea", 1)], f"Because you liked tea, among others. {TEA}"),
    ([rule("rice", 2), rule("tea", 1)], f"Because you liked tea, among others. {TEA}"),
    ([rule("rice", 1)], LIKE_YOU),
    # Nor is a like that gives less than 8%, though from 5% on it may be the taste that the neighbors share.
    ([rule("rice", 93), rule("tea", 7)], f"Popular with users who share your taste for tea. {NEARBY}"),
    ([rule("rice", 96), rule("tea", 4)], LIKE_YOU),
    # Counts from around a neighbor give way to those among everyone, or among one's own neighbors.
    ([replace(BASE, base=0.2, antecedents=frozenset(["tea"]))], f"Because you liked tea. {TEA}"),
    ([replace(BASE, base=0.8, antecedents=frozenset(["tea"]))], LIKE_YOU),
    ([BASE], LIKE_YOU),
    ([DEMAND], IN_DEMAND),
    ([DEMAND, rule("tea", 0.5)], f"{IN_DEMAND} It also goes with tea, which you liked."),
    ([DEMAND, rule("tea", 2)], f"Because you liked tea. {TEA}"),
    ([Repeat(1, 5, 6), rule("tea", 0.05)], "One of your regulars. It was in 5 of your last 6 orders."),
    (
        [Repeat(1, 1, 6), rule("tea", 2)],
        "You liked it before. It was in 1 of your last 6 orders. It also goes with tea, which you liked.",
    ),
    (
        [rule("tea", 1), rule("milk", -2)],
        "On balance the rules count against it, most of all because you liked milk.",
    ),
    ([BASE, Business(-1, "No")], "Kept off the list by the business rule “No”."),
    ([Business(1, "Ours")], "Put forward by the business rule “Ours”, not by the data."),
    (
        [rule("tea", 1), Business(0.2, "Up"), Business(-0.1, "Down")],
        f"Because you liked tea. {TEA} It is raised by the business rule “Up” and lowered by the business rule “Down”.",
    ),
    ([], "Nothing in the data speaks for it."),
]


@pytest.mark.parametrize(("terms", "text"), CASES)
def test_sentences(terms, text):
    found = reason(terms)
    assert found.text == text
    assert "business" not in found.for_customer
    assert not any(map(str.isdigit, found.for_customer))


def test_a_dislike_is_never_named():
    profile = DATA.profile().like("tea").rate("jam", 0)
    terms = [rule("jam", 3, liked=False), rule("tea", 1)]
    assert reason(terms, profile=profile).lead == "Because you liked tea, among others."


def test_what_is_rarer_among_the_neighbors_is_not_called_popular():
    assert (
        reason([BASE], range(71, 100)).text == "A common choice. 15% of the 100 users in the data liked it."
    )


def test_the_customers_form_is_short_whatever_the_titles():
    for length in (10, 40, 70, 300):
        titles = {"tea": f"{'Tea ' * (length // 4)}(1999)", "jam": "J" * length}
        items = pd.DataFrame({"item_id": list(titles), "title": list(titles.values())})
        data = rr.Ratings.from_frame(DATA.to_frame()[["user_id", "item_id"]], items=items)
        for first, second in (("tea", "jam"), ("jam", "tea")):
            said = reason(
                [rule(first, 1.1), rule(second, 1)], profile=data.profile().like("tea", "jam")
            ).for_customer
            assert said.startswith(f"Because you liked {titles[first][:7]}")
            assert len(said) < 90
            assert "1999" not in said


def test_any_term_has_a_sentence():
    dislike = sentences.about(DATA.profile(), HONEY, rule("tea", 1, liked=False))
    assert "60% of the 20 users who liked tea" in dislike
    assert "counts for less" in dislike
    assert "80% of the 30 users most like User 7" in sentences.about(DATA.profile(), HONEY, BASE)


def test_only_a_term_with_an_unexpected_sign_is_explained():
    def unexpected_sign(term):
        return sentences.unexpected_sign(DATA.words, term)

    assert not unexpected_sign(rule("tea", 1))
    assert "low rating count for it" in unexpected_sign(rule("tea", 1, liked=False))
    assert "count twice" in unexpected_sign(rule("tea", -1))
    assert "less often" in unexpected_sign(replace(rule("tea", -1), counts=RuleCounts(1, 20, 15, 100)))


def test_a_like_is_called_recent_where_it_is():
    movies = rr.load_sample("movies")
    model = rr.WeightedNRR(penalty=320, time_mix=rr.TimeMix(recency=1)).fit(movies)
    frame = movies.to_frame()
    recent = 0
    for user in movies.user_ids[:15]:
        times = frame[frame["user_id"] == user].set_index("item_id")["timestamp"]
        why = model.explain(user, model.recommend(user)["item_id"][0])
        for like in why.named_likes:
            since = (times > times[like]).sum()
            recent += "you recently liked" in why.reason
            assert since <= 5 or "recently" not in why.reason
            term = next(term for term in why.rows if like in term.antecedents)
            assert (f"You have rated {since:,} film" in why.sentence(term)) == (since > 0)
    assert recent > 1


def test_a_single_person_who_does_not_like_it_is_not_counted_as_a_group():
    alone = replace(rule("tea", 1), counts=RuleCounts(0, 1, 15, 100))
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
    assert [(row.count, row.orders) for row in rows] == [(20, 20), (2, 20), (1, 40)]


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
