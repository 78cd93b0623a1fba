import json
import os
import re
from html import unescape

import pytest
from app_text import page_text
from learn import examples

from benchmarks.serving import settle
from rulerec.learn.assignment import assignment
from rulerec.learn.course import BY_NAME, LESSONS
from rulerec.learn.exercises import exercise
from rulerec.ui.app import datasets


@pytest.fixture
def lesson(open_app):
    def open_lesson(name, step=1, **choices):
        prefix = f"l{BY_NAME[name].address}_"
        link = {prefix + choice: value for choice, value in {"step": step, **choices}.items()}
        return open_app(BY_NAME[name].page, **link)

    return open_lesson


def markup(app):
    boards = [json.loads(board.proto.json).get("html", "") for board in app.get("bidi_component")]
    return " ".join([*(html.proto.body for html in app.main.get("html")), *boards])


def words(app):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]+>", " ", markup(app), flags=re.S)).split())


@pytest.mark.parametrize("number", LESSONS)
def test_next_leads_through_the_example_without_a_warning(lesson, number):
    app = lesson(LESSONS[number].name)
    for step, _ in enumerate(LESSONS[number].steps, 2):
        assert 'warning"' not in markup(app) and "<" not in words(app)
        app.button("next").click().run()
        assert not app.exception and app.get("button_group")[0].value == step
    assert len(app.text_input) + len(app.radio) == len(exercise(LESSONS[number].name, 1).questions)
    app.button("onward").click().run()
    assert not app.exception and (
        LESSONS[number + 1].title if number + 1 in LESSONS else "Glossary"
    ) in words(app)


def test_an_empty_table_gets_a_hint_and_the_way_back(lesson):
    app = lesson("apriori", 2, table="user,A,B\nU1,,\nU2,,")
    assert "Nobody likes anything yet" in words(app)
    app.button("reset").click().run()
    assert "needs 3 baskets" in words(app) and "l3_table" not in app.query_params


def test_a_broken_link_falls_back_to_the_example(lesson):
    text = words(lesson("measures", 99, table="user,A\nU1,many", left="Gone", right="Gone too"))
    assert "“many” (U1, A) is not a rating" in text and "Cheese ⇒ Wine" in text


def test_sentences_follow_an_edit(lesson):
    assert "Global rules put Jaws first" in words(lesson("neighborhoods", 4))
    edited = examples.TOY.rate("User4", "Fargo", 1).rate("User5", "Fargo", 1).to_text()
    assert "global rules agree" in words(lesson("neighborhoods", 4, table=edited))


def test_rules_that_fire_and_do_not_fit_are_counted(lesson):
    table = "user,A,B,C,D,E\nU1,1,1,1,,\nU2,1,1,1,1,\nU3,1,1,1,1,"
    assert "And 3 more" in words(lesson("neighborhoods", 3, table=table))


def test_moves_go_forward_and_back(lesson):
    app = lesson("apriori", 2, move2=23)
    before = words(app)
    assert "Bread + Cheese + Milk is pruned" in words(app.button("move").click().run())
    assert words(app.button("undo").click().run()) == before


def test_changed_minimums_offer_the_way_back(lesson):
    app = lesson("efig", min_Milk=2)
    assert "no gap" in words(app)
    assert "Its part Milk is not" in words(app.button("reset").click().run())


def test_a_slider_brings_the_rare_pair_in(lesson):
    app = lesson("rare_items")
    assert "It is lost" in words(app)
    assert "It is kept" in words(app.slider[0].set_value(15).run())


@pytest.mark.parametrize(("step", "sentence"), [(3, "and a random order"), (4, "gains most under Nearest")])
def test_the_experiments_run_on_the_movies(lesson, step, sentence):
    text = words(lesson("trust", step, on="movies"))
    assert sentence in text and "…" not in text


def test_the_tree_grows_and_the_miners_agree(lesson):
    assert "shares the path as far as Cheese, and then adds Milk and Jam" in words(
        lesson("faster", 1, move1=3)
    )
    assert "2 + 1 + 1 = 4. So Jam is frequent" in words(lesson("faster", 2))
    assert "The lists of Jam and of Milk share 1 basket" in words(lesson("faster", 3, move3=2))
    assert "same 9 frequent itemsets" in words(lesson("faster", 4))


def test_chance_makes_strong_rules_and_real_ones_hold_again(lesson):
    assert "lift of 2.24. Both are in 4 baskets, where baskets of their size would give 4.1" in words(
        lesson("chance")
    )
    assert "Toilet tissue ⇒ Shredded cheese has a lift of 2." in words(lesson("chance", on="supermarket"))
    assert "left no item tied to another" in words(lesson("chance", 2).button[-1].click().run())
    assert "so the rule passes the plain test" in words(lesson("chance", 3, rule="Chips ⇒ Salsa"))
    assert re.search(
        r"Yet \d,\d+ pairs pass the plain test. The correction leaves none", words(lesson("chance", 4))
    )
    by_lift, by_test = map(int, re.findall(r"(\d+) of 10 (?:pass|do)", words(lesson("chance", 6))))
    assert by_lift < 5 < by_test


def test_sequels_win_by_confidence_only_and_neighbors_silence_a_rule(lesson):
    assert "Creed scores 1.5 from 3 rules and Chocolat scores 0.8 from 1 rule" in words(lesson("weights"))
    assert re.search("Chocolat scores .* and Creed scores", words(lesson("weights", 2)))
    app = lesson("weights", 3)
    assert "has only User7 as a witness, so it does not fire" in words(app)
    assert "Every rule has its 2 witnesses" in words(app.slider[0].set_value(5).run())


def test_taking_a_like_out_offers_the_way_back_and_an_edit_ends_the_examples_hint(lesson):
    app = lesson("weights", likes=["Amelie", "Rocky"])
    assert "Take a Rocky film out" in words(app) and "Creed scores 0.5" in words(app)
    assert "Creed scores 1.5" in words(app.button("reset").click().run())
    assert "Rocky" not in words(lesson("weights", table=examples.STARS.to_text()))


def test_color_is_never_the_only_cue(lesson):
    assert "User2 3 ✓ 1 ✗" in words(lesson("baskets", 2))
    assert "Nori + Wasabi (strong)" in words(lesson("rare_items", 3))
    walked = words(lesson("efig", 4, move4=7))
    assert "Milk 5 ✓ count 5, added by the EFIG entered" in walked and "Cocoa + Milk 3 ★" in walked


def test_the_seed_stays_in_the_link_before_the_exercises(open_app):
    assert open_app("learn_2_measures", sheet=7).query_params["sheet"] in ("7", ["7"])


@pytest.mark.parametrize(
    ("typed", "verdict"), [("67%", "Right."), ("0.5", "Not quite."), ("lots", None), ("", None)]
)
def test_the_worked_answer_follows_a_prediction(lesson, typed, verdict):
    app, worked = lesson("measures", 5), exercise("measures", 1).questions[1].worked
    assert worked not in words(app)
    app.text_input[1].set_value(typed)
    app.button("check_answer_measures_1_1").click().run()
    assert f"{verdict} " in words(app) if verdict else "Right." not in words(app)
    assert (worked in words(app)) == bool(verdict)


def test_the_glossary_is_searched_and_the_worksheet_offered(open_app):
    found = words(open_app("learn_class", term="conviction"))
    assert "Conviction" in found and "Precision" not in found
    old_link = open_app("learn_class", **{"class": "worksheet", "lessons": 8})
    assert "5. Faster than Apriori" in old_link.get("iframe")[0].proto.srcdoc
    for view in ("Worksheet", "Assignment"):
        buttons = open_app("learn_class", **{"class": view.lower()}).get("download_button")
        assert [button.label for button in buttons] == [view, "Answer key"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("LESSON_SEEDS", 1))))
def test_the_pages_that_the_assignment_names_show_its_key(open_app, seed):
    shop = datasets.sample("supermarket").ratings
    rule, big_orders, _, backtest = assignment(shop, seed).values()

    def rules_page(part, **choices):
        names = re.search(r"is (.+?) ⇒ ([^.]+)", part.given[0]).groups()
        left, right = (shop.item_ids[shop.labels == name][0] for name in names)
        link = {"data": "supermarket", "owner": "everyone", "count_by": "order", "left": left, "right": right}
        return page_text(open_app("rules", method="popular", **link | choices))

    both, by_chance, by_order, by_customer = (question.answer for question in rule.questions)
    row = re.search(rf" {both:,} of \S+ \S+% (\S+)", rules_page(rule))
    assert float(row[1]) == pytest.approx(by_chance, abs=0.5)
    assert f" {by_order:.2f} " in rules_page(rule, by="lift")
    assert f" {by_customer:.2f} " in rules_page(rule, by="lift", count_by="user")
    assert "No rule passes" in rules_page(big_orders)

    day = re.search(r"\d+-\d+-\d+", backtest.given[0])[0]
    shown = page_text(open_app("evaluation", data="supermarket", at=day, lists="repeats"))
    for question in backtest.questions[:2]:
        assert re.search(f"{re.search('“(.+)”', question.prompt)[1]} +{question.solution}", shown)


def test_no_quick_key_is_lost(visitor):
    page = visitor("learn_3_apriori?l3_step=2")
    page.get_by_text("turn the page").wait_for()
    for _ in range(24):
        page.keyboard.press("ArrowRight", delay=25)
    page.get_by_role("status").get_by_text("Bread + Cheese + Milk is pruned").wait_for()
    settle(page)
    assert "l3_move2=24" in page.url


def test_keys_turn_the_page_after_a_click_on_a_step_or_a_slider(visitor):
    page = visitor("learn_4_rare_items")
    page.get_by_role("radio", name="MSApriori", exact=True).click()
    settle(page)
    page.keyboard.press("ArrowRight")
    page.get_by_text("IMSApriori keeps").wait_for()
    settle(page)
    page.get_by_role("slider").first.focus()
    page.keyboard.press("PageDown")
    page.get_by_text("The three miners").wait_for()
    settle(page)
    assert page.url.endswith("?l4_step=4")


def test_back_returns_to_the_first_step_and_answers_outlast_it(visitor):
    page = visitor("learn_2_measures")
    page.get_by_role("radio", name="Exercises").click()
    page.get_by_role("textbox", name="its confidence").fill("67%")
    page.keyboard.press("Enter")
    page.get_by_text("Right.").wait_for()
    page.go_back()
    page.get_by_text("a support of 30%").wait_for()
    page.go_forward()
    page.get_by_text("Right.").wait_for()
    assert page.get_by_role("textbox", name="its confidence").input_value() == "67%"


def test_an_answer_that_is_only_typed_outlasts_back_and_is_not_marked(visitor):
    page = visitor("learn_2_measures?l2_step=5")
    page.get_by_role("textbox", name="its confidence").press_sequentially("2/3")
    page.get_by_role("button", name="Back").click()
    page.get_by_text("Can you spot one?").wait_for()
    settle(page)
    page.get_by_role("button", name="Next").click()
    settle(page)
    assert page.get_by_role("textbox", name="its confidence").input_value() == "2/3"
    assert not page.get_by_text("Right.").count()


def test_the_link_keeps_every_edited_table_at_every_step(lesson):
    edited = examples.TOY.rate("User4", "Fargo", 1).to_text()
    for step in (1, 5, 6):
        assert {"l6_table", "l6_table5"} <= set(
            lesson("neighborhoods", step, table=edited, table5=edited).query_params
        )


def test_quick_clicks_on_a_cell_all_count_and_the_editor_takes_the_focus(visitor):
    page = visitor("learn_1_baskets")
    page.get_by_label("User2, Dune").hover()
    for _ in range(10):  # through five stars, unknown, and four stars again
        page.mouse.down()
        page.wait_for_timeout(60)
        page.mouse.up()
    settle(page)
    assert page.get_by_label("User2, Dune: 4").is_visible()
    page.get_by_role("button", name="Edit the data").click()
    page.locator("[data-testid=stPopoverBody] [data-cell]:focus").wait_for()


@pytest.mark.parametrize(
    "path", ["learn_5_efig", "learn_6_neighborhoods?l6_step=2", "learn_7_trust", "learn_8_faster"]
)
def test_the_examples_fit_a_phone(visitor, path):
    picture = visitor(path, viewport={"width": 390, "height": 844}).locator(".rl-scroll").first
    assert picture.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_keys_edit_the_table_and_turn_the_page_and_the_link_restores_both(visitor):
    page = visitor("learn_1_baskets")
    page.get_by_label("User2, Alien").focus()
    for key in ("5", "ArrowRight", "Delete", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    page.get_by_label("User2, Coco: 3").wait_for()
    page.get_by_role("heading", level=1).click()
    page.keyboard.press("ArrowRight")
    sentence = "User2’s mean is 3.33. User2 likes Alien, and dislikes Coco and Elf."
    page.get_by_text(sentence).wait_for()
    settle(page)
    restored = visitor(page.url.split("/", 3)[3])
    assert restored.get_by_text(sentence).is_visible()
    restored.get_by_text("sum of ratings").click()
    assert restored.get_by_text("5 + 3 + 2").is_visible()
