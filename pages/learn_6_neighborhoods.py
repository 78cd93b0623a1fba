import streamlit as st

from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal, rounded
from rulerec.learn.grid import MOST_USERS
from rulerec.learn.lessons.neighborhoods.facts import Scoring, places_of_weights
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN, ORANGE

_RULES_SHOWN = 4

page = LessonPage("neighborhoods")
grid, text = page.grid, page.text
user = page.picked("user", grid.users)
you = [user], "blue", "you"


def pick_sizes_and_item() -> tuple[Scoring, str]:
    with st.container(horizontal=True, gap="medium"):
        n_learn = page.slider("Neighbors to learn from", "learn", 3, 1, MOST_USERS - 1, term="n_learn")
        n_predict = page.slider("Neighbors to consult", "predict", 3, 0, MOST_USERS - 1, term="n_predict")
    scoring = Scoring(grid, user, n_learn, n_predict)
    with page.picture:
        return scoring, page.pick(f"Item to score for {user}", "item", scoring.candidates, tone="orange")


def ranking(title: str, scores: dict[str, float]) -> str:
    bars = [parts.bar(item, score, ORANGE) for item, score in scores.items()]
    return macros.title(title) + (parts.bars(bars) if bars else macros.note(text("no_ranking")))


def global_rules() -> None:
    scoring = Scoring(grid, page.pick("Recommend for", "user", grid.users))
    page.say(scoring.describe_global())
    if best := scoring.best_global_rule():
        page.draw(
            parts.matrix(
                grid, (grid.holders(best.items), "green", "backs it"), you, items={best.right: "orange"}
            )
        )
    else:
        page.draw(parts.matrix(grid, you))
    page.show(ranking(text("global_ranking"), scoring.ranking(scoring.everyone)))


def similarity() -> None:
    scoring = Scoring(grid, user)
    other = page.pick(f"Compare {user} with", "other", list(scoring.similarities), tone="green")
    remarks = {who: decimal(value) for who, value in scoring.similarities.items()}
    page.draw(parts.matrix(grid, you, ([other], "green", ""), remarks=remarks))
    page.say(scoring.describe_similarity(other))
    page.show(parts.formulas(scoring.pearson(other)))


def rule_sets() -> None:
    scoring, item = pick_sizes_and_item()
    votes = {vote.owner: vote for vote in scoring.votes(item)}
    vote = votes[page.pick("The rule set of", "owner", list(votes), tone="green")]
    own_row = ([user], "green", "you, counted") if user in vote.members else you
    page.draw(parts.matrix(grid, (vote.members, "green", "counted"), own_row, items={item: "orange"}))
    page.say(scoring.describe_vote(vote, item))
    rules = scoring.firing(vote.owner, item)
    bars: list[Bar] = []
    for rule in rules[:_RULES_SHOWN]:
        label, color = (str(rule), GRAY) if bars else (f"Best: {rule}", GREEN)
        bars.append(Bar(label, rule.counts.text, rule.counts.confidence, color))
    n_more = len(rules) - len(bars)
    page.show(parts.bars(bars), macros.note(text("more_rules", n_more=n_more)) if n_more else "")


def weighted_sum() -> None:
    scoring, item = pick_sizes_and_item()
    votes, score, likers = scoring.votes(item), scoring.score(item), set(grid.holders([item]))
    places = places_of_weights(votes)
    rows = []
    for vote in votes:
        owner = f"{vote.owner} (own)" if vote.owner == user else vote.owner
        rule = vote.rule or f"none: liked by {len(likers.intersection(vote.members))} of {len(vote.members)}"
        contribution = decimal(rounded(vote.weight, places) * vote.confidence, places + 1)
        cells = [owner, rule, decimal(vote.weight, places), vote.fraction, contribution]
        rows.append(("green" if vote.rule else "", cells))
    headings = ["Rule set of", "Best rule", "Weight", "Confidence", "Contribution"]
    page.draw(
        macros.table(headings, rows, (f"Score of {item}", score.result), worded=2), parts.formulas(score)
    )
    page.say(scoring.describe_result())
    page.show(
        ranking("NRR", scoring.ranking(scoring.nrr)),
        ranking("Global rules", scoring.ranking(scoring.everyone)),
    )


def uplift() -> None:
    size = page.slider("Neighbors to learn from", "learn5", 8, 1, MOST_USERS - 1, "n_learn")
    scoring = Scoring(grid, grid.users[0], size, 0)
    item = page.picked("item5", scoring.candidates)
    votes = {candidate: scoring.votes(candidate)[0] for candidate in scoring.candidates}
    members, rule = votes[item].members, votes[item].rule
    with_left = [who for who in grid.holders(rule.left) if who in members] if rule and rule.left else []
    groups = (
        (members, "gray", "neighbor"),
        (with_left, "green", "has left side"),
        ([scoring.user], "blue", "you"),
    )
    page.draw(parts.matrix(grid, *groups, items=parts.sides(rule) if rule else {item: "orange"}, focus=True))
    rules = [vote.rule for vote in votes.values() if vote.rule]
    bars = [parts.bar(best.right, best.counts.confidence, GREEN, best.counts.base_rate) for best in rules]
    page.show(macros.note(text("uplifts")), parts.bars(bars, choice=page.name("item5"), picked=item))
    page.say(scoring.describe_uplift(votes[item], item))
    page.show(parts.formulas(rule.uplift if rule else None))


page.run(global_rules, similarity, rule_sets, weighted_sum, uplift)
