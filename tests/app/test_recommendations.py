"""The Recommendations page: its picture, its cards, what-if and a visitor's picks."""

import re

import numpy as np
import pandas as pd
import pytest
from app_text import button, click_drawn, drawn, page_text, text_of, texts_in

import rulerec as rr
from rulerec.core.wording import percent
from rulerec.ui.app.datasets import Dataset

TOY_STORY, LION_KING, AMELIE, PULP_FICTION = 1, 364, 4973, 296


def card_titles(app):
    return [
        text_of(title)
        for title in re.findall(r'<div class="rr-card">.*?data-item[^>]*>([^<]*)', drawn(app), re.S)
    ]


def upload(ratings):
    return {"upload": Dataset("upload", "own.csv", ratings, "")}


def test_cards_show_the_models_list_and_reasons_without_jargon(open_app, fitted):
    app = open_app(user=15)
    listed = fitted().recommend(15, reasons=True)
    assert card_titles(app) == listed["title"].tolist()
    assert all(reason in page_text(app) for reason in listed["reason"])
    assert not re.search("confidence|support|itemset|uplift", page_text(app).lower())


def test_the_picture_joins_likes_to_the_list_and_has_a_text_twin(open_app, fitted):
    model, app = fitted(), open_app(user=42)
    assert "Because User 42 liked" in page_text(app)
    twin = texts_in(app, "li")
    for sentence, item_id in zip(twin, model.recommend(42)["item_id"], strict=True):
        why = model.explain(42, item_id)
        quoted = next(source for source in why.sources() if source.item_id in why.quote.antecedents)
        assert sentence.startswith(f"{why.title}: {quoted.name}, {percent(quoted.contribution / why.score)}")


def test_the_toy_opens_on_the_papers_example(open_app):
    app = open_app(data="toy", method="nrr")
    assert "Recommended for User1" in page_text(app)
    assert card_titles(app)[:2] == ["Item6", "Item8"]


def test_what_would_change_it_opens_on_the_first_item(open_app, fitted):
    app = button(open_app(user=42), "What would change it?").click().run()
    assert str(fitted().counterfactual(42, fitted().recommend(42)["item_id"][0])) in page_text(app)


def test_why_not_leads_to_the_cause(open_app, fitted):
    app = open_app(user=42, state={"why_not_open": True})
    app.session_state["why_not_open"] = True
    app.text_input(key="why_search").input("amelie").run()
    app.session_state["why_not_open"] = True
    click_drawn(app, "Ask")
    assert fitted().why_not(42, AMELIE).reason in page_text(app)


def test_what_if_with_undo_and_reset(open_app, fitted):
    edited = fitted().profile(42).without(PULP_FICTION).rate(TOY_STORY, 5)
    app = open_app(user=42, what_if=1, edit=[f"x:{PULP_FICTION}", f"5:{TOY_STORY}"])
    listed = fitted().recommend(edited)
    assert card_titles(app) == listed["title"].tolist()
    assert np.allclose(app.dataframe[0].value.dropna(subset="rank_after")["score_after"], listed["score"])
    assert "Rated 5: Toy Story" not in page_text(button(app, "Undo").click().run())
    assert "Without Pulp Fiction" in page_text(app)
    assert card_titles(button(app, "Reset").click().run()) == fitted().recommend(42)["title"].tolist()


@pytest.mark.parametrize(("values", "sliders"), [([5, 5, 5], 0), ([0.01, 0.2, 0.3], 1)])
def test_what_if_opens_on_any_scale_of_ratings(open_app, values, sliders):
    frame = pd.DataFrame({"user_id": [1, 1, 2], "item_id": [1, 2, 1], "rating": values})
    app = open_app(state=upload(rr.Ratings.from_frame(frame)), data="upload", what_if=1)
    assert [slider.step < slider.max - slider.min for slider in app.slider] == [True] * sliders


def test_a_visitor_picks_a_title_and_becomes_the_target(open_app, fitted):
    app = button(open_app(), "Try it yourself").click().run()
    assert "simply popular with everyone" in page_text(app)
    assert texts_in(app, "p", "rr-over") == ["Because of", "Recommended"]
    assert "Nothing matches" in page_text(app.text_input(key="pick_search").input("zzzz").run())
    app.text_input(key="pick_search").input("amelie").run()
    click_drawn(app, "Add")
    assert card_titles(app) == fitted().recommend(fitted().ratings.profile().like(AMELIE))["title"].tolist()
    assert "like you" in texts_in(app.switch_page("pages/neighbors.py").run(), "h1")[0]


def test_another_pick_keeps_a_visitors_edits(open_app):
    app = open_app(visitor=1, pick=[TOY_STORY], edit=[f"5:{LION_KING}"])
    app.text_input(key="pick_search").input("amelie").run()
    click_drawn(app, "Add")
    assert "Rated 5: The Lion King" in page_text(app)
    assert any("Amelie" in chip for chip in texts_in(app, "button", "rr-chip picked"))


def test_data_without_users_opens_on_build_a_basket(open_app):
    baskets = [["tea", "jam"]] * 6 + [["milk", "bread"]] * 9
    lines = [(1, number, item) for number, basket in enumerate(baskets) for item in basket]
    ratings = rr.Ratings.from_frame(
        pd.DataFrame(lines, columns=["user_id", "order_id", "item_id"])
    ).by_order()
    assert texts_in(open_app(state=upload(ratings), data="upload"), "h1") == ["Build a basket"]
    app = open_app(state=upload(ratings), data="upload", visitor=1, pick=["tea"])
    assert card_titles(app)[0] == "jam"
    assert texts_in(app, "p", "rr-over")[0] == "Because your basket holds"


def test_repeats_stand_on_two_shelves(open_app, fitted):
    model = fitted(data="supermarket")
    user_id = model.ratings.user_ids[0]
    app = open_app(data="supermarket", user=user_id, repeats=1)
    again = model.recommend(user_id, repeats=True)
    again = again[again["item_id"].isin(model.profile(user_id).likes)]
    assert len(again)
    assert card_titles(app) == [*again["title"], *model.recommend(user_id)["title"]]
    headings = texts_in(app, "h2")
    assert (headings[0], headings[len(again) + 1]) == ("Buy again", "New to you")
    assert "New to you Not bought before, and likely to suit." in page_text(app)


def click_in_downloads(app, label, job):
    app.session_state["list_downloads"] = True
    button(app.run(), label).click()
    app.session_state["list_downloads"] = True
    app.run()
    made = app.session_state[f"job_{job}"].future.result()
    app.session_state["list_downloads"] = True
    app.run()
    return made


def test_everyones_lists_are_ready_for_a_mailing_tool(open_app, fitted):
    app = open_app(data="toy")
    lists = click_in_downloads(app, "Recommend for everyone", "all_lists")
    wanted = fitted(data="toy").with_fallback().recommend_all(reasons=True)
    assert lists[["user_id", "title", "reason"]].equals(wanted[["user_id", "title", "reason"]])
    assert set(lists["new_or_again"]) == {"new"}
    assert f"{len(wanted)} rows." in page_text(app)


def test_a_button_writes_the_summary_page(open_app):
    app = open_app(data="toy")
    assert "Recommendations from Toy example" in click_in_downloads(app, "Write the summary", "summary")
    assert "Summary (HTML)" in [download.proto.label for download in app.get("download_button")]
