"""Business rules bound to one data set: which items they mean, and what they do to a user's scores."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.errors import SettingError, UnknownItemError
from rulerec.core.messages import Setting
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain.terms import Business
from rulerec.explain.why_not import rank_of
from rulerec.models.business.attributes import check_values, having_exactly
from rulerec.models.business.rules import BoundRule, BusinessRule, BusinessRules

_HEADROOM = 0.05  # how far above the best score a suggestion may go
_APART = 1e-8  # scores closer than this leave no room for a suggestion between them


class _Step(NamedTuple):
    """New scores for some items, and the rule that gives them."""

    bound: BoundRule
    items: Ints | int
    scores: Floats | float


@dataclass(frozen=True, eq=False)
class Steering:
    """Blocks act first, then boosts, then suggestions, so nothing brings a blocked item back.

    Where a method takes `excluded`, those are the items that may not be listed, and so are never suggested.
    """

    bound: tuple[BoundRule, ...] = ()

    @classmethod
    def bind(cls, rules: BusinessRules, ratings: Ratings) -> Steering:
        """Refuses rules that name what the data lacks, or that another rule always overrules."""
        if not isinstance(rules, BusinessRules):
            raise SettingError(Setting("business_rules"), f" must be an rr.BusinessRules; got {rules!r}.")
        for rule in rules:
            _check_names(rule, ratings)
        steering = cls.as_far_as_known(rules, ratings)
        _check_conflicts(steering.bound, ratings)
        return steering

    @classmethod
    def as_far_as_known(cls, rules: BusinessRules, ratings: Ratings) -> Steering:
        """Passes over what the data lacks, as the past lacks a product that came out later."""
        return cls(tuple(bound for rule in rules if (bound := rule.bound_to(ratings))))

    def applying(self, profile: Profile) -> list[BoundRule]:
        """The rules whose condition the profile meets."""
        liked = set(profile.liked.tolist()) if any(bound.likes for bound in self.bound) else set()
        return [bound for bound in self.bound if bound.likes <= liked]

    def blocking(self, profile: Profile, item: int) -> list[BusinessRule]:
        """The rules that keep an item off the profile's list."""
        return [bound.rule for bound in self.applying(profile) if bound.blocks and item in bound.items]

    def unblocked(self, profile: Profile, scores: Floats) -> Floats:
        """The scores, with 0 for the items that a rule keeps off the profile's list."""
        if not self.bound:
            return scores
        return np.where(_blocked(self.applying(profile), len(scores)), 0, scores)

    def apply(self, profile: Profile, scores: Floats, excluded: Ints) -> Floats:
        """The scores after all rules."""
        if not self.bound:
            return scores
        steered = scores.copy()
        for step in self._steps(profile, steered, excluded):
            steered[step.items] = step.scores
        return steered

    def rows(self, profile: Profile, scores: Floats, excluded: Ints, item: int) -> list[Business]:
        """What each rule adds to an item's score."""
        steered = scores.copy()
        rows = []
        for step in self._steps(profile, steered, excluded):
            before = steered[item]
            steered[step.items] = step.scores
            if steered[item] != before:
                left = frozenset(profile.ratings.item_ids[like] for like in step.bound.likes)
                added = float(steered[item] - before)
                rows.append(Business(added, name=step.bound.rule.name, antecedents=left))
        return rows

    def _steps(self, profile: Profile, scores: Floats, excluded: Ints) -> Iterator[_Step]:
        """The one computation behind both ranking and explaining. The caller writes each step into `scores`."""
        applying = self.applying(profile)
        for bound in applying:
            if bound.blocks:
                yield _Step(bound, bound.items, np.minimum(scores[bound.items], 0))
        for bound in applying:
            if bound.rule.factor:
                # Only what speaks for an item is multiplied, or a boost would sink a score below 0 further.
                before = scores[bound.items]
                yield _Step(bound, bound.items, np.where(before > 0, before * bound.rule.factor, before))
        closed = _blocked(applying, len(scores))
        closed[excluded] = True
        yield from _suggest([bound for bound in applying if bound.rule.rank], scores, closed)

    def why_it_stays(
        self, profile: Profile, excluded: Ints, item: int, n: int, bounds: tuple[Floats, Floats] | None
    ) -> str | None:
        """A proof that taking likes back cannot push the item out of the top n.

        `bounds` are the least and the most that the model can give each item, if it knows.
        """
        if item in profile.liked:
            return None  # a repeat can itself be taken back
        if rule := self._pinning(item, n):
            return f"the business rule “{rule.name}” puts it there for everyone"
        # The bounds hold only under rules that multiply each score by a number that no like changes.
        if bounds is None or any(bound.likes or bound.rule.rank for bound in self.bound):
            return None
        lowest, highest = (self.apply(profile, scores, excluded) for scores in bounds)
        worst_case = highest.copy()
        worst_case[excluded] = 0
        worst_case[item] = lowest[item]
        rank = rank_of(worst_case, item)
        place = "rank 1" if rank == 1 else f"rank {rank} or better"
        return f"its popularity alone holds it at {place}" if rank and rank <= n else None

    def _pinning(self, item: int, n: int) -> BusinessRule | None:
        """A suggestion that holds the item in the top n, whatever a user likes."""
        if any(bound.blocks and item in bound.items for bound in self.bound):
            return None
        suggestions = [(bound.rule.rank, bound) for bound in self.bound if bound.rule.rank]
        for rank, bound in suggestions:
            if item in bound.items and not bound.likes:
                # At worst, everything suggested for this rank or a better one takes its turn first.
                turns = sum(len(other.items) for other_rank, other in suggestions if other_rank <= rank)
                if rank + turns - 1 <= n:
                    return bound.rule
        return None


def _blocked(rules: list[BoundRule], n_items: int) -> Flags:
    """A flag for each item that one of these rules keeps off the list."""
    closed = np.zeros(n_items, bool)
    for bound in rules:
        if bound.blocks:
            closed[bound.items] = True
    return closed


def _suggest(suggestions: list[BoundRule], scores: Floats, closed: Flags) -> Iterator[_Step]:
    """Scores that put each suggestion at its rank or better. Those that ask for one rank take turns."""
    # 1. Each open item, under the rule that asks the best rank for it.
    wanted: dict[int, BoundRule] = {}
    for bound in sorted(suggestions, key=lambda bound: bound.rule.rank or 0):
        for item in bound.items[~closed[bound.items]].tolist():
            wanted.setdefault(item, bound)
    if not wanted:
        return

    # 2. The order that the head of the list should have.
    ranks = {item: bound.rule.rank or 1 for item, bound in wanted.items()}
    head = top_positive(scores, max(ranks.values()) + 2 * len(ranks))
    levels = scores[head][::-1]  # ascending
    order, moved = _inserted(head.tolist(), ranks)

    # 3. From the bottom up, a score just above the item below, and short of the next item's.
    below = 0.0  # the best score further down the list
    lifted = 0.0  # the best score given to a suggestion so far
    for item in reversed(order):
        if item in moved or (item in wanted and scores[item] <= lifted):
            place = np.searchsorted(levels, below + _APART)
            above_all = below * (1 + _HEADROOM) or 1.0
            ceiling = levels[place] if place < len(levels) else above_all
            lifted = max(below + (ceiling - below) / (len(wanted) + 1), below + _APART / 100)
            yield _Step(wanted[item], item, lifted)
        below = max(below, scores[item])


def _inserted(order: list[int], ranks: dict[int, int]) -> tuple[list[int], set[int]]:
    """The order with each item at its rank or better, and the items that had to move for that."""
    moved = set()
    last_taken = -1
    for item, rank in ranks.items():
        place = max(rank - 1, last_taken + 1)
        if item not in order[: place + 1]:
            order = [other for other in order if other != item]
            order.insert(place, item)
            moved.add(item)
        last_taken = max(last_taken, order.index(item))
    return order, moved


def _check_names(rule: BusinessRule, ratings: Ratings) -> None:
    """Refuse an item, an attribute or a value that the data lacks."""
    try:
        for item_id in (*rule.if_likes, *rule.items):
            ratings.item_index(item_id)
        if rule.attribute is not None:
            check_values(ratings, rule.attribute, rule.values)
    except (UnknownItemError, SettingError) as error:
        raise type(error)(f"Business rule “{rule.name}”: ", error.message) from None


def _check_conflicts(rules: tuple[BoundRule, ...], ratings: Ratings) -> None:
    """A block on part of a boosted group, or for other users, is no conflict: it wins where both apply."""
    blocks = [_on_exact_matches(bound, ratings) for bound in rules if bound.blocks]
    for bound in rules:
        in_force = [block for block in blocks if block.likes <= bound.likes]
        closed = _blocked(in_force, ratings.n_items)
        if bound.blocks and closed.all():
            names = " and ".join(f"“{block.rule.name}”" for block in in_force)
            raise SettingError(f"No item is left to recommend after {names}. Loosen or remove a rule.")
        if bound.blocks or (bound.rule.factor or 1) < 1:
            continue  # only a rule that raises its items can be overruled
        shut = bound.items[closed[bound.items]]
        if len(shut) and (bound.rule.items or len(shut) == len(bound.items)):
            block = next(block for block in in_force if shut[0] in block.items)
            raise SettingError(
                f"Two business rules conflict: “{bound.rule.name}” {bound.rule.action}s "
                f"{ratings.labels[shut[0]]}, which “{block.rule.name}” keeps off the list. Change either."
            )


def _on_exact_matches(block: BoundRule, ratings: Ratings) -> BoundRule:
    """A block on just the items that have its values exactly as written.

    Only these are grounds for refusing another rule, so that every saved model opens. The block wins either way.
    """
    rule = block.rule
    if rule.action != "block" or rule.attribute is None:
        return block
    return block._replace(items=having_exactly(ratings, rule.attribute, rule.values))
