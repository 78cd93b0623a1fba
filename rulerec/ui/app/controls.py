"""One setting on screen: its widget, and its value in the link."""

from typing import Any, NamedTuple

import streamlit as st

from rulerec.learn.glossary import help_text
from rulerec.ui.app import link
from rulerec.ui.common import widgets

# A basket file wants shares under 1%, and ratings want 20%, so the steps grow with the share.
_SHARES = [
    step / 10_000 for step in [0, 1, 2, 5, *range(10, 100, 10), *range(100, 500, 50), *range(500, 3000, 100)]
]
_SHARES += [percent / 100 for percent in range(30, 101, 5)]


class Control(NamedTuple):
    """A select box if it has `options`, a slider if it has a range, and else the plain widget for its value."""

    label: str
    term: str | None = None  # the entry of the glossary that explains it
    low: float | None = None
    high: float | None = None
    step: float = 1  # 1 or more means whole numbers
    options: dict[Any, str] | None = None
    percent: bool = False
    advanced: bool = False

    @classmethod
    def plain(cls, field: str) -> "Control":
        """For a setting that the app knows nothing about. The model itself judges its values."""
        return cls(field.replace("_", " ").capitalize())

    @staticmethod
    def in_link(value: Any) -> Any:
        """A value as the link holds it, where None would mean "not chosen"."""
        return "any" if value is None else value

    def can_show(self, value: Any) -> bool:
        """Whether a value is of the kind that this control is for."""
        return bool(self.options) or isinstance(value, int if self.step >= 1 else int | float)

    def read(self, name: str, default: Any) -> Any:
        """The value that the link holds under `name`."""
        if self.options:
            offered = {self.in_link(option): option for option in [*self.options, default]}
            return offered[link.choice(name, offered, self.in_link(default))]
        if self.low is not None and self.high is not None:
            value = link.number(name, self._typed(default), self.low, max(self.high, default))
            return round(value, 10)  # a slider's steps add up with rounding errors
        if isinstance(default, bool):
            return link.flag(name, default)
        return link.text(name, default) if isinstance(default, str) else link.number(name, default)

    def draw(self, name: str, value: Any) -> None:
        """Draw the widget, which stores its changes in the link under `name`."""
        about = help_text(self.term) if self.term else None
        if self.options:
            titles = {self.in_link(option): self.worded(option) for option in [*self.options, value]}
            widgets.select_box(name, self.label, titles, self.in_link(value), help=about)
        elif self.percent:
            shares = sorted({*_SHARES, float(value)})
            st.select_slider(
                self.label, shares, format_func=self.worded, help=about, **link.bind(name, float(value))
            )
        elif self.low is not None and self.high is not None:
            low, high, step = map(self._typed, (self.low, max(self.high, value), self.step))
            bound = link.bind(name, self._typed(value))
            st.slider(self.label, low, high, step=step, help=about, **bound)
        elif isinstance(value, bool):
            st.toggle(self.label, **link.bind(name, value))
        elif isinstance(value, str):
            st.text_input(self.label, **link.bind(name, value))
        else:
            st.number_input(self.label, step=1 if isinstance(value, int) else 0.1, **link.bind(name, value))

    def worded(self, value: Any) -> str:
        """A value as the widget shows it."""
        if self.options:
            return self.options.get(value, str(value))
        return f"{100 * value:.4g}%" if self.percent else str(value)

    def _typed(self, number: float) -> Any:
        return int(number) if self.step >= 1 else float(number)
