"""The view of the Evaluation page that hides some likes of all users."""

from functools import partial

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.wording import percent
from rulerec.evaluation.cut import without_history
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.run import Measured, Trial, for_file
from rulerec.evaluation.summary import metrics_of, shares_of
from rulerec.models import registry
from rulerec.models.capabilities import has_neighbors, has_rules
from rulerec.ui.app import datasets, jobs, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, downloads, widgets
from rulerec.ui.evaluation import evaluation_controls
from rulerec.ui.evaluation.experiment import FOLDS, MOST_USERS, Experiment, colors
from rulerec.viz import evaluation as figures

ABOUT = {
    "ndcg": "Hits in the top 10, counting those near the top for more. 1 is the best possible list.",
    "f1": "The harmonic mean of precision and recall.",
    "precision": "The share of a list that are hidden likes.",
    "recall": "The share of a user’s hidden likes that their list holds.",
    "coverage": "The share of the catalog that is on at least one list.",
    "long_tail": "The share of recommendations outside the bestsellers that gather half of all likes.",
    "served": "The share of users who get a list.",
    "itemsets": "Frequent itemsets in one rule set, on average: the size of the model.",
    "fit_seconds": "Learning, with any choice of a penalty. NRR and kNN learn as they are asked.",
    "ms_per_user": "Processor time for one user’s list.",
}
# Shorter than the metrics' names.
_COLUMNS = {
    "coverage": "Coverage",
    "long_tail": "Long tail",
    "served": "Served",
    "itemsets": "Itemsets",
    "fit_seconds": "Fit (s)",
    "ms_per_user": "List (ms)",
}


def show(visit: Visit) -> None:
    """The view of all users, with its controls."""
    experiment, metric = evaluation_controls.choose_experiment(visit)
    if not experiment.models:
        widgets.notice("Choose at least one method under “Methods”.")
        return
    body = st.container()  # filled below, so that the progress bar stands where the button was
    measured, is_stored = _measured(experiment)
    results, missing = experiment.results(measured), experiment.missing(measured)
    with body:
        if missing:
            widgets.notice(_not_measured(missing))
        if results is not None:
            _show_results(experiment, results, metric)
            widgets.text(_how_made(experiment, results, is_stored), muted=True)
        widgets.text(_caveat_of_split(experiment), muted=True)
    with st.container(horizontal=True):
        _run_button(experiment, missing)
        if results is not None:
            downloads.table_menu("evaluation", lambda: for_file(results, visit.dataset.title))
    code.show_lines(*code.data_setup(visit), *experiment.code())


def show_latest(visit: Visit, models: dict[str, rr.Recommender]) -> None:
    """In brief, how well these models find each user's latest likes."""
    experiment = Experiment(visit.dataset, models, split="time")
    body = st.container()
    measured, is_stored = _measured(experiment)
    results, missing = experiment.results(measured), experiment.missing(measured)
    if missing or results is None:
        _run_button(experiment, missing)
        return
    with body:
        widgets.notice(f"{rr.verdict(results)} {_price(experiment, results, 'ndcg')}".strip())
        _show_bars(rr.summarize(results), "ndcg")
        widgets.text(_how_made(experiment, results, is_stored), muted=True)


def origin(is_stored: bool) -> str:
    """Where the figures come from, as the start of a sentence."""
    return "Stored results, computed ahead" if is_stored else "Computed on this visit"


def _measured(experiment: Experiment) -> tuple[Measured, bool]:
    """All figures in hand, and whether those for this experiment were all stored. It draws a run's progress.

    Figures are kept by trial, so that a change of methods or of the sweep throws none of them away.
    """
    computed = datasets.session_state_of(experiment.dataset).setdefault("evaluations", {})
    finished = jobs.result("evaluation", experiment.conditions, "Evaluating")
    if finished is not None:
        computed.update(finished)
        jobs.cancel("evaluation")
    none_computed = len(experiment.missing(computed)) == len(experiment.trials)
    return experiment.stored() | computed, none_computed


def _run_button(experiment: Experiment, missing: list[Trial]) -> None:
    if jobs.started("evaluation", experiment.conditions):
        return
    st.button(
        "Run the evaluation" if missing else "Run it again here",
        type="primary" if missing else "secondary",
        icon=":material/play_arrow:",
        key="run",
        on_click=jobs.start,
        args=("evaluation", experiment.conditions, partial(experiment.run, missing or experiment.trials)),
    )


def _not_measured(missing: list[Trial]) -> str:
    titles = ", ".join(dict.fromkeys(trial.labels["model"] for trial in missing))
    n_fits = FOLDS * len({trial.identity for trial in missing})
    return f"Not measured yet: {titles}. A run fits {n_fits} models in the background, and you can cancel it."


def _caveat_of_split(experiment: Experiment) -> str:
    no_backtest = without_history(experiment.dataset.ratings)
    if no_backtest:
        return no_backtest
    if experiment.split == "random":
        return "A random split lets the methods learn from later days too. The backtest shows what people do next."
    return "Other people’s later days stay in what the methods learn from. The backtest hides those too."


def _show_bars(summary: pd.DataFrame, metric: str) -> None:
    widgets.html(figures.bars(summary, metric, colors()))
    name = "Accuracy (nDCG)" if metric == "ndcg" else METRIC_NAMES[metric]
    widgets.text(f"{name} of each method, with 95% intervals. {ABOUT[metric]}", muted=True)


def _show_results(experiment: Experiment, results: pd.DataFrame, metric: str) -> None:
    summary = rr.summarize(results)
    verdict = settings.in_plain_words(rr.verdict(results, metric))
    widgets.notice(f"{verdict} {_price(experiment, results, metric)}".strip())
    if experiment.protocol == "paper":
        widgets.text(_paper_caveat(experiment.dataset.ratings), muted=True)
    if experiment.over is None:
        _show_bars(summary, metric)
    else:
        alt = f"{METRIC_NAMES[metric]} of each method, with 95% intervals"
        widgets.chart(figures.lines(summary, experiment.over, metric, colors()), alt)
        costs = [cost for cost in ("itemsets", "ms_per_user") if results[cost].notna().any()]
        for column, cost in zip(st.columns(len(costs)), costs, strict=True):
            with column:
                figure = figures.lines(summary, experiment.over, cost, colors(), small=True)
                widgets.chart(figure, f"{METRIC_NAMES[cost]} of each method")
    _table(results, experiment.over, metric)


def _price(experiment: Experiment, results: pd.DataFrame, metric: str) -> str:
    """What the explanations cost: the rule methods as a multiple of the black box."""
    reference = registry.METHODS["ease"].title
    rules = [title for title, model in experiment.models.items() if has_rules(model) and has_neighbors(model)]
    if experiment.over or metric != "ndcg" or not results[metric][results["model"] == reference].any():
        return ""
    shares = [
        f"{percent(share)} for {name}"
        for name, share in shares_of(results, reference, metric).items()
        if name in rules
    ]
    return f"As a share of the black box’s accuracy, that is {' and '.join(shares)}." if shares else ""


def _paper_caveat(ratings: rr.Ratings) -> str:
    if ratings.is_like.all():
        return (
            "This data has no dislikes, so under the paper’s protocol every list is right, and recall only "
            "counts how many items a method scores at all. Use the top 10 of the catalog to judge accuracy."
        )
    return (
        "As we read the paper, its protocol ranks only the items hidden from a user, so it rewards having a "
        "score for everything. That is why popularity and even chance do well here."
    )


def _table(results: pd.DataFrame, over: str | None, metric: str) -> None:
    keys = [over, "model"] if over else ["model"]
    metrics = metrics_of(results)
    table = results.groupby(keys)[metrics].mean().reset_index()
    table = table.sort_values(metric, ascending=False, kind="stable")
    if over:
        table = table.sort_values(over, kind="stable")
    formats = {"itemsets": "%,.0f", "fit_seconds": "%.2f", "ms_per_user": "%.2f"}
    columns: dict = {
        name: st.column_config.NumberColumn(
            _COLUMNS.get(name, METRIC_NAMES[name]), help=ABOUT[name], format=formats.get(name, "%.3f")
        )
        for name in metrics
    }
    if over:
        columns[over] = st.column_config.NumberColumn(
            figures.SETTING_TITLES[over], format="%d" if over.startswith("n_") else "percent"
        )
    widgets.table(table, "Means over the folds", column_config=columns | {"model": "Method"})


def _how_made(experiment: Experiment, results: pd.DataFrame, is_stored: bool) -> str:
    words = experiment.dataset.ratings.words
    hidden = (
        "a random quarter of the data"
        if experiment.split == "random"
        else f"some {words.users}’ latest quarter"
    )
    users = results.groupby("fold")["users"].max().mean()
    if users == MOST_USERS:
        judged = f"a sample of {MOST_USERS:,}"
    else:
        judged = f"{'up to' if experiment.over == 'density' else 'about'} {users:,.0f}"
    sentences = (
        f"{origin(is_stored)}. Each of {FOLDS} folds hides {hidden} (seed 0), learns from the rest, and judges "
        f"{judged} {words.users}. Intervals are 95% intervals of the mean over the folds."
    )
    return f"{sentences} {tuning_caveat(experiment.dataset, experiment.models)}".strip()


def tuning_caveat(dataset: datasets.Dataset, models: dict[str, rr.Recommender]) -> str:
    """A warning if any model has other settings than its method starts from, or else nothing."""
    for model in models.values():
        method = registry.method_of(model)
        if method and model.settings != method.default(dataset.ratings, dataset.sample).settings:
            return (
                "Settings that were suggested for this data, or tried on it, flatter their method a little."
            )
    return ""
