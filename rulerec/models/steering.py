"""Business rules bound to one data set: which items they mean, and what they do to a user's scores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.errors import SettingError, UnknownItemError
from rulerec.core.ranking import top_positive
from rulerec.data.ids import id_text, in_order
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain.evidence import Row
from rulerec.explain.why_not import rank_of
from rulerec.models.business import BusinessRule, BusinessRules

_HEADROOM = 0.05  # how far above the best score a suggestion may go
_APART = 1e-8  # scores closer than this leave no room for a suggestion between them


def attributes(ratings: Ratings) -> dict[str, str]:
    """The item table's columns but the title, by their names as text."""
    return {str(column): column for column in ratings.items.columns if column != "title"}


def attribute_values(ratings: Ratings, attribute: str) -> dict[str, Ints]:
    """Each value of an attribute, in natural order, with its items. `|` separates a cell's values."""
    columns = attributes(ratings)
    if attribute not in columns:
        way_out = f"Use one of: {', '.join(columns)}." if columns else "Load an item table that has it."
        raise SettingError(f"The items have no attribute “{attribute}”. {way_out}")

    def index() -> dict[str, Ints]:
        holders = defaultdict(list)
        for item, cell in enumerate(ratings.items[columns[attribute]].tolist()):
            for value in (
                set() if pd.isna(cell) else {part.strip() for part in id_text(cell).split("|")} - {""}
            ):
                holders[value].append(item)
        return {value: np.array(holders[value]) for value in in_order(holders)}

    return ratings.derived.get(("attribute", attribute), index)


class Bound(NamedTuple):
    rule: BusinessRule
    items: Ints  # what it acts on: for "only", the items that it shuts out
    likes: frozenset[int]

    @property
    def blocks(self) -> bool:
        return self.rule.action in ("block", "only")


@dataclass(frozen=True, eq=False)
class Steering:
    """Blocks act first, then boosts, then suggestions, so nothing brings a blocked item back."""

    bound: tuple[Bound, ...] = ()

    @classmethod
    def bind(cls, rules: BusinessRules, ratings: Ratings) -> Steering:
        """Refuses rules that name what the data lacks, or that another rule always overrules."""
        if not isinstance(rules, BusinessRules):
            raise SettingError(f"business_rules must be an rr.BusinessRules; got {rules!r}.")
        bound = tuple(_bind(rule, ratings) for rule in rules)
        _check_conflicts(bound, ratings)
        return cls(bound)

    def applying(self, profile: Profile) -> list[Bound]:
        liked = set(profile.liked.tolist()) if any(bound.likes for bound in self.bound) else set()
        return [bound for bound in self.bound if bound.likes <= liked]

    def blocking(self, profile: Profile, item: int) -> list[BusinessRule]:
        return [bound.rule for bound in self.applying(profile) if bound.blocks and item in bound.items]

    def why_it_stays(
        self, profile: Profile, item: int, n: int, bounds: tuple[Floats, Floats] | None
    ) -> str | None:
        """A proof that taking likes back cannot push the item out of the top n.

        `bounds` are the least and the most that the model can give each item, if it knows.
        """
        if rule := self._pinning(item, n):
            return f"the business rule “{rule.name}” puts it there for everyone"
        # The bounds hold only under rules that multiply each score by a number that no like changes.
        if bounds is None or any(bound.likes or bound.rule.rank for bound in self.bound):
            return None
        lowest, worst_case = (self.apply(profile, scores) for scores in bounds)
        worst_case[profile.seen], worst_case[item] = 0, lowest[item]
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

    def apply(self, profile: Profile, scores: Floats) -> Floats:
        """Changes the scores in place."""
        for _, items, changed in self._steps(profile, scores) if self.bound else ():
            scores[items] = changed
        return scores

    def rows(self, profile: Profile, scores: Floats, item: int) -> list[Row]:
        """What each rule adds to the item's score, as it changes the scores in place."""
        rows = []
        for rule, items, changed in self._steps(profile, scores):
            before = scores[item]
            scores[items] = changed
            if scores[item] != before:
                left = frozenset(
                    profile.ratings.item_ids[profile.ratings.item_index(i)] for i in rule.if_likes
                )
                rows.append(Row("business", float(scores[item] - before), antecedents=left, name=rule.name))
        return rows

    def reach(self, profile: Profile, scores: Floats, n: int) -> Ints:
        """For each rule alone, then for all together: whether it applies, and whether it changes the list."""
        plain = top_positive(scores, n)
        marks = []
        for steering in [*(Steering((bound,)) for bound in self.bound), self]:
            applies = bool(steering.applying(profile))
            steered = top_positive(steering.apply(profile, scores.copy()), n) if applies else plain
            marks.append((applies, not np.array_equal(plain, steered)))
        return np.array(marks, np.int64)

    def _steps(
        self, profile: Profile, scores: Floats
    ) -> Iterator[tuple[BusinessRule, Ints | int, Floats | float]]:
        """The one computation behind both ranking and explaining. The caller makes each change."""
        applying = self.applying(profile)
        closed = np.zeros(len(scores), bool)
        closed[profile.seen] = True
        for bound in applying:
            if bound.blocks:
                closed[bound.items] = True
                yield bound.rule, bound.items, np.minimum(scores[bound.items], 0)
        for rule, items, _ in applying:
            if rule.factor:
                # Only what speaks for an item is multiplied, or a boost would sink a score below 0 further.
                yield rule, items, np.where(scores[items] > 0, scores[items] * rule.factor, scores[items])
        yield from _suggest([bound for bound in applying if bound.rule.rank], scores, closed)


@dataclass(frozen=True, eq=False)
class Reach:
    rules: pd.DataFrame  # name, applies (users who meet its condition), touched (users whose list it changes)
    touched: int  # users whose list changes under all rules together
    n_users: int

    @classmethod
    def counted(cls, rules: BusinessRules, counts: Ints, n_users: int) -> Reach:
        names = pd.array([rule.name for rule in rules], dtype="str")
        frame = pd.DataFrame({"name": names, "applies": counts[:-1, 0], "touched": counts[:-1, 1]})
        return cls(frame, int(counts[-1, 1]), n_users)

    def __str__(self) -> str:
        return f"Together, the business rules change the lists of {self.touched:,} of {self.n_users:,} users."


def _suggest(
    suggestions: list[Bound], scores: Floats, closed: Flags
) -> Iterator[tuple[BusinessRule, int, float]]:
    """Scores that seat each suggestion at its rank or better. Those that ask for one seat take turns."""
    wanted: dict[int, BusinessRule] = {}
    for rule, items, _ in sorted(suggestions, key=lambda bound: bound.rule.rank or 0):
        for item in items[~closed[items]].tolist():
            wanted.setdefault(item, rule)
    if not wanted:
        return
    order = top_positive(scores, max(rule.rank or 0 for rule in wanted.values()) + 2 * len(wanted)).tolist()
    levels = scores[order][::-1]
    moved, taken = set(), -1
    for item, rule in wanted.items():
        seat = max((rule.rank or 0) - 1, taken + 1)
        if item not in order[: seat + 1]:
            order = [other for other in order if other != item]
            order.insert(seat, item)
            moved.add(item)
        taken = max(taken, order.index(item))

    below, lifted = 0.0, 0.0  # the best score further down the list, and the best of a lifted item
    for item in reversed(order):
        if item in moved or (item in wanted and scores[item] <= lifted):
            place = np.searchsorted(levels, below + _APART)
            ceiling = levels[place] if place < len(levels) else below * (1 + _HEADROOM) or 1.0
            lifted = max(below + (ceiling - below) / (len(wanted) + 1), below + _APART / 100)
            yield wanted[item], item, lifted
        below = max(below, scores[item])


def _bind(rule: BusinessRule, ratings: Ratings) -> Bound:
    try:
        likes = frozenset(map(ratings.item_index, rule.if_likes))
        items: Ints = np.array([ratings.item_index(item_id) for item_id in rule.items], np.int64)
        if rule.attribute is not None:
            items = _having(ratings, rule.attribute, rule.values)
    except (UnknownItemError, SettingError) as error:
        raise type(error)(f"Business rule “{rule.name}”: {error}") from None
    if rule.action == "only":
        items = np.setdiff1d(np.arange(ratings.n_items), items, assume_unique=True)
    return Bound(rule, items, likes)


def _having(ratings: Ratings, attribute: str, values: tuple[str, ...]) -> Ints:
    holders = attribute_values(ratings, attribute)
    for value in values:
        if value not in holders:
            examples = ", ".join(f"“{v}”" for v in get_close_matches(value, holders) or list(holders)[:3])
            way_out = f"Use one of its values, such as {examples}." if holders else "That column is empty."
            raise SettingError(f"No item has “{value}” as its {attribute}. {way_out}")
    return np.unique(np.concatenate([holders[value] for value in values]))


def _check_conflicts(rules: tuple[Bound, ...], ratings: Ratings) -> None:
    """A block on part of a boosted group, or for other users, is no conflict: it wins where both apply."""
    for bound in rules:
        blocks = [other for other in rules if other.blocks and other.likes <= bound.likes]
        closed = np.zeros(ratings.n_items, bool)
        for block in blocks:
            closed[block.items] = True
        if bound.blocks and closed.all():
            names = " and ".join(f"“{block.rule.name}”" for block in blocks)
            raise SettingError(f"No item is left to recommend after {names}. Loosen or remove a rule.")
        if bound.blocks or (bound.rule.factor or 1) < 1:
            continue
        shut = bound.items[closed[bound.items]]
        if len(shut) and (bound.rule.items or len(shut) == len(bound.items)):
            block = next(block for block in blocks if shut[0] in block.items)
            raise SettingError(
                f"Two business rules conflict: “{bound.rule.name}” {bound.rule.action}s "
                f"{ratings.labels[shut[0]]}, which “{block.rule.name}” keeps off the list. Change either."
            )
