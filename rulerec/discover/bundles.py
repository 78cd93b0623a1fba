"""Sets of items that are ordered together, with what they bring in."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.csr import with_values
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover.chance import ALONE_Z, COLUMNS, Chance
from rulerec.discover.pairs import FEWEST_TOGETHER, users_holding
from rulerec.mining.rule_counts import FEWEST_PEOPLE

# A set that few buyers of its main item want is no offer, however real it is.
_GOOD_ATTACH_RATE = 0.2
_LOWEST_ATTACH_RATE = 0.02
_FEWEST_PAIRS = 20
_MOST_PAIRS = 1000  # the most ordered ones
_MOST_TRIPLES = 1000
MOSTLY = 0.5  # above this `top_buyer_share`, a set says more about one customer than about the shop


def bundles(ratings: Ratings, n: int = 100, *, by: str = "excess_low", overlap: bool = False) -> pd.DataFrame:
    """Up to `n` sets of two or three items that share more orders than orders of the same size would give.

    Each pair in a set is solid, and a fifth of the orders with its most ordered item hold all of it. Where there are
    fewer than 20 such pairs, the next best fill up. Without orders, each user or basket is one.

    Solid sets come first, each verdict `by` "excess_low", "orders" or, with prices, "revenue". An item is only in
    its best set, so that the revenues add up; `overlap` lists every set.

    The columns are `items`, `titles`, `orders`, `revenue` (less returns), `attach_rate`, `lead_id`, `lead_title`,
    `lead_orders`, `partial_orders`, `lift`, `top_buyer_share`, and those of the test as in `find_rules`.

    Examples
    --------
    >>> orders = [["tea", "jam"]] * 30 + [["tea"]] * 10 + [["soap"]] * 60
    >>> lines = pd.DataFrame({"user_id": range(100), "item_id": orders}).explode("item_id")
    >>> rr.bundles(rr.Ratings.from_frame(lines))[["titles", "orders", "attach_rate", "partial_orders"]]
          titles  orders  attach_rate  partial_orders
    0  jam + tea      30         0.75              10
    """
    check_ratings(ratings)
    check_count("n", n)
    check_choice("by", by, rankings(ratings))
    orders = ratings.by_order() if ratings.like_counts.any() else ratings  # dislikes make no orders
    table = ratings.derived.get("bundles", lambda: _all_bundles(orders))
    table = table.sort_values(["grade", by], ascending=[True, False], ignore_index=True).drop(columns="grade")
    return (table if overlap else _without_overlap(table)).head(n)


def rankings(ratings: Ratings) -> list[str]:
    """The columns by which the bundles of this data can be ranked."""
    return ["excess_low", "revenue", "orders"] if ratings.has_prices else ["excess_low", "orders"]


def _without_overlap(table: pd.DataFrame) -> pd.DataFrame:
    """The sets that share no item with a better one, since ten mixes of the same five bags are one finding."""
    sets: list[frozenset[Id]] = table["items"].tolist()
    n_orders = dict(zip(sets, table["orders"].tolist(), strict=True))
    fuller_sets = defaultdict(list)  # for a pair: the triples that most of its orders hold, best first
    for triple in (items for items in sets if len(items) == 3):
        for pair in map(frozenset, combinations(triple, 2)):
            if n_orders[triple] > n_orders[pair] / 2:
                fuller_sets[pair].append(triple)

    chosen = set()
    taken: set[Id] = set()
    for items in sets:
        for candidate in [*fuller_sets[items], items]:
            if taken.isdisjoint(candidate):
                chosen.add(candidate)
                taken |= candidate
    return table.loc[[items in chosen for items in sets]].reset_index(drop=True)


def _all_bundles(orders: Ratings) -> pd.DataFrame:
    """A row for each set, in the order of the catalog: the columns of `bundles`, and its verdict's `grade`."""
    pairs = _best_pairs(orders)
    sets = pd.concat([pairs.assign(c=-1), _triples(orders, pairs[pairs["grade"] == 0])])
    sets = sets.sort_values(["a", "b", "c"], ignore_index=True)
    members = [row[row >= 0] for row in sets[["a", "b", "c"]].to_numpy()]
    item_ids = [frozenset(orders.item_ids[items].tolist()) for items in members]
    leads = np.array([items[orders.like_counts[items].argmax()] for items in members], int)

    spend = None if orders.spend is None else with_values(orders.matrix, _net_spend(orders)).tocsc()
    figures = np.array([_figures(orders, items, spend) for items in members]).reshape(-1, 4)
    revenues, top_buyer_shares, n_with_any, if_unrelated = figures.T
    columns = {
        "items": pd.Series(item_ids, dtype=object),
        "titles": pd.Series(map(orders.join_labels, item_ids), dtype="str"),
        "orders": sets["orders"].astype(np.int64),
        **({} if spend is None else {"revenue": revenues}),
        "attach_rate": sets["orders"] / orders.like_counts[leads],
        "lead_id": orders.item_column[leads],
        "lead_title": orders.items["title"].array[leads],
        "lead_orders": orders.like_counts[leads].astype(np.int64),
        "partial_orders": (n_with_any - sets["orders"]).astype(np.int64),
        "lift": sets["orders"] / if_unrelated,
        "top_buyer_share": top_buyer_shares,
    }
    return pd.DataFrame(columns).join(sets[[*COLUMNS, "grade"]]).astype({"verdict": "str"})


def _figures(orders: Ratings, items: Ints, spend: sparse.csc_array | None) -> list[float]:
    """A set's worth, its top buyer's share of that, the orders with any of it, and its count if it were unrelated."""
    whole = users_holding(orders, items)
    worth = np.ones(len(whole)) if spend is None else spend[:, items][whole].sum(axis=1)  # of each order
    by_buyer = np.bincount(np.unique(orders.owners[whole], return_inverse=True)[1], worth)
    top_buyer_share = by_buyer.max() / worth.sum() if worth.sum() > 0 else 0.0
    if_unrelated = orders.n_users * float(np.prod(orders.like_counts[items] / orders.n_users))
    return [worth.sum(), top_buyer_share, len(users_holding(orders, items, least=1)), if_unrelated]


def _best_pairs(orders: Ratings) -> pd.DataFrame:
    """The pairs a < b that make the best bundles, with their tests."""
    chance = Chance.of(orders)
    # Only where too few are likely is it worth looking at every pair above its expected count.
    for least, least_z in [(FEWEST_PEOPLE, ALONE_Z), (FEWEST_TOGETHER, 0)]:
        blocks = []
        for block in chance.searched.blocks():
            found = chance.search(block, least, least_z, once=True)
            attach_rates = found.count / np.maximum(found.left_count, found.right_count)
            columns = {"a": found.left, "b": found.right, "orders": found.count, "attach_rate": attach_rates}
            pairs = pd.DataFrame(columns | found.columns() | {"grade": found.grade})
            are_products = ~orders.fees[found.left] & ~orders.fees[found.right]
            blocks.append(_best(pairs[are_products & (attach_rates >= _LOWEST_ATTACH_RATE)]))
        best = _best(pd.concat(blocks, ignore_index=True))
        if (best["grade"] <= 1).sum() >= _FEWEST_PAIRS:
            break
    return best


def _best(pairs: pd.DataFrame) -> pd.DataFrame:
    """The solid pairs with a good attach rate. Where those are few, the next best fill up."""
    is_good = (pairs["grade"] == 0) & (pairs["attach_rate"] >= _GOOD_ATTACH_RATE)
    if is_good.sum() >= _FEWEST_PAIRS:
        return pairs[is_good].nlargest(_MOST_PAIRS, "orders")
    merit = pairs["attach_rate"].where(pairs["grade"] == 0, -pairs["p_value"])
    return pairs.iloc[np.lexsort((-merit, pairs["grade"]))[:_FEWEST_PAIRS]]


def _triples(orders: Ratings, solid: pd.DataFrame) -> pd.DataFrame:
    """Sets of three solid pairs that have a good attach rate as a whole, with their tests."""
    # With a < b < c, the pairs (a, b) and (b, c) make a triple if (a, c) is a pair too.
    triples = solid.merge(solid.rename(columns={"a": "b", "b": "c"}), on="b", suffixes=("", "_bc"))
    triples = triples.merge(solid.rename(columns={"b": "c"}), on=["a", "c"], suffixes=("", "_ac"))
    triples = triples.loc[triples.filter(like="orders").min(axis=1).nlargest(_MOST_TRIPLES).index]
    members = triples[["a", "b", "c"]].to_numpy()
    third = Chance.of(orders).rules(members[:, :2], members[:, 2])
    # By chance, the first two would share fewer orders for the third to join.
    triples = triples.assign(
        orders=third.count,
        expected=third.expected / triples["excess"],
        excess_low=third.excess_low * triples["excess"],
        excess=third.excess * triples["excess"],
        p_value=triples.filter(like="p_value").max(axis=1),
        p_adjusted=triples.filter(like="p_adjusted").max(axis=1),
    )
    return triples[third.count >= _GOOD_ATTACH_RATE * orders.like_counts[members].max(axis=1)]


def _net_spend(orders: Ratings) -> Floats:
    """`orders.spend`, less what came back later. A return is taken off its customer's latest purchases before it."""
    rows = orders.rows
    assert orders.spend is not None and rows.spend is not None
    # Guests, who cannot be told apart, count as one customer.
    owners = np.zeros(len(rows), np.int64) if rows.owners is None else rows.owners.codes.astype(np.int64)
    keys = owners * len(rows.items.ids) + rows.items.codes
    # What an order took back of its own lines is netted already, or has left it without the item.
    lines = rows.users.codes.astype(np.int64) * len(rows.items.ids) + rows.items.codes
    is_return = (rows.quantities < 0) & ~np.isin(lines, lines[rows.quantities > 0])
    matter = np.flatnonzero(np.isin(keys, keys[is_return]) & (is_return | (orders.entry_of_row >= 0)))
    times = np.zeros(len(rows)) if rows.times is None else rows.times
    matter = matter[np.lexsort((is_return[matter], times[matter]))]

    net = orders.spend.copy()
    purchases: dict[int, list[int]] = defaultdict(list)  # by customer and item: the entries so far
    columns = keys[matter], orders.entry_of_row[matter], rows.spend[matter]
    for key, entry, amount in zip(*(column.tolist() for column in columns), strict=True):
        if entry >= 0:
            purchases[key].append(entry)
            continue
        refund, earlier = -amount, purchases[key]
        while refund > 0 and earlier:
            taken = min(refund, max(net[earlier[-1]], 0))
            net[earlier[-1]] -= taken
            refund -= taken
            if refund > 0:
                earlier.pop()
    return net
