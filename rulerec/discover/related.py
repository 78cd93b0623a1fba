"""What goes with an item, for one item or for the whole catalog."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from propcache import cached_property

from rulerec.core.arrays import Floats, Id, Ints
from rulerec.core.checks import check_count
from rulerec.core.parallel import Progress, run_jobs
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.discover import holding, kinship
from rulerec.mining.measures import measures
from rulerec.mining.significance import SIGNIFICANCE

# Of those who hold an item. Below it, a pair often comes from a few huge orders or from one customer's habit.
_NOTABLE_SHARE = 0.05


def related(
    ratings: Ratings,
    item_id: Id | None = None,
    n: int = 10,
    *,
    reverse: bool = False,
    same_category: bool = True,
    variants: bool = True,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The items that go with an item more often than they do in general.

    It counts users. To count orders, pass `ratings.by_order()`.

    Parameters
    ----------
    ratings : Ratings
        The data.
    item_id : id, optional
        The item. Without one, every item of the catalog gets its rows.
    n : int
        The most rows for one item.
    reverse : bool
        List what leads to the item, by the rules "other ⇒ item" in place of "item ⇒ other".
    same_category : bool
        If false, leave out items that share a genre or category with it.
    variants : bool
        If false, leave out items whose title differs from its own only in color.
    progress : callable, optional
        Called with (done, total).

    Returns
    -------
    DataFrame
        item_id, title, count (who holds both), confidence, lift, lift_low, p_value, p_adjusted,
        antecedent_count and consequent_count. Real pairs come first, by `lift_low`. Those that could be chance,
        or that under 5% of the item's holders have, follow, the surest first.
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
    jobs = holding.blocks_of_items(ratings) if item_id is None else [np.array([ratings.item_index(item_id)])]
    search = _Search(ratings, n, reverse, same_category, variants)
    found = np.concatenate(list(run_jobs(_Search.best_pairs, search, jobs, progress=progress)), axis=1)
    frame = search.to_frame(*found)
    return frame if item_id is None else frame.drop(columns=["source_id", "source_title", "rank"])


def holders(ratings: Ratings, item_ids: Iterable[Id]) -> pd.DataFrame:
    """The users or baskets behind a count: the `user_id` of each that holds all the items."""
    users = holding.users_holding(ratings, [ratings.item_index(item_id) for item_id in item_ids])
    return pd.DataFrame({"user_id": ratings.user_column[users]})


@dataclass(frozen=True)
class _Search:
    """One call's options, which its jobs share."""

    ratings: Ratings
    n: int
    reverse: bool
    same_category: bool
    variants: bool

    def best_pairs(self, block: Ints) -> Ints:
        """Four rows, with a column for each pair that is listed: source, rank, other item, count."""
        sources, others, counts = self._contenders(*self._allowed_pairs(block))
        figures = self._figures(sources, others, counts, "lift_low")
        is_real = figures["p_adjusted"] <= SIGNIFICANCE
        is_notable = counts >= _NOTABLE_SHARE * self.ratings.like_counts[sources]
        # Among the other pairs, the highest lifts are flukes, so the surest of those go first.
        merit = np.where(is_real & is_notable, figures["lift_low"], -figures["p_value"])
        order = np.lexsort((others, -counts, -merit, sources))
        sources, others, counts = sources[order], others[order], counts[order]
        ranks = np.arange(1, len(sources) + 1) - np.searchsorted(sources, sources)
        return np.array([sources, ranks, others, counts], np.int64)[:, ranks <= self.n]

    def _allowed_pairs(self, block: Ints) -> tuple[Ints, Ints, Ints]:
        """The pairs above chance that the options leave in: source, other item, count."""
        sources, others, counts = holding.pairs_above_chance(self.ratings, block, each_once=False)
        if self.same_category and self.variants:
            return sources, others, counts
        allowed = np.ones(len(others), bool)
        if not self.same_category:
            allowed &= ~kinship.share_a_category(self.ratings, sources, others)
        if not self.variants:
            allowed &= ~kinship.are_variants(self.ratings, sources, others)
        return sources[allowed], others[allowed], counts[allowed]

    def _contenders(self, sources: Ints, others: Ints, counts: Ints) -> tuple[Ints, Ints, Ints]:
        """The few pairs that can be among their source's best n, which spares the others their test.

        Of two items that come with a source equally often, the rarer has the higher lift and the lower p-value.
        So for each source and count, only the n rarest can be listed.
        """
        if not len(sources):
            return sources, others, counts
        # Source, count and rarity as one number, which sorts many times faster than three columns.
        first_source, n_items = sources[0], self.ratings.n_items
        n_counts = counts.max() + 1
        groups = (sources - first_source).astype(np.int64) * n_counts + counts
        keys = np.sort(groups * n_items + self._rarity[others])

        groups = keys // n_items
        is_contender = np.ones(len(keys), bool)
        is_contender[self.n :] = groups[self.n :] != groups[: -self.n]
        groups, rarities = np.divmod(keys[is_contender], n_items)
        return first_source + groups // n_counts, self._rarest_first[rarities], groups % n_counts

    @cached_property
    def _rarest_first(self) -> Ints:
        return np.argsort(self.ratings.like_counts, kind="stable")

    @cached_property
    def _rarity(self) -> Ints:
        """Each item's place in `_rarest_first`."""
        return np.argsort(self._rarest_first)

    def _figures(self, sources: Ints, others: Ints, counts: Ints, *names: str) -> dict[str, Floats]:
        """The named measures of the pairs, and their p-values as `find_rules` has them."""
        figures = measures(counts, *self._sides(sources, others), self.ratings.n_users, *names, "p_value")
        return figures | {"p_adjusted": holding.adjusted_for_pairs(self.ratings, figures["p_value"])}

    def _sides(self, sources: Ints, others: Ints) -> tuple[Ints, Ints]:
        """How many hold each rule's left side, and how many its right side."""
        left, right = (others, sources) if self.reverse else (sources, others)
        return self.ratings.like_counts[left], self.ratings.like_counts[right]

    def to_frame(self, sources: Ints, ranks: Ints, others: Ints, counts: Ints) -> pd.DataFrame:
        """The pairs with their titles and measures."""
        ratings, titles = self.ratings, self.ratings.items["title"].array
        left, right = self._sides(sources, others)
        return pd.DataFrame(
            {
                "source_id": ratings.item_column[sources],
                "source_title": titles[sources],
                "rank": ranks,
                "item_id": ratings.item_column[others],
                "title": titles[others],
                "count": counts,
                **self._figures(sources, others, counts, "confidence", "lift", "lift_low"),
                "antecedent_count": left,
                "consequent_count": right,
            }
        )
