"""The counts that a reason may quote: among someone's own neighbors, or among everyone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from rulerec.core import csr
from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain.evidence import Row

_RECENT_ORDERS = 20  # these carry about two thirds of a repeat's score, however long the history


def are_fans(ratings: Ratings, users: Ints, item: int) -> Flags:
    """Which of these users like an item."""
    fans = csr.row(ratings.fans, item)
    return np.searchsorted(fans, users, "right") > np.searchsorted(fans, users, "left")


def overall(ratings: Ratings, item: int, contribution: float = 0.0) -> Row:
    """How many of all users like an item. All that the row adds to a score is owed to that base rate."""
    return _share(int(ratings.like_counts[item]), ratings.n_users, contribution)


def _share(fans: int, people: int, contribution: float = 0.0) -> Row:
    """A rule with nothing on the left, which all the people meet."""
    return Row(
        "popular",
        contribution,
        base=contribution,
        count=fans,
        antecedent_count=people,
        consequent_count=fans,
        people=people,
    )


def pair(ratings: Ratings, antecedent: int, item: int, contribution: float = 0.0) -> Row:
    """The rule from one item to another, counted among everyone."""
    rarer, other = sorted((antecedent, item), key=lambda each: ratings.like_counts[each])
    return Row(
        "rule",
        contribution,
        antecedents=frozenset([ratings.item_ids[antecedent]]),
        count=int(are_fans(ratings, csr.row(ratings.fans, rarer), other).sum()),
        antecedent_count=int(ratings.like_counts[antecedent]),
        consequent_count=int(ratings.like_counts[item]),
        people=ratings.n_users,
    )


def repeat(profile: Profile, item: int, contribution: float) -> Row:
    """How many of someone's last 20 orders held an item. If none did, the count goes back to the last that did."""
    orders = profile.orders
    n_orders = orders.shape[0]
    entries = np.flatnonzero(orders.indices == item)
    orders_back = n_orders + 1 - np.searchsorted(orders.indptr, entries, "right")  # 1 is their latest order
    window = max(min(_RECENT_ORDERS, n_orders), int(orders_back.min(initial=n_orders)))
    count = int(np.count_nonzero(orders_back <= window))
    return Row("repeat", contribution, scope="own", count=count, antecedent_count=window)


def trend(
    contribution: float, days: int, recent: tuple[int, int], ever: tuple[int, int], in_orders: bool
) -> Row:
    """An item's demand. `recent` and `ever` each count its orders, or else its likes, and then those of all items."""
    return Row(
        "trend",
        contribution,
        count=recent[0],
        antecedent_count=recent[1],
        consequent_count=ever[0],
        people=ever[1],
        weight=days,
        name="order" if in_orders else "",
    )


def count_later(times: Floats) -> Ints:
    """For each of one person's ratings, how many of theirs are strictly later. Undated ones are the oldest."""
    times = np.where(np.isnan(times), -np.inf, times)
    return len(times) - np.searchsorted(np.sort(times), times, "right")


def rated_since(profile: Profile, row: Row) -> int:
    """How many items someone rated after the one on the left of a rule."""
    if profile.times is None:
        return 0
    left = profile.ratings.item_index(next(iter(row.antecedents)))
    return int(count_later(profile.times)[np.searchsorted(profile.items, left)])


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
        is_fan = are_fans(self.profile.ratings, users, item)
        sizes = sorted({min(size, len(users)) for size in self.sizes} - {0})
        rows = [_share(int(is_fan[:size].sum()), size) for size in sizes]
        return [row._replace(user_id=self.profile.user_id, scope="own") for row in rows]

    def shared_taste(self, item: int, size: int, most: int) -> Ints:
        """The target's likes that most set the item's fans among the first `size` neighbors apart from everyone."""
        ratings, liked = self.profile.ratings, self.profile.liked
        is_fan = are_fans(ratings, self.neighbors[0][:size], item)
        shares = self._shared_likes[:size][is_fan].mean(axis=0)
        lead = shares - ratings.like_counts[liked] / ratings.n_users
        lead[liked == item] = 0
        return liked[top_positive(lead, most)]

    @cached_property
    def _shared_likes(self) -> Flags:
        """Neighbors × the target's likes."""
        return self.profile.ratings.likes[self.neighbors[0]][:, self.profile.liked].toarray() > 0
