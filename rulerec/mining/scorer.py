"""The one scorer: each item's best rule in each rule set, found without listing the itemsets.

The target is the person to recommend for. A candidate is an item that may be recommended to them, and a rule fires
if they like all of its left side. An entry is one item of one rule set.
"""

from collections.abc import Sequence
from functools import partial
from threading import Lock

import numpy as np

from rulerec.core.arrays import Floats, Ints
from rulerec.core.parallel import in_threads, n_threads
from rulerec.core.ranking import TIE_SCALE, top_positive
from rulerec.data.profile import Profile
from rulerec.mining.rule_search import CANDIDATE, EXCLUDED, LANES, LIKED, LONGEST_ANTECEDENT, search_rules
from rulerec.mining.rule_set import RuleSet

_PAIRS_PER_ELEMENT = 4  # so many pairs of an entry and a like take as long as one element of an array


def roles_of(profile: Profile) -> Ints:
    """For each item of the catalog: whether the target likes it, may be recommended it, or neither."""
    roles = np.full(profile.ratings.n_items, CANDIDATE, np.int8)
    roles[profile.seen] = EXCLUDED
    roles[profile.liked] = LIKED
    return roles


class BestRules:
    """An entry for each item of each rule set, set after set. A candidate is searched when it is first asked for.

    The best rule has the highest confidence, then the higher count, the shorter left side, the lower ids.
    Where no rule fires, or none was searched for yet, `counts` is 0. The sets' bitsets must have one length.
    `roles` are as `roles_of` gives them.
    """

    def __init__(self, rule_sets: Sequence[RuleSet], roles: Ints, max_length: int | None) -> None:
        self._rule_sets = rule_sets
        self._max_length = max_length
        self._roles = roles.copy()  # a candidate that has been searched becomes EXCLUDED
        self._lock = Lock()
        self._n_likes = int(np.count_nonzero(roles == LIKED))
        self._minimums = np.concatenate([rule_set.minimums for rule_set in rule_sets])
        bits = [rule_set.bits for rule_set in rule_sets]
        self._bits = np.concatenate(bits) if len(bits) > 1 else bits[0]
        self.is_candidate = roles == CANDIDATE
        sizes = [len(rule_set.items) for rule_set in rule_sets]
        self.starts = np.cumsum([0, *sizes])  # of each set's entries
        self.items = np.concatenate([rule_set.items for rule_set in rule_sets])
        self._clear()

    def _clear(self) -> None:
        """Give every entry the rule that a search starts from: nothing on the left, and nobody behind it."""
        longest = min(self._n_likes, (self._max_length or len(self._roles)) - 1, LONGEST_ANTECEDENT)
        sizes = np.array([max(rule_set.size, 1) for rule_set in self._rule_sets], np.int32)
        self.counts = np.zeros(len(self.items), np.int32)
        self.antecedent_counts = np.repeat(sizes, np.diff(self.starts))
        self.antecedents = np.full((len(self.items), longest), -1, np.int32)  # ascending, padded with -1
        self._roles[self.is_candidate] = CANDIDATE

    @property
    def confidences(self) -> Floats:
        """Each entry's best confidence."""
        return self.counts / self.antecedent_counts

    @property
    def nbytes(self) -> int:
        """The size of its own arrays. The rule sets are shared."""
        return sum(value.nbytes for value in vars(self).values() if isinstance(value, np.ndarray))

    def search(self, items: Ints | None = None) -> None:
        """Find the best rules of those candidates among some items, by default all, that lack them so far."""
        with self._lock:
            roles = self._roles.copy()
            if items is not None:
                roles[roles == CANDIDATE] = EXCLUDED
                roles[items] = self._roles[items]
            is_wanted = roles == CANDIDATE
            if not is_wanted.any():
                return
            size = int(is_wanted.take(self.items).sum()) * self._n_likes // _PAIRS_PER_ELEMENT
            shares = np.array_split(
                np.arange(len(self._rule_sets)), min(n_threads(size), len(self._rule_sets))
            )
            given_up_at = max(in_threads(partial(self._search_sets, roles), shares, size))
            if given_up_at >= 0:
                self._clear()
                raise self._rule_sets[given_up_at].too_many("too many itemsets to search", self._max_length)
            self._roles[is_wanted] = EXCLUDED

    def _search_sets(self, roles: Ints, places: Ints) -> int:
        """Run the kernel on a run of rule sets. Returns the set at which it gave up, or -1."""
        starts = self.starts[places[0] : places[-1] + 2]
        # The kernel's working memory has a row for each length of a left side.
        longest = self.antecedents.shape[1]
        n_rows, pool_size = longest + 1, np.diff(starts).max() + LANES
        pools = np.zeros((n_rows, pool_size), np.int32)
        pool_bits = np.zeros((n_rows, pool_size), np.uint64)
        holders = np.full((n_rows, self._bits.shape[1]), ~np.uint64(0))
        sides = np.full((n_rows, longest), -1, np.int32)
        stack = np.empty((3, n_rows), np.int64)
        results = self.counts, self.antecedent_counts, self.antecedents
        entries = self.items, *results, self._minimums, self._bits
        given_up_at = search_rules(starts, *entries, roles, pools, pool_bits, holders, sides, stack)
        return int(places[given_up_at]) if given_up_at >= 0 else -1

    def entries(self, items: Ints) -> tuple[Ints, Ints, Ints]:
        """Search some items. Returns their entries, the place of each one's rule set, and its item among `items`."""
        self.search(items)
        entries = np.flatnonzero(np.isin(self.items, items))
        places = np.searchsorted(self.starts, entries, "right") - 1
        order = np.argsort(items)
        return entries, places, order[np.searchsorted(items[order], self.items[entries])]

    def scores(self, weights: Floats, items: Ints | None = None) -> Floats:
        """Each item's sum of weight × best confidence. Given `items`, others may be left at 0."""
        self.search(items)
        with self._lock:  # so that no score is summed while another visitor's search is halfway through it
            terms = np.repeat(weights, np.diff(self.starts)) * self.confidences
        return np.bincount(self.items, terms, len(self._roles)).astype(np.float64)

    def leading_scores(self, weights: Floats, n: int) -> Floats:
        """`scores`, which may be left at 0 where they cannot be among the n highest.

        No confidence is above 1, so a score is at most the weight of the sets that hold the item.
        """
        entry_weights = np.repeat(weights, np.diff(self.starts))
        ceilings = np.bincount(self.items, entry_weights, len(self._roles)) * self.is_candidate
        # Score the most promising first, and then whatever could still beat the n-th of those.
        favorites = top_positive(ceilings, 2 * n)
        scores = self.scores(weights, favorites)
        to_beat = np.sort(scores[favorites])[-n] if len(favorites) >= n else 0.0
        ceilings[favorites] = 0
        rivals = np.flatnonzero(ceilings > max(to_beat - 2 / TIE_SCALE, 0))
        return self.scores(weights, rivals) if len(rivals) else scores
