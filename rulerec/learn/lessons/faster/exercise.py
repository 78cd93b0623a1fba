"""The exercise: an FP-tree, and one of Eclat's intersections."""

from random import Random

from rulerec.core.wording import listing, percent
from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, draw_shop
from rulerec.learn.formulas import together
from rulerec.learn.lessons.faster.eclat import EclatRun
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.75, 0.6, 0.5, 0.25])
    if grid is None:
        return None
    support = 0.3
    run, eclat = FPGrowthRun(grid, support), EclatRun(grid, support)
    has_ties = len(set(run.item_counts.values())) < len(grid.items)
    if has_ties or len(run.order) != 3:
        return None
    rarest = run.visits[0]
    if len(rarest.nodes) < 2:
        return None
    intersection = rng.choice(eclat.intersections[:2])
    first, second = (together(each.itemset) for each in intersection)
    nodes = [f"{' → '.join(path)} ({count})" for path, count in sorted(run.tree.items())]
    questions = [
        Question("Which items enter the FP-tree?", frozenset(run.order), run.describe_order(), grid.items),
        Question(
            "How many nodes does the tree have? Leave out the root.",
            len(run.tree),
            f"Each node, named by its path and with its count: {listing(nodes)}.",
        ),
        Question(
            f"How many of them are nodes of {rarest.item}?", len(rarest.nodes), run.describe_visit(rarest)
        ),
        Question(
            f"Eclat intersects the lists of {first} and {second}. How many baskets are left?",
            len(intersection.result.holders),
            eclat.describe(intersection),
        ),
    ]
    return Exercise(grid, [f"The minimum support is {percent(support)}."], questions)
