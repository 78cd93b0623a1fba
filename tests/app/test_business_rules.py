import hashlib
import time

import pandas as pd
import pytest
from app_lists import lists_on
from app_text import _is_clickable, _send, enter, page_text

import rulerec as rr
from rulerec.ui.app.datasets import Dataset

FILE = b"rules:\n- {name: <b>No</b> *six*, action: block, items: [Item6]}\n"


@pytest.fixture
def app(open_app):
    return open_app("business_rules", data="toy", user="User1", method="nrr")


def named(elements, label):
    return next(element for element in elements if element.label == label)


def click(app, label):
    named(app.button, label).click().run()
    assert not app.exception


def pick(app, title):
    serial = app.segmented_control[0].key.rpartition("_")[2]
    enter(app, f"rule_items_{serial}", title)


def load(app, content):
    app.file_uploader(key="rules_file").set_value(("rules.yaml", content, "text/yaml")).run()
    assert not app.exception


def listed(app):
    return lists_on(app)[0]


def test_add_edit_and_remove_a_rule(app):
    assert listed(app) == ["Item6", "Item8"]
    pick(app, "Item7")
    click(app, "Apply")
    assert listed(app) == ["Item7", "Item6", "Item8"]
    assert "Rule 1 Suggest Item7 first." in page_text(app)

    click(app, "Edit")
    named(app.number_input, "At this rank or better").set_value(2)
    named(app.text_input, "Name").set_value("Ours")
    click(app, "Apply")
    assert listed(app) == ["Item6", "Item7", "Item8"]
    assert "“Ours” puts Item7 at rank 2." in page_text(app)
    assert "business rule “Ours”" in page_text(app.switch_page("pages/recommendations.py").run())

    click(app.switch_page("pages/business_rules.py").run(), "Remove")
    assert listed(app) == ["Item6", "Item8"]


def test_a_picked_item_can_be_dropped(app):
    pick(app, "Item7")
    pick(app, "Item8")
    _send(app, next(filter(_is_clickable, app)), "clicked", {"drop": "Item8"})
    click(app, "Apply")
    assert "Suggest Item7 first." in page_text(app)


def test_a_rule_by_attribute(open_app):
    app = open_app("business_rules", data="shop")
    app.segmented_control[0].set_value("only").run()
    named(app.selectbox, "Which items").set_value(1).run()
    named(app.multiselect, "With any of these values").set_value(["Staples"]).run()
    click(app, "Apply")
    items = rr.load_sample("shop").items
    assert set() < set(listed(app)) <= set(items.loc[items["category"] == "Staples", "title"])


def test_a_file_is_loaded_as_text_and_can_be_undone(app, open_app):
    load(app, FILE)
    assert listed(app) == ["Item8"]
    assert "<b>No</b> *six*" in page_text(app)
    assert listed(open_app("business_rules", data="toy", user="User1", method="nrr")) == ["Item6", "Item8"]
    load(app, FILE.replace(b"Item6", b"Item8"))
    assert listed(app) == ["Item6"]
    click(app, "Undo load")
    assert listed(app) == ["Item8"]


def test_unknown_items_and_conflicts_are_named_and_change_nothing(app):
    load(app, FILE)
    load(app, FILE.replace(b"Item6", b"Item66"))
    assert "no item 'Item66'" in page_text(app)
    click(app, "Add a rule")
    pick(app, "Item6")
    click(app, "Apply")
    assert "Two business rules conflict" in page_text(app)
    assert listed(app) == ["Item8"]


def test_a_file_that_names_a_product_which_has_gone_is_loaded_and_marked(app):
    load(app, rr.BusinessRules([rr.BusinessRule("Recalled", "block", ["Item6", "Gone"])]).to_yaml().encode())
    assert listed(app) == ["Item8"]
    assert "This data has no “Gone”. The rest of the rule applies." in page_text(app)


def test_users_touched_are_counted_in_the_background(app):
    load(app, FILE)
    click(app, "Count the lists that change")
    for _ in range(100):
        if app.run().dataframe:
            break
        time.sleep(0.1)
    model = rr.NRR(n_learn=3, n_predict=3).fit(rr.load_sample("toy")).with_fallback()
    expected = (model.recommend_all()["item_id"] == "Item6").sum()
    assert app.dataframe[0].value["Lists changed"].tolist() == [expected]
    assert f"lists of {expected} of 6 users" in page_text(app)


@pytest.mark.parametrize(
    ("action", "label", "message"),
    [("boost", "Factor", "factor must be from 0.01"), ("suggest", "At this rank or better", "rank must be")],
)
def test_a_typed_zero_is_refused_and_not_replaced(app, action, label, message):
    app.segmented_control[0].set_value(action).run()
    pick(app, "Item8")
    box = named(app.number_input, label)
    assert not box.proto.has_min  # or the browser would keep the value before, and send that
    box.set_value(0)
    click(app, "Apply")
    assert message in page_text(app) and "Shown with" not in page_text(app)


def test_a_suggestion_without_effect_says_why(app):
    pick(app, "Item1")
    click(app, "Apply")
    assert "“Rule 1” has no effect on this list: Item1 is not new to this user." in page_text(app)


def test_a_kept_rule_that_the_data_has_outgrown_is_named_and_the_others_hold(app):
    kept = FILE.decode() + "- {name: Old, action: block, items: [Gone]}\n"
    app.session_state["browser_storage"].texts["rules:toy"] = kept
    assert listed(app.run()) == ["Item8"]
    assert "This data has no “Gone”. The rule is kept" in page_text(app)
    pick(app, "Item7")
    click(app, "Apply")
    assert "Gone" in app.session_state["browser_storage"].texts["rules:toy"]


def export(title, items, rules=None):
    """An upload in which a visitor is shown these items, in this order."""
    lines = [(user, item) for place, item in enumerate(items) for user in range(len(items) - place)]
    ratings = rr.Ratings.from_frame(pd.DataFrame(lines, columns=["user_id", "item_id"]))
    return Dataset("upload", title, ratings, "", business_rules=rules)


def blocking(*items):
    return rr.BusinessRules([rr.BusinessRule(f"No {items[0]}", "block", items)])


@pytest.fixture
def upload(open_app):
    """upload(dataset) opens the page on it, in the one browser of this test."""
    app = open_app("business_rules", data="toy")

    def open_on(dataset):
        state = {"upload": dataset, "browser_storage": app.session_state["browser_storage"]}
        return open_app("business_rules", state=state, data="upload", visitor=1, method="popular")

    open_on.kept = app.session_state["browser_storage"].texts
    return open_on


def test_the_next_export_gets_the_rules_and_other_data_does_not(upload):
    load(upload(export("may.csv", "abcde")), blocking("a", "b").to_yaml().encode())

    june = upload(export("june.csv", "acdef"))
    assert listed(june) == list("cdef")
    assert "come from may.csv" in page_text(june)
    assert "This data has no “b”. The rest of the rule applies." in page_text(june)
    assert listed(upload(export("may.csv", "avwxy"))) == list("avwxy")

    click(june, "Remove")
    assert listed(june) == list("acdef")
    assert listed(upload(export("july.csv", "acdeg"))) == list("acdeg")
    assert listed(upload(export("may.csv", "abcde"))) == list("cde")


@pytest.mark.parametrize(("items", "shown"), [("abc", "bc"), ("abcd", "bcd"), ("xyz", "xyz")])
def test_rules_that_an_earlier_version_kept_are_found(upload, items, shown):
    # The name under which the second release kept rules for shop.csv with the items a, b and c.
    name = "rules:" + hashlib.sha256(b"['shop.csv', 'a', 'b', 'c']").hexdigest()
    upload.kept[name] = "rules:\n- name: Rule 1\n  action: block\n  items: [a]\n"
    assert listed(upload(export("shop.csv", items))) == list(shown)


def test_a_newer_saved_model_has_its_own_rules_and_the_browsers_are_on_offer(upload):
    load(upload(export("shop.rulerec", "abcd", blocking("a"))), blocking("b").to_yaml().encode())
    assert listed(upload(export("shop.rulerec", "abcd", blocking("a")))) == list("acd")

    newer = upload(export("shop.rulerec", "abcd", blocking("c")))
    assert listed(newer) == list("abd")
    click(newer, "Use those instead")
    assert listed(newer) == list("acd")
