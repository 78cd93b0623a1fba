"""The one scorer: each item's best rule in each rule set, found without listing the itemsets.

The target is the person to recommend for. A candidate is an item that may be recommended to them, and a rule fires
if they like all of its left side. An entry is one item of one rule set.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Bits, Floats, Ints
from rulerec.core.ranking import TIE_SCALE, top_positive
from rulerec.data.profile import Profile
from rulerec.mining.rule_search import CANDIDATE, EXCLUDED, LANES, LIKED, LONGEST_ANTECEDENT, search_rules
from rulerec.mining.rule_set import RuleSet


class BestRules(NamedTuple):
    """An entry for each item of each rule set, set after set. Where no rule fires, `counts` is 0."""

    starts: Ints  # where each set's entries begin
    items: Ints
    counts: Ints
    antecedent_counts: Ints
    antecedents: Ints  # a row of ascending items, padded with -1

    @property
    def confidences(self) -> Floats:
        """Each entry's best confidence."""
        return self.counts / self.antecedent_counts

    @property
    def nbytes(self) -> int:
        """The size of its arrays."""
        return sum(array.nbytes for array in self)


def roles_of(profile: Profile) -> Ints:
    """For each item of the catalog: whether the target likes it, may be recommended it, or neither."""
    roles = np.full(profile.ratings.n_items, CANDIDATE, np.int8)
    roles[profile.seen] = EXCLUDED
    roles[profile.liked] = LIKED
    return roles


def best_rules(rule_sets: Sequence[RuleSet], roles: Ints, max_length: int | None) -> BestRules:
    """Each candidate's best rule in each rule set. `roles` are as `roles_of` gives them.

    The best rule has the highest confidence, then the higher count, the shorter left side, the lower ids.
    """
    return _Joined.of(rule_sets).search(roles, max_length)


def leading_scores(
    rule_sets: Sequence[RuleSet], weights: Floats, roles: Ints, max_length: int | None, n: int
) -> Floats:
    """Each candidate's sum of weight × best confidence, left at 0 where it cannot be among the n highest.

    No confidence is above 1, so a score is at most the weight of the sets that hold the item.
    """
    joined = _Joined.of(rule_sets)
    entry_weights = np.repeat(weights, np.diff(joined.starts))
    ceilings = np.bincount(joined.items, entry_weights, len(roles)) * (roles == CANDIDATE)
    scores = np.zeros(len(roles))
    only_likes = np.where(roles == LIKED, roles, np.int8(EXCLUDED))

    def score(candidates: Ints) -> None:
        narrowed = only_likes.copy()
        narrowed[candidates] = CANDIDATE
        best = joined.search(narrowed, max_length)
        fired = np.flatnonzero(best.counts > 0)
        terms = entry_weights[fired] * (best.counts[fired] / best.antecedent_counts[fired])
        scores[:] += np.bincount(best.items[fired], terms, len(roles))
        ceilings[candidates] = 0

    # Score the most promising first, and then whatever could still beat the n-th of those.
    favorites = top_positive(ceilings, 2 * n)
    score(favorites)
    to_beat = np.sort(scores[favorites])[-n] if len(favorites) >= n else 0.0
    rivals = np.flatnonzero(ceilings > max(to_beat - 2 / TIE_SCALE, 0))
    if len(rivals):
        score(rivals)
    return scores


class _Joined(NamedTuple):
    """Rule sets end to end, for one call of the kernel."""

    rule_sets: Sequence[RuleSet]
    starts: Ints
    sizes: Ints
    items: Ints
    minimums: Ints
    bits: Bits

    @classmethod
    def of(cls, rule_sets: Sequence[RuleSet]) -> "_Joined":
        """Their bitsets must have one length."""
        bits = [rule_set.bits for rule_set in rule_sets]
        return cls(
            rule_sets,
            np.cumsum([0, *(len(rule_set.items) for rule_set in rule_sets)]),
            np.array([max(rule_set.size, 1) for rule_set in rule_sets]),
            np.concatenate([rule_set.items for rule_set in rule_sets]),
            np.concatenate([rule_set.minimums for rule_set in rule_sets]),
            np.concatenate(bits) if len(bits) > 1 else bits[0],
        )

    def search(self, roles: Ints, max_length: int | None) -> BestRules:
        """The best rule of every entry whose item is a candidate."""
        n_entries, entries_per_set = len(self.items), np.diff(self.starts)
        n_likes = int(np.sum(roles == LIKED))
        longest = min(n_likes, (max_length or len(roles)) - 1, LONGEST_ANTECEDENT)  # of a left side
        best = BestRules(
            self.starts,
            self.items,
            counts=np.zeros(n_entries, np.int32),
            antecedent_counts=np.repeat(self.sizes.astype(np.int32), entries_per_set),
            antecedents=np.full((n_entries, longest), -1, np.int32),
        )
        # The kernel's working memory has a row for each length of a left side.
        n_rows, pool_size = longest + 1, entries_per_set.max() + LANES
        pools = np.zeros((n_rows, pool_size), np.int32)
        pool_bits = np.zeros((n_rows, pool_size), np.uint64)
        holders = np.full((n_rows, self.bits.shape[1]), ~np.uint64(0))
        sides = np.full((n_rows, longest), -1, np.int32)
        stack = np.empty((3, n_rows), np.int64)
        given_up_at = search_rules(
            *best, self.minimums, self.bits, roles, pools, pool_bits, holders, sides, stack
        )
        if given_up_at >= 0:
            raise self.rule_sets[given_up_at].too_many("too many itemsets to search", max_length)
        return best
