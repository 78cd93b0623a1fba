import gc
import time
import weakref

import pytest
from app_text import page_text, texts_in

import rulerec as rr
from rulerec.export.model_file import model_bytes

BASKETS = [["tea", "jam", "scones"], ["tea", "jam"], ["beer", "nuts", "crisps"], ["beer", "nuts"]] * 10
ORDERS = "customer,order_id,product\n" + "".join(
    f"c{number % 20},o{number},{item}\n" for number, basket in enumerate(BASKETS) for item in basket
)
TITLES = "product,title\ntea,<b>Earl</b> *Grey*\njam,Jam\n"


def drop(app, name, content, uploader=0):
    content = content.encode() if isinstance(content, str) else content
    app.file_uploader[uploader].set_value((name, content, "application/octet-stream")).run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def upload(app, name, content, uploader=0):
    """Drop a file, and accept its reading if that is asked for."""
    drop(app, name, content, uploader)
    if any(button.label == "Use this data" and not button.disabled for button in app.button):
        click(app, "Use this data")
    return app


def box(app, label):
    return next(box for box in app.selectbox if box.label == label)


def choose(app, label, start):
    chosen = box(app, label)
    chosen.set_value(next(n for n, text in enumerate(chosen.options) if text.startswith(start))).run()
    assert not app.exception, app.exception[0].stack_trace


def roles(app):
    return [box.options[box.value] for box in app.selectbox if box.label.startswith("Role of")]


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception, app.exception[0].stack_trace


def figures(app):
    return dict(zip(texts_in(app, "dt"), texts_in(app, "dd"), strict=True))


def finish(app, job):
    app.session_state[f"job_{job}"].future.result(60)
    return app.run()


@pytest.fixture
def page(open_app):
    return open_app("data", data="toy")


def test_the_sample_is_described(page):
    ratings = rr.load_sample("toy")
    assert (figures(page)["Users"], figures(page)["Likes"]) == ("6", str(ratings.likes.nnz))
    assert "1 is a like and 0 is a dislike." in page_text(page)


def test_an_upload_becomes_the_data_and_is_accounted_for(page):
    upload(page, "orders.csv", (ORDERS + ",o99,tea\n").replace("\n", ",note\n"))
    assert [figures(page)[label] for label in ("Customers", "Products", "Orders")] == ["20", "6", "41"]
    page.session_state["account_open"] = True
    lines, columns = (table.value for table in page.run().dataframe)
    assert lines.set_index("Outcome").loc["Dropped"].tolist() == ["1 row", "no user", "102"]
    assert columns["Used for"].tolist() == ["users", "orders", "items", "not used"]
    assert page.query_params["file"] in ("orders.csv", ["orders.csv"])


def test_titles_leave_the_user_and_the_settings(page):
    upload(page, "orders.csv", ORDERS).query_params.update(user="c7", method="nrr", n="4")
    upload(page.run(), "titles.csv", TITLES, 1)
    assert [page.query_params[key] for key in ("user", "method", "n")] in (
        ["c7", "nrr", "4"],
        [["c7"], ["nrr"], ["4"]],
    )


def test_an_orders_table_names_the_customers(page):
    upload(page, "lines.csv", "order_id,product\n1,tea\n1,jam\n2,tea\n3,jam\n")
    assert figures(page)["Baskets"] == "3"
    upload(page, "orders.csv", "order_id,customer\n1,ann\n2,bo\n3,bo\n", 2)
    assert figures(page)["Customers"] == "2"


def test_postage_is_named(page):
    upload(page, "orders.csv", ORDERS + "c1,o1,POSTAGE\n")
    assert "never recommended, but counted in the totals: POSTAGE." in page_text(page)
    assert figures(page)["Products"] == "7"


@pytest.mark.parametrize("titles_first", [False, True])
def test_titles_may_come_before_or_after(page, titles_first):
    steps = [("orders.csv", ORDERS, 0), ("titles.csv", TITLES, 1)]
    for step in steps[:: -1 if titles_first else 1]:
        upload(page, *step)
    assert page.session_state["upload"].ratings.label("tea") == "<b>Earl</b> *Grey*"
    assert page.session_state["upload"].code == "rr.read_ratings('orders.csv', items='titles.csv')"
    upload(page, "other.csv", ORDERS)
    assert page.session_state["upload"].ratings.label("tea") == "tea"


def test_the_encoding_is_asked_with_the_line_that_it_changes(page):
    drop(page, "orders.csv", ORDERS.replace("tea", "thé").encode("cp1252"))
    assert "Which encoding" in page_text(page)
    assert "thé" in box(page, "Answer 1").options[0]
    assert "upload" not in page.session_state
    click(page, "Use this data")
    assert page.session_state["upload"].ratings.has_item("thé")


SALES = """Client,Article,Qty,Price,Paid,Day
ann,tea,2,3,5,2024-01-05
ann,jam,1,4,4,2024-01-09
bo,tea,1,3,3,2024-02-01
"""
EVENTS = "user_id,product_id,event_type\n1,a,view\n1,b,purchase\n2,a,purchase\n3,c,view\n"


def test_a_reading_is_shown_with_its_totals_and_follows_a_changed_role(page):
    drop(page, "january.csv", SALES)
    choose(page, "Role of column 5", "Not used")
    assert roles(page) == [
        "Customer or user",
        "Product or item",
        "Quantity or count",
        "Price of one",
        "Not used",
        "Date",
    ]
    totals = {"Customers": "2", "Products": "2", "Orders": "3", "Period": "2024-01-05 to 2024-02-01"}
    assert figures(page) == totals | {"Net sales": "13.00"}
    choose(page, "Role of column 5", "Total of the line")
    next(box for box in page.text_input if box.label == "Currency").set_value("€").run()
    assert "upload" not in page.session_state
    click(page, "Use this data")
    assert figures(page) == totals | {"Net sales": "€12.00"}


def test_the_next_export_with_that_header_gets_the_same_reading(page):
    drop(page, "january.csv", SALES)
    choose(page, "Role of column 5", "Not used")
    choose(page, "Role of column 6", "Not used")
    click(page, "Use this data")
    drop(page, "february.csv", SALES + "cy,jam,1,4,1,2024-02-09\n")
    assert "as your last file with these columns was" in page_text(page)
    assert figures(page)["Net sales"] == "17.00" and "Period" not in figures(page)
    click(page, "Start over")
    assert roles(page)[-1] == "Date"


def test_a_doubt_is_marked_on_its_column_and_its_answer_can_be_changed(page):
    drop(page, "events.csv", EVENTS)
    assert "? event_type" in texts_in(page, "b")
    for answer, users in (1, "3"), (0, "2"):
        box(page, "Answer 1").set_value(answer).run()
        assert next(iter(figures(page).values())) == users
    click(page, "Cancel")
    assert figures(page)["Users"] == "6"


def test_the_order_can_be_made_the_user(page):
    upload(page, "orders.csv", ORDERS)
    click(page, "Change the reading")
    choose(page, "Role of column 1", "Not used")
    click(page, "Use this data")
    assert figures(page)["Baskets"] == "40"


@pytest.mark.parametrize(
    ("name", "content", "uploader", "message"),
    [
        ("scan.pdf", "%PDF-1.7", 0, "is not a table"),
        ("cut.rulerec", "PK\x03\x04", 0, "damaged or is not a rulerec model"),
        ("titles.csv", "product,title\nx,X\n", 1, "belong together"),
    ],
)
def test_a_failed_import_leaves_the_data(page, name, content, uploader, message):
    before = upload(page, "orders.csv", ORDERS).session_state["upload"]
    upload(page, name, content, uploader)
    assert message in page_text(page)
    assert "Your data is still orders.csv" in page_text(page)
    assert page.session_state["upload"] is before


def test_data_that_cannot_recommend_says_why(page):
    upload(page, "single.csv", "user,item\n" + "".join(f"u{row},i{row % 3}\n" for row in range(9)))
    click(page, "Suggest settings")
    finish(page, "suggestion")
    assert "nobody likes more than one item" in page_text(page)


def test_a_saved_model_brings_its_method_and_rules(page):
    rules = rr.BusinessRules([rr.BusinessRule("Recalled", "block", ["Item8"])])
    model = rr.GlobalRules(rr.ItemSupports({"Item6": 0.1}, 0.4), business_rules=rules).fit(
        rr.load_sample("toy")
    )
    upload(page, "toy.rulerec", model_bytes(model))
    click(page, "Recommend for everyone")
    lists = finish(page, "all_lists").session_state["job_all_lists"].future.result()
    assert "Item8" not in set(lists["item_id"]) and len(lists)
    assert "does not hold who is in view" in page_text(page)


def test_a_sample_gets_a_suggestion_on_request(page):
    click(page, "Suggest settings")
    assert "It now has" in page_text(finish(page, "suggestion"))
    click(page, "Use the suggested settings")
    assert "now has the suggested settings" in page_text(page)


def test_a_link_waits_for_its_file(open_app):
    page = open_app("data", data="upload", file="orders.csv", user="c7")
    assert "needs that file" in page_text(page)
    assert upload(page, "orders.csv", ORDERS).query_params["user"] in ("c7", ["c7"])


def test_removing_an_upload_frees_it(page):
    ratings = weakref.ref(upload(page, "orders.csv", ORDERS).session_state["upload"].ratings)
    click(page, "Recommend for everyone")
    finish(page, "all_lists")
    click(page, "Remove")
    assert figures(page)["Viewers"] == "671"
    for _ in range(100):  # the job's thread lets go a moment after its result is in
        gc.collect()
        if ratings() is None:
            break
        time.sleep(0.05)
    assert ratings() is None
