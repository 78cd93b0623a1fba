"""The parts of the EFIG page."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.ids import in_order
from rulerec.explain import wording
from rulerec.export.columns import with_titles
from rulerec.export.graphml import graphml_bytes
from rulerec.learn.glossary import help_text
from rulerec.mining.excerpt import Excerpt, added_nodes, itemset_frame, rules_at, winning_rule
from rulerec.mining.measures import MEASURES
from rulerec.models import capabilities, registry
from rulerec.ui.app import link, shell
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import downloads, widgets
from rulerec.ui.rules import rule_explorer, rule_sets
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.viz import fragments
from rulerec.viz.network import Graph, standalone_html
from rulerec.viz.parts import shares_by_like

_SIZES = (16, 32, 64, 128)
_MOST_NODES_IN_GRAPHML = 200_000
_ROWS_SHOWN = 200
_ITEMS_OFFERED = 1000  # a browser stalls on longer lists


class View(NamedTuple):
    """A rule set's itemsets, the part of their graph that is drawn, and the node that is chosen in it."""

    chosen: Chosen
    found: rr.Itemsets
    excerpt: Excerpt
    node: int | None
    arguments: str  # of `model.efig`, in the shown code
    can_expand: bool
    note: str = (
        ""  # shown beside the graph. Above it, its coming and going would have the browser build all anew
    )

    def pick(self, number: int | str) -> None:
        """Choose a drawn node. A column's heading has a text for its number."""
        if isinstance(number, int):
            link.put(node=list(self.excerpt.itemset(number) or ()), expand=None)


def leading_owner(why: rr.Explanation | None) -> str | None:
    """The rule set that gives most to an item."""
    for row in why.rows if why else []:
        if row.kind in ("rule", "weighted") or row.scope != "everyone":
            return rule_sets.owner_of(row)
    return None


def _size() -> int:
    return link.choice("size", _SIZES, _SIZES[0])


def _linked_node(visit: Visit, found: rr.Itemsets) -> int | None:
    items = [item for item in link.texts("node") if visit.ratings.has_item(item)]
    return found.graph.find(items) if items else None


def carriers(visit: Visit, chosen: Chosen, why: rr.Explanation | None) -> View:
    """Under weighted rules: the pairs that carry the item."""
    shares = shares_by_like(why) if why else {}
    if why is None or max(shares.values(), default=0) <= 0:
        likes = visit.ratings.words.likes
        widgets.notice(
            f"No rule leads to this item yet, so no itemset carries it. Add a few {likes}, or choose another."
        )
        shell.stop()
    found = chosen.model.itemsets(visit.profile, items=[why.item_id])
    excerpt = Excerpt.carrying(found.graph, visit.profile.likes, why.item_id, shares, _size())
    node = _linked_node(visit, found)
    if node is None:
        node = found.graph.find(excerpt.target or ())
    return View(chosen, found, excerpt, node, f"who, items=[{why.item_id!r}]", can_expand=False)


def around_rule(visit: Visit, chosen: Chosen, item_id: Id | None, show_lost: bool) -> View:
    """Under rules that count by confidence: the path to the item's best rule, and what lies near it."""
    found, profile = chosen.itemsets(), visit.profile
    if not len(found):
        rule_sets.explain_emptiness(chosen, found)

    rule, note = None, ""
    if item_id is not None:
        left_side = winning_rule(found.lattice.rule_set, chosen.model.max_length, profile, item_id)
        if left_side is None:
            note = f"No rule of this set leads to that item for {visit.name}."
        else:
            rule = left_side, item_id

    node = _linked_node(visit, found)
    around = node if link.flag("expand") else None
    seen = visit.ratings.item_ids[profile.seen]
    excerpt = Excerpt.choose(
        found.graph, profile.likes, seen, _size(), rule=rule, around=around, lost_first=show_lost
    )
    if node is None and excerpt.target:
        node = found.graph.find(excerpt.target)
    return View(chosen, found, excerpt, node, chosen.argument, can_expand=True, note=note)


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
    verdict = "frequent" if facts["frequent"] else "not frequent; a frequent itemset needs its count"
    widgets.text(
        f"{facts['count']:,} of {view.chosen.name} {wording.liked_by(words, facts['count'])} {together}. "
        f"The threshold is {facts['threshold']:,}, so it is {verdict}."
    )
    hidden = len(np.setdiff1d(whole.supersets(node), drawn)) if view.can_expand else 0
    if hidden:
        expanded = {"node": list(itemset), "expand": True, "size": min(2 * _size(), _SIZES[-1])}
        about = f"{hidden:,} itemsets with one more item are not drawn."
        st.button("Expand from here", help=about, on_click=link.put, kwargs=expanded)


def offer_files(visit: Visit, view: View, drawn: Graph) -> None:
    """The itemsets as tables, the picture, and the graph."""
    ratings, found = visit.ratings, view.found
    files = downloads.table_files(
        "itemsets", lambda: with_titles(found.to_frame(marks=True), ratings), len(found)
    )
    files["This picture as HTML"] = "efig.html", lambda: standalone_html(drawn, f"EFIG of {view.chosen.name}")
    if len(found.graph) <= _MOST_NODES_IN_GRAPHML:
        files["The whole graph as GraphML"] = "efig.graphml", lambda: graphml_bytes(found.efig(), ratings)
    else:
        files["This picture as GraphML"] = "efig.graphml", lambda: graphml_bytes(view.excerpt.graph, ratings)
    downloads.menu("efig", files, "Download itemsets")


def thresholds_control(chosen: Chosen) -> bool:
    """Where the EFIG can add nodes, the switch that shows what the FIG loses; else the way to such thresholds."""
    if capabilities.has_weights(chosen.model):
        paper = {"method": registry.PAPER, "item": None, "lost": True}
        st.button("Show the paper’s thresholds", on_click=link.put, kwargs=paper)
        return False
    return widgets.toggle("lost", "Rules the plain FIG loses", about=help_text("added_node"))


def why_nothing_is_added(chosen: Chosen) -> None:
    """Say that the EFIG equals the plain FIG here."""
    if capabilities.has_weights(chosen.model):
        cause = "One threshold serves all items here, where the paper gives each its own"
    else:
        cause = "Every subset of a frequent itemset is frequent here"
    widgets.text(f"{cause}, so the EFIG adds no nodes.", muted=True)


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


def what_the_fig_loses(visit: Visit, found: rr.Itemsets) -> None:
    """The rules that need the EFIG, or the itemsets that it adds for them."""
    n_lost = np.count_nonzero(found.rule_table.needs_efig)
    if not n_lost:
        widgets.subheading("Rules the plain FIG loses", "None: here every left side is frequent itself.")
        return
    about = f"{n_lost:,} of {len(found.rule_table):,} rules start from an added itemset."
    widgets.subheading("Rules the plain FIG loses", about)
    if widgets.views("lost_view", {"rules": "The rules", "itemsets": "The added itemsets"}) == "itemsets":
        _added_itemsets(visit.ratings, found)
    else:
        rule_explorer.show_lost(visit, found)


def _added_itemsets(ratings: rr.Ratings, found: rr.Itemsets) -> None:
    whole = found.graph
    ranks, counts = np.unique(whole.members[~whole.frequent], return_counts=True)
    common = ranks[np.argsort(-counts, kind="stable")]
    offered = found.lattice.names.ids[common[common >= 0][:_ITEMS_OFFERED]].tolist()
    holding = [item_id for item_id in offered if str(item_id) in link.texts("holding")]
    bound = link.bind("holding", holding, options=offered)
    st.multiselect("Holding", offered, format_func=ratings.label, placeholder="Any item", **bound)

    nodes = added_nodes(whole, holding)
    shown = itemset_frame(whole, nodes[:_ROWS_SHOWN])
    shown["itemsets"] = [ratings.join_labels(itemset) for itemset in shown["itemsets"]]
    names = {"itemsets": "Itemset", "count": "Count", "threshold": "Needed to be frequent"}
    widgets.table(shown[list(names)], "The itemsets that the EFIG adds", column_config=names)
    widgets.text(
        f"Showing {len(shown):,} of {len(nodes):,} added itemsets, the most common first.", muted=True
    )
    files = downloads.table_files(
        "added_itemsets", lambda: with_titles(itemset_frame(whole, nodes), ratings), len(nodes)
    )
    downloads.menu("added", files, "Download all")
