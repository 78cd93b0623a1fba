"""What one can take away from the result on screen: its figures, and the summary page."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import streamlit as st

from rulerec.core.parallel import Progress
from rulerec.evaluation.result import Evaluation
from rulerec.evaluation.run import identities
from rulerec.ui.app import jobs
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import downloads
from rulerec.viz.handouts.summary_page import summary_html


def every_figure(draw_table: Callable[[], None]) -> None:
    """A panel for the whole table, which is drawn only while it is open."""
    panel = st.expander(
        "Every figure", icon=":material/table:", type="compact", key="every_figure", on_change="rerun"
    )
    if panel.open:
        with panel:
            draw_table()


def offer_figures(visit: Visit, evaluation: Evaluation, name: str) -> None:
    """A menu that offers the table in each format."""
    downloads.table_menu(name, partial(evaluation.for_file, visit.dataset.title), "Download the figures")


def offer_summary(visit: Visit, evaluation: Evaluation) -> None:
    """A button that writes the summary of this very result in the background, and then its download."""
    dataset = visit.dataset
    signature = (
        dataset,
        evaluation.subject,
        identities(evaluation.models),
        evaluation.procedure,
        evaluation.verdict,
    )

    def start() -> None:
        # Fitted as the sidebar has it, which another page has mostly done already.
        settings = visit.settings_of(visit.method)

        def write(progress: Progress) -> str:
            work = partial(summary_html, dataset.fitted(settings, progress), evaluation, dataset.title)
            return jobs.compute(work, dataset.ratings, progress)

        jobs.start("summary", signature, write)

    if not jobs.started("summary", signature):
        about = f"One printable page for someone who has to decide. It names no {visit.ratings.words.user}."
        st.button(
            "Write a summary to hand over", icon=":material/print:", key="summary", help=about, on_click=start
        )
    page = jobs.result("summary", signature, "Writing the summary")
    if page is not None:
        name = f"{dataset.sample or Path(dataset.title).stem}-summary.html"
        st.download_button(
            "Download the summary", page, name, type="primary", icon=":material/download:", on_click="ignore"
        )
