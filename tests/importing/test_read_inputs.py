"""The formats of other tools, and data that comes in several files or sheets."""

import io
import json
import uuid

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.uploads import cells, likes, question, read, upload, workbook, zipped

from rulerec import DataError, read_ratings

BASKETS = likes("tea jam", "rice", "jam rice tea")
ARFF = "% a shop\n@RELATION shop\n" + "".join(
    f"@attribute '{item}' {{VALUES}}\n" for item in ("tea", "jam", "rice")
)
SAME_BASKETS = {
    "ARFF": ARFF.replace("VALUES", " t") + "@data\nt,t,?\n?,?,t\n% note\nt,t,t\n",
    "sparse ARFF": ARFF.replace("VALUES", "0,1") + "@data\n{0 1, 1 1}\n{2 1}\n{0 1,1 1,2 1}\n",
    "JSON Lines": '{"order":1,"items":["tea","jam"]}\n{"order":2,"items":["rice"]}\n\n'
    '{"order":3,"items":["jam","rice","tea"]}',
    "Orange's baskets": "tea, jam\nrice=2\njam, rice, tea\n",
    "Orange's table": "tea\tjam\trice\nd\td\td\n\t\tclass\n1\t1\t\n\t\t1\n1\t1\t1\n",
    "slots, then flags": "V1,V2,V3,Tea,Jam,Rice\ntea,jam,,1,1,0\nrice,,,0,0,1\njam,rice,tea,1,1,1\n",
    "slots and a town": "Order,Town,Stop 1,Stop 2,Stop 3\n1,Ely,tea,jam,\n2,Ely,rice,,\n3,Rye,jam,rice,tea\n",
    "slots and counts": "Order,Item 1,Qty 1,Item 2,Qty 2,Item 3,Qty 3\n1,tea,1,jam,2,,\n2,rice,4,,,,\n"
    "3,jam,1,rice,1,tea,2\n",
}


@pytest.mark.parametrize("name", SAME_BASKETS)
def test_other_tools_baskets(name):
    ratings = read(SAME_BASKETS[name])
    assert (cells(ratings), ratings.who) == (BASKETS, "baskets")


@pytest.mark.parametrize(
    "lines", ["7 8:9:4 5\n9:3:3\n9 8 7:6:1 2 3\n", "7 -1 8 -1 -2\n9 -1 -2\n9 8 -1 7 -1 -2\n"]
)
def test_spmf_gives_titles_and_drops_what_is_no_item(lines):
    ratings = read("@CONVERTED_FROM_TEXT\n@ITEM=7=green tea\n@ITEM=8=jam\n@ITEM=9=rice\n" + lines)
    assert cells(ratings) == likes("7 8", "9", "7 8 9")
    assert list(ratings.titles) == ["green tea", "jam", "rice"]


def test_a_first_column_of_sizes_is_no_id():
    ratings = read("Transaction,Item 1,Item 2\n" + "2,tea,jam\n1,rice,\n" * 3)
    assert cells(ratings) == likes(*["tea jam", "rice"] * 3)
    assert "Not used: 'Transaction'" in str(ratings.summary)


def test_json_lines_keep_long_ids_and_name_a_bad_line():
    rows = [{"user": {"id": 10**17 + 1}, "asin": "007", "overall": 4.5}, {"asin": "8", "overall": 1}]
    text = "".join(json.dumps(row) + "\n" for row in rows)
    assert cells(read(text)) == {("100000000000000001", "007"): 4.5}
    with pytest.raises(DataError, match="Line 3"):
        read(text + '{"user": \n')
    with pytest.raises(DataError, match="lists of records"):
        read('{"order": 1, "items": [{"sku": "tea"}]}\n')


RATED = pd.DataFrame({"user": ["ann", "ann", "b/o"], "item": ["a", "b", "a"], "rating": [5, 1, 4]})
CELLS = {("ann", "a"): 5, ("ann", "b"): 1, ("b/o", "a"): 4}


def test_a_parquet_folder_with_its_users_in_folder_names(tmp_path):
    RATED.to_parquet(tmp_path, partition_cols=["user"])
    (tmp_path / "_SUCCESS").touch()
    files = {str(path.relative_to(tmp_path)): path.read_bytes() for path in tmp_path.rglob("*.parquet")}
    ratings = read_ratings(tmp_path)
    assert cells(ratings) == cells(read(zipped(files))) == CELLS
    assert set(ratings.summary.paths) == set(tmp_path.rglob("*.parquet"))


def test_the_pieces_that_spark_writes():
    pieces = {
        f"t/part-0000{n}.snappy.parquet": rows.to_parquet() for n, rows in enumerate([RATED[:2], RATED[2:]])
    }
    assert cells(read(zipped(pieces | {"t/.part-00000.snappy.parquet.crc": "x"}))) == CELLS


def test_parquet_columns_of_any_type():
    odd = RATED.assign(month=pd.period_range("2024-01", periods=3, freq="M"), band=pd.interval_range(0, 3))
    assert cells(read(odd.to_parquet())) == CELLS
    user, file = uuid.UUID(int=5), io.BytesIO()
    columns = {"user": pa.array([user.bytes], pa.uuid()), "item": ["a"], "more": pa.array(["{}"], pa.json_())}
    pq.write_table(pa.table(columns), file)
    assert cells(read(file.getvalue())) == {(str(user), "a"): 1}


def test_ids_that_excel_cut_to_fifteen_digits_are_refused():
    ids = [4_000_123_412_341_000 + n for n in range(100)]
    assert read("user,item\n" + "".join(f"{user},a\n" for user in ids)).n_users == 100
    with pytest.raises(DataError, match="rounded 100 user ids"):
        read(workbook(A=[["user", "item"], *([user // 10 * 10, "a"] for user in ids)]))


TOP, REST = [list(RATED), *RATED[:2].to_numpy().tolist()], RATED[2:].to_numpy().tolist()


@pytest.mark.parametrize(
    "content",
    [
        workbook(First=TOP, Second=REST),
        workbook(First=TOP, Second=[list(RATED), *REST]),
        zipped({"ratings.csv": RATED[:2].to_csv(index=False), "ratings_2.csv": "b/o,a,4\n"}),
    ],
    ids=["sheet without names", "sheet with names", "files"],
)
def test_a_table_that_goes_on_elsewhere_is_offered_whole(content):
    whole = question(content).choices[0]
    assert whole.gives.startswith("2 users, 2 items")
    assert cells(read(content, **whole.options)) == CELLS


def test_what_is_not_read_is_named():
    assert "Sheets not read: 'Notes'" in str(read(workbook(Data=TOP, Notes=[["Read me"]])).summary)
    files = {"ratings.csv": RATED.to_csv(), "tags.csv": "a,b\n", "poster.png": "x"}
    assert "Files not read: 'poster.png', 'tags.csv'" in str(read(zipped(files)).summary)


LINES = "order_id,product_id,qty\n1,7,1\n1,8,2\n2,7,1\n3,8,1\n4,8,1\n"
ORDERS = (
    "order_id,user_id,status,date,total\n1,ann,paid,2024-01-02,9\n2,bo,paid,2024-01-03,4\n3,bo,cancelled,,4\n"
)
PRODUCTS = "product_id,product_name\n7,Tea\n8,Jam\n"


def test_order_lines_are_joined_to_their_orders():
    tables = {"lines": LINES, "orders": ORDERS, "products": PRODUCTS}
    sheets = {name: [line.split(",") for line in text.splitlines()] for name, text in tables.items()}
    for ratings in (
        read(LINES, PRODUCTS, orders=upload(ORDERS)),
        read(zipped({f"{name}.csv": text for name, text in tables.items()})),
        read(workbook(**sheets)),
    ):
        assert set(cells(ratings)) == {("ann", "7"), ("ann", "8"), ("bo", "7")}
        assert (list(ratings.titles), ratings.has_prices) == (["Tea", "Jam"], False)
        assert list(ratings.by_order().user_ids) == ["1", "2", "4"]  # 4 is in no orders table, so a guest's
        assert ratings.before("2024-01-03").n_users == 1
    with pytest.raises(DataError, match="belong together"):
        read(LINES, orders=upload("order_id,user_id\n9,ann\n"))


def test_a_name_comes_before_a_description():
    items = "Spot_Id,Description,Spot_Name\n7,A long walk by the sea.,Pier\n"
    assert list(read("user,item\n1,7\n", items).titles) == ["Pier"]


def test_attributes_are_items_of_their_column():
    content = "wind,crowd,swim\n" + "no,big,no\nyes,big,no\nno,,yes\n" * 2
    first = question(content).choices[0]
    assert first.gives.startswith("6 baskets, 5 items")
    assert read(content, **first.options).profile(1).likes == ["crowd=big", "swim=no", "wind=no"]


def test_attributes_with_ids_names_numbers_and_frequencies():
    rows = "".join(f"{n},Name {n},{n},{n % 2}\n" for n in range(1, 31))
    ratings = read("PassengerId,Name,Age,Survived\n" + rows, shape="attributes")
    assert ratings.profile(11).likes == ["Age=11 to 20", "Survived=1"]
    assert "Not used: 'Name'" in str(ratings.summary)
    counted = read("Sex,Survived,Freq\nMale,No,3\nMale,Yes,0\nFemale,Yes,2\n", shape="attributes")
    assert dict(zip(counted.item_ids, counted.like_counts, strict=True)) == {
        "Sex=Male": 3,
        "Survived=No": 3,
        "Sex=Female": 2,
        "Survived=Yes": 2,
    }


def test_one_persons_ratings_are_refused():
    with pytest.raises(DataError, match="one person's"):
        read("Book Id,Title,My Rating\n1,Emma,4\n2,Kim,2\n")
