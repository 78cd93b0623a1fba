import streamlit as st

from rulerec.learn.examples import TOY
from rulerec.learn.glossary import help_text
from rulerec.learn.grid import MOST_USERS
from rulerec.learn.neighborhoods import Scoring
from rulerec.learn.words import number
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import parts, scoring
from rulerec.viz.learn.parts import macros

page = LessonPage(6)
grid = page.grid
user = page.picked("user", grid.users)


def set_sizes() -> Scoring:
    with st.container(horizontal=True, gap="medium"):
        n_learn = page.slider(
            "Neighbors to learn from", "learn", 3, 1, MOST_USERS - 1, help=help_text("n_learn")
        )
        n_predict = page.slider(
            "Neighbors to consult", "predict", 3, 0, MOST_USERS - 1, help=help_text("n_predict")
        )
    return Scoring(grid, user, n_learn, n_predict)


def global_rules() -> None:
    example = Scoring(grid, page.pick("Recommend for", "user", grid.users))
    page.say(example.describe_global())
    ranked = example.ranking(example.everyone)
    backers, items = [], {}
    if ranked:
        best = ranked[0]
        backers = grid.holders([*best.rows[0].antecedents, best.title])
        items = {best.title: "orange"}
    rows = dict.fromkeys(backers, "green") | {user: "blue"}
    remarks = dict.fromkeys(backers, "backs it") | {user: "you"}
    note = "✓ is a like and ✗ a dislike."
    if grid == TOY:
        note += " Constructed to fit the example in the text of the NRR paper."
    page.draw(parts.matrix(grid, rows=rows, items=items, remarks=remarks), macros.note(note))
    page.show(scoring.ranking("Global rules: the best confidence", ranked))


def similarity() -> None:
    grid.check_filled()
    example = Scoring(grid, user)
    other = page.pick(
        f"Compare {user} with", "other", [who for who in grid.users if who != user], "User4", "green"
    )
    remarks = {who: number(value) for who, value in example.similarities.items()} | {user: "you"}
    page.draw(
        parts.matrix(grid, rows={user: "blue", other: "green"}, remarks=remarks),
        macros.note("At the right is each person’s similarity to you. Click a cell, and watch it move."),
    )
    page.say(example.describe_similarity(other))
    page.show(parts.formulas(example.pearson(other)))


def rule_sets() -> None:
    example = set_sizes()
    item = page.picked("item", example.candidates)
    votes = {vote.owner: vote for vote in example.votes(item)}
    vote = votes[page.pick("The rule set of", "owner", list(votes), tone="green")]
    rows = {user: "blue"} | dict.fromkeys(vote.members, "green")
    remarks = dict.fromkeys(vote.members, "counted")
    remarks[user] = "you, counted" if user in vote.members else "you"
    page.draw(parts.matrix(grid, rows=rows, items={item: "orange"}, remarks=remarks))
    with page.picture:
        page.pick(f"Item to score for {user}", "item", example.candidates, tone="orange")
    page.say(example.describe_vote(vote, item))
    page.show(scoring.firing_rules(example, vote.owner, item))
    if tie := example.describe_tie(vote.owner):
        page.show(macros.note(tie))


def weighted_sum() -> None:
    example = set_sizes()
    with page.picture:
        item = page.pick(f"Item to score for {user}", "item", example.candidates, tone="orange")
    page.draw(scoring.votes(example, item), parts.formulas(example.score(item)))
    page.say(example.describe_result())
    models = {"NRR": example.nrr, "Global rules": example.everyone}
    page.show(*(scoring.ranking(name, example.ranking(model)) for name, model in models.items()))


def uplift() -> None:
    size = page.slider("Neighbors to learn from", "learn5", 8, 1, MOST_USERS - 1, help=help_text("n_learn"))
    example = Scoring(grid, grid.users[0], size, 0)
    item = page.picked("item5", example.candidates)
    vote = example.votes(item)[0]
    left = vote.row.antecedents if vote.row else ()
    holders = [who for who in grid.holders(left) if who in vote.members] if left else []
    rows = dict.fromkeys(vote.members, "gray") | dict.fromkeys(holders, "green") | {example.user: "blue"}
    meanings = {"gray": "neighbor", "green": "has left side", "blue": "you"}
    remarks = {who: meanings[tone] for who, tone in rows.items()}
    items = dict.fromkeys(left, "blue") | {item: "orange"}
    page.draw(parts.matrix(grid, rows=rows, items=items, remarks=remarks, focus=True))
    page.show(
        macros.note("Your own rule set alone. Click an item."),
        scoring.uplifts(example.ranking(example.nrr), page.name("item5"), item),
    )
    page.say(example.describe_uplift(item))
    page.show(parts.formulas(example.uplift(item)))


page.run(global_rules, similarity, rule_sets, weighted_sum, uplift)
