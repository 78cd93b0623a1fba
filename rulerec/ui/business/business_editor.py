"""The form in which one business rule is written."""

from dataclasses import dataclass, field
from itertools import count
from typing import Any

import streamlit as st

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.ranking import top_positive
from rulerec.data.ids import id_text, in_order
from rulerec.models.business.rules import LONGEST_NAME
from rulerec.ui.app.visit import Visit
from rulerec.ui.business import kept_rules
from rulerec.ui.common import clickable, pickers, widgets
from rulerec.viz import fragments

_ACTIONS = {
    "suggest": ("Suggest", "Put an item on the list, however it scores."),
    "boost": ("Boost", "Multiply the scores of some items. A factor below 1 lowers them."),
    "block": ("Block", "Keep some items off the list."),
    "only": ("Only", "Keep everything else off the list."),
}
_SUGGESTED = 3
_VALUES_LISTED = 1000  # a browser stalls on more; any other value can be typed


@dataclass
class DraftRule:
    """The rule in the form. Its serial gives each draft fresh widgets."""

    editing: rr.BusinessRule | None = None
    items: list[str] = field(default_factory=list)
    if_likes: list[str] = field(default_factory=list)
    serial: int = field(default_factory=count().__next__)

    @classmethod
    def of(cls, rule: rr.BusinessRule) -> "DraftRule":
        """A draft that changes this rule."""
        return cls(rule, list(map(str, rule.items)), list(map(str, rule.if_likes)))

    def key(self, name: str) -> str:
        """The key of one of its widgets."""
        return f"rule_{name}_{self.serial}"


def draw(visit: Visit, rules: rr.BusinessRules, draft: DraftRule) -> bool:
    """Draw the form. Returns whether the visitor is done with it: the rule is kept, or they cancelled."""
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
    subject = _subject(visit, draft, action)
    _condition(visit, draft)
    with st.container(horizontal=True):
        name = _name(rules, draft)
        strength = _strength(draft, action)
    problem = st.container()  # above the buttons, since below them may be off the screen
    # The buttons have no callbacks, which would miss a value that was typed just before the click.
    with st.container(horizontal=True):
        is_ready = bool(subject.get("items") or subject.get("values"))
        applied = st.button("Apply", type="primary", disabled=not is_ready)
        cancelled = bool(rules) and st.button("Cancel")
    if not applied:
        return cancelled
    try:
        rule = rr.BusinessRule(name, action, if_likes=tuple(draft.if_likes), **subject, **strength)
        kept_rules.keep(visit.dataset, rules.replace(old.name, rule) if old else rules.add(rule))
    except rr.RulerecError as error:
        with problem:
            widgets.notice(str(error), "warning")
        return False
    return True


def _condition(visit: Visit, draft: DraftRule) -> None:
    words = visit.ratings.words
    title = f"Only for {words.users} {words.who} {words.liked}…"
    with st.expander(title, expanded=bool(draft.editing and draft.editing.if_likes), type="compact"):
        _items(visit, draft.if_likes, draft.key("if_likes"), "All of these", visit.profile.likes[:_SUGGESTED])


def _name(rules: rr.BusinessRules, draft: DraftRule) -> str:
    taken = {rule.name for rule in rules}
    free = next(f"Rule {number}" for number in count(1) if f"Rule {number}" not in taken)
    given = draft.editing.name if draft.editing else ""
    return st.text_input("Name", given, LONGEST_NAME, draft.key("name"), placeholder=free).strip() or free


def _strength(draft: DraftRule, action: str) -> dict[str, Any]:
    """The rank or the factor. The rule judges it, since a box with bounds would silently keep its last value."""
    old = draft.editing
    if action == "suggest":
        rank = old.rank if old and old.rank else 1
        return {"rank": st.number_input("At this rank or better", value=rank, key=draft.key("rank"))}
    if action == "boost":
        factor = old.factor if old and old.factor else 1.5
        typed = st.number_input("Factor", value=factor, step=0.25, format="%g", key=draft.key("factor"))
        return {"factor": typed}
    return {}


def _subject(visit: Visit, draft: DraftRule, action: str) -> dict[str, Any]:
    """The items that the rule is about, by name or by an attribute."""
    attribute = None if action == "suggest" else _attribute(visit.ratings, draft)
    if attribute is not None:
        return {"attribute": attribute, "values": _values(visit.ratings, draft, attribute)}
    listed = [] if action == "suggest" else visit.offer.item_ids[:_SUGGESTED]
    _items(visit, draft.items, draft.key("items"), "Find an item", listed)
    return {"items": draft.items}


def _attribute(ratings: rr.Ratings, draft: DraftRule) -> str | None:
    choices = [None, *ratings.attributes]
    if len(choices) == 1:
        return None
    given = draft.editing.attribute if draft.editing else None
    place = st.selectbox(
        "Which items",
        range(len(choices)),
        choices.index(given) if given in choices else 0,
        lambda place: f"By {choices[place]}" if place else "Items that I pick",
        key=draft.key("attribute"),
    )
    return choices[place]


def _values(ratings: rr.Ratings, draft: DraftRule, attribute: str) -> list[Any]:
    old = draft.editing
    kinds = ratings.attribute_values(attribute)
    commonest = kinds.names[top_positive(kinds.table.sum(axis=0).astype(float), _VALUES_LISTED)]
    given = list(old.values) if old and old.attribute == attribute else []
    is_long = len(kinds.names) > _VALUES_LISTED
    long_hint = f"Choose from the {_VALUES_LISTED:,} commonest, or type any"
    return st.multiselect(
        "With any of these values",
        list(dict.fromkeys([*in_order(commonest), *given])),
        given,
        key=draft.key(f"values_{attribute}"),
        placeholder=long_hint if is_long else "Choose values",
        accept_new_options=is_long,
    )


def _items(visit: Visit, chosen: list[str], key: str, label: str, suggestions: list[Id]) -> None:
    """A search box that adds to `chosen`, and the items in it."""

    def pick(item_id: Id) -> None:
        if id_text(item_id) not in chosen:
            chosen.append(id_text(item_id))

    def drop(click: clickable.Click) -> None:
        if click["drop"] in chosen:  # not after the first click of a double click
            chosen.remove(click["drop"])

    ratings = visit.ratings
    pickers.item_picker(ratings, key, label, pick, suggestions=suggestions or None)
    named = [
        (item_id, ratings.label(item_id) if ratings.has_item(item_id) else item_id) for item_id in chosen
    ]
    if named:
        clickable.show(fragments.macros.picks(named, []), f"{key}_chosen", drop)
