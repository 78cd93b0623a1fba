"""Random orders, saved as shop systems save them. The sales are worked out here, from the orders."""

import csv
import io
import random
from datetime import date, timedelta
from typing import NamedTuple

import pytest
from data.uploads import question, read

from rulerec import AmbiguousFileError


class Line(NamedTuple):
    order: int
    user: str
    day: date
    item: str
    count: int
    price: float
    off: float  # the discount on the line
    back: float  # what was refunded of it
    is_first: bool
    basket: float  # what the whole order cost

    @property
    def gross(self):
        return round(self.count * self.price, 2)


def lines():
    rng = random.Random(0)
    prices = {f"Tea {letter}": 2 * rng.randrange(100, 2000) / 100 for letter in "ABCDEFGH"}
    for order in range(1001, 1041):
        user, day = f"u{rng.randrange(12)}@shop.org", date(2024, 1, 1) + timedelta(3 * (order - 1000))
        basket = {item: rng.randint(1, 4) for item in rng.sample(list(prices), rng.randint(1, 4))}
        whole = round(sum(count * prices[item] for item, count in basket.items()), 2)
        for place, (item, count) in enumerate(basket.items()):
            off, back = rng.choice([0, 0, 0, 1.5]), rng.choice([0] * 8 + [0.5])
            yield Line(order, user, day, item, count, prices[item], off, back, place == 0, whole)


def once(line, value):
    return value if line.is_first else ""


def comma(value):
    return f"{value:.2f}".replace(".", ",")


def usual(line):
    return {"Order": line.order, "Customer": line.user, "Date": line.day, "SKU": line.item, "Qty": line.count}


def gross(line):
    return line.gross


def net(line):
    return line.gross - line.off


# For each system: the row that it writes for a line, what the line earned, and whether a question is in order.
SYSTEMS = {
    "Shopify": (
        lambda line: {
            "Name": f"#{line.order}",
            "Email": line.user,
            "Financial Status": once(line, "paid"),
            "Currency": once(line, "USD"),
            "Subtotal": once(line, line.basket),
            "Shipping": once(line, "4.90"),
            "Total": once(line, round(line.basket + 4.9, 2)),
            "Discount Code": "",
            "Discount Amount": once(line, "0.00"),
            "Created at": f"{line.day} 10:00:00 -0500",
            "Lineitem quantity": line.count,
            "Lineitem name": line.item,
            "Lineitem price": line.price,
            "Lineitem compare at price": line.price + 5,
            "Lineitem sku": "",
            "Refunded Amount": once(line, "0.00"),
            "Lineitem discount": f"{line.off:.2f}",
        },
        net,
        False,
    ),
    "WooCommerce": (
        lambda line: {
            "Order Number": line.order,
            "Order Status": "Completed",
            "Order Date": f"{line.day} 09:30",
            "Email (Billing)": line.user,
            "Cart Discount Amount": 0,
            "Order Subtotal Amount": line.basket,
            "Order Shipping Amount": 4.9,
            "Order Refund Amount": 0,
            "Order Total Amount": round(line.basket + 4.9, 2),
            "Item Name": line.item,
            "Quantity (- Refund)": line.count,
            "Item Cost": line.price,
        },
        gross,
        False,
    ),
    "Square": (
        lambda line: {
            "Date": f"{line.day:%m/%d/%y}",
            "Time": "10:15:00",
            "Time Zone": "Eastern Time (US & Canada)",
            "Item": line.item,
            "Qty": f"{line.count}.0",
            "Price Point Name": "Regular",
            "Gross Sales": f"${line.gross:.2f}",
            "Discounts": f"-${line.off:.2f}",
            "Net Sales": f"${net(line):.2f}",
            "Tax": f"${net(line) / 12:.2f}",
            "Transaction ID": f"t{line.order}",
            "Event Type": "Payment",
            "Customer ID": line.user,
        },
        net,
        False,
    ),
    "Etsy": (
        lambda line: {
            "Sale Date": f"{line.day:%m/%d/%y}",
            "Item Name": line.item,
            "Buyer": line.user,
            "Quantity": line.count,
            "Price": line.price,
            "Discount Amount": 0,
            "Shipping Discount": once(line, 2),
            "Order Shipping": once(line, 4.9),
            "Item Total": line.gross,
            "Currency": "USD",
            "Transaction ID": f"{line.order}{ord(line.item[-1])}",
            "Date Paid": f"{line.day:%m/%d/%Y}",
            "Order ID": line.order,
        },
        gross,
        False,
    ),
    "Amazon": (
        lambda line: {
            "amazon-order-id": f"111-{line.order}",
            "purchase-date": f"{line.day}T10:00:00+00:00",
            "buyer-email": line.user,
            "sku": line.item,
            "quantity-purchased": line.count,
            "item-price": line.gross,
            "item-tax": round(line.gross / 5, 2),
            "item-promotion-discount": -line.off,
            "ship-promotion-discount": once(line, -2),
        },
        net,
        False,
    ),
    "German ERP": (
        lambda line: {
            "Kundennummer": line.user,
            "Bestellnummer": line.order,
            "Belegdatum": f"{line.day:%d.%m.%Y}",
            "Artikelnummer": line.item,
            "Menge": line.count,
            "Einzelpreis": comma(line.price),
            "Rabatt %": 50 if line.off else 0,
        },
        lambda line: line.gross / 2 if line.off else line.gross,
        False,
    ),
    "shares off": (
        lambda line: usual(line) | {"UnitPrice": line.price, "Discount": 0.25 if line.off else 0},
        lambda line: line.gross * 0.75 if line.off else line.gross,
        True,
    ),
    "gross and discount": (
        lambda line: usual(line) | {"Price": line.price, "Total": line.gross, "Discount Amount": line.off},
        net,
        False,
    ),
    "net sales alone": (
        lambda line: usual(line) | {"Sales": line.gross * (1 - line.off / 3), "Discount": line.off / 3},
        lambda line: line.gross * (1 - line.off / 3),
        False,
    ),
    "net and discount": (
        lambda line: usual(line) | {"Price": line.price, "Discount": line.off, "Total": round(net(line), 2)},
        net,
        False,
    ),
    "discounts and refunds": (
        lambda line: (
            usual(line) | {"Price": line.price, "Line Discount": line.off, "Refunded Amount": line.back}
        ),
        lambda line: net(line) - line.back,
        False,
    ),
    "a refund on each line of its order": (
        lambda line: usual(line) | {"Price": line.price, "Order Refund Amount": 2 * (line.order % 4 == 0)},
        lambda line: line.gross - 2 * (line.order % 4 == 0 and line.is_first),
        False,
    ),
    "a refund on one line of its order": (
        lambda line: usual(line) | {"Price": line.price, "Refunded Amount": once(line, line.order % 3)},
        lambda line: line.gross - line.order % 3 * line.is_first,
        False,
    ),
    "some came back": (
        lambda line: usual(line) | {"Price": line.price, "Qty Refunded": int(line.back > 0)},
        lambda line: line.gross - line.price * (line.back > 0),
        False,
    ),
}


def sales(rows, may_ask=False):
    text = io.StringIO()
    table = [rows[0].keys(), *(row.values() for row in rows)]
    csv.writer(text, delimiter=";" if "Menge" in rows[0] else ",").writerows(table)
    try:
        ratings = read(text.getvalue())
    except AmbiguousFileError as asked:
        if not may_ask:
            raise
        ratings = read(text.getvalue(), **asked.choices[0].options)
    assert ratings.time_span is not None
    return ratings.rows.spend.sum()


@pytest.mark.parametrize("system", SYSTEMS)
def test_net_sales_in_any_row_order(system):
    as_row, earned, may_ask = SYSTEMS[system]
    rows, expected = list(map(as_row, lines())), sum(map(earned, lines()))
    assert sales(rows, may_ask) == pytest.approx(expected)
    random.Random(1).shuffle(rows)
    assert sales(rows, may_ask) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("system", "column"),
    [
        ("Shopify", "Lineitem quantity"),
        ("Shopify", "Lineitem discount"),
        ("Square", "Event Type"),
        ("German ERP", "Rabatt %"),
        ("discounts and refunds", "Refunded Amount"),
    ],
)
def test_one_odd_cell_costs_no_more_than_its_line(system, column):
    as_row, earned, _ = SYSTEMS[system]
    rows, expected = list(map(as_row, lines())), sum(map(earned, lines()))
    place, line = next((at, line) for at, line in enumerate(lines()) if line.basket == line.gross)
    for odd in ("$45.50", "ask Bo"):
        rows[place][column] = odd
        assert abs(sales(rows) - expected) <= line.gross + 0.01


def test_a_line_refunded_in_full_is_no_purchase():
    ratings = read("Customer,SKU,Qty,Price,Refund\na,x,2,4.25,8.50\na,y,1,6,2.50\nb,y,1,6,0\n")
    assert (list(ratings.item_ids), ratings.rows.spend.sum()) == (["y"], 9.5)


def test_the_refund_of_a_cancelled_order_comes_off_once_and_from_its_date():
    header = "Customer,SKU,Date,Price,Refunded Amount,Cancelled at\n"
    ratings = read(header + "a,x,2024-01-02,20,20,2024-03-01\nb,x,2024-01-03,20,0,\n")
    assert (ratings.rows.spend.sum(), ratings.before("2024-02-01").rows.spend.sum()) == (20, 40)


@pytest.mark.parametrize(
    ("column", "cell", "is_asked", "expected"),
    [
        ("Unit Discount", 15, False, 270),
        ("Discount %", 1, False, 298),
        ("Refund", 5, False, 295),
        ("Max Discount", 2.5, True, 300),
        ("Discount Price", 85, True, 170),
    ],
)
def test_a_name_says_what_comes_off_or_is_asked_about(column, cell, is_asked, expected):
    content = f"Customer,SKU,Qty,Price,{column}\na,x,2,100,{cell}\nb,y,1,100,0\n"
    options = question(content).choices[0].options if is_asked else {}
    assert read(content, **options).rows.spend.sum() == pytest.approx(expected)
