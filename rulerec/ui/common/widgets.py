"""Widgets that pages share. Users' text goes through these, never through Markdown."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any, Literal, TypeVar
from zlib import crc32

import pandas as pd
import streamlit as st

from rulerec.ui.app import link
from rulerec.ui.common.search_box import Option, search_box
from rulerec.viz.fragments import macros

T = TypeVar("T")

_ROW_PIXELS = 35
_LONGEST_SELECT_BOX = 60  # options. Streamlit draws them all, unseen, whenever one changes


def key_for(role: str, name: object) -> str:
    """The key of a row's button, from what the row is about. By its position, a double click would hit the next."""
    return f"{role}_{crc32(ascii(name).encode()):x}"


def html(*pieces: str) -> None:
    """Markup whose text is already escaped."""
    st.html("".join(map(str, pieces)))


def heading(title: str, lead: str = "") -> None:
    """The page's title, and a line under it."""
    html(
        f'<h1 class="rr-heading">{escape(title)}</h1>',
        f'<p class="rr-lead">{escape(lead)}</p>' if lead else "",
    )


def subheading(title: str, about: str = "") -> None:
    """A section's title, and a quiet line under it."""
    html(
        f'<h2 class="rr-subheading">{escape(title)}</h2>',
        _paragraph(about, "rr-text rr-muted") if about else "",
    )


def text(words: str, *, muted: bool = False, small: bool = False) -> None:
    """A paragraph."""
    html(_paragraph(words, "rr-text" + " rr-muted" * muted + " rr-small" * small))


def notice(words: str, tone: Literal["info", "success", "warning", "error"] = "info") -> None:
    """A paragraph that stands out."""
    html(f'<p class="rr-notice {tone}" role="status">{escape(words)}</p>')


def chips(texts: Iterable[str], tone: str = "", label: str = "") -> None:
    """A row of short texts, each on a colored ground."""
    html(macros.chips(list(texts), tone, label))


def _paragraph(words: str, classes: str) -> str:
    return f'<p class="{classes}">{escape(words)}</p>'


def table(frame: pd.DataFrame, alt: str, *, rows: int = 10, **options: Any) -> None:
    """A table that shows up to `rows` rows at once and scrolls to the rest."""
    height = _ROW_PIXELS * (min(max(len(frame), 1), rows) + 1) + 3
    st.dataframe(frame, hide_index=True, height=height, alt=alt, placeholder="", **options)


def chart(figure: Any, alt: str) -> None:
    """A Plotly figure."""
    st.plotly_chart(figure, alt=alt, config={"displayModeBar": False})


def views(name: str, titles: dict[str, str], label: str = "View") -> str:
    """A switch between views, kept in the link. Unlike tabs, only the chosen view is computed."""
    chosen = link.choice(name, titles, next(iter(titles)))
    options: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    bound = link.bind(name, chosen, options=titles)
    st.segmented_control(label, titles, format_func=titles.__getitem__, **options, **bound)
    return chosen


def select(name: str, label: str, titles: Mapping[T, str], default: T | None = None, **options: Any) -> T:
    """A choice that is kept in the link. It opens on `default`, or else on the first."""
    chosen = link.choice(name, titles, next(iter(titles)) if default is None else default)
    select_box(name, label, titles, chosen, **options)
    return chosen


def select_box(name: str, label: str, titles: Mapping[Any, str], chosen: Any, **options: Any) -> None:
    """The box of `select`, for a choice that has been read already. `options` are those of `st.selectbox`."""
    if len(titles) <= _LONGEST_SELECT_BOX:
        bound = link.bind(name, chosen, options=titles)
        st.selectbox(label, titles, format_func=titles.__getitem__, **options, **bound)
        return
    search_box(
        label,
        key=f"search_{name}",
        value=titles[chosen],
        hint="Type to search",
        suggestions=[Option(str(option), title) for option, title in titles.items()],
        on_pick=lambda option: link.put(**{name: option}),
        hide_label=options.get("label_visibility") == "collapsed",
    )


def toggle(name: str, label: str, *, default: bool = False, about: str | None = None) -> bool:
    """A switch that is kept in the link."""
    is_on = link.flag(name, default)
    st.toggle(label, help=about, **link.bind(name, is_on, options=(False, True)))
    return is_on
