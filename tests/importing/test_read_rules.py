"""Three rules, on random shops saved in random ways. Each shop knows what it sold."""

import csv
import io
import random
from dataclasses import dataclass
from datetime import UTC, datetime

import pytest
from data.uploads import cells, read, upload, workbook

from rulerec import AmbiguousFileError
from rulerec.importing.read import open_source

USUAL = {
    "order": "Order ID",
    "user": "Customer",
    "item": "SKU",
    "time": "Date",
    "quantity": "Quantity",
    "price": "Price",
    "total": "Total",
    "status": "Status",
    "currency": "Currency",
}
DATES = ["%Y-%m-%d %H:%M:%S", "%d/%m/%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y", "%Y%m%d", "%d %b %Y", "%s"]


@dataclass
class Shop:
    """Rows of cells by role, and for each what it stands for: user, item, day and money, or None if it was undone."""

    rows: list[dict]
    sold: list[tuple | None]
    form: str

    def saved(self, names=USUAL):
        table = [[names[role] for role in self.rows[0]], *(list(row.values()) for row in self.rows)]
        if self.form == "xlsx":
            return workbook(Orders=table)
        if self.form == ";":
            table = [
                [f"{c:.2f}".replace(".", ",") if isinstance(c, float) else c for c in row] for row in table
            ]
        text = io.StringIO()
        csv.writer(text, delimiter=self.form).writerows(table)
        return text.getvalue()


def shop(seed):
    rng = random.Random(seed)
    prices = {f"P{n}": rng.randrange(105, 9000) / 100 for n in range(8)}
    money = rng.choice([["price"], ["total"], ["price", "total"], ["price", "order total"]])
    dates, once = rng.choice(DATES), rng.random() < 0.5  # `once`: an order's facts stand on one of its lines
    found = Shop([], [], rng.choice([",", ";", "\t", "xlsx"]))
    for order in range(1001, 1031):
        user, is_paid = f"c{rng.randrange(10)}", order % 6 > 0
        moment = datetime.fromtimestamp(1_700_000_000 + order % 1000 * 250_000, UTC)
        basket = {item: rng.randint(1, 4) for item in rng.sample(list(prices), rng.randint(1, 4))}
        discount = rng.choice([1, 1, 0.9]) if money == ["price", "total"] else 1
        for place, (item, count) in enumerate(basket.items()):
            paid = round(count * prices[item] * discount, 2)
            whole = round(sum(n * prices[each] for each, n in basket.items()), 2) + 4.9
            day = str(int(moment.timestamp())) if dates == "%s" else moment.strftime(dates)
            row = {"order": order, "user": user, "item": item, "time": day, "quantity": count}
            row |= {"price": prices[item]} if "price" in money else {}
            row |= {"total": paid} if "total" in money else {"total": whole} if "order total" in money else {}
            row |= {"status": "paid" if is_paid else "refunded", "currency": "EUR"}
            found.rows.append(row | ({"status": "", "currency": ""} if once and place else {}))
            found.sold.append((user, item, moment.date(), paid) if is_paid else None)
    return found


def sales(ratings):
    """What was read, in the form of `Shop.sold`, by order and item."""
    rows = ratings.rows.to_frame().fillna({"timestamp": 0, "price": 0})
    return {
        (int(row.order_id), row.item_id): (
            row.user_id,
            row.item_id,
            datetime.fromtimestamp(row.timestamp, UTC).date(),
            round(row.quantity * row.price, 2),
        )
        for row in rows.itertuples()
    }


def expected(found):
    return {
        (row["order"], row["item"]): sold for row, sold in zip(found.rows, found.sold, strict=True) if sold
    }


@pytest.mark.parametrize("seed", range(10))
def test_row_order_changes_nothing(seed):
    found = shop(seed)
    truth, first = expected(found), open_source(upload(found.saved())).propose()
    for key in (
        lambda row: row["item"],
        lambda row: row["status"],
        lambda row: random.Random(str(row)).random(),
    ):
        found.rows.sort(key=key)
        opened = open_source(upload(found.saved()))
        proposal = opened.propose()
        ratings = opened.apply(proposal)
        assert (proposal.options, proposal.questions) == (first.options, [])
        assert (sales(ratings), ratings.currency) == (truth, "EUR")


@pytest.mark.parametrize("seed", range(10))
def test_one_odd_cell_changes_only_its_row(seed):
    rng = random.Random(seed)
    for role, odd in [
        ("time", rng.choice(["0", "soon", "31/31/2024", "7"])),
        ("quantity", rng.choice(["two", "#VALUE!", "1 box"])),
        (rng.choice(["price", "total"]), rng.choice(["free", "ask us", "#REF!"])),
        ("currency", "USD"),
        ("status", "piad"),
    ]:
        found = shop(seed)
        truth = expected(found)
        alone = [
            row for row in found.rows if sum(other["order"] == row["order"] for other in found.rows) == 1
        ]
        row = rng.choice([row for row in alone if row["status"] == "paid"])
        if role not in row:
            continue
        row[role] = odd
        ratings = read(found.saved())
        got, key = sales(ratings), (row["order"], row["item"])
        assert {**got, key: None} == {**truth, key: None}
        if got.get(key) != truth[key] or role == "status":
            assert f"line {found.rows.index(row) + 2}" in str(ratings.summary)


@pytest.mark.parametrize("seed", range(10))
def test_an_unfamiliar_name_loses_nothing_in_silence(seed):
    found = shop(seed)
    for role in ("time", "quantity", "price", "total", "status", "currency"):
        content = found.saved(USUAL | {role: "Xyzzy"})
        try:
            readings = [read(content)]
        except AmbiguousFileError as asked:
            readings = [read(content, **asked.choices[0].options)]
        assert (sales(readings[0]), readings[0].currency) == (expected(found), "EUR"), role


def test_dates_that_go_with_each_customer_are_asked_about():
    content = "user,item,seit\nann,a,1980-01-31\nann,b,1980-01-31\nbo,a,1991-05-20\nbo,c,1991-05-20\n"
    with pytest.raises(AmbiguousFileError, match="birthdays") as raised:
        read(content)
    undated, dated = (read(content, **choice.options) for choice in raised.value.choices)
    assert (undated.time_span, dated.time_span is None, cells(undated)) == (None, False, cells(dated))
    assert read(content.replace("b,1980-01-31", "b,1980-02-20")).time_span is not None
