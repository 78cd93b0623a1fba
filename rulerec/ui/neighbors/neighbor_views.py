"""The parts of the Neighbors page."""

import math

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.wording import percent
from rulerec.data import taste
from rulerec.explain.wording import like_you
from rulerec.models import capabilities
from rulerec.models.neighbors.neighborhood import Neighborhood
from rulerec.ui.app import shell
from rulerec.ui.app.visit import Visit, become
from rulerec.ui.common import widgets
from rulerec.viz import neighbors as pictures


def title(visit: Visit) -> str:
    """As in "Customers like User 42"."""
    words = visit.ratings.words
    whom = like_you(words) if visit.is_visitor else f"like {visit.name}"
    return f"{words.users.capitalize()} {whom}"


def role(visit: Visit, neighborhood: Neighborhood) -> str:
    """What the method does with the neighbors, and why these few are shown."""
    table, words = neighborhood.table, visit.ratings.words
    learners, consulted = table["learns"].sum(), table["predicts"].sum()
    if capabilities.has_rule_sets(visit.model):
        used = f"Rules are learned from the closest {learners}."
        used += f" The rules of the closest {consulted} are consulted too." if consulted else ""
    elif capabilities.has_rules(visit.model):
        used = (
            f"A rule counts only if some of the closest {len(table):,} {words.liked} both of its {words.items}, "
            "and the more of them did, the more it counts. Each gets an equal part of the credit."
        )
    else:
        used = f"The closest {consulted} have a say in the list."
    shares = table["share"].iloc[neighborhood.leading(pictures.FEW)]
    if not shares.any():
        return f"{used} None of them adds to this list, so here are the most similar."
    if len(shares) == len(table):
        return used
    return f"{used} These {len(shares)} add most to the list: {percent(shares.sum())} of it."


def details(visit: Visit, neighborhood: Neighborhood, chosen: Id) -> None:
    """One neighbor: what they add to the list, and where the two agree and differ."""
    ratings, user_ids = visit.ratings, neighborhood.table["user_id"].tolist()
    names = {user_id: taste.user_name(user_id, ratings) for user_id in user_ids}
    widgets.select_box("neighbor", "Neighbor", names, chosen)
    widgets.text(_standing(neighborhood, user_ids.index(chosen)))

    theirs = ratings.profile(chosen)
    both = taste.compare(visit.profile, theirs)
    own_likes, their_likes = both["liked"].to_numpy(), both["other_liked"].to_numpy()
    is_in = {"shared": own_likes & their_likes, "differ": own_likes != their_likes}
    titles = {"gives": "Adds to", "shared": f"Both {ratings.words.liked} ({is_in['shared'].sum()})"}
    if ratings.kind != "likes":
        titles["differ"] = f"Only one liked ({is_in['differ'].sum()})"
    view = widgets.views("neighbor_view", titles)
    if view == "gives":
        widgets.html(pictures.additions(neighborhood, chosen))
    else:
        widgets.html(pictures.rated_by_both(both[is_in[view]], with_ratings=ratings.kind != "likes"))
        if ratings.kind != "likes":
            widgets.text(_key_to_ratings(visit, theirs, names[chosen]), muted=True)

    with st.container(horizontal=True):
        label = f"Become this {ratings.words.user}" if ratings.has_users else "Open this basket"
        st.button(label, icon=":material/switch_account:", on_click=become, args=(chosen,))
        if capabilities.has_rule_sets(visit.model) and st.button("See their rules"):
            shell.go_to("rules", owner=f"of:{chosen}")


def _standing(neighborhood: Neighborhood, row: int) -> str:
    """How much a neighbor adds and how similar they are. For the one that the page opens on, that is why it does."""
    person, ratings = neighborhood.table.iloc[row], neighborhood.offer.model.ratings
    adds = f"They add {percent(person.share)} of the list’s scores"
    if row == neighborhood.leading(1)[0] and person.share > 0:
        adds += ", more than any other neighbor, so the page opens on them"
    common = "in common" if ratings.kind == "likes" else "that both rated"
    return (
        f"{adds}. By similarity they are number {row + 1} ({person.similarity:.2f}), "
        f"with {ratings.words.count_items(person.overlap)} {common}."
    )


def _key_to_ratings(visit: Visit, theirs: rr.Profile, name: str) -> str:
    """Each side's threshold explains why 4 may be a like for one, and 4.5 not for the other."""
    key = f"First as {visit.name} rated it, then as {name} did. ♥ marks a like"
    if visit.ratings.kind != "ratings":
        return f"{key}."
    least = f"{_least_like(visit.profile)} for {visit.name}, and {_least_like(theirs)} for {name}"
    return f"{key}: {least}. {visit.ratings.like_rule}"


def _least_like(profile: rr.Profile) -> str:
    threshold = profile.values.mean() if profile.threshold is None else profile.threshold
    # Rounded up, or a mean of 4.002 would read as "4 or more" beside a 4 that is no like.
    return f"{math.ceil(round(100 * threshold, 6)) / 100:g} or more"


def with_labels(visit: Visit, table: pd.DataFrame) -> pd.DataFrame:
    """The neighbors' table, with each one's name and own taste in `label`."""
    ratings, tastes = visit.ratings, taste.Tastes.of(visit.ratings)
    return table.assign(label=[tastes.label(ratings.user_index(user_id)) for user_id in table["user_id"]])


def everyone(visit: Visit, neighborhood: Neighborhood) -> None:
    """A panel with all the neighbors, most similar first. Its table is made only while it is open."""
    table = neighborhood.table
    label = f"All {len(table):,} neighbors"
    panel = st.expander(
        label, icon=":material/table:", type="compact", key="all_neighbors", on_change="rerun"
    )
    if not panel.open:
        return
    columns = {
        "user_id": st.column_config.TextColumn("Neighbor"),
        "similarity": st.column_config.ProgressColumn("Similarity", format="%.2f", min_value=0, max_value=1),
        "overlap": "In common" if visit.ratings.kind == "likes" else "Both rated",
        "share": st.column_config.NumberColumn("Share of the list", format="percent"),
    }
    if capabilities.has_rule_sets(visit.model):
        columns |= {"learns": "Rules are learned from them", "predicts": "Their rules are consulted"}
    columns["label"] = "Their own taste"  # last, as it is long enough to push the figures off a phone
    shown = with_labels(visit, table)[list(columns)].round({"share": 3})
    shown["label"] = shown["label"].str.partition(" · ")[2]
    with panel:
        widgets.table(shown, "The neighbors, most similar first", column_config=columns)
