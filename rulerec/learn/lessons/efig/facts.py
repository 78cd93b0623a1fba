"""The walk over the FIG and over the EFIG, with empty left sides off as in the paper."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import networkx as nx
from propcache import cached_property

from rulerec.core.errors import DataError
from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Formula, Over, Rule, together
from rulerec.learn.grid import MOST_NODES, Grid
from rulerec.mining.itemsets import Itemsets
from rulerec.mining.mine import mine
from rulerec.mining.policies import ItemSupports
from rulerec.mining.trace import Candidate, Itemset, trace
from rulerec.mining.walk import walk, walk_steps

text = BY_NAME["efig"].text


class WalkMove(NamedTuple):
    sentence: str
    states: dict[Itemset, str]  # what the walk has done at each node so far: "entered" or "rule read"
    edges: list[tuple[Itemset, Itemset]]  # those it has followed
    found: list[Rule]  # each item's best rule so far
    read: Rule | None  # the rule read in this move
    current: Itemset | None  # the node that this move is at


def read_off(rule: Rule) -> Formula:
    """Its confidence, in the graph's terms."""
    words = Over("count of the larger node", "count of the node")
    return rule.confidence._replace(words=words, note=text("rule", rule=rule))


@dataclass(frozen=True, eq=False)
class Graphs:
    grid: Grid
    minimums: Mapping[str, int]  # a count of baskets for each item
    likes: list[str]
    max_length: int | None = None

    @cached_property
    def _policy(self) -> ItemSupports:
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
            raise DataError(text("empty"))
        if len(found.graph) > MOST_NODES:
            raise DataError(text("too_many", n_nodes=len(found.graph), most=MOST_NODES))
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
            return text("no_gap")
        part, nodes = self.added[0], self.efig.nodes
        whole = min((larger for larger in self.efig[part] if larger in self.fig), key=together)
        return text("gap", whole=whole, part=part, of_whole=nodes[whole], of_part=nodes[part])

    def describe_added(self) -> str:
        key = "added" if self.added else "none_added"
        return text(key, n_added=len(self.added), added=self.added, no_gap=text("no_gap"))

    def found(self, graph: nx.DiGraph) -> dict[str, Rule]:
        """Each item's best rule, by the library's own walk."""
        best = walk(graph, self.likes, allow_empty=False).itertuples(index=False)
        return {item: self.grid.rule(left, item) for item, left, *_ in best}

    def describe_loss(self) -> str:
        """What the FIG misses, against the EFIG."""
        plain, losses = self.found(self.fig), []
        for item, rule in self.found(self.efig).items():
            if item not in plain:
                losses.append(text("item_lost", rule=rule))
            elif plain[item].counts.confidence < rule.counts.confidence:
                losses.append(text("rule_lost", rule=rule, other=plain[item]))
        return text("losses" if losses else "no_loss", losses="; ".join(losses))

    def moves(self, *, extended: bool) -> list[WalkMove]:
        graph = self.efig if extended else self.fig
        states: dict[Itemset, str] = {}
        edges: list[tuple[Itemset, Itemset]] = []
        best: dict[str, Rule] = {}
        moves = []

        def add(sentence: str, current: Itemset | None = None, read: Rule | None = None) -> None:
            ranked = sorted(best.values(), key=lambda rule: -rule.counts.confidence)
            moves.append(WalkMove(sentence, dict(states), list(edges), ranked, read, current))

        add(text("start", likes=self.likes))
        for step in walk_steps(graph, self.likes, allow_empty=False):
            if step.superset:
                rule = self.grid.rule(step.node, *(step.superset - step.node))
                sentence = text("read", node=step.superset, rule=rule)
                if rule.right in best and best[rule.right].counts.confidence >= rule.counts.confidence:
                    sentence += " " + text("no_better", rule=rule)
                else:
                    best[rule.right] = rule
                states[step.superset] = "rule read"
                edges.append((step.node, step.superset))
                add(sentence, step.superset, rule)
            elif step.action == "restart":
                states[step.node] = "entered"
                add(text("restart", node=step.node), step.node)
            else:
                parents = [node for node in states if graph.has_edge(node, step.node)]
                edges += [(latest, step.node) for latest in parents[-1:]]
                states[step.node] = "entered"
                add(text("enter_item" if len(step.node) == 1 else "enter_itemset", node=step.node), step.node)
        add(text("end", items=list(self.found(graph)), losses=self.describe_loss()))
        return moves
