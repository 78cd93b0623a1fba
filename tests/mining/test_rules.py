"""Rules, their measures and their filters, against brute force."""

from fractions import Fraction

import numpy as np
import oracle
import pytest

import rulerec as rr
from rulerec.mining.baskets import as_transactions
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.rule_set import RuleSet
from rulerec.mining.rules import RuleTable

MEASURES = ("confidence", "support", "lift", "leverage", "conviction", "lift_low")


def by_rule(frame):
    rows = {(row["antecedents"], *row["consequents"]): row for row in frame.to_dict("records")}
    assert len(rows) == len(frame)
    return rows


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize(("n_baskets", "max_length"), [(20, 1), (20, 2), (12, 4), (20, None), (90, 3)])
@pytest.mark.parametrize("include_empty", [False, True])
def test_rules_equal_brute_force(policy, n_baskets, max_length, include_empty):
    baskets = [*oracle.random_baskets(n_baskets, n_baskets, 7), {5, 7, 10}]
    expected = oracle.rules(baskets, oracle.frequent(baskets, policy, max_length))
    expected = {rule: counts for rule, counts in expected.items() if rule[0] or include_empty}
    frame = rr.mine(baskets, policy, max_length).rules(include_empty=include_empty)
    assert frame["confidence"].is_monotonic_decreasing
    found = by_rule(frame)
    assert {rule: (row["count"], row["antecedent_count"]) for rule, row in found.items()} == expected
    for rule, row in found.items():
        measures = oracle.measures(baskets, *rule)
        assert {name: row[name] for name in measures} == pytest.approx(measures)
        assert row["redundant"] == oracle.is_redundant(rule, expected)


def test_a_confidence_at_the_threshold_is_kept():
    found = rr.mine(3 * [["a", "b"]] + [["a"]] + 6 * [["c"]], rr.Apriori(0.1))
    assert (frozenset("a"), "b") in by_rule(found.rules(0.75))
    assert (frozenset("a"), "b") not in by_rule(found.rules(0.7501))
    assert (frozenset("a"), "b") in by_rule(
        rr.mine(7 * [["a", "b"]] + 93 * [["a"]], rr.Apriori(0)).rules(0.07)
    )


def test_a_tie_makes_the_longer_rule_redundant():
    baskets = [list(basket) for basket in ["abc", "abc", "ab", "ac", "ac", "a"]]
    rules = by_rule(rr.mine(baskets, rr.Apriori(0.1)).rules())
    assert rules[frozenset("ab"), "c"]["redundant"]
    assert not rules[frozenset("a"), "c"]["redundant"]


def test_filters_keep_what_they_say():
    baskets = oracle.random_baskets(1, 40)
    policy = rr.ItemSupports({5: 0.05, 10: 0.1}, default=0.45)
    itemsets = oracle.frequent(baskets, policy, 4)
    rules = {rule: counts for rule, counts in oracle.rules(baskets, itemsets).items() if rule[0]}
    table = rr.mine(baskets, policy, 4).rule_table
    likes, seen = {5, 6, 8, 9}, {5, 6, 8, 9, 11}
    for kept, wanted in [
        (table.filter(left=["5", 6]), lambda x, y: x & {5, 6}),
        (table.filter(right=[10]), lambda x, y: y == 10),
        (table.filter(items=[10]), lambda x, y: 10 in x | {y}),
        (table.filter(without=[10, 6]), lambda x, y: not {10, 6} & (x | {y})),
        (table.filter(max_count=12), lambda x, y: rules[x, y][0] <= 12),
        (table.filter(lengths=[2, 4]), lambda x, y: len(x) in (1, 3)),
        (table.filter(min_support=0.3), lambda x, y: rules[x, y][0] >= 12),
        (table.filter(min_confidence=0.8), lambda x, y: Fraction(*rules[x, y]) >= Fraction(4, 5)),
        (table.filter(min_lift=1.1), lambda x, y: oracle.measures(baskets, x, y)["lift"] >= Fraction(11, 10)),
        (table.filter(redundant=False), lambda x, y: not oracle.is_redundant((x, y), rules)),
        (table.take(table.fires(likes, seen)), lambda x, y: x <= likes and y not in seen),
        (table.take(table.needs_efig), lambda x, y: x not in itemsets),
    ]:
        assert 0 < len(kept) < len(table)
        assert set(by_rule(kept.to_frame())) == {rule for rule in rules if wanted(*rule)}


@pytest.mark.parametrize("measure", MEASURES)
def test_the_best_few_open_the_full_order(measure):
    table = rr.mine(oracle.random_baskets(2, 30), rr.Apriori(0.1)).rule_table
    everything = table.best(measure).to_frame()
    assert (np.diff(np.nan_to_num(table.best(measure).measure(measure))) <= 0).all()
    for n in (0, 1, 17, 10_000):
        assert list(by_rule(table.best(measure, n).to_frame())) == list(by_rule(everything))[:n]


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
@pytest.mark.parametrize(("here", "there"), [(range(20), range(150)), (range(150), range(30, 40))])
def test_rules_counted_elsewhere(policy, here, there):
    baskets = oracle.random_baskets(4, 150)
    own = Itemsets(RuleSet.learn(as_transactions(baskets), np.array(here, np.int32), policy, 3), 3)
    theirs = [baskets[row] for row in there]
    recounted = own.rule_table.among(np.array(there, np.int32))
    for (left, item), row in by_rule(recounted.to_frame()).items():
        both, base = oracle.count(theirs, left | {item}), oracle.count(theirs, left)
        assert (row["count"], row["antecedent_count"]) == (both, base)
        assert row["consequent_count"] == oracle.count(theirs, {item})
        assert row["confidence"] == pytest.approx(both / base if base else np.nan, nan_ok=True)


def test_a_frame_of_rules_becomes_a_table_and_the_same_frame_again():
    ratings = oracle.as_ratings(oracle.random_table(0, 40))
    frame = rr.mine(ratings, rr.Apriori(0.1)).rules().assign(weight=lambda rules: np.arange(len(rules)))
    table = RuleTable.from_frame(frame, ratings)
    assert table.to_frame().equals(frame)
    assert table.best("weight", 1).to_frame().equals(frame.tail(1).reset_index(drop=True))
    assert (table.among().counts == frame["count"]).all()
    assert RuleTable.from_frame(frame.head(0), ratings).best().to_frame().empty


def test_a_bad_bound_or_number_of_rules_is_named():
    table = rr.mine([["a", "b"]], rr.Apriori(0.1)).rule_table
    with pytest.raises(rr.SettingError, match=r"min_weight is no filter.*confidence"):
        table.filter(min_weight=1)
    with pytest.raises(rr.SettingError, match="min_lift must be a number"):
        table.filter(min_lift=None)
    with pytest.raises(rr.SettingError, match="lengths must be a list"):
        table.filter(lengths=2)
    with pytest.raises(rr.SettingError, match="n must be a whole number"):
        table.best("lift", -1)


@pytest.mark.parametrize("measure", MEASURES)
def test_the_best_of_many_rules_are_those_that_pandas_sorts_first(measure):
    likes = np.random.default_rng(0).random((30, 60)) < 0.6
    table = rr.mine([np.flatnonzero(row).tolist() for row in likes], rr.Apriori(0.1)).rule_table
    frame = table.to_frame().assign(shortness=-table.lengths, lift_low=table.measure("lift_low"))
    assert len(frame) > 70_000
    expected = frame.sort_values([measure, "count", "shortness"], ascending=False, kind="stable").head(40)
    assert list(by_rule(table.best(measure, 40).to_frame())) == list(by_rule(expected))
    assert (
        len(table.filter(min_confidence=2 / 3)) == (3 * frame["count"] >= 2 * frame["antecedent_count"]).sum()
    )


def test_one_id_is_not_taken_for_a_list_of_its_letters():
    found = rr.mine(3 * [["tea", "jam"]], rr.Apriori(0.5))
    with pytest.raises(rr.SettingError, match="right must be a list of item ids"):
        found.rule_table.filter(right="tea")
    with pytest.raises(rr.SettingError, match="likes must be a list of item ids"):
        rr.walk(found.efig(), "tea")
