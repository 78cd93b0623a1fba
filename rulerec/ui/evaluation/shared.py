"""What the views of the Evaluation page share: the business rules' switch, the small print and the downloads."""

from functools import partial

import streamlit as st

import rulerec as rr
from rulerec.core.parallel import Progress
from rulerec.evaluation.result import Evaluation, for_file
from rulerec.evaluation.run import identities
from rulerec.ui.app import jobs
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import downloads, widgets
from rulerec.viz.handouts.summary_page import summary_html


def business_rules(visit: Visit) -> rr.BusinessRules | None:
    """The visitor's rules, for every method alike, unless they ask how the methods do without."""
    is_on = visit.business_rules and widgets.toggle(
        "steered", "Apply my business rules to every method", default=True
    )
    return visit.business_rules if is_on else None


def how_made(result: Evaluation) -> None:
    """The small print under a result."""
    origin = "Stored results, computed ahead." if result.is_stored else "Computed on this visit."
    widgets.text(" ".join(filter(None, [result.procedure, result.conditions, origin])), muted=True)


def offer_figures(visit: Visit, result: Evaluation, name: str) -> None:
    """A menu that offers the table in each format."""
    downloads.table_menu(name, partial(for_file, result.table, visit.dataset.title), "Download the figures")


def offer_summary(visit: Visit, result: Evaluation) -> None:
    """A button that writes the summary of this very result in the background, and then its download."""
    dataset = visit.dataset
    signature = dataset, result.subject, identities(result.models), result.procedure, result.verdict
    # Fitted as the sidebar has it, which another page has mostly done already.
    settings = visit.settings_of(visit.method)

    def write(progress: Progress) -> str:
        work = partial(summary_html, dataset.fitted(settings, progress), result, dataset.title)
        return jobs.compute(work, dataset.ratings, progress)

    if not jobs.started("summary", signature):
        about = f"One printable page for someone who has to decide. It names no {visit.ratings.words.user}."
        start = partial(jobs.start, "summary", signature, write)
        st.button(
            "Write a summary to hand over", icon=":material/print:", key="summary", help=about, on_click=start
        )
    page = jobs.result("summary", signature, "Writing the summary")
    if page is not None:
        name = f"{dataset.file_stem}-summary.html"
        st.download_button(
            "Download the summary", page, name, type="primary", icon=":material/download:", on_click="ignore"
        )
