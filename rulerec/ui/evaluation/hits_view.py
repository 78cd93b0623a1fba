"""The view of the Evaluation page that hides some likes of one user, and shows the hits and misses."""

from dataclasses import replace

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.data.folds import LIST_LENGTH, Fold
from rulerec.evaluation.hits import judge_user
from rulerec.evaluation.plans import FOLDS
from rulerec.evaluation.splits import Split
from rulerec.models import registry
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit
from rulerec.ui.app.waiting import progress_bar
from rulerec.ui.common import code, widgets
from rulerec.ui.evaluation import hidden_view, shared
from rulerec.viz.recommendations import comparison

_LONGEST_SHOWN = 15  # a longer list scrolls


def show(visit: Visit) -> None:
    """The view of the sidebar's user under the sidebar's method."""
    if visit.is_visitor:
        widgets.notice(
            f"Your own picks have nothing hidden to find. Choose a {visit.ratings.words.user} in the sidebar."
        )
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        split, protocol = hidden_view.choose_test(visit.ratings)
        model = visit.settings_of(visit.method).with_rules(shared.business_rules(visit))
    folds = 1 if split == "time" else FOLDS  # a single fold by time holds out everyone's latest ratings
    user, user_id = visit.original.user, visit.original.user_id
    assert user is not None

    def fit() -> tuple[Fold, rr.Recommender]:
        with progress_bar("Learning without the hidden ratings", lambda: link.put(test="all")) as progress:
            fold = Split(visit.ratings, split, folds=folds).fold(0)
            return fold, replace(model).fit(fold.train, progress=progress)

    # The fit is kept, so that another user shows at once.
    fold, fitted = visit.remember("held_out", (model.settings, model.business_rules, split), fit)
    _show_outcomes(visit, judge_user(fitted, fold, user, protocol, LIST_LENGTH))
    options = f"protocol={protocol!r}, split={split!r}, folds={folds}"
    code.show_lines(
        *code.data_setup(visit),
        f"model = {code.model_code(model)}",
        f"result = rr.hits_and_misses(model, ratings, {user_id!r}, {options})",
    )


def _show_outcomes(visit: Visit, outcomes: pd.DataFrame) -> None:
    listed = outcomes[outcomes["outcome"] != "missed"]
    missed = outcomes[outcomes["outcome"] == "missed"]
    hits = int((outcomes["outcome"] == "hit").sum())
    title = registry.METHODS[visit.method].title
    name, words = visit.portrait.name, visit.ratings.words
    if not hits + len(missed):
        widgets.notice(
            f"No {words.like} of {name} is hidden in this split. Choose another {words.user} in the sidebar."
        )
        return
    widgets.notice(
        f"We hid {hits + len(missed):,} of the {words.likes} of {name}. The list of {title} has "
        f"{words.count_items(len(listed))} and finds {hits or 'none'} of them."
    )
    with_ratings = visit.ratings.kind == "ratings"
    left, right = st.columns([3, 2], gap="medium")
    with left:
        widgets.subheading("The list", "An unknown item earns nothing here, though they might like it.")
        with st.container(height=480 if len(listed) > _LONGEST_SHOWN else "content", border=False):
            widgets.html(comparison.judged(listed, with_ratings))
    with right:
        widgets.subheading(f"Hidden {words.likes} it missed ({len(missed):,})", visit.ratings.like_rule)
        shown = missed[["title", "rating"] if with_ratings else ["title"]]
        columns = {"title": "Item", "rating": "Rating"}
        widgets.table(shown, "Hidden likes that the list lacks", rows=8, column_config=columns)
