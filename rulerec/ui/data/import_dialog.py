"""The reader's questions and options, as controls."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rulerec.importing.options import COLUMN_OPTIONS, NONE
from rulerec.importing.text import ENCODINGS
from rulerec.ui.common import widgets
from rulerec.ui.data import uploads
from rulerec.ui.data.uploads import OPTION_LABELS, Draft, Problem

_MOST_BUTTONS = 9
_SHAPES = {
    "long": "One user and one item",
    "baskets": "One basket",
    "wide": "One user, with a column for each item",
    "transposed": "One item, with a column for each user",
    "attributes": "One case, with its attributes",
}
_TABLES = {"items": "item table", "orders": "orders table"}


def show_problem(draft: Draft, problem: Problem, in_use: str) -> None:
    """A question with its answers, or a refusal, and the ways on from there."""
    with st.container(border=True):
        if problem.choices:
            widgets.subheading("This file can be read in more than one way")
            widgets.text(problem.message)
            _ask(draft, problem)
        else:
            widgets.notice(problem.message, "error")
        with st.container(horizontal=True, vertical_alignment="center"):
            if draft.before:
                st.button("Back", icon=":material/arrow_back:", on_click=uploads.go_back)
            for role in draft.beside:
                st.button(f"Go on without the {_TABLES[role]}", on_click=uploads.drop_table, args=(role,))
            st.button("Cancel", key="cancel_upload", on_click=uploads.cancel)
            widgets.text(f"Your data is still {in_use}.", muted=True)
        if not draft.is_model:
            options_form(draft)


def _ask(draft: Draft, problem: Problem) -> None:
    answers, preview = st.columns(2, gap="medium")
    if problem.preview is not None and len(problem.preview):
        with preview:
            shown = problem.preview.reset_index(drop=problem.preview.index.name is None)
            widgets.table(shown, "A preview of the file", rows=8)
    with answers:
        choices = problem.choices
        if len(choices) > _MOST_BUTTONS:
            numbered = {f"{place}. {choice.label}": choice for place, choice in enumerate(choices, 1)}
            choices = (numbered[st.selectbox("Answer", numbered, key=f"answers_{draft.serial}")],)
        for choice in choices:
            # A label quotes the file, and a button's own label would read that as Markdown.
            with st.container(horizontal=True, wrap=False):
                key = widgets.key_for("answer", (draft.serial, choice.label))
                st.button("Choose", key=key, on_click=uploads.answer, args=(choice.options,))
                with st.container(gap=None):
                    widgets.text(choice.label)
                    if choice.gives:
                        widgets.text(choice.gives, muted=True, small=True)


def options_form(draft: Draft, columns: Sequence[str] = ()) -> None:
    """A control for each of the usual options. Every blank is left to the reader."""
    form = _Form(draft)
    with (
        st.expander("Change how the file is read", icon=":material/tune:"),
        st.form(f"options_{draft.serial}", border=False),
    ):
        first, second, third = st.columns(3)
        with first:
            form.select("shape", _SHAPES)
            form.select("header", {True: "Names the columns", False: "Is data"})
            st.number_input(min_value=0, value=None, step=1, **form.control("skip_lines"))
            form.select("encoding", {"utf-8": "UTF-8", **ENCODINGS})
            form.select_or_type("separator", [",", ";", "tab", "space", "|"])
        with second:
            for name in ("user", "item"):
                form.select_or_type(name, columns)
            for name in ("rating", "time", "order", "price"):
                form.select_or_type(name, [*columns, NONE])
        with third:
            form.select("values", {"ratings": "Ratings", "counts": "Counts or quantities"})
            st.number_input(value=None, step=0.5, format="%g", **form.control("like_threshold"))
            form.several("missing", ["0", "-1", "99"])
            form.several("ignore", columns)
            form.several("drop", [])
        with st.container(horizontal=True):
            st.form_submit_button("Read again", type="primary", on_click=form.submit)
            if draft.options:
                forgotten = dict.fromkeys(draft.options)
                st.form_submit_button("Forget my answers", on_click=uploads.answer, args=(forgotten,))


class _Form:
    """Controls that start from a draft's options."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.at_first: dict[str, Any] = {}

    def key(self, name: str) -> str:
        return f"option_{name}_{self.draft.serial}"

    def control(self, name: str, value: Any = None) -> dict[str, Any]:
        self.at_first[name] = self.draft.options.get(name) if value is None else value
        # Through the state, since a widget with a default cannot be cleared.
        st.session_state.setdefault(self.key(name), self.at_first[name])
        return {"label": OPTION_LABELS[name], "key": self.key(name), "placeholder": "Automatic"}

    def select(self, name: str, titles: dict[Any, str]) -> None:
        st.selectbox(options=titles, index=None, format_func=titles.__getitem__, **self.control(name))

    def select_or_type(self, name: str, offered: Sequence[str]) -> None:
        given = str(self.draft.options[name]) if name in self.draft.options else None
        choices = dict.fromkeys(filter(None, [*offered, given]))
        st.selectbox(options=choices, index=None, accept_new_options=True, **self.control(name, given))

    def several(self, name: str, offered: Sequence[str]) -> None:
        given = list(map(str, self.draft.options.get(name, [])))
        choices = dict.fromkeys(filter(None, [*offered, *given]))
        st.multiselect(options=choices, accept_new_options=True, **self.control(name, given))

    def submit(self) -> None:
        # Only what was changed, since an answer's column 2 is not a column that is named "2".
        now = {name: st.session_state[self.key(name)] for name in self.at_first}
        changed = {name: value for name, value in now.items() if value != self.at_first[name]}
        if "shape" in changed:
            changed |= dict.fromkeys(["id_column"] if changed["shape"] in (None, "long") else COLUMN_OPTIONS)
        uploads.answer(changed)
