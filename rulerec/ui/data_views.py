"""The sections of the Data page that describe the data in use and give it back."""

from functools import partial
from pathlib import Path

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.parallel import Progress
from rulerec.data.summary import ImportSummary
from rulerec.export.model_file import SUFFIX, model_bytes
from rulerec.export.tables import EXCEL_ROWS
from rulerec.learn.glossary import help_text
from rulerec.ui import jobs, link, opening, settings, widgets
from rulerec.ui.methods import METHODS
from rulerec.ui.visit import Visit


def size(ratings: rr.Ratings) -> None:
    noun = "Likes" if ratings.kind == "likes" else "Ratings"
    with st.container(horizontal=True, gap="medium"):
        st.metric("Users", f"{ratings.n_users:,}", width="content")
        st.metric("Items", f"{ratings.n_items:,}", width="content")
        st.metric(noun, f"{ratings.n_ratings:,}", width="content")
        if ratings.kind != "likes":
            st.metric("Likes", f"{ratings.likes.nnz:,}", help=help_text("like"), width="content")
        st.metric(f"{noun} per user", f"{ratings.n_ratings / ratings.n_users:,.1f}", width="content")
        st.metric("Density", f"{100 * ratings.density:.3g}%", help=help_text("density"), width="content")


def account(summary: ImportSummary) -> None:
    widgets.subheading("How the file was read")
    widgets.text(" ".join(summary.notes))
    table = summary.to_frame()
    table["count"] = [
        f"{count:,} {unit}" for count, unit in zip(table["count"], table.pop("unit"), strict=True)
    ]
    table = table[["outcome", "count", "reason", "lines"]].rename(columns=str.capitalize)
    widgets.table(table, "What became of every row of the file")


def suggested_settings(visit: Visit) -> None:
    """An upload has its suggestion already. A sample or a saved model gets one on request."""
    dataset = visit.dataset
    widgets.subheading("Settings that fit this data")
    if dataset.note and dataset.ratings.summary is not None:
        jobs.cancel("suggestion")
        suggestion = opening.suggestion_for(dataset.ratings)
    else:
        if not jobs.started("suggestion", dataset):
            widgets.text(
                dataset.note or "The paper’s 19% suits movie ratings. Other data may do better with others."
            )
            work = partial(opening.suggestion_for, dataset.ratings)
            st.button("Suggest settings", on_click=jobs.start, args=("suggestion", dataset, work))
        if (suggestion := jobs.result("suggestion", dataset, "Trying settings")) is None:
            return
    widgets.notice(suggestion.sentence, "info" if suggestion.usable else "warning")
    if not suggestion.usable:
        return
    current = repr(visit.settings_of("nrr"))
    choices = {
        repr(rr.NRR()): ("the paper’s", rr.NRR()),
        repr(suggestion.model): ("the suggested", suggestion.model),
    }
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, model in (choice for key, choice in choices.items() if key != current):
            st.button(f"Use {name} settings", on_click=_use, args=(model,))
        in_use = choices[current][0] if current in choices else "other"
        widgets.text(f"Personal rules now use {in_use} settings.", muted=True)


def _use(model: rr.NRR) -> None:
    values = {
        name: value for name, value in (vars(model) | vars(model.policy)).items() if name in settings.SETTINGS
    }
    settings.reset("nrr")
    link.put(method="nrr", policy=type(model.policy).__name__, **values)


def downloads(visit: Visit) -> None:
    dataset, method = visit.dataset, METHODS[visit.method].title
    stem = Path(dataset.title).stem if dataset.key in ("upload", "file") else dataset.key
    chosen, rules, n = visit.settings_of(visit.method), visit.business_rules, visit.n

    def model() -> rr.Recommender:
        return dataset.fitted(chosen).with_rules(rules)

    def everyone(progress: Progress) -> pd.DataFrame:
        # On one thread, so that other visitors' clicks stay quick.
        return jobs.compute(
            partial(model().recommend_all, n, reasons=True, n_jobs=1), dataset.ratings, progress
        )

    widgets.subheading("Take the results away", f"From “{method}”, with the settings in the sidebar.")
    lists, whole = st.columns(2, border=True)
    with lists:
        widgets.text(f"The top {n} of all {dataset.ratings.n_users:,} users, each item with its reason.")
        signature = dataset, repr(chosen), rules, n
        if not jobs.started("all_lists", signature):
            st.button("Recommend for everyone", on_click=jobs.start, args=("all_lists", signature, everyone))
        if (frame := jobs.result("all_lists", signature, "Recommending")) is not None:
            _offer_lists(frame, f"{stem}-recommendations", dataset.ratings.n_users)
    with whole:
        widgets.text(
            "One file with the settings, the business rules and everyone’s ratings. Upload it to pick up here."
        )
        st.download_button(
            "Download the model",
            lambda: model_bytes(model()),
            stem + SUFFIX,
            on_click="ignore",
            icon=":material/download:",
        )


def _offer_lists(frame: pd.DataFrame, name: str, n_users: int) -> None:
    unserved = n_users - frame["user_id"].nunique()
    about = f"{len(frame):,} rows." + (
        f" {unserved:,} of the users got no recommendation." if unserved else ""
    )
    if len(frame) > EXCEL_ROWS:
        about += " That is more than Excel holds."
    widgets.download_menu(name, widgets.table_files(name, lambda: frame, len(frame)))
    widgets.text(about, muted=True)
