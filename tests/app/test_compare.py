from html import unescape

import pandas as pd
import pytest
from app_lists import lists_on

import rulerec as rr
from rulerec.ui.app.datasets import Dataset


def markup(app):
    return "\n".join(element.proto.body for element in app.main.get("html"))


def test_it_shows_each_methods_list_and_reasons(open_app):
    shop = rr.load_sample("shop")
    user, models = shop.user_ids[7], [rr.UserKNN().fit(shop), rr.Popular().fit(shop)]
    lists = [model.recommend(user) for model in models]
    item = lists[0]["item_id"][~lists[0]["item_id"].isin(lists[1]["item_id"])].iloc[0]
    app = open_app("compare", data="shop", user=user, compare=["knn", "popular"], item=item)

    assert lists_on(app) == [listed["title"].tolist() for listed in lists]
    assert markup(app).count(">on both<") == 2 * lists[0]["item_id"].isin(lists[1]["item_id"]).sum()
    assert models[0].explain(user, item).reason in unescape(markup(app))
    assert models[1].why_not(user, item).reason in unescape(markup(app))


def test_the_picker_changes_the_methods(open_app):
    app = open_app("compare", data="shop")
    assert len(lists_on(app)) == 3
    app.multiselect(key="link_compare").set_value(["global", "nrr"]).run()
    assert len(lists_on(app)) == 2
    app.multiselect(key="link_compare").set_value([]).run()
    assert "at least two" in markup(app) and not app.exception


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ({"compare": ["nrr", "nonsense", "knn"]}, "unknown or too many"),
        ({"compare": ["nrr", "global", "knn", "popular"]}, "unknown or too many"),
        ({"visitor": 1}, "Only Most popular has anything of its own"),
        ({"visitor": 1, "compare": ["nrr", "knn"]}, "None of these methods"),
        ({"item": "Item1"}, "Not on its list"),
    ],
)
def test_odd_links_get_words(open_app, link, expected):
    assert expected in markup(open_app("compare", data="toy", **link))


def test_titles_stay_text(open_app):
    toy = rr.load_sample("toy").to_frame().drop(columns="liked")
    items = pd.DataFrame({"item_id": toy["item_id"].unique(), "title": "<img src=x>"})
    upload = Dataset("upload", "mine.csv", rr.Ratings.from_frame(toy, items), "None")
    page = markup(open_app("compare", state={"upload": upload}, data="upload"))
    assert "&lt;img" in page and "<img" not in page


def test_the_code_gives_the_same_lists(open_app):
    app, names = open_app("compare", state={"code_open": True}, data="shop", n_learn=12), {}
    exec(app.code[0].value, names)
    assert [rows["title"].tolist() for _, rows in names["result"].groupby("model", sort=False)] == lists_on(
        app
    )


def test_a_method_with_nothing_of_its_own_shows_the_list_that_the_person_sees(open_app, fitted):
    model = fitted("nrr", "shop")
    shown = rr.offer(model, model.ratings.profile())
    app = open_app("compare", data="shop", visitor=1, compare=["nrr", "popular"])
    assert not shown.personal
    assert lists_on(app)[0] == shown.items["title"].tolist()
    assert markup(app).count(">popular<") == 10 and ">on both<" not in markup(app)


def test_a_promoted_item_is_no_agreement(open_app):
    toy, rules = rr.load_sample("toy"), rr.BusinessRules([rr.BusinessRule("Ours", "suggest", ["Item7"])])
    upload = Dataset("upload", "mine.csv", toy, "None", business_rules=rules)
    link = {"data": "upload", "user": "User1", "compare": ["nrr", "popular"], "n": 1}
    app = open_app("compare", state={"upload": upload}, **link)
    assert lists_on(app) == [["Item7"], ["Item7"]]
    assert markup(app).count(">your rule<") == 2 and ">on both<" not in markup(app)
