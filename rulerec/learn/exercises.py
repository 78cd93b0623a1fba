"""Exercises drawn from a seed. Each maker draws a table, and declines one that would teach nothing."""

from collections.abc import Callable
from functools import lru_cache
from operator import truediv
from random import Random
from typing import NamedTuple

from rulerec.core.checks import check_choice, check_count
from rulerec.learn import baskets
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.apriori import AprioriRun
from rulerec.learn.efig import Graphs
from rulerec.learn.grid import Grid
from rulerec.learn.measures import EFFECTS, CountedRule
from rulerec.learn.neighborhoods import MIN_COUNT, Scoring
from rulerec.learn.rare_items import Thresholds
from rulerec.learn.trust import Judged, f1_of
from rulerec.learn.words import Formula, listed, percent, together
from rulerec.mining.policies import IMSApriori, MSApriori

HIGHEST_SEED = 999_999
_FILMS = ("Alien", "Brave", "Coco", "Dune", "Elf", "Fargo", "Heat", "Jaws")
_FOODS = ("Apples", "Bread", "Cheese", "Eggs", "Jam", "Milk", "Rice", "Tea")


class Exercise(NamedTuple):
    grid: Grid | None
    given: list[str]
    questions: list[Question]


@lru_cache(maxsize=256)
def exercise(lesson: int, seed: int) -> Exercise:
    """The same lesson and seed always give the same exercise."""
    check_choice("lesson", str(lesson), list(map(str, _MAKERS)))
    check_count("seed", seed, 0)
    rng = Random(f"{lesson} {seed}")
    while (made := _MAKERS[lesson](rng)) is None:
        pass
    return made


def _draw(n_users: int, items: list[str], cell: Callable[[str], float | None]) -> Grid:
    users = [f"User{place}" for place in range(1, n_users + 1)]
    return Grid.of(users, items, {(user, item): cell(item) for user in users for item in items})


def _shop(rng: Random, n_users: int, shares: list[float]) -> Grid | None:
    share_of = dict(zip(rng.sample(_FOODS, len(shares)), shares, strict=True))
    grid = _draw(n_users, list(share_of), lambda item: 1.0 if rng.random() < share_of[item] else None)
    return grid if all(map(any, [*grid.rows, *zip(*grid.rows, strict=True)])) else None


def _ask(prompt: str, formula: Formula, also_right: tuple[float, ...] = ()) -> Question:
    return Question(prompt, formula.value, str(formula), also_right=also_right)


def _baskets(rng: Random) -> Exercise | None:
    grid = _draw(3, rng.sample(_FILMS, 6), lambda _: rng.randint(1, 5) if rng.random() < 0.7 else None)
    user = rng.choice(grid.users)
    mean = baskets.own_mean(grid, user)
    if mean is None or not 1 <= len(grid.unknown(user)) <= 2 or not baskets.dislikes(grid, user):
        return None
    questions = [
        _ask("What is the density of the table?", baskets.density(grid)),
        _ask(f"What is {user}’s mean rating?", mean),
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


def _measures(rng: Random) -> Exercise | None:
    if (grid := _shop(rng, 8, [0.7, 0.6, 0.5, 0.4])) is None:
        return None
    left, right = rng.sample(grid.items, 2)
    rule = CountedRule(grid, (left,), right)
    if not rule.confidence or not rule.lift or len(set(rule.counts)) < 4 or rule.counts[0] < 2:
        return None
    questions = [
        _ask("What is its support?", rule.support),
        _ask("What is its confidence?", rule.confidence),
        _ask(
            "What is its lift?", rule.lift, from_rounded(truediv, rule.confidence.value, rule.base_rate.value)
        ),
        Question(f"With {left} in the basket, {right} is…", rule.effect, rule.describe_lift(), EFFECTS),
    ]
    return Exercise(grid, [f"The rule is {rule}."], questions)


def _apriori(rng: Random) -> Exercise | None:
    if (grid := _shop(rng, 8, [0.75, 0.65, 0.6, 0.25])) is None:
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


def _rare_items(rng: Random) -> Exercise | None:
    if (grid := _shop(rng, 10, [0.9, 0.7, 0.45, 0.35])) is None:
        return None
    beta, alpha = rng.choice([0.6, 0.7, 0.8]), rng.choice([0.4, 0.5, 0.6])
    by_share, by_difference = Thresholds(grid, MSApriori(0.2, beta)), Thresholds(grid, IMSApriori(0.2, alpha))
    common, *_, rare = by_share.bars
    disputed = [pair for pair in by_share.pairs if (pair in by_share.kept) != (pair in by_difference.kept)]
    pair = rng.choice(disputed + by_share.pairs[:2]) if disputed else None
    if pair is None:
        return None
    fates = ("by neither", "by MSApriori only", "by IMSApriori only", "by both")
    difference, minimum = by_difference.formulas(rare)
    questions = [
        Question(
            f"Under MSApriori, what is the minimum count of {common}?",
            by_share.bars[common].minimum,
            str(by_share.formulas(common)[0]),
        ),
        _ask("Under IMSApriori, what is the support difference SD, in baskets?", difference),
        Question(f"Under IMSApriori, what is the minimum count of {rare}?", int(minimum.value), str(minimum)),
        Question(
            f"The pair {together(pair.items)} is kept…",
            fates[(pair in by_share.kept) + 2 * (pair in by_difference.kept)],
            "A pair needs the lower of its two items’ minimums. "
            + " ".join(f"Under {way.name} it is {way.fate(pair)}." for way in (by_share, by_difference)),
            fates,
        ),
    ]
    given = f"The least support is 20%. MSApriori has β = {beta}. IMSApriori has α = {alpha} and uses the mean count."
    return Exercise(grid, [given], questions)


def _efig(rng: Random) -> Exercise | None:
    if (grid := _shop(rng, 8, [0.6, 0.55, 0.45, 0.4])) is None:
        return None
    likes = tuple(sorted(rng.sample(grid.items, 2)))
    minimums = {item: rng.choice([3, 7] if item in likes else [2, 3]) for item in grid.items}
    # The FIG finds a rule and loses one only if one like is frequent and the other is not.
    if sum(sum(cell[1] == item for cell in grid.values) >= minimums[item] for item in likes) != 1:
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
        _ask("What is the confidence of the best rule for that item?", lost[0].formula),
    ]
    given = [
        "The FIG holds these frequent itemsets: "
        f"{', '.join(f'{together(node)} ({count})' for node, count in nodes)}. "
        "Their counts are in brackets.",
        f"A visitor likes {listed(likes)}. A rule’s left side may not be empty.",
    ]
    return Exercise(grid, given, questions)


def _has_backers(grid: Grid, user: str, item: str) -> bool:
    """Three people share more likes with the user than chance, and two like the item. It spares most fits."""
    likes = {who: {liked for owner, liked in grid.values if owner == who} for who in grid.users}
    own = likes.pop(user)
    alike = [other for other in likes.values() if len(grid.items) * len(own & other) > len(own) * len(other)]
    return len(alike) >= 3 and sum(item in other for other in alike) >= MIN_COUNT


def _neighborhoods(rng: Random) -> Exercise | None:
    grid = _draw(6, rng.sample(_FILMS, 6), lambda _: 1.0 if rng.random() < 0.55 else None)
    if not all(2 <= sum(map(bool, row)) <= 4 for row in grid.rows):
        return None
    item = rng.choice(grid.unknown(user := "User1"))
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
        _ask(f"What is the similarity of {user} and {neighbor.owner}?", similarity),
        best_confidence(f"{user}’s own", 0),
        best_confidence(f"{neighbor.owner}’s", 1),
        _ask(f"What is the NRR score of {item} for {user}?", scoring.score(item), scores),
    ]
    given = [
        f"Score {item} for {user}, who consults their own rule set and that of one neighbor, "
        f"{neighbor.owner}.",
        *(f"{vote.owner}’s rule set is mined from {listed(vote.members)}." for vote in votes),
        f"A rule needs {MIN_COUNT} people, and has up to two of {user}’s likes on the left. "
        "The base rate counts too.",
    ]
    return Exercise(grid, given, questions)


def _trust(rng: Random) -> Exercise | None:
    places = rng.randint(3, 5)
    judged = Judged(rng.sample(_FILMS, places), sorted(rng.sample(_FILMS, rng.randint(2, 5))), places)
    if len({0, len(judged.hits), places, len(judged.hidden_likes)}) < 4:
        return None
    others = [film for film in _FILMS if film not in judged.hidden_likes]
    disliked = rng.choice(others)
    questions = [
        Question(
            "How many hits are there?",
            len(judged.hits),
            f"A hit is a hidden like on the list. {judged.describe()}",
        ),
        _ask("What is the precision?", judged.precision),
        _ask("What is the recall?", judged.recall),
        _ask("What is F1?", judged.f1, from_rounded(f1_of, judged.precision.value, judged.recall.value)),
    ]
    given = [
        f"A method recommends {listed(judged.recommended)}.",
        f"The hidden ratings show that this person likes {listed(judged.hidden_likes)}, "
        f"and dislikes {disliked}.",
    ]
    return Exercise(None, given, questions)


_MAKERS = dict(enumerate([_baskets, _measures, _apriori, _rare_items, _efig, _neighborhoods, _trust], 1))
