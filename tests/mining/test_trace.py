import math
import random
from itertools import combinations

import pytest

import rulerec as rr

POLICIES = [
    rr.Apriori(0.25),
    rr.MSApriori(0.1, 0.7),
    rr.IMSApriori(0.1, 0.5),
    rr.ItemSupports({"a": 0.9, "b": 0.1}, default=0.4),
    rr.AdaptiveSupport(5, 20),
]


def random_baskets(seed):
    rng = random.Random(seed)
    shares = {item: rng.uniform(0.15, 0.9) for item in "abcdef"}
    return [["a", "b"]] + [[i for i in shares if rng.random() < shares[i]] for _ in range(rng.randint(3, 90))]


def fates(trace):
    return {"".join(sorted(c.itemset)): (c.outcome, c.count) for c in trace}


def test_a_run_worked_by_hand():
    baskets = [list(basket) for basket in ("abc", "abc", "abd", "ad", "bc", "e")]
    assert fates(rr.trace(baskets, rr.Apriori(0.3), max_length=None)) == {
        "a": ("frequent", 4),
        "b": ("frequent", 4),
        "c": ("frequent", 3),
        "d": ("frequent", 2),
        "e": ("infrequent", 1),
        "ab": ("frequent", 3),
        "ac": ("frequent", 2),
        "ad": ("frequent", 2),
        "bc": ("frequent", 3),
        "bd": ("infrequent", 1),
        "cd": ("infrequent", 0),
        "abc": ("frequent", 2),
        "abd": ("pruned", None),
        "acd": ("pruned", None),
    }


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: type(policy).__name__)
@pytest.mark.parametrize("max_length", [1, 2, 3, None])
def test_the_outcome_is_the_miners_and_every_reason_holds(policy, max_length):
    for seed in range(12):
        baskets = random_baskets(seed)

        def count(itemset, baskets=baskets):
            return sum(itemset <= set(basket) for basket in baskets)

        trace = rr.trace(baskets, policy, max_length)
        mined = rr.mine(baskets, policy, max_length).to_frame()
        assert {c.itemset: c.count for c in trace if c.outcome == "frequent"} == dict(
            zip(mined["itemsets"], mined["count"], strict=True)
        )
        assert len({c.itemset for c in trace}) == len(trace)
        for c in trace:
            assert (count(c.itemset) >= c.threshold) == (c.outcome == "frequent")
            if c.outcome == "pruned":
                assert c.blocker < c.itemset and count(c.blocker) < c.threshold
            else:
                assert c.count == count(c.itemset)
            if c.level > 1:
                assert c.parents[0] | c.parents[1] == c.itemset


def test_apriori_counts_exactly_the_itemsets_whose_parts_are_all_frequent():
    for seed in range(10):
        baskets = random_baskets(seed)
        need = math.ceil(len(baskets) / 4)
        everything = [frozenset(s) for k in range(1, 7) for s in combinations("abcdef", k)]
        counts = {s: sum(s <= set(basket) for basket in baskets) for s in everything}
        expected = {
            s for s in everything if (all(counts[s - {i}] >= need for i in s) if len(s) > 1 else counts[s])
        }
        assert {
            c.itemset for c in rr.trace(baskets, rr.Apriori(0.25), None) if c.count is not None
        } == expected


def test_a_part_with_a_higher_threshold_prunes_nothing():
    baskets = [list("abc")] * 2 + [["a"]] * 4 + [["b"]] * 4
    trace = rr.trace(baskets, rr.ItemSupports({"a": 0.5, "b": 0.7, "c": 0.2}))
    assert fates(trace)["ab"] == ("infrequent", 2)
    assert fates(trace)["abc"] == ("frequent", 2)
    assert [c.itemset for c in trace if c.kept] == [{"b"}]


def test_the_frame_and_its_notebook_view():
    trace = rr.trace([["<b>", "x"], ["x"]], rr.Apriori(0.5))
    frame = trace.to_frame()
    assert frame[["level", "count", "outcome"]].values.tolist() == [
        [1, 1, "frequent"],
        [1, 2, "frequent"],
        [2, 1, "frequent"],
    ]
    assert "&lt;b&gt;" in trace._repr_html_() and "<b>" not in trace._repr_html_()


@pytest.mark.parametrize("baskets", [[], [[], []]])
def test_no_items_give_no_candidates(baskets):
    frame = rr.trace(baskets, rr.Apriori(0.5)).to_frame()
    assert frame.empty and "outcome" in frame


@pytest.mark.parametrize("baskets", [[range(40)], [[item] for item in range(600)]])
def test_too_many_candidates_are_refused(baskets):
    with pytest.raises(rr.BudgetError, match=r"100,000 candidates.*min_support"):
        rr.trace(baskets, rr.Apriori(0), max_length=None)
