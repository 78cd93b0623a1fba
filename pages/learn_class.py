import streamlit as st

from rulerec.learn.course import LESSONS
from rulerec.learn.glossary import find_terms
from rulerec.learn.worksheet import worksheet
from rulerec.ui import link, shell, widgets
from rulerec.ui.learn.practice import seed_input
from rulerec.viz.learn.parts import STYLE, macros


def glossary() -> None:
    words = link.text("term")
    st.text_input("Find a term", placeholder="such as lift", width=400, **link.bind("term", words))
    if terms := find_terms(words):
        widgets.html(macros.glossary(terms))
    else:
        widgets.notice("No term holds those words. Try fewer.")


def worksheets() -> None:
    lessons = [number for number in LESSONS if str(number) in link.texts("lessons")] or list(LESSONS)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        seed = seed_input()
        st.pills("Lessons", list(LESSONS), selection_mode="multi", **link.bind("lessons", lessons))
        for label, name, key in (("Worksheet", "worksheet", False), ("Answer key", "answer-key", True)):
            sheet = worksheet(seed, lessons, key=key)
            st.download_button(
                label,
                sheet,
                f"{name}-{seed}.html",
                "text/html",
                key=f"download_{name}",
                on_click="ignore",
                icon=":material/download:",
            )
    widgets.text(
        "Open a file in your browser and print it. The lessons show the same exercises for this seed."
    )
    st.container(key="sheet_preview").iframe(
        worksheet(seed, lessons), height=520, alt="Preview of the worksheet"
    )


shell.guard()
st.html(f"<style>{STYLE}</style>")
widgets.heading("Glossary and worksheet")
view = widgets.views("class", {"glossary": "Glossary", "worksheet": "Worksheet and answer key"})
link.put(**{"class": view})  # so that the back button can return to the glossary
if view == "glossary":
    glossary()
else:
    worksheets()
