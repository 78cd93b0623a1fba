"""The exercise: an NRR score from two rule sets."""

from random import Random

from rulerec.learn.answers import Question, from_rounded
from rulerec.learn.exercises import Exercise, ask, draw_films
from rulerec.learn.grid import Grid
from rulerec.learn.lessons.neighborhoods.facts import MIN_COUNT, Scoring, text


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

    figures = own.confidence, neighbor.weight, neighbor.confidence
    scores = from_rounded(lambda first, weight, second: first + weight * second, *figures)
    say = text.about(user=user, neighbor=neighbor.owner, item=item, least=MIN_COUNT)
    questions = [
        ask(say("ask_similarity"), similarity),
        Question(say("ask_own"), own.confidence, scoring.describe_vote(own, item)),
        Question(say("ask_neighbor"), neighbor.confidence, scoring.describe_vote(neighbor, item)),
        ask(say("ask_score"), scoring.score(item), scores),
    ]
    given = [say("given_task"), *(say("members", vote=vote) for vote in votes), say("given_rules")]
    return Exercise(grid, given, questions)


def _has_backers(grid: Grid, user: str, item: str) -> bool:
    """Whether three people correlate with the user, and two of them like the item.

    Most drawn tables fail this, and it is far quicker than fitting a model to find out.
    """
    likes = {who: {liked for owner, liked in grid.values if owner == who} for who in grid.users}
    own = likes.pop(user)
    alike = [other for other in likes.values() if len(grid.items) * len(own & other) > len(own) * len(other)]
    return len(alike) >= 3 and sum(item in other for other in alike) >= MIN_COUNT
