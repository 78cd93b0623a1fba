"""The reader's questions and options, as controls."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from rulerec.data.readers.options import NONE
from rulerec.ui import uploads, widgets
from rulerec.ui.uploads import Draft, Problem

_MOST_BUTTONS = 8
_SHAPES = {
    "long": "One user and one item",
    "baskets": "One basket",
    "wide": "One user, with a column for each item",
    "transposed": "One item, with a column for each user",
}
_ENCODINGS = ["utf-8", "cp1252", "cp1250", "cp1251", "utf-16", "mac_roman", "shift_jis", "gb18030"]
_OF_LONG_TABLES = ("user", "item", "rating", "time")
_OF_GRIDS = ("id_column",)


def show_problem(draft: Draft, problem: Problem, in_use: str) -> None:
    with st.container(border=True):
        if problem.choices:
            widgets.subheading("This file can be read in more than one way")
            widgets.text(problem.message)
            _ask(problem)
        else:
            widgets.notice(problem.message, "error")
        with st.container(horizontal=True, vertical_alignment="center"):
            if draft.before:
                st.button("Back", icon=":material/arrow_back:", on_click=uploads.go_back)
            if draft.items:
                st.button("Go on without the item table", on_click=uploads.drop_items)
            st.button("Cancel", key="cancel_upload", on_click=uploads.cancel)
            widgets.text(f"Your data is still {in_use}.", muted=True)
        if not draft.is_model:
            options_form(draft)


def _ask(problem: Problem) -> None:
    answers, preview = st.columns([2, 3], gap="medium")
    if (shown := problem.preview) is not None:
        with preview:
            widgets.table(shown.reset_index(drop=shown.index.name is None), "A preview of the file", rows=7)
    with answers, st.container(gap="xsmall"):
        if len(problem.choices) > _MOST_BUTTONS:
            numbered = {f"{place}. {choice.label}": choice for place, choice in enumerate(problem.choices, 1)}
            picked = numbered[st.selectbox("Answer", numbered)]
            st.button("Continue", type="primary", on_click=uploads.answer, args=(picked.options,))
            return
        for place, choice in enumerate(problem.choices):
            # A label quotes the file, and a button's own label would read that as Markdown.
            with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
                st.button("Choose", key=f"answer_{place}", on_click=uploads.answer, args=(choice.options,))
                widgets.text(choice.label)


def options_form(draft: Draft, columns: Sequence[str] = ()) -> None:
    """Every blank is left to the reader. The names in brackets are those that its messages use."""
    options, keys = draft.options, {}

    def control(name: str, value: Any = None) -> dict[str, Any]:
        keys[name] = f"option_{name}_{draft.serial}"
        # Through the state, since a widget with a default cannot be cleared.
        st.session_state.setdefault(keys[name], options.get(name) if value is None else value)
        return {"key": keys[name], "placeholder": "Automatic"}

    def select(label: str, name: str, titles: dict[Any, str]) -> None:
        st.selectbox(f"{label} ({name})", titles, None, titles.__getitem__, **control(name))

    def select_or_type(label: str, name: str, offered: Sequence[str]) -> None:
        given = str(options[name]) if name in options else None
        choices = dict.fromkeys(filter(None, [*offered, given]))
        st.selectbox(f"{label} ({name})", choices, None, accept_new_options=True, **control(name, given))

    def submit() -> None:
        chosen = {name: st.session_state[key] for name, key in keys.items()}
        chosen["missing"] = chosen["missing"].split() or ([] if "missing" in options else None)
        if chosen["shape"] != options.get("shape"):
            chosen |= dict.fromkeys(_OF_GRIDS if chosen["shape"] in (None, "long") else _OF_LONG_TABLES)
        for name in _OF_LONG_TABLES:  # an answer's column 2 is not a column that is named "2"
            if name in options and chosen[name] == str(options[name]):
                chosen[name] = options[name]
        uploads.answer(chosen)

    with (
        st.expander("Change how the file is read", icon=":material/tune:"),
        st.form(f"options_{draft.serial}", border=False),
    ):
        first, second, third = st.columns(3)
        with first:
            select("Each line holds", "shape", _SHAPES)
            select("The first row", "header", {True: "Names the columns", False: "Is data"})
            st.number_input(
                "Lines above the table (skip_lines)", 0, value=None, step=1, **control("skip_lines")
            )
            select_or_type("Text encoding", "encoding", _ENCODINGS)
        with second:
            select_or_type("Column of users or orders", "user", columns)
            select_or_type("Column of items", "item", columns)
            select_or_type("Column of numbers", "rating", [*columns, NONE])
            select_or_type("Column of dates", "time", [*columns, NONE])
        with third:
            select("The numbers are", "values", {"ratings": "Ratings", "counts": "Counts or quantities"})
            least = control("like_threshold")
            st.number_input("A like starts at (like_threshold)", value=None, step=0.5, format="%g", **least)
            blanks = control("missing", " ".join(map(str, options.get("missing", ()))))
            st.text_input("Means blank (missing)", key=blanks["key"], placeholder="Such as: 0 99 unknown")
            select_or_type("Between cells", "separator", [",", ";", "tab", "space", "|"])
        with st.container(horizontal=True):
            st.form_submit_button("Read again", type="primary", on_click=submit)
            if options:
                st.form_submit_button(
                    "Forget my answers", on_click=uploads.answer, args=(dict.fromkeys(options),)
                )
