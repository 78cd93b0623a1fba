"""The parts of the business rules page: the rules, their file, and their effect."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

import rulerec as rr
from rulerec.models.business import effects
from rulerec.models.business.effects import Effect
from rulerec.models.business.matching import as_far_as_they_match
from rulerec.models.business.steering import Steering
from rulerec.ui.app import jobs, privacy, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.business import business_editor, kept_rules
from rulerec.ui.business.business_editor import DraftRule
from rulerec.ui.common import widgets
from rulerec.viz.recommendations import comparison


@dataclass
class _PageState:
    """What the visitor is in the middle of, for one data set."""

    draft: DraftRule | None = None
    problem: str = ""  # with the file that they just tried to load
    loaded: rr.BusinessRules | None = None  # while these stand, loading them can be undone
    replaced: rr.BusinessRules | None = None  # the rules that they replaced


def rule_list(visit: Visit) -> None:
    """The toolbar, the form while a rule is being written, and a card for each rule."""
    kept, state = visit.kept_rules, visit.remember("business_work", None, _PageState)
    rules = kept.written
    if state.draft and state.draft.editing and state.draft.editing not in rules.rules:
        state.draft = None
    if not rules and not state.draft:
        state.draft = DraftRule()
    _toolbar(visit, rules, state)
    if kept.origin:
        widgets.notice(kept.origin)
    if kept.others:
        st.button("Use those instead", on_click=_swap, args=(visit, state, kept.others))
    if state.problem:
        widgets.notice(state.problem, "warning")
        state.problem = ""
    if state.draft:
        with st.container(border=True):
            if business_editor.draw(visit, rules, state.draft):
                state.draft = None
                st.rerun()
    outcomes = {effect.rule.name: effect for effect in effects.on_list(visit.offer)}
    for rule in rules:
        _card(visit, rule, outcomes.get(rule.name), state)


def _toolbar(visit: Visit, rules: rr.BusinessRules, state: _PageState) -> None:
    def add() -> None:
        state.draft = DraftRule()

    with st.container(horizontal=True):
        st.button("Add a rule", icon=":material/add:", on_click=add, disabled=bool(state.draft))
        with st.popover("Load file", icon=":material/upload:"):
            st.file_uploader(
                "A rules file (YAML), in place of your rules",
                ["yaml", "yml"],
                key="rules_file",
                max_upload_size=1,
                on_change=partial(_load, visit, state),
                **privacy.protect_uploads(),
            )
        st.download_button(
            "Save file",
            rules.to_yaml,
            "business_rules.yaml",
            icon=":material/download:",
            on_click="ignore",
            disabled=not rules,
        )
        if rules == state.loaded and state.replaced and state.replaced != rules:
            st.button("Undo load", on_click=kept_rules.store, args=(visit.dataset, state.replaced))


def _load(visit: Visit, state: _PageState) -> None:
    file = st.session_state["rules_file"]
    if file is None:
        return
    try:
        loaded = rr.BusinessRules.from_yaml(file.getvalue())
        # Rules for an earlier export are loaded and marked. A file of which nothing applies is for other data.
        if not as_far_as_they_match(loaded, visit.ratings)[0]:
            Steering.bind(loaded, visit.ratings)
    except rr.RulerecError as error:
        state.problem = f"The file was not loaded. {error}"
    else:
        _swap(visit, state, loaded)


def _swap(visit: Visit, state: _PageState, rules: rr.BusinessRules) -> None:
    state.draft, state.replaced, state.loaded = None, visit.kept_rules.written, rules
    kept_rules.store(visit.dataset, rules)


def _card(visit: Visit, rule: rr.BusinessRule, effect: Effect | None, state: _PageState) -> None:
    """A rule, and what it does to this person's list. One that does not apply to the data has no `effect`."""

    def edit() -> None:
        state.draft = DraftRule.of(rule)

    def remove() -> None:
        # From the rules as they are now, since a quick hand may have removed another one meanwhile.
        others = tuple(other for other in visit.kept_rules.written if other.name != rule.name)
        kept_rules.store(visit.dataset, rr.BusinessRules(others))

    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            widgets.subheading(rule.name, rule.describe(visit.ratings))
            st.button("Edit", key=widgets.key_for("edit_rule", rule.name), on_click=edit)
            st.button("Remove", key=widgets.key_for("remove_rule", rule.name), on_click=remove)
        if problem := visit.kept_rules.problems.get(rule.name):
            widgets.notice(problem, "warning")
        if effect and effect.changes_list:
            widgets.text(effect.sentence, small=True)
        elif effect:
            widgets.notice(effect.sentence)


def preview(visit: Visit) -> None:
    """The person's list, and what the rules did to it."""
    change = visit.offer.change_from(visit.offer.under(Steering()))
    about = str(change) if visit.business_rules else "Apply a rule to see the list change."
    widgets.subheading(f"The list for {visit.name}", about)
    if change.items.empty:
        widgets.text("Nothing is recommended here, with or without rules.")
        return
    if visit.offer.note:
        widgets.notice(settings.in_plain_words(visit.offer.note))
    widgets.html(comparison.moved(change))


def reach(visit: Visit) -> None:
    """On request, how many users' lists each rule changes."""
    if not visit.business_rules:
        return
    model, users = visit.model, visit.ratings.words.users
    signature = visit.dataset, visit.model_signature
    widgets.subheading(f"Across all {users}")
    label = "Count the lists that change"
    if not jobs.started("reach", signature) and st.button(label, icon=":material/groups:"):
        count = partial(model.rule_reach, visit.n, n_jobs=1)  # one thread, so that others' clicks keep a core
        jobs.start("reach", signature, partial(jobs.compute, count, model.ratings))
        st.rerun()
    counted = jobs.result("reach", signature, "Comparing everyone’s lists")
    if counted:
        widgets.text(f"{counted} The table counts each rule on its own.")
        names = {"name": "Rule", "applies": "Applies to", "touched": "Lists changed"}
        widgets.table(counted.rules.rename(columns=names), f"How many {users} each rule touches")
