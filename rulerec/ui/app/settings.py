"""The method and its settings: read from the link, and drawn as the sidebar's controls.

The paper's method has its settings in the link under their own names, such as `n_learn`. Those of any other
method start with its key, such as `knn_n_neighbors`.
"""

from dataclasses import fields, replace
from typing import Any

import streamlit as st

import rulerec as rr
from rulerec.core.messages import Message, Setting
from rulerec.learn.glossary import help_text
from rulerec.mining.policies import STATISTICS, Policy
from rulerec.models import registry
from rulerec.ui.app import link
from rulerec.ui.app.controls import Control
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.common import widgets

_POLICIES: dict[str, tuple[str, Policy]] = {
    "IMSApriori": ("Per item, by a fixed gap (IMSApriori)", rr.IMSApriori(0.19)),
    "MSApriori": ("Per item, by a share (MSApriori)", rr.MSApriori(0.19, 0.8)),
    "Apriori": ("One for all items (Apriori)", rr.Apriori(0.19)),
    "AdaptiveSupport": ("By number of rules (adaptive)", rr.AdaptiveSupport()),
}
_SIMILARITIES = {
    "shared": "Shared likes",
    "pearson": "Pearson, all items",
    "corated": "Pearson, items both rated",
    "cosine": "Cosine of likes",
}
_LENGTHS = {1: "1", 2: "2", 3: "3", 4: "4", 5: "5", None: "No limit"}
_STATISTICS = {name: name.title() for name in STATISTICS}
_SUPPORTS = ("least_support", "min_support")  # one idea, which the policies name differently

# By a model's field. Any other field that holds a number, a flag or a text gets a plain control.
_OF_MODELS = {
    "n_learn": Control("Neighbors to learn from", "n_learn", 1, 300),
    "n_predict": Control("Neighbors to consult", "n_predict", 0, 300),
    "n_neighbors": Control("Neighbors to ask", "n_neighbors", 1, 500),
    "min_count": Control("Fewest people behind a rule", low=1, high=20),
    "days": Control("Days that count as recent", low=1, high=90),
    "max_length": Control("Most items in a rule", "max_length", options=_LENGTHS, advanced=True),
    "similarity": Control("Similarity", "similarity", options=_SIMILARITIES, advanced=True),
    "min_overlap": Control("Least items in common", "min_overlap", 1, 50, advanced=True),
}
_OF_POLICIES = {
    "least_support": Control("Least share behind a rule", "least_support", 0, 1, 0.01, percent=True),
    "min_support": Control("Least share behind a rule", "minimum_support", 0, 1, 0.01, percent=True),
    "alpha": Control("Strictness for common items (α)", "alpha", 0, 1, 0.05, advanced=True),
    "statistic": Control("Yardstick of the gap (λ)", "statistic", options=_STATISTICS, advanced=True),
    "beta": Control("Share of an item’s own support (β)", "beta", 0, 1, 0.05, advanced=True),
    "min_rules": Control("Fewest rules per set", "adaptive_support", 0, 1000, 10),
    "max_rules": Control("Most rules per set", "adaptive_support", 100, 20000, 100),
}
_CONTROLS = _OF_MODELS | _OF_POLICIES

# The budget guards the server's memory, so it is not a visitor's to raise. The penalty is chosen by the fit.
_NOT_OFFERED = ("budget", "penalty")


def chosen_method(dataset: Dataset) -> str:
    """The key of the method that the link names. Without one, a setting of the paper's method means that method."""
    if not link.texts("method") and link.brought() & set(_link_names(registry.PAPER)):
        link.suppose("method", registry.PAPER)
    return link.choice("method", registry.offered(dataset.ratings), dataset.method)


def chosen_model(dataset: Dataset, method: str) -> rr.Recommender:
    """The unfitted model that the link describes."""
    model = dataset.default_model(method)
    for field, control in _model_controls(model).items():
        name = _link_name(method, field)
        value = control.read(name, getattr(model, field))
        try:
            model = replace(model, **{field: value})
        except rr.SettingError as error:
            link.put(**{name: None})
            link.warn(in_plain_words(error.message))
    policy = _policy_of(model)
    changes: dict[str, Any] = {} if policy is None else {"policy": _chosen_policy(policy, method)}
    return replace(model, **changes)


def draw(dataset: Dataset, method: str, model: rr.Recommender) -> None:
    """The controls of a method, set as `model` is. Greek letters and policies are under Advanced."""
    default = dataset.default_model(method)
    shown = _values(model)
    if getattr(model, "similarity", None) != "corated":
        shown.pop("min_overlap", None)
    if not shown:
        st.caption("This method has no settings.")
    usual = st.container()
    policy, has_advanced = _policy_of(default), any(control.advanced for control, _ in shown.values())
    advanced = st.expander("Advanced", type="compact") if policy or has_advanced else usual
    if policy:
        name, chosen = _link_name(method, "policy"), type(_policy_of(model)).__name__
        with advanced:
            widgets.select_box(name, "Thresholds", _policy_kinds(policy), chosen, help=help_text("policy"))
    for field, (control, value) in shown.items():
        with advanced if control.advanced else usual:
            control.draw(_link_name(method, field), value)
    if model.settings != default.settings:
        st.button("Reset settings", icon=":material/restart_alt:", on_click=reset, args=(method,))


def reset(method: str) -> None:
    """Take a method's settings out of the link."""
    link.put(**dict.fromkeys(_link_names(method)))


def use(model: rr.Recommender) -> None:
    """Choose a model's method, with its settings."""
    registered = registry.method_of(model)
    assert registered is not None, "Only a registered model has a place in the link."
    method = registered.key
    values = {field: value for field, (_, value) in _values(model).items()}
    if policy := _policy_of(model):
        values["policy"] = type(policy).__name__
    reset(method)
    link.put(**{_link_name(method, field): Control.in_link(value) for field, value in values.items()})
    link.put(method=method)


def in_plain_words(message: str) -> str:
    """A library message, with each setting that it names called what the sidebar calls it."""
    return Message(message).worded(_on_screen)


def _on_screen(setting: Setting) -> str:
    control = _CONTROLS.get(setting.name) or Control.plain(setting.name)
    if not setting.has_value:
        return f"“{control.label}”"
    return f"“{control.label}” to {control.worded(setting.value)}"


def _link_name(method: str, field: str) -> str:
    return field if method == registry.PAPER else f"{method}_{field}"


def _link_names(method: str) -> list[str]:
    own_fields = [field.name for field in fields(registry.METHODS[method].model)]
    return [_link_name(method, field) for field in [*own_fields, *_OF_POLICIES]]


def _values(model: rr.Recommender) -> dict[str, tuple[Control, Any]]:
    """The control and the value of each setting of a model and of its policy."""
    policy = _policy_of(model)
    owners = (model, _model_controls(model)), (policy, _policy_controls(policy))
    return {
        name: (control, getattr(owner, name))
        for owner, controls in owners
        for name, control in controls.items()
    }


def _model_controls(model: rr.Recommender) -> dict[str, Control]:
    controls = {}
    for field, value in model.settings.to_dict().items():
        known = _OF_MODELS.get(field)
        if known and known.can_show(value):
            controls[field] = known
        elif isinstance(value, bool | int | float | str) and field not in _NOT_OFFERED:
            controls[field] = Control.plain(field)
    return controls


def _policy_of(model: rr.Recommender) -> Policy | None:
    policy = getattr(model, "policy", None)
    return policy if "policy" in model.settings.to_dict() and isinstance(policy, Policy) else None


def _policy_controls(policy: Any) -> dict[str, Control]:
    names = [field.name for field in fields(policy)] if policy is not None else []
    return {name: control for name, control in _OF_POLICIES.items() if name in names}


def _policy_kinds(default: Policy) -> dict[str, str]:
    return {type(default).__name__: "As saved"} | {name: title for name, (title, _) in _POLICIES.items()}


def _chosen_policy(default: Any, method: str) -> Policy:
    policy = default
    kind = link.choice(_link_name(method, "policy"), _policy_kinds(default), type(default).__name__)
    if kind != type(default).__name__:
        policy = _with_support_of(default, _POLICIES[kind][1])
    values = {
        field: control.read(_link_name(method, field), getattr(policy, field))
        for field, control in _policy_controls(policy).items()
    }
    if "max_rules" in values:
        values["max_rules"] = max(values["max_rules"], values["min_rules"])
    return replace(policy, **values)


def _with_support_of(source: Policy, policy: Any) -> Any:
    """A policy of another kind starts from the same least support, where both have one."""
    supports = [getattr(source, field) for field in _policy_controls(source) if field in _SUPPORTS]
    if not supports:
        return policy
    return replace(policy, **{field: supports[0] for field in _policy_controls(policy) if field in _SUPPORTS})
