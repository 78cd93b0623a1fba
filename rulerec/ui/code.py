"""Show the code: the lines of Python that reproduce a view."""

from dataclasses import MISSING, fields, is_dataclass
from typing import Any

import streamlit as st

from rulerec.ui.visit import Visit, edits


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


def setup(visit: Visit, method: str | None = None) -> list[str]:
    """Lines that define `ratings`, `model` and `who` as the page has them."""
    lines = ["import rulerec as rr", "", f"ratings = {visit.dataset.code}"]
    lines.append(f"model = {expression(visit.settings_of(method or visit.method))}.fit(ratings)")
    if visit.business_rules:
        lines.append(
            f"model = model.with_rules(rr.BusinessRules.from_yaml({visit.business_rules.to_yaml()!r}))"
        )
    if visit.is_visitor:
        who = f"ratings.profile().like({', '.join(map(repr, visit.original.likes))})"
    else:
        who = f"ratings.profile({visit.original.user_id!r})"
    for item_id, rating in edits():
        who += f".without({item_id!r})" if rating is None else f".rate({item_id!r}, {rating!r})"
    return [*lines, f"who = {who}"]


def show(visit: Visit, *lines: str, method: str | None = None) -> None:
    """`lines` follow the setup, and leave what the view shows in `result`."""
    show_lines(*setup(visit, method), *lines)


def show_lines(*lines: str) -> None:
    panel = st.expander(
        "Show the code", icon=":material/code:", type="compact", key="code_open", on_change="rerun"
    )
    if panel.open:
        panel.code("\n".join(lines), wrap_lines=True)
