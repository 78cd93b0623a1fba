"""The list on show as files: this person's, and everyone's for a mailing."""

from functools import partial

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core import wording
from rulerec.core.parallel import Progress
from rulerec.export.excel import EXCEL_ROWS
from rulerec.export.mailing import mailing_lists, one_row_each
from rulerec.ui.app import jobs
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import downloads, widgets
from rulerec.viz.handouts.report import report_html

_MENU_PIXELS = 340
_UNSERVED_NAMED = 10


def menu(visit: Visit) -> None:
    """The opening page's Download."""
    panel = downloads.empty_menu("list")
    if not panel.open:
        return
    shown = visit.offer
    report = "report.html", partial(report_html, shown.model, shown.profile, shown.n)
    with panel, st.container(width=_MENU_PIXELS):
        widgets.subheading("This list")
        downloads.buttons("list", {"Report (HTML)": report})
        table = downloads.table_files("recommendations", lambda: shown.items)
        downloads.titled_row("list", "As a table, with the reasons", table)
        if visit.ratings.has_users:
            widgets.subheading("For a mailing")
            lists_for_everyone(visit)


def lists_for_everyone(visit: Visit) -> None:
    """A button that makes everyone's lists in the background, and then their downloads."""
    ratings, model, n = visit.ratings, visit.model, visit.n
    words = ratings.words
    shelves = ", on both shelves" if visit.repeats else ""
    widgets.text(
        f"The top {n} of all {words.count_users(ratings.n_users)}{shelves}, with reasons to show them.",
        muted=True,
    )
    signature = visit.dataset, visit.model_signature  # the file does not depend on who is being looked at
    if not jobs.started("all_lists", signature):
        run = partial(jobs.compute, partial(_all_lists, model, n), ratings)
        st.button(
            "Recommend for everyone", width="stretch", on_click=jobs.start, args=("all_lists", signature, run)
        )
    lists = jobs.result("all_lists", signature, "Working")
    if lists is None:
        return
    name = f"{visit.dataset.file_stem}-recommendations"
    long = downloads.table_files(name, lambda: lists, len(lists))
    wide = downloads.table_files(f"{name}-wide", partial(one_row_each, lists, model, n), ratings.n_users)
    downloads.titled_row("all_lists", f"A row for each {words.user} and {words.item}", long)
    downloads.titled_row(
        "wide_lists", f"One row for each {words.user}, with the {words.items}’ details", wide
    )
    widgets.text(_about_lists(ratings, lists), muted=True)


def _all_lists(model: rr.Recommender, n: int, progress: Progress) -> pd.DataFrame:
    # On one thread, so that other visitors' clicks stay quick.
    return pd.concat(mailing_lists(model, n, n_jobs=1, progress=progress), ignore_index=True)


def _about_lists(ratings: rr.Ratings, lists: pd.DataFrame) -> str:
    sentences = [f"{wording.counted(len(lists), 'recommendation')}."]
    if len(lists) > EXCEL_ROWS:
        sentences.append("That is more rows than Excel holds.")
    served = set(lists["user_id"].unique())
    unserved = [str(user_id) for user_id in ratings.user_ids if user_id not in served]
    if unserved:
        named = wording.listing(unserved, most=_UNSERVED_NAMED)
        sentences.append(f"No list could be made for {ratings.words.count_users(len(unserved))}: {named}.")
    return " ".join(sentences)
