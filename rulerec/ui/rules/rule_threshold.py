"""The threshold of the rule set on show: a few choices, each with the number of rules that it would give."""

from dataclasses import replace
from typing import Any, NoReturn

import streamlit as st

import rulerec as rr
from rulerec.core.wording import counted
from rulerec.discover import thresholds
from rulerec.mining.policies import Policy
from rulerec.mining.rule_set import Transactions
from rulerec.ui.app import link, settings, shell
from rulerec.ui.common import clickable, widgets
from rulerec.ui.rules import rule_sets
from rulerec.ui.rules.rule_sets import Chosen
from rulerec.viz.rules.rows import macros

_ENOUGH_RULES = 50


def draw(chosen: Chosen) -> None:
    """The choices of a threshold or, for rules that lead to a list, of how far down they are followed."""
    if not (chosen.is_automatic or chosen.is_mined):
        widgets.toggle("long_list", f"Follow the list down to place {rule_sets.LONG_LIST}")
        return

    current = None if chosen.is_automatic else thresholds.share_of(chosen.model.policy)
    choices = [
        (_text(share), counted(n_rules, "rule"), {"share": str(share)}, share == current)
        for share, n_rules in _ladder(chosen).items()
    ]
    if chosen.scope == "everyone":
        choices.insert(0, ("None", "tested instead", {"share": ""}, chosen.is_automatic))
    label = f"Threshold: the least share of {chosen.ratings.words.users} behind a rule"
    clickable.show(
        macros.choices(label, choices), "threshold", lambda click: _use_share(chosen, click["share"])
    )

    def store() -> None:
        if st.session_state["typed_share"] is not None:
            _use_share(chosen, str(round(st.session_state["typed_share"] / 100, 10)))

    link.show_in("typed_share", None if current is None else round(100.0 * current, 8))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Another, in %", 0.0, 100.0, None, 0.1, format="%g", key="typed_share", on_change=store, width=140
        )
        papers = type(chosen.model)().policy
        if chosen.is_automatic or chosen.model.policy != papers:
            st.button("A threshold for each item, as in NRR", on_click=_use, args=(chosen, papers))


def explain_none(chosen: Chosen, too_many: bool) -> NoReturn:
    """End the page with why it has no rules to show, and a way to some."""
    words = chosen.ratings.words
    if chosen.is_automatic:
        rule_sets.end_empty(
            chosen, f"No two {words.items} come together in two or more {words.users}, beyond chance."
        )
    if not chosen.is_mined:
        rule_sets.end_empty(chosen, f"No rule leads to the list yet. Add a few {words.likes}.")
    ladder = _ladder(chosen)
    if not ladder:  # no share helps, so the cause lies elsewhere
        rule_sets.explain_emptiness(chosen, chosen.itemsets())

    share = next((share for share, n_rules in ladder.items() if n_rules >= _ENOUGH_RULES), min(ladder))
    problem = "too many rules for this page" if too_many else "no rule"
    widgets.notice(
        f"This threshold gives {problem}. A least support of {_text(share)} gives {ladder[share]:,}."
    )
    with st.container(horizontal=True):
        st.button(f"Use {_text(share)}", type="primary", on_click=_use_share, args=(chosen, str(share)))
        rule_sets.offer_global(chosen)
    shell.stop()


def _text(share: float) -> str:
    return f"{100 * share:g}%"


def _ladder(chosen: Chosen) -> dict[float, int]:
    """Round shares, from strict to loose, each with the rules that it would give here."""
    model = _with_policy(chosen, _policy_at(chosen, 1))
    is_personal = chosen.scope != "everyone"

    def count() -> dict[float, int]:
        source = Transactions.of_likes(chosen.ratings)
        rows = chosen.model.rule_set(chosen.owner).rows if is_personal else source.all_rows
        return thresholds.ladder(source, rows, model.policy, model.max_length, model.min_count)

    return chosen.ratings.derived.get(("ladder", model.settings, is_personal and chosen.owner.key), count)


def _policy_at(chosen: Chosen, share: float) -> Policy:
    """Coming from no threshold, a share means the textbook's: one for all items."""
    return rr.Apriori(share) if chosen.is_automatic else thresholds.with_share(chosen.model.policy, share)


def _with_policy(chosen: Chosen, policy: Policy) -> Any:
    model: Any = chosen.visit.settings_of(chosen.method)
    return replace(model, policy=policy)


def _use_share(chosen: Chosen, share: str) -> None:
    """Mine at a share or, given none, search with no threshold."""
    if share:
        _use(chosen, _policy_at(chosen, float(share)))
    else:
        settings.reset(chosen.method)
        link.put(threshold="automatic" if rule_sets.has_threshold_anyway(chosen.visit) else None)


def _use(chosen: Chosen, policy: Policy) -> None:
    """Make a policy that of the rule set's method, so that the sidebar and the EFIG follow."""
    settings.put(_with_policy(chosen, policy))
    link.put(threshold=None)
    if chosen.scope == "everyone" and rule_sets.can_count_orders(chosen.visit.ratings):
        link.put(count_by="order" if chosen.by_order else "user")  # the number on the choice was counted so
