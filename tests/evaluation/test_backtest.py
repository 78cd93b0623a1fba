"""The backtest, against a plain replay in pandas."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from order_lines import order_lines
from scipy import stats

import rulerec as rr
from rulerec.core.wording import percent
from rulerec.data.times import DAY
from rulerec.evaluation.cut import usual_dates
from rulerec.evaluation.result import of_backtest
from rulerec.evaluation.verdicts import backtest_verdict

AT = 90 * DAY


def replay(model, lines, repeats):
    """A row for each user judged: hit, ndcg and revenue."""
    earlier = lines[lines["timestamp"] < AT]
    later = lines[(lines["timestamp"] >= AT) & (lines["timestamp"] < AT + 20 * DAY)]
    model.fit(rr.Ratings.from_frame(earlier))
    found = []
    for user, own in later[later["user_id"].isin(earlier["user_id"].dropna())].groupby("user_id"):
        totals = own.groupby("item_id")["quantity"].sum()
        had = earlier[earlier["user_id"] == user].groupby("item_id")["quantity"].sum()
        wanted = set(totals.index[totals > 0]) - (set() if repeats else set(had.index[had > 0]))
        if wanted:
            listed = list(model.recommend(user, repeats=repeats)["item_id"]) if (had > 0).any() else []
            gain = sum(1 / np.log2(rank + 2) for rank, item in enumerate(listed) if item in wanted)
            ideal = sum(1 / np.log2(rank + 2) for rank in range(min(10, len(wanted))))
            spent = own[own["item_id"].isin(listed)].eval("quantity * price").sum()
            found.append((float(gain > 0), gain / ideal, spent))
    return pd.DataFrame(found, columns=["hit", "ndcg", "revenue"])


@pytest.mark.parametrize("repeats", [False, True])
@pytest.mark.parametrize("seed", [0, 1])
def test_it_equals_a_plain_replay(seed, repeats):
    lines = order_lines(seed)
    lines.loc[len(lines)] = ("undone", "i1", 9001, 0, -1, 2)  # has rows before the day, but holds nothing
    lines.loc[len(lines)] = ("undone", "i2", 9002, AT, 1, 2)
    models = {"knn": rr.UserKNN(), "trending": rr.Trending()}
    results = rr.backtest(models, rr.Ratings.from_frame(lines), AT, 20, repeats).set_index("model")
    expected = {name: replay(model, lines, repeats) for name, model in models.items()}
    for name, users in expected.items():
        figures = [len(users), users["hit"].mean(), users["ndcg"].mean(), users["revenue"].sum()]
        assert results.loc[name, ["users", "hit_rate", "ndcg", "revenue"]].tolist() == pytest.approx(figures)
    for column, lead in {"hit": "lead", "revenue": "revenue_lead"}.items():
        interval = stats.ttest_rel(
            expected["knn"][column], expected["trending"][column]
        ).confidence_interval()
        found = results.loc["knn", [f"{lead}_low", f"{lead}_high"]] / results.loc["knn", "users"]
        assert found.tolist() == pytest.approx(list(interval))


def test_nothing_after_the_day_changes_any_list(monkeypatch):
    lines = order_lines(2)
    other = order_lines(3, 2000).query("timestamp >= @AT").assign(price=999)
    other.loc[other.index[::5], "item_id"] = "brand new"
    other.loc[other.index[::7], "user_id"] = "newcomer"
    earlier = lines[lines["timestamp"] < AT]
    all_returned = earlier.assign(timestamp=AT + 40 * DAY, quantity=-earlier["quantity"])
    models = [rr.WeightedNRR(), rr.NRR(), rr.UserKNN(), rr.EASE(), rr.Popular(), rr.Trending(), rr.BuyAgain()]

    def lists_in_a_backtest(frame):
        fitted, fit = [], rr.Recommender.fit
        with monkeypatch.context() as patch:
            patch.setattr(
                rr.Recommender, "fit", lambda model, *a, **k: fitted.append(model) or fit(model, *a, **k)
            )
            rr.backtest(dict(enumerate(models)), rr.Ratings.from_frame(frame), AT, repeats=True)
        assert {type(model) for model in fitted} >= set(map(type, models))
        return pd.concat(model.recommend_all(repeats=mode) for model in fitted for mode in (False, True))

    changed = pd.concat([other, earlier, all_returned])
    pd.testing.assert_frame_equal(lists_in_a_backtest(lines), lists_in_a_backtest(changed))


def test_a_later_rating_is_a_like_by_the_earlier_mean():
    rated = [("ann", "a", 1, 0), ("ann", "b", 3, 0), ("bob", "c", 5, 0), ("bob", "d", 5, 0)]
    rated += [("ann", "c", 2, DAY), ("ann", "e", 5, DAY), ("bob", "b", 4, DAY)]
    ratings = rr.Ratings.from_frame(
        pd.DataFrame(rated, columns=["user_id", "item_id", "rating", "timestamp"])
    )
    (row,) = rr.backtest({"popular": rr.Popular()}, ratings, "1970-01-02").itertuples()
    assert (row.users, row.hit_rate, row.ndcg) == (1, 1, pytest.approx(1 / (1 + 1 / np.log2(3))))
    assert not hasattr(row, "revenue")


@pytest.fixture(scope="module")
def shop():
    return rr.Ratings.from_frame(order_lines(0))


def test_the_usual_dates_count_back_from_the_end_and_pass_over_a_stray_date(shop):
    assert usual_dates(shop, 20) == [100 * DAY, 60 * DAY, 20 * DAY]
    assert usual_dates(shop) == [90 * DAY, 30 * DAY]
    lines = order_lines(0)
    lines.loc[len(lines)] = ("u9", "typo", 9001, 9000 * DAY, 1, 1)
    assert usual_dates(rr.Ratings.from_frame(lines)) == [90 * DAY, 30 * DAY]


def test_both_kinds_of_list_at_once_equal_each_alone(shop):
    models = {"nrr": rr.NRR(n_predict=5), "popular": rr.Popular()}
    apart = pd.concat([rr.backtest(models, shop, repeats=mode) for mode in (False, True)], ignore_index=True)
    pd.testing.assert_frame_equal(rr.backtest(models, shop, repeats=[False, True]), apart)


def test_subscribers_who_take_nothing_new_are_still_judged_on_repeats():
    lines = pd.DataFrame({"user_id": "ann", "item_id": "tea", "timestamp": [0, 10 * DAY, 70 * DAY]})
    results = rr.backtest(
        {"again": rr.BuyAgain()}, rr.Ratings.from_frame(lines), [60 * DAY, 20 * DAY], 30, [False, True]
    )
    assert results[["repeats", "hit_rate"]].to_numpy().tolist() == [[True, 1]]


def test_a_month_in_which_nobody_comes_back_is_refused():
    lines = pd.DataFrame({"user_id": ["ann", "bob"], "item_id": "tea", "timestamp": [0, 70 * DAY]})
    with pytest.raises(rr.DataError, match="from before 1970-03-02 has a new"):
        rr.backtest({"popular": rr.Popular()}, rr.Ratings.from_frame(lines), 60 * DAY)


def test_a_date_counts_once_however_it_is_written(shop):
    models = {"popular": rr.Popular()}
    pd.testing.assert_frame_equal(
        rr.backtest(models, shop, [AT, "1970-04-01"]), rr.backtest(models, shop, AT)
    )


def test_a_model_can_sit_out_the_further_dates(shop):
    models = {"knn": rr.UserKNN(), "popular": rr.Popular(), "ease": rr.EASE(penalty=20)}
    dates = [AT, 60 * DAY]
    steps = []
    some = rr.backtest(
        models, shop, dates, first_date_only=["ease"], progress=lambda *step: steps.append(step)
    )
    whole = rr.backtest(models, shop, dates)
    assert some["model"].tolist() == ["knn", "popular", "ease", "knn", "popular"]
    assert steps[-1] == (5, 5)
    assert rr.verdict(some) == rr.verdict(whole)


def test_a_verdict_can_be_read_from_a_file(shop, tmp_path):
    results = rr.backtest({"popular": rr.Popular(), "Mine": rr.UserKNN()}, shop)
    results.to_csv(tmp_path / "results.csv")
    again = pd.read_csv(tmp_path / "results.csv")
    again.attrs = results.attrs
    assert rr.verdict(again) == rr.verdict(results)


def test_buying_again_alone_counts_whole_customers(shop):
    both = rr.backtest({"again": rr.BuyAgain()}, shop, repeats=[False, True])
    pd.testing.assert_frame_equal(both, rr.backtest({"again": rr.BuyAgain()}, shop, repeats=True))


def test_buying_again_is_left_out_on_new_items(shop):
    results = rr.backtest({"popular": rr.Popular(), "again": rr.BuyAgain()}, shop, repeats=[False, True])
    assert results[["model", "repeats"]].to_numpy().tolist() == [
        ["popular", False],
        ["popular", True],
        ["again", True],
    ]


def test_the_verdict_gives_customers_and_money_and_no_currency_of_its_own(shop):
    results = rr.backtest({"Mine": rr.UserKNN(), "t": rr.Trending()}, shop, usual_dates(shop))
    mine, theirs = results.iloc[0], results.iloc[1]
    text = rr.verdict(results)
    mailed = order_lines(0).query("timestamp < @AT")["user_id"].nunique()
    assert text.startswith(
        f"Mine did better than every simple list at both dates. Of {mine['users']} customers, {mine['hits']} bought "
        f"something new from their list, against {theirs['hits']} with recent best sellers. That is "
        f"{percent(mine['hit_rate'])} of those who came back and bought something new, and "
        f"{percent(mine['hits'], mailed)} of all {mailed} who would have been mailed."
    )
    assert (
        f"They spent {mine['revenue']:,.0f} on the products listed, against {theirs['revenue']:,.0f}" in text
    )
    assert (
        f"difference is {mine['lead']:.0f} more (95% interval: {mine['lead_low']:.0f} to {mine['lead_high']:.0f})"
        in text
    )
    assert "dates" in text and "bought anyway" in text and "no measure of extra sales" in text
    results.attrs["currency"] = "£"
    assert f"They spent £{mine['revenue']:,.0f} on" in rr.verdict(results)


def test_a_simple_list_that_wins_is_named_first(shop):
    results = rr.backtest({"Chance": rr.Random(), "p": rr.Popular(), "a": rr.BuyAgain()}, shop, repeats=True)
    assert rr.verdict(results).startswith("A simple list, buying again, did better than Chance. Of")


def test_a_lead_within_noise_is_no_win(shop):
    results = rr.backtest({"Mine": rr.UserKNN(), "t": rr.Trending()}, shop)
    results.loc[0, ["hits", "lead", "lead_low", "lead_high"]] = results["hits"][1] + 4, 4, -5, 13
    assert rr.verdict(results).startswith("Mine did about as well as recent best sellers.")
    assert "the difference is 4 more (95% interval: 5 fewer to 13 more)." in rr.verdict(results)


@pytest.mark.parametrize(
    ("leads", "headline", "advice"),
    [
        ([20, 20, 20], "Mine did better than every simple list at all 3 dates.", "Try Mine: show"),
        (
            [20, 2, -2],
            "Against recent best sellers, Mine did about as well at 2 of 3 dates, and better at 1.",
            "Try Mine on a small part",
        ),
        (
            [20, -20, -20],
            "Against recent best sellers, Mine did worse at 2 of 3 dates, and better at 1.",
            "Keep to recent",
        ),
        (
            [-20, -20, -20],
            "A simple list, recent best sellers, did better than Mine at all 3 dates.",
            "Keep to recent",
        ),
        ([-2, 3, 3], "Mine did about as well as recent best sellers at all 3 dates.", "Keep to recent"),
    ],
)
def test_the_verdict_and_the_advice_follow_all_the_dates(shop, leads, headline, advice):
    models = {"Mine": rr.Random(), "t": rr.Trending()}
    table = rr.backtest(models, shop, [AT, 70 * DAY, 50 * DAY])
    lead, is_mine = np.array(leads), table["model"] == "Mine"
    table.loc[~is_mine, "hits"] = 30
    table.loc[is_mine, ["hits", "lead", "lead_low", "lead_high"]] = np.c_[30 + lead, lead, lead - 9, lead + 9]
    result = of_backtest(table, shop, models)
    assert result.verdict.headline == headline and rr.verdict(table) == str(result.verdict)
    assert result.advice[0].startswith(advice)


def test_of_a_sample_the_share_of_all_mailed_is_scaled_up(shop):
    table = rr.backtest({"p": rr.Popular()}, shop, max_users=40)
    (row,) = table.itertuples()
    assert f"about {percent(row.hit_rate * row.eligible, row.mailed)} of all {row.mailed}" in rr.verdict(
        table
    )


def test_a_handful_of_customers_gets_no_winner(shop):
    verdict = backtest_verdict(
        rr.backtest({"Mine": rr.UserKNN(), "t": rr.Trending()}, shop, 115 * DAY, max_users=9), "Mine"
    )
    assert verdict.headline.startswith("Too few customers came back")
    assert "Of 9 customers drawn from" in verdict.figures and "interval" not in str(verdict)
    assert verdict.caveat.startswith("The data ends after 5 of the 30 days")


def test_a_small_sample_is_not_blamed_on_the_customers(shop):
    results = rr.backtest({"Mine": rr.UserKNN(), "t": rr.Trending()}, shop, AT, max_users=9)
    assert backtest_verdict(results, "Mine").headline.startswith("Too few customers were drawn")


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (rr.Ratings.without_times, {}, "no dates.*random split"),
        (rr.Ratings.without_times, {"at": AT}, "no dates.*random split"),
        (lambda shop: replace(shop, timestamps=shop.timestamps * 1e6), {}, "not seconds since 1970"),
        (rr.Ratings.by_order, {}, "baskets but no customers"),
        (None, {"days": 61}, "too short.*120 of the 122 days.*random split"),
        (None, {"at": "1960-01-01"}, "starts on 1970-01-01"),
        (None, {"at": "1999-01-01"}, "The data ends on 1970-04-30"),
        (None, {"first_date_only": ["ease"]}, "first_date_only must be one of 'popular'"),
        (None, {"at": "soon"}, "at must be a date"),
        (None, {"days": 0}, "days must be"),
    ],
)
def test_what_cannot_be_backtested_says_why(shop, change, options, message):
    with pytest.raises(rr.RulerecError, match=message):
        rr.backtest({"popular": rr.Popular()}, change(shop) if change else shop, **options)


@pytest.mark.parametrize("days", [[141], [26_300, 26_301, 26_400]], ids=["three weeks ahead", "in 2042"])
def test_stray_dates_do_not_move_the_backtest(shop, days):
    lines = order_lines(0)
    for number, day in enumerate(days):
        lines.loc[len(lines)] = (f"u{number}", "typo", 9001 + number, day * DAY, 1, 1)
    models = {"knn": rr.UserKNN(), "trending": rr.Trending()}
    found = rr.backtest(models, rr.Ratings.from_frame(lines))
    pd.testing.assert_frame_equal(found, rr.backtest(models, shop))


def test_postage_is_no_hit_and_brings_nobody_back():
    bought = [("ann", "tea", 0), ("bob", "tea", 0), ("bob", "jam", 0), ("cy", "jam", 0), ("cy", "POSTAGE", 0)]
    bought += [("ann", "jam", 5 * DAY), ("ann", "POSTAGE", 5 * DAY), ("bob", "POSTAGE", 5 * DAY)]
    lines = pd.DataFrame(bought, columns=["user_id", "item_id", "timestamp"]).assign(quantity=1, price=3)
    (row,) = rr.backtest({"popular": rr.Popular()}, rr.Ratings.from_frame(lines), DAY).itertuples()
    assert (row.users, row.mailed, row.ndcg, row.revenue) == (1, 3, 1, 3)


def test_a_model_is_judged_with_its_fallback(shop):
    silent = rr.GlobalRules(rr.Apriori(1))
    models = {"bare": silent, "served": silent.with_fallback(), "popular": rr.Popular()}
    hits = rr.backtest(models, shop).set_index("model")["hits"]
    assert hits["served"] == hits["popular"] > hits["bare"] == 0
