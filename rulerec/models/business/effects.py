"""What business rules do: to one person's list, in words, and to how many lists in all."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core import wording
from rulerec.core.arrays import Ints
from rulerec.core.parallel import Progress, run_jobs
from rulerec.explain.why_not import rank_of
from rulerec.explain.wording import titles
from rulerec.models.business.rules import BoundRule, BusinessRule
from rulerec.models.business.steering import Steering
from rulerec.models.hooks import Hooks
from rulerec.models.listing import Listing
from rulerec.models.offer import Offer

_USERS_PER_STEP = 25  # of a progress bar that someone is watching
_NAMED = 4  # items that a sentence spells out


class Effect(NamedTuple):
    """What one business rule does to one person's list, beside the other rules."""

    rule: BusinessRule
    changes_list: bool
    sentence: str

    def __str__(self) -> str:
        return self.sentence


def on_list(shown: Offer) -> list[Effect]:
    """For each rule, how the list differs from what the other rules alone would give."""
    all_rules = shown.listing.steering.bound
    effects = []
    for bound in all_rules:
        otherwise = shown.under(Steering(tuple(other for other in all_rules if other is not bound)))
        changes_list = otherwise.ranks != shown.ranks
        if changes_list:
            outcome = _moves(bound, otherwise, shown)
        else:
            outcome = f"has no effect on this list: {_why_no_effect(shown, bound)}"
        effects.append(Effect(bound.rule, changes_list, f"“{bound.rule.name}” {outcome}."))
    return effects


def _moves(bound: BoundRule, before: Offer, after: Offer) -> str:
    """The moves of the items that the rule is about. The other items only make room."""
    ratings = after.profile.ratings
    own = set(bound.items.tolist())
    gone = [item for item in before.ranks if item in own and item not in after.ranks]
    placed, moved = [], []
    for item, rank in after.ranks.items():
        title = wording.title(ratings.labels[item])
        if item in own and item not in before.ranks:
            placed.append(f"{title} at rank {rank}")
        elif item in own and before.ranks[item] != rank:
            moved.append(f"{title} from rank {before.ranks[item]} to {rank}")
    clauses = [f"takes {titles(ratings, gone, _NAMED)} off the list"] if gone else []
    clauses += [f"puts {wording.listing(placed, _NAMED)}"] if placed else []
    clauses += [f"moves {wording.listing(moved, _NAMED)}"] if moved else []
    return ", and ".join(clauses) or "changes the order of the list"


def _why_no_effect(shown: Offer, bound: BoundRule) -> str:
    ratings = shown.profile.ratings
    words = ratings.words
    if lacking := sorted(bound.likes - set(shown.profile.liked.tolist())):
        needed = titles(ratings, lacking, _NAMED)
        return f"it is only for {words.users} {words.who} {words.liked} {needed}"
    if bound.rule.action == "suggest":
        causes = [_why_not_lifted(shown.listing_of(item), item) for item in bound.items.tolist()]
        return wording.listing(causes, _NAMED)
    if shown.under(Steering()).ranks != shown.under(Steering((bound,))).ranks:
        return "the other rules give the same list without it"
    if bound.blocks:
        return f"nothing that it keeps out would be in the top {shown.n:,}"
    return f"its factor changes no place in the top {shown.n:,}"


def _why_not_lifted(listing: Listing, item: int) -> str:
    ratings = listing.profile.ratings
    label = wording.title(ratings.labels[item])
    if item in listing.excluded:
        return f"{label} is not new to this {ratings.words.user}"
    if blocks := listing.steering.blocking(listing.profile, item):
        return f"{label} is kept out by “{blocks[0].name}”"
    rank = rank_of(listing.scores, item)
    was_lifted = listing.scores[item] != listing.unsteered[item]
    return f"{label} is {'only' if was_lifted else 'already'} at rank {rank}"


@dataclass(frozen=True, eq=False)
class Reach:
    """How many users' lists the business rules change.

    `rules` has for each rule alone: name, applies (users who meet its condition) and touched (users whose list
    changes). `touched` counts the lists that all rules change together, of `n_users`.
    """

    rules: pd.DataFrame
    touched: int
    n_users: int

    def __str__(self) -> str:
        return f"Together, the business rules change the lists of {self.touched:,} of {self.n_users:,} users."


def reach(model: Hooks, n: int, n_jobs: int, progress: Progress | None) -> Reach:
    """Try each rule alone, and all together, on everyone's top n."""
    everyone = range(model.ratings.n_users)
    jobs = [(everyone[start : start + _USERS_PER_STEP], n) for start in everyone[::_USERS_PER_STEP]]
    counts = np.sum(list(run_jobs(_count_reach, model, jobs, n_jobs=n_jobs, progress=progress)), axis=0)
    names = pd.array([bound.rule.name for bound in model._steering.bound], dtype="str")
    frame = pd.DataFrame({"name": names, "applies": counts[:-1, 0], "touched": counts[:-1, 1]})
    return Reach(frame, int(counts[-1, 1]), len(everyone))


def _count_reach(model: Hooks, job: tuple[Iterable[int], int]) -> Ints:
    """A row for each rule alone and one for all together, of users it applies to and lists it changes."""
    users, n = job
    steerings = [*(Steering((bound,)) for bound in model._steering.bound), model._steering]
    counts = np.zeros((len(steerings), 2), np.int64)
    for user in users:
        plain = Offer(Listing(model, model.ratings.profile_at(user), Steering()), n)
        for place, steering in enumerate(steerings):
            if steering.applying(plain.profile):
                counts[place, 0] += 1
                counts[place, 1] += plain.under(steering).ranks != plain.ranks
    return counts
