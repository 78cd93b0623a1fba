"""The FP-tree, Eclat's lists, and the work of three miners."""

from collections.abc import Mapping, Sequence

from rulerec.learn.board import graphs, parts
from rulerec.learn.board.graphs import Node
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import together
from rulerec.learn.lessons.faster.eclat import BasketList, EclatRun, Intersection
from rulerec.learn.lessons.faster.facts import Work
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun, Insertion, Visit
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import BLUE, GREEN, ORANGE


def growing_tree(run: FPGrowthRun, move: Insertion) -> str:
    """The tree so far, with the latest basket's path lit. Nodes still to come keep their room."""
    if not run.tree:
        return macros.note("Without a frequent item there is no tree. Lower the minimum support.")
    lit = {path: "blue" for path in move.tree if move.path[: len(path)] == path}
    nodes = {path: Node(lit.get(path, ""), str(count), f"count {count}") for path, count in move.tree.items()}
    for path in run.tree.keys() - nodes.keys():
        nodes[path] = Node("hollow dashed faint", "", "still to come")
    return graphs.tree(dict(sorted(nodes.items())), lit) + parts.legend(
        blue="this basket’s path", gray="earlier baskets", gray_dashed="still to come"
    )


def sorted_baskets(run: FPGrowthRun, move: Insertion) -> str:
    paths = {user: run.path_of(user) for user in run.grid.users}
    return parts.baskets("Sorted baskets:", paths, [move.user], "blue")


def mined_tree(visit: Visit) -> str:
    """The tree that is being mined, with the item's nodes and the paths that lead to them."""
    tones = dict.fromkeys(visit.above, "blue") | dict.fromkeys(visit.nodes, "orange")
    nodes = {}
    for path, count in sorted(visit.tree.items()):
        is_added = path in visit.nodes
        badge = f"{count} ★" if is_added else str(count)
        nodes[path] = Node(tones.get(path, ""), badge, f"count {count}" + ", added up" * is_added)
    title = (
        f"The tree of the baskets with {together(visit.given)}" if visit.given else "The tree of all baskets"
    )
    keys = {"orange": f"★ nodes of {visit.item}"}
    if visit.above:
        keys["blue"] = "paths that make the next tree"
    return macros.title(title) + graphs.tree(nodes, tones) + parts.legend(**keys)


def basket_lists(run: EclatRun, intersection: Intersection | None) -> str:
    """A row for each list and a column for each basket: the single items, or else one intersection."""

    def verdict(basket_list: BasketList) -> str:
        return "green" if run.is_frequent(basket_list) else "red"

    rows: Sequence[tuple[str, BasketList]]
    if intersection is None:
        rows = [(verdict(each), each) for each in run.items]
    else:
        first, second = intersection
        rows = [("blue", first), ("blue", second), (verdict(intersection.result), intersection.result)]
    users = run.grid.users
    cells = []
    for tone, (itemset, holders) in rows:
        bits = ["1" if user in holders else "·" for user in users]
        mark = {"green": " ✓", "red": " ✗"}.get(tone, "")
        cells.append((tone, [together(itemset), *bits, f"{len(holders)}{mark}"]))
    headings = ["Basket", *map(str, range(1, len(users) + 1)), "Count"]
    return macros.table(headings, cells)


def work(miners: Mapping[str, Work]) -> str:
    def chart(title: str, color: str, counts: Mapping[str, int]) -> str:
        rows = [Bar(name, f"{count:,}", count, color) for name, count in counts.items()]
        return macros.across([[macros.title(title), parts.bars(rows)]])

    passes = {name: each.passes for name, each in miners.items()}
    itemsets = {name: each.itemsets_counted for name, each in miners.items()}
    steps = {f"{name}’s {each.step_name}s": each.steps for name, each in miners.items()}
    return (
        chart("Passes over the baskets", BLUE, passes)
        + chart("Itemsets counted", GREEN, itemsets)
        + chart("Steps to count those of two items or more", ORANGE, steps)
    )
