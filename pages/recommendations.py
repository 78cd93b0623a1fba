import streamlit as st

import rulerec as rr
from rulerec.ui import code, link, settings, shell, what_if, widgets
from rulerec.ui.visit import LONGEST_LIST, become, show_item
from rulerec.viz import fragments
from rulerec.viz.report import report_html

visit = shell.enter()
model, profile, n = visit.model, visit.profile, visit.n
widgets.html(fragments.macros.person(f"Recommended for {visit.name}", visit.portrait))

offer = rr.offer(model, profile, n)
change = model.what_if(profile, n, before=visit.original) if profile is not visit.original else None
moves = what_if.moves(change) if change and offer.personal else None
cards, legend = fragments.cards(
    [offer.model.explain(profile, item_id) for item_id in offer.items["item_id"]], moves
)

editing = link.flag("what_if")
with st.container(horizontal=True, vertical_alignment="center"):
    about = "Take likes away or add ratings. The data itself never changes."
    st.toggle("What if…", help=about, **link.bind("what_if", editing))
    if not visit.is_visitor:
        st.button(
            "Try it yourself", icon=":material/person_add:", type="tertiary", on_click=become, args=(None,)
        )
    widgets.html(f'<div class="rr-right">{legend}</div>')
    files = widgets.table_files("recommendations", lambda: rr.offer(model, profile, n, reasons=True).items)
    widgets.download_menu(
        "list", {"Report (HTML)": ("report.html", lambda: report_html(model, profile, n))} | files
    )
if visit.is_visitor:
    with st.container(border=True):
        what_if.picks(visit)
if editing:
    with st.container(border=True):
        what_if.editor(visit)
if change:
    what_if.outcome(visit, change)
if offer.note:
    widgets.notice(settings.in_plain_words(offer.note))

with st.container(key="cards"):
    for place, (item_id, card) in enumerate(zip(offer.items["item_id"], cards, strict=True)):
        with st.container(border=True, horizontal=True, wrap=False):
            widgets.html(card)
            if st.button("Why?", key=f"why_{place}", size="small"):
                show_item(item_id)
                shell.go_to("why")
with st.container(horizontal=True, vertical_alignment="center"):
    if n != 10:
        st.button("Show ten", type="tertiary", on_click=link.put, kwargs={"n": None})
    if len(cards) == n < LONGEST_LIST:
        st.button("Show more", type="tertiary", on_click=link.put, kwargs={"n": min(n + 10, LONGEST_LIST)})

if change:
    what_if.before_and_after(change)
listing = (
    f"model.recommend(who, n={n}, reasons=True)"
    if offer.personal
    else f"rr.offer(model, who, n={n}, reasons=True).items"
)
code.show(visit, f"result = {listing}")
