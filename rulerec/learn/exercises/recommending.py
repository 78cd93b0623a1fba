"""The exercises on recommending: lessons 5, 6 and 10."""

from collections import Counter
from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.efig import Graphs
from rulerec.learn.exercises.drawing import Exercise, ask, draw_films, draw_shop
from rulerec.learn.grid import Grid
from rulerec.learn.neighborhoods import MIN_COUNT, Scoring
from rulerec.learn.weights import (
    LEAST_WITNESSES,
    Measure,
    Rule,
    Weighing,
    by_confidence,
    by_weight,
    by_weight_if_it_fires,
)
from rulerec.learn.words import listed, number, together


def on_efig(rng: Random) -> Exercise | None:
    grid = draw_shop(rng, 8, [0.6, 0.55, 0.45, 0.4])
    if grid is None:
        return None
    likes = tuple(sorted(rng.sample(grid.items, 2)))
    minimums = {item: rng.choice([3, 7] if item in likes else [2, 3]) for item in grid.items}
    # The FIG finds a rule and loses one only if one like is frequent and the other is not.
    counts = Counter(item for _, item in grid.values)
    if sum(counts[item] >= minimums[item] for item in likes) != 1:
        return None
    graphs = Graphs(grid, minimums, likes, max_length=2)
    plain, extended = graphs.found(graphs.fig), graphs.found(graphs.efig)
    lost = [rule for rule in extended if rule.item not in {other.item for other in plain}]
    if not plain or len(lost) != 1:
        return None
    nodes = sorted(graphs.fig.nodes(data="count"), key=lambda node: (len(node[0]), together(node[0])))
    fig_walk, efig_walk = (graphs.moves(extended=which)[1:-1] for which in (False, True))
    questions = [
        Question(
            "Which items does the walk over the FIG recommend?",
            frozenset(rule.item for rule in plain),
            " ".join(move.sentence for move in fig_walk),
            grid.items,
        ),
        Question(
            "Which single items does the EFIG add as nodes?",
            frozenset(map(together, graphs.added)),
            f"It adds what is part of a frequent itemset without being frequent. {graphs.describe_added()}",
            grid.items,
        ),
        Question(
            "Which item does only the walk over the EFIG recommend?",
            frozenset(rule.item for rule in lost),
            " ".join(move.sentence for move in efig_walk[len(fig_walk) :]),
            grid.items,
        ),
        ask("What is the confidence of the best rule for that item?", lost[0].formula),
    ]
    given = [
        "The FIG holds these frequent itemsets: "
        f"{', '.join(f'{together(node)} ({count})' for node, count in nodes)}. "
        "Their counts are in brackets.",
        f"A visitor likes {listed(likes)}. A rule’s left side may not be empty.",
    ]
    return Exercise(grid, given, questions)


def _has_backers(grid: Grid, user: str, item: str) -> bool:
    """Whether three people correlate with the user, and two of them like the item.

    Most drawn tables fail this, and it is far quicker than fitting a model to find out.
    """
    likes = {who: {liked for owner, liked in grid.values if owner == who} for who in grid.users}
    own = likes.pop(user)
    alike = [other for other in likes.values() if len(grid.items) * len(own & other) > len(own) * len(other)]
    return len(alike) >= 3 and sum(item in other for other in alike) >= MIN_COUNT


def on_neighborhoods(rng: Random) -> Exercise | None:
    grid = draw_films(rng, 6, 6)
    if not all(2 <= sum(map(bool, row)) <= 4 for row in grid.rows):
        return None
    user = "User1"
    item = rng.choice(grid.unknown(user))
    if not _has_backers(grid, user, item):
        return None
    scoring = Scoring(grid, user, n_learn=3, n_predict=1)
    votes = scoring.votes(item)
    if not all(vote.row and len(vote.members) == 3 for vote in votes):
        return None
    own, neighbor = votes
    similarity = scoring.pearson(neighbor.owner)
    if similarity is None or own.confidence == neighbor.confidence or neighbor.weight > 0.99:
        return None

    def best_confidence(whose: str, place: int) -> Question:
        worked = scoring.describe_vote(votes[place], item)
        return Question(
            f"What is the best confidence for {item} in {whose} rule set?", votes[place].confidence, worked
        )

    figures = own.confidence, neighbor.weight, neighbor.confidence
    scores = from_rounded(lambda first, weight, second: first + weight * second, *figures)
    questions = [
        ask(f"What is the similarity of {user} and {neighbor.owner}?", similarity),
        best_confidence(f"{user}’s own", 0),
        best_confidence(f"{neighbor.owner}’s", 1),
        ask(f"What is the NRR score of {item} for {user}?", scoring.score(item), scores),
    ]
    given = [
        f"Score {item} for {user}, who consults their own rule set and that of one neighbor, "
        f"{neighbor.owner}.",
        *(f"{vote.owner}’s rule set is mined from {listed(vote.members)}." for vote in votes),
        f"A rule needs {MIN_COUNT} people, and has up to two of {user}’s likes on the left. "
        "The base rate counts too.",
    ]
    return Exercise(grid, given, questions)


def on_weights(rng: Random) -> Exercise | None:
    grid = draw_films(rng, 8, 4)
    user = "User1"
    if len(grid.unknown(user)) != 1 or not all(map(any, grid.rows)):
        return None
    (item,) = grid.unknown(user)
    if any(len(grid.holders([like, item])) < LEAST_WITNESSES for like in grid.baskets[user]):
        return None
    weighing = Weighing(grid, user, n_neighbors=3)
    firing = [rule for rule in weighing.rules if rule.fires]
    if len(firing) != 2 or min(rule.weight for rule in weighing.rules) < 0.03:
        return None
    confidences = weighing.formula(item, "confidence", by_confidence)
    score = weighing.formula(item, "weights of the rules that fire", by_weight_if_it_fires)
    asked = rng.choice(weighing.rules)
    witnesses = " ".join(
        f"{rule} is witnessed by {listed(rule.witnesses, 'nobody')}." for rule in weighing.rules
    )
    questions = [
        ask(
            f"What do the three confidences for {item} add up to?",
            confidences,
            _sums(weighing.rules, by_confidence),
        ),
        Question(f"How many witnesses does {asked} have?", len(asked.witnesses), witnesses),
        Question(
            "Which likes fire their rule?",
            frozenset(rule.left for rule in firing),
            f"A rule needs {LEAST_WITNESSES}. {witnesses}",
            grid.items,
        ),
        ask(f"What is the score of {item} for {user}?", score, _sums(firing, by_weight)),
    ]
    given = [
        f"Score {item} for {user}, whose neighbors are {listed(weighing.neighbors)}.",
        f"The learned weights are {listed(f'{number(rule.weight)} for {rule}' for rule in weighing.rules)}.",
    ]
    return Exercise(grid, given, questions)


def _sums(rules: list[Rule], measure: Measure) -> tuple[float, ...]:
    return from_rounded(lambda *terms: sum(terms), *map(measure, rules))
