"""Buttons and menus that hand out files. A file is made on the click, whole, however much of it is on screen."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from rulerec.export.excel import EXCEL_ROWS
from rulerec.export.tables import table_bytes
from rulerec.ui.common import widgets

# By a button's label, a file's name and a function that makes the file.
Files = dict[str, tuple[str, Callable[[], bytes | str]]]

_FORMATS = {"csv": "CSV", "xlsx": "Excel", "parquet": "Parquet"}


class TableOffer(NamedTuple):
    """A table to download. The last three are as for `table_files`."""

    title: str
    name: str
    build: Callable[[], pd.DataFrame]
    rows: int = 0


def table_files(name: str, build: Callable[[], pd.DataFrame], rows: int = 0) -> Files:
    """The table in each format. Pass `rows` where they may be more than an Excel sheet holds."""

    def make(ending: str) -> bytes:
        return table_bytes(build(), ending)

    return {
        title: (f"{name}.{ending}", partial(make, ending))
        for ending, title in _FORMATS.items()
        if ending != "xlsx" or rows <= EXCEL_ROWS
    }


def buttons(key: str, files: Files) -> None:
    """A button for each file."""
    for title, (file_name, make) in files.items():
        st.download_button(
            title, make, file_name, key=f"download_{key}_{title}", on_click="ignore", width="stretch"
        )


def titled_row(key: str, title: str, files: Files) -> None:
    """A title, and under it the buttons side by side."""
    widgets.text(title, small=True)
    with st.container(horizontal=True, wrap=False):
        buttons(key, files)


def empty_menu(key: str, label: str = "Download") -> Any:
    """A menu to fill while it is `open`. Buttons in a closed one would only slow every other click."""
    return st.popover(label, icon=":material/download:", key=f"{key}_downloads", on_change="rerun")


def menu(key: str, files: Files, label: str = "Download") -> None:
    """A menu with a button for each file."""
    panel = empty_menu(key, label)
    if panel.open:
        with panel:
            buttons(key, files)


def table_menu(name: str, build: Callable[[], pd.DataFrame], label: str = "Download") -> None:
    """A menu that offers a table in each format."""
    menu(name, table_files(name, build), label)


def tables_menu(key: str, tables: Iterable[TableOffer]) -> None:
    """One menu for several tables."""
    panel = empty_menu(key)
    if panel.open:
        with panel:
            for title, name, build, rows in tables:
                titled_row(f"{key}_{name}", title, table_files(name, build, rows))
