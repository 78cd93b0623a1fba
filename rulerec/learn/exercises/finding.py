"""The exercises on finding rules: lessons 1 to 4, and 8."""

from operator import truediv
from random import Random

from rulerec.core.wording import percent
from rulerec.learn import baskets
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.apriori import AprioriRun
from rulerec.learn.eclat import EclatRun
from rulerec.learn.exercises.drawing import FILMS, Exercise, ask, draw_shop, draw_table
from rulerec.learn.fp_growth import FPGrowthRun
from rulerec.learn.measures import EFFECTS, CountedRule
from rulerec.learn.rare_items import Thresholds
from rulerec.learn.words import listed, together
from rulerec.mining.policies import IMSApriori, MSApriori


def on_baskets(rng: Random) -> Exercise | None:
    grid = draw_table(3, rng.sample(FILMS, 6), lambda _: rng.randint(1, 5) if rng.random() < 0.7 else None)
    user = rng.choice(grid.users)
    mean = baskets.own_mean(grid, user)
    if mean is None or not 1 <= len(grid.unknown(user)) <= 2 or not baskets.dislikes(grid, user):
        return None
    questions = [
        ask("What is the density of the table?", baskets.density(grid)),
        ask(f"What is {user}’s mean rating?", mean),
        Question(
            f"Which items are in {user}’s basket?",
            frozenset(grid.baskets[user]),
            f"A rating at or above the mean is a like. {baskets.describe_likes(grid, user)}",
            grid.items,
        ),
        Question(
            f"Which items could be recommended to {user}?",
            frozenset(grid.unknown(user)),
            baskets.describe_basket(grid, user),
            grid.items,
        ),
    ]
    return Exercise(grid, ["Ratings run from 1 to 5. A dot is unknown."], questions)


def on_measures(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.7, 0.6, 0.5, 0.4])
    if grid is None:
        return None
    left, right = rng.sample(grid.items, 2)
    rule = CountedRule(grid, (left,), right)
    # With four different counts, a wrong formula gives a wrong answer.
    if not rule.confidence or not rule.lift or len(set(rule.counts)) < 4 or len(rule.with_both) < 2:
        return None
    lifts = from_rounded(truediv, rule.confidence.value, rule.base_rate.value)
    questions = [
        ask("What is its support?", rule.support),
        ask("What is its confidence?", rule.confidence),
        ask("What is its lift?", rule.lift, lifts),
        Question(f"Having {left} in the basket makes {right}…", rule.effect, rule.describe_lift(), EFFECTS),
    ]
    return Exercise(grid, [f"The rule is {rule}."], questions)


def on_apriori(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.75, 0.65, 0.6, 0.25])
    if grid is None:
        return None
    run = AprioriRun(grid, rng.choice([0.3, 0.35, 0.4, 0.45]))
    pairs, triples = ([c for c in run.candidates if c.level == level] for level in (2, 3))
    if not triples or not run.having("infrequent", 1):
        return None
    triple, singles = triples[0], [together(c.itemset) for c in run.having("frequent", 1)]
    fates = {
        "pruned": "pruned without counting",
        "infrequent": "counted, and not frequent",
        "frequent": "frequent",
    }
    questions = [
        Question("How many baskets does an itemset need?", int(run.minimum.value), str(run.minimum)),
        Question(
            "Which single items are frequent?",
            frozenset(singles),
            " ".join(run.describe_fate(c) for c in run.candidates if c.level == 1),
            grid.items,
        ),
        Question(
            "How many pairs are frequent?",
            len(run.having("frequent", 2)),
            f"Only frequent items are joined. {' '.join(map(run.describe_fate, pairs))}",
        ),
        Question(
            f"The candidate {together(triple.itemset)} is…",
            fates[triple.outcome],
            run.describe_fate(triple),
            tuple(fates.values()),
        ),
    ]
    return Exercise(grid, [f"Run Apriori with a minimum support of {percent(run.min_support)}."], questions)


def on_rare_items(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 10, [0.9, 0.7, 0.45, 0.35])
    if grid is None:
        return None
    beta, alpha = rng.choice([0.6, 0.7, 0.8]), rng.choice([0.4, 0.5, 0.6])
    by_share, by_difference = Thresholds(grid, MSApriori(0.2, beta)), Thresholds(grid, IMSApriori(0.2, alpha))
    common, *_, rare = by_share.bars
    disputed = [pair for pair in by_share.pairs if (pair in by_share.kept) != (pair in by_difference.kept)]
    if not disputed:
        return None
    pair = rng.choice(disputed + by_share.pairs[:2])
    fates = {
        (False, False): "by neither",
        (True, False): "by MSApriori only",
        (False, True): "by IMSApriori only",
        (True, True): "by both",
    }
    difference, minimum = by_difference.formulas(rare)
    questions = [
        Question(
            f"Under MSApriori, what is the minimum count of {common}?",
            by_share.bars[common].minimum,
            str(by_share.formulas(common)[0]),
        ),
        ask("Under IMSApriori, what is the support difference SD, in baskets?", difference),
        Question(f"Under IMSApriori, what is the minimum count of {rare}?", int(minimum.value), str(minimum)),
        Question(
            f"The pair {together(pair.items)} is kept…",
            fates[pair in by_share.kept, pair in by_difference.kept],
            "A pair needs the lower of its two items’ minimums. "
            + " ".join(f"Under {way.name} it is {way.fate(pair)}." for way in (by_share, by_difference)),
            tuple(fates.values()),
        ),
    ]
    given = f"The least support is 20%. MSApriori has β = {beta}. IMSApriori has α = {alpha} and uses the mean count."
    return Exercise(grid, [given], questions)


def on_faster_miners(rng: Random) -> Exercise | None:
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
            f"Each node, named by its path and with its count: {listed(nodes)}.",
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
