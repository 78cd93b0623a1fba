"""A rule set gives one answer, however it is narrowed or sorted."""

import numpy as np
import pandas as pd
import pytest

import rulerec as rr


@pytest.fixture(scope="module")
def shop():
    return rr.load_sample("shop")


@pytest.fixture(scope="module", params=["found", "mined", "neighborhood", "firing"])
def rules(request, shop):
    if request.param == "found":
        return rr.rules_of(shop)
    if request.param == "mined":
        return rr.rules_of(rr.GlobalRules(rr.Apriori(0.01)).fit(shop))
    model = rr.NRR() if request.param == "neighborhood" else rr.WeightedNRR(penalty=80)
    return rr.rules_of(model.fit(shop), 7, n=5)


def held(selection):
    frame = selection.to_frame(folded=True)
    return set(zip(frame["antecedents"], frame["consequents"], frame["count"], strict=True))


def test_a_narrower_search_holds_all_that_a_wider_one_does(rules):
    everything = held(rules.select())
    assert everything
    for left, (right,), _ in sorted(everything, key=str)[:: len(everything) // 6 + 1]:
        item = min(left)
        from_item, to_right = held(rules.select(left=[item])), held(rules.select(right=[right]))
        assert from_item >= {rule for rule in everything if item in rule[0]}
        assert to_right >= {rule for rule in everything if right in rule[1]}
        both = {rule for rule in from_item | to_right if item in rule[0] and right in rule[1]}
        assert held(rules.select(left=[item], right=[right])) >= both


def test_neither_the_order_nor_folding_changes_which_rules_pass(rules):
    passing = held(rules.select(min_confidence=0.4))
    assert 0 < len(passing) < len(rules.table)
    for by in rules.table.rankings:
        selection = rules.select(min_confidence=0.4, fold=True, by=by, reverse=True)
        assert held(selection) == passing
        values = selection.to_frame()[by]
        assert values.is_monotonic_decreasing if by.startswith("p_") else values.is_monotonic_increasing


def test_every_kind_refuses_an_unknown_item_and_a_negative_number_of_rows(rules):
    for side in ("left", "right", "items", "without"):
        with pytest.raises(rr.UnknownItemError):
            rules.select(**{side: ["no such item"]})
    with pytest.raises(rr.SettingError):
        rules.select().first(-1)


def test_a_person_can_be_named_by_id(rules, shop):
    assert held(rules.select(fires_for=7)) == held(rules.select(fires_for=shop.profile(7))) != set()


def test_personal_rules_reach_an_item_below_the_list(shop):
    model = rr.WeightedNRR(penalty=80).fit(shop)
    eighth = model.recommend(7, 8)["item_id"].iloc[-1]
    found = rr.rules_of(model, 7, n=2).select(right=[eighth]).to_frame()
    assert found["contribution"].sum() == pytest.approx(model.explain(7, eighth).score)


def test_what_has_no_rules_is_refused(shop):
    with pytest.raises(rr.SettingError, match="has no rules"):
        rr.rules_of(rr.Popular().fit(shop))
    with pytest.raises(rr.SettingError, match="come from a model"):
        rr.rules_of(shop, 7)
    with pytest.raises(rr.SettingError, match="Say whose"):
        rr.rules_of(rr.NRR().fit(shop))


def test_with_repeats_the_rules_lead_to_both_shelves():
    rng = np.random.default_rng(0)
    orders = [
        (order % 60, order, rng.choice(12, 2, replace=False) + 12 * (order % 2)) for order in range(240)
    ]
    lines = [
        (user, order, item, 1_700_000_000 + 20_000 * order) for user, order, items in orders for item in items
    ]
    ratings = rr.Ratings.from_frame(
        pd.DataFrame(lines, columns=["user_id", "order_id", "item_id", "timestamp"])
    )
    model = rr.WeightedNRR(20, time_mix=rr.TimeMix(repeat=5)).fit(ratings).with_repeats()
    shown = rr.offer(model, 0, 2)
    assert len(shown.shelves) == 2
    rules = rr.rules_of(model, 0, n=2).select().to_frame()
    assert frozenset().union(*rules["consequents"]) == set(shown.item_ids)
    # Both directions of a pair can fire then, and each adds to another item's score.
    assert rr.rules_of(model, 0, n=2).select(fold=True).to_frame().equals(rules)
