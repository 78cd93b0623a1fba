"""The Neighbors page."""

import re

import pytest
from app_text import button, page_text, texts_in

from rulerec.core.wording import percent


def test_the_witnesses_carry_the_whole_list(open_app, fitted):
    model, app = fitted("weighted"), open_app("neighbors", user=42, method="weighted")
    listed = model.recommend(42)
    votes = model.witnesses(42, listed["item_id"]).groupby("user_id")["contribution"].sum()
    assert f"who liked both of its films. Of the 200 closest, {len(votes)} back this list." in page_text(app)
    wanted = model.neighbors(42)["user_id"].map(votes).fillna(0) / listed["score"].sum()
    table = app.dataframe[-1].value
    assert table["share"].tolist() == pytest.approx((100 * wanted).tolist())
    assert table["name"].tolist() == [f"User {user_id}" for user_id in model.neighbors(42)["user_id"]]
    assert not table["taste"].str.startswith(("User", " ", "·")).any()


def test_a_neighbors_shares_are_of_each_items_score(open_app, fitted):
    model = fitted()
    listed = model.recommend(42).set_index("item_id")
    terms = model.witnesses(42, listed.index)
    user_id = terms["user_id"][0]
    added = terms[terms["user_id"] == user_id].groupby("item_id")["contribution"].sum()
    text = page_text(open_app("neighbors", user=42, neighbor=user_id))
    for item_id, contribution in added.items():
        assert f"{listed['title'][item_id]} {percent(contribution / listed['score'][item_id])} of its" in text


def test_each_sides_like_threshold_explains_where_they_differ(open_app, fitted):
    model = fitted()
    own, theirs = model.profile(42), model.profile(model.neighbors(42)["user_id"][0])
    app = open_app("neighbors", user=42, neighbor=theirs.user_id, neighbor_view="differ")
    shown = re.search(r"([\d.]+) or more for you, and ([\d.]+) or more for them", page_text(app)).groups()
    assert list(map(float, shown)) == pytest.approx(
        [own.threshold + 0.005, theirs.threshold + 0.005], abs=0.005
    )
    table = app.dataframe[0].value
    assert len(table)
    assert (table["You"].str.contains("♥") != table["They"].str.contains("♥")).all()


def test_the_papers_method_marks_whom_rules_are_learned_from(open_app):
    app = open_app("neighbors", user=42, method="nrr", n_learn=12)
    assert "Rules are learned from the closest 12." in page_text(app)
    assert app.dataframe[-1].value["learns"].sum() == 12


def test_one_can_become_a_neighbor(open_app, fitted):
    third = fitted().neighbors(42)["user_id"][2]
    app = open_app("neighbors", user=42, neighbor=third)
    assert "Rank 3:" in page_text(app)
    button(app, "Become this viewer").click().run()
    assert texts_in(app, "h1") == [f"Viewers like User {third}"]


def test_a_click_that_outdates_a_choice_drops_it_quietly(open_app, fitted):
    app = open_app("neighbors", user=42, method="nrr", neighbor=fitted("nrr").neighbors(42)["user_id"][80])
    text = page_text(app.radio(key="link_method").set_value("knn").run())
    assert f"Rank {app.dataframe[-1].value['share'].argmax() + 1}:" in text
    assert "link" not in text
