"""The pictures of lesson 8: the FP-tree, Eclat's lists, and the work of three miners."""

from collections.abc import Mapping, Sequence

from rulerec.core.wording import counted
from rulerec.learn.eclat import BasketList, EclatRun, Intersection
from rulerec.learn.fp_growth import FPGrowthRun, Insertion, Visit
from rulerec.learn.words import together
from rulerec.learn.work import Work
from rulerec.mining.trace import Itemset
from rulerec.viz.learn import graphs, parts
from rulerec.viz.learn.graphs import Node
from rulerec.viz.learn.parts import Bar, macros

_FOUND_SHOWN = 16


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
    return macros.table(headings, cells) + macros.note("A 1 says that the basket holds the itemset.")


def found_so_far(found: Mapping[Itemset, int]) -> str:
    tags = [(f"{together(itemset)} ({count})", "small green") for itemset, count in found.items()]
    label = "Frequent so far"
    if len(tags) > _FOUND_SHOWN:
        label += f": the latest {_FOUND_SHOWN} of {len(tags)}"
    return macros.tags(label, tags[-_FOUND_SHOWN:])


def work(miners: Mapping[str, Work]) -> str:
    def chart(title: str, bars: Sequence[Bar]) -> str:
        return macros.across([[macros.title(title), parts.bars(bars)]])

    passes = [Bar(name, [("blue", each.passes)], str(each.passes)) for name, each in miners.items()]
    itemsets = [
        Bar(name, [("green", each.itemsets_counted)], f"{each.itemsets_counted:,}")
        for name, each in miners.items()
    ]
    steps = [
        Bar(name, [("orange", each.steps)], counted(each.steps, each.step_name))
        for name, each in miners.items()
    ]
    return (
        chart("Passes over the baskets", passes)
        + chart("Itemsets counted", itemsets)
        + chart("Steps to count those of two items or more", steps)
    )
