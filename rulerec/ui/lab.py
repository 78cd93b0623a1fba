"""The controls and views of the Compare and Evaluation pages."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.evaluation import stored
from rulerec.evaluation.hits import judge_user
from rulerec.evaluation.protocols import METRIC_NAMES, PROTOCOLS
from rulerec.evaluation.splits import Fold, Split
from rulerec.evaluation.summary import metrics_of, shares_of
from rulerec.learn.glossary import help_text
from rulerec.ui import link, widgets
from rulerec.ui.experiment import COLORS, FOLDS, MOST_USERS, REFERENCES, TITLES, Experiment, entrant
from rulerec.ui.visit import Visit
from rulerec.ui.waiting import progress_bar
from rulerec.viz import comparison
from rulerec.viz import evaluation as figures

T = TypeVar("T")

_PROTOCOLS = {"ranking": "Top 10 of the catalog", "paper": "The paper’s"}
_SPLITS = {"random": "Random ratings", "time": "Each user’s latest"}
_SWEEPS = {
    "none": "Nothing",
    "density": "Density",
    "n_learn": "k-learn",
    "n_predict": "k-predict",
    "least_support": "Least support",
}
_DENSITIES = [step / 10 for step in range(10, 0, -1)]
_ABOUT = {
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
_COLUMNS = {"coverage": "Coverage", "long_tail": "Long tail", "served": "Served", "itemsets": "Itemsets"}
_COLUMNS |= {"fit_seconds": "Fit (s)", "ms_per_user": "List (ms)"}
_LONGEST_SHOWN = 15


def method_picker(
    name: str, label: str, offered: Collection[str], usual: list[str], most: int | None = None
) -> list[str]:
    """The link's "none" stands for an emptied picker, since an empty choice would bring back the usual."""
    linked = list(dict.fromkeys(link.texts(name)))
    chosen = [method for method in linked if method in offered][:most] if linked else usual
    if linked and linked != ["none"] and chosen != linked:
        link.reject(name, "Some of the link’s methods are unknown or too many, and were left out.")
        link.put(**{name: (chosen := chosen or usual)})
    bound = link.bind(name, chosen, then=lambda: link.put(**{name: link.texts(name) or "none"}))
    st.multiselect(label, list(offered), format_func=TITLES.__getitem__, max_selections=most, **bound)
    return chosen


def _select(name: str, label: str, titles: dict[T, str], about: str | None = None) -> T:
    chosen = link.choice(name, titles, next(iter(titles)))
    st.selectbox(label, titles, format_func=titles.__getitem__, help=about, **link.bind(name, chosen))
    return chosen


def choose_experiment(visit: Visit) -> tuple[Experiment, str]:
    """Draws the controls. Returns what they ask for, and the metric to plot."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        protocol = _protocol()
        offered = {name: METRIC_NAMES[name] for name in PROTOCOLS[protocol].metrics}
        metric = _select(f"{protocol}_metric", "Measure", offered)
        over = _select("sweep", "Vary", _SWEEPS, "Repeat the test at several values of one setting.")
        with st.popover("Methods and split", icon=":material/tune:"):
            label = "Methods, with their settings from the sidebar"
            methods = method_picker("methods", label, TITLES, list(TITLES))
            split, density = _split(visit), 1.0 if over == "density" else _density()
            rules = _business_rules(visit)
    models = {TITLES[method]: _entrant(visit, method).with_rules(rules) for method in methods}
    return Experiment(
        visit.dataset, models, protocol, split, None if over == "none" else over, density
    ), metric


def choose_user_experiment(visit: Visit) -> Experiment:
    """The controls that apply to one user and the sidebar's method."""
    with st.container(horizontal=True):
        protocol, split, density = _protocol(), _split(visit), _density()
    models = {TITLES[visit.method]: _entrant(visit, visit.method).with_rules(_business_rules(visit))}
    return Experiment(visit.dataset, models, protocol, split, None, density)


def _protocol() -> str:
    about = (
        "**Top 10 of the catalog:** each method picks ten of all unrated items, as in real use.\n\n"
        "**The paper’s:** each method only sorts a user’s hidden ratings into likes and the rest."
    )
    return _select("protocol", "Protocol", _PROTOCOLS, about)


def _split(visit: Visit) -> str:
    return "random" if visit.ratings.timestamps is None else _select("split", "Hide", _SPLITS)


def _density() -> float:
    shares = {share: f"{share:.0%}" for share in _DENSITIES}
    return _select("density", "Ratings kept (density)", shares, help_text("density"))


def _entrant(visit: Visit, method: str) -> rr.Recommender:
    return REFERENCES[method][1] if method in REFERENCES else entrant(visit.settings_of(method))


def _business_rules(visit: Visit) -> rr.BusinessRules | None:
    """The methods are measured on their own, unless the visitor asks what their rules cost."""
    if not visit.business_rules:
        return None
    included = link.flag("steered")
    st.toggle("Apply my business rules", **link.bind("steered", included))
    return visit.business_rules if included else None


def show_results(experiment: Experiment, results: pd.DataFrame, metric: str) -> None:
    summary = rr.summarize(results)
    verdict = rr.verdict(results, metric).replace("n_learn", "k-learn").replace("n_predict", "k-predict")
    widgets.notice(f"{verdict} {_price(experiment, results, metric)}".strip())
    if experiment.protocol == "paper":
        widgets.text(_paper_caveat(experiment.dataset.ratings), muted=True)
    alt = f"{METRIC_NAMES[metric]} of each method, with 95% intervals"
    if experiment.over is None:
        widgets.html(figures.bars(summary, metric, COLORS))
        widgets.text(f"{alt}. {_ABOUT[metric]}", muted=True)
    else:
        widgets.chart(figures.lines(summary, experiment.over, metric, COLORS), alt)
        costs = [cost for cost in ("itemsets", "ms_per_user") if results[cost].notna().any()]
        for column, cost in zip(st.columns(len(costs)), costs, strict=True):
            with column:
                figure = figures.lines(summary, experiment.over, cost, COLORS, small=True)
                widgets.chart(figure, f"{METRIC_NAMES[cost]} of each method")
    _table(results, experiment.over, metric)


def _price(experiment: Experiment, results: pd.DataFrame, metric: str) -> str:
    """What the explanations cost: the rule methods as a multiple of the black box."""
    reference, rules = TITLES["ease"], [TITLES["weighted"], TITLES["nrr"]]
    if experiment.over or metric != "ndcg" or not results[metric][results["model"] == reference].any():
        return ""
    shares = [
        f"{name} reach {share:.0%}"
        for name, share in shares_of(results, reference, metric).items()
        if name in rules
    ]
    return f"{' and '.join(shares)} of the black box’s accuracy." if shares else ""


def _paper_caveat(ratings: rr.Ratings) -> str:
    if ratings.is_like.all():
        return (
            "This data has no dislikes, so under the paper’s protocol every list is right, and recall only "
            "counts how many items a method scores at all. Use the top 10 of the catalog to judge accuracy."
        )
    return (
        "The paper’s protocol asks only about items that the user did rate, so it rewards having a score for "
        "everything. That is why popularity and even chance do well here."
    )


def _table(results: pd.DataFrame, over: str | None, metric: str) -> None:
    keys, metrics = [*filter(None, [over]), "model"], metrics_of(results)
    table = results.groupby(keys)[metrics].mean().reset_index()
    table = table.sort_values([*keys[:-1], metric], ascending=[True] * (len(keys) - 1) + [False])
    formats = {"itemsets": "%,.0f", "fit_seconds": "%.2f", "ms_per_user": "%.2f"}
    columns: dict = {
        name: st.column_config.NumberColumn(
            _COLUMNS.get(name, METRIC_NAMES[name]), help=_ABOUT[name], format=formats.get(name, "%.3f")
        )
        for name in metrics
    }
    if over:
        columns[over] = st.column_config.NumberColumn(
            _SWEEPS[over], format="%d" if over.startswith("n_") else "percent"
        )
    widgets.table(table, "Means over the folds", column_config=columns | {"model": "Method"})


def how_made(experiment: Experiment, results: pd.DataFrame, was_stored: bool) -> str:
    hidden = (
        "a random quarter of the ratings" if experiment.split == "random" else "some users’ latest ratings"
    )
    users = results.groupby("fold")["users"].max().mean()
    who = (
        f"a sample of {MOST_USERS:,}"
        if users == MOST_USERS
        else f"{'up to' if experiment.over == 'density' else 'about'} {users:,.0f}"
    )
    origin = "Computed just now"
    if was_stored:
        about = stored.provenance()
        origin = f"Stored results, made by “{about['command']}” on one core ({about['processor']})"
    tuned = experiment.dataset.key == "upload" and experiment.dataset.note
    return (
        f"{origin}. Each of {FOLDS} folds hides {hidden} (seed 0), learns from the rest, and judges {who} users. "
        "Intervals are 95% intervals of the mean over the folds."
    ) + (" Suggested settings were chosen on this same data, which flatters them a little." if tuned else "")


def held_out_outcomes(visit: Visit, experiment: Experiment) -> pd.DataFrame:
    """The sidebar's user and method in the first fold. The fit is kept, so that another user shows at once."""
    (model,), user = experiment.models.values(), visit.original.user
    assert user is not None

    def fit() -> tuple[Fold, rr.Recommender]:
        with progress_bar("Learning without the hidden ratings", lambda: link.put(test=None)) as progress:
            fold = Split(visit.ratings, experiment.split, experiment.density, experiment.user_folds).fold(0)
            return fold, replace(model).fit(fold.train, progress=progress)

    signature = repr(model), model.business_rules, experiment.split, experiment.density
    fold, fitted = visit.remember("held_out", signature, fit)
    return judge_user(fitted, fold, user, experiment.protocol, 10)


def show_outcomes(visit: Visit, outcomes: pd.DataFrame) -> None:
    listed, missed = outcomes[outcomes["outcome"] != "missed"], outcomes[outcomes["outcome"] == "missed"]
    hits, name = int((outcomes["outcome"] == "hit").sum()), visit.portrait.name
    if not hits + len(missed):
        widgets.notice(
            f"None of the ratings hidden from {name} is a like. Choose another user in the sidebar."
        )
        return
    widgets.notice(
        f"We hid {hits + len(missed):,} of the likes of {name}. The list of {TITLES[visit.method]} has "
        f"{len(listed)} {'item' if len(listed) == 1 else 'items'} and finds {hits or 'none'} of them."
    )
    with_ratings = visit.ratings.kind == "ratings"
    left, right = st.columns([3, 2], gap="medium")
    with left:
        widgets.subheading("The list", "An unknown item earns nothing here, though they might like it.")
        with st.container(height=480 if len(listed) > _LONGEST_SHOWN else "content", border=False):
            widgets.html(comparison.macros.style(), comparison.judged(listed, with_ratings))
    with right:
        widgets.subheading(f"Hidden likes it missed ({len(missed):,})", visit.ratings.like_rule)
        shown = missed[["title", "rating"] if with_ratings else ["title"]]
        columns = {"title": "Item", "rating": "Rating"}
        widgets.table(shown, "Hidden likes that the list lacks", rows=8, column_config=columns)
