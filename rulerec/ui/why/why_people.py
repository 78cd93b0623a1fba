"""The people behind one part of a score."""

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.wording import counted
from rulerec.data.taste import Tastes, user_name
from rulerec.explain import sentences, wording
from rulerec.explain.evidence import Row
from rulerec.ui.app import shell
from rulerec.ui.common import downloads, widgets
from rulerec.viz import fragments
from rulerec.viz import why as pictures
from rulerec.viz.parts import Part

_RULES_NAMED = 6


def show(why: rr.Explanation, part: Part, view: str) -> None:
    """Draw those whom the part's counts are about, beside those whom they are compared with."""
    row = part.row
    if part.kind == "neighbor":
        _neighbor(why, part)
        return
    widgets.html(fragments.macros.part_heading(part.name, part.subject, row.is_thin))
    if row.kind in ("business", "chance", "trend"):
        widgets.text(why.sentence(row))
    elif row.kind == "repeat":
        orders = pictures.Crowd(why.sentence(row), row.count, row.antecedent_count)
        widgets.html(pictures.crowds([orders], is_baskets=True))
    elif view == "rule" and row.neighbor_antecedent_count:
        _witnesses(why, row)
    else:
        _counted(why, row)
    for sentence in sentences.weakenings(why.profile, row):
        widgets.text(sentence, muted=True)


def _neighbor(why: rr.Explanation, part: Part) -> None:
    """Who a neighbor is, and how they speak for the item."""
    ratings, row = why.profile.ratings, part.row
    portrait = Tastes.of(ratings).portrait(ratings.profile(part.subject))
    widgets.html(pictures.macros.person(portrait.name, portrait.summary))
    if row.kind == "vote":
        widgets.text(why.sentence(row))
    elif row.kind == "weighted":
        _witnessed_rules(why, part)
    else:
        _counted(why, row)
    if st.button("Meet this neighbor"):
        shell.go_to("neighbors", neighbor=part.subject)


def _witnessed_rules(why: rr.Explanation, part: Part) -> None:
    ratings = why.profile.ratings
    theirs = set(ratings.profile(part.subject).likes)
    rules = [row for row in why.rows if row.kind == "weighted" and row.antecedents <= theirs]
    words = ratings.words
    witnessed = counted(len(rules), "rule")
    widgets.text(
        f"{part.name} {words.one_liked} it, and these too. That makes them a witness of {witnessed}."
    )
    named = [item_id for row in rules[:_RULES_NAMED] for item_id in row.antecedents]
    widgets.html(fragments.item_chips(ratings, named))
    more = f"And {len(rules) - len(named):,} more. " if len(rules) > len(named) else ""
    widgets.text(
        f"{more}A rule’s witnesses are the neighbors who {words.liked} both of its {words.items}. "
        "They share what it adds equally.",
        muted=True,
    )


def _counted(why: rr.Explanation, row: Row) -> None:
    """A rule's people beside their whole group, or a group beside everyone."""
    ratings, people = why.profile.ratings, why.people(row)
    group = _group_name(ratings, row)
    whole_group = _crowd(ratings, row.consequent_count, row.people, group)
    if row.antecedents:
        holders = _holders(ratings, row) if row.scope == "everyone" else f"{group} {_holders(ratings, row)}"
        crowds = [_crowd(ratings, row.count, row.antecedent_count, holders), whole_group]
    elif row.scope == "everyone":
        crowds = [whole_group]
    else:
        crowds = [whole_group, _crowd(ratings, int(ratings.like_counts[why.item]), ratings.n_users, "in all")]
    _draw(ratings, crowds, people[people["has_antecedents"]])


def _witnesses(why: rr.Explanation, row: Row) -> None:
    """A weighted rule among the neighbors, where it must hold to fire, and among everyone."""
    ratings, people = why.profile.ratings, why.people(row)
    neighbors, _ = why.circle.neighbors
    is_near = people["user_id"].isin(ratings.user_ids[neighbors])
    holders = _holders(ratings, row)
    crowds = [
        _crowd(ratings, row.neighbor_count, row.neighbor_antecedent_count, f"among your neighbors {holders}"),
        _crowd(ratings, row.count, row.antecedent_count, f"in all {holders}"),
    ]
    widgets.text(
        "It fires because it holds among your neighbors. Its weight is learned from everyone.", muted=True
    )
    _draw(ratings, crowds, people[is_near & people["has_antecedents"]])


def _draw(ratings: rr.Ratings, crowds: list[pictures.Crowd], people: pd.DataFrame) -> None:
    """`people` are those of the first crowd. They name its figures, and make the download."""
    people = people.sort_values("likes_item", ascending=False, kind="stable")[["user_id", "likes_item"]]
    if len(people) <= pictures.MOST_FIGURES:
        crowds[0] = crowds[0]._replace(names=[user_name(user_id, ratings) for user_id in people["user_id"]])
    widgets.html(pictures.crowds(crowds, is_baskets=not ratings.has_users))
    downloads.table_menu("people", lambda: people, f"The {ratings.words.count_users(len(people))}")


def _group_name(ratings: rr.Ratings, row: Row) -> str:
    """Among whom a row was counted, as it follows "the 30 viewers"."""
    if row.scope == "neighbor":
        return f"most like {user_name(row.user_id, ratings)}"
    return "most like you" if row.scope == "own" else "in all"


def _holders(ratings: rr.Ratings, row: Row) -> str:
    return f"{ratings.words.who} {ratings.words.liked} {wording.left_side(ratings, row)}"


def _crowd(ratings: rr.Ratings, count: int, total: int, which: str) -> pictures.Crowd:
    liked = wording.liked_by(ratings.words, count)
    return pictures.Crowd(
        f"Of the {ratings.words.count_users(total)} {which}, {count:,} {liked} it.", count, total
    )
