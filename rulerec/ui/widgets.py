"""Widgets that pages share. Users' text goes through these, never through Markdown."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any, Literal, NamedTuple
from zlib import crc32

import pandas as pd
import streamlit as st

from rulerec.export.tables import EXCEL_ROWS, table_bytes
from rulerec.ui import link
from rulerec.viz.fragments import macros

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}
_ROW_PIXELS = 35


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


def table(frame: pd.DataFrame, alt: str, *, rows: int = 10, **options: Any) -> Any:
    """A table that shows up to `rows` rows at once and scrolls to the rest."""
    height = _ROW_PIXELS * (min(max(len(frame), 1), rows) + 1) + 3
    return st.dataframe(frame, hide_index=True, height=height, alt=alt, placeholder="", **options)


def chart(figure: Any, alt: str, **options: Any) -> Any:
    """A Plotly figure."""
    return st.plotly_chart(figure, alt=alt, config={"displayModeBar": False}, **options)


def wide() -> Any:
    """For a picture that is unreadable at a phone's width: there it scrolls sideways. One to a page."""
    return st.container(key="wide")


def views(name: str, titles: dict[str, str], label: str = "View") -> str:
    """A switch between views, kept in the link. Unlike tabs, only the chosen view is computed."""
    chosen = link.choice(name, titles, next(iter(titles)))
    options: dict[str, Any] = {"required": True, "label_visibility": "collapsed", "wrap": True}
    st.segmented_control(label, titles, format_func=titles.__getitem__, **options, **link.bind(name, chosen))
    return chosen


def download_table(name: str, build: Callable[[], pd.DataFrame], label: str = "Download") -> None:
    """A menu that offers a table in each format."""
    download_menu(name, table_files(name, build), label)


class TableOffer(NamedTuple):
    """A table to download. The last three are as for `table_files`."""

    title: str
    name: str
    build: Callable[[], pd.DataFrame]
    rows: int = 0


def download_choice(key: str, tables: Iterable[TableOffer]) -> None:
    """One menu for several tables. Its many buttons are drawn only while it is open."""
    menu = st.popover("Download", icon=":material/download:", key=f"downloads_{key}", on_change="rerun")
    for title, name, build, rows in tables if menu.open else ():
        with menu:
            text(title, small=True)
            with st.container(horizontal=True, wrap=False):
                download_buttons(f"{key}_{name}", table_files(name, build, rows))


def table_files(
    name: str, build: Callable[[], pd.DataFrame], rows: int = 0
) -> dict[str, tuple[str, Callable[..., bytes | str]]]:
    """The table in each format. It is built on the click, whole, however much of it is on screen.

    Pass `rows` where they may be more than an Excel sheet holds.
    """
    return {
        title: (f"{name}.{ending}", lambda ending=ending: table_bytes(build(), ending))
        for ending, title in _FORMATS.items()
        if ending != "xlsx" or rows <= EXCEL_ROWS
    }


def download_menu(
    key: str, files: dict[str, tuple[str, Callable[..., bytes | str]]], label: str = "Download"
) -> None:
    """`files` maps a button's label to a file name and a function that makes the file."""
    with st.popover(label, icon=":material/download:"):
        download_buttons(key, files)


def download_buttons(key: str, files: dict[str, tuple[str, Callable[..., bytes | str]]]) -> None:
    """The buttons of `download_menu`, without the menu."""
    for title, (file_name, make) in files.items():
        st.download_button(
            title, make, file_name, key=f"download_{key}_{title}", on_click="ignore", width="stretch"
        )
