"""Whose rule set the Rules and EFIG pages show. The link's `owner` keeps both on the same one."""

from typing import Any, NamedTuple

import rulerec as rr
from rulerec.core.messages import Message, Setting
from rulerec.data.taste import Tastes, user_name
from rulerec.explain.evidence import Row
from rulerec.models import capabilities, registry
from rulerec.ui.app import link, settings, shell
from rulerec.ui.app.visit import Visit
from rulerec.ui.common import widgets

# Lower than the library's: a page derives all rules and the graph, for every visitor at once.
BUDGET = 2_000_000

_GLOBAL = "global"  # the method whose settings the rule set of everyone follows


class Chosen(NamedTuple):
    """A rule set, and the model that it belongs to."""

    model: Any  # one that has itemsets
    method: str
    owner: rr.Profile
    scope: str  # "own", "neighbor" or "everyone"

    @property
    def size(self) -> int:
        """Among how many it was found."""
        if capabilities.has_rule_sets(self.model):
            return self.model.rule_set(self.owner).size
        return len(self.model.neighbors(self.owner))

    @property
    def name(self) -> str:
        """Among whom it was found, as it follows "among"."""
        people = self.model.ratings.words.count_users(self.size)
        if self.scope == "everyone":
            return f"all {people}"
        whom = "you" if self.owner.user is None else user_name(self.owner.user_id, self.model.ratings)
        return f"the {people} most like {whom}"

    @property
    def argument(self) -> str:
        """How the shown code names the owner."""
        return {"own": "who", "neighbor": repr(self.owner.user_id), "everyone": ""}[self.scope]

    def itemsets(self) -> rr.Itemsets:
        """Its itemsets, kept for all visitors."""
        key = "itemsets", self.model.settings, None if self.scope == "everyone" else self.owner.key
        return self.model.ratings.derived.get(key, lambda: self.model.itemsets(self.owner, budget=BUDGET))


def of_scope(visit: Visit, scope: str, owner: rr.Profile | None = None) -> Chosen:
    """The rule set of everyone, or a personal one under the visit's method."""
    method = _GLOBAL if scope == "everyone" else _personal_method(visit)
    model = visit.model_of(method, cancel=lambda: link.put(method=registry.PAPER, owner=None))
    return Chosen(model, method, owner or visit.profile, scope)


def _personal_method(visit: Visit) -> str:
    is_personal = capabilities.has_itemsets(visit.model) and not capabilities.has_shared_rules(visit.model)
    return visit.method if is_personal else registry.PAPER


def owner_of(row: Row) -> str:
    """The choice that shows the rule set of an evidence row. A weighted rule fires in the user's own."""
    if row.scope == "neighbor":
        return f"of:{row.user_id}"
    return "own" if row.kind == "weighted" else row.scope


def choose(visit: Visit, default: str | None = None) -> Chosen:
    """Draw the choice of a rule set. `default` is "own", "everyone", or a neighbor's id after "of:"."""
    link.tie("owner", to=["user", "item", "method"])
    link.tie("node", "expand", to="owner")
    options = _owners(visit)
    if default not in options:
        default = "everyone" if capabilities.has_shared_rules(visit.model) else "own"
    owner = widgets.select("owner", "Rule set", options, default)
    link.suppose("owner", owner)  # so that the other page opens on it
    if owner.startswith("of:"):
        return of_scope(visit, "neighbor", visit.ratings.profile(owner.removeprefix("of:")))
    return of_scope(visit, owner)


def _owners(visit: Visit) -> dict[str, str]:
    """The rule sets on offer. Those of the neighbors matter only to a method that consults them."""
    ratings, model = visit.ratings, of_scope(visit, "own").model
    own = "Your own" if visit.is_visitor else f"This {ratings.words.user}’s own"
    options = {"own": own, "everyone": f"Global: from all {ratings.words.users}"}
    if capabilities.has_rule_sets(model) and capabilities.has_neighbors(model):
        tastes = Tastes.of(ratings)
        for rank, user_id in enumerate(model.neighbors(visit.profile)["user_id"].tolist(), 1):
            options[f"of:{user_id}"] = f"Neighbor {rank}: {tastes.label(ratings.user_index(user_id))}"
    return options


def explain_emptiness(chosen: Chosen, found: rr.Itemsets) -> None:
    """End the page with why there is nothing to show, and what to change."""
    model, size = chosen.model, found.n_transactions
    words = model.ratings.words
    if not size:
        widgets.notice(
            f"There are no neighbors to learn from yet. Add a few {words.likes}, or choose someone else."
        )
        shell.stop()

    if size < model.min_count:
        what = f"nothing is a pattern: that takes {model.min_count}"
        change = Message("raise ", Setting("n_neighbors" if capabilities.has_weights(model) else "n_learn"))
    else:
        what = "no item reaches the threshold"
        if len(found):
            what = "single items reach the threshold, but no two together"
        change = _to_find_more(model)
    where = "Settings"
    if chosen.scope == "everyone":
        where += f", under the method “{registry.METHODS[_GLOBAL].title}”"
    advice = Message(f"Among {words.count_users(size)}, {what}. In {where}, ", change, ".")
    widgets.notice(settings.in_plain_words(advice))
    shell.stop()


def _to_find_more(model: Any) -> Message:
    if capabilities.has_weights(model):
        return Message("raise ", Setting("n_neighbors"))
    return Message("raise ", Setting("max_length")) if model.max_length == 1 else model.policy.more
