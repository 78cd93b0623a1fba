"""The pages and their groups."""

import streamlit as st

from rulerec.core.home import HOME

# By group: the file in pages/ and its title. No icons: Streamlit would fetch them from a font host as favicons.
PAGES = {
    "": {
        "recommendations": "Recommendations",
        "why": "Why",
        "neighbors": "Neighbors",
        "rules": "Rules",
        "efig": "EFIG",
    },
    "Lab": {
        "compare": "Compare methods",
        "evaluation": "Evaluation",
        "business_rules": "Business rules",
        "data": "Data",
    },
    "Learn": {
        "learn_1_baskets": "1. From ratings to baskets",
        "learn_2_measures": "2. Support, confidence and lift",
        "learn_3_apriori": "3. Apriori, step by step",
        "learn_4_rare_items": "4. The rare-item problem",
        "learn_5_efig": "5. From FIG to EFIG",
        "learn_6_neighborhoods": "6. Why neighborhoods",
        "learn_7_trust": "7. Can you trust it?",
        "learn_class": "Glossary and worksheet",
    },
}


def page(name: str) -> st.Page:
    """A page by its file's name, for `st.page_link` and `st.switch_page`."""
    title = next(group[name] for group in PAGES.values() if name in group)
    return st.Page(HOME / "pages" / f"{name}.py", title=title, default=name == "recommendations")


def current() -> st.Page:
    return st.navigation({group: list(map(page, names)) for group, names in PAGES.items()}, position="top")
