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
        ("Total", "2.50", "-$2.50"),
        ("Price", "-0.00", "(2.50)"),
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
