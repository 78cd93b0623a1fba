"""What a rule's lift means, and the rules that are confident and mean nothing."""

from rulerec.learn.course import BY_NAME
from rulerec.learn.formulas import Rule
from rulerec.learn.grid import Grid
from rulerec.mining.mine import mine
from rulerec.mining.policies import Apriori

text = BY_NAME["measures"].text

_CONFIDENT = 0.7
_SUSPECTS = 7
EFFECTS = MORE_LIKELY, AS_LIKELY, LESS_LIKELY = "more likely", "no more or less likely", "less likely"


def effect(rule: Rule) -> str:
    """What the left side makes the right: one of EFFECTS."""
    if rule.counts.lift == 1:
        return AS_LIKELY
    return MORE_LIKELY if rule.counts.lift > 1 else LESS_LIKELY


def is_trap(rule: Rule) -> bool:
    """Confident, and yet no better than the base rate."""
    return rule.counts.confidence >= _CONFIDENT and rule.counts.lift <= 1


def describe_lift(rule: Rule) -> str:
    if not rule.counts.left:
        return text("no_confidence", rule=rule)
    return text("lift" if rule.counts.right else "no_lift", rule=rule, effect=effect(rule))


def most_confident(grid: Grid) -> list[Rule]:
    """The best rules with one item on each side, among those that two baskets share."""
    rules = mine(grid.ratings, Apriori(0), 2, min_count=2).rule_table.best(n=_SUSPECTS).to_frame()
    sides = zip(rules["antecedents"], rules["consequents"], strict=True)
    return [grid.rule(left, *right) for left, right in sides]


def judge_pick(rules: list[Rule], picked: Rule | None) -> str:
    """The answer to a student who looks for a confident rule that means nothing."""
    if not any(map(is_trap, rules)):
        verdict = text("no_trap", confident=_CONFIDENT)
    elif picked is None:
        verdict = text("find_the_trap")
    elif is_trap(picked):
        verdict = text("trap_found")
    else:
        verdict = text("not_a_trap" if picked.counts.lift > 1 else "not_confident")
    return f"{verdict} {describe_lift(picked)}" if picked else verdict
