"""The parts of the Neighbors page."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core import wording
from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data import taste
from rulerec.explain.wording import like_you
from rulerec.learn.glossary import help_text
from rulerec.models import capabilities
from rulerec.models.neighbors.neighbor_model import NeighborRecommender
from rulerec.models.neighbors.neighborhood import contributions, neighborhood
from rulerec.ui.app import link, shell
from rulerec.ui.app.visit import Visit, become
from rulerec.ui.common import downloads, graphs, shown_list, widgets
from rulerec.viz import fragments
from rulerec.viz.frames import records
from rulerec.viz.neighbors import neighbor_graph
from rulerec.viz.network import Graph, standalone_html
from rulerec.viz.theme import shorten

_TITLE_LENGTH = 38
_RULES_NAMED = 2


@dataclass
class _Addition:
    """What a neighbor adds to one item."""

    item_id: Id
    share: float = 0.0  # of its score
    rules: list[str] = field(default_factory=list)  # through which, first those that add most in all


def title(visit: Visit) -> str:
    """As in "Customers like User 42"."""
    words = visit.ratings.words
    whom = like_you(words) if visit.is_visitor else f"like {visit.name}"
    return f"{words.users.capitalize()} {whom}"


class Contributions(NamedTuple):
    """What the neighbors add to the list."""

    table: pd.DataFrame  # a row for each neighbor, with their `share` of all the list's scores
    terms: pd.DataFrame  # a row for each neighbor, item and rule
    scores: dict[Id, float]  # of the listed items


def contributions_to(visit: Visit, model: NeighborRecommender) -> Contributions:
    """Those of the person's neighbors, kept while the list stays the same."""

    def compute() -> Contributions:
        shelves = shown_list.shelves(visit)
        if not visit.offer.personal:  # popular items that stand in for a list owe nothing to any neighbor
            shelves = [shown_list.Shelf("", model, visit.profile, {})]
        terms = pd.concat(
            [contributions(shelf.model, visit.profile, list(shelf.ranks)) for shelf in shelves],
            ignore_index=True,
        )
        score_of: dict[Id, float] = {}
        for shelf in shelves:
            scores = shelf.model.scores(visit.profile)
            score_of |= {item_id: scores[visit.ratings.item_index(item_id)] for item_id in shelf.ranks}
        table = neighborhood(model, visit.profile, terms)
        table["share"] = table["contribution"] / (sum(score_of.values()) or 1)
        return Contributions(table, terms, score_of)

    return visit.remember("neighbors", visit.signature, compute)


def role(visit: Visit, table: pd.DataFrame) -> str:
    """What the method does with the neighbors, in a sentence or two."""
    learners, consulted = table["learns"].sum(), table["predicts"].sum()
    if capabilities.has_weights(visit.model):
        witnesses = (table["contribution"] != 0).sum()
        words = visit.ratings.words
        return (
            f"A rule needs witnesses: neighbors who {words.liked} both of its {words.items}. "
            f"Of the {len(table):,} closest, {witnesses:,} back this list."
        )
    if not learners:
        return f"The closest {consulted} have a say in the list."
    also = f" The rules of the closest {consulted} are consulted too." if consulted else ""
    return f"Rules are learned from the closest {learners}.{also}"


def picture(visit: Visit, table: pd.DataFrame, chosen: Id) -> Graph:
    """Draw the network, in which a click chooses a neighbor, and return it."""

    def pick(row: int | str) -> None:
        if isinstance(row, int) and row < len(table):  # the person in the middle has a text for an id
            link.put(neighbor=table["user_id"].iloc[row])

    name = "You" if visit.is_visitor else visit.name
    drawn = neighbor_graph(name, table, chosen, as_witnesses=capabilities.has_weights(visit.model))
    graphs.show(drawn, "neighbor_graph", pick)
    return drawn


def details(visit: Visit, given: Contributions, chosen: Id) -> None:
    """One neighbor: what they add to the list, and where the two agree and differ."""
    ratings, table = visit.ratings, given.table
    labels = dict(records(table, "user_id", "label"))
    widgets.select_box("neighbor", "Neighbor", labels, chosen)
    place = list(labels).index(chosen)
    person = table.iloc[place]
    widgets.text(
        f"Rank {place + 1}: similarity {person.similarity:.2f}. They carry {percent(person.share)} of this list."
    )

    theirs = ratings.profile(chosen)
    both = taste.compare(visit.profile, theirs)
    added = _added_by(given, chosen)
    own_likes, their_likes = both["liked"].to_numpy(), both["other_liked"].to_numpy()
    is_in = {"shared": own_likes & their_likes, "differ": own_likes != their_likes}
    titles = {
        "gives": f"Adds to ({len(added)})",
        "shared": f"Both {ratings.words.liked} ({is_in['shared'].sum()})",
    }
    if ratings.kind != "likes":
        titles["differ"] = f"Only one liked ({is_in['differ'].sum()})"
    view = widgets.views("neighbor_view", titles)
    if view == "gives":
        _additions(ratings, added)
    else:
        _ratings_of_both(visit, theirs, both[is_in[view]], titles[view])

    with st.container(horizontal=True):
        label = f"Become this {ratings.words.user}" if ratings.has_users else "Open this basket"
        st.button(label, icon=":material/switch_account:", on_click=become, args=(chosen,))
        if capabilities.has_rule_sets(visit.model) and st.button("See their rules"):
            shell.go_to("rules", owner=f"of:{chosen}")


def _added_by(given: Contributions, user_id: Id) -> list[_Addition]:
    """What one neighbor adds to each item, the largest share first."""
    terms = given.terms
    rule_totals = terms.groupby(["item_id", "rule"], sort=False)["contribution"].transform("sum").to_numpy()
    rows = np.flatnonzero(terms["user_id"] == user_id)
    theirs = terms.take(rows[np.argsort(-rule_totals[rows], kind="stable")])
    added: dict[Id, _Addition] = {}
    for item_id, rule, contribution in records(theirs, "item_id", "rule", "contribution"):
        addition = added.setdefault(item_id, _Addition(item_id))
        addition.share += contribution / given.scores[item_id]
        addition.rules.append(rule)
    return sorted(added.values(), key=lambda addition: -addition.share)


def _additions(ratings: rr.Ratings, added: list[_Addition]) -> None:
    if not added:
        widgets.text("They add nothing to this list.", muted=True)
        return
    rows = []
    for addition in added:
        rules = [wording.title(shorten(rule, _TITLE_LENGTH)) for rule in addition.rules]
        through = wording.listing(rules, most=_RULES_NAMED)
        rows.append((addition.item_id, ratings.label(addition.item_id), percent(addition.share), through))
    widgets.html(fragments.macros.additions(rows))


def _ratings_of_both(visit: Visit, theirs: rr.Profile, items: pd.DataFrame, alt: str) -> None:
    """Some items that both have rated. Each side's threshold explains why 4 may be a like and 4.5 not."""
    is_graded = visit.ratings.kind == "ratings"
    if items.empty:
        widgets.text("There are none.", muted=True)
    else:
        shown = pd.DataFrame({"Item": [shorten(title, _TITLE_LENGTH) for title in items["title"]]})
        if visit.ratings.kind != "likes":
            shown["You"] = _marked(items["rating"], items["liked"])
            shown["They"] = _marked(items["other_rating"], items["other_liked"])
        widgets.table(shown, alt, rows=6)
    if is_graded:
        widgets.text(
            f"♥ marks a like: {_least_like(visit.profile)} for you, and {_least_like(theirs)} for them. "
            f"{visit.ratings.like_rule}",
            muted=True,
        )


def _marked(values: pd.Series, liked: pd.Series) -> list[str]:
    return [f"{value:g} ♥" if is_like else f"{value:g}" for value, is_like in zip(values, liked, strict=True)]


def _least_like(profile: rr.Profile) -> str:
    threshold = profile.values.mean() if profile.threshold is None else profile.threshold
    # Rounded up, or a mean of 4.002 would read as "4 or more" beside a 4 that is no like.
    return f"{math.ceil(round(100 * threshold, 6)) / 100:g} or more"


def ranking(visit: Visit, table: pd.DataFrame) -> None:
    """All the neighbors, most similar first."""
    names, tastes = [], []
    for user_id, label in records(table, "user_id", "label"):
        names.append(taste.user_name(user_id, visit.ratings))
        tastes.append(label.removeprefix(names[-1]).lstrip(" ·"))
    shown = {
        "name": names,
        "similarity": table["similarity"],
        "overlap": table["overlap"],
        "share": 100 * table["share"],
    }
    if capabilities.has_rule_sets(visit.model):
        shown |= {"learns": table["learns"], "predicts": table["predicts"]}
    shown["taste"] = tastes  # last, as it is long enough to push the figures off a phone
    config = {
        "name": "Neighbor",
        "similarity": st.column_config.ProgressColumn(
            "Similarity", help=help_text("similarity"), format="%.2f", min_value=0, max_value=1
        ),
        "overlap": st.column_config.NumberColumn("In common", help=help_text("overlap")),
        "share": st.column_config.NumberColumn("Share of the list", format="%.1f%%"),
        "learns": st.column_config.CheckboxColumn("Learned from", help=help_text("n_learn")),
        "predicts": st.column_config.CheckboxColumn("Consulted", help=help_text("n_predict")),
        "taste": "Taste",
    }
    widgets.table(pd.DataFrame(shown), "The neighbors, most similar first", column_config=config)


def offer_files(table: pd.DataFrame, drawn: Graph, title: str) -> None:
    """The table in each format, and the picture."""
    files = downloads.table_files("neighbors", lambda: table.drop(columns="anchor"))
    files["The network as HTML"] = "neighbors.html", lambda: standalone_html(drawn, title)
    downloads.menu("neighbors", files)
