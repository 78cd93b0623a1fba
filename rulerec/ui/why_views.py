"""The views of the Why page."""

from functools import partial

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import user_name
from rulerec.explain import wording
from rulerec.explain.evidence import Row
from rulerec.learn.glossary import help_text
from rulerec.ui import link, shell, widgets
from rulerec.ui.visit import Visit, add_edits
from rulerec.ui.waiting import progress_bar
from rulerec.viz import why as pictures

_NAMES_SHOWN = 40


def parts(why: rr.Explanation, view: str) -> None:
    """Bars of the largest parts, a table of all of them, and the people behind the chosen one."""
    frame = {"item": why.by_item, "rule": why.by_rule, "neighbor": why.by_neighbor}[view]()
    name = "rule" if view == "rule" else "source"
    widgets.html(pictures.share_bars(frame, name))
    rows = (
        frame["row"].tolist()
        if "row" in frame
        else [
            _largest_row(why, *key)
            for key in zip(frame["kind"], frame["item_id"], frame["source"], strict=True)
        ]
    )
    # A base rate is counted over the whole group, whichever rule it came with.
    whole_group = [view == "item" and kind == "popular" for kind in frame.get("kind", rows)]
    shown = pd.DataFrame({name: frame[name], "contribution": frame["contribution"]})
    shown["people"] = [_counts(why.rows[row], whole) for row, whole in zip(rows, whole_group, strict=True)]
    for column in {"item": [], "rule": ["terms"], "neighbor": ["similarity", "rule"]}[view]:
        shown[column] = frame[column]
    config = {
        "source": st.column_config.TextColumn(
            "Whose say" if view == "neighbor" else "Owed to", width=150 if view == "neighbor" else 270
        ),
        "rule": st.column_config.TextColumn("If they like", width=150 if view == "neighbor" else 270),
        "contribution": st.column_config.NumberColumn("Adds", format="%.4f", help=help_text("contribution")),
        "people": st.column_config.TextColumn("People", help="The counts of this part’s largest term."),
        "terms": st.column_config.NumberColumn(
            "Rule sets", help="In how many rule sets this is the best rule."
        ),
        "similarity": st.column_config.NumberColumn(
            "Similarity", format="%.2f", help=help_text("similarity")
        ),
    }
    listing, behind = st.columns([3, 2])
    with listing:
        key = f"why_{view}_{why.item}_{why.score}"
        picked = widgets.picked_row(
            shown, f"Every part of the score, by {view}", key, rows=6, column_config=config
        )
        total = f"{wording.counted(len(frame), 'part')}, adding up to {frame['contribution'].sum():.4f}."
        widgets.text(f"{total} Choose one to see its people.", muted=True)
    with behind:
        people(why, rows[picked], whole_group[picked])


def _counts(row: Row, whole_group: bool) -> str:
    if whole_group:
        return f"{row.consequent_count:,} of {row.people:,}"
    return f"{row.count:,} of {row.antecedent_count:,}" if row.antecedent_count else ""


def _largest_row(why: rr.Explanation, kind: str, item_id: Id, source: str) -> int:
    """The evidence row that gives most to one part of the view by liked item."""
    rows, ratings = why.rows, why.profile.ratings
    if kind == "item":
        having = (
            place for place, row in enumerate(rows) if item_id in row.antecedents and row.kind != "business"
        )
        return max(having, key=lambda place: abs(rows[place].contribution - rows[place].base))
    if kind == "popular":
        return max(range(len(rows)), key=lambda place: (rows[place].scope == "own", rows[place].base))
    named = (place for place, row in enumerate(rows) if wording.rule_name(ratings, row) == source)
    return next(named)


def people(why: rr.Explanation, row: int, whole_group: bool) -> None:
    term, ratings = why.rows[row], why.profile.ratings
    if term.kind == "business":
        widgets.text("This rule was added by hand. No people are behind it.")
        return
    everyone = why.people(row)
    holders = everyone if whole_group else everyone[everyone["has_antecedents"]]
    among = {
        "own": "your closest matches",
        "neighbor": f"the people most like {user_name(term.user_id)}",
        "everyone": "all users",
    }
    if term.kind == "vote":
        widgets.text(f"{user_name(term.user_id)} rated it {term.weight:g}.")
        return
    who = (
        f"who {term.relation} {ratings.join_labels(term.antecedents, ' and ')}"
        if term.antecedents and not whole_group
        else ""
    )
    widgets.subheading(
        f"The {wording.people(len(holders))} behind it",
        f"Among {among[term.scope]} {who}".strip(),
    )
    for label, tone, users in [
        ("Like it", "orange", holders["likes_item"]),
        ("Do not, or have not rated it", "gray", ~holders["likes_item"]),
    ]:
        if len(ids := holders.loc[users, "user_id"].tolist()):
            more = [f"and {len(ids) - _NAMES_SHOWN:,} more"] if len(ids) > _NAMES_SHOWN else []
            widgets.chips([*map(str, ids[:_NAMES_SHOWN]), *more], tone, f"{label} ({len(ids):,})")
    if len(holders) > _NAMES_SHOWN:
        widgets.download_table("people", lambda: everyone, "Download them all")


def flow(why: rr.Explanation) -> None:
    widgets.chart(
        pictures.flow(why), "The flow from likes through rules to the item; the other views list its numbers"
    )
    gray = " Gray is owed to its popularity." if any(row.base for row in why.rows) else ""
    red = " Red counts against it." if (why.evidence[["contribution", "uplift"]] < 0).any(axis=None) else ""
    widgets.text(f"From what you liked, through the rules, to the item.{gray}{red}", muted=True)


def counterfactual(visit: Visit, why: rr.Explanation) -> None:
    with progress_bar("Trying the model without some likes", lambda: link.put(why_view=None)) as progress:
        search = partial(visit.model.counterfactual, visit.profile, why.item_id, visit.n, progress=progress)
        found = visit.remember("counterfactual", (visit.signature, why.item), search)
    widgets.notice(str(found), "success" if found.remove else "info")
    if found.remove:
        widgets.chips([visit.ratings.label(item_id) for item_id in found.remove], label="Likes to take back")
        widgets.text(f"Checked by running the model {wording.counted(found.runs, 'time')}.", muted=True)
        if st.button("Take them back and see", type="primary"):
            add_edits(*((item_id, None) for item_id in found.remove))
            shell.go_to("recommendations")
