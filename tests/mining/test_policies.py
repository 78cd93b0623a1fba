"""A threshold keeps what sits exactly on it, and a policy never changes."""

import copy
import dataclasses
import pickle
from fractions import Fraction

import numpy as np
import oracle
import pytest

import rulerec as rr
from rulerec.mining.policies import count_of, counts_of

TEA_AND_JAM = 5 * [["tea", "jam"]] + [["tea"]]


def test_every_fraction_of_a_total_gives_back_its_count():
    for total in range(1, 130):
        assert [count_of(count / total, total) for count in range(total + 1)] == list(range(total + 1))


def test_the_count_is_the_least_that_reaches_the_share():
    rng = np.random.default_rng(0)
    totals = np.append(np.arange(1, 300), rng.integers(1, 2**31, 300))
    for share in [0, 1, 0.07, 5 / 6, 1e-12, np.nextafter(0.07, 1), np.nextafter(1 / 3, 1), *rng.random(20)]:
        counts = counts_of(share, totals)
        assert (counts / totals >= share).all()
        assert ((counts - 1) / totals < share).all()
    assert count_of(0.5, 0) == count_of(0, 0) == 0


@pytest.mark.parametrize("share", [0.07, np.float32(0.07), np.float64(0.07), Fraction(7, 100)], ids=repr)
def test_seven_percent_of_a_hundred_is_seven(share):
    assert count_of(share, 100) == 7


@pytest.mark.parametrize(
    "policy",
    [
        rr.Apriori(5 / 6),
        rr.MSApriori(5 / 6, 0),
        rr.IMSApriori(5 / 6, 0),
        rr.ItemSupports({"jam": 5 / 6}, default=1),
    ],
    ids=repr,
)
def test_a_fraction_keeps_what_sits_on_it(policy):
    found = rr.mine(TEA_AND_JAM, policy)
    assert len(found) == 3
    assert len(found.rules(5 / 6)) == 2


@pytest.mark.parametrize("policy", [rr.MSApriori(0, 5 / 6), rr.IMSApriori(0, 5 / 6, "max")], ids=repr)
def test_beta_and_alpha_may_be_fractions(policy):
    assert len(rr.mine([*TEA_AND_JAM, ["jam"]], policy)) == 3


@pytest.mark.parametrize("measure", ["support", "confidence", "lift"])
def test_filtering_by_a_rules_own_value_keeps_it(measure):
    table = rr.mine(oracle.random_baskets(0, 57), rr.Apriori(0.05)).rule_table
    values = table.to_frame()[measure]
    for value in values.unique():
        assert len(table.filter(**{f"min_{measure}": value})) == (values >= value).sum()


@pytest.mark.parametrize("policy", oracle.POLICIES, ids=repr)
def test_a_policy_is_a_key(policy):
    assert len({policy, copy.deepcopy(policy), pickle.loads(pickle.dumps(policy))}) == 1
    with pytest.raises(AttributeError):
        setattr(policy, dataclasses.fields(policy)[0].name, 0.5)


def test_the_supports_of_items_cannot_change():
    given = {"tea": 0.5}
    policy = rr.ItemSupports(given)
    given["tea"] = 0.9
    with pytest.raises(TypeError):
        policy.supports["tea"] = 0.9
    with pytest.raises(TypeError):
        policy.supports.update(tea=0.9)
    assert policy == rr.ItemSupports({"tea": 0.5})


def test_an_error_carries_the_settings_that_it_names():
    with pytest.raises(rr.BudgetError) as refusal:
        rr.mine(TEA_AND_JAM, rr.Apriori(0.5), budget=2)
    assert [setting.name for setting in refusal.value.message.settings] == ["max_length", "min_support"]
