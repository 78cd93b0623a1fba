"""The pictures of lessons 6 and 7: rankings, votes, hits and experiments."""

from collections.abc import Mapping, Sequence

from rulerec.core.wording import people, percent
from rulerec.explain.explanation import Explanation
from rulerec.learn.attack import Attack, Reach
from rulerec.learn.neighborhoods import Scoring, name_rule
from rulerec.learn.trust import PROTOCOL_NAMES, Judged
from rulerec.learn.words import number
from rulerec.viz.learn import parts
from rulerec.viz.learn.parts import Bar, macros

_RULES_SHOWN = 4
_METHODS = "Most popular ranks items by their likes, and Nearest neighbors by similar people’s ratings."
_PENDING = "…"


def ranking(title: str, ranked: Sequence[Explanation]) -> str:
    rows = [Bar(why.title, [("orange", why.score)], number(why.score)) for why in ranked]
    return macros.title(title) + (parts.bars(rows) if rows else macros.note("Nothing is recommended."))


def firing_rules(scoring: Scoring, owner: str, item: str) -> str:
    rules = scoring.firing(owner, item)
    rows: list[Bar] = []
    for name, both, left in rules[:_RULES_SHOWN]:
        label, tone = (name, "gray") if rows else (f"Best: {name}", "green")
        rows.append(Bar(label, [(tone, both / left)], f"{both} of {left}"))
    n_more = len(rules) - len(rows)
    return parts.bars(rows) + (macros.note(f"And {n_more} more, none of them better.") if n_more else "")


def votes(scoring: Scoring, item: str) -> str:
    likers = set(scoring.grid.holders([item]))
    rows = []
    for vote in scoring.votes(item):
        owner = f"{vote.owner} (own)" if vote.owner == scoring.user else vote.owner
        if vote.row:
            tone, rule = "green", name_rule(vote.row.antecedents, item)
        else:
            tone, rule = "", f"none: liked by {len(likers.intersection(vote.members))} of {len(vote.members)}"
        contribution = vote.row.contribution if vote.row else 0
        rows.append((tone, [owner, rule, number(vote.weight, 3), vote.fraction, number(contribution, 3)]))
    headings = ["Rule set of", "Best rule", "Weight", "Confidence", "Contribution"]
    return macros.table(headings, rows, (f"Score of {item}", number(scoring.score(item).value, 3)), worded=2)


def uplifts(ranked: Sequence[Explanation], choice: str, picked: str) -> str:
    rows = []
    for why in ranked:
        base = sum(row.base for row in why.rows)
        bar = [("gray", base), ("green", why.score - base)]
        action = ["set", choice, why.title]
        rows.append(Bar(why.title, bar, number(why.score), action=action, pressed=why.title == picked))
    return parts.bars(rows) + parts.legend(gray_solid="base rate", green_solid="uplift")


def hits(judged: Judged) -> str:
    def tagged(items: Sequence[str], miss: str) -> list[tuple[str, str]]:
        return [(f"{item} ✓", "green") if item in judged.hits else (item, miss) for item in items]

    return macros.across(
        [
            [macros.tags("Recommended by global rules", tagged(judged.recommended, "orange"))],
            [macros.tags("Hidden likes", tagged(judged.hidden_likes, "blue"))],
        ]
    )


def protocols(results: Mapping[str, Mapping[str, float] | None]) -> str:
    """None stands for a method that is still being measured."""

    def chart(protocol: str, title: str) -> str:
        f1s = {method: f1[protocol] for method, f1 in results.items() if f1}
        best = max(f1s.values()) if len(f1s) == len(results) else 0
        rows = {method: Bar(method, [], _PENDING) for method in results}
        for method, f1 in f1s.items():
            rows[method] = Bar(method, [("orange" if f1 == best > 0 else "gray", f1)], f"{f1:.2f}")
        return macros.across([[macros.title(f"{title}: F1"), parts.bars(list(rows.values()))]])

    return "".join([*(chart(*named) for named in PROTOCOL_NAMES.items()), macros.note(_METHODS)])


def pushed(attack: Attack, reached: Mapping[str, Reach | None]) -> str:
    """None stands for a method that is still being measured."""

    def bar(method: str, before: float, after: float) -> Bar:
        tone = "red" if after > before else "gray"
        return Bar(method, [(tone, after)], f"{percent(before)} → {percent(after)}", before)

    rows = [bar(method, *reach) if reach else Bar(method, [], _PENDING) for method, reach in reached.items()]
    title = f"Real people with the item in their top {attack.n}, before and after"
    note = f"Measured on {people(len(attack.users))} with no rating of it. The tick marks the share before."
    return macros.title(title) + parts.bars(rows) + macros.note(note)
