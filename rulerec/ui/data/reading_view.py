"""A file's proposed reading: its first rows with a role above each column, the doubts, and the totals it gives."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import streamlit as st

from rulerec.core.messages import Message, Setting
from rulerec.core.wording import capitalized, counted
from rulerec.importing.options import SHAPES
from rulerec.importing.proposal import Proposal
from rulerec.ui.common import widgets
from rulerec.ui.data import data_views, uploads
from rulerec.ui.data.uploads import Draft
from rulerec.viz.fragments import macros

_COLUMN_PIXELS = 168
_COLUMNS_IN_VIEW = 10  # in two rows; more than these stand in one row that scrolls
_ROWS_SHOWN = 4
# What this page calls the reader's options.
_LABELS = {
    "shape": "The table has",
    "header": "The first row",
    "skip_lines": "Lines above the table",
    "currency": "Currency",
    "like_threshold": "A like starts at",
    "missing": "A value that means blank",
    "ignore": "Not used",
}


def show(draft: Draft, in_use: str) -> None:
    """The reading to accept or mend. `in_use` is the title of the data that stays until then."""
    assert draft.file is not None
    proposal, dataset, problem = draft.outcome()
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            widgets.subheading(f"Is this how to read {draft.file.name}?", _advice(draft, in_use))
            st.button(
                "Use this data", type="primary", disabled=not dataset, on_click=uploads.accept, args=(draft,)
            )
            st.button("Cancel", key="cancel_upload", on_click=uploads.cancel)
        if dataset:
            data_views.figures(dataset.ratings)
        else:
            widgets.notice(Message(problem).worded(_on_screen), "error")
        if proposal is not None:
            _table(draft, proposal)
            _questions(draft, proposal)
            _options(draft, proposal)


def _advice(draft: Draft, in_use: str) -> str:
    proposal, dataset, _ = draft.outcome()
    if dataset is None or proposal is None:
        return f"Your data is still {in_use}."
    if proposal.questions:
        questions = counted(len(proposal.questions), "question")
        return f"Check the totals. They rest on the likeliest answer to {questions} below."
    if draft.is_recalled:
        return "It is read as your last file with these columns was. Check the totals."
    return "Check the totals, and change any role that is wrong."


def _table(draft: Draft, proposal: Proposal) -> None:
    preview, roles, labels = proposal.preview, proposal.roles, proposal.role_labels
    if proposal.body is None:
        return
    doubted = {question.column for question in proposal.questions}
    if len(draft.columns) != len(roles):  # they keep their places while roles change
        draft.columns = list(range(len(roles)))
        if len(roles) > _COLUMNS_IN_VIEW:
            draft.columns.sort(key=lambda column: (column not in doubted, roles[column] in ("", "group")))
    # The further columns of a grid are all alike.
    shown = draft.columns if proposal.reading.shape == "long" else draft.columns[:_COLUMNS_IN_VIEW]

    with st.container(
        horizontal=True, wrap=len(shown) <= _COLUMNS_IN_VIEW, gap="xsmall", key="reading_columns"
    ):
        for column in shown:
            with st.container(width=_COLUMN_PIXELS, gap="xxsmall"):
                _choice(
                    draft,
                    f"Role of column {column + 1}",
                    labels,
                    roles[column],
                    partial(draft.give_role, column),
                )
                cells = preview.iloc[:_ROWS_SHOWN, column].tolist()
                look = "doubted" if column in doubted else "" if roles[column] else "unused"
                widgets.html(macros.file_column(preview.columns[column], cells, look))
    n_columns = max(len(proposal.body.names), len(roles))
    if n_columns > len(shown):
        widgets.text(f"These are {len(shown)} of {n_columns:,} columns.", muted=True, small=True)
    elif n_columns > _COLUMNS_IN_VIEW:
        widgets.text(f"Those in use come first. Scroll sideways for all {n_columns}.", muted=True, small=True)


def _questions(draft: Draft, proposal: Proposal) -> None:
    """The open ones, at their likeliest answer, and those that were answered, so that an answer can be changed."""
    still_open = {asked.question: (asked, 0) for asked in proposal.questions}
    for number, (asked, place) in enumerate((draft.answered | still_open).values(), 1):
        widgets.notice(asked.question, "warning" if asked.question in still_open else "info")
        answers = [f"{label}: {gives}" if gives else label for label, _, gives in asked.choices]
        _choice(draft, f"Answer {number}", dict(enumerate(answers)), place, partial(draft.answer, asked))


def _options(draft: Draft, proposal: Proposal) -> None:
    """What the table itself cannot say: its currency, what a like is, and how it is laid out."""
    reading, given = proposal.reading, draft.given
    dataset = draft.outcome().dataset
    has_values = reading.column("rating") is not None or reading.shape in ("wide", "transposed")

    def typed(name: str) -> dict[str, Any]:
        key = f"{name}_{draft.serial}"

        def store() -> None:
            value = st.session_state[key]
            draft.change(given | {name: (value.strip() or None) if isinstance(value, str) else value})

        return {"label": _LABELS[name], "key": key, "on_change": store}

    with st.container(horizontal=True, vertical_alignment="bottom"):
        if "currency" in given or (dataset and dataset.ratings.has_prices):
            found = dataset and dataset.ratings.currency
            st.text_input(
                value=given.get("currency", found or ""),
                placeholder="Such as € or GBP",
                width=170,
                **typed("currency"),
            )
        if has_values or "like_threshold" in given:
            st.number_input(
                value=given.get("like_threshold"),
                step=0.5,
                format="%g",
                placeholder="Automatic",
                width=170,
                **typed("like_threshold"),
            )
        with st.popover("Layout of the file"):
            shapes = {shape: capitalized(words) for shape, words in SHAPES.items()}
            _choice(draft, "shape", shapes, reading.shape, lambda shape: draft.start_over(shape=shape))
            headers = {True: "Names the columns", False: "Is data"}
            _choice(
                draft,
                "header",
                headers,
                reading.header,
                lambda header: draft.start_over(shape=reading.shape, header=header),
            )
            st.number_input(
                value=given.get("skip_lines"),
                min_value=0,
                step=1,
                placeholder="Automatic",
                **typed("skip_lines"),
            )
            st.text_input(
                value=next(iter(reading.missing or []), ""), placeholder="Such as 0 or 99", **typed("missing")
            )
        if given:
            st.button("Start over", icon=":material/restart_alt:", type="tertiary", on_click=draft.start_over)


def _choice(
    draft: Draft, name: str, titles: Mapping[Any, str], chosen: Any, on_choose: Callable[[Any], None]
) -> None:
    """A select box that shows the reading's value. Its options are plain text, so they may quote the file."""
    key, values = f"{name}_{draft.serial}", list(titles)
    st.selectbox(
        _LABELS.get(name, name),
        range(len(values)),
        values.index(chosen) if chosen in values else None,
        format_func=lambda place: titles[values[place]],
        key=key,
        on_change=lambda: on_choose(values[st.session_state[key]]),
        label_visibility="visible" if name in _LABELS else "collapsed",
    )


def _on_screen(setting: Setting) -> str:
    label = f"“{_LABELS.get(setting.name, setting.name)}”"
    return f"{setting.value!r} under {label}" if setting.has_value else label
