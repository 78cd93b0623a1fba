import streamlit as st

from rulerec.ui.app import link, settings, shell
from rulerec.ui.common import code, shown_list, widgets
from rulerec.ui.recommendations import list_views, what_if

visit = shell.enter()
link.tie("what_if", to="user")

list_views.heading(visit)
shelves = shown_list.shelves(visit)
is_editing = list_views.actions(visit, shelves)
if visit.is_visitor:
    with st.container(border=True):
        what_if.picks(visit)
if is_editing:
    with st.container(border=True):
        what_if.editor(visit, shelves)
if visit.is_edited:
    what_if.outcome(visit, shelves)
if visit.offer.note:
    widgets.notice(settings.in_plain_words(visit.offer.note))

list_views.picture(visit, shelves)
list_views.cards(visit, shelves)
list_views.length_buttons(visit, shelves)
if visit.is_edited:
    what_if.before_and_after(visit)

lines = [f"result = model.recommend(who, n={visit.n}, reasons=True)"]
if len(shelves) > 1:
    lines.append(f"new_to_you = model.recommend(who, n={visit.n}, reasons=True, repeats=False)")
code.show(visit, *lines)
