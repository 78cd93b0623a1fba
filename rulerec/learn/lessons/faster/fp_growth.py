"""FP-growth (Han, Pei and Yin 2000), written to be watched and not to be fast."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from propcache import cached_property

from rulerec.learn.board.graphs import Path
from rulerec.learn.course import BY_NAME
from rulerec.learn.grid import Grid
from rulerec.mining.policies import count_of
from rulerec.mining.trace import Itemset

text = BY_NAME["faster"].text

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

    given: Itemset
    item: str
    tree: Tree
    total: int
    above: Tree  # the tree of the paths above the item's nodes; empty if the item is too rare

    @property
    def itemset(self) -> Itemset:
        return self.given | {self.item}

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
        counts = Counter({item: len(self.grid.holders([item])) for item in self.grid.items})
        return {item: count for item, count in counts.most_common() if count}

    @cached_property
    def order(self) -> list[str]:
        """The frequent items, in the order of every path."""
        return [item for item, count in self.item_counts.items() if count >= self.minimum]

    @cached_property
    def paths(self) -> dict[str, Path]:
        """Each person's frequent items, in that order."""
        baskets = self.grid.baskets.items()
        return {user: tuple(item for item in self.order if item in basket) for user, basket in baskets}

    @cached_property
    def tree(self) -> Tree:
        return tree_of(Counter(self.paths.values()))

    @cached_property
    def insertions(self) -> list[Insertion]:
        order = [f"{item} ({self.item_counts[item]})" for item in self.order]
        rare = [item for item in self.item_counts if item not in self.order]
        moves = [Insertion(text("order", minimum=self.minimum, order=order, rare=rare), Counter())]
        for user, path in self.paths.items():
            before = moves[-1].tree
            moves.append(
                Insertion(_describe_insertion(user, path, before), before + tree_of({path: 1}), user, path)
            )
        return moves

    @cached_property
    def visits(self) -> list[Visit]:
        return list(self._mine(self.tree, frozenset()))

    def _mine(self, tree: Tree, given: Itemset) -> Iterator[Visit]:
        for item in reversed(self.order):
            # The path above each of the item's nodes, and how many baskets lead through it to the item.
            paths_above = {path[:-1]: baskets for path, baskets in tree.items() if path[-1] == item}
            if not paths_above:
                continue
            total = sum(paths_above.values())
            above = tree_of(paths_above) if total >= self.minimum else Counter()
            yield Visit(given, item, tree, total, above)
            yield from self._mine(above, given | {item})

    def found(self, n_visits: int | None = None) -> dict[Itemset, int]:
        """The frequent itemsets with their counts, after so many visits or in the end."""
        return {visit.itemset: visit.total for visit in self.visits[:n_visits] if visit.total >= self.minimum}

    def describe_visit(self, visit: Visit) -> str:
        counts = [str(visit.tree[node]) for node in visit.nodes]
        total = f"{' + '.join(counts)} = {visit.total}" if len(counts) > 1 else counts[0]
        say = text.about(visit=visit, n_nodes=len(counts), total=total, minimum=self.minimum)
        outcome = "too_few" if visit.total < self.minimum else "next_tree" if visit.above else "last_tree"
        return f"{say('nodes')} {say(outcome)}"


def _describe_insertion(user: str, path: Path, tree: Tree) -> str:
    n_shared = sum(path[:length] in tree for length in range(1, len(path) + 1))
    say = text.about(user=user, path=", ".join(path), new=list(path[n_shared:]))
    if n_shared == len(path):
        return say("old_path" if path else "empty_basket")
    return say("new_branch", last_shared=path[n_shared - 1]) if n_shared else say("new_path")
