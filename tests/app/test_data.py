import gc
import time
import weakref

import pytest
from app_text import page_text

import rulerec as rr
from rulerec.export.model_file import model_bytes

BASKETS = [["tea", "jam", "scones"], ["tea", "jam"], ["beer", "nuts", "crisps"], ["beer", "nuts"]] * 10
ORDERS = "customer,order_id,product\n" + "".join(
    f"c{number % 20},o{number},{item}\n" for number, basket in enumerate(BASKETS) for item in basket
)
TITLES = "product,title\ntea,<b>Earl</b> *Grey*\njam,Jam\n"


def upload(app, name, content, uploader=0):
    content = content.encode() if isinstance(content, str) else content
    app.file_uploader[uploader].set_value((name, content, "application/octet-stream")).run()
    assert not app.exception, app.exception[0].stack_trace
    return app


def click(app, label):
    next(button for button in app.button if button.label == label).click().run()
    assert not app.exception, app.exception[0].stack_trace


def figures(app):
    return {metric.label: metric.value for metric in app.metric}


def finish(app, job):
    app.session_state[f"job_{job}"].future.result(60)
    return app.run()


@pytest.fixture
def page(open_app):
    return open_app("data", data="toy")


def test_the_sample_is_described(page):
    ratings = rr.load_sample("toy")
    assert (figures(page)["Users"], figures(page)["Likes"]) == ("6", str(ratings.likes.nnz))
    assert figures(page)["Density"] == f"{100 * ratings.density:.3g}%"
    assert "1 is a like and 0 is a dislike." in page_text(page)


def test_an_upload_becomes_the_data_and_is_accounted_for(page):
    upload(page, "orders.csv", (ORDERS + ",o99,tea\n").replace("\n", ",note\n"))
    assert [figures(page)[label] for label in ("Customers", "Products", "Orders")] == ["20", "6", "41"]
    lines, columns = (table.value for table in page.dataframe)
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


def test_one_click_leaves_out_postage(page):
    upload(page, "orders.csv", ORDERS + "c1,o1,POSTAGE\n")
    assert "Probably not products, yet they can be recommended: POSTAGE." in page_text(page)
    click(page, "Leave them out")
    assert figures(page)["Products"] == "6"
    click(page, "Put them back")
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


def test_the_encoding_is_asked_with_a_preview(page):
    upload(page, "orders.csv", ORDERS.replace("tea", "thé").encode("cp1252"))
    assert "Which encoding" in page_text(page)
    assert "c0,o0,thé" in page.dataframe[0].value.to_numpy()
    assert "upload" not in page.session_state
    click(page, "Choose")
    assert page.session_state["upload"].ratings.has_item("thé")


def test_an_answer_can_be_taken_back(page):
    upload(
        page, "bare.csv", "".join(f"{100 + row // 3},{200 + row % 7},{1 + row % 5}\n" for row in range(60))
    )
    first = page_text(page)
    assert "20 users, 7 items" in first and "60 ratings from 1 to 5" in first
    for _ in range(5):
        if "upload" not in page.session_state:
            click(page, "Choose")
    assert (figures(page)["Users"], figures(page)["Ratings"]) == ("20", "60")
    click(page, "Forget my answers")
    assert "more than one way" in page_text(page)
    click(page, "Cancel")
    assert figures(page)["Users"] == "20"


def test_the_order_can_be_made_the_user(page):
    upload(page, "orders.csv", ORDERS)
    next(box for box in page.selectbox if box.label == "Column of users or orders").set_value("order_id")
    click(page, "Read again")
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
    assert f"{len(lists)} rows." in page_text(page)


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
