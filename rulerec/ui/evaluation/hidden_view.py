"""The view of the Evaluation page that hides some likes of all users."""

from functools import partial

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.messages import Message
from rulerec.evaluation.plans import FOLDS, MOST_USERS, VALUES, HiddenLikes, needs_fallback
from rulerec.evaluation.result import Evaluation
from rulerec.evaluation.run import Trial
from rulerec.evaluation.summary import metrics_of
from rulerec.ui.app import datasets, jobs
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, widgets
from rulerec.ui.evaluation import controls, takeaways
from rulerec.viz import evaluation as figures

ABOUT = {
    "ndcg": "Hits in the top 10, counting those near the top for more. 1 is the best possible list.",
    "f1": "One figure for both how much of a list is right (precision) and how much it finds (recall).",
    "precision": "The share of a list that are hidden likes.",
    "recall": "The share of a user’s hidden likes that their list holds.",
    "coverage": "The share of the catalog that is on at least one list.",
    "long_tail": "The share of recommendations outside the bestsellers that gather half of all likes.",
    "served": "The share of users who get a list.",
    "itemsets": "Sets of items that are common enough to give rules, on average: the size of the model.",
    "fit_seconds": "The time to learn. Some methods learn only as they are asked for a list.",
    "ms_per_user": "Processor time for one user’s list.",
}
# As in "highest at data share 10%".
_VARIED = {
    "density": "data share",
    "n_learn": "group size",
    "n_predict": "group size",
    "least_support": "least share",
}


def show(visit: Visit) -> None:
    """The view of all users, with its controls."""
    plan, metric = controls.choose_for_all(visit)
    if not plan.models:
        widgets.notice("Choose at least one method under “Methods”.")
        return
    show_plan(visit, plan, metric)


def show_plan(visit: Visit, plan: HiddenLikes, metric: str = "ndcg", unasked: bool = False) -> None:
    """The result as far as it is known, and the way to the rest. With `unasked`, that is set running at once."""
    body = st.container()  # filled below, so that the progress bar stands where the button was
    # All but the methods, so that a run goes on while they are added and removed.
    signature = visit.dataset, plan.protocol, plan.split, plan.over, plan.density
    # Figures are kept by trial, so that a change of methods or of the sweep throws none of them away.
    computed = datasets.session_state_of(visit.dataset).setdefault("evaluations", {})

    def start() -> None:
        trials = plan.missing(plan.stored() | computed)
        jobs.start("evaluation", signature, partial(jobs.compute, partial(plan.run, trials), plan.ratings))

    is_idle = not jobs.started("evaluation", signature) and not jobs.was_cancelled("evaluation", signature)
    if unasked and is_idle and plan.missing(plan.stored() | computed):
        start()
    finished = jobs.result("evaluation", signature, "Evaluating")
    if finished is not None:
        computed.update(finished)
        jobs.cancel("evaluation")

    measured = plan.stored() | computed
    missing = plan.missing(measured)
    result = plan.result(measured, metric, is_stored=len(plan.missing(computed)) == len(plan.trials))
    is_running = jobs.started("evaluation", signature)
    with body:
        if missing and not is_running:
            widgets.notice(_not_measured(missing))
        if result:
            _show_result(plan, result, metric)
        small_print = [how_made(result) if result else "", "" if unasked else plan.no_backtest]
        widgets.text(" ".join(small_print).strip(), muted=True)
    with st.container(horizontal=True):
        if missing and not is_running:
            st.button(
                "Run the evaluation", type="primary", icon=":material/play_arrow:", key="run", on_click=start
            )
        if result and result.leads and not missing:
            takeaways.offer_summary(visit, result)
        if result:
            takeaways.offer_figures(visit, result, "evaluation")
    code.show_lines(*code.data_setup(visit), *_code(plan))


def how_made(evaluation: Evaluation) -> str:
    """The small print under a result."""
    origin = "Stored results, computed ahead." if evaluation.is_stored else "Computed on this visit."
    return " ".join(filter(None, [evaluation.procedure, evaluation.conditions, origin]))


def _not_measured(missing: list[Trial]) -> str:
    titles = ", ".join(dict.fromkeys(trial.labels["model"] for trial in missing))
    n_fits = FOLDS * len({trial.identity for trial in missing})
    return f"Not measured yet: {titles}. A run fits {n_fits} models in the background, and you can cancel it."


def _show_result(plan: HiddenLikes, result: Evaluation, metric: str) -> None:
    verdict = result.verdict
    in_plain_words = Message(verdict.figures).worded(lambda setting: _VARIED[setting.name])
    widgets.html(figures.parts.verdict(verdict._replace(figures=in_plain_words)))
    if plan.protocol == "paper":
        widgets.text(_paper_caveat(plan.ratings), muted=True)
    name = figures.METRIC_TITLES[metric]
    if plan.over is None:
        widgets.html(figures.score_bars(result))
    else:
        means = rr.summarize(result.table)
        widgets.chart(figures.lines(means, plan.over, metric), f"{name} of each method")
    widgets.text(f"{name}, with 95% intervals. {ABOUT[metric]} {result.about_rivals}", muted=True)
    if plan.over:
        costs = [cost for cost in ("itemsets", "ms_per_user") if result.table[cost].notna().any()]
        for column, cost in zip(st.columns(len(costs)), costs, strict=True):
            with column:
                widgets.chart(figures.lines(means, plan.over, cost, small=True), ABOUT[cost])
                widgets.text(ABOUT[cost], muted=True)
    takeaways.every_figure(partial(_table, result.table, plan.over, metric))


def _paper_caveat(ratings: rr.Ratings) -> str:
    if ratings.is_like.all():
        return (
            "This data has no dislikes, so whatever is hidden is a like and every list is right. Recall then only "
            "counts how many items a method scores at all. To judge accuracy, let each pick a top ten."
        )
    return (
        "This is the test of the paper behind NRR (Gedikli and Jannach, 2010), as we read it. It ranks only the "
        "items hidden from a user, so it rewards having a score for everything. That is why popularity and even "
        "chance do well."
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
        name: st.column_config.NumberColumn(figures.METRIC_TITLES[name], format=formats.get(name, "%.3f"))
        for name in metrics
    }
    if over:
        columns[over] = st.column_config.NumberColumn(
            figures.SETTING_TITLES[over], format="%d" if over.startswith("n_") else "percent"
        )
    widgets.table(table, "Means over the folds", column_config=columns | {"model": "Method"})
    widgets.text(" ".join(f"{figures.METRIC_TITLES[name]}: {ABOUT[name]}" for name in metrics), muted=True)


def _code(plan: HiddenLikes) -> list[str]:
    """The lines that repeat it, given `ratings`."""
    call = "evaluate(models, ratings"
    if plan.over:
        call = f"sweep(models, ratings, {plan.over!r}, {list(VALUES[plan.over])}"
    options = f"protocol={plan.protocol!r}, split={plan.split!r}, density={plan.density}, folds={FOLDS}"
    options += ", fallback=True" if needs_fallback(plan.ratings, plan.protocol) else ""
    return [
        *code.unfitted_models(plan.models),
        f"result = rr.{call}, {options}, max_users={MOST_USERS})",
        "print(rr.summarize(result), rr.verdict(result))",
    ]
