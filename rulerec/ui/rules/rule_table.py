"""A selection of rules as a table, and as files."""

import math
from functools import partial

import streamlit as st

from rulerec.export.columns import with_titles
from rulerec.export.pmml import pmml_bytes
from rulerec.models.rule_sets.rules import Rules, rules_of
from rulerec.models.rule_sets.selection import Selection
from rulerec.ui.app import link, shell
from rulerec.ui.common import clickable, downloads
from rulerec.ui.rules.rule_sets import BUDGET, Chosen
from rulerec.viz.rules import rows

PAGE_ROWS = 10


def show(rules: Rules, selection: Selection, prefix: str = "") -> None:
    """A page of rows. A header sorts all of them, and a row opens to tell its rule in full.

    The names of its choices in the link start with `prefix`.
    """
    n_pages = math.ceil(len(selection) / PAGE_ROWS)
    page = min(link.number(f"{prefix}table_page", 1, 1), n_pages)
    opened = link.text(f"{prefix}open")

    def follow(click: clickable.Click) -> None:
        link.put(**{prefix + name: value or None for name, value in click.items()})

    html = selection.cached(
        ("table", page, opened), lambda: rows.table(rules, selection, page, PAGE_ROWS, opened)
    )
    clickable.show(html, f"{prefix}rule_table", follow)


def offer_files(selection: Selection, picture: downloads.Files | None = None) -> None:
    """A menu with the rows on show, in their order, and with those and the rules that are folded under them."""
    menu = downloads.empty_menu("rules")
    if not menu.open:
        return
    ratings = selection.ratings

    def offer(key: str, title: str, n_rules: int, folded: bool) -> None:
        build = partial(selection.to_frame, folded=folded)
        files = downloads.table_files("rules", lambda: with_titles(build(), ratings), n_rules)
        files["PMML"] = "rules.pmml", lambda: pmml_bytes(build(), ratings)
        downloads.titled_row(key, title, files)

    total = len(selection) + len(selection.folded_under(selection.rows))
    with menu:
        offer("rules", f"These {len(selection):,} rules, one to a row", len(selection), folded=False)
        if total > len(selection):
            offer("all_rules", f"With those folded under them: {total:,} rules", total, folded=True)
        if picture:
            downloads.titled_row("picture", "The picture", picture)


def show_lost(chosen: Chosen) -> None:
    """On the EFIG page: the rules that the plain FIG loses. The Rules page's filter has no hold on them."""
    link.tie("lost_table_page", "lost_open", to=["owner", "count_by", "user", "lost_by", "lost_order"])
    rules = rules_of(chosen.model, chosen.who, budget=BUDGET)
    by = link.choice("lost_by", rules.table.rankings, rules.measure)
    reverse = link.choice("lost_order", ("best", "worst"), "best") == "worst"
    selection = rules.select(needs_efig=True, by=by, reverse=reverse)
    show(rules, selection, "lost_")
    with st.container(horizontal=True):
        offer_files(selection)
        if st.button("Filter them on the Rules page"):
            choices = {"owner": link.text("owner"), "needs_efig": True, "fires": False, "fold": False}
            shell.go_to("rules", method=chosen.method, **choices)
