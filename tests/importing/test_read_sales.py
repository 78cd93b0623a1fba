"""Dates, money and events in exports whose names or habits are not the usual ones."""

import pytest
from data.uploads import cells, question, read, workbook, zipped

from rulerec import DataError, Ratings
from rulerec.data.times import day_text


def net_sales(ratings):
    return round(ratings.rows.spend.sum(), 2) if ratings.has_prices else None


def period(ratings):
    return tuple(map(day_text, ratings.time_span))


@pytest.mark.parametrize(
    ("content", "sales"),
    [
        ("Customer,Order,SKU,Qty,Unit Price,Total\na,1,x,2,6,10\na,1,y,1,3,3\nb,2,y,3,3,8.1\n", 21.1),
        ("Customer,SKU,Qty,Price,Gross,Net Paid\na,x,2,6,12,10\nb,y,3,3,9,9\n", 19),
        ("Customer,SKU,STK,RATE,AMT\na,x,2.00,30.5,61\nb,x,3.00,30.5,91.5\nb,y,1.00,7,7\n", 159.5),
        ("Customer,SKU,AMOUNT,SALES_PRICE\na,x,1,8\nb,x,2,16\nb,y,1,5\nc,y,4,20\n", 49),
        ("Customer;SKU;Menge;Price\na;x;3,000;1,50\nb;y;1,000;2,25\n", 6.75),
        ("Customer;SKU;Menge;Price\na;x;2;1.250\nb;y;1;2,25\nb;z;1;0,75\n", 2503),
        ('Customer,SKU,Qty,Price\na,x,1,"1,23,456.50"\nb,y,1,Rs. 20\n', 123476.5),
        (
            workbook(A=[["Customer", "SKU", "Qty", "Price"], ["a", "x", 10, 1.859], ["b", "y", "1,000", 2]]),
            2018.59,
        ),
        ("Customer,Order,SKU,Qty,Total\na,1,x,1,9\nb,2,x,1,14\na,1,y,1,9\nb,2,z,2,14\n", None),
        (
            "Customer,Order,SKU,Qty,Total\na,1,x,1,5\nb,2,x,1,5\na,1,y,1,5\nb,2,y,1,5\n",
            20,
        ),  # all at one price
        ("Customer,Date,SKU,Total\na,2024-01-31,x,9\nb,2024-01-31,x,14\na,2024-01-31,y,9\n", None),
        ("Customer,SKU,Price\na,x,4 Taler\nb,x,4 Taler\nb,y,2\n", None),
        ("Customer,SKU,Price\na,x,€4\nb,x,4 EUR\nb,y,2\n", 10),
    ],
    ids=range(13),
)
def test_money_is_right_or_absent(content, sales):
    assert net_sales(read(content)) == sales


def test_three_decimals_that_nothing_explains_are_asked_about():
    content = "Customer,SKU,Qty,Price\na,x,10,1.759\nb,y,1,2\n"
    assert [net_sales(read(content, **choice.options)) for choice in question(content).choices] == [
        19.59,
        17592,
    ]


def test_a_column_that_may_be_money_is_asked_about():
    content = "Customer,SKU,Qty,Wert\na,x,2,4.50\nb,y,1,2.25\n"
    sales = [net_sales(read(content, **choice.options)) for choice in question(content).choices]
    assert sales == [11.25, 6.75, None]


def test_currencies_are_not_added_up():
    content = "Customer,SKU,Price,Paid in\na,x,5,EUR\nb,x,700,JPY\nb,y,600,JPY\n"
    assert net_sales(read(content)) is None and "currency='JPY'" in str(read(content).summary)
    assert [(net_sales(r), r.currency) for r in [read(content, currency="EUR")]] == [(5, "EUR")]


def test_the_currency_comes_from_the_option_or_the_header():
    content = "Customer,SKU,Price (£)\na,tea,5\n"
    assert (read(content).currency, read(content, currency="CHF").currency) == ("£", "CHF")


@pytest.mark.parametrize(
    "times",
    [
        ("20240304", "0", "20240506"),
        ("1709553600", "0", "1714996800000"),
        ('"Mon, 4 Mar, 2024, 9:15 pm IST"', "n/a", '"Mon, 6 May, 2024, 7:05\u202fam IST"'),
        ("Mon Mar 04 09:00:00 +0000 2024", "", "Mon May 06 09:00:00 +0000 2024"),
    ],
)
def test_dates_under_any_name(times):
    ratings = read("user,item,WHEN_DT\na,x,{}\na,y,{}\nb,x,{}\n".format(*times))
    assert (period(ratings), ratings.before("2030-01-01").n_ratings) == (("2024-03-04", "2024-05-06"), 2)


def test_of_several_dates_the_fullest_and_earliest_is_proposed_with_the_whole_reading():
    rows = "7,,2024/01/20,2024/01/02,B1\n7,2024/03/01,2024/03/09,2024/02/15,B2\n8,,2024/02/07,2024/02/01,B1\n"
    content = "lector,renovado,devuelto,prestado,titulo\n" + rows
    whole = question(content).choices[0]
    assert whole.options == {"shape": "long", "user": "lector", "item": "titulo", "time": "prestado"}
    assert period(read(content, **whole.options)) == ("2024-01-02", "2024-02-15")


def test_a_day_is_the_files_own():
    content = "customer,item,date\na,x,2024-04-10T08:30:00+10:00\na,y,2024-04-10T15:00:00+10:00\n"
    frame = read(content).rows.to_frame()[["user_id", "item_id", "timestamp"]]
    frame["timestamp"] = (
        frame["timestamp"].astype("datetime64[s]").dt.tz_localize("UTC").dt.tz_convert("+10:00")
    )
    for ratings in (read(content), Ratings.from_frame(frame)):
        assert (ratings.by_order().n_users, ratings.where("hour", [8]).n_ratings) == (1, 1)


EVENTS = "user,item,event,date,price\na,x,purchase,2024-01-02,20\nb,x,purchase,2024-01-03,20\n"


def test_views_are_asked_about_with_both_sizes():
    content = EVENTS + "a,y,view,2024-01-01,9\nc,y,cart,2024-01-01,9\n"
    only, *_, every = question(content).choices
    assert "2 in all" in only.gives and "4 in all" in every.gives
    assert [net_sales(read(content, **choice.options)) for choice in (only, every)] == [40, 40]


def test_what_is_taken_out_of_a_cart_raises_no_question():
    assert read(EVENTS + "a,y,remove_from_cart,2024-01-05,9\na,y,cart,2024-01-04,9\n").n_items == 1


@pytest.mark.parametrize(
    "content",
    [
        EVENTS + "a,x,refund,2024-03-01,20\n",
        EVENTS + "a,x,refund,2024-03-01,\n",
        "user,item,date,price,Status,Cancelled at\na,x,2024-01-02,20,refunded,2024-03-01\nb,x,2024-01-03,20,paid,\n",
    ],
)
def test_a_refund_undoes_its_purchase_from_its_own_date(content):
    today = read(content)
    then = today.before("2024-02-01")
    assert (list(today.user_ids), net_sales(today)) == (["b"], 20)
    assert (list(then.user_ids), net_sales(then)) == (["a", "b"], 40)
    assert today.summary.total == content.count("\n") - 1


def test_statuses_that_most_rows_have_are_proposed_to_count():
    content = "customer,item,status\na,x,Afgerond\nb,x,Afgerond\nb,y,Refundable\n"
    assert question(content).choices[0].options == {"drop": []}


def test_words_of_cancellation_under_any_name_are_asked_about():
    content = "customer,item,Fase\na,x,Klaar\nb,x,Klaar\nb,y,Cancelled\n"
    assert read(content, **question(content).choices[0].options).n_items == 1


def test_a_loyalty_card_beside_the_orders_is_asked_about():
    content = "TXN_ID,LYLTY_CARD_NBR,SKU\n1,70,x\n1,70,y\n2,70,x\n3,80,y\n"
    assert [read(content, **choice.options).n_users for choice in question(content).choices] == [2, 3]


def test_ids_in_two_letter_cases_are_one_item_if_titles_or_names_say_so():
    titled = read("Customer,SKU,Description\na,7ab,FAN\nb,7AB,Fan\nc,7AB,FAN\nb,2x,MUG\nc,2X,GNOME\n")
    assert list(titled.item_ids) == ["2X", "2x", "7AB"]
    assert list(read("Customer,Product\na,Green tea\nb,GREEN TEA\nc,Green tea\n").item_ids) == ["Green tea"]
    assert read("Customer,SKU\na,7ab\nb,7AB\n").n_items == 2
    assert (
        Ratings.from_frame(read("user,item\na,x\n").to_frame().assign(item_id=[["Tea", "tea"]])).n_items == 2
    )


def test_columns_with_few_values_are_kept_but_nothing_personal():
    header = "Customer,SKU,Country,Lane,Billing Name,Kontakt,Wohnort,Salesperson,Note\n"
    rows = (
        f"c{n},x,K{n % 3},L{n % 2},N{n % 2},m{n % 2}@a.org,Ort {n},S{n % 2},t{n % 2}\n" for n in range(12)
    )
    ratings = read(header + "".join(rows))
    assert list(ratings.rows.columns) == ["Country", "Lane"]
    assert ratings.where("Country", ["K1"]).n_users == 4


MONTHS = {
    "2024-01.csv": "Order,Customer,SKU,Price\n1,a,x,2\n2,b,x,2\nTotal,,,4\n",
    "2024-02.csv": "February\n\nOrder,Customer,SKU,Price\n3,a,y,5\nTotal,,,5\n",
}


def test_monthly_exports_are_one_table():
    ratings = read(zipped(MONTHS))
    assert (ratings.n_ratings, net_sales(ratings), ratings.summary.dropped) == (3, 9, {})


def test_exports_that_overlap_are_asked_about():
    content = zipped(MONTHS | {"2024-03.csv": "Order,Customer,SKU,Price\n3,a,y,5\n4,b,y,5\n"})
    assert [net_sales(read(content, **choice.options)) for choice in question(content).choices] == [14, 19]


def test_the_last_export_has_the_last_word_on_an_order():
    export = "Order,Customer,SKU,Status\n1,a,x,{}\n1,a,y,\n{},b,z,paid\n"
    content = zipped({"1.csv": export.format("paid", 2), "2.csv": export.format("refunded", 3)})
    assert list(read(content, overlap="last").item_ids) == ["z"]


def test_a_month_that_cannot_be_opened_is_not_passed_over():
    content = zipped(MONTHS | {"2024-03.csv": "Order,Customer,SKU,Price\n4,é,y,5\n".encode("cp1252")})
    assert net_sales(read(content, **question(content).choices[0].options)) == 14


def test_a_table_of_customers_says_who_is_who():
    files = {
        "order_items.csv": "order_id,product_id\no1,x\no2,y\no3,x\n",
        "orders.csv": "order_id,customer_id\no1,k1\no2,k2\no3,k3\n",
        "customers.csv": "customer_id,customer_unique_id,state,since\nk1,p,SP,2020-01-31\nk2,p,SP,\nk3,q,RJ,\n",
    }
    ratings = read(zipped(files))
    assert set(cells(ratings)) == {("p", "x"), ("p", "y"), ("q", "x")}
    assert (list(ratings.rows.columns), ratings.time_span) == (["state"], None)


def test_a_diary_is_one_persons():
    with pytest.raises(DataError, match="one person's"):
        read("Date,Name,Year,Rating\n2024-01-02,Alien,1979,4\n2024-01-09,Up,2009,2.5\n")


def test_arff_comments_and_escaped_quotes():
    top = "@relation r\n@attribute 'tea time' {'o\\'clock', \"a, b\"} % kinds\n@attribute n {x,y}\n@data\n"
    ratings = read(top + "'o\\'clock',x % first\n\"a, b\",'5%', {2}\n{1 y} % sparse\n", shape="attributes")
    assert set(ratings.item_ids) == {"tea time=o'clock", "tea time=a, b", "n=x", "n=y", "n=5%"}
