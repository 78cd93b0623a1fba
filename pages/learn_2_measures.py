from rulerec.core.wording import percent
from rulerec.learn.board import parts
from rulerec.learn.board.parts import macros
from rulerec.learn.formulas import Rule
from rulerec.learn.lessons.measures import facts
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.fragments import Bar
from rulerec.viz.theme import GRAY, GREEN

page = LessonPage("measures")
grid, text = page.grid, page.text


def pick_rule() -> Rule:
    right = page.picked("right", grid.items)
    left = page.pick_several("Left side, X: one or more", "left", [i for i in grid.items if i != right])
    page.pick("Right side, y", "right", grid.items, tone="orange")
    return grid.rule(left, right)


def draw_table(rule: Rule, side: str = "") -> None:
    """The baskets that hold both sides are lit, and apart from them those that hold only this `side`."""
    holders = {"left": grid.holders(rule.left), "right": grid.holders([rule.right])}
    groups = (
        (holders.get(side, []), "gray", f"{side} side only"),
        (grid.holders(rule.items), "green", "both sides"),
    )
    page.draw(parts.matrix(grid, *groups, items=parts.sides(rule), focus=True))


def support() -> None:
    rule = pick_rule()
    draw_table(rule)
    page.say(text("support", rule=rule))
    page.show(parts.formulas(rule.support))


def confidence() -> None:
    rule = pick_rule()
    draw_table(rule, "left")
    page.say(text("confidence" if rule.counts.left else "no_confidence", rule=rule))
    if rule.counts.left:
        page.show(parts.formulas(rule.confidence))


def lift() -> None:
    rule = pick_rule()
    draw_table(rule, "right")
    page.say(facts.describe_lift(rule))
    if rule.counts.left and rule.counts.right:
        shares = ("Base rate", rule.counts.base_rate, GRAY), ("Confidence", rule.counts.confidence, GREEN)
        bars = [Bar(name, percent(share), share, color) for name, share, color in shares]
        page.show(parts.bars(bars), parts.formulas(rule.lift, rule.base_rate))


def trap() -> None:
    rules = {str(rule): rule for rule in facts.most_confident(grid)}
    picked = rules.get(page.picked("suspect", ["", *rules]))
    if picked:
        draw_table(picked, "right")
    else:
        page.draw(parts.matrix(grid))
    bars = []
    for name, rule in rules.items():
        tick = rule.counts.base_rate if rule == picked else None
        bars.append(Bar(name, percent(rule.counts.confidence), rule.counts.confidence, GREEN, tick=tick))
    note = macros.note(text("suspect_picked" if picked else "suspects"))
    page.show(parts.bars(bars, choice=page.name("suspect"), picked=str(picked)), note)
    page.say(
        facts.judge_pick(list(rules.values()), picked), "success" if picked and facts.is_trap(picked) else ""
    )


page.run(support, confidence, lift, trap)
