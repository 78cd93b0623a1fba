"""Mining from plain lists of items."""

import struct
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from itertools import count, pairwise
from operator import itemgetter

import numpy as np
import pandas as pd

from rulerec.core.arrays import Id, Ints, Objects
from rulerec.core.checks import check_count
from rulerec.core.errors import DataError
from rulerec.data.ratings import Ratings
from rulerec.mining.itemsets import DEFAULT_BUDGET, Itemsets
from rulerec.mining.policies import Policy, check_named_items, check_policy
from rulerec.mining.rule_set import RuleSet, Transactions

Baskets = Iterable[Collection[Id]] | Ratings

_BLOCK_ITEMS = 4096
_SHAPE = 'Pass baskets as lists of items, such as [["tea", "milk"], ["tea"]], or pass a Ratings.'


def mine(
    baskets: Baskets,
    policy: Policy,
    max_length: int | None = 3,
    *,
    min_count: int = 1,
    budget: int = DEFAULT_BUDGET,
) -> Itemsets:
    """The frequent itemsets of up to `max_length` items. More than `budget` of them raise a `BudgetError`."""
    check_mining(policy, max_length, min_count)
    source = as_transactions(baskets)
    check_named_items(policy, source.item_ids)
    everyone = np.arange(len(source.indptr) - 1, dtype=np.int32)
    return Itemsets.mined(RuleSet.learn(source, everyone, policy, max_length, min_count), max_length, budget)


def check_mining(policy: Policy, max_length: int | None, min_count: int) -> None:
    check_policy(policy)
    check_count("min_count", min_count)
    if max_length is not None:
        check_count("max_length", max_length)


def as_transactions(baskets: Baskets) -> Transactions:
    if isinstance(baskets, Ratings):
        return Transactions(baskets.likes.indptr, baskets.likes.indices, baskets.item_ids)
    if isinstance(baskets, pd.DataFrame | Mapping):
        raise DataError(_SHAPE)
    try:
        baskets = list(baskets)
        if any(issubclass(kind, str | bytes) for kind in set(map(type, baskets))):
            raise DataError(_SHAPE)
        indptr = np.zeros(len(baskets) + 1, np.int32)
        np.cumsum(np.fromiter(map(len, baskets), np.int32, len(baskets)), out=indptr[1:])
        codes, item_ids = _encode(baskets, indptr)
    except TypeError as error:
        raise DataError(_SHAPE) from error
    if (is_blank := pd.isna(item_ids)).any():  # None and NaN pad baskets that come from a table
        blank = is_blank[codes]
        indptr -= np.searchsorted(np.flatnonzero(blank), indptr).astype(np.int32)
        codes, item_ids = np.cumsum(~is_blank, dtype=np.int32)[codes[~blank]] - 1, item_ids[~is_blank]
    return Transactions(indptr, codes, item_ids)


def _encode(baskets: list[Collection[Id]], indptr: Ints) -> tuple[Ints, Objects]:
    """Number the items as they first appear.

    This is most of the time that `mine` takes. In blocks that stay in the processor's cache, and with no Python
    step per item, it takes half as long as `pd.factorize`.
    """
    numbers: dict[Id, int] = defaultdict(count().__next__)
    codes = np.empty(indptr[-1], np.int32)
    cuts = np.unique(np.searchsorted(indptr, np.arange(0, indptr[-1], _BLOCK_ITEMS))).tolist()
    for start, stop in pairwise([*cuts, len(baskets)]):
        items: list[Id] = []
        for basket in baskets[start:stop]:
            items.extend(basket)
        if items:
            found = itemgetter(*items)(numbers) if len(items) > 1 else [numbers[items[0]]]
            struct.pack_into(f"{len(items)}i", codes.data, 4 * int(indptr[start]), *found)
    return codes, np.fromiter(numbers, object, len(numbers))
