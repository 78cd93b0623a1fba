"""What three miners do to find the same itemsets."""

from typing import NamedTuple

from rulerec.core.wording import counted
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.apriori.facts import AprioriRun
from rulerec.learn.lessons.faster.eclat import EclatRun
from rulerec.learn.lessons.faster.fp_growth import FPGrowthRun


class Work(NamedTuple):
    passes: int  # over all the baskets
    itemsets_counted: int
    steps: int  # to count the itemsets of two items or more
    step_name: str
    frequent: int


def work_of_miners(grid: Grid, min_support: float) -> dict[str, Work]:
    """By the miner's name."""
    return {
        "Apriori": _of_apriori(AprioriRun(grid, min_support)),
        "FP-growth": _of_fp_growth(FPGrowthRun(grid, min_support)),
        "Eclat": _of_eclat(EclatRun(grid, min_support)),
    }


def _of_apriori(run: AprioriRun) -> Work:
    """A pass for each level, in which every candidate is looked for in every basket."""
    levels = [candidate.level for candidate in run.candidates if candidate.outcome != "pruned"]
    checks = sum(level > 1 for level in levels) * len(run.grid.users)
    return Work(max(levels), len(levels), checks, "basket check", len(run.having("frequent")))


def _of_fp_growth(run: FPGrowthRun) -> Work:
    """A pass to count the items and one to build the tree. The rest of the work is in the smaller trees."""
    longer = [visit for visit in run.visits if visit.given]
    nodes = sum(len(visit.nodes) for visit in longer)
    return Work(2, len(run.item_counts) + len(longer), nodes, "tree node", len(run.found()))


def _of_eclat(run: EclatRun) -> Work:
    intersections = len(run.intersections)
    return Work(1, len(run.items) + intersections, intersections, "intersection", len(run.found()))


def describe_work(work: dict[str, Work]) -> str:
    apriori, fp_growth, eclat = (counted(each.steps, each.step_name) for each in work.values())
    return (
        f"All three find the same {counted(work['Apriori'].frequent, 'frequent itemset')}. "
        f"Beyond single items, that takes Apriori {apriori}, FP-growth {fp_growth} and Eclat {eclat}."
    )
