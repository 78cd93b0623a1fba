"""The one place to ask about an item: why not, what would change it, and what if."""

from functools import partial

import numpy as np
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.ranking import top_positive
from rulerec.ui.app import link, settings, shell
from rulerec.ui.app.visit import Visit, add_edits
from rulerec.ui.common import pickers, widgets

_SUGGESTED = 2  # questions of each kind


def box(visit: Visit) -> None:
    """The search for the item to ask about."""
    pickers.item_picker(
        visit.ratings,
        "ask_search",
        f"Ask about any {visit.ratings.words.item}",
        lambda item_id: link.put(ask=item_id),
        hint=f"Why not…? What if…? Ask about any {visit.ratings.words.item}",
        suggestions=visit.remember("questions", visit.signature, partial(_questions, visit)),
        hide_label=True,
    )


def _questions(visit: Visit) -> dict[Id, str]:
    """Questions to start from: on the first listed item, the likes behind it, and well-known unlisted items."""
    ratings, profile, shown = visit.ratings, visit.profile, visit.offer
    first = shown.shelves[-1].explanations[:1]
    likes = set(profile.likes)
    behind = [source.item_id for why in first for source in why.sources() if source.item_id in likes]
    fans = np.where(ratings.fees, 0.0, ratings.like_counts)
    fans[[*profile.seen, *shown.ranks]] = 0
    by_question = {
        "Why not {}?": ratings.item_ids[top_positive(fans, _SUGGESTED)].tolist(),
        "What if {} were taken back?": (behind or profile.likes)[:_SUGGESTED],
        "What would take {} off the list?": shown.item_ids[:1],
    }
    return {
        item_id: question.format(ratings.label(item_id))
        for question, item_ids in by_question.items()
        for item_id in item_ids
    }


def answer(visit: Visit) -> None:
    """Where the item that was asked about stands, and the questions that follow from that."""
    place = st.empty()
    item_id = visit.linked_item("ask")
    if item_id is None:
        return
    verdict = visit.offer.why_not(item_id)
    with place.container(border=True):
        widgets.subheading(verdict.label, settings.in_plain_words(verdict.reason))
        with st.container(horizontal=True, gap="xsmall"):
            if verdict.cause == "listed":
                if st.button("What would change it?"):
                    shell.go_to("why", item=item_id, why_view="change")
            elif verdict.item not in visit.profile.seen and st.button("See why not"):
                shell.go_to("why", item=item_id, why_view=None)
            for label, rating in _what_ifs(visit.profile, verdict.item).items():
                st.button(label, on_click=_suppose, args=(item_id, rating))
            st.space("stretch")
            st.button("Close", type="tertiary", on_click=link.put, kwargs={"ask": None})


def _what_ifs(profile: rr.Profile, item: int) -> dict[str, float | None]:
    """By a button's label, the rating that it gives the item. None takes a rating back."""
    ratings = profile.ratings
    low, high = ratings.scale
    is_rated, is_liked = item in profile.items, item in profile.liked
    if ratings.kind == "likes":
        if ratings.has_users:
            supposing = f"you had{' not' if is_rated else ''} {ratings.words.liked} it"
        else:
            supposing = f"it were{' not' if is_rated else ''} in the basket"
        return {f"What if {supposing}?": None if is_rated else high}
    choices: dict[str, float | None] = {}
    if is_rated:
        choices["What if you had not rated it?"] = None
    if not is_liked:
        choices["What if you liked it?"] = high
    if low < high and (is_liked or not is_rated):
        choices["What if you disliked it?"] = low
    return choices


def _suppose(item_id: Id, rating: float | None) -> None:
    add_edits((item_id, rating))
    link.put(ask=None)
