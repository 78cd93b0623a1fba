"""A visitor's upload, from the drop through the reader's questions to their data set."""

import gc
import io
import itertools
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.data.readers.questions import Choice
from rulerec.export.model_file import is_model_file
from rulerec.ui import datasets, jobs, opening, privacy
from rulerec.ui.datasets import Dataset
from rulerec.ui.waiting import progress_bar


class File(NamedTuple):
    name: str
    content: bytes

    def open(self) -> io.BytesIO:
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
    items: File | None = None
    options: dict[str, Any] = field(default_factory=dict)
    before: "Draft | None" = None
    problem: Problem | None = None
    serial: int = field(default_factory=itertools.count().__next__)  # gives each draft widgets of its own

    @property
    def is_model(self) -> bool:
        return self.file is not None and is_model_file(self.file.open())


def pending() -> Draft | None:
    """The upload that is not the visitor's data yet."""
    return st.session_state.get("upload_pending")


def imported() -> Draft | None:
    return st.session_state.get("upload_imported")


def uploader(role: str) -> dict[str, Any]:
    """Keyword arguments for the uploader of the "file" or of the "items". It empties once it has handed over."""
    privacy.protect_uploads()
    turn = st.session_state.get(f"upload_turn_{role}", 0)
    key = f"upload_{role}_{turn}"

    def receive() -> None:
        if (dropped := st.session_state[key]) is not None:
            st.session_state[f"upload_turn_{role}"] = turn + 1
            (_add_items if role == "items" else _add_file)(File(dropped.name, privacy.take(dropped)))

    return {"key": key, "on_change": receive}


def _add_file(file: File) -> None:
    """An item table that is still waiting goes with the new file. That of the data in use does not."""
    waiting, in_use = pending() or Draft(), imported() or Draft()
    st.session_state["upload_pending"] = Draft(file, None if waiting.items is in_use.items else waiting.items)


def _add_items(items: File) -> None:
    draft = pending() or imported() or Draft()
    options = {name: value for name, value in draft.options.items() if name != "items_encoding"}
    st.session_state["upload_pending"] = Draft(draft.file, items, options)


def answer(options: dict[str, Any]) -> None:
    """Read again with these options too. None leaves an option to the reader."""
    if draft := pending() or imported():
        merged = {name: value for name, value in (draft.options | options).items() if value is not None}
        st.session_state["upload_pending"] = Draft(draft.file, draft.items, merged, pending())


def go_back() -> None:
    draft = pending()
    st.session_state["upload_pending"] = draft and draft.before


def drop_items() -> None:
    if draft := pending():
        st.session_state["upload_pending"] = Draft(draft.file, None, draft.options) if draft.file else None


def cancel() -> None:
    st.session_state["upload_pending"] = None


def forget() -> None:
    """Free the upload and all that was derived from it."""
    for key in "upload", "upload_imported", "upload_pending":
        st.session_state.pop(key, None)
    st.session_state.get("dataset_state", {}).pop("upload", None)
    for key in map(str, list(st.session_state)):
        if key.startswith("job_"):
            jobs.cancel(key.removeprefix("job_"))
    datasets.choose(next(iter(datasets.titles())))
    gc.collect()


def try_import(draft: Draft, rules: rr.BusinessRules | None) -> bool:
    """Make the draft the visitor's data, or else note its problem and change nothing.

    `rules` are the business rules on the upload in use. They stay when that same file is read again.
    """
    assert draft.file is not None
    options = draft.options | ({"items": draft.items.open()} if draft.items else {})
    try:
        if draft.items and draft.is_model:
            raise rr.DataError("A saved model brings its own titles. Go on without the item table.")
        with (
            st.spinner("Importing the file…"),
            progress_bar("Trying settings on hidden ratings", cancel) as progress,
        ):
            dataset = Dataset("upload", **opening.dataset_fields(draft.file.open(), options, progress))
        if rules and draft.file is (imported() or Draft()).file:
            rr.Popular(business_rules=rules).fit(dataset.ratings)  # refuses a rule whose item is gone
            dataset.business_rules = rules
    except rr.AmbiguousFileError as asked:
        draft.problem = Problem(asked.question, tuple(asked.choices), asked.preview)
    except rr.RulerecError as error:
        draft.problem = Problem(str(error))
    else:
        datasets.use_upload(dataset)
        st.session_state.update(upload_imported=replace(draft, before=None), upload_pending=None)
    return draft.problem is None
