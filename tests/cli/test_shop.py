"""The commands that need orders, dates and prices, on a made-up shop."""

from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import rulerec as rr
from rulerec.evaluation.plans import usual_evaluation

SHELVES = [["tent", "pegs", "mallet", "lamp", "stove"], ["tea", "jam", "scones", "cream", "honey"]]


@pytest.fixture(scope="module")
def lines():
    """Each of 120 customers orders six times from one shelf, and always both of its first two items or neither."""
    rng = np.random.default_rng(0)
    rows = []
    for customer in range(120):
        shelf = SHELVES[customer % 2] + [f"extra {customer % 2}{n}" for n in range(12)]
        for visit in range(6):
            day = pd.Timestamp("2024-01-01") + pd.Timedelta(days=int(20 * visit + rng.integers(20)))
            items = {*rng.choice(shelf[2:], 2).tolist(), *(shelf[:2] if rng.random() < 0.2 else [])}
            who = f"person{customer}@example.org"
            rows += [(who, f"o{customer}-{visit}", item, day, 1, len(item)) for item in sorted(items)]
    return pd.DataFrame(rows, columns=["user_id", "order_id", "item_id", "timestamp", "quantity", "price"])


@pytest.fixture
def shop(run, lines):
    lines.to_csv("shop.csv", index=False)
    return rr.read_ratings("shop.csv")


@pytest.mark.parametrize("repeats", [False, True])
def test_backtest_gives_the_librarys_figures_beside_the_simple_lists(run, shop, repeats):
    models = {"weighted": rr.WeightedNRR(), "popular": rr.Popular(), "trending": rr.Trending()}
    expected = rr.backtest(
        models | {"ease": rr.EASE(), "again": rr.BuyAgain()}, shop, "2024-03-20", 20, repeats, n=3
    )
    line = f"backtest shop.csv -m weighted --at 2024-03-20 --days 20 -n 3 {'--repeats' * repeats}"
    found = run(f"{line} --format csv").frame()
    figures = ["users", "hit_rate", "ndcg", "revenue"]
    assert_frame_equal(
        found.set_index("model")[figures],
        expected.set_index("model")[figures],
        check_like=True,
        check_dtype=False,
    )
    assert (set(found["data"]), set(found["protocol"]), "again" in set(found["model"])) == (
        {"shop.csv"},
        {"backtest"},
        repeats,
    )
    said = run(line).out
    assert f"Of {expected['users'][0]} customers, {expected['hits'][0]} bought something" in said
    assert "Personal rules" in said
    assert not set("$€£") & set(said)


def test_backtest_and_summary_agree_and_business_rules_act_on_every_method(run, shop):
    rules = rr.BusinessRules([rr.BusinessRule("Out", "block", ["tea", "tent", "jam", "pegs"])])
    Path("out.yaml").write_text(rules.to_yaml())
    flags = "shop.csv -m knn --days 14 --rules out.yaml"
    hits = run(f"backtest {flags} --format csv").frame().set_index("model")["hits"]
    popular = {"free": rr.Popular(), "steered": rr.Popular().with_rules(rules)}
    expected = rr.backtest(popular, shop, days=14).set_index("model")["hits"]
    assert hits["popular"] == expected["steered"] != expected["free"]

    said = " ".join(run(f"backtest {flags} --dates 3").out.split())
    run(f"summary {flags} -o summary.html")
    page = unescape(Path("summary.html").read_text())
    verdict = usual_evaluation(rr.UserKNN().with_rules(rules).fit(shop), 14).verdict
    assert f"{hits['knn']} bought" in verdict.figures
    assert all(sentence in said and sentence in page for sentence in verdict)


def test_a_saved_model_is_backtested_as_it_lists(run, shop):
    rr.save(rr.UserKNN().fit(shop).with_repeats(), "again.rulerec")
    assert run("backtest again.rulerec --format csv").frame()["repeats"].all()
    assert "Buy again did better than" in run("backtest shop.csv -m again").out


@pytest.mark.parametrize("users", [["nobody"], ["nobody", "no one"], ["nobody", "person0@example.org"]])
def test_a_model_saved_with_its_fallback_serves_unknown_users_as_the_library_does(run, shop, users):
    model = rr.UserKNN().fit(shop)
    rr.save(model.with_fallback(), "served.rulerec")
    with pytest.warns(UserWarning, match="nobody") as warned:
        expected = rr.load("served.rulerec").recommend_all(users=users)
    flags = " ".join(f"-u '{user}'" for user in users)
    ran = run(f"recommend served.rulerec {flags} --no-reasons --format csv")
    assert (ran.code, ran.err.strip()) == (0, str(warned[0].message))
    assert_frame_equal(ran.frame(), expected.drop(columns="source"), check_dtype=False)
    rr.save(model, "bare.rulerec")
    assert run(f"recommend bare.rulerec {flags}").code == 4


def test_a_summary_of_a_day_outside_the_data_is_refused(run, shop):
    ran = run("summary shop.csv -m popular --at 2031-01-01")
    assert ran.code and "--at must be a day from 2024-01-02" in ran.err


def test_a_backtest_without_dates_offers_the_random_split(run):
    ran = run("backtest toy.csv")
    assert (ran.code, ran.out) == (1, "")
    assert "no dates" in ran.err
    assert "rulerec evaluate" in ran.err


def test_repeats_are_marked(run, shop):
    lists = run("recommend shop.csv -m weighted --repeats --format csv").frame()
    bought = set(shop.to_frame()[["user_id", "item_id"]].itertuples(index=False, name=None))
    is_again = [pair in bought for pair in zip(lists["user_id"], lists["item_id"], strict=True)]
    assert (lists["new_or_again"] == "again").tolist() == is_again
    assert any(is_again)
    assert {"title", "reason"} <= set(lists)


def test_rules_are_those_that_hold_unless_thresholds_are_given(run, shop):
    run("rules shop.csv --by-order -o found.csv")
    expected = rr.find_rules(shop.by_order())
    assert_frame_equal(rr.read_rules("found.csv"), expected, check_like=True)
    assert "solid" in run("rules shop.csv --by-order").out
    run("rules shop.csv --min-support 0.3 -o mined.csv")
    assert_frame_equal(rr.read_rules("mined.csv"), rr.GlobalRules(rr.Apriori(0.3)).fit(shop).rules())


@pytest.mark.parametrize(
    "flags", ["", "--min-support 0.1", "-u person0@example.org --n-learn 20", "-u person0@example.org"]
)
def test_rules_can_be_kept_to_an_item(run, shop, flags):
    item = rr.WeightedNRR().fit(shop).recommend("person0@example.org")["item_id"][0]
    run(f"rules shop.csv {flags} --item '{item.upper()}' -o rules.csv")
    rules = rr.read_rules("rules.csv")
    assert len(rules)
    assert all(
        item in left | right for left, right in zip(rules["antecedents"], rules["consequents"], strict=True)
    )


def test_related_for_an_item_and_for_the_catalog(run, shop):
    assert "pegs" in run("related shop.csv --by-order --item tent").out.splitlines()[3]
    whole = run("related shop.csv --by-order -n 2 --format csv")
    assert_frame_equal(whole.frame(), rr.related(shop.by_order(), n=2))
    assert "@" not in whole.out


def test_bundles(run, shop):
    assert (
        run("bundles shop.csv --format csv").frame()["titles"].tolist() == rr.bundles(shop)["titles"].tolist()
    )
    first, second = run("bundles shop.csv -n 2 --by revenue").out.splitlines()[1:]
    assert first.startswith("pegs + tent") and second.startswith("jam + tea")
