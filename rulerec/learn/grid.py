"""The small table that a student edits, and its text form, which is what links and the clipboard carry."""

from __future__ import annotations

import csv
import io
import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from propcache import cached_property
from scipy import sparse

from rulerec.core.errors import DataError
from rulerec.data.catalog import align_items
from rulerec.data.ids import in_order
from rulerec.data.ratings import Kind, Ratings
from rulerec.learn.formulas import Rule
from rulerec.mining.rule_counts import RuleCounts

MOST_USERS, MOST_ITEMS, LONGEST_NAME, HIGHEST_RATING = 14, 10, 24, 10
MOST_NODES = 130  # in a graph of a table's itemsets
_LONGEST_TEXT = 10_000

Cell = tuple[str, str]  # user, item


@dataclass(frozen=True)
class Grid:
    """Unlike a file of ratings, it keeps its empty rows and columns. Both axes are in natural order."""

    users: tuple[str, ...]
    items: tuple[str, ...]
    rows: tuple[tuple[float | None, ...], ...]

    @classmethod
    def of(cls, users: Sequence[str], items: Sequence[str], values: Mapping[Cell, float | None]) -> Grid:
        _check_names(users, "person", "people", MOST_USERS)
        _check_names(items, "item", "items", MOST_ITEMS)
        users, items = in_order(users), in_order(items)
        return cls(tuple(users), tuple(items), tuple(tuple(values.get((u, i)) for i in items) for u in users))

    @classmethod
    def from_text(cls, text: str) -> Grid:
        """Items across the first line and a person on each further one, separated by commas or tabs."""
        header, *lines = _cells(text)
        items = header[1:]
        if any(any(line[len(header) :]) for line in lines):
            raise DataError(
                "A line has more cells than the first. Start the first line with a heading for the people, "
                "and write half stars with a point, as in 3.5."
            )
        values = {
            (line[0], item): _rating(cell, line[0], item)
            for line in lines
            for item, cell in zip(items, line[1:], strict=False)
        }
        return cls.of([line[0] for line in lines], items, values)

    @classmethod
    def from_baskets(cls, text: str) -> Grid:
        """A basket on each line, its items separated by commas or tabs."""
        baskets = {f"User{place}": line for place, line in enumerate(_cells(text), 1)}
        values = {(user, item): 1.0 for user, basket in baskets.items() for item in basket if item}
        return cls.of(list(baskets), list({item for _, item in values}), values)

    def to_text(self) -> str:
        out = io.StringIO()
        rows = ([user, *("" if v is None else f"{v:g}" for v in self.row(user))] for user in self.users)
        csv.writer(out, lineterminator="\n").writerows([["user", *self.items], *rows])
        return out.getvalue().rstrip("\n")

    def row(self, user: str) -> tuple[float | None, ...]:
        return self.rows[self.users.index(user)]

    @cached_property
    def values(self) -> dict[Cell, float]:
        """The cells that hold a rating."""
        return {
            (user, item): value
            for user in self.users
            for item, value in zip(self.items, self.row(user), strict=True)
            if value is not None
        }

    def rate(self, user: str, item: str, value: float | None) -> Grid:
        return Grid.of(self.users, self.items, {**self.values, (user, item): value})

    def cycle(self, user: str, item: str, *, dislikes: bool = True) -> Grid:
        """What a click does: one more star, or from unknown to like to dislike, and then back to unknown."""
        value = self.values.get((user, item))
        if value is None:
            return self.rate(user, item, 1.0)
        if self.has_stars:
            return self.rate(user, item, value // 1 + 1 if value < 5 else None)
        return self.rate(user, item, 0.0 if value and dislikes else None)

    @property
    def has_stars(self) -> bool:
        return not set(self.values.values()) <= {0, 1}

    @cached_property
    def ratings(self) -> Ratings:
        """Built from its arrays, since the reader would drop empty rows and columns."""
        rated = np.array([[value is not None for value in row] for row in self.rows])
        indptr = np.append(0, np.cumsum(rated.sum(axis=1))).astype(np.int32)
        data = np.array(list(self.values.values()), np.float64)
        matrix = sparse.csr_array((data, np.nonzero(rated)[1].astype(np.int32), indptr), shape=rated.shape)
        kind: Kind = "ratings" if self.has_stars else "likes" if data.all() else "binary"
        item_ids = np.array(self.items, object)
        return Ratings(matrix, np.array(self.users, object), item_ids, align_items(None, item_ids), kind)

    @cached_property
    def baskets(self) -> dict[str, list[str]]:
        return {user: self.ratings.profile(user).likes for user in self.users}

    def holders(self, items: Iterable[str]) -> list[str]:
        """The people who like all of these."""
        wanted = set(items)
        return [user for user, basket in self.baskets.items() if wanted <= set(basket)]

    def rule(self, left: Collection[str], right: str) -> Rule:
        both, with_left, with_right = (len(self.holders(items)) for items in ([*left, right], left, [right]))
        return Rule(frozenset(left), right, RuleCounts(both, with_left, with_right, len(self.users)))

    def unknown(self, user: str) -> list[str]:
        return [item for item in self.items if (user, item) not in self.values]

    def check_filled(self) -> None:
        """Refuse, with a hint, a table from which no rule can be learned."""
        if len(self.users) < 2 or len(self.items) < 2:
            raise DataError("This step needs at least two people and two items. Paste a larger table.")
        if not any(self.baskets.values()):
            raise DataError("Nobody likes anything yet, so there is nothing to count. Click a few cells.")


def _cells(text: str) -> list[list[str]]:
    if len(text) > _LONGEST_TEXT:
        raise DataError(f"That is too much text. A lesson holds {MOST_USERS} people and {MOST_ITEMS} items.")
    separator = "\t" if "\t" in text else ","  # no name holds a tab, and a spreadsheet copies with tabs
    reader = csv.reader(text.splitlines(), delimiter=separator, skipinitialspace=True)
    lines = [[" ".join(cell.split()) for cell in line] for line in reader]
    lines = [line for line in lines if any(line)]
    if not lines:
        raise DataError("There is nothing to read. Paste a few lines first.")
    return lines


def _rating(cell: str, user: str, item: str) -> float | None:
    if cell in ("", ".", "?", "-"):
        return None
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        value = math.nan
    if 0 <= value <= HIGHEST_RATING:
        return round(value, 2)
    raise DataError(
        f"“{cell[:30]}” ({user[:30]}, {item[:30]}) is not a rating. Use a number from 0 to {HIGHEST_RATING}, "
        "or leave the cell empty."
    )


def _check_names(names: Sequence[str], one: str, many: str, most: int) -> None:
    if not names:
        raise DataError(
            f"The table has no {many}. Separate its cells with commas or tabs, a person on each line."
        )
    if len(names) > most:
        raise DataError(f"A lesson holds up to {most} {many}, and this has {len(names)}. Remove some.")
    for name, times in Counter(names).items():
        if not 0 < len(name) <= LONGEST_NAME:
            raise DataError(
                f"Give each {one} a name of 1 to {LONGEST_NAME} characters; one is “{name[:40]}”."
            )
        if times > 1:
            raise DataError(f"“{name}” is there {times} times. Give each {one} a different name.")
