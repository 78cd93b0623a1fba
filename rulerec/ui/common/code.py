"""Show the code: the lines of Python that reproduce a view."""

from collections.abc import Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

import streamlit as st

import rulerec as rr
from rulerec.ui.app.visit import Visit, edits


def expression(value: Any) -> str:
    """A model or policy as the call that makes it, without the arguments that are at their defaults."""
    if not is_dataclass(value):
        return repr(value)
    arguments = [
        f"{field.name}={expression(getattr(value, field.name))}"
        for field in fields(value)
        if field.init and (field.default is MISSING or getattr(value, field.name) != field.default)
    ]
    return f"rr.{type(value).__name__}({', '.join(arguments)})"


def model_code(model: rr.Recommender) -> str:
    """An unfitted model and its business rules, as the calls that make them."""
    rules = model.business_rules
    steering = f".with_rules(rr.BusinessRules.from_yaml({rules.to_yaml()!r}))" if rules else ""
    return expression(model.with_rules(None)) + steering


def fitted_code(visit: Visit, method: str) -> str:
    """The calls that give `visit.model_of(method)` from `ratings`."""
    dataset, settings = visit.dataset, visit.settings_of(method)
    # On a sample, the usual settings would make the same choices again.
    is_usual = dataset.sample and settings.settings == dataset.default_model(method).settings
    chosen = {} if is_usual else dict(dataset.known_choices(settings))
    calls = model_code(settings.with_rules(visit.business_rules))
    calls += f".fit(ratings, chosen={chosen!r})" if chosen else ".fit(ratings)"
    if visit.repeats_of(method):
        calls += ".with_repeats()"
    return f"{calls}.with_fallback()"


def models(calls: Mapping[str, str]) -> list[str]:
    """Lines that define `models`, from the code of each by its title."""
    return ["models = {", *(f"    {title!r}: {call}," for title, call in calls.items()), "}"]


def unfitted_models(by_title: Mapping[str, rr.Recommender]) -> list[str]:
    """Lines that define `models` as these."""
    return models({title: model_code(model) for title, model in by_title.items()})


def data_setup(visit: Visit) -> list[str]:
    """Lines that define `ratings`."""
    return ["import rulerec as rr", "", f"ratings = {visit.dataset.code}"]


def who_code(visit: Visit) -> str:
    """The calls that give `visit.profile` from `ratings`."""
    original = visit.original
    if visit.is_visitor:
        calls = "ratings.profile()"
        if original.threshold != visit.ratings.fixed_threshold:
            calls += f".with_threshold({original.threshold!r})"
        calls += f".like({', '.join(map(repr, original.likes))})"
    else:
        calls = f"ratings.profile({original.user_id!r})"
    for item_id, rating in edits():
        calls += f".without({item_id!r})" if rating is None else f".rate({item_id!r}, {rating!r})"
    return calls


def setup(visit: Visit, method: str | None = None) -> list[str]:
    """Lines that define `ratings`, `model` and `who` as the page has them."""
    model = fitted_code(visit, method or visit.method)
    return [*data_setup(visit), f"model = {model}", f"who = {who_code(visit)}"]


def show(visit: Visit, *lines: str, method: str | None = None) -> None:
    """`lines` follow the setup, and leave what the view shows in `result`."""
    show_lines(*setup(visit, method), *lines)


def show_lines(*lines: str) -> None:
    """The panel, with these lines and no setup."""
    panel = st.expander(
        "Show the code", icon=":material/code:", type="compact", key="code_open", on_change="rerun"
    )
    if panel.open:
        panel.code("\n".join(lines), wrap_lines=True)
