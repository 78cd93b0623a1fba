"""What one visitor is looking at: the data, the person, the method, and their own edits and business rules."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import streamlit as st
from propcache import cached_property

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import Portrait, Tastes
from rulerec.ui import datasets, link, settings
from rulerec.ui.datasets import Dataset
from rulerec.ui.methods import METHODS
from rulerec.ui.waiting import progress_bar

T = TypeVar("T")

LONGEST_LIST = 50
_MOST_EDITS = 300


@dataclass(eq=False)
class Visit:
    dataset: Dataset
    method: str  # a key of METHODS
    original: rr.Profile  # the user as loaded, or a visitor's picks
    profile: rr.Profile  # with the what-if edits
    n: int  # the length of the list

    @classmethod
    def from_link(cls) -> "Visit":
        dataset = datasets.current()
        method = link.choice("method", METHODS, dataset.method)
        settings.chosen_model(dataset, method)  # settings belong in the link of every page
        original = _original(dataset)
        return cls(dataset, method, original, _edited(original), link.number("n", 10, 1, LONGEST_LIST))

    @property
    def ratings(self) -> rr.Ratings:
        return self.dataset.ratings

    @property
    def is_visitor(self) -> bool:
        return self.original.user is None

    @property
    def name(self) -> str:
        return "you" if self.is_visitor else self.portrait.name

    @cached_property
    def portrait(self) -> Portrait:
        return Tastes.of(self.ratings).portrait(self.profile)

    @cached_property
    def model(self) -> rr.Recommender:
        """The chosen method, fitted, with this visitor's business rules."""
        return self.model_of(self.method)

    def settings_of(self, method: str) -> rr.Recommender:
        """A method's unfitted model, with the settings of the sidebar."""
        return settings.chosen_model(self.dataset, method)

    def model_of(self, method: str) -> rr.Recommender:
        def cancel() -> None:
            compared = [other for other in link.texts("compare") or ["nrr", "popular"] if other != method]
            link.put(method="nrr" if method == self.method else self.method, compare=compared or None)

        with progress_bar("Learning the rules’ weights, once for this data", cancel) as progress:
            model = self.dataset.fitted(self.settings_of(method), progress)
        return model.with_rules(self.business_rules) if self.business_rules else model

    @property
    def business_rules(self) -> "rr.BusinessRules | None":
        """Kept in the session for each data set, and never in the link."""
        return self._own_state.get("business_rules", self.dataset.business_rules)

    def set_business_rules(self, rules: "rr.BusinessRules | None") -> None:
        self._own_state["business_rules"] = rules

    def remember(self, name: str, signature: object, compute: Callable[[], T]) -> T:
        """This visitor's last result under `name`, computed anew when the signature changes."""
        state = self._own_state
        if name not in state or state[name][0] != signature:
            state[name] = signature, compute()
        return state[name][1]

    @property
    def signature(self) -> tuple:
        """Equal for as long as the recommendations are."""
        return (
            id(self.dataset),
            repr(self.settings_of(self.method)),
            self.business_rules,
            self.profile.key,
            self.n,
        )

    @property
    def _own_state(self) -> dict:
        states = st.session_state.setdefault("dataset_state", {})
        if states.get(self.dataset.key, [None])[0] is not self.dataset:  # a new upload starts afresh
            states[self.dataset.key] = self.dataset, {}
        return states[self.dataset.key][1]

    def linked_item(self) -> Id | None:
        """The item that the link names, if the data has it."""
        if not link.texts("item"):
            return None
        if self.ratings.has_item(named := link.text("item")):
            return self.ratings.item_ids[self.ratings.item_index(named)]
        link.reject("item", f"There is no item “{named[:60]}” in this data, so it was left out.")
        return None

    def choose_item(self, label: str) -> Id | None:
        """Draws a choice among the listed items and the linked one. The first on the list is the default."""
        listed = self.ratings.item_ids[self.model.top(self.profile, self.n)[0]].tolist()
        options = {
            item_id: f"{rank}. {self.ratings.label(item_id)}" for rank, item_id in enumerate(listed, 1)
        }
        if (item_id := self.linked_item()) is not None:
            options.setdefault(item_id, self.ratings.label(item_id))
        elif listed:
            item_id = listed[0]
        st.selectbox(
            label,
            options,
            format_func=options.__getitem__,
            placeholder="Nothing is listed",
            **link.bind("item", item_id, forget_rule_set),
        )
        return item_id


def become(user_id: Id | None) -> None:
    """Look through another user's eyes, or with None the visitor's own."""
    link.put(user=user_id, visitor=True if user_id is None else None)
    forget_view()


def forget_view() -> None:
    """Drop the choices that only made sense for the person before."""
    link.put(edit=None, what_if=None, neighbor=None)
    show_item(None)


def show_item(item_id: Id | None) -> None:
    link.put(item=item_id)
    forget_rule_set()


def forget_rule_set() -> None:
    """So that the EFIG opens on the rule set that gives most to the item."""
    link.put(owner=None, node=None, expand=None)


def add_edits(*edits: tuple[Id, float | None]) -> None:
    """Rate items, or with None take their ratings back."""
    added = [f"{'x' if rating is None else f'{rating:g}'}:{item_id}" for item_id, rating in edits]
    link.put(edit=[*link.texts("edit"), *added])


def edits() -> list[tuple[str, float | None]]:
    parts = [edit.partition(":") for edit in link.texts("edit")]
    return [(item_id, None if rating == "x" else float(rating)) for rating, _, item_id in parts]


def _original(dataset: Dataset) -> rr.Profile:
    ratings = dataset.ratings
    if link.flag("visitor"):
        picks = link.texts("pick")
        known = [pick for pick in picks if ratings.has_item(pick)][:_MOST_EDITS]
        if known != picks:
            link.reject(
                "pick",
                f"{len(picks) - len(known)} of the link’s picks are unknown or too many, and were left out.",
            )
            link.put(pick=known)
        return ratings.profile().like(*known)
    if link.texts("user"):
        if ratings.has_user(link.text("user")):
            return ratings.profile(link.text("user"))
        link.reject("user", f"There is no user “{link.text('user')[:60]}” in this data. Here is another one.")
        forget_view()
    link.put(user=dataset.first_user or ratings.user_ids[Tastes.of(ratings).starters[0]])
    return ratings.profile(link.text("user"))


def _edited(profile: rr.Profile) -> rr.Profile:
    low, high = profile.ratings.scale
    try:
        if len(wanted := edits()) > _MOST_EDITS:
            raise ValueError
        edited = profile
        for item_id, rating in wanted:
            if rating is not None and not math.floor(low) <= rating <= math.ceil(high):
                raise ValueError
            edited = edited.without(item_id) if rating is None else edited.rate(item_id, rating)
    except (ValueError, rr.RulerecError):
        link.reject(
            "edit",
            f"The link’s what-if edits do not fit this user, or are over {_MOST_EDITS}. They were left out.",
        )
        return profile
    return edited
