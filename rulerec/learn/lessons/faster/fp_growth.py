"""FP-growth (Han, Pei and Yin 2000), written to be watched and not to be fast."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from propcache import cached_property

from rulerec.core.wording import counted, listing
from rulerec.learn.formulas import together
from rulerec.learn.grid import Grid
from rulerec.mining.policies import count_of
from rulerec.mining.trace import Itemset

# The items from the root down to a node, which is how a node is named.
Path: TypeAlias = tuple[str, ...]
# Each node but the root, and how many baskets pass through it.
Tree: TypeAlias = Counter[Path]


class Insertion(NamedTuple):
    """The tree after one more basket."""

    sentence: str
    tree: Tree
    user: str | None = None
    path: Path = ()


class Visit(NamedTuple):
    """One item, added up in the tree of the baskets that hold `given`."""

    given: Path
    item: str
    tree: Tree
    total: int
    above: Tree  # the tree of the paths above the item's nodes; empty if the item is too rare

    @property
    def itemset(self) -> Itemset:
        return frozenset([*self.given, self.item])

    @property
    def nodes(self) -> list[Path]:
        return sorted(path for path in self.tree if path[-1] == self.item)


def tree_of(paths: Mapping[Path, int]) -> Tree:
    """A prefix tree: paths that start alike share their first nodes."""
    tree: Tree = Counter()
    for path, baskets in paths.items():
        for length in range(1, len(path) + 1):
            tree[path[:length]] += baskets
    return tree


@dataclass(frozen=True)
class FPGrowthRun:
    grid: Grid
    min_support: float

    @cached_property
    def minimum(self) -> int:
        return count_of(self.min_support, len(self.grid.users))

    @cached_property
    def item_counts(self) -> dict[str, int]:
        """Of each item in a basket, the most common first. Ties keep the table's order."""
        self.grid.check_filled()
        counts = Counter({item: len(self.grid.holders([item])) for item in self.grid.items})
        return {item: count for item, count in counts.most_common() if count}

    @cached_property
    def order(self) -> list[str]:
        """The frequent items, in the order of every path."""
        return [item for item, count in self.item_counts.items() if count >= self.minimum]

    def path_of(self, user: str) -> Path:
        return tuple(item for item in self.order if item in self.grid.baskets[user])

    @cached_property
    def tree(self) -> Tree:
        return tree_of(Counter(map(self.path_of, self.grid.users)))

    @cached_property
    def insertions(self) -> list[Insertion]:
        moves = [Insertion(self.describe_order(), Counter())]
        for user in self.grid.users:
            before, path = moves[-1].tree, self.path_of(user)
            sentence = _describe_insertion(user, path, before)
            moves.append(Insertion(sentence, before + tree_of({path: 1}), user, path))
        return moves

    def describe_order(self) -> str:
        frequent = [f"{item} ({self.item_counts[item]})" for item in self.order]
        rare = [item for item in self.item_counts if item not in self.order]
        sentence = f"An item needs {counted(self.minimum, 'basket')}. "
        sentence += f"The order is {listing(frequent)}." if frequent else "None has that many."
        return f"{sentence} Dropped: {listing(rare)}." if rare and frequent else sentence

    @cached_property
    def visits(self) -> list[Visit]:
        return list(self._mine(self.tree, ()))

    def _mine(self, tree: Tree, given: Path) -> Iterator[Visit]:
        for item in reversed(self.order):
            # The path above each of the item's nodes, and how many baskets lead through it to the item.
            paths_above = {path[:-1]: baskets for path, baskets in tree.items() if path[-1] == item}
            if not paths_above:
                continue
            total = sum(paths_above.values())
            above = tree_of(paths_above) if total >= self.minimum else Counter()
            yield Visit(given, item, tree, total, above)
            yield from self._mine(above, (*given, item))

    def is_frequent(self, visit: Visit) -> bool:
        return visit.total >= self.minimum

    def found(self, n_visits: int | None = None) -> dict[Itemset, int]:
        """The frequent itemsets with their counts, after so many visits or in the end."""
        return {visit.itemset: visit.total for visit in self.visits[:n_visits] if self.is_frequent(visit)}

    def describe_visit(self, visit: Visit) -> str:
        counts = [str(visit.tree[node]) for node in visit.nodes]
        total = f"{' + '.join(counts)} = {visit.total}" if len(counts) > 1 else counts[0]
        sentence = f"{visit.item} has {counted(len(counts), 'node')} here, with a count of {total}. "
        if not self.is_frequent(visit):
            return f"{sentence}That is below {self.minimum}, so {together(visit.itemset)} is out."
        sentence += f"So {together(visit.itemset)} is frequent. "
        if visit.above:
            return f"{sentence}The paths that lead to it make the next, smaller tree."
        return f"{sentence}No path leads to it, so nothing can be added."


def _describe_insertion(user: str, path: Path, tree: Tree) -> str:
    if not path:
        return f"{user}’s basket holds no frequent item, so the tree stays as it is."
    n_shared = sum(path[:length] in tree for length in range(1, len(path) + 1))
    sentence = f"{user}’s basket, sorted, is {', '.join(path)}."
    if n_shared == len(path):
        return f"{sentence} That path is already there, so only its counts grow."
    if n_shared == 0:
        return f"{sentence} No path starts with {path[0]}, so it starts one."
    new = listing(list(path[n_shared:]))
    return f"{sentence} It shares the path as far as {path[n_shared - 1]}, and then adds {new}."
