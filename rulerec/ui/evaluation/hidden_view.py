"""The view of the Evaluation page that hides some likes of all users."""

from functools import partial

import streamlit as st

import rulerec as rr
from rulerec.core.messages import Message
from rulerec.evaluation.cut import without_history
from rulerec.evaluation.plans import FOLDS, MOST_USERS, VALUES, HiddenLikes, methods_for, needs_fallback
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.evaluation.result import Evaluation
from rulerec.models import registry
from rulerec.ui.app import datasets, jobs
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import code, pickers, widgets
from rulerec.ui.evaluation import shared
from rulerec.viz import evaluation as figures

_DENSITIES = {step / 10: f"{step}0%" for step in range(10, 0, -1)}
_ABOUT = {
    "ndcg": "Hits in the top 10, counting those near the top for more. 1 is the best possible list.",
    "f1": "One figure for both how much of a list is right (precision) and how much it finds (recall).",
    "precision": "The share of a list that are hidden likes.",
    "recall": "The share of a user’s hidden likes that their list holds.",
    "coverage": "The share of the catalog that is on at least one list.",
    "long_tail": "The share of recommendations outside the bestsellers that gather half of all likes.",
    "served": "The share of users who get a list.",
    "itemsets": "Sets of items that are common enough to give rules, on average: the size of the model.",
    "ms_per_user": "Processor time for one user’s list.",
}
# As in "highest at data share 10%".
_VARIED = {
    "density": "data share",
    "n_learn": "group size",
    "n_predict": "group size",
    "least_support": "least share",
}


def choose_test(ratings: rr.Ratings) -> tuple[str, str]:
    """The controls for the split and the protocol."""
    split = "random"
    if ratings.time_span and ratings.has_users:
        split = widgets.select("split", "Hide", {"random": "A random quarter", "time": "Each one’s latest"})
    protocols = {"ranking": "Pick a top ten", "paper": "Sort the hidden"}
    return split, widgets.select("protocol", "Each method must", protocols)


def show(visit: Visit) -> None:
    """The view of all users, with its controls."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        split, protocol = choose_test(visit.ratings)
        metrics = {name: figures.METRIC_TITLES[name] for name in PROTOCOLS[protocol].metrics}
        metric = widgets.select(f"{protocol}_metric", "Measure", metrics)
        over = widgets.select(
            "sweep", "Repeat the test, varying", {"none": "Nothing"} | figures.SETTING_TITLES
        )
        with st.popover("Methods", icon=":material/tune:"):
            titles = {key: method.title for key, method in methods_for(split).items()}
            label = "Methods, with their settings from the sidebar"
            methods = pickers.method_picker("methods", label, titles, list(titles))
            density = 1.0
            if over != "density":
                density = widgets.select("density", figures.SETTING_TITLES["density"], _DENSITIES)
            rules = shared.business_rules(visit)
    if not methods:
        widgets.notice("Choose at least one method under “Methods”.")
        return
    models = {titles[method]: visit.settings_of(method).with_rules(rules) for method in methods}
    subject, varied = registry.METHODS[visit.method].title, None if over == "none" else over
    about = visit.dataset.sample, without_history(visit.ratings) or ""
    show_plan(
        visit, HiddenLikes(visit.ratings, models, subject, protocol, split, varied, density, *about), metric
    )


def show_plan(visit: Visit, plan: HiddenLikes, metric: str = "ndcg", unasked: bool = False) -> None:
    """The result as far as it is known, and the way to the rest. With `unasked`, that is set running at once."""
    body = st.container()  # filled below, so that the progress bar stands where the button was
    # All but the methods, so that a run goes on while they are added and removed.
    signature = visit.dataset, plan.protocol, plan.split, plan.over, plan.density
    # Figures are kept by trial, so that a change of methods or of the sweep throws none of them away.
    computed = datasets.session_state_of(visit.dataset).setdefault(f"{plan.protocol} on {plan.split}", {})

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
            titles = ", ".join(dict.fromkeys(trial.labels["model"] for trial in missing))
            widgets.notice(
                f"Not measured yet: {titles}. A run works in the background, and you can cancel it."
            )
        if result:
            _show_result(plan, result, metric)
        if plan.no_backtest and not unasked:
            widgets.text(plan.no_backtest, muted=True)
    with st.container(horizontal=True):
        if missing and not is_running:
            st.button(
                "Run the evaluation", type="primary", icon=":material/play_arrow:", key="run", on_click=start
            )
        if result and result.leads and not missing:
            shared.offer_summary(visit, result)
        if result:
            shared.offer_figures(visit, result, "evaluation")
    code.show_lines(*code.data_setup(visit), *_code(plan))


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
    widgets.text(f"{name}, with 95% intervals. {_ABOUT[metric]} {result.about_rivals}", muted=True)
    if plan.over:
        costs = [cost for cost in ("itemsets", "ms_per_user") if result.table[cost].notna().any()]
        for column, cost in zip(st.columns(len(costs)), costs, strict=True):
            with column:
                widgets.chart(figures.lines(means, plan.over, cost, small=True), _ABOUT[cost])
                widgets.text(_ABOUT[cost], muted=True)
    shared.how_made(result)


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
