"""The controls of the Evaluation page that hide likes, and those that its backtest shares."""

import streamlit as st

import rulerec as rr
from rulerec.evaluation.cut import without_history
from rulerec.evaluation.plans import HiddenLikes, methods_for
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.models import registry
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import pickers, widgets
from rulerec.viz.evaluation import METRIC_TITLES, SETTING_TITLES

_PROTOCOLS = {"ranking": "Pick a top ten", "paper": "Sort the hidden"}
_SPLITS = {"random": "A random quarter", "time": "Each one’s latest"}
_DENSITIES = [step / 10 for step in range(10, 0, -1)]


def business_rules(visit: Visit) -> rr.BusinessRules | None:
    """The visitor's rules, for every method alike, unless they ask how the methods do without."""
    is_on = visit.business_rules and widgets.toggle(
        "steered", "Apply my business rules to every method", default=True
    )
    return visit.business_rules if is_on else None


def choose_for_all(visit: Visit) -> tuple[HiddenLikes, str]:
    """The controls for all users. Returns what they ask for, and the metric to plot."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        split = _split(visit)
        protocol = _protocol()
        metrics = {name: METRIC_TITLES[name] for name in PROTOCOLS[protocol].metrics}
        metric = widgets.select(f"{protocol}_metric", "Measure", metrics)
        over = widgets.select("sweep", "Repeat the test, varying", {"none": "Nothing"} | SETTING_TITLES)
        with st.popover("Methods", icon=":material/tune:"):
            titles = {key: method.title for key, method in methods_for(split).items()}
            label = "Methods, with their settings from the sidebar"
            methods = pickers.method_picker("methods", label, titles, list(titles))
            density = 1.0 if over == "density" else _density()
            rules = business_rules(visit)
    models = {titles[method]: visit.settings_of(method).with_rules(rules) for method in methods}
    subject, varied = registry.METHODS[visit.method].title, None if over == "none" else over
    about = visit.dataset.sample, without_history(visit.ratings) or ""
    return HiddenLikes(visit.ratings, models, subject, protocol, split, varied, density, *about), metric


def choose_for_one(visit: Visit) -> tuple[rr.Recommender, str, str, float]:
    """The controls for one user. Returns the sidebar's method, the protocol, the split and the density."""
    with st.container(horizontal=True):
        split, protocol, density = _split(visit), _protocol(), _density()
    return visit.settings_of(visit.method).with_rules(business_rules(visit)), protocol, split, density


def _protocol() -> str:
    return widgets.select("protocol", "Each method must", _PROTOCOLS)


def _split(visit: Visit) -> str:
    ratings = visit.ratings
    return widgets.select("split", "Hide", _SPLITS) if ratings.time_span and ratings.has_users else "random"


def _density() -> float:
    shares = {share: f"{share:.0%}" for share in _DENSITIES}
    return widgets.select("density", SETTING_TITLES["density"], shares)
