"""Whose rule set the Rules and EFIG pages show."""

from typing import NamedTuple

import streamlit as st

import rulerec as rr
from rulerec.data.taste import Tastes, user_name
from rulerec.explain import wording
from rulerec.explain.evidence import Row
from rulerec.models.rule_models import RuleRecommender
from rulerec.ui import link, settings, shell, widgets
from rulerec.ui.methods import METHODS
from rulerec.ui.visit import Visit

# Lower than the library's: a page derives all rules and the graph, for every visitor at once.
BUDGET = 2_000_000


class Chosen(NamedTuple):
    model: RuleRecommender
    method: str
    owner: rr.Profile
    scope: str  # "own", "neighbor" or "everyone"

    @property
    def name(self) -> str:
        size = self.model.rule_set(self.owner).size
        whose = "you" if self.owner.user is None else user_name(self.owner.user_id)
        return (
            f"everyone ({wording.people(size)})"
            if self.scope == "everyone"
            else f"the {wording.people(size)} most like {whose}"
        )

    @property
    def argument(self) -> str:
        """How the shown code names the owner."""
        return {"own": "who", "neighbor": repr(self.owner.user_id), "everyone": ""}[self.scope]

    def itemsets(self) -> rr.Itemsets:
        key = "itemsets", repr(self.model), None if self.scope == "everyone" else self.owner.key
        return self.model.ratings.derived.get(key, lambda: self.model.itemsets(self.owner, budget=BUDGET))


def of_scope(visit: Visit, scope: str, owner: rr.Profile | None = None) -> Chosen:
    method = "global" if scope == "everyone" else "nrr"
    model = visit.model_of(method)
    assert isinstance(model, RuleRecommender)
    return Chosen(model, method, owner or visit.profile, scope)


def owner_of(row: Row) -> str:
    """The choice that shows the rule set of an evidence row."""
    return f"of:{row.user_id}" if row.scope == "neighbor" else row.scope


def require_itemsets(visit: Visit, what: str) -> None:
    if not isinstance(visit.model, RuleRecommender):
        widgets.notice(f"The method “{METHODS[visit.method].title}” mines no itemsets, so it has no {what}.")
        st.button(f"Show NRR’s {what}", type="primary", on_click=link.put, kwargs={"method": "nrr"})
        shell.stop()


def choose(visit: Visit, default: str | None = None) -> Chosen:
    """Draws the choice of a rule set. `default` is "own", "everyone", or a neighbor's id after "of:"."""
    ratings, nrr = visit.ratings, visit.model_of("nrr")
    assert isinstance(nrr, rr.NRR)
    options = {"own": "This user’s own", "everyone": "Global: from all users"}
    for rank, user_id in enumerate(nrr.neighbors(visit.profile)["user_id"], 1):
        options[f"of:{user_id}"] = f"Neighbor {rank}: {Tastes.of(ratings).label(ratings.user_index(user_id))}"
    owner = link.choice("owner", options, default or ("everyone" if visit.method == "global" else "own"))
    about = "Personal rule sets follow the settings of NRR, and the global one those of the method “Global rules”."
    bound = link.bind("owner", owner, then=lambda: link.put(node=None))
    st.selectbox("Rule set", options, format_func=options.__getitem__, help=about, **bound)
    if owner.startswith("of:"):
        return of_scope(visit, "neighbor", ratings.profile(owner.removeprefix("of:")))
    return of_scope(visit, owner)


def explain_emptiness(chosen: Chosen, found: rr.Itemsets) -> None:
    """Ends the page with why there is nothing to show, and what to change."""
    model, size = chosen.model, found.n_transactions
    if not size:
        widgets.notice("This user has no neighbors to learn from. Add a few likes, or choose another user.")
        shell.stop()
    what = (
        "single items reach the threshold, but no two together"
        if len(found)
        else "no item reaches the threshold"
    )
    where = "Settings" + (", under the method “Global rules”" if chosen.scope == "everyone" else "")
    change = "raise max_length" if model.max_length == 1 else model.policy.more
    if size < model.min_count:
        what, change = f"nothing is a pattern: that takes {model.min_count}", "raise n_learn"
    widgets.notice(settings.in_plain_words(f"Among {wording.people(size)}, {what}. In {where}, {change}."))
    shell.stop()
