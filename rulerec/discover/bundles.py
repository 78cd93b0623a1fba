"""Sets of items that are ordered together, with what they bring in."""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.csr import with_values
from rulerec.core.parallel import run_jobs
from rulerec.data.orders import as_baskets
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover import holding
from rulerec.importing.items import are_not_products
from rulerec.mining.significance import SIGNIFICANCE, p_values

# A few huge orders make any two items in them a rule, but leave their attach rate low.
_GOOD_ATTACH_RATE = 0.2
_LOWEST_ATTACH_RATE = 0.02
_FEWEST_PAIRS = 20
_MOST_PAIRS = 1000  # the most ordered ones
_MOST_TRIPLES = 1000
MOSTLY = 0.5  # above this `top_buyer_share`, a set says more about one customer than about the shop

_COLUMNS = {
    "items": object,
    "titles": "str",
    "orders": np.int64,
    "revenue": float,
    "attach_rate": float,
    "lead_id": object,
    "lead_title": "str",
    "lead_orders": np.int64,
    "partial_orders": np.int64,
    "lift": float,
    "top_buyer_share": float,
    "p_adjusted": float,
}


def bundles(ratings: Ratings, n: int = 100, *, overlap: bool = False) -> pd.DataFrame:
    """Sets of items that share orders more often than chance would have it.

    A set has two or three items. Each pair in it is real, and a fifth of the orders with its most ordered item
    hold all of it. Where there are fewer than 20 such pairs, the next best fill up.
    Postage, fees and the like are in no set.

    No item is listed twice: it goes to its best set, and a pair gives way to a set of three that most of its
    orders hold.

    Parameters
    ----------
    ratings : Ratings
        The data. Its orders are counted, guests' too; without orders, each user or basket is one.
    n : int
        The most sets to list.
    overlap : bool
        If true, list every set, even those that share items. Their revenues then do not add up.

    Returns
    -------
    DataFrame
        A row for each set, the highest revenue first, or without prices the most orders:

        - items, titles: the set, as a frozenset of ids and in words.
        - orders: how many hold all of it.
        - revenue: what its items brought in within those orders. Only where the data has prices.
        - lead_id, lead_title, lead_orders: its most ordered item, and how many orders hold that.
        - attach_rate: the share of those orders that hold the whole set.
        - partial_orders: how many hold a part of the set without the rest.
        - lift: how many times as many orders hold it as would by chance.
        - top_buyer_share: the share of its revenue, or without prices of its orders, from one customer.
        - p_adjusted: that of its weakest pair. Sets that could be chance come last.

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
    if not ratings.like_counts.any():  # dislikes make no orders
        return _table([], with_revenue=ratings.has_prices)
    table = ratings.derived.get("bundles", lambda: _all_bundles(ratings))
    return (table if overlap else _without_overlap(table)).head(n).copy()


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


def _all_bundles(ratings: Ratings) -> pd.DataFrame:
    """A row for each set, in the order of `bundles`."""
    orders = ratings.by_order()
    is_product = ~are_not_products(orders.items["title"])
    blocks = run_jobs(_best_pairs_of, (orders, is_product), holding.blocks_of_items(orders))
    pairs = _best(pd.concat(blocks, ignore_index=True))
    sets: dict[tuple[int, ...], float] = {
        (pair.first, pair.second): pair.p_adjusted for pair in pairs.itertuples()
    }
    sets |= _triples(orders, pairs)
    spend = None if orders.spend is None else with_values(orders.matrix, orders.spend).tocsc()
    buyers = _buyer_of_order(ratings)
    records = [
        _figures(orders, list(items), spend, buyers) | {"p_adjusted": sets[items]}
        for items in sorted(sets)  # so that sets of equal worth go by id
    ]
    return _table(records, with_revenue=spend is not None)


def _table(records: list[dict[str, object]], with_revenue: bool) -> pd.DataFrame:
    """The sets as a frame: the real ones first, and each kind by its worth."""
    table = pd.DataFrame(records, columns=list(_COLUMNS)).astype(_COLUMNS)
    if not with_revenue:
        table = table.drop(columns="revenue")
    worth = table["revenue" if with_revenue else "orders"]
    order = np.lexsort((-worth, table["p_adjusted"] > SIGNIFICANCE))
    return table.iloc[order].reset_index(drop=True).infer_objects()


def _best_pairs_of(shared: tuple[Ratings, Flags], block: Ints) -> pd.DataFrame:
    """The best pairs of products whose first is in the block."""
    orders, is_product = shared
    firsts, seconds, counts = holding.pairs_above_chance(orders, block, each_once=True)
    totals = orders.like_counts
    attach_rates = counts / np.maximum(totals[firsts], totals[seconds])
    columns = {"first": firsts, "second": seconds, "orders": counts, "attach_rate": attach_rates}
    keep = (attach_rates >= _LOWEST_ATTACH_RATE) & is_product[firsts] & is_product[seconds]
    pairs = pd.DataFrame({name: values[keep] for name, values in columns.items()})
    chances = p_values(pairs["orders"], totals[pairs["first"]], totals[pairs["second"]], orders.n_users)
    return _best(pairs.assign(p_value=chances, p_adjusted=holding.adjusted_for_pairs(orders, chances)))


def _best(pairs: pd.DataFrame) -> pd.DataFrame:
    """The real pairs with a good attach rate. Where those are few, the next best fill up."""
    is_real = pairs["p_adjusted"] <= SIGNIFICANCE
    is_good = is_real & (pairs["attach_rate"] >= _GOOD_ATTACH_RATE)
    if is_good.sum() >= _FEWEST_PAIRS:
        return pairs[is_good].nlargest(_MOST_PAIRS, "orders")
    merit = pairs["attach_rate"].where(is_real, -pairs["p_value"])
    return pairs.loc[merit.nlargest(_FEWEST_PAIRS).index]


def _triples(orders: Ratings, pairs: pd.DataFrame) -> dict[tuple[int, ...], float]:
    """Sets of three real pairs that have a good attach rate as a whole, each with its worst pair's p-value."""
    real = pairs[pairs["p_adjusted"] <= SIGNIFICANCE]
    # With a < b < c, the pairs (a, b) and (b, c) make a triple if (a, c) is a pair too.
    triples = (
        real.rename(columns={"first": "a", "second": "b"})
        .merge(real.rename(columns={"first": "b", "second": "c"}), on="b", suffixes=("_ab", "_bc"))
        .merge(real.rename(columns={"first": "a", "second": "c"}), on=["a", "c"])
    )
    triples["most_orders"] = triples.filter(like="orders").min(axis=1)
    triples["worst_p"] = triples.filter(like="p_adjusted").max(axis=1)
    good = {}
    for triple in triples.nlargest(_MOST_TRIPLES, "most_orders").itertuples():
        items = [triple.a, triple.b, triple.c]
        if len(holding.users_holding(orders, items)) / orders.like_counts[items].max() >= _GOOD_ATTACH_RATE:
            good[tuple(items)] = triple.worst_p
    return good


def _buyer_of_order(ratings: Ratings) -> Ints:
    """A number for whoever placed each order. Each guest's order has a number of its own."""
    orders, rows = ratings.by_order(), ratings.rows
    buyers = len(rows.users.ids) + np.arange(orders.n_users)
    may_order_again = ratings.has_users and (rows.orders is not None or rows.times is not None)
    if may_order_again:
        order_of_row = as_baskets(rows).users.on(orders.user_ids).codes
        is_known = (order_of_row >= 0) & (rows.users.codes >= 0)
        buyers[order_of_row[is_known]] = rows.users.codes[is_known]
    return buyers


def _figures(
    orders: Ratings, items: list[int], spend: sparse.csc_array | None, buyers: Ints
) -> dict[str, object]:
    """What the orders say about one set. `spend` is orders × items, and `buyers` has a number for each order."""
    item_ids = frozenset(orders.item_ids[items].tolist())
    whole = holding.users_holding(orders, items)
    lead = max(items, key=lambda item: orders.like_counts[item])
    by_chance = orders.n_users * np.prod(orders.like_counts[items] / orders.n_users)
    worth = np.ones(len(whole)) if spend is None else spend[:, items][whole].sum(axis=1)  # of each order
    by_buyer = np.bincount(np.unique(buyers[whole], return_inverse=True)[1], worth)
    return {
        "items": item_ids,
        "titles": orders.join_labels(item_ids),
        "orders": len(whole),
        "revenue": worth.sum(),
        "attach_rate": len(whole) / orders.like_counts[lead],
        "lead_id": orders.item_ids[lead],
        "lead_title": orders.titles[lead],
        "lead_orders": orders.like_counts[lead],
        "partial_orders": len(holding.users_holding(orders, items, least=1)) - len(whole),
        "lift": len(whole) / by_chance,
        "top_buyer_share": by_buyer.max() / worth.sum() if worth.sum() > 0 else 0.0,
    }
