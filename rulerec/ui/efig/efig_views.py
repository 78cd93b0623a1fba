"""The parts of the EFIG page."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.wording import percent, shortened, title
from rulerec.data.ids import in_order
from rulerec.explain import wording
from rulerec.explain.efig_path import EfigPath
from rulerec.explain.terms import Rule
from rulerec.export.columns import with_titles
from rulerec.export.graphml import graphml_bytes
from rulerec.mining.excerpt import Excerpt, added_itemsets, drawable_part, rules_at
from rulerec.mining.measures import MEASURES
from rulerec.mining.rule_set import RuleSet
from rulerec.models import registry
from rulerec.ui.app import link
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import downloads, widgets
from rulerec.ui.rules import rule_sets, rule_table
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.viz import fragments, parts
from rulerec.viz.network import Graph, standalone_html

LOST_RULES = "Rules that only the EFIG finds"

_SIZES = (16, 32, 64, 128)
_MOST_NODES_IN_GRAPHML = 200_000


class View(NamedTuple):
    """A rule set's itemsets, the part of their graph that is drawn, and the node that is chosen in it."""

    chosen: Chosen
    found: rr.Itemsets
    is_whole: bool  # or else they are those of some items only
    excerpt: Excerpt
    node: int | None
    path: EfigPath | None

    def pick(self, number: int | str) -> None:
        """Choose a drawn node. A column's heading has a text for its number."""
        if isinstance(number, int):
            link.put(node=list(self.excerpt.itemset(number) or ()), expand=None)


def leading_owner(why: rr.Explanation | None) -> str | None:
    """The rule set that gives most to an item, under a method that consults several. Without likes, everyone's."""
    if why and not len(why.profile.liked):
        return "everyone"
    rules = (term for term in why.rows if isinstance(term, Rule)) if why else ()
    return next((rule_sets.owner_of(rule) for rule in rules if rule.scope != "everyone"), None)


def _size() -> int:
    return link.choice("size", _SIZES, _SIZES[0])


def around_item(visit: Visit, chosen: Chosen, why: rr.Explanation | None, show_lost: bool) -> View:
    """The path to an item, and what lies near it."""
    profile, model = visit.profile, chosen.model
    rule_set = model.rule_set(chosen.who)
    path = EfigPath.find(why, rule_set, model.max_length) if why else None
    found, is_whole = _itemsets(chosen, rule_set, path.item_ids if path else [])
    if not len(found):
        rule_sets.explain_emptiness(chosen, found)

    whole, rule = found.graph, path.rule if path else None
    items = [item for item in link.texts("node") if visit.ratings.has_item(item)]
    node = whole.find(items) if items else None
    around = node if link.flag("expand") else None
    seen = visit.ratings.item_ids[profile.seen]
    excerpt = Excerpt.choose(
        whole, profile.likes, seen, _size(), rule=rule, around=around, lost_first=show_lost
    )
    if node is None and excerpt.target:
        node = whole.find(excerpt.target)
    return View(chosen, found, is_whole, excerpt, node, path)


def _itemsets(chosen: Chosen, rule_set: RuleSet, on_path: list[Id]) -> tuple[rr.Itemsets, bool]:
    """The itemsets to draw from, and whether those are all of the rule set's."""
    max_length, kept = chosen.model.max_length, chosen.ratings.derived
    key = chosen.model.settings, chosen.who and chosen.who.key, *on_path

    def of_part() -> rr.Itemsets | None:
        part = drawable_part(rule_set, max_length, on_path)
        return None if part is rule_set else rr.Itemsets(part, max_length)

    found = kept.get(("part of an EFIG", *key), of_part)
    return (chosen.itemsets(), True) if found is None else (found, False)


def story(visit: Visit, view: View) -> str:
    """What the path has to do with the reason on the item's card."""
    chosen, path = view.chosen, view.path
    if path is None:
        return f"These are the itemsets among {chosen.name}."
    why = path.why
    if why.item in why.profile.seen:
        return f"Paths lead only to what is new to you, so none leads to {title(why.label)}. Choose another item."
    here = f"{chosen.name}, {path.clause(chosen.ratings.words)}."
    if chosen.scope == "everyone" and not len(why.profile.liked):
        return f"Add a few {visit.ratings.words.likes} to get a graph of your own; this is everyone’s. Among {here}"
    if chosen.method != visit.method:
        method = registry.METHODS[visit.method].title
        return f"The reason under “{method}”: {why.lead} {path.why_not_the_reason} Among {here}"

    rules = [term for term in why.rows if isinstance(term, Rule)]
    own = [rule for rule in rules if (rule.scope, rule.user_id) == (chosen.scope, chosen.owner.user_id)]
    popularity = parts.popularity_and_rules(why)
    if own and len(rules) > 1:
        share = percent(own[0].contribution, parts.whole(why))
        return f"{popularity} This is one of its {len(rules):,} terms ({share}): among {here}"
    return f"{popularity} Among {here}"


def details(visit: Visit, view: View) -> None:
    """The choice of a node for those who do not click, its counts, and how many nodes to draw."""
    nodes = view.excerpt.graph.nodes(data="number")
    names = {number: visit.ratings.join_labels(itemset) for itemset, number in nodes}
    link.show_in("efig_node", view.node if view.node in names else None, names)
    st.selectbox(
        "Itemset",
        names,
        format_func=names.__getitem__,
        key="efig_node",
        placeholder="Click one in the graph",
        on_change=lambda: view.pick(st.session_state["efig_node"]),
    )
    if view.node is not None:
        _node_facts(visit.ratings, view, view.node, list(names))
    st.select_slider("Itemsets to draw", _SIZES, **link.bind("size", _size(), options=_SIZES))


def _node_facts(ratings: rr.Ratings, view: View, node: int, drawn: list[int]) -> None:
    whole, words = view.found.graph, ratings.words
    ((itemset, facts),) = whole.to_networkx(np.array([node])).nodes(data=True)
    widgets.html(fragments.item_chips(ratings, in_order(itemset), "gray"))
    together = "it" if len(itemset) == 1 else "all of these"
    needs = f"It needs {facts['threshold']:,}"
    if len(itemset) > 1 and view.excerpt.n_added:
        rarest = whole.lattice.names.ids[whole.members[node, 0]]
        needs += f", the threshold of {title(shortened(ratings.label(rarest)))}"
    verdict = "So it is frequent." if facts["frequent"] else "It was added because a rule starts here."
    liked = wording.liked_by(words, facts["count"])
    widgets.text(f"{facts['count']:,} of {view.chosen.name} {liked} {together}. {needs}. {verdict}")

    hidden = len(np.setdiff1d(whole.supersets(node), drawn))
    is_at_its_widest = link.flag("expand") and _size() == _SIZES[-1]
    if hidden and not is_at_its_widest:
        expanded = {"node": list(itemset), "expand": True, "size": min(2 * _size(), _SIZES[-1])}
        about = f"{hidden:,} itemsets with one more item are not drawn."
        st.button("Expand from here", help=about, on_click=link.put, kwargs=expanded)


def offer_files(visit: Visit, view: View, drawn: Graph) -> None:
    """The itemsets as tables, the picture, and the graph."""
    ratings, found = visit.ratings, view.found
    files = downloads.table_files(
        "itemsets", lambda: with_titles(found.to_frame(marks=view.is_whole), ratings), len(found)
    )
    if view.excerpt.n_added:
        added = downloads.table_files("added", lambda: with_titles(added_itemsets(found.graph), ratings))
        files["The added itemsets as CSV"] = added["CSV"]
    files["This picture as HTML"] = "efig.html", lambda: standalone_html(drawn, f"EFIG of {view.chosen.name}")
    if view.is_whole and len(found.graph) <= _MOST_NODES_IN_GRAPHML:
        files["The whole graph as GraphML"] = "efig.graphml", lambda: graphml_bytes(found.efig(), ratings)
    else:
        files["This picture as GraphML"] = "efig.graphml", lambda: graphml_bytes(view.excerpt.graph, ratings)
    downloads.menu("efig", files, "Download itemsets" if view.is_whole else "Download this part")


def say_if_a_part(view: View) -> None:
    """Nothing is cut in silence."""
    if not view.is_whole:
        items = view.chosen.ratings.words.count_items(len(view.found.lattice.rule_set.items))
        widgets.text(
            f"This rule set has too many itemsets to browse. This page holds its exact part among {items}: "
            "those on the path, and a sample of the others.",
            muted=True,
        )


def rules_at_node(visit: Visit, view: View) -> None:
    """The rules inside the chosen itemset, and those that start from it."""
    if view.node is None:
        return
    rules = rules_at(view.found.graph, view.node)
    if rules.empty:
        return
    widgets.subheading("Rules at this itemset", f"{len(rules):,} lie inside it or start from it.")
    ratings = visit.ratings
    shown = pd.DataFrame(
        {
            "If": [ratings.join_labels(side) for side in rules["antecedents"]],
            "Then": [ratings.join_labels(side) for side in rules["consequents"]],
            "Have both": rules["count"],
            "Have the left": rules["antecedent_count"],
            "Confidence": rules["confidence"].round(2),
        }
    )
    confidence = st.column_config.NumberColumn(format="percent", help=MEASURES["confidence"].description)
    widgets.table(shown, "The rules of the chosen itemset", rows=5, column_config={"Confidence": confidence})


def what_the_fig_loses(view: View) -> None:
    """The rules that need the EFIG."""
    found = view.found
    n_lost = np.count_nonzero(found.rule_table.needs_efig)
    if not n_lost:
        widgets.subheading(LOST_RULES, "None: here every left side is frequent itself.")
        return
    about = (
        f"{n_lost:,} of {len(found.rule_table):,} rules start from an added itemset. "
        "A plain graph of frequent itemsets (FIG) has no box to read them from."
    )
    widgets.subheading(LOST_RULES, about)
    if view.is_whole:
        rule_table.show_lost(view.chosen)
