"""The Why page."""

import pytest
from app_text import button, drawn, page_text, texts_in

import rulerec as rr
from rulerec.core.wording import percent
from rulerec.explain import sentences
from rulerec.viz import parts
from rulerec.viz.why import Crowd, crowds

USER, AMELIE = 515, 4973


def shares(app):
    """The name and the share in percent of each row of bars."""
    rows = [row.rpartition(" ") for row in texts_in(app, "button")]
    return {name: float(figure.strip("<%").replace("−", "-")) for name, _, figure in rows}


def first_why(model, user=USER):
    return model.explain(user, model.recommend(user)["item_id"][0])


@pytest.mark.parametrize(
    ("method", "view"), [("weighted", "item"), ("weighted", "neighbor"), ("nrr", "item"), ("nrr", "rule")]
)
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
    app = open_app("why", user=USER, method=method, why_view="item")
    assert why.lead in page_text(app)
    assert why.detail in page_text(app)
    first_crowd = texts_in(app, "div", "rr-crowd")[0]
    assert f"Of the {why.quote.antecedent_count:,} " in first_crowd
    assert f", {why.quote.count:,} liked it" in first_crowd


def test_a_reason_that_names_no_like_opens_on_its_people(open_app, fitted):
    lists = fitted().recommend_all(users=fitted().ratings.user_ids[:20], reasons=True)
    user, item_id = lists.loc[lists["reason"].str.startswith("Popular with"), ["user_id", "item_id"]].iloc[0]
    why = fitted().explain(user, item_id)
    first_crowd = texts_in(open_app("why", user=user, item=item_id), "div", "rr-crowd")[0]
    assert f"Of the {why.quote.people} viewers most like you, {why.quote.count} liked it" in first_crowd


def test_the_papers_sum_is_written_out_and_each_term_leads_on(open_app, fitted):
    why = first_why(fitted("nrr"))
    term = why.rows[1]
    app = open_app("why", user=USER, method="nrr")
    figures = [float(row.rpartition(" ")[2]) for row in texts_in(app, "button")]
    assert sum(figures) == pytest.approx(why.score, abs=0.05)
    assert texts_in(app, "p", "rr-total") == [f"Its score {why.score:.2f}"]
    assert f"{term.similarity:.2f} × {term.count}/{term.antecedent_count}" in texts_in(app, "button")[1]

    link = {"user": USER, "method": "nrr", "why_view": "neighbor", "part": term.user_id}
    app = open_app("why", **link)
    assert drawn(app).count('class="rr-figure on" title=') == term.count
    assert drawn(app).count('class="rr-figure" title=') == term.antecedent_count - term.count
    button(app, "See its path").click().run()
    assert f"most like User {term.user_id}, {term.count} of the {term.antecedent_count} who" in page_text(app)
    app = button(open_app("why", **link), "See the rule").click().run()
    assert app.query_params["owner"] == f"of:{term.user_id}"


def test_a_personal_rule_shows_its_two_parts_and_explains_an_unexpected_sign(open_app, fitted):
    why = first_why(fitted())
    against = min(why.rows, key=lambda term: term.contribution)
    dislike = next(term for term in why.rows if term.kind == "weighted" and not term.liked)
    for term in (against, dislike):
        app = open_app("why", user=USER, part=next(iter(term.antecedents)))
        learned = term.contribution - term.from_neighbors
        assert texts_in(app, "dt") == [percent(learned, why.score), percent(term.from_neighbors, why.score)]
        assert sentences.unexpected_sign(why.profile.ratings.words, term) in texts_in(app, "p", "rr-notice")


@pytest.mark.parametrize("view", ["flow", "rule"])
def test_links_to_former_views_open_the_split_by_like(open_app, view):
    app = open_app("why", user=USER, why_view=view)
    assert app.query_params["why_view"] == "item"
    assert not texts_in(app, "p", "rr-notice")


def test_a_like_that_is_only_tried_never_passes_as_a_real_one(open_app, fitted):
    model = fitted()
    like = model.why_not(USER, AMELIE).needs["item_id"][0]
    app = open_app("why", user=USER, item=AMELIE, edit=f"5:{like}")
    assert f"What if: You liked {model.ratings.label(like)}"[:25] in page_text(app)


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


def test_without_a_counterfactual_it_names_the_like_that_lowers_the_item_most(open_app, fitted):
    model = fitted("weighted")
    who = model.ratings.profile().like(1, 364, 588)  # Toy Story, The Lion King and Aladdin
    found = model.counterfactual(who, model.recommend(who)["item_id"][0], n=50)
    assert not found.remove
    assert found.lowering["title"][0] in str(found)
    assert str(found) in page_text(open_app("why", visitor=1, pick=who.likes, n=50, why_view="change"))


def test_recency_trend_and_repeats_are_shown_with_their_counts(open_app, fitted):
    likes = (source for source in first_why(fitted()).sources() if source.kind == "item")
    older = next(source for source in likes if source.row.recency < 0.9)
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


def test_crowds_are_drawn_to_one_size():
    first, second = crowds([Crowd("", 12, 27), Crowd("", 96, 671)], is_baskets=False).split("rr-crowd")[1:]
    assert (first.count("rr-figure"), first.count("rr-figure on")) == (27, 12)
    assert (second.count("rr-figure"), second.count("rr-figure on")) == (27, 4)


def test_the_largest_parts_count_for_or_against_and_include_the_chosen_one():
    split = [
        parts.Part(key, key, key, "item", share, None)
        for key, share in zip("abcde", [5, 2, 1, 0.5, -4], strict=True)
    ]

    def keys(*arguments):
        return ["".join(part.key for part in group) for group in parts.largest(split, *arguments)]

    assert keys(2) == ["ae", "bcd"]
    assert keys(2, "d") == ["ad", "ebc"]
    assert keys(4) == ["abcde", ""]
