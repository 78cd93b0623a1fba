"""What holds across the pages about one person. Each page has a test file of its own as well."""

import pytest
from app_text import page_text, texts_in

import rulerec as rr
from rulerec.models import capabilities, registry

CASES = [("movies", 42, method) for method in registry.offered(rr.load_sample("movies"))]
CASES += [
    (data, user, method)
    for data, user in [("shop", 1194), ("toy", "User1")]
    for method in ("weighted", "nrr")
]


@pytest.mark.parametrize(("data", "user", "method"), CASES)
def test_every_page_speaks_of_the_list_that_the_person_sees(open_app, fitted, data, user, method):
    model = fitted(method, data).with_fallback()
    listed = model.recommend(user, reasons=True)
    title = model.ratings.label(listed["item_id"][0])

    app = open_app(data=data, user=user, method=method)
    assert all(reason in page_text(app) for reason in listed["reason"])

    app.switch_page("pages/why.py").run()
    assert texts_in(app, "h1") == [f"Why {title}?"]
    assert listed["reason"][0] in page_text(app)

    app.session_state["all_neighbors"] = True
    app.switch_page("pages/neighbors.py").run()
    if capabilities.has_neighbors(model):
        similarities = model.neighbors(user)["similarity"].tolist()
        assert app.dataframe[-1].value["similarity"].tolist() == similarities
    else:
        assert "consults no similar" in page_text(app)

    app.switch_page("pages/efig.py").run()
    assert app.selectbox(key="link_item").options[0] == f"1. {title}"


@pytest.mark.parametrize("page", ["recommendations", "neighbors", "efig"])
def test_a_visitor_without_likes_is_told_what_to_do(open_app, page):
    assert "add a few likes" in page_text(open_app(page, visitor=1)).lower()


def test_choices_go_into_the_link_and_follow_to_the_next_page(open_app):
    app = open_app(user=42)
    app.selectbox(key="link_method").set_value("knn").run()
    assert app.query_params["method"] in ("knn", ["knn"])
    app.switch_page("pages/neighbors.py").run()
    assert "like User 42" in page_text(app)
    assert "have a say in the list" in page_text(app)


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"user": "nobody"}, "There is no user “nobody”"),
        ({"n_learn": "-3"}, "n_learn=-3 is not a number from"),
        ({"least_support": "nan"}, "least_support=nan is not a number"),
        ({"method": "magic"}, "method=magic is not one of the choices"),
        ({"data": "upload", "file": "sales.csv"}, "needs that file. Upload “sales.csv”"),
        ({"edit": "9:1"}, "what-if edits"),
        ({"edit": "x:unknown"}, "what-if edits"),
        ({"visitor": 1, "pick": ["1", "unknown"]}, "1 of the link’s picks"),
    ],
)
def test_a_bad_link_gets_a_message_and_a_working_page(open_app, link, message):
    app = open_app(**link)
    assert message in page_text(app)
    assert len(texts_in(app, "article")) == 10


def test_a_method_with_nothing_for_a_page_offers_the_default(open_app):
    app = open_app("neighbors", method="popular")
    app.main.button[0].click().run()
    assert app.selectbox(key="link_method").value == registry.DEFAULT
