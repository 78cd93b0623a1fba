"""The Evaluation page: the backtest, hidden likes, and the results that are stored for the samples."""

import io
from html import unescape
from threading import Event

import pandas as pd
import pytest
from app_text import text_of
from order_lines import order_lines

import rulerec as rr
from rulerec.data.samples import SAMPLES
from rulerec.evaluation import stored
from rulerec.evaluation.backtest import rivals
from rulerec.evaluation.cut import usual_dates
from rulerec.evaluation.plans import VALUES, Backtest, HiddenLikes, methods_for, usual_evaluation
from rulerec.evaluation.run import Trial
from rulerec.models.registry import DEFAULT, METHODS, offered
from rulerec.ui.app import datasets

REGENERATE = "Run python scripts/make_results.py"
TITLES = {key: method.title for key, method in METHODS.items()}


def words(app):
    assert not app.exception
    return unescape("\n".join(element.proto.body for element in app.main.get("html")))


def finish(app, name="evaluation"):
    while app.get("progress"):
        app.session_state[f"job_{name}"].future.exception()
        app.run()
    return app


def run_code(app):
    app.session_state["code_open"], names = True, {}
    exec(app.run().code[0].value, names)
    return names["result"]


@pytest.fixture
def downloads(monkeypatch):
    """By name, the function that builds each table that the page offers."""
    offered_tables = {}
    monkeypatch.setattr(
        "rulerec.ui.common.downloads.table_menu", lambda name, build, *_: offered_tables.update({name: build})
    )
    return offered_tables


def shown(downloads, metric="ndcg"):
    return downloads["evaluation"]().groupby("model")[metric].mean().to_dict()


@pytest.fixture
def open_upload(open_app):
    def open_on(lines, rules=None, **link):
        ratings = lines if isinstance(lines, rr.Ratings) else rr.Ratings.from_frame(lines)
        dataset = datasets.Dataset("upload", "orders.csv", ratings, "None", business_rules=rules)
        return open_app("evaluation", state={"upload": dataset}, data="upload", file="orders.csv", **link)

    return open_on


@pytest.mark.parametrize("lists", ["new", "repeats"])
def test_the_supermarket_opens_on_a_stored_backtest(open_app, downloads, lists):
    app = open_app("evaluation", data="supermarket", lists=lists)
    text, table = words(app), downloads["backtest"]()
    assert "Stored results" in text and not app.get("progress"), REGENERATE
    own = table[table["model"] == TITLES[DEFAULT]]
    assert len(own) == 3
    assert f"Of {own['users'].iloc[0]:,} customers, {own['hits'].iloc[0]:,} bought something" in text
    assert f"They spent ${own['revenue'].iloc[0]:,.0f}" in text
    assert f"of all {own['mailed'].iloc[0]:,} who would have been mailed" in text
    expected = {DEFAULT, "popular", "trending", "ease"} | ({"again"} if lists == "repeats" else set())
    assert set(table["model"]) == {TITLES[key] for key in expected}


@pytest.mark.parametrize("sample", ["movies", "supermarket"])
def test_every_method_has_a_stored_backtest(sample):
    dataset = datasets.sample(sample)
    for key in offered():
        models = rivals() | {TITLES[key]: dataset.default_model(key)}
        rows = stored.backtest(sample, models, dataset.ratings, usual_dates(dataset.ratings))
        assert rows is not None and rows["mailed"].dtype == int, REGENERATE


def test_the_stored_backtest_is_what_the_library_gives_today():
    ratings = datasets.sample("supermarket").ratings
    models = {title: model for title, model in rivals().items() if not isinstance(model, rr.EASE)}
    models["ours"] = datasets.sample("supermarket").default_model(DEFAULT)
    dates = usual_dates(ratings)[-1:]
    kept = stored.backtest("supermarket", models, ratings, dates)
    assert kept is not None, REGENERATE
    fresh = rr.backtest(models, ratings, dates, repeats=[False, True])
    assert kept[["model", "rival", "users"]].equals(fresh[["model", "rival", "users"]]), REGENERATE
    assert kept["ndcg"].tolist() == pytest.approx(fresh["ndcg"].tolist(), abs=1e-3), REGENERATE


def summary_on(app):
    finish(app.button(key="summary").click().run(), "summary")
    assert "Download the summary" in [button.proto.label for button in app.get("download_button")]
    return text_of(app.session_state["job_summary"].future.result())


BLOCKED = rr.BusinessRules([rr.BusinessRule("Out", "block", ["i7", "i8", "i9", "i10"])])


@pytest.mark.parametrize(
    ("link", "rules"),
    [({}, None), ({"days": 14, "lists": "repeats"}, None), ({}, BLOCKED), ({"method": "again"}, None)],
    ids=["as it opens", "another window", "business rules", "buy again"],
)
def test_page_download_and_summary_show_one_backtest(open_upload, downloads, link, rules):
    link = {"method": "knn"} | link
    ratings, days = rr.Ratings.from_frame(order_lines(0)), link.get("days", 30)
    repeats = "lists" in link or link["method"] == "again"
    models = {TITLES[link["method"]]: METHODS[link["method"]].model()} | rivals()
    served = {title: model.with_rules(rules).with_fallback() for title, model in models.items()}
    expected = rr.backtest(
        served, ratings, usual_dates(ratings, days), days, repeats, first_date_only=[TITLES["ease"]]
    )

    app = finish(open_upload(ratings, rules, **link), "backtest")
    saved = downloads["backtest"]()
    pd.testing.assert_frame_equal(saved[list(expected)], expected)
    assert saved[["data", "protocol", "split"]].drop_duplicates().to_numpy().tolist() == [
        ["orders.csv", "backtest", "date"]
    ]
    page, summary = words(app), summary_on(app)
    own = next(iter(served.values())).fit(ratings).with_repeats(repeats)
    verdict = usual_evaluation(own, days).verdict
    assert f"Of {expected['users'][0]} customers, {expected['hits'][0]} bought" in verdict.figures
    assert all(sentence in page and sentence in summary for sentence in verdict)
    assert ("act on the lists of every method" in summary) == bool(rules)
    assert "$" not in page and "Is the lead steady?" in page


def test_where_few_come_back_page_download_and_summary_show_the_latest_likes(open_app, downloads, fitted):
    app = open_app("evaluation", data="movies")
    page, summary = words(app), summary_on(app)
    assert "Too few viewers came back" in page and "Stored results" in page, REGENERATE
    expected = usual_evaluation(fitted(), sample="movies")
    assert set(downloads["evaluation"]()["split"]) == {"time"} and "backtest" not in downloads
    assert downloads["evaluation"]()["ndcg"].equals(expected.table["ndcg"])
    assert all(sentence in page and sentence in summary for sentence in expected.verdict)


def test_small_baskets_are_judged_on_the_lists_that_they_would_get(open_upload, downloads):
    baskets = rr.Ratings.from_frame(order_lines(0, 200)).by_order()
    app = open_upload(baskets, method="knn", methods=["knn", "popular"])
    finish(app.button(key="run").click().run())
    models = {TITLES["knn"]: rr.UserKNN(), TITLES["popular"]: rr.Popular()}
    means = rr.evaluate(models, baskets, fallback=True).groupby("model")["ndcg"].mean()
    assert shown(downloads) == pytest.approx(means.to_dict())
    summary = summary_on(app)
    assert all(f"{title} {mean:.3f}" in summary for title, mean in means.items())


def test_without_prices_money_is_left_out(open_upload):
    text = words(finish(open_upload(order_lines(0).drop(columns="price"), method="knn"), "backtest"))
    assert "bought something new from their list" in text and "spent" not in text.lower()


def test_too_short_a_history_says_so_and_hides_the_latest_likes(open_upload):
    text = words(finish(open_upload(order_lines(0).query("timestamp < 40 * 86400"), method="knn")))
    assert "too short to judge on 30 days" in text and "we hid the latest purchases" in text


def test_a_cancelled_backtest_waits_to_be_asked_for(open_upload, monkeypatch):
    clicked, run = Event(), Backtest.run
    monkeypatch.setattr(Backtest, "run", lambda *given, **named: clicked.wait(60) and run(*given, **named))
    app = open_upload(order_lines(0), method="popular").button(key="cancel_backtest").click().run().run()
    clicked.set()
    assert not app.get("progress")
    assert "from their list" in words(finish(app.button(key="run").click().run(), "backtest"))


@pytest.mark.parametrize(
    ("sample", "protocol"), [*((sample, "ranking") for sample in SAMPLES), ("movies", "paper")]
)
def test_hidden_likes_open_on_stored_results(open_app, downloads, sample, protocol):
    app = open_app("evaluation", data=sample, protocol=protocol)
    assert "Stored results" in words(app), REGENERATE
    assert ".py" not in words(app)
    assert set(shown(downloads, "recall")) == {TITLES[key] for key in methods_for("random")}, REGENERATE
    assert ("no dates, so it cannot be backtested" in words(app)) == (sample in ("shop", "toy"))


@pytest.mark.parametrize("sample", ["movies", "shop"])
def test_every_sweep_is_stored(sample):
    dataset = datasets.sample(sample)
    models = {key: dataset.default_model(key) for key in methods_for("random")}
    for over in VALUES:
        plan = HiddenLikes(dataset.ratings, models, DEFAULT, over=over, sample=sample)
        assert not plan.missing(plan.stored()), REGENERATE


@pytest.mark.parametrize("sweep", ["density", "n_learn", "least_support"])
def test_a_sweep_shows_size_and_time_in_plain_words(open_app, downloads, sweep):
    app = open_app("evaluation", data="shop", sweep=sweep)
    assert len(app.get("plotly_chart")) == 3 and "Not measured" not in words(app), REGENERATE
    assert downloads["evaluation"]()[sweep].nunique() >= 5
    assert "n_learn" not in words(app) and "n_predict" not in words(app) and "ensity" not in words(app)


@pytest.mark.parametrize("method", methods_for("random"))
def test_stored_results_are_what_the_library_gives_today(method):
    shop = datasets.sample("shop")
    plan = HiddenLikes(shop.ratings, {method: shop.default_model(method)}, method, density=0.3, sample="shop")
    assert not plan.missing(plan.stored()), REGENERATE
    kept = plan.result(plan.stored()).table
    fresh = rr.evaluate(plan.models, shop.ratings, density=0.3)
    # Learned weights are float32, whose last digit depends on the processor and can turn a near tie.
    assert kept["ndcg"].tolist() == pytest.approx(fresh["ndcg"].tolist(), abs=1e-3), REGENERATE


def test_changed_settings_need_a_run_which_the_code_repeats_and_fewer_methods_keep(open_app, downloads):
    app = open_app("evaluation", data="shop", methods=["knn", "popular"], knn_n_neighbors=3)
    assert f"Not measured yet: {TITLES['knn']}." in words(app) and list(shown(downloads)) == [
        TITLES["popular"]
    ]
    finish(app.button(key="run").click().run())
    models = {TITLES["knn"]: rr.UserKNN(n_neighbors=3), TITLES["popular"]: rr.Popular()}
    expected = rr.evaluate(models, rr.load_sample("shop"))
    means = expected.groupby("model")["ndcg"].mean().to_dict()
    assert shown(downloads) == pytest.approx(means)
    assert rr.verdict(expected) in words(app) and "Computed on this visit" in words(app)
    pd.testing.assert_series_equal(run_code(app)["ndcg"], expected["ndcg"])

    saved = pd.read_csv(io.StringIO(downloads["evaluation"]().to_csv(index=False)))
    about = saved[["data", "protocol", "split", "density", "seed"]].drop_duplicates()
    assert about.to_numpy().tolist() == [[datasets.SAMPLE_TITLES["shop"], "ranking", "random", 1, 0]]
    assert rr.verdict(saved) == rr.verdict(expected)

    app.multiselect(key="link_methods").unselect("popular").run()
    assert shown(downloads) == pytest.approx({TITLES["knn"]: means[TITLES["knn"]]})
    app.multiselect(key="link_methods").select("popular").run()
    assert shown(downloads) == pytest.approx(means)


def test_figures_of_one_protocol_do_not_pass_for_those_of_the_other(open_app):
    app = open_app("evaluation", data="shop", methods="knn", knn_n_neighbors=3)
    assert "Not measured" not in words(finish(app.button(key="run").click().run()))
    assert "Not measured" in words(app.selectbox(key="link_protocol").select("paper").run())


def test_a_run_shows_progress_and_can_be_cancelled(open_app, monkeypatch):
    clicked, run = Event(), HiddenLikes.run
    monkeypatch.setattr(HiddenLikes, "run", lambda *given, **named: clicked.wait(60) and run(*given, **named))
    app = open_app("evaluation", data="shop", methods="nrr", n_predict=3).button(key="run").click().run()
    future = app.session_state["job_evaluation"].future
    assert app.get("progress")
    app.button(key="cancel_evaluation").click().run()
    clicked.set()
    assert future.exception(60) is not None
    assert not app.get("progress") and app.button(key="run")


def test_business_rules_are_not_answered_from_the_store():
    rules = rr.BusinessRules.from_yaml("rules:\n- {name: Recalled, action: block, items: [1]}")
    assert stored.evaluations("shop", [Trial({}, rr.Popular(), 1.0)], "ranking", "random")
    assert not stored.evaluations(
        "shop", [Trial({}, rr.Popular().with_rules(rules), 1.0)], "ranking", "random"
    )


def test_one_users_hits_and_misses(open_app):
    shop = rr.load_sample("shop")
    user = shop.user_ids[shop.likes.sum(axis=1).argmax()]
    app = open_app("evaluation", data="shop", test="one", user=user, method="knn")
    expected = rr.hits_and_misses(rr.UserKNN(), shop, user)
    assert words(app).count("✓ hit") == (expected["outcome"] == "hit").sum() > 0
    assert app.dataframe[0].value["title"].tolist() == expected.query("outcome == 'missed'")["title"].tolist()
    assert run_code(app).equals(expected)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ({"methods": "none"}, "at least one method"),
        ({"methods": "popular", "sweep": "n_learn", "refused": True}, "None of these methods"),
        ({"density": 7}, "not one of the choices"),
        ({"test": "one", "visitor": 1}, "nothing hidden"),
        ({"protocol": "paper"}, "no dislikes"),
        ({"data": "movies", "protocol": "paper"}, "as we read it"),
        ({"data": "movies", "at": "soon"}, "day is not one from"),
    ],
)
def test_odd_choices_get_words(open_app, link, expected):
    assert expected in words(open_app("evaluation", **{"data": "shop"} | link))


def test_a_run_on_too_little_data_says_so(open_app, page_errors):
    app = open_app("evaluation", data="toy", sweep="density", methods="popular")
    assert "no user has a held-out like" in words(finish(app.button(key="run").click().run()))
    page_errors.pop()
