"""The pictures of lessons 6 and 7: rankings, votes, hits and experiments."""

from collections.abc import Sequence

import pandas as pd

from rulerec.explain.explanation import Explanation
from rulerec.learn.neighborhoods import Scoring, name_rule
from rulerec.learn.trust import PROTOCOL_NAMES, Judged
from rulerec.learn.words import number, percent
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import Bar, macros

_RULES_SHOWN = 4
_METHODS = (
    "Bars show F1, and the best is orange. Popular ranks items by their likes, "
    "and kNN by the neighbors’ ratings, without rules."
)


def ranking(title: str, ranked: Sequence[Explanation], scale: float = 1.0) -> str:
    rows = [Bar(why.title, [("orange", why.score)], number(why.score)) for why in ranked]
    longest = max([scale, *(why.score for why in ranked)])
    return macros.title(title) + (
        parts.bars(rows, longest) if rows else macros.note("Nothing is recommended.")
    )


def firing_rules(scoring: Scoring, owner: str, item: str) -> str:
    rules = scoring.firing(owner, item)
    rows = [
        Bar(name, [("gray" if place else "green", both / left)], f"{both} of {left}")
        for place, (name, both, left) in enumerate(rules[:_RULES_SHOWN])
    ]
    more = (
        macros.note(f"{len(rules) - len(rows)} more fire, and none is better.")
        if len(rules) > len(rows)
        else ""
    )
    return parts.bars(rows) + more


def votes(scoring: Scoring, item: str) -> str:
    likers = set(scoring.grid.holders([item]))
    rows = [
        (
            "green" if vote.row else "",
            [
                vote.owner if place else f"{vote.owner} (own)",
                name_rule(vote.row, item)
                if vote.row
                else f"none: liked by {len(likers.intersection(vote.members))} of {len(vote.members)}",
                number(vote.weight, 3),
                f"{vote.row.count}/{vote.row.antecedent_count}" if vote.row else "0",
                number(vote.row.contribution if vote.row else 0, 3),
            ],
        )
        for place, vote in enumerate(scoring.votes(item))
    ]
    headings = ["Rule set of", "Best rule", "Weight", "× Confidence", "= Contribution"]
    return macros.table(headings, rows, (f"Score of {item}", number(scoring.score(item).value, 3)))


def uplifts(ranked: Sequence[Explanation], choice: str, picked: str) -> str:
    rows = [
        Bar(
            why.title,
            [("gray", base), ("green", why.score - base)],
            number(why.score),
            action=["set", choice, why.title],
            pressed=why.title == picked,
        )
        for why in ranked
        for base in [sum(row.base for row in why.rows)]
    ]
    return parts.bars(rows) + parts.legend(gray="base rate", green="uplift")


def hits(judged: Judged) -> str:
    def tagged(items: Sequence[str], miss: str) -> list[tuple[str, str]]:
        return [(f"{item} ✓", "green") if item in judged.hits else (item, miss) for item in items]

    return macros.across(
        [
            [macros.tags("Recommended by global rules", tagged(judged.recommended, "gray"))],
            [macros.tags("Hidden likes", tagged(judged.hidden_likes, "orange"))],
        ]
    )


def protocols(results: dict[str, dict[str, float]]) -> str:
    def column(name: str) -> list[str]:
        best = max(results[name].values())
        rows = [
            Bar(m, [("orange" if f1 == best > 0 else "gray", f1)], number(f1))
            for m, f1 in results[name].items()
        ]
        return [macros.title(PROTOCOL_NAMES[name]), parts.bars(rows)]

    return macros.across([column(name) for name in results]) + macros.note(_METHODS)


def pushed(result: pd.DataFrame, n: int) -> str:
    rows = [
        Bar(
            model,
            [("red" if after > before else "gray", after)],
            f"{percent(before)} → {percent(after)}",
            before,
        )
        for model, before, after, _ in result.itertuples(index=False)
    ]
    title = f"Real people with the item in their top {n}, before → after"
    note = f"Measured on {result['users'].iloc[0]} who have not rated it. The tick marks the share before."
    return macros.title(title) + parts.bars(rows) + macros.note(note)
