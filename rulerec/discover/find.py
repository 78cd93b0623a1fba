"""Rules that hold, with nothing to set: which candidates are tried, which are kept, and in what order."""

import math
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Floats, Id, Ints
from rulerec.core.checks import check_choice, check_count, check_ids
from rulerec.core.errors import UnknownItemError
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings
from rulerec.discover.chance import ALONE_Z, Chance
from rulerec.discover.pairs import FEWEST_TOGETHER
from rulerec.mining.baskets import Baskets
from rulerec.mining.folding import CLEAR_GAIN
from rulerec.mining.lattice import distinct_rows
from rulerec.mining.measures import MEASURES
from rulerec.mining.names import ItemNames
from rulerec.mining.rule_counts import FEWEST_PEOPLE, LIKELY, SOLID
from rulerec.mining.rule_set import RuleSet, Transactions
from rulerec.mining.rules import RuleTable

FILL_TO = 20  # where fewer rules are solid, the best others fill up to this many
_RANKINGS = [
    name
    for name, measure in MEASURES.items()
    if measure.ranks and not measure.lower_is_better and (measure.formula or name.startswith("excess"))
]

# The most work on rules of three items: for all of them, and for those with given items.
# A step reads one entry of a basket.
_TRIPLE_STEPS = 1_000_000_000
_ITEM_STEPS = 3_000_000_000
_SELECT_STEPS = 8  # what it takes to copy an entry into a smaller index
# Where only some baskets are searched, a candidate need show only this part of the count and distance there.
_PARTLY = 0.6


class Found(NamedTuple):
    """The rules of a search, best first."""

    rules: RuleTable
    is_complete: bool  # False if the largest baskets were too much work to search. They count all the same


def find_rules(
    baskets: Baskets,
    n: int = 500,
    *,
    items: Collection[Id] | None = None,
    by: str = "excess_low",
    min_count: int | None = None,
) -> pd.DataFrame:
    """Find the `n` strongest rules that chance cannot explain, with no threshold to give.

    A rule has one or two items on the left, and is compared with baskets of the same size. The baskets are a
    `Ratings` (`ratings.by_order()` counts orders), or in any form that `mine` takes. With `items`, only rules that
    hold one of them are listed, the likely ones too. `min_count` replaces the automatic least number of baskets.

    Solid rules come first, each verdict by the measure `by`, and a pair's two directions stand together. Where fewer
    than 20 are solid, the surest others fill up to 20. The columns are those of `Itemsets.rules`, then `expected`,
    `excess`, `excess_low`, `p_value`, `p_adjusted`, `verdict` and `lift_low`. `attrs["is_complete"]` is false if the
    largest baskets were too much work to search, so that more rules may hold.

    Examples
    --------
    >>> baskets = 30 * [["tea", "jam"], ["soap"], ["rice"]] + 5 * [["tea"], ["soap", "rice"]]
    >>> rules = rr.find_rules(baskets)
    >>> rules[["antecedents", "consequents", "count", "verdict"]].to_numpy().tolist()[0]
    [frozenset({'jam'}), frozenset({'tea'}), 30, 'solid']
    """
    check_count("n", n)
    rules, is_complete = search_rules(baskets, items, by, min_count)
    parts_a_pair = np.count_nonzero(rules.lengths[:n] == 2) % 2
    frame = rules.take(slice(max(n - parts_a_pair, 1))).to_frame()
    frame.attrs["is_complete"] = is_complete
    return frame


def search_rules(
    baskets: Baskets,
    items: Collection[Id] | None = None,
    by: str = "excess_low",
    min_count: int | None = None,
) -> Found:
    """All that `find_rules` finds, uncut."""
    check_choice("by", by, _RANKINGS)
    if min_count is not None:
        check_count("min_count", min_count)
    chance = Chance.of(baskets)
    wanted = _wanted_items(chance.source, items)

    whole = _Search(chance, np.ones(len(wanted), bool), min_count)
    key = "found rules", min_count
    rows, is_complete = baskets.derived.get(key, whole.run) if isinstance(baskets, Ratings) else whole.run()
    if items is not None:
        # A narrower search starts from the whole one, so that it cannot lose a rule of that.
        holds_wanted = np.append(wanted, False)[rows].any(axis=1)
        rows, is_complete = _Search(chance, wanted, min_count).run(rows[holds_wanted])
    return Found(_best_first(_table(chance, rows), by), is_complete)


def least_count(source: Transactions) -> int:
    """How many baskets a rule must rest on, where there are rules enough.

    Rules on fewer than ten often fail on new data, and the more entries the data has, the more flukes it holds.
    Small data cannot afford ten, so the count is never more than a twentieth of the baskets.
    """
    for_entries = max(math.ceil(len(source.indices) ** 0.25), 10)
    return max(min(for_entries, (len(source.indptr) - 1) // 20), 2)


class _Search:
    """Finds the rules that hold a wanted item, as rows: an item on the left, another or -1, and the right one."""

    def __init__(self, chance: Chance, wanted: Flags, min_count: int | None) -> None:
        self.chance = chance
        self.wanted = wanted
        self.min_count = min_count or FEWEST_TOGETHER
        usual = least_count(chance.source)
        # A few items make few flukes. So their rules need only be likely, and their pairs may be rare.
        self.worst_grade = 0 if wanted.all() else 1
        self.least_for_pair = max(min_count or (usual if wanted.all() else 0), FEWEST_PEOPLE)
        # There are far more rules of three items, and so more flukes: they must rest on twice as many.
        self.least_for_triple = max(2 * min(usual, min_count or usual), self.min_count)

    def run(self, known: Ints | None = None) -> tuple[Ints, bool]:
        """The rules that are sure enough, others up to FILL_TO and the `known` ones, and `Found.is_complete`."""
        blocks = self._pairs(self.least_for_pair, self._least_z(2))
        pairs, _ = distinct_rows(
            np.concatenate([rows[grades <= self.worst_grade] for rows, grades, _ in blocks])
        )
        triples, has_all_triples = self._triples()
        n_missing = (FILL_TO - 2 * len(pairs) - len(triples)) // 2
        parts = [pairs, triples] if known is None else [pairs, triples, known]
        if n_missing > 0:
            parts.append(self._surest_pairs(len(pairs) + n_missing))
        has_all_pairs = self.chance.searched is self.chance.index
        return distinct_rows(np.concatenate(parts))[0], has_all_pairs and has_all_triples

    def _least_z(self, length: int) -> float:
        return min(self.chance.least_z(length), ALONE_Z if self.worst_grade else np.inf)

    def _pairs(self, least: int, least_z: float) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Block by block, the pairs with a wanted item that stand out: their rows, grades and p-values."""
        for block in self.chance.searched.blocks():
            found = self.chance.search(
                block[self.wanted[block]], least, least_z, once=bool(self.wanted.all())
            )
            firsts, seconds = np.sort([found.left, found.right], axis=0)
            yield np.column_stack([firsts, np.full(len(firsts), -1), seconds]), found.grade, found.p_value

    def _surest_pairs(self, n: int) -> Ints:
        """The `n` pairs with the best verdict, and then the lowest p-value."""
        # Only where too few are likely is it worth looking at every pair above its expected count.
        for least, least_z in [(FEWEST_PEOPLE, ALONE_Z), (FEWEST_TOGETHER, 0)]:
            best = np.empty((0, 5))
            for rows, grades, p_values in self._pairs(max(least, self.min_count), least_z):
                best = np.concatenate([best, np.column_stack([grades, p_values, rows])])
                best = best[np.lexsort(best.T[1::-1])[: 2 * n]]
            best = np.unique(best, axis=0)[:n]  # a pair of two wanted items was found from both
            if np.count_nonzero(best[:, 0] <= 1) == n:
                break
        return best[:, 2:].astype(np.int64)

    def _triples(self) -> tuple[Ints, bool]:
        """The rules with two items on the left, and whether all baskets were searched."""
        # 1. Choose the baskets, from the smallest on, for as long as the steps last.
        index, least, least_z = self.chance.index, self.least_for_triple, self._least_z(3)
        is_common = index.counts >= 2 * least_count(self.chance.source)
        sizes, n_wanted = index.n_held(is_common), index.n_held(is_common & self.wanted)
        steps = sizes**2 * (_SELECT_STEPS + np.minimum(1.5 * n_wanted, sizes / 2))
        order = np.argsort(sizes, kind="stable")
        most_steps = _TRIPLE_STEPS if self.wanted.all() else _ITEM_STEPS
        baskets = np.sort(order[np.cumsum(steps[order]) <= most_steps])
        is_complete = len(baskets) == len(sizes)
        if not is_complete:
            least, least_z = math.ceil(_PARTLY * least), _PARTLY * least_z
        part = index.within(baskets, least)

        # 2. In {a, b} ⇒ c, b must go with c in the baskets of a, and a with c in those of b.
        halves = [np.empty((0, 3), np.int32)]
        with_wanted = np.flatnonzero(part.n_held(self.wanted[part.catalog]))
        for place in np.searchsorted(part.catalog, part.within(with_wanted, least).catalog):
            item, own = part.catalog[place], part.within(part.baskets_of(place), least)
            is_wanted = self.wanted[item]
            sources = own.catalog[own.catalog != item if is_wanted else self.wanted[own.catalog]]
            firsts, seconds, _ = own.search(sources, least, least_z, once=bool(is_wanted))
            is_new = (firsts < seconds) | ~self.wanted[seconds]
            for others, rights in [(firsts[is_new], seconds[is_new]), (seconds[is_new], firsts[is_new])]:
                halves.append(np.column_stack([np.minimum(others, item), np.maximum(others, item), rights]))
        candidates, which = distinct_rows(np.concatenate(halves))
        candidates = candidates[np.bincount(which) == 2]

        # 3. Test them among all baskets.
        results = self.chance.rules(candidates[:, :2], candidates[:, 2])
        is_kept = (
            (results.grade <= self.worst_grade)
            & (results.count >= self.least_for_triple)
            & (results.gain >= CLEAR_GAIN)
        )
        return candidates[is_kept], is_complete


def _wanted_items(source: Transactions, items: Collection[Id] | None) -> Flags:
    """Whether each item of the catalog is one that a rule must hold."""
    if items is None:
        return np.ones(len(source.item_ids), bool)
    check_ids("items", items)
    catalog = [id_text(item) for item in source.item_ids]
    wanted = set(map(id_text, items))
    unknown = wanted.difference(catalog)
    if unknown:
        raise UnknownItemError(f"There is no item {min(unknown)!r} in these baskets. Correct its id.")
    return np.array([text in wanted for text in catalog], bool)


def _table(chance: Chance, rows: Ints) -> RuleTable:
    """Rows of three items as tested rules. Items are ranked by their ids, so the baskets' order decides no tie."""
    items = np.unique(rows[rows >= 0])
    items = items[np.argsort([id_text(item) for item in chance.source.item_ids[items]], kind="stable")]
    rule_set = RuleSet.of_items(chance.source, items, chance.index.counts[items])
    ranks = np.append(rule_set.ranks(), np.int32(-1))[rows]
    is_pair = ranks[:, 1] < 0
    ranks[~is_pair, :2] = np.sort(ranks[~is_pair, :2], axis=1)
    ranks[is_pair, ::2] = np.sort(ranks[is_pair, ::2], axis=1)
    ranks = ranks[np.lexsort(ranks.T)]

    members = np.append(items, -1)[ranks]
    results = chance.rules(members[:, :2], members[:, 2])
    # Each rule of three items beats its shorter rules, so none is redundant.
    extras = {"redundant": np.zeros(len(ranks), bool), **results.columns()}
    names = ItemNames(rule_set.ids)
    rules = RuleTable(rule_set, names, ranks[:, :2], ranks[:, 2], results.count, results.left_count, extras)
    return rules.assign(lift_low=rules.measure("lift_low"))


def _best_first(rules: RuleTable, by: str) -> RuleTable:
    """By verdict and a measure. A pair counts by its more confident direction, and the other one follows it."""
    is_weaker_way = (rules.lengths == 2) & (rules.antecedent_counts > rules.consequent_counts)
    rules = _turned(rules, is_weaker_way).best(by)
    verdicts = rules.extras["verdict"]
    order = np.lexsort((verdicts != LIKELY, verdicts != SOLID))
    order = np.repeat(order, np.where(rules.lengths[order] == 2, 2, 1))
    return _turned(rules.take(order), np.diff(order, prepend=-1) == 0)


def _turned(rules: RuleTable, which: Flags) -> RuleTable:
    """The rules, with the flagged pairs in their other direction."""
    antecedents = rules.antecedents.copy()
    antecedents[which, 0] = rules.consequents[which]
    return replace(
        rules,
        antecedents=antecedents,
        consequents=np.where(which, rules.antecedents[:, 0], rules.consequents),
        antecedent_counts=np.where(which, rules.consequent_counts, rules.antecedent_counts),
    )
