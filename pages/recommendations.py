import streamlit as st

from rulerec.ui.app import settings, shell
from rulerec.ui.common import code, widgets
from rulerec.ui.recommendations import ask, list_views, what_if

visit = shell.enter()

list_views.heading(visit)
list_views.actions(visit)
ask.answer(visit)
if visit.is_visitor:
    with st.container(border=True):
        what_if.picks(visit)
if visit.is_edited:
    what_if.departures(visit)
if visit.offer.note:
    widgets.notice(settings.in_plain_words(visit.offer.note))

list_views.the_list(visit)
list_views.footer(visit)
if visit.is_edited:
    what_if.before_and_after(visit)
code.show(visit, f"result = rr.offer(model, who, n={visit.n}, reasons=True).items")
