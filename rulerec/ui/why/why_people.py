"""The people behind one part of a score."""

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.wording import counted, percent
from rulerec.data.taste import Tastes, user_name
from rulerec.explain import sentences, wording
from rulerec.explain.reasons import LEAST_SHARE
from rulerec.explain.terms import CountedRule, Repeat, Rule, WeightedRule
from rulerec.ui.app import shell
from rulerec.ui.common import downloads, widgets
from rulerec.ui.rules import rule_sets
from rulerec.viz import fragments
from rulerec.viz import why as pictures
from rulerec.viz.parts import Part, whole
from rulerec.viz.theme import BLUE, RED

_LIKES_NAMED = 6


def show(why: rr.Explanation, part: Part, *, is_one_term: bool) -> None:
    """Draw those whom a part's counts are about, beside those whom they are compared with.

    With `is_one_term`, the counts are those of a term of the score, and were not taken anew among everyone.
    """
    ratings, term = why.profile.ratings, part.row
    is_person = part.kind == "neighbor"
    if is_person:
        portrait = Tastes.of(ratings).portrait(ratings.profile(part.subject))
        widgets.html(pictures.macros.person(portrait.name, portrait.summary))
    else:
        widgets.html(pictures.macros.part_heading(part.name, part.subject))

    match term:
        case WeightedRule() if is_person:
            _rules_of_neighbor(why, part)
        case WeightedRule():
            _weighted(why, term)
        case Rule():
            if is_one_term and term.scope != "everyone":
                widgets.text(_term_of_sum(term))
            _crowds(why, term)
            if part.kind == "people":
                cause = f"none both gives {percent(LEAST_SHARE)} of the score and beats chance"
                widgets.text(f"No {ratings.words.like} is named as the cause: {cause}.")
        case Repeat():
            orders = pictures.Crowd(why.sentence(term), term.count, term.orders)
            widgets.html(pictures.crowds([orders], is_baskets=True))
        case _:
            widgets.text(why.sentence(term))

    with st.container(horizontal=True, gap="xsmall"):
        if is_person and st.button("Meet this neighbor"):
            shell.go_to("neighbors", neighbor=part.subject)
        if is_one_term and isinstance(term, Rule) and (term.antecedents or term.scope != "everyone"):
            if term.antecedents and st.button("See the rule"):
                rule_sets.go_to_rule(term, why.item_id)
            if st.button("See its path"):
                shell.go_to("efig", item=why.item_id, owner=rule_sets.owner_of(term), node=None)
        if isinstance(term, CountedRule) and not (is_person and isinstance(term, WeightedRule)):
            _offer_people(why, term)


def _term_of_sum(term: Rule) -> str:
    """The two factors of a term of the paper's sum, in words."""
    weight = (
        "Your own neighborhood counts in full" if term.scope == "own" else "That is their similarity to you"
    )
    confidence = "how often the best rule there holds" if term.antecedents else "how common it is there"
    return f"{pictures.product(term)}. {weight}, times {confidence}."


def _weighted(why: rr.Explanation, term: WeightedRule) -> None:
    """A rule of Personal rules: its counts among everyone, its two parts, and whatever is unexpected about it."""
    words, total = why.profile.ratings.words, whole(why)
    if surprise := sentences.unexpected_sign(words, term):
        widgets.notice(surprise)
    _crowds(why, term)
    if term.neighbor_antecedent_count:
        learned = term.contribution - term.from_neighbors
        neighbors = f"{words.count_users(len(why.neighbors.users))} most {wording.like_you(words)}"
        support = (
            f"{term.neighbor_count:,} of the {neighbors} {wording.liked_by(words, term.neighbor_count)} both."
        )
        weight = "It says what this rule adds to all the others."
        rows = [
            (percent(learned, total), RED if learned < 0 else BLUE, "A weight learned from everyone", weight),
            (percent(term.from_neighbors, total), pictures.SUPPORT, "Support among your neighbors", support),
        ]
        widgets.html(pictures.macros.two_parts(rows))
    if discounts := sentences.discounts(why.profile, term):
        widgets.text(" ".join(discounts), muted=True)


def _rules_of_neighbor(why: rr.Explanation, part: Part) -> None:
    ratings = why.profile.ratings
    words = ratings.words
    theirs = set(ratings.profile(part.subject).likes)
    rules = [term for term in why.rows if isinstance(term, WeightedRule) and term.antecedents <= theirs]
    widgets.text(
        f"{part.name} {words.one_liked} it, and these too, and so bears out {counted(len(rules), 'rule')}."
    )
    named = [item_id for rule in rules[:_LIKES_NAMED] for item_id in rule.antecedents]
    widgets.html(fragments.item_chips(ratings, named))
    more = f"And {len(rules) - len(named):,} more. " if len(rules) > len(named) else ""
    sharing = f"The neighbors {words.who} {words.liked} both {words.items} of a rule share what it adds."
    widgets.text(more + sharing, muted=True)


def _crowds(why: rr.Explanation, term: CountedRule) -> None:
    """A rule's people beside their whole group, or a group beside everyone."""
    ratings = why.profile.ratings
    words = ratings.words

    def crowd(count: int, total: int, which: str) -> pictures.Crowd:
        who = f"Of the {words.count_users(total)} {which}, {count:,} {wording.liked_by(words, count)} it."
        return pictures.Crowd(who, count, total)

    group = wording.group_name(ratings, term)
    crowds = [crowd(term.consequent_count, term.people, group)]
    if term.antecedents:
        holders = f"{words.who} {words.liked} {wording.left_side(ratings, term)}"
        which = holders if term.scope == "everyone" else f"there {holders}"
        crowds.insert(0, crowd(term.count, term.antecedent_count, which))
    elif term.scope != "everyone":
        crowds.append(crowd(int(ratings.like_counts[why.item]), ratings.n_users, "in the data"))

    if crowds[0].total <= pictures.MOST_FIGURES:
        names = [user_name(user_id, ratings) for user_id in _people(why, term)["user_id"]]
        crowds[0] = crowds[0]._replace(names=names)
    widgets.html(pictures.crowds(crowds, is_baskets=not ratings.has_users))
    if term.scope == "everyone" and len(term.antecedents) == 1:
        widgets.text(sentences.against_chance(ratings, term, why.item), muted=True)


def _people(why: rr.Explanation, term: CountedRule) -> pd.DataFrame:
    """Those who have a rule's left side, and first those who like the item."""
    people = why.people(term)
    holders = people.loc[people["has_antecedents"], ["user_id", "likes_item"]]
    return holders.sort_values("likes_item", ascending=False, kind="stable")


def _offer_people(why: rr.Explanation, term: CountedRule) -> None:
    label = f"The {why.profile.ratings.words.count_users(term.antecedent_count)}"
    downloads.table_menu("people", lambda: _people(why, term), label)
