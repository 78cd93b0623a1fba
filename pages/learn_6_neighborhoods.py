import streamlit as st

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.grid import MOST_USERS
from rulerec.learn.lessons.neighborhoods import pictures
from rulerec.learn.lessons.neighborhoods.facts import Scoring
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("neighborhoods")
grid = page.grid
user = page.picked("user", grid.users)


def set_sizes() -> Scoring:
    with st.container(horizontal=True, gap="medium"):
        n_learn = page.slider("Neighbors to learn from", "learn", 3, 1, MOST_USERS - 1, term="n_learn")
        n_predict = page.slider("Neighbors to consult", "predict", 3, 0, MOST_USERS - 1, term="n_predict")
    return Scoring(grid, user, n_learn, n_predict)


def global_rules() -> None:
    scoring = Scoring(grid, page.pick("Recommend for", "user", grid.users))
    page.say(scoring.describe_global())
    page.draw(pictures.best_global_rule(scoring))
    page.show(pictures.ranking("Global rules: the best confidence", scoring.ranking(scoring.everyone)))


def similarity() -> None:
    grid.check_filled()
    scoring = Scoring(grid, user)
    other = page.pick(
        f"Compare {user} with", "other", [who for who in grid.users if who != user], tone="green"
    )
    page.draw(pictures.similarities(scoring, other))
    page.say(scoring.describe_similarity(other))
    page.show(parts.formulas(scoring.pearson(other)))


def rule_sets() -> None:
    scoring = set_sizes()
    with page.picture:
        item = page.pick(f"Item to score for {user}", "item", scoring.candidates, tone="orange")
    votes = {vote.owner: vote for vote in scoring.votes(item)}
    vote = votes[page.pick("The rule set of", "owner", list(votes), tone="green")]
    page.draw(pictures.members(scoring, vote, item))
    page.say(scoring.describe_vote(vote, item))
    page.show(pictures.firing_rules(scoring, vote.owner, item))


def weighted_sum() -> None:
    scoring = set_sizes()
    with page.picture:
        item = page.pick(f"Item to score for {user}", "item", scoring.candidates, tone="orange")
    page.draw(pictures.votes(scoring, item), parts.formulas(scoring.score(item)))
    page.say(scoring.describe_result())
    models = {"NRR": scoring.nrr, "Global rules": scoring.everyone}
    page.show(*(pictures.ranking(name, scoring.ranking(model)) for name, model in models.items()))


def uplift() -> None:
    size = page.slider("Neighbors to learn from", "learn5", 8, 1, MOST_USERS - 1, "n_learn")
    scoring = Scoring(grid, grid.users[0], size, 0)
    item = page.picked("item5", scoring.candidates)
    page.draw(pictures.with_left_side(scoring, item))
    page.show(
        macros.note("Your own rule set alone. The tick is the base rate. Click an item."),
        pictures.uplifts(scoring.ranking(scoring.nrr), page.name("item5"), item),
    )
    page.say(scoring.describe_uplift(item))
    page.show(parts.formulas(scoring.uplift(item)))


page.run(global_rules, similarity, rule_sets, weighted_sum, uplift)
