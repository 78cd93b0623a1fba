"""Rules that hold, with nothing to set: which candidates are tried, which are kept, and in what order."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Id, Ints
from rulerec.core.checks import check_choice, check_count, check_ids
from rulerec.core.csr import row
from rulerec.core.errors import UnknownItemError
from rulerec.data.ids import id_text
from rulerec.discover.chance import adjusted_by_length, adjusted_p_values, shorter_rules
from rulerec.discover.companions import Index, single_sides
from rulerec.mining.baskets import Baskets, as_transactions
from rulerec.mining.folding import CLEAR_GAIN
from rulerec.mining.measures import MEASURES
from rulerec.mining.rule_set import RuleSet, Transactions
from rulerec.mining.rules import RuleTable
from rulerec.mining.significance import SIGNIFICANCE

FILL_TO = 20  # where fewer rules are real, the best others fill up to this many
RANKINGS = [
    name
    for name, measure in MEASURES.items()
    if measure.ranks and measure.formula and not measure.lower_is_better
]

# Pairs in a handful of baskets are mostly flukes, so each lower count is tried only if the last gave too few.
_FILLING_COUNTS = (8, 4, 2)
_STRONG_SIDES = 500  # so many of the best pairs are tried as left sides
_STEPS = 50_000_000  # for the strong left sides, and again for the common ones. A step reads one entry
_MOST_COMMON_ITEMS = 300
_BLOCK_SIDES = 512
_PROMISING_Z = 2.5  # a count that is nearer to the expected one is spared the exact test


def find_rules(
    baskets: Baskets,
    n: int = 500,
    *,
    items: Collection[Id] | None = None,
    by: str = "lift_low",
    min_count: int | None = None,
) -> pd.DataFrame:
    """Find the strongest rules that chance cannot explain, with no threshold to give.

    Each rule has one or two items on the left, and is tested by Fisher's exact test. A rule with two must also
    beat both of its shorter rules. It is real if `p_adjusted` is 0.05 or less.

    Parameters
    ----------
    baskets : Ratings, or baskets in any form that `mine` takes
        Of a `Ratings`, each user's likes are a basket. Pass `ratings.by_order()` to count orders.
    n : int, default 500
        The most rules to return.
    items : collection of ids, optional
        If given, only rules that hold one of these items, on either side.
    by : str, default "lift_low"
        The measure that says which real rules are the strongest, such as "support" or "leverage". A pair counts by
        its more confident direction.
    min_count : int, optional
        The fewest baskets that a rule may rest on. By default it suits the data.

    Returns
    -------
    DataFrame
        The columns of `Itemsets.rules`, then `p_value`, `p_adjusted` (corrected for all the rules that there
        could be) and `lift_low` (the low end of the lift's 95% interval). Real rules come first, best first,
        and a pair's two directions stand together. Where fewer than 20 are real, the best others fill up to 20.

    Examples
    --------
    >>> baskets = 30 * [["tea", "jam"], ["soap"], ["rice"]] + 5 * [["tea"], ["soap", "rice"]]
    >>> rules = rr.find_rules(baskets)
    >>> rules.loc[0, ["antecedents", "consequents"]].tolist()
    [frozenset({'jam'}), frozenset({'tea'})]
    >>> rules["lift_low"].round(1).tolist()
    [2.5, 2.5]
    >>> bool(rules["p_adjusted"].max() <= 0.05)
    True
    """
    return found_rules(as_transactions(baskets), n, items, by, min_count).to_frame()


def least_count(source: Transactions) -> int:
    """How many baskets a rule must rest on, where there are rules enough.

    Rules on fewer than ten often fail on new data, and the more entries the data has, the more flukes it holds.
    Small data cannot afford ten, so the count is never more than a twentieth of the baskets.
    """
    for_entries = max(math.ceil(len(source.indices) ** 0.25), 10)
    return max(min(for_entries, (len(source.indptr) - 1) // 20), 2)


def found_rules(
    source: Transactions,
    n: int,
    items: Collection[Id] | None = None,
    by: str = "lift_low",
    min_count: int | None = None,
) -> RuleTable:
    """What `find_rules` gives, as arrays."""
    check_count("n", n)
    check_choice("by", by, RANKINGS)
    if min_count is not None:
        check_count("min_count", min_count)
    wanted = _wanted_items(source, items)
    search = _Search(source, wanted, min_count or least_count(source), by, keep=max(n, _STRONG_SIDES))

    # 1. Find the real rules.
    pairs = search.real_pairs()
    rules = _joined(pairs, search.real_triples(pairs))

    # 2. Where they are few, fill up with other pairs.
    missing_pairs = (FILL_TO - _n_directions(rules).sum()) // 2
    if missing_pairs > 0:
        for least in [min_count] if min_count else _FILLING_COUNTS:
            others = search.best_other_pairs(missing_pairs, min(least, search.least))
            if len(others) == missing_pairs:
                break
        rules = _joined(rules, others)

    # 3. Keep the best n. A pair is listed once so far, so the cut cannot part its two directions.
    rules = _best_first(rules, by)
    n_kept = np.searchsorted(np.cumsum(_n_directions(rules)), n, side="right")
    rules = _with_reverses(rules.take(slice(max(n_kept, 1)))).take(slice(n))
    columns = {name: rules.measure(name) for name in ("p_value", "p_adjusted", "lift_low")}
    # Each rule of three items beats its shorter rules, so none is redundant.
    return replace(rules, extras={"redundant": np.zeros(len(rules), bool), **columns})


class _Search:
    """Tries candidates block by block, and keeps the `keep` best real rules. A pair counts once."""

    def __init__(self, source: Transactions, wanted: Flags, least: int, by: str, keep: int) -> None:
        items, counts = source.item_counts()
        self.n_items = len(items)
        self.least = least
        self.by = by
        self.keep = keep
        # Wanted items get the lowest ranks, as a pair is found from its lower one. Then rare items come first:
        # they have the highest lifts, which raises the bar early. Ties go by id, so the rows' order does not matter.
        id_texts = np.array([id_text(item) for item in source.item_ids[items]], object)
        id_places = pd.factorize(id_texts, sort=True)[0]
        order = np.lexsort((id_places, counts, ~wanted[items]))
        order = order[counts[order] >= 2]
        self.index = Index.of(RuleSet.of_items(source, items[order], counts[order]))
        self.counts = counts[order]  # by rank
        self.n_wanted = int(wanted[items[order]].sum())

    def real_pairs(self) -> RuleTable:
        """The best real rules between two items."""
        best = self._nothing()
        for sides in self._single_sides(self.least):
            found = self._candidates(sides, self.least, self._bar(best))
            best = self._best_of(best, found.filter(max_p_adjusted=SIGNIFICANCE))
        return best

    def real_triples(self, pairs: RuleTable) -> RuleTable:
        """The best real rules with two items on the left that can keep up with those pairs."""
        best = self._nothing()
        left_sides = np.sort(np.concatenate([self._strong_sides(pairs), self._common_sides()]), axis=1)
        for sides in _in_blocks(np.unique(left_sides, axis=0)):
            # There are far more of these than pairs, and so more flukes: they must rest on twice as many.
            found = self._candidates(sides, 2 * self.least, max(self._bar(pairs), self._bar(best)))
            holds_wanted = np.minimum(found.antecedents[:, 0], found.consequents) < self.n_wanted
            found = found.take(holds_wanted).filter(max_p_adjusted=SIGNIFICANCE)
            best = self._best_of(best, self._beating_shorter(found))
        return best

    def best_other_pairs(self, n: int, least: int) -> RuleTable:
        """The `n` pairs least likely to be chance, among those that are too rare or not real."""
        best = self._nothing()
        for sides in self._single_sides(least):
            found = self._tested(_from_rarer(self.index.rules(sides, least, least_lift=1, least_z=0)))
            is_other = (found.counts < self.least) | (found.measure("p_adjusted") > SIGNIFICANCE)
            best = _joined(best, found.take(is_other)).best("p_value", n)
        return best

    def _candidates(self, sides: Ints, least: int, bar: float) -> RuleTable:
        """The rules from these left sides that reach a count and the bar, each with its plain test."""
        # A lift is never below its own low end, so under that measure the kernel can drop most candidates.
        least_lift = max(bar, 1) if self.by in ("lift", "lift_low") else 1
        found = _from_rarer(self.index.rules(sides, least, least_lift, least_z=_PROMISING_Z))
        return self._tested(found.take(found.measure(self.by) >= bar))

    def _tested(self, rules: RuleTable) -> RuleTable:
        """The rules with `p_adjusted`, as yet without the tests against their shorter rules."""
        return rules.assign(
            p_adjusted=adjusted_by_length(rules.measure("p_value"), rules.lengths, self.n_items)
        )

    def _beating_shorter(self, triples: RuleTable) -> RuleTable:
        """Those that gain clearly on both of their shorter rules, and not by chance."""
        shorter = shorter_rules(triples)
        gains = triples.measure("confidence")[shorter.rows] / (shorter.counts / shorter.antecedent_counts)
        gains_clearly = np.ones(len(triples), bool)
        gains_clearly[shorter.rows[gains < CLEAR_GAIN]] = False
        triples = triples.assign(p_adjusted=adjusted_p_values(triples, self.n_items, shorter))
        return triples.take(gains_clearly).filter(max_p_adjusted=SIGNIFICANCE)

    def _single_sides(self, least: int) -> list[Ints]:
        ranks = np.flatnonzero(self.counts[: self.n_wanted] >= least)
        return _in_blocks(single_sides(ranks))

    def _strong_sides(self, pairs: RuleTable) -> Ints:
        """The best pairs, for as long as the steps last."""
        pairs = pairs.take(slice(_STRONG_SIDES))
        sizes = np.diff(self.index.by_basket.indptr).astype(np.float64)
        usual_size = (sizes**2).sum() / max(sizes.sum(), 1)  # of the basket that an entry lies in
        steps = pairs.antecedent_counts + pairs.consequent_counts + pairs.counts * usual_size
        affordable = np.cumsum(steps) <= _STEPS
        return np.column_stack([pairs.antecedents[:, 0], pairs.consequents])[affordable]

    def _common_sides(self) -> Ints:
        """All pairs among the most common items, taking in items for as long as the steps last."""
        sizes = np.diff(self.index.by_basket.indptr)
        n_taken_in_basket = np.zeros(len(sizes), np.int64)
        taken: list[int] = []
        steps = 0
        for rank in np.argsort(-self.counts, kind="stable")[:_MOST_COMMON_ITEMS]:
            # Its pairs with the items taken so far: intersect their lists, then read the baskets that they share.
            baskets = row(self.index.by_item, rank)
            steps += self.counts[taken].sum() + len(taken) * len(baskets)
            steps += (n_taken_in_basket[baskets] * sizes[baskets]).sum()
            if steps > _STEPS or len(baskets) < self.least:
                break
            n_taken_in_basket[baskets] += 1
            taken.append(rank)
        return np.array(taken, np.int64)[np.column_stack(np.triu_indices(len(taken), 1))]

    def _nothing(self) -> RuleTable:
        """A table with no rules, to add to."""
        return self._candidates(np.empty((0, 2), np.int32), self.least, 0)

    def _best_of(self, best: RuleTable, found: RuleTable) -> RuleTable:
        return _joined(best, found).best(self.by, self.keep)

    def _bar(self, best: RuleTable) -> float:
        """The value that a rule needs to be kept beside these."""
        return float(best.take(slice(-1, None)).measure(self.by)[0]) if len(best) == self.keep else 0.0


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


def _in_blocks(sides: Ints) -> list[Ints]:
    return [sides[start : start + _BLOCK_SIDES] for start in range(0, len(sides), _BLOCK_SIDES)]


def _joined(first: RuleTable, second: RuleTable) -> RuleTable:
    """The rules of both, which share a rule set and have the same extras."""
    columns = ("antecedents", "consequents", "counts", "antecedent_counts")
    joined: dict[str, Any] = {
        name: np.concatenate([getattr(first, name), getattr(second, name)]) for name in columns
    }
    extras = {name: np.concatenate([column, second.extras[name]]) for name, column in first.extras.items()}
    return replace(first, **joined, extras=extras)


def _n_directions(rules: RuleTable) -> Ints:
    """How many rules each one stands for: two for a pair."""
    return np.where(rules.lengths == 2, 2, 1)


def _best_first(rules: RuleTable, by: str) -> RuleTable:
    """Real rules before the others, and each kind by a measure."""
    rules = rules.best(by)
    return rules.take(np.argsort(rules.measure("p_adjusted") > SIGNIFICANCE, kind="stable"))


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


def _from_rarer(rules: RuleTable) -> RuleTable:
    """Each pair in its more confident direction, which starts from the rarer item."""
    return _turned(rules, (rules.lengths == 2) & (rules.antecedent_counts > rules.consequent_counts))


def _with_reverses(rules: RuleTable) -> RuleTable:
    """Each pair followed by its other direction."""
    positions = np.repeat(np.arange(len(rules)), _n_directions(rules))
    is_repeat = np.diff(positions, prepend=-1) == 0
    return _turned(rules.take(positions), is_repeat)
