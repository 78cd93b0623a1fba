"""The methods' settings: read from the link, and drawn as the sidebar's controls."""

from dataclasses import fields, replace
from typing import Any, NamedTuple

import streamlit as st

import rulerec as rr
from rulerec.core.messages import Message, Setting
from rulerec.learn.glossary import help_text
from rulerec.mining.policies import STATISTICS, Policy
from rulerec.ui import link
from rulerec.ui.datasets import Dataset
from rulerec.ui.methods import METHODS


class Control(NamedTuple):
    label: str
    term: str  # in the glossary
    low: float = 0
    high: float = 1
    step: float = 1
    options: dict[Any, str] | None = None
    percent: bool = False


_POLICIES: dict[str, tuple[str, Policy]] = {
    "IMSApriori": ("Per item, by a fixed gap (IMSApriori)", rr.IMSApriori(0.19)),
    "MSApriori": ("Per item, by a share (MSApriori)", rr.MSApriori(0.19, 0.8)),
    "Apriori": ("One for all items (Apriori)", rr.Apriori(0.19)),
    "AdaptiveSupport": ("By number of rules (adaptive)", rr.AdaptiveSupport()),
}
_SIMILARITIES = {
    "pearson": "Pearson, all items",
    "corated": "Pearson, items both rated",
    "cosine": "Cosine of likes",
}
_LENGTHS = {1: "1", 2: "2", 3: "3", 4: "4", 5: "5", "any": "No limit"}

# By field of the model or of its policy, in the order shown.
SETTINGS = {
    "n_learn": Control("Neighbors to learn from (k-learn)", "n_learn", 1, 300),
    "n_predict": Control("Neighbors to consult (k-predict)", "n_predict", 0, 300),
    "n_neighbors": Control("Neighbors to ask (k)", "n_neighbors", 1, 300),
    "least_support": Control("Least share behind a rule (LS)", "least_support", 0, 1, 0.005, percent=True),
    "min_support": Control(
        "Least share behind a rule (minsup)", "minimum_support", 0, 1, 0.005, percent=True
    ),
    "alpha": Control("Strictness for common items (α)", "alpha", 0, 1, 0.05),
    "statistic": Control(
        "Yardstick of the gap (λ)", "statistic", options={name: name.title() for name in STATISTICS}
    ),
    "beta": Control("Share of an item’s own support (β)", "beta", 0, 1, 0.05),
    "min_rules": Control("Fewest rules per set", "adaptive_support", 0, 1000, 10),
    "max_rules": Control("Most rules per set", "adaptive_support", 100, 20000, 100),
    "max_length": Control("Most items in a rule", "max_length", options=_LENGTHS),
    "similarity": Control("Similarity (sim)", "similarity", options=_SIMILARITIES),
    "min_overlap": Control("Least items in common", "min_overlap", 1, 50),
}


def default_model(dataset: Dataset, method: str) -> rr.Recommender:
    return dataset.defaults.get(method) or METHODS[method].model()


def chosen_model(dataset: Dataset, method: str) -> rr.Recommender:
    """The unfitted model that the link describes."""
    model = default_model(dataset, method)
    changes = _read(model, method)
    if hasattr(model, "policy"):
        policy = _base_policy(model.policy, method)
        values = _read(policy, method)
        if "max_rules" in values:
            values["max_rules"] = max(values["max_rules"], values["min_rules"])
        changes["policy"] = replace(policy, **values)
    return replace(model, **changes)


def draw(dataset: Dataset, method: str) -> None:
    model, default = chosen_model(dataset, method), default_model(dataset, method)
    values = _values(model)
    if values.get("similarity") != "corated":
        values.pop("min_overlap", None)
    policy_values = _values(model.policy) if hasattr(model, "policy") else {}
    for name, setting in SETTINGS.items():
        if name == "least_support" and hasattr(default, "policy"):
            kinds = _policy_kinds(default.policy)
            st.selectbox(
                "Thresholds",
                kinds,
                format_func=kinds.__getitem__,
                help=help_text("policy"),
                **link.bind(_name(method, "policy"), type(model.policy).__name__),  # type: ignore[attr-defined]
            )
        if name in values | policy_values:
            _control(setting, _name(method, name), (values | policy_values)[name])
    if not values:
        st.caption("This method has no settings.")
    elif repr(model) != repr(default):
        st.button("Reset settings", icon=":material/restart_alt:", on_click=reset, args=(method,))


def reset(method: str) -> None:
    link.put(**{_name(method, name): None for name in [*SETTINGS, "policy"]})


def in_plain_words(message: str) -> str:
    """A library message, with each setting that it names called what the sidebar calls it."""
    return Message(message).worded(_on_screen)


def _on_screen(named: Setting) -> str:
    if named.name not in SETTINGS:
        return str(named)
    control = SETTINGS[named.name]
    if not named.has_value:
        return f"“{control.label}”"
    if control.options:
        value = control.options.get("any" if named.value is None else named.value, named.value)
    else:
        value = f"{100 * named.value:g}%" if control.percent else f"{named.value:g}"
    return f"“{control.label}” at {value}"


def _name(method: str, field: str) -> str:
    return field if method == "nrr" else f"{method}_{field}"


def _values(settings: Any) -> dict[str, Any]:
    return {field.name: getattr(settings, field.name) for field in fields(settings) if field.name in SETTINGS}


def _policy_kinds(default: Policy) -> dict[str, str]:
    return {type(default).__name__: "As saved"} | {name: title for name, (title, _) in _POLICIES.items()}


def _base_policy(default: Any, method: str) -> Any:
    """The default policy, or one of the chosen kind that starts from the default's least support."""
    kind = link.choice(_name(method, "policy"), _policy_kinds(default), type(default).__name__)
    if kind == type(default).__name__:
        return default
    policy: Any = _POLICIES[kind][1]
    supports = {"least_support", "min_support"}
    carried = [value for name, value in _values(default).items() if name in supports]
    return replace(policy, **dict(zip(supports & _values(policy).keys(), carried, strict=False)))


def _read(settings: Any, method: str) -> dict[str, Any]:
    values = {}
    for field, default in _values(settings).items():
        setting, name = SETTINGS[field], _name(method, field)
        if setting.options:
            value = link.choice(name, setting.options, default)
            values[field] = None if value == "any" else value
        else:
            whole = setting.step >= 1
            value = link.number(
                name, int(default) if whole else float(default), setting.low, max(setting.high, default)
            )
            values[field] = value if whole else round(value, 10)
    return values


def _control(setting: Control, name: str, value: Any) -> None:
    about = help_text(setting.term)
    if setting.options:
        value = "any" if value is None else value
        options = setting.options | ({} if value in setting.options else {value: str(value)})
        st.selectbox(
            setting.label, options, format_func=options.__getitem__, help=about, **link.bind(name, value)
        )
    else:
        kind = int if setting.step >= 1 else float
        st.slider(
            setting.label,
            kind(setting.low),
            kind(max(setting.high, value)),
            step=kind(setting.step),
            format="percent" if setting.percent else None,
            help=about,
            **link.bind(name, kind(value)),
        )
