"""The counts that a reason may quote: among someone's own neighbors, or among everyone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.ratings import Profile, Ratings
from rulerec.explain.evidence import Row

_RECENT_ORDERS = 20  # these carry about two thirds of a repeat's score, however long the history


class Fans(NamedTuple):
    """The likes by item: the fans of item i are `users[starts[i]:starts[i + 1]]`, in ascending order."""

    starts: Ints
    users: Ints

    @classmethod
    def of(cls, ratings: Ratings) -> "Fans":
        """Built when first asked for, and kept with the data."""

        def by_item() -> Fans:
            columns = ratings.likes.tocsc()
            return cls(columns.indptr, columns.indices)

        return ratings.derived.get("fans", by_item)

    @property
    def nbytes(self) -> int:
        """Its size in the data's cache."""
        return self.starts.nbytes + self.users.nbytes

    def of_item(self, item: int) -> Ints:
        """The users who like an item."""
        return self.users[self.starts[item] : self.starts[item + 1]]

    def among(self, users: Ints, item: int) -> Flags:
        """Which of these users like an item."""
        fans = self.of_item(item)
        return np.searchsorted(fans, users, "right") > np.searchsorted(fans, users, "left")


def overall(ratings: Ratings, item: int) -> Row:
    """How many of all users like an item, as a row that adds nothing to a score."""
    fans, users = int(ratings.like_counts[item]), ratings.n_users
    return Row("popular", 0.0, count=fans, antecedent_count=users, consequent_count=fans, people=users)


def pair(ratings: Ratings, antecedent: int, item: int, contribution: float = 0.0) -> Row:
    """The rule from one item to another, counted among everyone."""
    fans = Fans.of(ratings)
    rarer, other = sorted((antecedent, item), key=lambda each: ratings.like_counts[each])
    return Row(
        "rule",
        contribution,
        antecedents=frozenset([ratings.item_ids[antecedent]]),
        count=int(fans.among(fans.of_item(rarer), other).sum()),
        antecedent_count=int(ratings.like_counts[antecedent]),
        consequent_count=int(ratings.like_counts[item]),
        people=ratings.n_users,
    )


def repeat(profile: Profile, item: int, contribution: float) -> Row:
    """How many of someone's last 20 orders held an item. If none did, the count goes back to the last that did."""
    orders = profile.orders
    n_orders = orders.shape[0]
    # 1 is their latest order.
    orders_back = (
        n_orders + 1 - np.searchsorted(orders.indptr, np.flatnonzero(orders.indices == item), "right")
    )
    window = max(min(_RECENT_ORDERS, n_orders), int(orders_back.min(initial=n_orders)))
    count = int(np.count_nonzero(orders_back <= window))
    return Row("repeat", contribution, scope="own", count=count, antecedent_count=window)


def rated_since(profile: Profile, row: Row) -> int:
    """How many items someone rated after the one on the left of a rule."""
    if profile.times is None:
        return 0
    place = np.searchsorted(profile.items, profile.ratings.item_index(next(iter(row.antecedents))))
    times = np.nan_to_num(profile.times, nan=-np.inf)  # what has no date is the oldest
    return int(np.count_nonzero(times > times[place]))


@dataclass(eq=False)
class Circle:
    """Someone and their own neighbors, who are looked up only once a count needs them."""

    profile: Profile
    find_neighbors: Callable[[Profile], tuple[Ints, Floats]]  # users and similarities, most similar first
    sizes: tuple[int, ...] = ()  # of the model's neighborhoods, each of which is the first so many neighbors

    @cached_property
    def neighbors(self) -> tuple[Ints, Floats]:
        """The neighbors and their similarities, most similar first."""
        return self.find_neighbors(self.profile)

    def shares(self, item: int) -> list[Row]:
        """How many like an item in each neighborhood, from the smallest to the largest."""
        users = self.neighbors[0]
        is_fan = Fans.of(self.profile.ratings).among(users, item)
        rows = []
        for size in sorted({min(size, len(users)) for size in self.sizes} - {0}):
            fans = int(is_fan[:size].sum())
            counts = {"count": fans, "antecedent_count": size, "consequent_count": fans, "people": size}
            rows.append(Row("popular", 0.0, user_id=self.profile.user_id, scope="own", **counts))  # type: ignore[arg-type]
        return rows

    def shared_taste(self, item: int, size: int, most: int) -> Ints:
        """The target's likes that most set the item's fans among the first `size` neighbors apart from everyone."""
        ratings, liked = self.profile.ratings, self.profile.liked
        is_fan = Fans.of(ratings).among(self.neighbors[0][:size], item)
        shares = self._shared_likes[:size][is_fan].mean(axis=0)
        lead = shares - ratings.like_counts[liked] / ratings.n_users
        lead[liked == item] = 0
        return liked[top_positive(lead, most)]

    @cached_property
    def _shared_likes(self) -> Flags:
        """Neighbors × the target's likes."""
        return self.profile.ratings.likes[self.neighbors[0]][:, self.profile.liked].toarray() > 0
