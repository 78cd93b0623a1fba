"""The exercise: the minimums of MSApriori and IMSApriori."""

from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.formulas import together
from rulerec.learn.lessons.rare_items.facts import Thresholds
from rulerec.mining.policies import IMSApriori, MSApriori


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 10, [0.9, 0.7, 0.45, 0.35])
    if grid is None:
        return None
    beta, alpha = rng.choice([0.6, 0.7, 0.8]), rng.choice([0.4, 0.5, 0.6])
    by_share, by_difference = Thresholds(grid, MSApriori(0.2, beta)), Thresholds(grid, IMSApriori(0.2, alpha))
    common, *_, rare = by_share.singles
    disputed = [pair for pair in by_share.lifts if (pair in by_share.kept) != (pair in by_difference.kept)]
    if not disputed:
        return None
    pair = rng.choice(disputed + list(by_share.lifts)[:2])
    outcomes = {
        (False, False): "by neither",
        (True, False): "by MSApriori only",
        (False, True): "by IMSApriori only",
        (True, True): "by both",
    }
    difference, minimum = by_difference.formulas(rare)
    questions = [
        Question(
            f"Under MSApriori, what is the minimum count of {common}?",
            by_share.singles[common].threshold,
            str(by_share.formulas(common)[0]),
        ),
        ask("Under IMSApriori, what is the support difference SD, in baskets?", difference),
        Question(f"Under IMSApriori, what is the minimum count of {rare}?", int(minimum.value), str(minimum)),
        Question(
            f"The pair {together(pair)} is kept…",
            outcomes[pair in by_share.kept, pair in by_difference.kept],
            "A pair needs the lower of its two items’ minimums. "
            + " ".join(
                f"Under {way.name} it is {way.describe_pair(pair)}." for way in (by_share, by_difference)
            ),
            tuple(outcomes.values()),
        ),
    ]
    given = f"The least support is 20%. MSApriori has β = {beta}. IMSApriori has α = {alpha} and uses the mean count."
    return Exercise(grid, [given], questions)
