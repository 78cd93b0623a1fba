from collections.abc import Callable
from functools import partial

import streamlit as st

from rulerec.learn.board.parts import STYLE, macros
from rulerec.learn.course import LESSONS
from rulerec.learn.glossary import find_terms
from rulerec.learn.worksheet import assignment_sheet, worksheet
from rulerec.ui.app import datasets, link, shell
from rulerec.ui.common import widgets
from rulerec.ui.learn.practice import seed_input


def glossary() -> None:
    words = link.text("term")
    st.text_input("Find a term", placeholder="such as lift", width=400, **link.bind("term", words))
    if terms := find_terms(words):
        widgets.html(macros.glossary(terms))
    else:
        widgets.notice("No term holds those words. Try fewer.")


def downloads(title: str, seed: int, sheet: Callable[..., str]) -> None:
    name = title.lower()
    buttons = st.container(horizontal=True, width="content")
    for label, file_name, is_key in ((title, name, False), ("Answer key", f"{name}-key", True)):
        buttons.download_button(
            label,
            sheet(key=is_key),
            f"{file_name}-{seed}.html",
            "text/html",
            key=f"download_{file_name}",
            on_click="ignore",
            icon=":material/download:",
        )


def preview(about: str, sheet: Callable[..., str]) -> None:
    widgets.text(f"Download it, open it in your browser, and print it. {about}")
    st.container(key="sheet_preview").iframe(sheet(), height=520, alt="Preview of the sheet")


def worksheets() -> None:
    numbers = {lesson.address: number for number, lesson in LESSONS.items()}  # links hold the addresses
    picked = [address for address in numbers if str(address) in link.texts("lessons")] or list(numbers)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        seed = seed_input()
        st.pills(
            "Lessons",
            list(numbers),
            format_func=lambda address: str(numbers[address]),
            selection_mode="multi",
            wrap=True,
            **link.bind("lessons", picked),
        )
        sheet = partial(worksheet, seed, [numbers[address] for address in picked])
        downloads("Worksheet", seed, sheet)
    preview("The lessons show the same exercises for this seed.", sheet)


def assignment() -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        seed = seed_input()
        sheet = partial(assignment_sheet, datasets.sample("supermarket").ratings, seed)
        downloads("Assignment", seed, sheet)
    preview(
        "It is on the supermarket sample. Each question names its page, or says that it needs Python.", sheet
    )


shell.guard()
st.html(f"<style>{STYLE}</style>")
widgets.heading("Glossary and worksheet")
view = widgets.views("class", {"glossary": "Glossary", "worksheet": "Worksheet", "assignment": "Assignment"})
link.put(**{"class": view})  # so that the back button can return to the glossary
{"glossary": glossary, "worksheet": worksheets, "assignment": assignment}[view]()
