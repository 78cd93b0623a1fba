"""The exercise: an NRR score from two rule sets."""

from random import Random

from rulerec.core.wording import listing
from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import Exercise, ask, draw_films
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.neighborhoods.facts import MIN_COUNT, Scoring


def make(rng: Random) -> Exercise | None:
    grid = draw_films(rng, 6, 6)
    if not all(2 <= sum(map(bool, row)) <= 4 for row in grid.rows):
        return None
    user = "User1"
    item = rng.choice(grid.unknown(user))
    if not _has_backers(grid, user, item):
        return None
    scoring = Scoring(grid, user, n_learn=3, n_predict=1)
    votes = scoring.votes(item)
    if not all(vote.rule and len(vote.members) == 3 for vote in votes):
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
        *(f"{vote.owner}’s rule set is mined from {listing(vote.members)}." for vote in votes),
        f"A rule needs {MIN_COUNT} people, and has up to two of {user}’s likes on the left. "
        "The base rate counts too.",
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
