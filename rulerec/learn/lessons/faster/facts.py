"""What three miners do to find the same itemsets."""

from typing import NamedTuple

from rulerec.learn.grid import Grid
from rulerec.learn.lessons.apriori.facts import AprioriRun
from rulerec.learn.lessons.faster.eclat import EclatRun
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun


class Work(NamedTuple):
    miner: str
    passes: int  # over all the baskets
    itemsets_counted: int
    steps: int  # to count the itemsets of two items or more
    step_name: str
    frequent: int


def work_of_miners(grid: Grid, min_support: float) -> list[Work]:
    apriori = AprioriRun(grid, min_support)
    fp_growth = FPGrowthRun(grid, min_support)
    eclat = EclatRun(grid, min_support)
    n_items = len(eclat.items)
    # Apriori makes a pass for each level, in which it looks for every candidate in every basket.
    levels = [candidate.level for candidate in apriori.counted]
    n_checks = (len(levels) - n_items) * len(grid.users)
    # FP-growth makes a pass to count the items and one to build the tree. The rest is in the smaller trees.
    longer = [visit for visit in fp_growth.visits if visit.given]
    n_nodes = sum(len(visit.nodes) for visit in longer)
    n_intersections = len(eclat.intersections)
    return [
        Work("Apriori", max(levels), len(levels), n_checks, "basket checks", len(apriori.found())),
        Work("FP-growth", 2, n_items + len(longer), n_nodes, "tree nodes", len(fp_growth.found())),
        Work("Eclat", 1, n_items + n_intersections, n_intersections, "intersections", len(eclat.found())),
    ]
