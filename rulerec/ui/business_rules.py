"""The parts of the business rules page: the rules, their editor, their file, and their effect."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from typing import Any

import pandas as pd
import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.ids import id_text
from rulerec.models.business import FACTORS, LAST_RANK, LONGEST_NAME
from rulerec.models.steering import Steering, attribute_values, attributes
from rulerec.ui import jobs, pickers, widgets
from rulerec.ui.visit import Visit

_ACTIONS = {
    "suggest": ("Suggest", "Put an item on the list, however it scores."),
    "boost": ("Boost", "Multiply the scores of some items. A factor below 1 lowers them."),
    "block": ("Block", "Keep some items off the list."),
    "only": ("Only", "Keep everything else off the list."),
}
_MOVES = {"new": "New", "gone": "Gone", "up": "▲ Up", "down": "▼ Down", "same": ""}
_WIDTHS = {"Rank": 50, "Item": 230, "Was": 45, "Move": 70}
_SUGGESTED = 3
_VALUES_LISTED = 1000  # a browser stalls on more; any other value can be typed
_ITEMS_LISTED = 20

_serials = count()


@dataclass
class _Draft:
    """The rule in the editor. Its serial gives each draft fresh widgets."""

    editing: rr.BusinessRule | None = None
    items: list[str] = field(default_factory=list)
    if_likes: list[str] = field(default_factory=list)
    serial: int = field(default_factory=lambda: next(_serials))

    def key(self, name: str) -> str:
        return f"rule_{name}_{self.serial}"


@dataclass
class _Desk:
    """What the visitor has in hand for one data set."""

    draft: _Draft | None = None
    problem: str = ""
    before_file: rr.BusinessRules | None = None  # the rules that a loaded file replaced


def rule_list(visit: Visit, rules: rr.BusinessRules) -> None:
    desk = visit.remember("business_desk", None, _Desk)
    with st.container(horizontal=True):
        st.button(
            "Add a rule",
            icon=":material/add:",
            on_click=_open,
            args=(desk, None),
            disabled=not rules or bool(desk.draft),
        )
        with st.popover("Load file", icon=":material/upload:"):
            about = "A rules file (YAML), in place of your rules"
            st.file_uploader(
                about,
                ["yaml", "yml"],
                key="rules_file",
                max_upload_size=1,
                on_change=_load,
                args=(visit, desk),
            )
        st.download_button(
            "Save file",
            rules.to_yaml,
            "business_rules.yaml",
            icon=":material/download:",
            on_click="ignore",
            disabled=not rules,
        )
        if desk.before_file:
            st.button("Undo load", on_click=_adopt, args=(visit, desk, lambda: desk.before_file))
    _tell_problem(desk)
    if not rules and not desk.draft:
        _open(desk, None)
    if desk.draft:
        with st.container(border=True):
            _editor(visit, rules, desk, desk.draft)
    for place, rule in enumerate(rules):
        with st.container(border=True, horizontal=True, wrap=False, vertical_alignment="center"):
            with st.container(gap=None):
                widgets.subheading(rule.name, rule.describe(visit.ratings))
            st.button("Edit", key=f"edit_rule_{place}", on_click=_open, args=(desk, rule))
            remove = visit, desk, partial(rules.without, rule.name)
            st.button("Remove", key=f"remove_rule_{place}", on_click=_adopt, args=remove)


def _tell_problem(desk: _Desk) -> None:
    if desk.problem:
        widgets.notice(desk.problem, "warning")
        desk.problem = ""


def _open(desk: _Desk, rule: rr.BusinessRule | None) -> None:
    desk.draft = _Draft(rule, list(rule.items), list(rule.if_likes)) if rule else _Draft()


def _adopt(visit: Visit, desk: _Desk, make: Callable[[], Any]) -> None:
    """Only rules that fit the data are kept, so that no other page meets one that does not."""
    try:
        rules = make()
        Steering.bind(rules, visit.ratings)
    except rr.RulerecError as error:
        desk.problem = str(error)
        return
    visit.set_business_rules(rules)
    desk.before_file = None
    if desk.draft and desk.draft.editing and desk.draft.editing not in rules.rules:
        desk.draft = None


def _load(visit: Visit, desk: _Desk) -> None:
    file, before = st.session_state["rules_file"], visit.business_rules
    if file is None:
        return
    _adopt(visit, desk, lambda: rr.BusinessRules.from_yaml(file.getvalue()))
    if desk.problem:
        desk.problem = f"The file was not loaded. {desk.problem}"
    else:
        desk.draft, desk.before_file = None, before


def _editor(visit: Visit, rules: rr.BusinessRules, desk: _Desk, draft: _Draft) -> None:
    old = draft.editing
    action = st.segmented_control(
        "What the rule does",
        _ACTIONS,
        default=old.action if old else "suggest",
        format_func=lambda action: _ACTIONS[action][0],
        required=True,
        key=draft.key("action"),
    )
    widgets.text(_ACTIONS[action][1], muted=True)
    parts = _subject(visit, draft, action)
    likes = visit.profile.likes[:_SUGGESTED]
    with st.expander("Only for users who like…", expanded=bool(old and old.if_likes), type="compact"):
        _items(visit, draft.if_likes, draft.key("if_likes"), "They must like all of these", likes)
    with st.container(horizontal=True):
        taken = {rule.name for rule in rules}
        free = next(f"Rule {n}" for n in count(1) if f"Rule {n}" not in taken)
        name = st.text_input(
            "Name", old.name if old else "", LONGEST_NAME, draft.key("name"), placeholder=free
        )
        if action == "suggest":
            rank = old.rank if old and old.rank else 1
            parts["rank"] = st.number_input(
                "At this rank or better", 1, LAST_RANK, rank, key=draft.key("rank")
            )
        elif action == "boost":
            factor = old.factor if old and old.factor else 1.5
            parts["factor"] = st.number_input("Factor", *FACTORS, factor, 0.25, key=draft.key("factor"))

    def with_draft() -> rr.BusinessRules:
        rule = rr.BusinessRule(name.strip() or free, action, if_likes=tuple(draft.if_likes), **parts)
        return rules.replace(old.name, rule) if old else rules.add(rule)

    with st.container(horizontal=True):
        ready = bool(parts.get("items") or parts.get("values"))
        # Not a callback, which would miss a name that was typed just before the click.
        if st.button("Apply", type="primary", disabled=not ready):
            _adopt(visit, desk, with_draft)
            if not desk.problem:
                desk.draft = None
                st.rerun()
        if rules:
            st.button("Cancel", on_click=setattr, args=(desk, "draft", None))
    _tell_problem(desk)


def _subject(visit: Visit, draft: _Draft, action: str) -> dict[str, Any]:
    """The items that the rule is about, by name or by an attribute."""
    ratings, old = visit.ratings, draft.editing
    choices = [None, *attributes(ratings)]
    attribute = None
    if action != "suggest" and len(choices) > 1:
        chosen = st.selectbox(
            "Which items",
            range(len(choices)),
            choices.index(old.attribute if old else None),
            lambda place: f"By {choices[place]}" if place else "Items that I pick",
            key=draft.key("attribute"),
        )
        attribute = choices[chosen]
    if attribute is None:
        listed = ratings.item_ids[visit.model.top(visit.profile, _SUGGESTED)[0]].tolist()
        _items(visit, draft.items, draft.key("items"), "Find an item", [] if action == "suggest" else listed)
        return {"items": draft.items}
    holders = attribute_values(ratings, attribute)
    commonest = set(sorted(holders, key=lambda value: -len(holders[value]))[:_VALUES_LISTED])
    given = list(old.values) if old and old.attribute == attribute else []
    long = len(holders) > _VALUES_LISTED
    values = st.multiselect(
        "With any of these values",
        [value for value in holders if value in commonest or value in given],
        given,
        key=draft.key(f"values_{attribute}"),
        placeholder=f"Choose from the {_VALUES_LISTED:,} commonest, or type any" if long else "Choose values",
        accept_new_options=long,
    )
    return {"attribute": attribute, "values": values}


def _items(visit: Visit, chosen: list[str], key: str, label: str, suggestions: list[Id]) -> None:
    def pick(item_id: Id) -> None:
        if id_text(item_id) not in chosen:
            chosen.append(id_text(item_id))

    pickers.item_search(visit.ratings, key, label, "Pick", pick, suggestions=[] if chosen else suggestions)
    for item_id in chosen[-_ITEMS_LISTED:]:
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            widgets.chips([visit.ratings.label(item_id)])
            st.button(
                "Drop", key=f"{key}_drop_{item_id}", on_click=chosen.remove, args=(item_id,), size="small"
            )
    if len(chosen) > _ITEMS_LISTED:
        widgets.text(
            f"And {len(chosen) - _ITEMS_LISTED:,} more, which are easier to edit in the file.", muted=True
        )


def preview(visit: Visit) -> None:
    change = visit.model.preview_rules(visit.profile, visit.n)
    about = str(change) if visit.business_rules else "Apply a rule to see the list change."
    widgets.subheading(f"The list for {visit.name}", about)
    items = change.items
    if items.empty:
        widgets.text("Nothing is recommended here, with or without rules.")
        return
    columns = {"Rank": items["rank_after"], "Item": items["title"]}
    if visit.business_rules:
        columns |= {"Was": items["rank_before"], "Move": items["move"].map(_MOVES)}
    config = {name: st.column_config.Column(width=width) for name, width in _WIDTHS.items()}
    config["Rank"]["pinned"] = True  # or it would share the spare width with the titles
    alt = "The list, with and without the rules"
    widgets.table(pd.DataFrame(columns), alt, rows=20, column_config=config)


def reach(visit: Visit, rules: rr.BusinessRules) -> None:
    if not rules:
        return
    model, n = visit.model, visit.n
    signature = visit.dataset, repr(model), rules, n
    widgets.subheading("Across all users")
    # The job holds one thread, so that other visitors' clicks keep a core.
    if not jobs.started("reach", signature) and st.button(
        "Count the users touched", icon=":material/groups:"
    ):
        jobs.start(
            "reach", signature, partial(jobs.compute, partial(model.rule_reach, n, n_jobs=1), model.ratings)
        )
        st.rerun()
    if counted := jobs.result("reach", signature, "Comparing everyone’s lists"):
        widgets.text(f"{counted} The table counts each rule on its own.")
        names = {"name": "Rule", "applies": "Applies to", "touched": "Lists changed"}
        widgets.table(counted.rules.rename(columns=names), "How many users each rule touches")
