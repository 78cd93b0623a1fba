"""The pages and their groups."""

from copy import copy
from functools import cache

import streamlit as st

from rulerec.core.home import HOME
from rulerec.learn.course import LESSONS, TOPICS

# By group: the file in pages/ and its title. No icons: Streamlit would fetch them from a font host as favicons.
PAGES = {
    "": {
        "recommendations": "Recommendations",
        "why": "Why",
        "neighbors": "Neighbors",
        "rules": "Rules",
        "efig": "EFIG",
        "items": "Items",
        "data": "Data",
        "evaluation": "Evaluation",
    },
    "Lab": {
        "compare": "Compare methods",
        "business_rules": "Business rules",
    },
    "Learn": {
        **{lesson.page: f"{lesson.number}. {lesson.title}" for lesson in LESSONS.values()},
        "learn_class": "Glossary and worksheet",
    },
}

# Streamlit's menus have one level, so each topic's heading is drawn above the link to its first page.
_FIRST_PAGES = {topic: LESSONS[numbers[0]].page for topic, numbers in TOPICS.items()} | {
    "For a class": "learn_class"
}
MENU_STYLE = "".join(
    f'div:has(> a[data-testid$=Link][href$="/{name}"])::before {{ content: "{topic}"; display: block; '
    "width: 100%; padding: 0.5rem 0.5rem 0.1rem; font-size: 0.8rem; font-weight: 600; opacity: 0.75; }"
    for topic, name in _FIRST_PAGES.items()
)


def page(name: str) -> st.Page:
    """A page by its file's name, for `st.page_link` and `st.switch_page`."""
    return copy(_original(name))  # a page keeps whether it may run, so visitors must not share one


@cache  # making all of them would take a tenth of a run
def _original(name: str) -> st.Page:
    title = next(group[name] for group in PAGES.values() if name in group)
    return st.Page(HOME / "pages" / f"{name}.py", title=title, default=name == "recommendations")


def current() -> st.Page:
    """Draw the menu. Returns the page that the visitor is on."""
    return st.navigation({group: list(map(page, names)) for group, names in PAGES.items()}, position="top")
