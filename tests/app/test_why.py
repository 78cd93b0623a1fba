"""The Why page."""

import pytest
from app_text import button, drawn, page_text, texts_in

import rulerec as rr
from rulerec.core.wording import percent

USER, AMELIE = 515, 4973


def shares(app):
    """The name and the share in percent of each row of bars."""
    rows = [row.rpartition(" ") for row in texts_in(app, "button")]
    return {name: float(figure.strip("<%").replace("−", "-")) for name, _, figure in rows}


def first_why(model, user=USER):
    return model.explain(user, model.recommend(user)["item_id"][0])


@pytest.mark.parametrize("method", ["weighted", "nrr"])
@pytest.mark.parametrize("view", ["item", "rule", "neighbor"])
def test_each_view_shows_the_librarys_parts_as_shares_that_add_up(open_app, fitted, method, view):
    why = first_why(fitted(method))
    shown = shares(open_app("why", user=USER, method=method, why_view=view))
    largest = getattr(why, f"by_{view}")().iloc[0]
    name, share = next(iter(shown.items()))
    assert name.startswith(largest["rule" if view == "rule" else "source"])
    assert share == pytest.approx(100 * largest.contribution / why.score, abs=0.5)
    assert sum(shown.values()) == pytest.approx(100, abs=len(shown) / 2)


@pytest.mark.parametrize("method", ["weighted", "nrr", "global", "knn", "popular"])
def test_the_people_shown_are_the_people_quoted(open_app, fitted, method):
    why = first_why(fitted(method))
    app = open_app("why", user=USER, method=method)
    assert why.reason in page_text(app)
    first_crowd = texts_in(app, "div", "rr-crowd")[0]
    assert f"Of the {why.quote.antecedent_count:,} " in first_crowd
    assert f", {why.quote.count:,} liked it" in first_crowd


def test_a_small_crowd_has_a_figure_for_each_person(open_app, fitted):
    why = first_why(fitted("weighted"))
    rule = why.rows[0]
    markup = drawn(open_app("why", user=USER, method="weighted", why_view="rule"))
    assert markup.count('class="rr-figure on" title=') == rule.neighbor_count
    assert markup.count('class="rr-figure" title=') == rule.neighbor_antecedent_count - rule.neighbor_count


def test_the_flow_names_the_same_shares_as_the_bars(open_app):
    in_bars = shares(open_app("why", user=USER, method="nrr"))
    in_flow = shares(open_app("why", user=USER, method="nrr", why_view="flow"))
    in_both = in_bars.keys() & in_flow.keys()
    assert len(in_both) >= 3
    assert all(in_bars[name] == in_flow[name] for name in in_both)


def test_why_not_gives_the_librarys_cause(open_app, fitted):
    app = open_app("why", user=USER, item=AMELIE)
    assert texts_in(app, "h1") == [f"Why not {fitted().ratings.label(AMELIE)}?"]
    assert fitted().why_not(USER, AMELIE).reason in page_text(app)


def test_a_card_of_the_popular_fallback_is_explained_as_listed(open_app):
    popular = rr.Popular().fit(rr.load_sample("movies"))
    first = popular.recommend(popular.ratings.profile())["title"][0]
    assert texts_in(open_app("why", visitor=1), "h1") == [f"Why {first}?"]


def test_taking_back_the_likes_takes_the_item_off_the_cards(open_app, fitted):
    title = first_why(fitted()).title
    app = button(open_app("why", user=USER, why_view="change"), "Take them back and see").click().run()
    assert f"✕ {title}" in page_text(app)
    assert not any(title in heading for heading in texts_in(app, "h2"))


def test_without_a_counterfactual_it_shows_the_likes_that_lower_the_item_most(open_app, fitted):
    model = fitted("weighted")
    who = model.ratings.profile().like(1, 364, 588)  # Toy Story, The Lion King and Aladdin
    found = model.counterfactual(who, model.recommend(who)["item_id"][0], n=50)
    assert not found.remove
    rows = texts_in(open_app("why", visitor=1, pick=who.likes, n=50, why_view="change"), "button")
    assert rows == [
        f"Without {like.title} {percent(like.score_after / found.score_before - 1)}, rank {like.rank_after}"
        for like in found.lowering.itertuples()
    ]
    assert len(rows) == 3


def test_recency_trend_and_repeats_are_shown_with_their_counts(open_app, fitted):
    older = next(source for source in first_why(fitted()).sources() if source.row.recency < 0.9)
    assert f"so it counts {percent(older.row.recency)}" in page_text(
        open_app("why", user=USER, part=older.item_id)
    )

    model = fitted(data="supermarket")
    trend = model.trend(model.recommend(1149)["item_id"][0])
    text = page_text(open_app("why", data="supermarket", user=1149))
    assert f"{trend.recent_count:,} of the orders of the last {trend.days} days" in text
    assert f"count {trend.factor:.2f} times" in text

    again = first_why(model.with_repeats(True), 1149)
    app = open_app("why", data="supermarket", user=1149, repeats=1)
    assert again.quote.kind == "repeat"
    assert again.sentence(again.quote) in texts_in(app, "div", "rr-crowd")[0]
