import streamlit as st

from rulerec.ui import code, shell, widgets
from rulerec.viz import fragments

visit = shell.enter()
model, profile = visit.model, visit.profile
widgets.html(fragments.macros.person(f"Recommended for {visit.portrait.name}", visit.portrait))
listed = model.recommend(profile, visit.n)
cards, legend = fragments.cards([model.explain(profile, item_id) for item_id in listed["item_id"]])
with st.container(key="cards"):
    for item_id, card in zip(listed["item_id"], cards, strict=True):
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            widgets.html(card)
            if st.button("Why?", key=f"why_{item_id}"):
                shell.go_to("why", item=item_id)
widgets.html(legend)
code.show(visit, f"result = model.recommend(who, n={visit.n}, reasons=True)")
