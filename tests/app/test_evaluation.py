from html import unescape
from threading import Event

import pandas as pd
import pytest

import rulerec as rr
from rulerec.data.samples import SAMPLES
from rulerec.evaluation import stored
from rulerec.evaluation.run import Trial
from rulerec.ui import datasets, settings
from rulerec.ui.experiment import REFERENCES, TITLES, Experiment, entrant

REGENERATE = "Run python scripts/make_results.py"


def words(app):
    assert not app.exception
    return unescape("\n".join(element.proto.body for element in app.main.get("html")))


def shown(app, metric="ndcg"):
    return app.dataframe[0].value.set_index("model")[metric].to_dict()


def finish(app):
    app.session_state["job_evaluation"].future.exception()
    return app.run()


def default(sample, method):
    if method in REFERENCES:
        return REFERENCES[method][1]
    return entrant(settings.default_model(datasets.sample(sample), method))


@pytest.mark.parametrize("sample", SAMPLES)
@pytest.mark.parametrize("protocol", ["ranking", "paper"])
def test_it_opens_on_stored_results(open_app, sample, protocol):
    app = open_app("evaluation", data=sample, protocol=protocol)
    assert "Stored results, made by “python scripts/make_results.py”" in words(app), REGENERATE
    assert set(shown(app, "recall")) == set(TITLES.values())


@pytest.mark.parametrize("sample", ["movies", "shop"])
@pytest.mark.parametrize("sweep", ["density", "n_learn", "n_predict", "least_support"])
def test_sweeps_are_stored_with_size_and_time(open_app, sample, sweep):
    app = open_app("evaluation", data=sample, sweep=sweep)
    assert len(app.get("plotly_chart")) == 3, REGENERATE
    assert app.dataframe[0].value[sweep].nunique() >= 5


@pytest.mark.parametrize("method", TITLES)
def test_stored_results_are_what_the_library_gives_today(method):
    model = default("shop", method)
    kept = stored.find("shop", [Trial({"model": method}, model, 0.5)], "ranking", "random")
    assert kept is not None, REGENERATE
    fresh = rr.evaluate({method: model}, rr.load_sample("shop"), density=0.5)
    # Learned weights are float32, whose last digit depends on the processor and can turn a near tie.
    assert kept["ndcg"].tolist() == pytest.approx(fresh["ndcg"].tolist(), abs=1e-3), REGENERATE


def test_changed_settings_need_a_run_which_the_code_repeats(open_app):
    app = open_app("evaluation", data="shop", methods=["nrr", "popular"], n_predict=3)
    assert "No results are stored" in words(app) and not app.dataframe
    finish(app.button(key="run").click().run())
    models = {TITLES["nrr"]: rr.NRR(n_predict=3), TITLES["popular"]: rr.Popular()}
    expected = rr.evaluate(models, rr.load_sample("shop"))
    assert shown(app) == pytest.approx(expected.groupby("model")["ndcg"].mean().to_dict())
    assert rr.verdict(expected) in words(app) and "Computed just now" in words(app)

    app.session_state["code_open"], names = True, {}
    exec(app.run().code[0].value, names)
    pd.testing.assert_series_equal(names["result"]["ndcg"], expected["ndcg"])


def test_a_run_shows_progress_and_can_be_cancelled(open_app, monkeypatch):
    clicked, run = Event(), Experiment.run
    monkeypatch.setattr(Experiment, "run", lambda self, progress: clicked.wait(60) and run(self, progress))
    app = open_app("evaluation", data="shop", methods="popular").button(key="run").click().run()
    future = app.session_state["job_evaluation"].future
    assert app.get("progress")
    app.button(key="cancel_evaluation").click().run()
    clicked.set()
    assert future.exception(60) is not None
    assert not app.get("progress") and app.button(key="run")


def test_business_rules_are_not_answered_from_the_store():
    rules = rr.BusinessRules.from_yaml("rules:\n- {name: Recalled, action: block, items: [1]}")
    assert stored.find("shop", [Trial({}, rr.Popular(), 1.0)], "ranking", "random") is not None
    assert stored.find("shop", [Trial({}, rr.Popular().with_rules(rules), 1.0)], "ranking", "random") is None


def test_one_users_hits_and_misses(open_app):
    shop = rr.load_sample("shop")
    user = shop.user_ids[shop.likes.sum(axis=1).argmax()]
    app = open_app("evaluation", state={"code_open": True}, data="shop", test="one", user=user, method="knn")
    expected = rr.hits_and_misses(rr.UserKNN(), shop, user)
    assert words(app).count("✓ hit") == (expected["outcome"] == "hit").sum() > 0
    assert app.dataframe[0].value["title"].tolist() == expected.query("outcome == 'missed'")["title"].tolist()
    names = {}
    exec(app.code[0].value, names)
    assert names["result"].equals(expected)


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ({"methods": "none"}, "at least one method"),
        ({"methods": "popular", "sweep": "n_learn"}, "None of these methods"),
        ({"density": 7}, "not one of the choices"),
        ({"test": "one", "visitor": 1}, "no hidden likes"),
        ({"protocol": "paper"}, "no dislikes"),
    ],
)
def test_odd_choices_get_words(open_app, link, expected):
    assert expected in words(open_app("evaluation", data="shop", **link))


def test_a_run_on_too_little_data_says_so(open_app):
    app = (
        open_app("evaluation", data="toy", sweep="density", methods="popular").button(key="run").click().run()
    )
    if "job_evaluation" in app.session_state:
        finish(app)
    assert "no user has a held-out like" in words(app)
