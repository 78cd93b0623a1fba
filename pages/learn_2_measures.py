from rulerec.learn.board import parts
from rulerec.learn.lessons.measures import facts, pictures
from rulerec.learn.lessons.measures.facts import CountedRule
from rulerec.ui.learn.lesson import LessonPage

page = LessonPage("measures")
grid = page.grid


def pick_rule() -> CountedRule:
    grid.check_filled()
    right = page.picked("right", grid.items)
    left = page.pick_several("Left side, X: one or more", "left", [i for i in grid.items if i != right])
    page.pick("Right side, y", "right", grid.items, tone="orange")
    return CountedRule(grid, tuple(left), right)


def support() -> None:
    rule = pick_rule()
    page.draw(pictures.counted_rows(rule))
    page.say(f"{rule}. {rule.describe_support()}")
    page.show(parts.formulas(rule.support))


def confidence() -> None:
    rule = pick_rule()
    page.draw(pictures.counted_rows(rule, "left"))
    page.say(f"{rule}. {rule.describe_confidence()}")
    page.show(parts.formulas(rule.confidence))


def lift() -> None:
    rule = pick_rule()
    page.draw(pictures.counted_rows(rule, "right"))
    page.say(rule.describe_lift())
    page.show(pictures.against_base_rate(rule), parts.formulas(rule.lift, rule.base_rate))


def trap() -> None:
    grid.check_filled()
    rules = {str(rule): rule for rule in facts.most_confident(grid)}
    picked = rules.get(page.picked("suspect", ["", *rules]))
    shown = list(rules.values())
    page.draw(pictures.counted_rows(picked, "right") if picked else parts.matrix(grid))
    page.show(pictures.suspects(shown, picked, page.name("suspect")))
    page.say(facts.judge_pick(shown, picked), "success" if picked and picked.is_hollow else "")


page.run(support, confidence, lift, trap)
