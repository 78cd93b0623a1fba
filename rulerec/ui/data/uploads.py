"""A visitor's upload, from the drop through its proposed reading to their data set."""

import gc
import hashlib
import io
import itertools
import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import streamlit as st

import rulerec as rr
from rulerec.export.model_file import is_model_file
from rulerec.importing.opened import Opened
from rulerec.importing.proposal import Proposal
from rulerec.importing.read import open_source
from rulerec.ui.app import browser, datasets, jobs, opening, privacy
from rulerec.ui.app.datasets import Dataset

# Options that get one file open. They outlast a change of shape, and say nothing about the next export.
_OF_ONE_FILE = ("member", "sheet", "encoding", "items_encoding", "overlap")
_serials = itertools.count()


class File(NamedTuple):
    """An uploaded file, in memory."""

    name: str
    content: bytes

    def open(self) -> io.BytesIO:
        """A stream with the file's name."""
        stream = io.BytesIO(self.content)
        stream.name = self.name
        return stream


class Outcome(NamedTuple):
    """What the options give so far: data, or else a problem. A saved model and an unreadable file have no proposal."""

    proposal: Proposal | None
    dataset: Dataset | None
    problem: str = ""


@dataclass(eq=False)
class Draft:
    """Files, and what the visitor has said about how to read them."""

    file: File | None = None
    beside: dict[str, File] = field(default_factory=dict)  # the tables of "items" and of "orders"
    given: dict[str, Any] = field(default_factory=dict)  # options of `read_ratings`
    is_accepted: bool = False  # so it needs no second look, unless a doubt comes up
    is_recalled: bool = False  # `given` is the reading of an earlier export
    # By their text, the questions that were answered, each with the place of its choice.
    answered: dict[str, tuple[rr.AmbiguousFileError, int]] = field(default_factory=dict)
    columns: list[int] = field(default_factory=list)  # the order in which they are shown
    serial: int = field(default_factory=_serials.__next__)  # gives each reading widgets of its own
    _may_recall: bool = True
    _opened: Opened | None = None
    _outcome: Outcome | None = None

    def outcome(self) -> Outcome:
        """Propose a reading and apply it, once for each change."""
        if self._outcome is None:
            self._outcome = self._read()
        return self._outcome

    def change(self, given: dict[str, Any]) -> None:
        """Read again with these options. None leaves one to the reader."""
        self.given = {name: value for name, value in given.items() if value is not None}
        self.serial, self.is_accepted, self._outcome = next(_serials), False, None

    def answer(self, asked: rr.AmbiguousFileError, place: int) -> None:
        """Take one of a question's choices, in place of any earlier one."""
        earlier = asked.choices[self.answered.get(asked.question, (asked, place))[1]]
        self.answered[asked.question] = asked, place
        self.change(self.given | dict.fromkeys(earlier.options) | asked.choices[place].options)

    def give_role(self, column: int, role: str) -> None:
        """Change a column's role. The questions that were answered may no longer arise."""
        proposal = self.outcome().proposal
        assert proposal is not None
        self.answered = {}
        self.change(proposal.with_role(column, role))

    def start_over(self, **given: Any) -> None:
        """Forget what was said about the table, and begin from these options."""
        self.answered, self.columns, self.is_recalled, self._may_recall = {}, [], False, False
        self.change({name: self.given.get(name) for name in _OF_ONE_FILE} | given)

    def _read(self) -> Outcome:
        assert self.file is not None
        proposal = None
        tables = {role: table.open() for role, table in self.beside.items()}
        try:
            if is_model_file(self.file.open()):
                if tables:
                    raise rr.DataError("A saved model brings its own tables. Cancel, and drop it alone.")
                return Outcome(None, Dataset("upload", **opening.dataset_fields(self.file.open(), {})))
            self._opened = self._opened or open_source(self.file.open(), **tables)
            proposal = self._propose(self._opened)
            options = self.given | proposal.assumed | tables
            fields = opening.fields_of_file(self.file, options, self._opened.apply(proposal))
            return Outcome(proposal, Dataset("upload", **fields))
        except rr.RulerecError as error:
            return Outcome(proposal, None, error.message)

    def _propose(self, opened: Opened) -> Proposal:
        """The reader's proposal or, for a header that this browser has accepted before, that reading."""
        proposal = opened.propose(**self.given)
        if self._may_recall and proposal.header:
            self._may_recall = False
            if kept := browser.kept(_reading_name(proposal)):
                self.given, self.is_recalled = json.loads(kept) | self.given, True
                return opened.propose(**self.given)
        return proposal


def _reading_name(proposal: Proposal) -> str:
    return f"reading:{hashlib.sha256(ascii(proposal.header).encode()).hexdigest()}"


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
    beside = draft.beside | {role: table}
    if role == "orders":  # it brings the customers and more columns, so the reading starts again
        return Draft(
            draft.file, beside, {name: draft.given[name] for name in _OF_ONE_FILE if name in draft.given}
        )
    given = {name: value for name, value in draft.given.items() if name != "items_encoding"}
    return Draft(draft.file, beside, given, draft.is_accepted, _may_recall=not draft.is_accepted)


def reopen() -> None:
    """Show the reading of the upload in use again."""
    if draft := imported():
        st.session_state["upload_pending"] = Draft(draft.file, draft.beside, draft.given, _may_recall=False)


def cancel() -> None:
    """Give up the upload that is pending."""
    st.session_state.pop("upload_pending", None)
    privacy.forget_callbacks()


def accept(draft: Draft) -> None:
    """Make the draft the visitor's data, and remember its reading for the next export with this header."""
    proposal, dataset, _ = draft.outcome()
    assert dataset is not None
    given = draft.given
    if proposal is not None:
        given = given | proposal.assumed
        if proposal.header:
            reading = {name: value for name, value in proposal.options.items() if name not in _OF_ONE_FILE}
            browser.keep(_reading_name(proposal), json.dumps(reading))
    # Another reading may turn customers into orders, and then the user in view is no more.
    is_same = draft.file is (imported() or Draft()).file
    datasets.use_upload(
        dataset, same_data=is_same and dataset.ratings.who == st.session_state["upload"].ratings.who
    )
    # A new draft, so that the parsed table is freed.
    st.session_state["upload_imported"] = Draft(draft.file, draft.beside, given, is_accepted=True)
    cancel()


def forget() -> None:
    """Free the upload and all that was derived from it."""
    jobs.cancel_all()
    cancel()
    st.session_state.pop("upload_imported", None)
    datasets.forget_upload()
    gc.collect()
