"""The Neighbors page."""

import re

import pytest
from app_text import _is_clickable, _send, button, page_text, texts_in

from rulerec.core.wording import percent


def shares_of(model, user_id):
    listed = model.recommend(user_id)
    added = model.witnesses(user_id, listed["item_id"]).groupby("user_id")["contribution"].sum()
    return added.sort_values(ascending=False) / listed["score"].sum()


def test_it_shows_the_few_who_add_most_with_the_taste_they_share(open_app, fitted):
    model, app = fitted(), open_app("neighbors", user=42)
    shares, cards = shares_of(model, 42).head(6), texts_in(app, "button")
    for card, (user_id, share) in zip(cards, shares.items(), strict=True):
        both = set(model.profile(42).likes) & set(model.profile(user_id).likes)
        assert card.startswith(f"User {user_id} {percent(share)} of the list Both liked {len(both)} films")
    text = page_text(app)
    assert f"These 6 add most to the list: {percent(shares.sum())} of" in text
    assert f"They add {percent(shares.iloc[0])} of the list’s scores, more than any other neighbor" in text
    assert "witness" not in text


def test_a_click_on_a_card_shows_what_they_add_to_each_item(open_app, fitted):
    model, app = fitted(), open_app("neighbors", user=42)
    user_id = shares_of(model, 42).index[2]
    text = page_text(_send(app, next(filter(_is_clickable, app)), "clicked", {"neighbor": str(user_id)}))
    listed = model.recommend(42).set_index("item_id")
    terms = model.witnesses(42, listed.index)
    for item_id, added in terms[terms["user_id"] == user_id].groupby("item_id")["contribution"].sum().items():
        assert f"{listed['title'][item_id]} {percent(added / listed['score'][item_id])} of its" in text
    assert "more than any other" not in text


def test_each_sides_like_threshold_explains_where_they_differ(open_app, fitted):
    model = fitted()
    own, theirs = model.profile(42), model.profile(model.neighbors(42)["user_id"][0])
    text = page_text(open_app("neighbors", user=42, neighbor=theirs.user_id, neighbor_view="differ"))
    shown = re.search(rf"([\d.]+) or more for User 42, and ([\d.]+) or more for User {theirs.user_id}", text)
    expected = [own.threshold + 0.005, theirs.threshold + 0.005]
    assert list(map(float, shown.groups())) == pytest.approx(expected, abs=0.005)
    marks = re.findall(r"\) [\d.]+( ♥)? and [\d.]+( ♥)?", text)
    assert marks and all(bool(one) != bool(other) for one, other in marks)


def test_the_papers_method_marks_whom_rules_are_learned_from(open_app):
    app = open_app("neighbors", state={"all_neighbors": True}, user=42, method="nrr", n_learn=12)
    assert "Rules are learned from the closest 12." in page_text(app)
    assert app.dataframe[-1].value["learns"].sum() == 12


def test_one_can_become_a_neighbor(open_app, fitted):
    last = fitted().neighbors(42)["user_id"][99]
    app = open_app("neighbors", user=42, neighbor=last)
    assert "they are number 100 " in page_text(app) and texts_in(app, "button")[-1].startswith(
        f"User {last} "
    )
    button(app, "Become this viewer").click().run()
    assert texts_in(app, "h1") == [f"Viewers like User {last}"]


def test_a_click_that_outdates_a_choice_drops_it_quietly(open_app, fitted):
    app = open_app("neighbors", user=42, method="nrr", neighbor=fitted("nrr").neighbors(42)["user_id"][80])
    text = page_text(app.selectbox(key="link_method").set_value("knn").run())
    assert "so the page opens on them" in text and "link" not in text
