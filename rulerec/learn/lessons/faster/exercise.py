"""The exercise: an FP-tree, and one of Eclat's intersections."""

from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, draw_shop
from rulerec.learn.lessons.faster.eclat import EclatRun, text
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.75, 0.6, 0.5, 0.25])
    support = 0.3
    run, eclat = FPGrowthRun(grid, support), EclatRun(grid, support)
    has_ties = len(set(run.item_counts.values())) < len(grid.items)
    if has_ties or len(run.order) != 3:
        return None
    rarest = run.visits[0]
    if len(rarest.nodes) < 2:
        return None
    intersection = rng.choice(eclat.intersections[:2])
    first, second, result = intersection
    nodes = [f"{' → '.join(path)} ({count})" for path, count in sorted(run.tree.items())]
    say = text.about(
        support=support, nodes=nodes, rarest=rarest.item, first=first.itemset, second=second.itemset
    )
    questions = [
        Question(say("ask_items"), frozenset(run.order), run.insertions[0].sentence, grid.items),
        Question(say("ask_nodes"), len(run.tree), say("key_nodes")),
        Question(say("ask_rarest"), len(rarest.nodes), run.describe_visit(rarest)),
        Question(say("ask_intersection"), len(result.holders), eclat.describe(intersection)),
    ]
    return Exercise(grid, [say("given")], questions)
