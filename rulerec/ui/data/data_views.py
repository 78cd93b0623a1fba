"""The sections of the Data page that describe the data in use and give it back."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core import wording
from rulerec.core.messages import Message, Setting
from rulerec.data.summary import ImportSummary
from rulerec.data.times import are_dates, day_text
from rulerec.export.model_file import SUFFIX, model_bytes
from rulerec.models import registry
from rulerec.ui.app import jobs, opening, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import widgets
from rulerec.ui.recommendations import handover
from rulerec.viz.fragments import macros

_LEAVE_OUT = Setting("products_only", True)


def figures(ratings: rr.Ratings) -> None:
    """The totals by which an owner knows their data."""
    words = ratings.words
    counts = {words.users.capitalize(): ratings.n_users, words.items.capitalize(): ratings.n_items}
    if ratings.has_orders:
        counts["Orders"] = ratings.by_order().n_users
    if ratings.kind != "likes":
        counts |= {"Ratings": ratings.n_ratings, "Likes": ratings.likes.nnz}
    elif not ratings.has_orders:
        counts[words.likes.capitalize() if ratings.has_users else "Entries"] = ratings.n_ratings
    named = {name: f"{count:,}" for name, count in counts.items()}
    if ratings.time_span and are_dates(*ratings.time_span):
        times = ratings.rows.local_times  # by the file's own clock, as its owner knows them
        assert times is not None
        named["Period"] = " to ".join(dict.fromkeys(map(day_text, [np.nanmin(times), np.nanmax(times)])))
    if (spend := ratings.rows.spend) is not None:
        named["Net sales"] = wording.money_text(spend.sum(), ratings.currency)
    widgets.html(macros.figures(named))


def not_products(summary: ImportSummary) -> None:
    """Postage, fees and the like."""
    if summary.not_products:
        named = wording.listing(summary.not_products, most=6)
        outcome = (
            "left out"
            if "not a product" in summary.dropped
            else "never recommended, but counted in the totals"
        )
        widgets.text(f"Not products, so {outcome}: {named}.", muted=True)


def account(summary: ImportSummary) -> None:
    """What became of every line, column, sheet and file."""
    panel = st.expander("What became of every row and column", key="account_open", on_change="rerun")
    if not panel.open:
        return
    with panel:
        for note in summary.notes:
            if _LEAVE_OUT not in Message(note).settings:  # `not_products` says that
                widgets.text(note, small=True)
        lines, columns = st.columns([2, 1], gap="medium")
    with lines:
        table = summary.to_frame()
        table["count"] = table["count"].map("{:,} ".format) + table.pop("unit")
        table = table[["outcome", "count", "reason", "lines"]].rename(columns=str.capitalize)
        widgets.table(table, "What became of every row of the file")
    with columns:
        uses = [(name, use or "not used") for name, use in summary.uses]
        widgets.table(
            pd.DataFrame(uses, columns=["Column", "Used for"]), "What became of every column", rows=8
        )


def suggested_settings(visit: Visit) -> None:
    """On request, settings that suit the paper's method to this data."""
    dataset, title = visit.dataset, registry.METHODS[registry.PAPER].title
    widgets.subheading(f"Settings for “{title}”")
    if not jobs.started("suggestion", dataset):
        widgets.text("Those of the 2010 paper behind it suit movie ratings. Other data may need others.")
        work = partial(opening.suggestion_for, dataset.ratings)
        st.button("Suggest settings", on_click=jobs.start, args=("suggestion", dataset, work))
    suggestion = jobs.result("suggestion", dataset, "Trying settings")
    if suggestion is None:
        return
    widgets.notice(suggestion.sentence, "info" if suggestion.usable else "warning")
    if not suggestion.usable:
        return
    choices = {"the paper’s": rr.NRR(), "the suggested": suggestion.model}
    current = visit.settings_of(registry.PAPER).settings
    in_use = [name for name, model in choices.items() if model.settings == current]
    with st.container(horizontal=True, vertical_alignment="center"):
        for name, model in choices.items():
            if name not in in_use:
                st.button(f"Use {name} settings", on_click=settings.use, args=(model,))
        widgets.text(f"It now has {in_use[-1] if in_use else 'other'} settings.", muted=True)


def offer_files(visit: Visit) -> None:
    """Everyone's lists, and the model as a file."""
    dataset, method = visit.dataset, registry.METHODS[visit.method].title
    chosen, rules, repeats = visit.settings_of(visit.method), visit.business_rules, visit.repeats
    widgets.subheading("Take the results away", f"From “{method}”, with the settings in the sidebar.")
    lists, whole = st.columns(2, border=True)
    with lists:
        handover.lists_for_everyone(visit)
    with whole:
        widgets.text(
            f"The model file holds all the data, with the ids of its {dataset.ratings.words.users}, and this "
            "method, its settings and the business rules. It does not hold who is in view, what-if edits, "
            "other methods’ settings or evaluations.",
            muted=True,
        )
        st.download_button(
            "Download the model",
            lambda: model_bytes(
                dataset.fitted(chosen).with_rules(rules).with_repeats(repeats).with_fallback()
            ),
            dataset.file_stem + SUFFIX,
            on_click="ignore",
            icon=":material/download:",
            width="stretch",
        )
