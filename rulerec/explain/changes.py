"""Before and after, side by side, with each move marked."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Flags, Ints, Objects
from rulerec.core.wording import listing
from rulerec.data.profile import Profile
from rulerec.explain import wording
from rulerec.explain.answer import item_columns
from rulerec.explain.counts import OwnNeighbors
from rulerec.explain.terms import Term

_EDITS_NAMED = 8


class Side(NamedTuple):
    """One of the two lists. Scores and terms are worked out when a frame asks for them."""

    profile: Profile
    neighbors: OwnNeighbors
    ranks: Mapping[int, int]  # by the position of each listed item, in the order shown
    score: Callable[[int], float]
    rows: Callable[[int], list[Term]]


@dataclass(frozen=True, eq=False, repr=False)
class Change:
    """A list before and after an edit, or without and with business rules. `model.what_if` gives one.

    Its frames hold what is on either side. In each, `move` is "new", "gone", "up", "down" or "same".
    """

    before: Side
    after: Side
    n: int

    @property
    def edits(self) -> list[str]:
        """How the two profiles differ, in words."""
        return _edits_between(self.before.profile, self.after.profile)

    @cached_property
    def _listed(self) -> tuple[Ints, dict[str, object]]:
        # What is liked on one side alone has changed its shelf, so its ranks do not compare.
        changed_shelf = np.setxor1d(self.before.profile.liked, self.after.profile.liked, assume_unique=True)
        return _line_up(self.before.ranks, self.after.ranks, changed_shelf)

    @cached_property
    def items(self) -> pd.DataFrame:
        """The new list, then what left it: item_id, title, move, and rank and score before and after.

        Where it holds repeats, `new_or_again` tells them from the rest.
        """
        items, moves = self._listed
        columns: dict[str, object] = {**item_columns(self.after.profile.ratings, items), **moves}
        for when, side in (("before", self.before), ("after", self.after)):
            columns[f"score_{when}"] = np.array([side.score(item) for item in items.tolist()], float)
        was_liked, is_liked = (np.isin(items, side.profile.liked) for side in (self.before, self.after))
        is_again = np.where(moves["move"] == "gone", was_liked, is_liked)
        if is_again.any():
            columns["new_or_again"] = np.where(is_again, "again", "new")
        return pd.DataFrame(columns)

    @cached_property
    def neighbors(self) -> pd.DataFrame:
        """The new neighbors, then those who left: user_id, move, and rank and similarity before and after."""
        before, after = self.before.neighbors, self.after.neighbors
        users, columns = _line_up(_ranks_of(before.users), _ranks_of(after.users))
        for when, side in (("before", before), ("after", after)):
            columns[f"similarity_{when}"] = pd.Series(side.similarities, side.users).reindex(users).to_numpy()
        return pd.DataFrame({"user_id": self.after.profile.ratings.user_column[users], **columns})

    @cached_property
    def rules(self) -> pd.DataFrame:
        """The rules that carry an item of either list, largest change first.

        item_id, title, kind, antecedents, rule, move, and the contributions, which add up to its two scores.
        """
        ratings = self.after.profile.ratings
        totals: dict[tuple, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for item in self._listed[0].tolist():
            for when, side in enumerate((self.before, self.after)):
                for row in side.rows(item):
                    totals[item, row.kind, row.antecedents, wording.rule_name(ratings, row)][when] += (
                        row.contribution
                    )
        keys = sorted(totals, key=lambda key: -abs(totals[key][1] - totals[key][0]))
        before, after = np.array([totals[key] for key in keys]).reshape(-1, 2).T
        items, kinds, antecedents, names = zip(*keys, strict=True) if keys else [()] * 4
        columns = {
            "kind": pd.array(kinds, dtype="str"),
            "antecedents": pd.Series(antecedents, dtype=object),
            "rule": pd.array(names, dtype="str"),
            "move": _moves(before != 0, after != 0, np.round(after - before, 12)),
            "contribution_before": before,
            "contribution_after": after,
        }
        return pd.DataFrame({**item_columns(ratings, np.array(items, np.int32)), **columns})

    def __str__(self) -> str:
        moves = self.items["move"].value_counts()
        counts = {"new": moves.get("new", 0), "gone": moves.get("gone", 0)}
        counts["moved"] = moves.get("up", 0) + moves.get("down", 0)
        told = [f"{count} {move}" for move, count in counts.items() if count]
        if "new_or_again" in self.items:
            return f"On the shelves: {listing(told)}." if told else "The shelves stay as they are."
        return f"In the top {self.n:,}: {listing(told)}." if told else f"The top {self.n:,} stays as it is."

    def __repr__(self) -> str:
        return f"<Change: {self}>"


def _edits_between(before: Profile, after: Profile) -> list[str]:
    """A phrase for each rating that was taken back, added or changed, as in "Rated Alien (1979) 4.5"."""
    ratings = after.ratings
    old = dict(zip(before.items.tolist(), before.values.tolist(), strict=True))
    new = dict(zip(after.items.tolist(), after.values.tolist(), strict=True))
    phrases = [f"Took back {ratings.labels[item]}" for item in old if item not in new]
    for item, rating in new.items():
        label = ratings.labels[item]
        if old.get(item) == rating:
            continue
        if ratings.kind != "ratings":
            phrases.append(f"Added {label}" if rating else f"Turned down {label}")
        elif item in old:
            phrases.append(f"Rated {label} {rating:g} instead of {old[item]:g}")
        else:
            phrases.append(f"Rated {label} {rating:g}")
    return phrases


def what_if_note(before: Profile, after: Profile) -> str:
    """What every view of an edited person says of them."""
    phrases = _edits_between(before, after)
    if len(phrases) > _EDITS_NAMED:
        phrases[_EDITS_NAMED - 1 :] = [f"And {len(phrases) - _EDITS_NAMED + 1:,} more changes"]
    return ". ".join(["This is a what-if, not the data as it is", *phrases]) + "."


def _ranks_of(ranking: Ints) -> dict[int, int]:
    """By each entry of a ranking, its rank."""
    return {entry: rank for rank, entry in enumerate(ranking.tolist(), 1)}


def _line_up(
    before: Mapping[int, int], after: Mapping[int, int], arriving: Ints | None = None
) -> tuple[Ints, dict[str, object]]:
    """Everything in either ranking, with its move and its ranks, which are blank where it is absent.

    What is `arriving` counts as new, even if it had a rank before.
    """
    both = np.array([*after, *(entry for entry in before if entry not in after)], np.int32)
    old, new = (np.array([ranks.get(entry, 0) for entry in both.tolist()], int) for ranks in (before, after))
    if arriving is not None:
        old[np.isin(both, arriving) & (new > 0)] = 0
    return both, {
        "move": _moves(old > 0, new > 0, old - new),
        "rank_before": pd.arrays.IntegerArray(old, old == 0),
        "rank_after": pd.arrays.IntegerArray(new, new == 0),
    }


def _moves(before: Flags, after: Flags, gain: np.ndarray) -> Objects:
    """The move of each entry, from whether it is there on each side and how much it gained."""
    return np.select(
        [after & ~before, before & ~after, gain > 0, gain < 0], ["new", "gone", "up", "down"], "same"
    )
