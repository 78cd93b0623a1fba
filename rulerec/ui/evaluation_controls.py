"""The controls of the Evaluation page that hide likes, and those that its backtest shares."""

from typing import TypeVar

import streamlit as st

import rulerec as rr
from rulerec.evaluation.protocols import METRIC_NAMES, PROTOCOLS
from rulerec.learn.glossary import help_text
from rulerec.models import registry
from rulerec.ui import link, pickers
from rulerec.ui.experiment import Experiment, methods_for
from rulerec.ui.visit import Visit

T = TypeVar("T")

SWEEP_TITLES = {
    "density": "Density",
    "n_learn": "Neighbors to learn from",
    "n_predict": "Neighbors to consult",
    "least_support": "Least support",
}
_PROTOCOLS = {"ranking": "Top 10 of the catalog", "paper": "The paper’s, as we read it"}
_SPLITS = {"random": "At random", "time": "Everyone’s latest"}
_DENSITIES = [step / 10 for step in range(10, 0, -1)]


def select(
    name: str, label: str, titles: dict[T, str], about: str | None = None, usual: T | None = None
) -> T:
    """A choice that is kept in the link. It opens on `usual`, or else on the first."""
    chosen = link.choice(name, titles, next(iter(titles)) if usual is None else usual)
    st.selectbox(label, titles, format_func=titles.__getitem__, help=about, **link.bind(name, chosen))
    return chosen


def business_rules(visit: Visit) -> rr.BusinessRules | None:
    """The methods are measured on their own, unless the visitor asks what their rules cost."""
    if not visit.business_rules:
        return None
    included = link.flag("steered")
    st.toggle("Apply my business rules", **link.bind("steered", included))
    return visit.business_rules if included else None


def choose_experiment(visit: Visit) -> tuple[Experiment, str]:
    """The controls for all users. Returns what they ask for, and the metric to plot."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        split = _split(visit)
        protocol = _protocol()
        metrics = {name: METRIC_NAMES[name] for name in PROTOCOLS[protocol].metrics}
        metric = select(f"{protocol}_metric", "Measure", metrics)
        about = "Repeat the test at several values of one setting."
        over = select("sweep", "Vary", {"none": "Nothing"} | SWEEP_TITLES, about)
        with st.popover("Methods", icon=":material/tune:"):
            titles = {key: method.title for key, method in methods_for(split).items()}
            label = "Methods, with their settings from the sidebar"
            methods = pickers.method_picker("methods", label, titles, list(titles))
            density = 1.0 if over == "density" else _density()
            rules = business_rules(visit)
    models = {titles[method]: visit.settings_of(method).with_rules(rules) for method in methods}
    return Experiment(
        visit.dataset, models, protocol, split, None if over == "none" else over, density
    ), metric


def choose_user_experiment(visit: Visit) -> Experiment:
    """The controls that apply to one user and the sidebar's method."""
    with st.container(horizontal=True):
        split, protocol, density = _split(visit), _protocol(), _density()
    model = visit.settings_of(visit.method).with_rules(business_rules(visit))
    return Experiment(
        visit.dataset, {registry.METHODS[visit.method].title: model}, protocol, split, None, density
    )


def _protocol() -> str:
    about = (
        "**Top 10 of the catalog:** each method picks ten of all unrated items, as in real use.\n\n"
        "**The paper’s:** each method only sorts a user’s hidden ratings into likes and the rest. "
        "That it ranks only the hidden ones is our reading of the paper."
    )
    return select("protocol", "Protocol", _PROTOCOLS, about)


def _split(visit: Visit) -> str:
    ratings = visit.ratings
    return select("split", "Hide", _SPLITS) if ratings.time_span and ratings.has_users else "random"


def _density() -> float:
    shares = {share: f"{share:.0%}" for share in _DENSITIES}
    return select("density", "Share of the data kept (density)", shares, help_text("density"))
