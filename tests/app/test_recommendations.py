"""The Recommendations page: its picture, its cards, what-if and a visitor's picks."""

import re

import numpy as np
import pandas as pd
import pytest
from app_lists import card_titles
from app_text import button, enter, page_text, search, texts_in

import rulerec as rr
from rulerec.core.wording import percent
from rulerec.ui.app.datasets import Dataset

TOY_STORY, LION_KING, AMELIE, PULP_FICTION = 1, 364, 4973, 296


def upload(ratings):
    return {"upload": Dataset("upload", "own.csv", ratings, "")}


def test_cards_show_the_models_list_and_reasons_without_jargon(open_app, fitted):
    app = open_app(user=15)
    listed = fitted().recommend(15, reasons=True)
    assert card_titles(app) == listed["title"].tolist()
    assert all(reason in page_text(app) for reason in listed["reason"])
    assert fitted().describe_drivers() in page_text(app)
    assert not re.search("confidence|support|itemset|uplift", page_text(app).lower())


def test_the_picture_joins_likes_to_the_list_and_has_a_text_twin(open_app, fitted):
    model, app = fitted(), open_app(user=42)
    assert "Because User 42 liked" in page_text(app)
    twin = texts_in(app, "li")
    for sentence, item_id in zip(twin, model.recommend(42)["item_id"], strict=True):
        why = model.explain(42, item_id)
        assert sentence.startswith(f"{why.title}: ")
        for source in [source for source in why.sources() if source.item_id in why.named_likes][:1]:
            assert f"{source.name}, {percent(source.contribution / why.score)}" in sentence


def test_the_toy_opens_on_the_papers_example(open_app):
    app = open_app(data="toy", method="nrr")
    assert "Recommended for User1" in page_text(app)
    assert card_titles(app)[:2] == ["Item6", "Item8"]


def test_one_box_asks_about_any_item(open_app, fitted):
    model, app = fitted(), open_app(user=42)
    first = model.recommend(42)["item_id"][0]
    questions = {option["id"]: option["label"] for option in search(app, "ask_search", "")["suggestions"]}
    assert questions[str(first)] == f"What would take {model.ratings.label(first)} off the list?"

    assert model.why_not(42, AMELIE).reason in page_text(enter(app, "ask_search", "amelie"))
    button(app, "What if you liked it?").click().run()
    assert card_titles(app) == model.recommend(model.profile(42).like(AMELIE))["title"].tolist()

    app = button(open_app(user=42, ask=first), "What would change it?").click().run()
    assert str(model.counterfactual(42, first)) in page_text(app)


@pytest.mark.parametrize(
    ("values", "item_id", "questions"),
    [
        ([5, 5, 5], 2, ["What if you had not rated it?"]),
        ([0.01, 0.2, 0.3], 2, ["What if you had not rated it?", "What if you disliked it?"]),
        ([0.01, 0.2, 0.3], 3, ["What if you liked it?", "What if you disliked it?"]),
    ],
)
def test_what_ifs_fit_the_scale_and_the_item(open_app, values, item_id, questions):
    frame = pd.DataFrame({"user_id": [1, 1, 2], "item_id": [1, 2, 3], "rating": values})
    app = open_app(state=upload(rr.Ratings.from_frame(frame)), data="upload", user=1, ask=item_id)
    assert [one.label for one in app.button if one.label.startswith("What if")] == questions


def test_edits_show_their_outcome(open_app, fitted):
    edited = fitted().profile(42).without(PULP_FICTION).rate(TOY_STORY, 5)
    app = open_app(user=42, edit=[f"x:{PULP_FICTION}", f"5:{TOY_STORY}"])
    listed = fitted().recommend(edited)
    assert card_titles(app) == listed["title"].tolist()
    assert np.allclose(app.dataframe[0].value.dropna(subset="rank_after")["score_after"], listed["score"])
    change = fitted().what_if(edited)
    for view, column in [("neighbors", "similarity_after"), ("rules", "contribution_after")]:
        shown = app.segmented_control(key="link_change_view").set_value(view).run().dataframe[0].value
        assert np.allclose(shown[column], getattr(change, view)[column], equal_nan=True)


def test_a_visitor_picks_a_title_and_becomes_the_target(open_app, fitted):
    app = button(open_app(), "Try it yourself").click().run()
    assert "simply popular with everyone" in page_text(app)
    assert texts_in(app, "p", "rr-over") == ["Because of", "Recommended"]
    enter(app, "pick_search", "amelie")
    assert card_titles(app) == fitted().recommend(fitted().ratings.profile().like(AMELIE))["title"].tolist()
    assert "like you" in texts_in(app.switch_page("pages/neighbors.py").run(), "h1")[0]


def test_another_pick_keeps_a_visitors_edits(open_app):
    app = open_app(visitor=1, pick=[TOY_STORY], edit=[f"5:{LION_KING}"])
    enter(app, "pick_search", "amelie")
    assert f"5:{LION_KING}" in app.query_params["edit"]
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
    assert texts_in(app, "p", "rr-over")[0] == "Because your order holds"
    button(enter(app, "ask_search", "jam"), "What if it were in the basket?").click().run()
    assert "jam" not in card_titles(app)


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
    assert f"{len(wanted)} recommendations." in page_text(app)


@pytest.mark.parametrize(
    "page", ["recommendations", "why", "neighbors", "rules", "efig", "compare", "business_rules"]
)
def test_every_page_that_shows_an_edited_person_says_so_and_offers_undo(open_app, page):
    app = open_app(page, data="toy", user="User1", edit=["x:Item1", "1:Item7"])
    assert "This is a what-if, not the data as it is. Took back Item1. Added Item7." in page_text(app)
    assert "Took back Item1." in page_text(button(app, "Undo").click().run())
    assert "Added Item7" not in page_text(app)
    assert "what-if" not in page_text(button(app, "Undo").click().run())
