"""The five main pages, through AppTest."""

import numpy as np
import pandas as pd
import pytest
from app_text import page_text

import rulerec as rr
from rulerec.ui.datasets import Dataset
from rulerec.ui.methods import METHODS
from rulerec.viz.rules import short_side

PAGES = ["recommendations", "why", "neighbors", "rules", "efig"]


@pytest.fixture(scope="module")
def nrr():
    return rr.NRR().fit(rr.load_sample("movies"))


def button(app, label):
    return next(button for button in app.button if button.label == label)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("data", ["movies", "shop", "toy"])
def test_every_page_opens_for_every_sample_and_method(open_app, data, method):
    headings = ["Recommended for", "Why", "People like", "Rules", "Itemset graph"]
    for page, heading in zip(PAGES, headings, strict=True):
        assert heading in page_text(open_app(page, data=data, method=method))


@pytest.mark.parametrize("page", PAGES)
def test_a_visitor_without_likes_gets_a_reason_on_every_page(open_app, page):
    text = page_text(open_app(page, visitor=1))
    assert any(hint in text.lower() for hint in ["add a few likes", "nothing is recommended"])


def test_cards_show_the_models_list_and_reasons_without_jargon(open_app, nrr):
    text = page_text(open_app(user=15))
    listed = nrr.recommend(15, reasons=True)
    places = [text.index(f"{row.rank} {row.title}") for row in listed.itertuples()]
    assert places == sorted(places)
    assert all(reason in text for reason in listed["reason"])
    assert not any(word in text.lower() for word in ["confidence", "support", "itemset", "uplift"])


def test_a_card_opens_its_why(open_app, nrr):
    app = open_app(user=42)
    app.button(key="why_2").click().run()
    assert f"Why {nrr.recommend(42)['title'][2]}?" in page_text(app)


def test_the_toy_opens_on_the_papers_example(open_app):
    text = page_text(open_app(data="toy"))
    assert "Recommended for User1" in text
    assert text.index("1 Item6") < text.index("2 Item8")


@pytest.mark.parametrize("view", ["item", "rule", "neighbor"])
def test_each_view_of_why_adds_up(open_app, nrr, view):
    app = open_app("why", user=42, item=593, why_view=view)
    assert app.dataframe[0].value["contribution"].sum() == pytest.approx(nrr.explain(42, 593).score)
    assert "behind it" in page_text(app)


def test_why_not_gives_the_librarys_cause(open_app, nrr):
    assert nrr.why_not(42, 1).reason in page_text(open_app("why", user=42, item=1))


def test_choices_go_into_the_link_and_follow_to_the_next_page(open_app):
    app = open_app(user=42, state={"settings_open": True})
    app.slider(key="link_n_learn").set_value(12).run()
    assert app.query_params["n_learn"] in ("12", ["12"])
    app.switch_page("pages/neighbors.py").run()
    assert "People like User 42" in page_text(app)
    assert app.dataframe[-1].value["learns"].sum() == 12


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"user": "nobody"}, "There is no user “nobody”"),
        ({"n_learn": "-3"}, "n_learn=-3 is not a number from"),
        ({"least_support": "nan"}, "least_support=nan is not a number"),
        ({"method": "magic"}, "method=magic is not one of the choices"),
        ({"data": "upload", "file": "sales.csv"}, "needs that file. Upload “sales.csv”"),
        ({"edit": "9:1"}, "what-if edits do not fit"),
        ({"edit": "x:unknown"}, "what-if edits do not fit"),
        ({"visitor": 1, "pick": ["1", "unknown"]}, "1 of the link’s picks"),
    ],
)
def test_a_bad_link_gets_a_message_and_a_working_page(open_app, link, message):
    text = page_text(open_app(**link))
    assert message in text
    assert "Recommended for" in text


def test_exploding_itemsets_are_refused_by_the_settings_name(open_app):
    text = page_text(open_app("rules", user=15, max_length="any", alpha=0, least_support=0.05))
    assert "more than the budget" in text
    assert "Most items in a rule" in text


def test_an_empty_rule_set_names_the_setting(open_app):
    assert "lower “Least share behind a rule (LS)”" in page_text(open_app("rules", least_support=1))


@pytest.mark.parametrize("page", ["rules", "efig"])
def test_a_method_without_itemsets_offers_nrrs(open_app, page):
    app = open_app(page, method="knn")
    assert "mines no itemsets" in page_text(app)
    app.main.button[0].click().run()
    assert app.radio(key="link_method").value == "nrr"


def test_the_rule_filter(open_app, nrr):
    rules = nrr.rules(42)
    likes, rated = set(nrr.profile(42).likes), set(nrr.profile(42).to_frame()["item_id"])
    firing = rules[[r.antecedents <= likes and not r.consequents & rated for r in rules.itertuples()]]
    (right,) = firing["consequents"].mode()[0]
    wanted = firing[(firing["consequents"] == {right}) & (firing["confidence"] >= 0.5)]
    app = open_app("rules", user=42, fires=1, right=right, least_rule_confidence=0.5)
    assert sorted(app.dataframe[0].value["if"]) == sorted(
        short_side(nrr.ratings.join_labels(side), 54) for side in wanted["antecedents"]
    )


@pytest.mark.parametrize("view", ["scatter", "matrix", "graph", "versus"])
@pytest.mark.parametrize("owner", ["own", "everyone"])
def test_every_view_of_the_rules_says_what_it_shows(open_app, view, owner):
    assert " rules" in page_text(open_app("rules", rules_view=view, owner=owner)).split("found among")[1]


@pytest.mark.parametrize("view", ["scatter", "matrix", "graph"])
def test_weighted_rules_have_the_same_views(open_app, view):
    assert (
        " rules" in page_text(open_app("rules", method="weighted", weighted_view=view)).split("lead from")[1]
    )


def test_the_efig_opens_on_the_rule_set_that_contributes_most(open_app, nrr):
    item_id = next(i for i in nrr.recommend(42, 50)["item_id"] if nrr.explain(42, i).rows[0].scope != "own")
    row = nrr.explain(42, item_id).rows[0]
    app = open_app("efig", user=42, item=item_id)
    assert app.selectbox(key="link_owner").value == f"of:{row.user_id}"
    assert f"{row.count} of 30 people like" in page_text(app)


def test_the_efig_lists_what_the_fig_loses(open_app, nrr):
    frequent = set(nrr.itemsets(42).to_frame()["itemsets"])
    lost = sum(side not in frequent for side in nrr.rules(42)["antecedents"])
    assert lost > 0
    assert f" {lost:,} of " in page_text(open_app("efig", user=42, lost=1))


def test_one_can_become_a_neighbor(open_app, nrr):
    third = nrr.neighbors(42)["user_id"][2]
    app = open_app("neighbors", user=42, neighbor=third)
    button(app, "Become this user").click().run()
    assert f"People like User {third}" in page_text(app)


def test_what_if_with_undo_and_reset(open_app, nrr):
    edited = nrr.profile(42).without(296).rate(1, 5)
    app = open_app(user=42, what_if=1, edit=["x:296", "5:1"])
    after = app.dataframe[0].value.dropna(subset="rank_after")
    assert np.allclose(after["score_after"], nrr.recommend(edited)["score"])
    button(app, "Undo").click().run()
    assert "Shown with 1 what-if edit." in page_text(app)
    button(app, "Reset").click().run()
    assert "what-if edit" not in page_text(app)


def test_a_visitor_picks_titles_and_becomes_the_target(open_app, nrr):
    app = open_app()
    button(app, "Try it yourself").click().run()
    assert "simply popular with everyone" in page_text(app)
    app.text_input(key="pick_search").input("amelie").run()
    button(app, "Like").click().run()
    assert nrr.recommend(nrr.ratings.profile().like(4973))["title"][0] in page_text(app)
    assert "People like you" in page_text(app.switch_page("pages/neighbors.py").run())


def test_users_are_found_by_taste(open_app):
    app = open_app()
    app.text_input(key="user_search_movies").input("horror").run()
    button(app, "Choose").click().run()
    assert "with a taste for Horror" in page_text(app)


def test_the_popular_part_shows_the_people_of_the_headline(open_app, nrr):
    own = next(row for row in nrr.explain(42, 593).rows if row.scope == "own")
    app = open_app("why", user=42, item=593)
    assert app.dataframe[0].value["people"][0] == f"{own.consequent_count} of 30"
    assert f"Like it ({own.consequent_count})" in page_text(app)


def test_a_click_that_outdates_a_choice_drops_it_quietly(open_app, nrr):
    app = open_app("neighbors", user=42, neighbor=nrr.neighbors(42)["user_id"][80])
    text = page_text(app.radio(key="link_method").set_value("knn").run())
    assert "Rank 1:" in text
    assert "link" not in text


def test_another_item_forgets_the_rule_set(open_app):
    app = open_app("efig", user=42, owner="everyone")
    assert (
        app.selectbox(key="link_item").select_index(1).run().selectbox(key="link_owner").value != "everyone"
    )


@pytest.mark.parametrize(("values", "sliders"), [([5, 5, 5], 0), ([0.01, 0.2, 0.3], 1)])
def test_what_if_opens_on_any_scale_of_ratings(open_app, values, sliders):
    frame = pd.DataFrame({"user_id": [1, 1, 2], "item_id": [1, 2, 1], "rating": values})
    upload = Dataset("upload", "odd.csv", rr.Ratings.from_frame(frame), "")
    app = open_app(state={"upload": upload}, data="upload", what_if=1)
    assert [slider.step < slider.max - slider.min for slider in app.slider] == [True] * sliders
