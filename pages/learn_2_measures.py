from rulerec.learn.measures import CountedRule, judge_pick, most_confident
from rulerec.ui.learn.lesson import LessonPage
from rulerec.viz.learn import mining, parts

page = LessonPage(2)
grid = page.grid


def pick_rule() -> CountedRule:
    grid.check_filled()
    right = page.picked("right", grid.items, "Wine")
    left = page.pick_several(
        "Left side, X: one or more", "left", [i for i in grid.items if i != right], ["Cheese"]
    )
    page.pick("Right side, y", "right", grid.items, right, "orange")
    return CountedRule(grid, left, right)


def support() -> None:
    rule = pick_rule()
    page.draw(
        mining.counted_rows(rule), parts.macros.note("Each row is a basket. Click a cell to change it.")
    )
    page.say(f"{rule}. {rule.describe_support()}")
    page.show(parts.formulas(rule.support))


def confidence() -> None:
    rule = pick_rule()
    page.draw(mining.counted_rows(rule, rule.with_left, "left side only"))
    page.say(f"{rule}. {rule.describe_confidence()}")
    page.show(parts.formulas(rule.confidence))


def lift() -> None:
    rule = pick_rule()
    page.draw(mining.counted_rows(rule, rule.with_right, "right side only"))
    page.say(rule.describe_lift())
    page.show(mining.against_base_rate(rule), parts.formulas(rule.lift, rule.base_rate))


def trap() -> None:
    grid.check_filled()
    rules = {str(rule): rule for rule in most_confident(grid)}
    picked = rules.get(page.picked("suspect", ["", *rules]))
    shown = list(rules.values())
    page.draw(
        mining.counted_rows(picked, picked.with_right, "right side only") if picked else parts.matrix(grid)
    )
    page.show(mining.suspects(shown, picked, page.name("suspect")))
    page.say(judge_pick(shown, picked), "success" if picked and picked.is_hollow else "")


page.run(support, confidence, lift, trap)
