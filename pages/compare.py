import streamlit as st

import rulerec as rr
from rulerec.evaluation.comparison import agreement, mainstream, overlaps
from rulerec.ui import code, lab, link, shell, widgets
from rulerec.ui.experiment import COLORS, TITLES, model_code
from rulerec.ui.methods import METHODS
from rulerec.viz import comparison

visit = shell.enter()
ratings, profile = visit.ratings, visit.profile
widgets.heading(f"Compare methods for {'you' if visit.is_visitor else visit.portrait.name}")
usual = list(dict.fromkeys([visit.method, "nrr", "weighted", "popular"]))[:3]
methods = lab.method_picker("compare", "Two or three methods", METHODS, usual, most=3)
if len(methods) < 2:
    widgets.notice("Choose at least two methods to compare.")
    shell.stop()

models = {TITLES[method]: visit.model_of(method) for method in methods}
lists = rr.compare(models, profile, visit.n)
widgets.html(comparison.macros.style())
widgets.notice(agreement(lists, list(models)))
if lists.empty:
    shell.stop()

reach = mainstream(lists)
for column, name in zip(st.columns(len(models)), models, strict=True):
    about = "Nothing to recommend."
    if name in reach.index:
        length, liked_by, niche = (reach.at[name, measure] for measure in reach)
        about = (
            f"On average, {liked_by:.0%} of all users like these. From the long tail: {niche} of {length}."
        )
    with column:
        widgets.html(
            comparison.macros.method(name, COLORS[name], about),
            comparison.ranked(lists[lists["model"] == name], len(models)),
        )
if len(models) > 2:
    pairs = overlaps(lists, list(models))
    widgets.chips(
        [f"{one} and {other}: {count}" for (one, other), count in pairs.items()], "gray", "Items in common"
    )
widgets.text("The long tail is everything outside the bestsellers that gather half of all likes.", muted=True)

widgets.subheading("The same item, through each method’s eyes")
offered = lists.sort_values(["lists", "rank"], ascending=[False, True])["item_id"].tolist()
linked = visit.linked_item()
item_id = offered[0] if linked is None else linked
options = dict.fromkeys([*offered, item_id])
st.selectbox("Item", options, format_func=ratings.label, width=480, **link.bind("item", item_id))
for column, (name, model) in zip(st.columns(len(models)), models.items(), strict=True):
    rank = lists["rank"][(lists["model"] == name) & (lists["item_id"] == item_id)].tolist()
    why = model.explain(profile, item_id)
    with column:
        place = f"Number {rank[0]} on its list" if rank else "Not on its list"
        widgets.html(comparison.macros.method(name, COLORS[name], place))
        widgets.text(why.reason if rank else model.why_not(profile, item_id, visit.n).reason)
        if why.score > 0:
            widgets.html(comparison.sources(why))

widgets.download_table("comparison", lambda: lists)
steered = {TITLES[method]: visit.settings_of(method).with_rules(visit.business_rules) for method in methods}
code.show(
    visit,
    "models = {",
    *(f"    {name!r}: {model_code(model)}.fit(ratings)," for name, model in steered.items()),
    "}",
    f"result = rr.compare(models, who, n={visit.n})",
)
