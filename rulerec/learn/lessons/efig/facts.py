"""The walk over the FIG and over the EFIG, with empty left sides off as in the paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing
from rulerec.learn.formulas import Formula, Over, decimal, rule_text, together
from rulerec.learn.grid import MOST_NODES, Grid
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.mine import mine
from rulerec.mining.policies import ItemSupports
from rulerec.mining.trace import Candidate, Itemset, trace
from rulerec.mining.walk import Step, walk, walk_steps


class ReadRule(NamedTuple):
    """A rule that the walk has read."""

    item: str
    left: Itemset
    both: int
    with_left: int
    confidence: float

    def __str__(self) -> str:
        return rule_text(self.left, self.item)

    @property
    def formula(self) -> Formula:
        words = Over("count of the larger node", "count of the node")
        numbers = Over(self.both, self.with_left)
        return Formula("confidence", words, numbers, self.confidence, f"The rule is {self}.")


class WalkMove(NamedTuple):
    sentence: str
    steps: list[Step]  # taken so far
    found: list[ReadRule]  # each item's best rule so far
    read: ReadRule | None = None  # the rule read in this move
    current: Itemset | None = None  # the node that this move is at


@dataclass(frozen=True, eq=False)
class Graphs:
    grid: Grid
    minimums: Mapping[str, int]  # a count of baskets for each item
    likes: list[str]
    max_length: int | None = None

    @cached_property
    def _policy(self) -> ItemSupports:
        self.grid.check_filled()
        # Half a basket less, so that no rounding of the share can ask for one basket more.
        size = len(self.grid.users)
        return ItemSupports({item: (count - 0.5) / size for item, count in self.minimums.items()})

    @cached_property
    def singles(self) -> list[Candidate]:
        """The items that occur, each with its count and its minimum."""
        return list(trace(self.grid.ratings, self._policy, 1))

    @cached_property
    def _itemsets(self) -> Itemsets:
        found = mine(self.grid.ratings, self._policy, self.max_length)
        if not len(found):
            raise DataError("No itemset reaches its minimum, so the graph is empty. Lower a minimum.")
        if len(found.graph) > MOST_NODES:
            raise DataError(
                f"This graph has {len(found.graph)} nodes, and the picture holds {MOST_NODES}. "
                "Raise some minimums."
            )
        return found

    @cached_property
    def fig(self) -> nx.DiGraph:
        return self._itemsets.fig()

    @cached_property
    def efig(self) -> nx.DiGraph:
        return self._itemsets.efig()

    @property
    def added(self) -> list[Itemset]:
        return sorted(self.efig.nodes - self.fig.nodes, key=lambda node: (len(node), together(node)))

    def describe_gap(self) -> str:
        if not self.added:
            return (
                "Every part of a frequent itemset is frequent here, so the graph has no gap. "
                "Raise an item’s minimum above its count, or go back to the example."
            )
        node = self.added[0]
        larger = min((s for s in self.efig[node] if s in self.fig), key=together)
        return (
            f"{together(larger)} is frequent: {self._against_minimum(larger)}. "
            f"Its part {together(node)} is not: {self._against_minimum(node)}."
        )

    def _against_minimum(self, node: Itemset) -> str:
        facts = self.efig.nodes[node]
        return f"it has {counted(facts['count'], 'basket')} and needs {facts['threshold']}"

    def describe_added(self) -> str:
        if not self.added:
            return f"{self.describe_gap()} Until then the EFIG is the FIG."
        return f"The EFIG adds {counted(len(self.added), 'node')}: {listing([together(node) for node in self.added])}."

    def found(self, graph: nx.DiGraph) -> list[ReadRule]:
        return [
            ReadRule(*rule) for rule in walk(graph, self.likes, allow_empty=False).itertuples(index=False)
        ]

    def describe_loss(self) -> str:
        """What the FIG misses, against the EFIG."""
        plain = {rule.item: rule for rule in self.found(self.fig)}
        losses = []
        for rule in self.found(self.efig):
            best = f"{rule} has {decimal(rule.confidence)}"
            if rule.item not in plain:
                losses.append(f"it misses {rule.item}, although {best}")
            elif plain[rule.item].confidence < rule.confidence:
                losses.append(f"it gives {rule.item} {decimal(plain[rule.item].confidence)} where {best}")
        if not losses:
            return "For these likes the FIG loses nothing. Try other likes, or other minimums in the step before."
        return f"The FIG falls short: {'; '.join(losses)}."

    def moves(self, *, extended: bool) -> list[WalkMove]:
        graph = self.efig if extended else self.fig
        steps = list(walk_steps(graph, self.likes, allow_empty=False))
        opening = f"The visitor likes {listing(self.likes)}. The walk enters only nodes made of those likes."
        moves = [WalkMove(opening, [], [])]
        best: dict[str, ReadRule] = {}
        for taken, step in enumerate(steps, 1):
            rule = _rule_read(graph, step)
            sentence = _describe_reading(rule) if rule else _describe_entering(step)
            if rule and rule.item in best and best[rule.item].confidence >= rule.confidence:
                sentence += f" {rule.item} already has a rule at least as good."
            elif rule:
                best[rule.item] = rule
            ranked = sorted(best.values(), key=lambda kept: -kept.confidence)
            moves.append(WalkMove(sentence, steps[:taken], ranked, rule, step.superset or step.node))
        found = self.found(graph)
        ending = f"The walk recommends {listing([rule.item for rule in found]) or 'nothing'}."
        return [*moves, WalkMove(f"{ending} {self.describe_loss()}", steps, found)]


def _rule_read(graph: nx.DiGraph, step: Step) -> ReadRule | None:
    """None for a step that only enters a node."""
    if step.superset is None:
        return None
    (item,) = step.superset - step.node
    both, with_left = graph.nodes[step.superset]["count"], graph.nodes[step.node]["count"]
    return ReadRule(item, step.node, both, with_left, both / with_left)


def _describe_reading(rule: ReadRule) -> str:
    return (
        f"{together(rule.left | {rule.item})} has one item more, which the visitor lacks. "
        f"Read off {rule}, with confidence {rule.both} of {rule.with_left}."
    )


def _describe_entering(step: Step) -> str:
    name = together(step.node)
    if step.action == "restart":
        return f"Restart at the added node {name}: it is liked, but the walk skipped it as not frequent."
    whole = "it" if len(step.node) == 1 else "all of it"
    return f"Enter {name}: it is frequent, and the visitor likes {whole}."
