"""Rankings, the rules that fire, and the sum of the votes."""

from collections.abc import Sequence

from rulerec.explain.explanation import Explanation
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import decimal, rounded
from rulerec.learn.lessons.neighborhoods.facts import Scoring, Vote, name_rule, places_of_weights
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN, ORANGE

_RULES_SHOWN = 4


def ranking(title: str, ranked: Sequence[Explanation]) -> str:
    rows = [Bar(str(why.item_id), decimal(why.score), why.score, ORANGE) for why in ranked]
    return macros.title(title) + (parts.bars(rows) if rows else macros.note("Nothing is recommended."))


def firing_rules(scoring: Scoring, owner: str, item: str) -> str:
    rules = scoring.firing(owner, item)
    rows: list[Bar] = []
    for name, both, left in rules[:_RULES_SHOWN]:
        label, color = (name, GRAY) if rows else (f"Best: {name}", GREEN)
        rows.append(Bar(label, f"{both} of {left}", both / left, color))
    n_more = len(rules) - len(rows)
    return parts.bars(rows) + (macros.note(f"And {n_more} more, none of them better.") if n_more else "")


def votes(scoring: Scoring, item: str) -> str:
    likers = set(scoring.grid.holders([item]))
    cast = scoring.votes(item)
    places = places_of_weights(cast)
    rows = []
    for vote in cast:
        owner = f"{vote.owner} (own)" if vote.owner == scoring.user else vote.owner
        if vote.rule:
            tone, rule = "green", name_rule(vote.rule.antecedents, item)
        else:
            tone, rule = "", f"none: liked by {len(likers.intersection(vote.members))} of {len(vote.members)}"
        contribution = decimal(rounded(vote.weight, places) * vote.confidence, places + 1)
        rows.append((tone, [owner, rule, decimal(vote.weight, places), vote.fraction, contribution]))
    headings = ["Rule set of", "Best rule", "Weight", "Confidence", "Contribution"]
    return macros.table(headings, rows, (f"Score of {item}", scoring.score(item).result), worded=2)


def uplifts(ranked: Sequence[Explanation], choice: str, picked: str) -> str:
    """Each item's confidence as a bar, and its base rate as a tick."""
    rows = [
        Bar(str(why.item_id), decimal(why.score), why.score, GREEN, tick=sum(row.base for row in why.rows))
        for why in ranked
    ]
    return parts.bars(rows, choice=choice, picked=picked)


def best_global_rule(scoring: Scoring) -> str:
    """The table, with the people who bear out the best rule for the first item."""
    backers, items = [], {}
    if ranked := scoring.ranking(scoring.everyone):
        item = str(ranked[0].item_id)
        backers, items = (
            scoring.grid.holders([*map(str, ranked[0].rows[0].antecedents), item]),
            {item: "orange"},
        )
    rows = dict.fromkeys(backers, "green") | {scoring.user: "blue"}
    remarks = dict.fromkeys(backers, "backs it") | {scoring.user: "you"}
    return parts.matrix(scoring.grid, rows=rows, items=items, remarks=remarks)


def similarities(scoring: Scoring, other: str) -> str:
    remarks = {who: decimal(value) for who, value in scoring.similarities.items()} | {scoring.user: "you"}
    return parts.matrix(scoring.grid, rows={scoring.user: "blue", other: "green"}, remarks=remarks)


def members(scoring: Scoring, vote: Vote, item: str) -> str:
    """The table, with the people whom a rule set is mined from."""
    rows = {scoring.user: "blue"} | dict.fromkeys(vote.members, "green")
    remarks = dict.fromkeys(vote.members, "counted")
    remarks[scoring.user] = "you, counted" if scoring.user in vote.members else "you"
    return parts.matrix(scoring.grid, rows=rows, items={item: "orange"}, remarks=remarks)


def with_left_side(scoring: Scoring, item: str) -> str:
    """The table, with the user's neighbors, and those of them who like the left side of the best rule."""
    vote = scoring.votes(item)[0]
    left = [str(like) for like in vote.rule.antecedents] if vote.rule else []
    holders = [who for who in scoring.grid.holders(left) if who in vote.members] if left else []
    rows = dict.fromkeys(vote.members, "gray") | dict.fromkeys(holders, "green") | {scoring.user: "blue"}
    meanings = {"gray": "neighbor", "green": "has left side", "blue": "you"}
    remarks = {who: meanings[tone] for who, tone in rows.items()}
    items = dict.fromkeys(left, "blue") | {item: "orange"}
    return parts.matrix(scoring.grid, rows=rows, items=items, remarks=remarks, focus=True)
