"""Evaluation: whether the methods find what people went on to like, or likes that were hidden from them."""

import streamlit as st

from rulerec.evaluation.cut import without_history
from rulerec.ui.app import link, shell
from rulerec.ui.common import widgets
from rulerec.ui.evaluation import backtest_view, hidden_view, hits_view

visit = shell.enter()
words = visit.ratings.words
views = {"all": f"Hidden {words.likes}", "one": f"One {words.user}"}
if not without_history(visit.ratings):
    views = {"backtest": "Backtest"} | views
    if not link.texts("test") and link.brought() & {"protocol", "split", "sweep", "density", "methods"}:
        link.put(test="all")  # only that view has these choices

with st.container(horizontal=True, vertical_alignment="center"):
    if link.choice("test", views, next(iter(views))) == "backtest":
        widgets.heading(
            "Does it beat what we do today?", f"Learn up to a day, then see what {words.users} did next."
        )
    else:
        widgets.heading("Is it any good?", f"We hide some {words.likes}, and see which methods find them.")
    view = widgets.views("test", views)

if view == "backtest":
    backtest_view.show(visit)
elif view == "all":
    hidden_view.show(visit)
else:
    hits_view.show(visit)
