"""Cancelled orders and returns are no purchases."""

import pytest
from data.uploads import cells, question, read

BOUGHT = {("ann", "Tea"): 1, ("ann", "Jam"): 1, ("bo", "Jam"): 1}
ALL = BOUGHT | {("bo", "Tea"): 1}


def orders(column, sold, unsold):
    rows = [f"1,ann,Tea,1,{sold}", f"1,ann,Jam,3,{sold}", f"2,bo,Jam,1,{sold}", f"3,bo,Tea,2,{unsold}"]
    return "\n".join([f"Order,Customer,Product,Qty,{column}", *rows, ""])


@pytest.mark.parametrize(
    ("column", "sold", "unsold"),
    [
        ("Status", "Completed", "CANCELLED"),
        ("Order Status", "wc-completed", "wc-failed"),
        ("Financial Status", "partially_refunded", "refunded"),
        ("order-status", "Shipped", "Canceled by buyer"),
        ("Cancelled at", "", "2024-01-02 10:00"),
        ("cancelled_on", "0000-00-00", "01.02.2024"),
        ("Status", "Refund failed", "Storniert"),
        ("Return Status", "Not Returned", "Returned to seller"),
        ("Return Status", "Rejected", "Refunded"),
        ("Cancellation Date", "", '"Jan 2, 2024"'),
        ("Returned", "No", "Yes"),
        ("is_cancelled", "0", "1"),
        ("event_type", "purchase", "remove_from_cart"),
    ],
)
def test_a_line_that_was_not_sold_is_dropped_and_listed(column, sold, unsold):
    content = orders(column, sold, unsold)
    for options in ({}, {"ignore": "Qty"}):
        ratings = read(content, **options)
        assert cells(ratings) == BOUGHT
        [(reason, lines)] = ratings.summary.dropped.items()
        assert column in reason and lines.tolist() == [5]
    assert cells(read(content, ignore=column)) == ALL


@pytest.mark.parametrize(
    ("column", "sold", "back"), [("Total", "2.50", "-$2.50"), ("Price", "-0.00", "(2.50)")]
)
def test_an_amount_below_zero_is_a_return(column, sold, back):
    for options in ({}, {"ignore": "Qty"}):
        ratings = read(orders(column, sold, back), **options)
        assert (cells(ratings), ratings.rows.quantities[-1] < 0) == (BOUGHT, True)


@pytest.mark.parametrize(
    ("column", "sold", "other"),
    [("Customer Status", "Active", "Cancelled"), ("Type", "Single", "Return"), ("Status", "Paid", "Pending")],
)
def test_other_columns_and_words_drop_nothing(column, sold, other):
    assert cells(read(orders(column, sold, other))) == ALL


def test_part_of_a_line_sent_back_leaves_a_purchase():
    assert cells(read(orders("Returned", 0, 2).replace("Jam,3,0", "Jam,3,1"))) == BOUGHT


def test_a_rating_of_a_returned_item_stands():
    assert read(orders("Status", "Paid", "Returned").replace("Qty", "Stars")).n_ratings == 4


def test_a_cancelled_count_does_not_add_up():
    content = orders("Status", "Paid", "Cancelled") + "4,bo,Tea,1,Paid\n"
    assert cells(read(content, like_threshold=3)) == {("ann", "Jam"): 1}


def test_a_status_on_the_first_line_holds_for_the_order():
    header = "Name,Email,Financial Status,Lineitem name,Cancelled at\n"
    sold = "#1,ann,paid,Tea,\n#1,ann,,Jam,\n#2,bo,paid,Jam,\n"
    for first in ("refunded,Tea,", "paid,Tea,2024-01-01"):
        assert cells(read(f"{header}{sold}#3,bo,{first}\n#3,bo,,Rice,\n")) == BOUGHT


def test_a_status_for_each_line_stays_with_its_line():
    content = "Order,Customer,Product,Status\n1,ann,Rice,Returned\n1,ann,Tea,\n2,ann,Jam,\n3,bo,Jam,\n"
    assert cells(read(content)) == BOUGHT


def test_loans_that_are_mostly_returned_are_asked_about():
    content = orders("Returned", "yes", "no")
    assert cells(read(content, **question(content).choices[0].options)) == ALL


@pytest.mark.parametrize("back", ["9,bo,Tea,-2,Sale", "9,bo,Tea,2,Return", "C9000,bo,Tea,2,Sale"])
def test_a_full_return_undoes_the_purchase(back):
    ratings = read(orders("Type", "Sale", "Sale") + back)
    assert cells(ratings) == BOUGHT
    assert ratings.summary.dropped["returned in full"].tolist() == [5]


def test_a_cancelled_invoice_without_counts_is_dropped():
    assert read("InvoiceNo,StockCode,CustomerID\n5001,A,1\n5002,A,2\nC5003,D,1\n").n_items == 1


@pytest.mark.parametrize(
    ("column", "sold", "other"),
    [("Status", "Paid", "Unpaid"), ("Status", "Delivered", "Order abandoned"), ("Paid", "yes", "no")],
)
def test_a_status_that_is_not_known_is_asked_about(column, sold, other):
    content = orders(column, sold, other)
    assert [cells(read(content, **choice.options)) for choice in question(content).choices] == [BOUGHT, ALL]


def test_a_state_may_be_a_place():
    assert cells(read(orders("State", "New York", "Ohio"))) == ALL


def test_a_dislike_is_no_like_and_the_asker_decides_on_a_skip():
    content = "user,item,action\n1,a,like\n1,b,dislike\n1,c,skip\n"
    readings = [list(cells(read(content, **choice.options)).values()) for choice in question(content).choices]
    assert readings == [[1, 0], [1, 0, 0], [1, 0, 1]]


def test_stars_under_an_unknown_name_are_asked_about():
    content = orders("Verdict", 5, 1)
    stars, none = (read(content, **choice.options) for choice in question(content).choices)
    assert (stars.scale, cells(none), "quantity" in none.rows.numbers) == ((1, 5), ALL, True)


@pytest.mark.parametrize(("guest", "size"), [("Guest", 2), ("Laufkunde", 24)])
def test_one_id_for_all_guests_is_asked_about(guest, size):
    content = "customer,item\nann,a\nbo,b\n" + "".join(f"{guest},i{n}\n" for n in range(size))
    assert [read(content, **choice.options).n_users for choice in question(content).choices] == [2, 3]


def test_guests_orders_stay_orders():
    content = "Name,Email,Lineitem name\n#1,,Tea\n#1,,Jam\n#2,ann@shop.org,Tea\n#3,,Rice\n"
    baskets, customers = (read(content, **choice.options) for choice in question(content).choices)
    assert (baskets.who, customers.n_users) == ("baskets", 1)
    assert cells(baskets) == cells(customers.by_order()) and baskets.n_ratings == 4


def test_merged_cells_are_filled_down():
    ratings = read(
        "Order,Customer,Date,Product\n1,ann,1970-01-02,Tea\n,,,Jam\n2,bo,1970-01-03,Jam\n", fill_down=True
    )
    assert (cells(ratings), ratings.timestamps.tolist()) == (BOUGHT, [86400, 86400, 172800])


@pytest.mark.parametrize(
    ("column", "one", "two", "spend", "currency"),
    [
        ("Unit Price", "2.5", "4", [4 * 3, 2.5 * 2], None),
        ("Price", '"$1,200"', "$4", [12, 2400], "$"),
        ("Price", '"1.200,50 €"', "4 €", [12, 2401], "€"),
        ("Sales", "5", "12", [12, 5], None),
        ("Total", "17", "17", None, None),  # that of the order, on each of its lines
        ("Price", "$2", "£4", None, None),
    ],
)
def test_what_was_paid(column, one, two, spend, currency):
    ratings = read(f"Order,Customer,Product,Qty,{column}\n1,ann,Tea,2,{one}\n1,ann,Jam,3,{two}\n")
    assert (ratings.spend.tolist() if ratings.has_prices else None, ratings.currency) == (spend, currency)


def test_a_point_in_a_count_is_asked_about():
    content = "user;item;plays\nann;a;1.200\nann;b;35\n"
    readings = [
        read(content, **choice.options).rows.quantities.tolist() for choice in question(content).choices
    ]
    assert readings == [[1200, 35], [1.2, 35]]
    assert read("user,item,qty\nann,a,2.000\nann,b,1.000\n").rows.quantities.tolist() == [2, 1]


def test_a_number_that_customers_share_is_no_order():
    ratings = read("customer,order number,item\nann,1,a\nann,2,b\nbo,1,a\nbo,2,c\n")
    assert "Not used: 'order number'" in str(ratings.summary)


def test_postage_is_named_and_can_be_left_out():
    content = (
        "Customer,SKU,Description\n1,P,POSTAGE\n1,S,Postage stamp album\n2,P,POSTAGE\n2,F,Bank Charges\n"
    )
    assert read(content).summary.not_products == ["POSTAGE", "Bank Charges"]
    ratings = read(content, products_only=True)
    assert (list(ratings.item_ids), ratings.summary.dropped["not a product"].tolist()) == (["S"], [2, 4, 5])


def test_every_column_is_accounted_for():
    uses = dict(read(orders("Note", "a", "b")).summary.uses)
    assert uses == {"Order": "orders", "Customer": "users", "Product": "items", "Qty": "counts", "Note": ""}


@pytest.mark.parametrize("column", ["item_price", "Sales"])
@pytest.mark.parametrize("amounts", [(2, 4, 6, 5), (2, 2, 2, 5)])
def test_the_counts_tell_a_unit_price_from_a_total_whatever_its_name(column, amounts):
    rows = "1,ann,Tea,1,{}\n2,bo,Tea,2,{}\n3,cy,Tea,3,{}\n3,cy,Jam,1,{}\n".format(*amounts)
    assert read(f"Order,Customer,Product,Qty,{column}\n{rows}").spend.tolist() == [2, 4, 5, 6]


def test_a_discount_on_several_leaves_a_unit_price():
    rows = "1,ann,Tea,1,2\n2,bo,Tea,2,1.8\n3,cy,Tea,10,1.5\n"
    assert read(f"Order,Customer,Product,Qty,Price\n{rows}").spend.tolist() == pytest.approx([2, 3.6, 15])


@pytest.mark.parametrize(
    ("empty", "filled", "value", "use"),
    [
        ("Receipt Number", "Order", "7", "orders"),
        ("Timestamp", "Date", "2024-01-31", "times"),
        ("Unit Price", "Price", "2.5", "prices"),
        ("Rating", "Stars", "4", "ratings"),
    ],
)
def test_an_empty_column_yields_to_a_filled_one(empty, filled, value, use):
    ratings = read(f"Customer,Product,{empty},{filled}\nann,Tea,,{value}\nann,Jam,,{value}\n")
    assert dict(ratings.summary.uses)[filled] == use


def test_shopifys_name_is_the_order_even_beside_receipts():
    rows = "#1,a@x.org,Tea,r1\n#2,a@x.org,Jam,\n#3,,Tea,\n#3,,Jam,\n#4,,Tea,\n"
    content = f"Name,Email,Lineitem name,Receipt Number\n{rows}"
    for options in ({}, {"order": "Name"}):
        choices = question(content, **options).choices
        readings = [read(content, **options | choice.options) for choice in choices]
        assert [ratings.by_order().n_users for ratings in readings] == [4, 4]


def test_sessions_make_no_customers():
    assert read("user_id,track_id,session_id\nann,a,1\nann,b,1\nbo,a,2\n").who == "users"


def test_prices_that_cannot_be_read_are_counted():
    ratings = read("Customer,Product,Price\nann,Tea,2\nann,Jam,ask us\nbo,Jam,\n")
    assert ratings.spend.sum() == 2
    assert "adds no money (2, first on line 3)" in str(ratings.summary)


def test_a_view_is_a_like_but_no_sale():
    content = "customer_id,product_id,event_type,price\n1,a,view,30\n1,b,cart,20\n2,a,{},30\n"
    mixed = read(content.format("purchase"), drop=[])
    assert (mixed.n_ratings, mixed.spend.sum(), mixed.who) == (3, 30, "users")
    assert not read(content.format("view")).has_prices


def test_a_total_stays_one_when_it_is_named_as_the_price():
    assert read("Customer,Product,Qty,Item Total\nann,Tea,2,5\n", price="Item Total").spend.tolist() == [5]


@pytest.mark.parametrize("column", ["product_uom_qty", "Stück"])
def test_numbers_under_an_unknown_name_can_be_taken_as_counts(column):
    content = f"Customer,Product,{column},Price\nann,Tea,2,1\nann,Jam,3,1\nbo,Tea,1,1\n"
    [options] = [choice.options for choice in question(content).choices if choice.label.startswith("Counts")]
    ratings = read(content, **options)
    assert (ratings.kind, ratings.spend.sum()) == ("likes", 6)


def test_dashes_in_a_report_are_no_title():
    content = "Buyer,Item ID,Item title\nann,1,--\nann,1,--\nbo,1,Tea\nbo,2,Jam\nbo,--,--\n"
    assert read(content).titles.tolist() == ["Tea", "Jam"]


def test_a_cancelled_order_keeps_its_rating_and_brings_no_money():
    content = (
        "Customer,SKU,Rating,Order Status,Unit Price,Quantity\n1,a,2,Cancelled,10,7\n1,b,3,Completed,5,3\n"
    )
    for options, n_ratings in (({}, 2), ({"drop": "Cancelled"}, 1), ({"rating": "none"}, 1)):
        ratings = read(content, **options)
        assert (ratings.n_ratings, ratings.spend.sum()) == (n_ratings, 15)


def test_a_column_that_sounds_like_counts_is_asked_about_however_large():
    content = "order,customer,sku,price,qty_sent,fee\n1,ann,a,2,200,0\n2,bo,a,2,1,0\n"
    assert read(content, **question(content).choices[0].options).spend.sum() == 402


def test_an_event_log_with_amounts_on_its_purchases():
    rows = "1,login,,\n1,product_view,a,\n1,purchase,b,4.56789\n"
    ratings = read(f"UserID,EventType,ProductID,Amount\n{rows}", drop=[])
    assert (ratings.n_ratings, ratings.spend.sum()) == (2, 4.56789)


def test_a_mark_for_missing_blanks_a_date_too():
    ratings = read("user,item,date\nann,a,2024-01-31\nann,b,ERROR\n", missing="ERROR")
    assert (ratings.n_ratings, ratings.before("2025-01-01").n_ratings) == (2, 1)
