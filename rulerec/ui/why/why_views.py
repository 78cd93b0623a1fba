"""The views of the Why page."""

from functools import partial
from typing import Any

import streamlit as st

import rulerec as rr
from rulerec.core import wording
from rulerec.core.arrays import Id
from rulerec.explain.terms import Rule
from rulerec.explain.wording import group_name
from rulerec.ui.app import link, settings, shell
from rulerec.ui.app.visit import Visit, add_edits
from rulerec.ui.app.waiting import progress_bar
from rulerec.ui.common import clickable, downloads, widgets
from rulerec.ui.why import why_people
from rulerec.viz import fragments
from rulerec.viz import parts as splits
from rulerec.viz import why as pictures
from rulerec.viz.theme import BLUE

_PARTS_SHOWN = 9
_MOST_PARTS_SHOWN = 200
_MISSING_LIKES_SHOWN = 4
_SPLITS = {"item": splits.parts_by_item, "rule": splits.parts_by_rule, "neighbor": splits.parts_by_neighbor}


def heading(why: rr.Explanation, verdict: rr.WhyNot) -> None:
    """The question and its answer."""
    if verdict.cause == "listed":
        is_what_if = not _supposed(why).isdisjoint(why.named_likes)
        widgets.html(pictures.macros.question("Why", why, why.lead, why.detail, is_what_if))
    else:
        cause = settings.in_plain_words(verdict.reason)
        widgets.html(pictures.macros.question("Why not", why, cause, "", False))


def _supposed(why: rr.Explanation) -> set[Id]:
    """The items that a what-if rates in the name of a real user."""
    profile = why.profile
    return set() if profile.user is None else {profile.ratings.item_ids[item] for item in profile.by_hand}


def _is_papers_sum(why: rr.Explanation) -> bool:
    """Whether the score adds up the confidences of several neighborhoods."""
    return any(isinstance(term, Rule) and term.scope != "everyone" for term in why.rows)


def choose_view(why: rr.Explanation, verdict: rr.WhyNot) -> str:
    """Draw the choice among the views that have something to show, and return its key in the link."""
    kinds = {term.kind for term in why.rows}
    like = why.profile.ratings.words.like
    views = {"neighbor": "The sum"} if _is_papers_sum(why) else {}
    views["item"] = f"By {like}" if kinds & {"rule", "weighted"} else "In all"
    if "rule" in kinds:  # a weighted rule has one item on the left, so its split is that by like
        views["rule"] = "By rule"
    if kinds & {"weighted", "vote"}:
        views.setdefault("neighbor", "By neighbor")
    if verdict.cause == "listed":  # for any other item, what would help stands above the views
        views["change"] = "What would change it"

    # A link to a part that names no view means a like, as does one to a view of older links.
    asked = link.text("why_view")
    if (asked in ("flow", "rule") and asked not in views) or (not asked and link.text("part")):
        link.suppose("why_view", "item")
    return widgets.views("why_view", views)


def missing_likes(verdict: rr.WhyNot) -> None:
    """The likes that would help an item most. A click tries one as a what-if."""
    if not len(verdict.needs):
        return
    ratings = verdict.profile.ratings
    words = ratings.words
    needs = verdict.needs.head(_MISSING_LIKES_SHOWN)
    rows = [
        pictures.Choice(
            ratings.label(like), f"{both:,} of {fans:,}", {BLUE: both / fans}, {"like": str(like)}
        )
        for like, _, both, fans in needs.itertuples(index=False)
    ]

    def try_it(click: clickable.Click) -> None:
        add_edits((click["like"], ratings.scale[1]))

    with st.container(border=True, gap="xsmall"):
        holders = f"{words.users} {words.who} {words.liked} each"
        about = f"Of the {holders}, so many also {words.liked} this. Choose one to try it as a what-if."
        widgets.subheading(f"{words.likes.capitalize()} that would help most", about)
        clickable.show(pictures.choices(rows, "What would help most"), "missing_likes", try_it)


def parts(why: rr.Explanation, view: str, *, is_listed: bool) -> None:
    """The parts of the score as bars, and the people behind the chosen one."""
    split = _SPLITS[view](why)
    if view == "item":
        supposed = _supposed(why)
        split = [
            part._replace(name=f"What if: {part.name}") if part.subject in supposed else part
            for part in split
        ]
    by_key = {part.key: part for part in split}
    quoted = _quoted_part(why, split) if view == "item" and is_listed else None
    if quoted:
        by_key[quoted.key] = quoted
    chosen = by_key[link.choice("part", by_key, (quoted or split[0]).key)]
    most = _MOST_PARTS_SHOWN if link.flag("parts") else _PARTS_SHOWN

    def choose(click: clickable.Click) -> None:
        link.suppose("why_view", view)
        if "more" in click:
            link.put(parts=True)
        else:
            link.put(part=click.get("part"))

    if view == "neighbor" and _is_papers_sum(why):
        picture = pictures.written_sum(why, split, chosen, most)
        about = (
            "The paper’s method (Gedikli and Jannach, 2010) finds the best rule for it around you, and around "
            "each of your neighbors. It adds up their similarity × how often that rule holds. "
        ) + splits.popularity_and_rules(why)
    else:
        picture = pictures.part_bars(split, chosen, most)
        whole = "the score" if splits.is_split_of_score(why) else "all that counts for and against it"
        about = f"Shares of {whole}. Choose one to see who is behind it."

    widgets.text(about, muted=True)
    bars, people = st.columns([6, 5], gap="medium")
    with bars, st.container(gap="xsmall"):
        clickable.show(picture, "parts", choose)
        downloads.table_menu(f"by_{view}", getattr(why, f"by_{view}"), "All the parts")
    with people, st.container(border=True, gap="xsmall"):
        why_people.show(why, chosen, is_one_term=view != "item")


def _quoted_part(why: rr.Explanation, split: list[splits.Part]) -> splits.Part | None:
    """The part whose people the reason quotes, with the very counts of the quote."""
    quote = why.quote
    if quote is None:
        return None
    for part in split:
        is_same_group = not quote.antecedents and part.kind in (quote.kind, "vote")
        if is_same_group:
            return part._replace(row=quote)
        if part.subject in quote.antecedents:
            return part
    # Many likes carry the score together, so no one part has the people of the reason.
    name = wording.capitalized(
        f"the {why.profile.ratings.words.users} {group_name(why.profile.ratings, quote)}"
    )
    return splits.Part("people", name, name, "people", 0, quote)


def trend(model: Any, why: rr.Explanation) -> None:
    """Say so where an item's recent demand scales every rule that leads to it."""
    found = model.trend(why.item_id) if any(row.kind == "weighted" for row in why.rows) else None
    if found is None or round(found.factor, 2) == 1:
        return
    ratings = why.profile.ratings
    counted = "orders" if ratings.has_orders else ratings.words.likes
    recent = wording.percent(found.recent_count, found.recent_total)
    overall = wording.percent(found.overall_count, found.overall_total)
    widgets.text(
        f"Trend: {found.recent_count:,} of the {counted} of the last {found.days} days were for it. "
        f"That is {recent}, against {overall} over all time. "
        f"Its forecast makes each rule count {found.factor:.2f} times.",
        muted=True,
    )


def counterfactual(visit: Visit, model: rr.Recommender, why: rr.Explanation) -> None:
    """The likes that the item hangs on, with a button that takes them back."""
    words = visit.ratings.words
    label = f"Trying the model without some {words.likes}"
    with progress_bar(label, cancel=lambda: link.put(why_view=None)) as progress:
        search = partial(model.counterfactual, visit.profile, why.item_id, visit.n, progress=progress)
        found = visit.remember("counterfactual", (visit.signature, why.item), search)
    widgets.notice(str(found), "success" if found.remove else "info")
    if found.remove:
        moves = model.what_if(found.edited, visit.n, before=visit.profile).items
        arriving = moves.loc[moves["move"] == "new", "item_id"].tolist()
        chips = [fragments.item_chips(visit.ratings, found.remove, label="To take back")]
        if arriving:
            chips.append(fragments.item_chips(visit.ratings, arriving, "orange", "New on the list then"))
        widgets.html(*chips)
        runs = "once" if found.runs == 1 else f"{found.runs:,} times"
        widgets.text(f"Checked by running the model {runs}.", muted=True)
        if st.button("Take them back and see", type="primary"):
            add_edits(*((item_id, None) for item_id in found.remove))
            shell.go_to("recommendations")
