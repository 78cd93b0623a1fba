"""What one visitor is looking at: the data, the person, the method, and their own edits and business rules."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from propcache import cached_property

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.data.taste import Portrait, Tastes
from rulerec.models import registry
from rulerec.models.capabilities import lists_only_repeats, lists_repeats
from rulerec.models.offer import Offer
from rulerec.ui.app import datasets, link, settings
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.app.waiting import progress_bar
from rulerec.ui.business.kept_rules import KeptRules, kept_for

T = TypeVar("T")

USUAL_LIST = 10
LONGEST_LIST = 50
_MOST_EDITS = 300
_LIKED_PART = 0.3  # of the rating scale, from the top: a visitor's ratings there are likes


@dataclass(eq=False)
class Visit:
    """The choices that all pages share, read from the link once in each run."""

    dataset: Dataset
    method: str  # a key of the registry
    original: rr.Profile  # the user as loaded, or a visitor's picks
    profile: rr.Profile  # with the what-if edits
    n: int  # the length of the list
    wants_repeats: bool  # whether lists are to hold what they already have, where the method can do that
    _settings: dict[str, rr.Recommender] = field(default_factory=dict)  # by method, as read from the link

    @classmethod
    def from_link(cls) -> "Visit":
        """The visit that the link describes."""
        link.tie("edit", "item", "ask", to="user")
        dataset = datasets.current()
        method = settings.chosen_method(dataset)
        model = settings.chosen_model(dataset, method)
        saved_with_repeats = dataset.saved is not None and dataset.saved._repeats
        repeats = dataset.ratings.has_repeats and link.flag("repeats", saved_with_repeats)
        original = _original(dataset)
        n = link.number("n", USUAL_LIST, 1, LONGEST_LIST)
        return cls(dataset, method, original, _edited(original), n, repeats, {method: model})

    @property
    def ratings(self) -> rr.Ratings:
        """The data."""
        return self.dataset.ratings

    @property
    def is_visitor(self) -> bool:
        """Whether the person is the visitor themself, and no user of the data."""
        return self.original.user is None

    @property
    def name(self) -> str:
        """The person, as named inside a sentence."""
        return "you" if self.is_visitor else self.portrait.name

    @cached_property
    def portrait(self) -> Portrait:
        """The person's tastes in words."""
        return Tastes.of(self.ratings).portrait(self.profile)

    @property
    def is_edited(self) -> bool:
        """Whether there are what-if edits."""
        return self.profile is not self.original

    @property
    def kept_rules(self) -> KeptRules:
        """The visitor's business rules for this data, and what there is to say of them."""
        return kept_for(self.dataset)

    @property
    def business_rules(self) -> "rr.BusinessRules | None":
        """Those of them that are in force."""
        return self.kept_rules.in_force or None

    @cached_property
    def model(self) -> rr.Recommender:
        """The chosen method, as `model_of` gives it."""
        return self.model_of(self.method)

    @cached_property
    def offer(self) -> Offer[rr.Recommender]:
        """The list on show. It is kept for as long as it stays the same, with all that was worked out for it."""
        model = self.model  # fitted in every run, so that its progress bar keeps its place
        return self.remember(
            "offer", self.signature, lambda: rr.offer(model, self.profile, self.n, reasons=True)
        )

    @cached_property
    def change(self) -> rr.Change:
        """What the edits did to the list."""
        before = partial(rr.offer, self.model, self.original, self.n)
        signature = self.signature, self.original.key
        return self.remember("change", signature, lambda: self.offer.change_from(before()))

    @property
    def repeats(self) -> bool:
        """Whether the list may hold what they already have."""
        return self.repeats_of(self.method)

    def repeats_of(self, method: str) -> bool:
        """Whether a method's list may hold what they already have, whichever method the sidebar is on."""
        model = self.settings_of(method)
        return lists_only_repeats(model) or (self.wants_repeats and lists_repeats(model))

    def settings_of(self, method: str) -> rr.Recommender:
        """A method's unfitted model, with the settings of the sidebar."""
        if method not in self._settings:
            self._settings[method] = settings.chosen_model(self.dataset, method)
        return self._settings[method]

    def model_of(self, method: str, cancel: Callable[[], None] | None = None) -> rr.Recommender:
        """A method, fitted, that gives the list this visitor would see: with their rules, repeats and fallback.

        `cancel` is called if they tire of a long fit, and must choose something else. By default, the paper's method.
        """
        label = f"Preparing “{registry.METHODS[method].title}”, once for this data"
        with progress_bar(label, cancel or partial(link.put, method=registry.PAPER)) as progress:
            model = self.dataset.fitted(self.settings_of(method), progress)
        if self.business_rules:
            model = model.with_rules(self.business_rules)
        return model.with_repeats(self.repeats_of(method)).with_fallback()

    @property
    def model_signature(self) -> tuple:
        """On one data set, equal for as long as everyone's lists are."""
        return self.settings_of(self.method).settings, self.business_rules, self.n, self.repeats

    @property
    def signature(self) -> tuple:
        """On one data set, equal for as long as this person's list is."""
        return *self.model_signature, self.profile.key

    def remember(self, name: str, signature: object, compute: Callable[[], T]) -> T:
        """The visitor's last result under `name`, computed anew when the signature changes."""
        results = datasets.session_state_of(self.dataset).setdefault("results", {})
        if name not in results or results[name][0] != signature:
            results[name] = signature, compute()
        return results[name][1]

    def linked_item(self, name: str = "item") -> Id | None:
        """The item that the link names, if the data has it."""
        if not link.texts(name):
            return None
        if self.ratings.has_item(link.text(name)):
            return self.ratings.item_ids[self.ratings.item_index(link.text(name))]
        link.reject(name, f"There is no item “{link.quoted(name)}” in this data, so it was left out.")
        return None


def become(user_id: Id | None) -> None:
    """Look through another user's eyes, or with None the visitor's own."""
    link.put(user=user_id, visitor=True if user_id is None else None)


def set_picks(item_ids: Sequence[Id]) -> None:
    """Make these the visitor's picks. What-if edits stay, except those of an item that comes or goes."""
    picks = list(dict.fromkeys(map(str, item_ids)))
    changed = set(picks) ^ set(link.texts("pick"))
    staying = [edit for edit in link.texts("edit") if edit.partition(":")[2] not in changed]
    link.put(pick=picks, edit=staying)


def add_edits(*edits: tuple[Id, float | None]) -> None:
    """Rate items, or with None take their ratings back. In the link, these are "4.5:318" and "x:318"."""
    texts = list(link.texts("edit"))
    for item_id, rating in edits:
        edit = f"x:{item_id}" if rating is None else f"{rating:.12g}:{item_id}"
        if texts[-1:] != [edit]:  # a double click is one edit
            texts.append(edit)
    link.put(edit=texts)


def edits() -> list[tuple[str, float | None]]:
    """The what-if edits, as `add_edits` takes them."""
    return [_parsed(edit) for edit in link.texts("edit")]


def _parsed(edit: str) -> tuple[str, float | None]:
    rating, _, item_id = edit.partition(":")
    return item_id, None if rating == "x" else float(rating)


def _original(dataset: Dataset) -> rr.Profile:
    """The person that the link names, or else the one that this data opens on."""
    ratings = dataset.ratings
    # Where the data has only baskets, there is nobody to be: one builds a basket.
    if link.flag("visitor", default=not ratings.has_users and not link.texts("user")):
        return _visitor(ratings)
    if link.texts("user") and not ratings.has_user(link.text("user")):
        link.reject("user", f"There is no user “{link.quoted('user')}” in this data. Here is another one.")
        link.forget_tied("user")
    if not link.texts("user"):
        link.suppose("user", dataset.first_user or ratings.user_ids[Tastes.of(ratings).starters[0]])
    return ratings.profile(link.text("user"))


def _visitor(ratings: rr.Ratings) -> rr.Profile:
    picks = link.texts("pick")
    known = [pick for pick in picks if ratings.has_item(pick)][:_MOST_EDITS]
    if known != picks:
        lost = len(picks) - len(known)
        link.reject("pick", f"{lost} of the link’s picks are unknown or too many, and were left out.")
        link.put(pick=known)
    profile = ratings.profile()
    if ratings.fixed_threshold is None:
        # Picks get the highest rating, so beside them a visitor's own mean would make 4.5 of 5 a dislike.
        low, high = ratings.scale
        profile = profile.with_threshold(round(high - _LIKED_PART * (high - low), 10))
    return profile.like(*known)


def _edited(profile: rr.Profile) -> rr.Profile:
    """The profile with the link's what-if edits. Those that do not fit the data are dropped."""
    wanted = link.texts("edit")
    fitting = [edit for edit in wanted[:_MOST_EDITS] if _fits(edit, profile.ratings)]
    if fitting != wanted:
        lost = len(wanted) - len(fitting)
        problem = f"do not fit this data, or are over {_MOST_EDITS}"
        link.reject("edit", f"{lost} of the link’s what-if edits {problem}, and were left out.")
        link.put(edit=fitting)
    for item_id, rating in edits():
        profile = profile.without(item_id) if rating is None else profile.rate(item_id, rating)
    return profile


def _fits(edit: str, ratings: rr.Ratings) -> bool:
    try:
        item_id, rating = _parsed(edit)
    except ValueError:
        return False
    low, high = ratings.scale
    return ratings.has_item(item_id) and (rating is None or math.floor(low) <= rating <= math.ceil(high))
