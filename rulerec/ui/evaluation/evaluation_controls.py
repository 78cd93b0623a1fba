"""The controls of the Evaluation page that hide likes, and those that its backtest shares."""

import streamlit as st

import rulerec as rr
from rulerec.evaluation.protocols import METRIC_NAMES, PROTOCOLS
from rulerec.learn.glossary import help_text
from rulerec.models import registry
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import pickers, widgets
from rulerec.ui.evaluation.experiment import Experiment, methods_for
from rulerec.viz.evaluation import SETTING_TITLES

_PROTOCOLS = {"ranking": "Top 10 of the catalog", "paper": "The paper’s, as we read it"}
_SPLITS = {"random": "At random", "time": "Everyone’s latest"}
_DENSITIES = [step / 10 for step in range(10, 0, -1)]


def business_rules(visit: Visit) -> rr.BusinessRules | None:
    """The methods are measured on their own, unless the visitor asks what their rules cost."""
    if not visit.business_rules:
        return None
    return visit.business_rules if widgets.toggle("steered", "Apply my business rules") else None


def choose_experiment(visit: Visit) -> tuple[Experiment, str]:
    """The controls for all users. Returns what they ask for, and the metric to plot."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        split = _split(visit)
        protocol = _protocol()
        metrics = {name: METRIC_NAMES[name] for name in PROTOCOLS[protocol].metrics}
        metric = widgets.select(f"{protocol}_metric", "Measure", metrics)
        about = "Repeat the test at several values of one setting."
        over = widgets.select("sweep", "Vary", {"none": "Nothing"} | SETTING_TITLES, help=about)
        with st.popover("Methods", icon=":material/tune:"):
            titles = {key: method.title for key, method in methods_for(split).items()}
            label = "Methods, with their settings from the sidebar"
            methods = pickers.method_picker("methods", label, titles, list(titles))
            density = 1.0 if over == "density" else _density()
            rules = business_rules(visit)
    models = {titles[method]: visit.settings_of(method).with_rules(rules) for method in methods}
    varied = None if over == "none" else over
    return Experiment(visit.dataset, models, protocol, split, varied, density), metric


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
    return widgets.select("protocol", "Protocol", _PROTOCOLS, help=about)


def _split(visit: Visit) -> str:
    ratings = visit.ratings
    return widgets.select("split", "Hide", _SPLITS) if ratings.time_span and ratings.has_users else "random"


def _density() -> float:
    shares = {share: f"{share:.0%}" for share in _DENSITIES}
    return widgets.select("density", "Share of the data kept (density)", shares, help=help_text("density"))
