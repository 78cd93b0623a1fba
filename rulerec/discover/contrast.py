"""Which items and pairs really differ between two groups of baskets."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import special

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.checks import check_count
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover.chance import ALONE_P_VALUE, ALONE_Z, CLEAR_EXCESS, Chance, binomial_tail
from rulerec.discover.find import least_count
from rulerec.mining.lattice import distinct_rows
from rulerec.mining.rule_counts import CHANCE, FEWEST_PEOPLE, LIKELY, SOLID
from rulerec.mining.significance import SIGNIFICANCE, adjusted, n_tests


def contrast(a: Ratings, b: Ratings, n: int | None = None) -> pd.DataFrame:
    """The items and pairs that differ between two groups, such as weekends and weekdays.

    An item differs if its share of the baskets does, by more than their sizes explain. A pair differs if its
    items go together more strongly in one group, whatever their own shares there. One customer's repeated orders
    count for less, and postage and fees are left out.

    Parameters
    ----------
    a, b : Ratings
        The groups, as `rr.sides` or `Ratings.where` gives them. Their users are counted; pass orders to count those.
    n : int, optional
        The most rows. By default, every item and each pair that may differ.

    Returns
    -------
    DataFrame
        A row for each item or pair, solid differences first and each kind the surest first: `items` (a frozenset
        of ids), `titles`, `count_a` and `count_b`, `share_a` and `share_b` (of each group's baskets), `excess_a`
        and `excess_b` (for a pair, its count over the expected one), `higher_in` ("a" or "b"), `p_value`,
        `p_adjusted` and `verdict`.

    Examples
    --------
    >>> sides = rr.sides(rr.load_sample("supermarket").by_order(), "month", "October")
    >>> rr.contrast(sides.a, sides.b)["titles"][0]
    'Pumpkins'
    """
    check_ratings(a)
    check_ratings(b)
    if n is not None:
        check_count("n", n)
    catalog = pd.concat([_catalog(a), _catalog(b)])
    catalog = catalog[~catalog.index.duplicated()]
    groups = _Group(a, catalog.index), _Group(b, catalog.index)
    items = np.flatnonzero(~catalog["is_fee"])
    in_a, in_b = (group.items(items) for group in groups)
    n_items = max(int(np.count_nonzero(in_a.baskets + in_b.baskets >= FEWEST_PEOPLE)), 1)
    of_items = _tested(groups, items[:, None], in_a, in_b, 2 * n_items, 2 * n_items)
    of_pairs = _pairs(groups, catalog["is_fee"].to_numpy(), n_items)
    table = pd.concat([of_items.assign(excess_a=np.nan, excess_b=np.nan), of_pairs])

    is_solid = table["p_adjusted"] <= SIGNIFICANCE
    table["verdict"] = np.where(is_solid, SOLID, np.where(table["passes_alone"], LIKELY, CHANCE))
    gaps = (table["share_a"] - table["share_b"]).abs()
    table = table.iloc[np.lexsort((-gaps, table["p_value"], table["verdict"] == CHANCE, ~is_solid))[:n]]
    ids, labels = catalog["id"].to_numpy(), catalog["label"].to_numpy()
    members = table.pop("members")
    table.insert(0, "items", [frozenset(ids[places]) for places in members])
    table.insert(1, "titles", [" + ".join(labels[places]) for places in members])
    return table.drop(columns="passes_alone").reset_index(drop=True)


def _catalog(ratings: Ratings) -> pd.DataFrame:
    """A row for each item, under its id as text, by which the two groups' items are matched."""
    columns = {
        "id": pd.Series(ratings.item_ids, dtype=object),
        "label": ratings.labels,
        "is_fee": ratings.fees,
    }
    return pd.DataFrame(columns).set_index(pd.Index(map(id_text, ratings.item_ids), dtype=object))


class _Counts(NamedTuple):
    """What one group's baskets say about some items or pairs."""

    baskets: Ints  # that hold it
    people: Ints  # the different owners of those baskets
    squares: Floats  # the sum over the owners of the square of their number of such baskets
    expected: Floats  # for items, the number of baskets: only its ratio to the other group's matters
    rival: Floats  # the same under another explanation, which a difference must outlast too
    overdispersion: Floats  # how much customers' habits let the expected count vary, as a relative variance


class _Group:
    """One of the two groups. Items are positions in the catalog of both."""

    def __init__(self, ratings: Ratings, catalog: pd.Index) -> None:
        self.chance = Chance.of(ratings)
        self.n_baskets = ratings.n_users
        self.n_entries = ratings.likes.nnz
        self.places = catalog.get_indexer(_catalog(ratings).index)  # of its own items, in that catalog
        self.own = np.full(len(catalog), -1)  # the other way round
        self.own[self.places] = np.arange(ratings.n_items)

    def items(self, items: Ints) -> _Counts:
        by_band, people, squares = self.chance.index.count(self.own[items, None], self.chance.owners)
        n_owned = np.bincount(self.chance.owners)
        overdispersion = (n_owned * (n_owned - 1)).sum() / self.n_baskets**2
        # Where one group's baskets are larger, all items are more common in it. That alone is no difference.
        same = (
            np.full(len(items), value, float) for value in (self.n_baskets, self.n_entries, overdispersion)
        )
        return _Counts(by_band.sum(axis=1), people, squares, *same)

    def pairs(self, pairs: Ints) -> _Counts:
        own = self.own[pairs]
        is_known = (own >= 0).all(axis=1)
        found = self.chance.pairs(*own[is_known].T)
        overdispersion = self.chance.concentration[found.left] + self.chance.concentration[found.right]
        columns = np.zeros((len(_Counts._fields), len(pairs)))
        # A few huge orders can sway the expected count, and two items that came out late meet more often. So the
        # pair must also differ in its textbook lift, allowing for when its items sold.
        if_unrelated = found.left_count * found.right_count / self.n_baskets
        rival = if_unrelated * self.chance.lift_from_seasons(found.left, found.right)
        squares = found.repeats * found.count
        columns[:, is_known] = found.count, found.people, squares, found.expected, rival, overdispersion
        return _Counts(columns[0].astype(np.int64), *columns[1:])

    def candidate_pairs(self) -> Ints:
        """The pairs that may be likely in this group, each with its lower item first."""
        index, least = self.chance.searched, max(least_count(self.chance.source), FEWEST_PEOPLE)
        found = [index.search(block, least, ALONE_Z, once=True)[:2] for block in index.blocks()]
        return np.sort(self.places[np.hstack(found).T], axis=1)


def _pairs(groups: tuple[_Group, _Group], is_fee: Flags, n_items: int) -> pd.DataFrame:
    pairs, _ = distinct_rows(np.concatenate([group.candidate_pairs() for group in groups]))
    pairs = pairs[~is_fee[pairs].any(axis=1)]
    a, b = (group.pairs(pairs) for group in groups)
    # A pair's total says nothing of how it splits. So those that stand out by their total are corrected only
    # for each other, and the rest for all pairs. Each kind takes a quarter of the risk, and the items half.
    all_pairs = n_tests(n_items, 2)
    counts, expected = a.baskets + b.baskets, a.expected + b.expected
    stands_out = special.gammainc(counts, expected) * all_pairs <= SIGNIFICANCE  # Poisson's tail
    tests = np.where(stands_out, 4 * stands_out.sum(), 2 * all_pairs)
    # The rival only guards against a fluke of the expected count, so it need only pass alone.
    table = _tested(groups, pairs, a, b, tests, rival_tests=SIGNIFICANCE / ALONE_P_VALUE)
    return table[table["passes_alone"] | (table["p_adjusted"] <= SIGNIFICANCE)]


def _tested(
    groups: tuple[_Group, _Group],
    members: Ints,
    a: _Counts,
    b: _Counts,
    tests: Floats | int,
    rival_tests: float,
) -> pd.DataFrame:
    """Whether each count splits between the groups otherwise than its expected counts do: a binomial test.

    It is corrected for so many `tests`, and the same test of the rival explanation for `rival_tests`.
    """
    total = np.maximum(a.baskets + b.baskets, 1)
    split = a.expected / np.maximum(a.expected + b.expected, 1e-9)
    is_a = a.baskets > total * split
    habits = total * split * (1 - split) * (a.overdispersion + b.overdispersion)
    spread = np.maximum((a.squares + b.squares) / total, 1) + habits

    # From here on, all is seen from the group in which it is higher.
    count, people = np.where(is_a, a.baskets, b.baskets), np.where(is_a, a.people, b.people)
    splits = np.array([split, a.rival / np.maximum(a.rival + b.rival, 1e-9)])
    shares = np.where(is_a, splits, 1 - splits)
    own_p, rival_p = np.minimum(2 * binomial_tail(count / spread, total / spread, shares), 1)
    p_values = np.maximum(own_p, rival_p)
    p_adjusted = np.maximum(adjusted(own_p, tests), adjusted(rival_p, rival_tests))
    can_tell = (people >= FEWEST_PEOPLE) & (a.expected > 0) & (b.expected > 0)
    is_clear = (count * (1 - shares) >= CLEAR_EXCESS * (total - count) * shares).all(axis=0)
    columns = {
        "members": list(members),
        "count_a": a.baskets,
        "count_b": b.baskets,
        "share_a": a.baskets / groups[0].n_baskets,
        "share_b": b.baskets / groups[1].n_baskets,
        "excess_a": a.baskets / np.maximum(a.expected, 1e-9),
        "excess_b": b.baskets / np.maximum(b.expected, 1e-9),
        "higher_in": np.where(is_a, "a", "b"),
        "p_value": p_values,
        "p_adjusted": np.where(can_tell, p_adjusted, 1.0),
        "passes_alone": can_tell & is_clear & (p_values <= ALONE_P_VALUE),
    }
    return pd.DataFrame(columns)
