"""The threshold, on the page: a row of choices, each with the number of rules that it would give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, NoReturn

import streamlit as st

import rulerec as rr
from rulerec.core.wording import counted
from rulerec.discover import thresholds
from rulerec.mining.policies import Policy
from rulerec.mining.rule_set import Transactions
from rulerec.models import capabilities
from rulerec.ui.app import link, settings, shell
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import clickable, widgets
from rulerec.ui.rules import rule_sets, rule_source
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.ui.rules.rule_source import Source
from rulerec.viz.rules.rows import macros

_NEIGHBOR_COUNTS = (5, 10, 20)
_ENOUGH_RULES = 50


class _Choice(NamedTuple):
    text: str
    note: str
    click: clickable.Click
    is_current: bool


def draw(visit: Visit, chosen: Chosen, source: Source | None) -> None:
    """The row of choices. `source` is None where the threshold gives too many rules."""
    by_order = rule_source.counts_orders(visit, chosen)
    on_click = partial(_follow, visit, chosen, by_order)
    if capabilities.has_weights(chosen.model):
        assert source is not None
        clickable.show(macros.choices(_weighted_choices(visit, chosen, source)), "threshold", on_click)
        return

    groups = {"Least support": _share_choices(visit, chosen, source)}
    if rule_source.can_count_orders(visit, chosen):
        groups["Count"] = [
            _Choice("Orders", "", {"together": "order"}, by_order),
            _Choice(visit.ratings.words.users.capitalize(), "", {"together": "user"}, not by_order),
        ]
    with st.container(horizontal=True, vertical_alignment="center"):
        clickable.show(macros.choices(groups), "threshold", on_click)
        _typed_share(visit, chosen, on_click)


def explain_none(visit: Visit, chosen: Chosen, source: Source | None) -> NoReturn:
    """End the page with why it has no rules to show, and a way to some."""
    words = rule_source.groups_of(visit, chosen).words
    if chosen.scope != "everyone" and (not chosen.size or capabilities.has_weights(chosen.model)):
        widgets.notice(
            f"No rule fires yet. Add a few {visit.ratings.words.likes}, or look at everyone’s rules."
        )
        st.button("Show everyone’s rules", type="primary", on_click=link.put, kwargs={"owner": "everyone"})
        shell.stop()
    if source is not None and source.is_found:
        widgets.notice(
            f"No two {words.items} come together in two or more {words.users}, beyond what is usual."
        )
        shell.stop()

    ladder = _ladder(visit, chosen)
    problem = "too many rules for this page" if source is None else "no rule"
    if ladder:
        share = next((share for share, n_rules in ladder.items() if n_rules >= _ENOUGH_RULES), min(ladder))
        widgets.notice(
            f"This threshold gives {problem}. A least support of {_text(share)} gives {ladder[share]:,}."
        )
        click = visit, chosen, rule_source.counts_orders(visit, chosen), {"share": str(share)}
        st.button(f"Use {_text(share)}", type="primary", on_click=_follow, args=click)
    else:
        rule_sets.explain_emptiness(chosen, chosen.itemsets())  # no share helps, so the cause lies elsewhere
    shell.stop()


def _text(share: float) -> str:
    return f"{100 * share:g}%"


def _weighted_choices(visit: Visit, chosen: Chosen, source: Source) -> dict[str, list[_Choice]]:
    """A higher count of neighbors only hides rules. The model's own is in the sidebar, and changes the list."""
    own, witnesses = chosen.model.min_count, source.rules.measure("neighbor_count")
    current = max(link.number("least_rule_neighbors", 0, 0), own)
    most = witnesses.max(initial=0)
    by_count = []
    for count in sorted({own, current, *(count for count in _NEIGHBOR_COUNTS if own < count <= most)}):
        note = counted(int((witnesses >= count).sum()), "rule")
        click = {"least_rule_neighbors": str(count) if count > own else ""}
        by_count.append(_Choice(f"{count}+", note, click, count == current))
    is_long = rule_source.follows_long_list()
    reach = [
        _Choice("the list", "", {"long_list": ""}, not is_long),
        _Choice(f"the top {rule_source.LONG_LIST}", "", {"long_list": "1"}, is_long),
    ]
    return {"Neighbors behind a rule": by_count, "Leading to": reach}


def _ladder(visit: Visit, chosen: Chosen) -> dict[float, int]:
    """Round shares, each with the rules that it would give here."""
    ratings, model = rule_source.groups_of(visit, chosen).ratings, chosen.model
    is_personal = chosen.scope != "everyone"
    policy = thresholds.with_share(_policy_to_vary(visit, chosen), 1)

    def count() -> dict[float, int]:
        source = Transactions.of_likes(ratings)
        rows = model.rule_set(chosen.owner).rows if is_personal else source.all_rows
        return thresholds.ladder(source, rows, policy, model.max_length, model.min_count)

    whose = chosen.owner.key if is_personal else None
    return ratings.derived.get(("ladder", _with_policy(visit, chosen, policy).settings, whose), count)


def _with_policy(visit: Visit, chosen: Chosen, policy: Policy) -> rr.Recommender:
    model: Any = visit.settings_of(chosen.method)
    return replace(model, policy=policy)


def _policy_to_vary(visit: Visit, chosen: Chosen) -> Policy:
    """Coming from no threshold, a share means the textbook's: one for all items."""
    return rr.Apriori(1) if rule_source.is_automatic(visit, chosen) else chosen.model.policy


def _given_share(visit: Visit, chosen: Chosen) -> float | None:
    return None if rule_source.is_automatic(visit, chosen) else thresholds.share_of(chosen.model.policy)


def _share_choices(visit: Visit, chosen: Chosen, source: Source | None) -> list[_Choice]:
    is_automatic = rule_source.is_automatic(visit, chosen)
    current = _given_share(visit, chosen)
    notes = {share: counted(n_rules, "rule") for share, n_rules in _ladder(visit, chosen).items()}
    if current is not None:
        notes[current] = "too many" if source is None else counted(len(source.rules), "rule")
    choices = [
        _Choice(_text(share), notes[share], {"share": str(share)}, share == current)
        for share in sorted(notes, reverse=True)
    ]
    if chosen.scope == "everyone":
        choices.insert(0, _Choice("Automatic", "", {"policy": "automatic"}, is_automatic))
    return choices


def _typed_share(visit: Visit, chosen: Chosen, on_click: Callable[[clickable.Click], None]) -> None:
    """Any other share, and the paper's policy."""

    def store() -> None:
        if st.session_state["typed_share"] is not None:
            on_click({"share": str(round(st.session_state["typed_share"] / 100, 10))})

    menu = st.popover("Other", type="tertiary", key="other_threshold", on_change="rerun")
    if not menu.open:
        return
    share = _given_share(visit, chosen)
    st.session_state["typed_share"] = None if share is None else round(100.0 * share, 8)
    with menu:
        st.number_input(
            "Least support, in %", 0.0, 100.0, step=0.1, format="%g", key="typed_share", on_change=store
        )
        st.button("Use the paper’s thresholds", on_click=on_click, args=({"policy": "paper"},))


def _follow(visit: Visit, chosen: Chosen, by_order: bool, click: clickable.Click) -> None:
    """Do what a choice says."""
    if "share" in click:
        policy = thresholds.with_share(_policy_to_vary(visit, chosen), float(click["share"]))
        _give(visit, chosen, policy, by_order)
    elif click.get("policy") == "paper":
        _give(visit, chosen, type(chosen.model)().policy, by_order)
    elif click.get("policy") == "automatic":
        settings.reset(chosen.method)
        link.put(threshold="automatic" if rule_source.is_saved(visit, chosen) else None)
    else:  # any other choice is a part of the link
        link.put(**{name: value or None for name, value in click.items()})


def _give(visit: Visit, chosen: Chosen, policy: Policy, by_order: bool) -> None:
    """Make a policy that of the chosen rule set's method, so that the sidebar and the EFIG follow."""
    settings.put(_with_policy(visit, chosen, policy))
    link.put(threshold=None)
    if rule_source.can_count_orders(visit, chosen):
        link.put(together="order" if by_order else "user")  # the number on the choice was counted so
