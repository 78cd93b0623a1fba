"""What goes with an item, for one item or for the whole catalog."""

from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress, run_jobs
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover import alike
from rulerec.discover.chance import ALONE_P_VALUE, ALONE_Z, FEWEST_TO_AVOID, Chance, Results
from rulerec.discover.pairs import FEWEST_TOGETHER
from rulerec.mining.measures import measures
from rulerec.mining.significance import count_bounds

# With `instead`, a pair is listed if chance would give so low a count at most this often.
_MOST_P_BELOW = 0.01
_LEAST_Z_BELOW = 1  # which no such pair falls short of


@runtime_checkable
class Blocking(Protocol):
    """What is needed here of `BusinessRules`, which belong to a higher layer."""

    def blocks(self, ratings: Ratings) -> list[tuple[frozenset[int], Ints]]:
        """For each rule that blocks or restricts: the likes that it needs, and the items that it keeps out."""


def related(
    ratings: Ratings,
    item_id: Id | None = None,
    n: int = 10,
    *,
    instead: bool = False,
    reverse: bool = False,
    same_category: bool = True,
    variants: bool = True,
    stopped: bool = False,
    rules: Blocking | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The items that go with an item more often than baskets of the same size would have it.

    It counts users. To count orders, pass `ratings.by_order()`. Postage and fees are in no row.

    Parameters
    ----------
    ratings : Ratings
        The data.
    item_id : id, optional
        The item. Without one, every item of the catalog gets its rows.
    n : int
        The most rows for one item.
    instead : bool
        List what is held in its place: the items that come with it less often than expected.
    reverse : bool
        List what leads to the item, by the rules "other ⇒ item" in place of "item ⇒ other".
    same_category : bool
        If false, leave out items that share a genre or category with it.
    variants : bool
        If false, leave out items whose title differs from its own only in color.
    stopped : bool
        If true, also list products that have stopped selling.
    rules : BusinessRules, optional
        Leave out what they block or restrict. A rule for those who like one item applies to that item's rows.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    DataFrame
        item_id, title, count (who holds both), confidence, lift, lift_low, the columns of the test as in
        `find_rules`, antecedent_count and consequent_count. Solid pairs come first and likely ones next, each by
        `excess_low`. Those that could be chance follow, the surest first. With `instead`, the p-values are of a
        count so low, and pairs that avoid each other come first.
        The whole catalog also has source_id, source_title and rank.

    Examples
    --------
    >>> movies = rr.load_sample("movies")
    >>> movies.label(1)
    'Toy Story (1995)'
    >>> rr.related(movies, 1, n=1)["title"].tolist()
    ['Toy Story 2 (1999)']
    """
    check_ratings(ratings)
    check_count("n", n)
    if rules is not None and not isinstance(rules, Blocking):
        raise SettingError(Setting("rules"), f" must be an rr.BusinessRules; got {rules!r}.")
    blocks = [] if rules is None else rules.blocks(ratings)
    search = _Search(ratings, n, instead, same_category, variants, stopped, blocks)
    chance = Chance.of(ratings)
    jobs = chance.searched.blocks(instead) if item_id is None else [np.array([ratings.item_index(item_id)])]
    found = np.concatenate(list(run_jobs(_Search.best_pairs, search, jobs, progress=progress)), axis=1)
    frame = _to_frame(ratings, chance.pairs(*found), instead, reverse)
    return frame if item_id is None else frame.drop(columns=["source_id", "source_title", "rank"])


@dataclass(frozen=True)
class _Search:
    """One call's options, which its jobs share."""

    ratings: Ratings
    n: int
    instead: bool
    same_category: bool
    variants: bool
    stopped: bool
    blocks: list[tuple[frozenset[int], Ints]]

    def best_pairs(self, sources: Ints) -> Ints:
        """Three rows, with a column for each pair that is listed: source, other item, count."""
        chance, sources = Chance.of(self.ratings), sources[~self.ratings.fees[sources]]
        if self.instead:
            found = chance.search(sources, FEWEST_TO_AVOID, _LEAST_Z_BELOW, below=True)
            at_most = count_bounds(found.count, found.trials, found.trials)[1] / found.expected
            order: Ints = np.lexsort((np.where(found.grade == 3, at_most, found.p_below), -found.grade))
            return self._first(found, order[found.p_below[order] <= _MOST_P_BELOW])

        # Most items have enough pairs that pass alone, which spares the test of all the others.
        found = chance.search(sources, FEWEST_TOGETHER, min(ALONE_Z, chance.least_z(2)))
        order = _best_first(found)
        sure = self._first(found, order[(found.holds | (found.p_value <= ALONE_P_VALUE))[order]])
        is_short = np.bincount(sure[0], minlength=self.ratings.n_items) < self.n
        found = chance.search(sources[is_short[sources]], FEWEST_TOGETHER, 0)
        listed = np.hstack([sure[:, ~is_short[sure[0]]], self._first(found, _best_first(found))])
        return listed[:, np.argsort(listed[0], kind="stable")]

    def _first(self, found: Results, order: Ints) -> Ints:
        """Each source's first n pairs in this order, of those that may be listed."""
        order = order[self._are_allowed(found.left[order], found.right[order])]
        order = order[np.argsort(found.left[order], kind="stable")]
        order = order[_ranks(found.left[order]) <= self.n]
        return np.array([found.left[order], found.right[order], found.count[order]], np.int64)

    def _are_allowed(self, sources: Ints, others: Ints) -> Flags:
        allowed = ~self.ratings.fees[others]
        if not self.stopped:
            allowed &= ~self.ratings.stopped[others]
        if not self.same_category:
            allowed &= ~alike.share_a_category(self.ratings, sources, others)
        if not self.variants:
            allowed &= ~alike.are_variants(self.ratings, sources, others)
        for likes, items in self.blocks:
            # All that is known of whoever sees an item's rows is that they look at it.
            if len(likes) <= 1:
                applies = np.isin(sources, list(likes)) if likes else True
                allowed &= ~(applies & np.isin(others, items))
        return allowed


def _best_first(found: Results) -> Ints:
    """By verdict. Of those that could be chance, the highest excesses are flukes, so the surest go first."""
    merit = np.where(found.holds, found.excess_low, -found.p_value)
    return np.lexsort((found.right, -merit, found.grade))


def _ranks(sources: Ints) -> Ints:
    """Each pair's place among those of its source, which ascend."""
    return np.arange(1, len(sources) + 1) - np.searchsorted(sources, sources)


def _to_frame(ratings: Ratings, pairs: Results, instead: bool, reverse: bool) -> pd.DataFrame:
    """The pairs with their titles and measures."""
    titles = ratings.items["title"].array
    left, right = (pairs.right_count, pairs.left_count) if reverse else (pairs.left_count, pairs.right_count)
    below = {"p_value": pairs.p_below, "p_adjusted": pairs.p_below_adjusted} if instead else {}
    return pd.DataFrame(
        {
            "source_id": ratings.item_column[pairs.left],
            "source_title": titles[pairs.left],
            "rank": _ranks(pairs.left),
            "item_id": ratings.item_column[pairs.right],
            "title": titles[pairs.right],
            "count": pairs.count.astype(np.int64),
            **measures(pairs.count, left, right, ratings.n_users, "confidence", "lift", "lift_low"),
            **(pairs.columns() | below),
            "antecedent_count": left,
            "consequent_count": right,
        }
    ).astype({"verdict": "str"})
