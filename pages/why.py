import streamlit as st

import rulerec as rr
from rulerec.data.taste import user_name
from rulerec.models.rule_models import RuleRecommender
from rulerec.ui import code, pickers, shell, why_views, widgets
from rulerec.ui.visit import show_item

visit = shell.enter()
model, profile = visit.model, visit.profile


def ask(item_id: object) -> None:
    show_item(item_id)
    st.session_state["why_not_open"] = False


top = st.container()
with st.container(horizontal=True, vertical_alignment="bottom"):
    item_id = visit.choose_item("Item")
    with st.popover("Why not another?", icon=":material/search:", key="why_not_open", on_change="rerun"):
        pickers.item_search(visit.ratings, "why_search", "Any item", "Ask", ask)
    if item_id is not None and isinstance(model, RuleRecommender) and st.button("See it in the EFIG"):
        shell.go_to("efig", item=item_id, owner=None, node=None)

if item_id is None:
    with top:
        widgets.heading("Why?")
    widgets.notice("Nothing is recommended to this user yet. Ask about any item, and you get the cause.")
    shell.stop()

why, verdict = model.explain(profile, item_id), model.why_not(profile, item_id, visit.n)
with top:
    if verdict.cause == "listed":
        widgets.heading(f"Why {why.title}?", why.reason)
    else:
        widgets.heading(f"Why not {why.title}?", verdict.reason)
if len(verdict.needs):
    needs = [
        f"{title}: {both:,} of {fans:,}"
        for _, title, both, fans in verdict.needs.head(4).itertuples(index=False)
    ]
    widgets.chips(needs, "green", "Likes that would help most")
if not why.rows:
    code.show(visit, f"result = model.why_not(who, {item_id!r}, n={visit.n})")
    shell.stop()

views = {
    "item": "By liked item",
    "rule": "By rule",
    "neighbor": "By neighbor",
    "flow": "Flow",
    "change": "What would change it",
}
if isinstance(model, rr.UserKNN):  # its terms are votes, with no liked items or rules behind them
    views = {name: views[name] for name in ("neighbor", "change")}
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    view = widgets.views("why_view", views)
    rank = f"Rank {verdict.numbers['rank']:,}, score" if "rank" in verdict.numbers else "Score"
    st.markdown(f"{rank} **{why.score:.4f}**", width="content")

explained = f"model.explain(who, {item_id!r})"
if view == "flow":
    with widgets.wide():
        why_views.flow(why)
    code.show(visit, f"result = {explained}.flows()")
elif view == "change":
    why_views.counterfactual(visit, why)
    code.show(visit, f"result = model.counterfactual(who, {item_id!r}, n={visit.n})")
else:
    why_views.parts(why, view)
    if view == "neighbor" and isinstance(model, rr.WeightedNRR):
        votes = model.votes(profile, item_id).nlargest(12)
        parts = [f"{user_name(user_id)}: {vote:.5f}" for user_id, vote in votes.items()]
        widgets.chips(parts, "green", "The weights are learned from everyone. The neighbors who add most:")
    code.show(visit, f"result = {explained}.by_{view}()")
