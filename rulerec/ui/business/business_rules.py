"""The parts of the business rules page: the rules, their file, and their effect."""

from dataclasses import dataclass
from functools import partial

import streamlit as st

import rulerec as rr
from rulerec.models.business.effects import Effect
from rulerec.ui.app import jobs, privacy, settings
from rulerec.ui.app.visit import Visit
from rulerec.ui.business import business_editor, kept_rules
from rulerec.ui.business.business_editor import Draft
from rulerec.ui.common import widgets
from rulerec.viz.recommendations import comparison


@dataclass
class _Work:
    """What the visitor is in the middle of, for one data set."""

    draft: Draft | None = None
    problem: str = ""  # with the file that they just tried to load
    before_file: rr.BusinessRules | None = None  # the rules that a loaded file replaced
    after_file: rr.BusinessRules | None = None  # the file's: while they stand, loading can be undone


def rule_list(visit: Visit, rules: rr.BusinessRules) -> None:
    """The toolbar, the form while a rule is being written, and a card for each rule."""
    work = visit.remember("business_work", None, _Work)
    if work.draft and work.draft.editing and work.draft.editing not in rules.rules:
        work.draft = None
    if not rules and not work.draft:
        work.draft = Draft()
    _toolbar(visit, rules, work)
    if work.problem:
        widgets.notice(work.problem, "warning")
        work.problem = ""
    if work.draft:
        with st.container(border=True):
            if business_editor.draw(visit, rules, work.draft):
                work.draft = None
                st.rerun()
    for effect in visit.model.rule_effects(visit.profile, visit.n):
        _card(visit, effect, work)


def _toolbar(visit: Visit, rules: rr.BusinessRules, work: _Work) -> None:
    def add() -> None:
        work.draft = Draft()

    with st.container(horizontal=True):
        st.button("Add a rule", icon=":material/add:", on_click=add, disabled=bool(work.draft))
        with st.popover("Load file", icon=":material/upload:"):
            st.file_uploader(
                "A rules file (YAML), in place of your rules",
                ["yaml", "yml"],
                key="rules_file",
                max_upload_size=1,
                on_change=partial(_load, visit, work),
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
        is_as_loaded = rules == work.after_file
        if is_as_loaded and work.before_file and work.before_file != rules:
            st.button("Undo load", on_click=kept_rules.keep, args=(visit.dataset, work.before_file))


def _load(visit: Visit, work: _Work) -> None:
    file, before = st.session_state["rules_file"], visit.business_rules
    if file is None:
        return
    try:
        loaded = rr.BusinessRules.from_yaml(file.getvalue())
        kept_rules.keep(visit.dataset, loaded)
    except rr.RulerecError as error:
        work.problem = f"The file was not loaded. {error}"
    else:
        work.draft, work.before_file, work.after_file = None, before, loaded


def _card(visit: Visit, effect: Effect, work: _Work) -> None:
    """A rule, and what it does to this person's list."""
    rule = effect.rule

    def edit() -> None:
        work.draft = Draft.of(rule)

    def remove() -> None:
        # From the rules as they are now, since a quick hand may have removed another one meanwhile.
        others = tuple(other for other in visit.business_rules or () if other.name != rule.name)
        kept_rules.keep(visit.dataset, rr.BusinessRules(others))

    with st.container(border=True, gap="xsmall"):
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            widgets.subheading(rule.name, rule.describe(visit.ratings))
            st.button("Edit", key=widgets.key_for("edit_rule", rule.name), on_click=edit)
            st.button("Remove", key=widgets.key_for("remove_rule", rule.name), on_click=remove)
        if effect.changes_list:
            widgets.text(effect.sentence, small=True)
        else:
            widgets.notice(effect.sentence)


def preview(visit: Visit) -> None:
    """The person's list, and what the rules did to it."""
    change = visit.model.preview_rules(visit.profile, visit.n)
    about = str(change) if visit.business_rules else "Apply a rule to see the list change."
    widgets.subheading(f"The list for {visit.name}", about)
    if change.items.empty:
        widgets.text("Nothing is recommended here, with or without rules.")
        return
    if visit.offer.note:
        widgets.notice(settings.in_plain_words(visit.offer.note))
    widgets.html(comparison.moved(change))


def reach(visit: Visit, rules: rr.BusinessRules) -> None:
    """On request, how many users' lists each rule changes."""
    if not rules:
        return
    model, users = visit.model, visit.ratings.words.users
    signature = visit.dataset, model.settings, rules, visit.n, visit.repeats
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
