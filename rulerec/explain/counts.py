"""The counts that a reason may quote: among someone's own neighbors, or among everyone."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from rulerec.core import csr
from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.jit import kernel, unsigned
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings
from rulerec.explain.terms import Repeat, Rule, Term
from rulerec.mining.rule_counts import RuleCounts

_RECENT_ORDERS = 20  # these carry about two thirds of a repeat's score, however long the history


def are_fans(ratings: Ratings, users: Ints, item: int) -> Flags:
    """Which of these users like an item."""
    return are_in_row(ratings.fans, item, users)


def are_in_row(matrix: sparse.csr_array, row: int, columns: Ints) -> Flags:
    """In which of these columns a row has entries."""
    return _are_among(np.asarray(columns, np.int32), csr.row(matrix, row))


@kernel
def _are_among(values: Ints, ascending: Ints) -> Flags:
    """Binary searches that advance side by side and without branches, so that the processor overlaps them."""
    if not len(ascending):
        return np.zeros(len(values), np.bool_)
    starts = np.zeros(len(values), np.int64)
    length = len(ascending)
    while length > 1:
        half = length // 2
        for place in range(len(values)):
            starts[place] += half * (ascending[unsigned(starts[place] + half)] <= values[place])
        length -= half
    return ascending[starts] == values


def overall(ratings: Ratings, item: int, contribution: float = 0.0) -> Rule:
    """How many of all users like an item. All that it adds to a score is owed to that base rate."""
    fans, people = int(ratings.like_counts[item]), ratings.n_users
    return Rule(contribution, counts=RuleCounts(fans, people, fans, people), base=contribution)


def nearby(user_id: Id | None, fans: int, people: int) -> Rule:
    """So many of the people most like someone like an item."""
    return Rule(0.0, counts=RuleCounts(fans, people, fans, people), scope="own", user_id=user_id)


def pair(ratings: Ratings, like: int, item: int, contribution: float = 0.0, count: int | None = None) -> Rule:
    """The rule from one item to another among everyone. `count` is how many like both, if that is known."""
    fans = ratings.like_counts
    if count is None:
        rarer, other = (like, item) if fans[like] < fans[item] else (item, like)
        count = int(are_fans(ratings, csr.row(ratings.fans, rarer), other).sum())
    counts = RuleCounts(count, int(fans[like]), int(fans[item]), ratings.n_users)
    return Rule(contribution, antecedents=frozenset([ratings.item_ids[like]]), counts=counts)


def repeat(profile: Profile, item: int, contribution: float) -> Repeat:
    """How many of someone's last 20 orders held an item. If none did, the count goes back to the last that did."""
    orders = profile.orders
    n_orders = orders.shape[0]
    entries = np.flatnonzero(orders.indices == item)
    orders_back = n_orders + 1 - np.searchsorted(orders.indptr, entries, "right")  # 1 is their latest order
    window = max(min(_RECENT_ORDERS, n_orders), int(orders_back.min(initial=n_orders)))
    return Repeat(contribution, int(np.count_nonzero(orders_back <= window)), window)


def count_later(times: Floats) -> Ints:
    """For each of one person's ratings, how many of theirs are strictly later. Undated ones are the oldest."""
    times = np.where(np.isnan(times), -np.inf, times)
    return len(times) - np.searchsorted(np.sort(times), times, "right")


def rated_since(profile: Profile, rule: Term) -> int:
    """How many items someone rated after the one on the left of a rule."""
    if profile.times is None:
        return 0
    left = profile.ratings.item_index(next(iter(rule.antecedents)))
    return int(count_later(profile.times)[np.searchsorted(profile.items, left)])


class OwnNeighbors(NamedTuple):
    """Someone's own neighbors, most similar first."""

    users: Ints
    similarities: Floats
    sizes: list[int]  # of their neighborhoods, ascending. Each is the first so many of the users
