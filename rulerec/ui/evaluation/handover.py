"""Files to hand to someone else: everyone's lists, and the summary page. Both are made in the background."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core import wording
from rulerec.core.parallel import Progress
from rulerec.export.excel import EXCEL_ROWS
from rulerec.export.mailing import mailing_lists
from rulerec.ui.app import jobs, navigation
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import downloads, widgets

_UNSERVED_NAMED = 10


def lists_for_everyone(visit: Visit) -> None:
    """A button that makes everyone's lists, and then their downloads."""
    ratings = visit.ratings
    widgets.text(
        f"The top {visit.n} of all {ratings.words.count_users(ratings.n_users)}, ready for a mailing tool: "
        "with titles, reasons, and whether each is new or bought again.",
        muted=True,
    )
    frame = _made(visit, "all_lists", "Recommend for everyone", partial(_all_lists, visit.model, visit.n))
    if frame is None:
        return
    name = f"{file_stem(visit)}-recommendations"
    downloads.buttons("all_lists", downloads.table_files(name, lambda: frame, len(frame)))
    widgets.text(_about_lists(ratings, frame), muted=True)


def _all_lists(model: rr.Recommender, n: int, progress: Progress) -> pd.DataFrame:
    # On one thread, so that other visitors' clicks stay quick.
    return pd.concat(mailing_lists(model, n, n_jobs=1, progress=progress), ignore_index=True)


def _about_lists(ratings: rr.Ratings, frame: pd.DataFrame) -> str:
    sentences = [f"{wording.counted(len(frame), 'row')}."]
    if len(frame) > EXCEL_ROWS:
        sentences.append("That is more than Excel holds.")
    served = set(frame["user_id"].unique())
    unserved = [str(user_id) for user_id in ratings.user_ids if user_id not in served]
    if unserved:
        named = wording.listing(unserved, most=_UNSERVED_NAMED)
        sentences.append(f"No list could be made for {ratings.words.count_users(len(unserved))}: {named}.")
    return " ".join(sentences)


def summary_page(visit: Visit) -> None:
    """A way to the page that has the summary."""
    st.page_link(navigation.page("evaluation"), label="A summary to hand over is on Evaluation")


def file_stem(visit: Visit) -> str:
    """The data's name, for the start of a file's name."""
    return visit.dataset.sample or Path(visit.dataset.title).stem


def _made(visit: Visit, job: str, label: str, work: Callable[..., Any]) -> Any | None:
    """The result of `work(progress=...)`. Until there is one, this draws a button and then the progress."""
    ratings = visit.ratings
    # Neither file depends on who is being looked at.
    signature = visit.dataset, visit.model.settings, visit.business_rules, visit.n, visit.repeats

    def run(progress: Progress) -> Any:
        return jobs.compute(work, ratings, progress)

    if not jobs.started(job, signature):
        st.button(label, width="stretch", on_click=jobs.start, args=(job, signature, run))
    return jobs.result(job, signature, "Working")
