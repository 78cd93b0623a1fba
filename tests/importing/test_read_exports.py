"""Files in the layouts that shops, review sites, forms and spreadsheets export."""

import pytest
from data.uploads import cells, question, read, workbook

BOUGHT = {("ann", "Tea"): 1, ("ann", "Jam"): 1, ("bo", "Jam"): 1}
PURCHASES = {
    "customer on the first line of an order": "Order,Customer,Product\n1,ann,Tea\n1,,Jam\n2,bo,Jam\n",
    "no SKU for some": "Name,Email,Lineitem quantity,Lineitem name,Lineitem sku\n"
    "#1,ann,1,Green tea,Tea\n#1,ann,2,Jam,\n#2,bo,1,Jam,\n",
    "billing email": "Order Number,Billing Email,SKU,Item #\n1,ann,Tea,1\n1,ann,Jam,2\n2,bo,Jam,1\n",
    "money": "Customer,Product,Amount\nann,Tea,$4.50\nann,Jam,2 €\nbo,Jam,$2\nbo,Tea,-$4.50\n",
    "stock level": "customer,product_name,stock,qty\nann,Tea,40,1\nann,Jam,40,1\nbo,Jam,39,1\n",
    "printed lists": "Customer,Product\nann,\"['Tea', 'Jam']\"\nbo,['Jam']\n",
    "quantities in lists": 'Customer,Products\nann,"2× Tea, 1× Jam"\nbo,3× Jam\n',
    "orders by items": "Invoice,Tea,Jam,Rice\nann,2,3,\nbo,,5,\n",
    "footer": "Customer,Product\nann,Tea\nann,Jam\nbo,Jam\nTotal:,2 products\nExported today\n",
    "index and user": ",user,Tea,Jam\n0,ann,True,True\n1,bo,False,True\n",
    "German Excel": "user;Tea;Jam\nann;WAHR;WAHR\nbo;FALSCH;WAHR\n",
    "crosstab": "user,Tea,Jam,All\nann,1,1,2\nbo,0,1,1\nAll,1,2,3\n",
    "pivot table": workbook(
        Pivot=[
            ["Sum of Qty", "Product"],
            ["Customer", "Tea", "Jam", "Grand Total"],
            *(["ann", 2, 3, 5], ["bo", None, 4, 4], ["(blank)", 5, None, 5], ["Grand Total", 7, 7, 14]),
        ]
    ),
    "three sheets": workbook(
        Customers=[["Customer", "City"], ["ann", "Rome"]],
        Orders=[["Customer", "Product", "Qty"], *([*pair, 2] for pair in BOUGHT), ["Total", None, 6]],
        Products=[["Product", "Price"], ["Tea", 3]],
    ),
}


@pytest.mark.parametrize("name", PURCHASES)
def test_purchases(name):
    assert cells(read(PURCHASES[name])) == BOUGHT


RATED = {("ann", "Alien"): 5, ("ann", "Up"): 2, ("bo", "Alien"): 3, ("bo", "Jaws"): 4}
RATINGS = {
    "form": "Timestamp,Email Address,Alien,Jaws,Up\n1/31/2024 10:00,ann,5,,2\n1/31/2024 10:05,bo,3,4,\n",
    "form with words": "Timestamp,Your name,Alien,Jaws,Up\n"
    "1/31/2024 10:00,ann,5,Not seen,2\n1/31/2024 10:05,bo,3,4,Not seen\n",
    "ages": "Respondent,Age,Gender,Alien,Jaws,Up\nann,34,f,5,,2\nbo,51,m,3,4,\n",
    "averages": "user,Alien,Jaws,Up,Average\nann,5,,2,3.5\nbo,3,4,,3.5\nTotal,8,4,2,7\nAverage,4,4,2,3.5\n",
    "two header lines": "item,Alien,Jaws,Up\nuser,,,\nann,5,,2\nbo,3,4,\n",
    "stars in words": "user,movie,rating\nann,Alien,5.0 out of 5 stars\nann,Up,2 stars\nbo,Alien,3\nbo,Jaws,4\n",
    "tabs without quoting": "user\tmovie\tstars\tnote\n"
    'ann\tAlien\t5\t"Great\nann\tUp\t2\tx\nbo\tAlien\t3\t32"\nbo\tJaws\t4\tx\n',
    "headlines": "rating,title,asin,user_id\n5,Wow,Alien,ann\n2,Meh,Up,ann\n3,Fine,Alien,bo\n4,Good,Jaws,bo\n",
    "prefixed names": "asins,reviews.rating,reviews.title,reviews.username\n"
    "Alien,5,a,ann\nUp,2,b,ann\nAlien,3,c,bo\nJaws,4,d,bo\n",
}


@pytest.mark.parametrize("name", RATINGS)
def test_ratings(name):
    ratings = read(RATINGS[name])
    assert cells(ratings) == RATED
    assert list(ratings.titles) == ["Alien", "Jaws", "Up"]


@pytest.mark.parametrize(
    ("content", "first_choice"),
    [
        ("order_id,item_id,product_id\n1,901,5\n1,902,6\n2,903,5\n", {"item": "product_id"}),
        ("Order,Item #,Item Name\n1,1,Tea\n1,2,Jam\n2,1,Jam\n", {"item": "Item Name"}),
        ("Customer,Title,Description\n1,Mr,Tea\n2,Ms,Jam\n2,Ms,Tea\n", {"item": "Description"}),
        ("user,artist,track\nann,A,Intro\nann,B,Intro\nbo,A,Outro\n", {"item": "artist"}),
        ("order_id,customer_id,sku\n1,0,a\n2,0,b\n3,7,a\n", {"guests": ["0"]}),
        ("Order,Product\n1,Tea\n,Jam\n,Rice\n2,Tea\n", {"fill_down": True}),
        ("customer,product,qty,rating\n1,a,2,5\n1,b,1,\n2,a,1,\n", {"rating": "none", "quantity": "qty"}),
        ("user,course,mark\n1,2,5\n2,3,3\n3,1,4\n", {"shape": "long", "item": "course", "rating": "mark"}),
        ("Name,Alien,Jaws,Up\nann,5,,2\nbo,3,4,\n", {"shape": "wide"}),
        ("1,5,881250949\n1,6,881250950\n", {"shape": "long", "user": 1, "item": 2, "time": 3}),
        ("Date,Kunde,Ware,Menge\n2024-01-01,1,2,1\n2024-01-02,1,3,2\n", {"user": "Kunde", "item": "Ware"}),
        ("Adele,Adele,31 Jan 2021\nMuse,Drones,30 Jan 2021\n", {"shape": "long", "user": 1, "item": 2}),
        ("Customer,Tea,Jam,Rice\n1,2,,3\n2,4,5,\n", {"values": "counts"}),
        ('"tea,jam"\n"jam,rice,tea"\n', {"shape": "baskets", "split": ","}),
    ],
)
def test_what_would_be_misread_is_asked(content, first_choice):
    asked = question(content)
    assert asked.choices[0].options == first_choice


def test_a_matrix_of_words_is_not_taken_for_baskets():
    assert question("Name,Alien,Jaws,Up\nann,Love,Love,Hate\nbo,Hate,Love,Hate\n").option == "shape"


def test_a_year_beside_ratings_is_no_user():
    content = "movieId,title,year,ann,bo\n1,Alien,1979,5,\n2,Up,2009,1,2\n"
    assert question(content).option == "shape"
    assert cells(read(content, shape="transposed")) == {("ann", "1"): 5, ("ann", "2"): 1, ("bo", "2"): 2}


def test_items_named_like_columns_stay_items():
    assert read("pen,ink\ncart,book\nink,pen,book\npen\n", shape="baskets").n_users == 4
    assert read("user,Date,Fig,All\nann,1,0,1\nbo,0,1,1\n").n_items == 3
    assert read("user,Time,Jaws,Up\nann,5,1,\nbo,,2,3\n", shape="wide").n_items == 3


def test_one_hot_rows_numbered_by_a_program():
    for corner in ("", "ID"):
        assert set(cells(read(f"{corner},a,b\n1,TRUE,FALSE\n2,FALSE,TRUE\n"))) == {("1", "a"), ("2", "b")}


def test_a_title_column_beside_a_column_called_item():
    assert list(read("user,item,rating,title\nann,i1,5,Tea\nann,i2,3,Jam\nbo,i1,4,Tea\n").titles) == [
        "Tea",
        "Jam",
    ]


def test_subtotal_rows_are_asked_about():
    report = "Customer,Product\nann,Tea\nann,Jam\nann,Total\nbo,Jam\nbo,Total\n"
    assert cells(read(report, **question(report).choices[0].options)) == BOUGHT


def test_a_comma_that_may_be_part_of_a_name_is_asked_about():
    assert question('Customer,Items\nann,"Salt, pepper"\nbo,Jam\n').option == "split"


def test_dated_rows_of_small_numbers_are_not_taken_for_a_survey():
    rows = "".join(f"u{n},2024-01-0{n},{n},{n % 3 + 1},{5 - n % 4}\n" for n in range(1, 6))
    assert question(f"user,date,size,aisle,visits\n{rows}").option in ("item", "shape")
