"""A visitor's upload, from the drop through the reader's questions to their data set."""

import gc
import io
import itertools
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.messages import Message, Setting
from rulerec.export.model_file import is_model_file
from rulerec.importing.questions import Choice
from rulerec.ui.app import datasets, jobs, opening, privacy
from rulerec.ui.app.datasets import Dataset

# What the Data page calls the reader's options.
OPTION_LABELS = {
    "shape": "Each line holds",
    "header": "The first row",
    "skip_lines": "Lines above the table",
    "encoding": "Text encoding",
    "separator": "Between cells",
    "user": "Column of users or orders",
    "item": "Column of items",
    "rating": "Column of ratings or counts",
    "time": "Column of dates",
    "order": "Column of orders",
    "price": "Column of unit prices",
    "values": "The numbers are",
    "like_threshold": "A like starts at",
    "missing": "Means blank",
    "ignore": "Columns to leave out",
    "drop": "Statuses or actions to leave out",
}


class File(NamedTuple):
    """An uploaded file, in memory."""

    name: str
    content: bytes

    def open(self) -> io.BytesIO:
        """A stream with the file's name."""
        stream = io.BytesIO(self.content)
        stream.name = self.name
        return stream


class Problem(NamedTuple):
    """A question if it has choices, and else a refusal. Not the error itself, which holds the parsed file."""

    message: str
    choices: tuple[Choice, ...] = ()
    preview: pd.DataFrame | None = None


@dataclass(eq=False)
class Draft:
    """Files, and the options to read them with. Each step is a new draft that remembers the one before."""

    file: File | None = None
    beside: dict[str, File] = field(default_factory=dict)  # the tables of "items" and of "orders"
    options: dict[str, Any] = field(default_factory=dict)
    before: "Draft | None" = None
    problem: Problem | None = None
    serial: int = field(default_factory=itertools.count().__next__)  # gives each draft widgets of its own

    @property
    def is_model(self) -> bool:
        """Whether the file is a saved model."""
        return self.file is not None and is_model_file(self.file.open())


def pending() -> Draft | None:
    """The upload that is not the visitor's data yet."""
    return st.session_state.get("upload_pending")


def imported() -> Draft | None:
    """The upload that is the visitor's data."""
    return st.session_state.get("upload_imported")


def uploader(role: str) -> dict[str, Any]:
    """Keyword arguments for the uploader of the "file", "items" or "orders". It empties once it has handed over."""
    turn = st.session_state.get(f"upload_turn_{role}", 0)
    key = f"upload_{role}_{turn}"

    def receive() -> None:
        dropped = st.session_state[key]
        if dropped is not None:
            st.session_state[f"upload_turn_{role}"] = turn + 1
            file = File(dropped.name, privacy.take(dropped))
            draft = _with_data(file) if role == "file" else _with_table(role, file)
            st.session_state["upload_pending"] = draft

    return {"key": key, "on_change": receive, **privacy.protect_uploads()}


def _with_data(file: File) -> Draft:
    """Tables that are still waiting go with the new file. Those of the data in use do not."""
    waiting, in_use = pending() or Draft(), imported() or Draft()
    beside = {role: table for role, table in waiting.beside.items() if table is not in_use.beside.get(role)}
    return Draft(file, beside)


def _with_table(role: str, table: File) -> Draft:
    draft = pending() or imported() or Draft()
    # Another item table may have another encoding, and an orders table brings the customers.
    stale = "items_encoding" if role == "items" else "user"
    options = {name: value for name, value in draft.options.items() if name != stale}
    return Draft(draft.file, draft.beside | {role: table}, options)


def answer(options: dict[str, Any]) -> None:
    """Read again with these options too. None leaves an option to the reader."""
    if draft := pending() or imported():
        merged = {name: value for name, value in (draft.options | options).items() if value is not None}
        st.session_state["upload_pending"] = Draft(draft.file, draft.beside, merged, pending())


def go_back() -> None:
    """Take the last answer back."""
    draft = pending()
    st.session_state["upload_pending"] = draft and draft.before


def drop_table(role: str) -> None:
    """Go on without the table of "items" or of "orders"."""
    if draft := pending():
        beside = {other: table for other, table in draft.beside.items() if other != role}
        st.session_state["upload_pending"] = Draft(draft.file, beside, draft.options)


def cancel() -> None:
    """Give up the upload that is pending."""
    st.session_state["upload_pending"] = None


def forget() -> None:
    """Free the upload and all that was derived from it."""
    jobs.cancel_all()
    st.session_state.update(upload_imported=None, upload_pending=None)
    datasets.forget_upload()
    gc.collect()


def try_import(draft: Draft) -> bool:
    """Make the draft the visitor's data, or else note its problem and change nothing."""
    assert draft.file is not None
    is_same = draft.file is (imported() or Draft()).file
    options = draft.options | {role: table.open() for role, table in draft.beside.items()}
    try:
        if draft.beside and draft.is_model:
            raise rr.DataError("A saved model brings its own titles and orders. Go on without the table.")
        with st.spinner("Importing the file…"):
            dataset = Dataset("upload", **opening.dataset_fields(draft.file.open(), options))
    except rr.AmbiguousFileError as asked:
        draft.problem = Problem(asked.question, tuple(asked.choices), asked.preview)
    except rr.RulerecError as error:
        draft.problem = Problem(in_plain_words(error.message))
    else:
        # An answer may turn customers into orders, and then the user in view is no more.
        same_user = is_same and dataset.ratings.who == st.session_state["upload"].ratings.who
        datasets.use_upload(dataset, same_data=same_user)
        st.session_state.update(upload_imported=replace(draft, before=None), upload_pending=None)
    return draft.problem is None


def in_plain_words(message: str) -> str:
    """A message of the reader, with each option that it names called what the page calls it."""

    def name_of(setting: Setting) -> str:
        label = f"“{OPTION_LABELS.get(setting.name, setting.name)}”"
        return f"{setting.value!r} under {label}" if setting.has_value else label

    return Message(message).worded(name_of)
