"""The pages and their groups."""

import streamlit as st

from rulerec.core.home import HOME

# By group: the file in pages/, the title and the icon.
PAGES = {
    "": [
        ("recommendations", "Recommendations", "recommend"),
        ("why", "Why", "help"),
        ("neighbors", "Neighbors", "group"),
        ("rules", "Rules", "rule"),
        ("efig", "EFIG", "account_tree"),
    ],
    "Lab": [
        ("compare", "Compare methods", "compare_arrows"),
        ("evaluation", "Evaluation", "monitoring"),
        ("business_rules", "Business rules", "storefront"),
        ("data", "Data", "upload_file"),
    ],
    "Learn": [
        ("learn_1_baskets", "1. From ratings to baskets", None),
        ("learn_2_measures", "2. Support, confidence and lift", None),
        ("learn_3_apriori", "3. Apriori, step by step", None),
        ("learn_4_rare_items", "4. The rare-item problem", None),
        ("learn_5_efig", "5. From FIG to EFIG", None),
        ("learn_6_neighborhoods", "6. Why neighborhoods", None),
        ("learn_7_trust", "7. Can you trust it?", None),
        ("learn_class", "Glossary and worksheet", None),
    ],
}


def page(name: str) -> st.Page:
    """A page by its file's name, for `st.page_link` and `st.switch_page`."""
    title, icon = next(rest for group in PAGES.values() for file, *rest in group if file == name)
    icon = icon and f":material/{icon}:"
    return st.Page(HOME / "pages" / f"{name}.py", title=title, icon=icon, default=name == "recommendations")


def current() -> st.Page:
    groups = {
        group: [page(name) for name, _, _ in pages if (HOME / "pages" / f"{name}.py").exists()]
        for group, pages in PAGES.items()
    }
    return st.navigation(groups, position="top")
