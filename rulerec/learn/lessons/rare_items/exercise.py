"""The exercise: the minimums of MSApriori and IMSApriori."""

from random import Random

from rulerec.learn.answers import Question
from rulerec.learn.exercises import Exercise, ask, draw_shop
from rulerec.learn.lessons.rare_items.facts import Thresholds, text
from rulerec.mining.policies import IMSApriori, MSApriori

_KEPT = "by neither", "by MSApriori only", "by IMSApriori only", "by both"


def make(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 10, [0.9, 0.7, 0.45, 0.35])
    beta, alpha = rng.choice([0.6, 0.7, 0.8]), rng.choice([0.4, 0.5, 0.6])
    by_share, by_difference = Thresholds(grid, MSApriori(0.2, beta)), Thresholds(grid, IMSApriori(0.2, alpha))
    common, *_, rare = by_share.singles
    disputed = [pair for pair in by_share.lifts if (pair in by_share.kept) != (pair in by_difference.kept)]
    if not disputed:
        return None
    pair = rng.choice(disputed + list(by_share.lifts)[:2])
    outcome = _KEPT[(pair in by_share.kept) + 2 * (pair in by_difference.kept)]
    worked = text(
        "key_pair", by_share=by_share.describe_pair(pair), by_difference=by_difference.describe_pair(pair)
    )
    (of_common,), (difference, of_rare) = by_share.formulas(common), by_difference.formulas(rare)
    questions = [
        ask(text("ask_msapriori", common=common), of_common),
        ask(text("ask_difference"), difference),
        ask(text("ask_imsapriori", rare=rare), of_rare),
        Question(text("ask_pair", pair=pair), outcome, worked, _KEPT),
    ]
    return Exercise(grid, [text("given", beta=beta, alpha=alpha)], questions)
