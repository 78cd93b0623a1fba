import numpy as np
import pytest
from data.uploads import cells, question, read

from rulerec import DataError, SettingError

CLEAN = "user,item,rating\n1,Tea,4.5\n1,Café,3\n2,Tea,1\n"
CELLS = {("1", "Tea"): 4.5, ("1", "Café"): 3, ("2", "Tea"): 1}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.strip(),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\n\n  \n,,\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        *(CLEAN.replace(",", separator) for separator in ("\t", "|", "::", " ", "   ")),
        CLEAN.replace("é", "e\u0301"),
        CLEAN.replace("4.5", '"4,5"'),
        CLEAN.replace(",Tea", ', "Tea"'),
        CLEAN.replace("\n1,", "\n1.0,").replace("\n2,", "\n2.0,"),
        "Sales report\nExported,2024-01-31\n\n" + CLEAN,
        "Customer,all,Product,all\n" + CLEAN,
        CLEAN + "Total,3,8.5\n",
        CLEAN.replace("2,Tea", "user,item,rating\n2,Tea"),
        "STARS,Remark,Product Name,Customer ID\n4.5,x,Tea,1\n3,y,Café,1\n1,z,Tea,2\n",
        'user,item,rating,review\n1,Tea,4.5,"two\nlines"\n1,Café,3\n2,Tea,1,"a ""b"""\n',
    ],
)
def test_the_ways_to_save_a_table_give_one_result(content):
    assert cells(read(content)) == CELLS


@pytest.mark.parametrize("separator", ",;\t|")
def test_ids_stay_as_typed(separator):
    ratings = read("user,item\nNA,007\n17850,7\n,7\n17850,07\n".replace(",", separator))
    assert list(ratings.user_ids) == ["17850", "NA"]
    assert sorted(ratings.item_ids) == ["007", "07", "7"]


@pytest.mark.parametrize("late", ["007", "0x7", "+7", "7.0", "7e0", "12345678901234567890"])
@pytest.mark.parametrize("separator", ",;\t|")
def test_an_odd_id_far_down_a_column_of_numbers_stays_as_typed(late, separator):
    content = "user,item\n" + "".join(f"{user},7\n" for user in range(1, 999)) + f"5,{late}\n"
    assert set(read(content.replace(",", separator)).item_ids) == {"7", late}


def test_blank_cells_past_the_last_column_are_harmless_however_far_down():
    assert read("user,item\n" + "1,a\n" * 400 + "2,b,,,\n").n_ratings == 2


@pytest.mark.parametrize("separator", ["¦", "~|~"])
def test_any_characters_may_be_given_as_the_separator(separator):
    assert cells(read(CLEAN.replace(",", separator) + "3\n", separator=separator)) == CELLS


def test_a_cell_may_be_as_long_as_a_line():
    assert read(f'user,item,note\n1,a,"{"x" * 200_000}"\n').n_ratings == 1


def test_plain_numbers_stay_text_and_are_found_either_way():
    ratings = read("user,item\n10,1\n9,1\n,2\n")
    assert list(ratings.user_ids) == ["9", "10"]
    assert ratings.user_index("10") == ratings.user_index(10) == 1


def test_ids_that_a_spreadsheet_rounded_are_refused_unless_they_are_few():
    few = read("user,ean\n1,4.00638E+12\n" + NUMBERED)
    assert few.has_item("4.00638E+12") and "rounded" in str(few.summary)
    with pytest.raises(DataError, match="rounded"):
        read("user,ean\n1,4.00638E+12\n2,4.00638E+12\n")


def test_the_summary_accounts_for_every_line():
    summary = read(
        'Report\n\nuser,item,rating,note\n1,a,2,"x\ny"\n\n,a,3,\n1,,3,\n1,b,n/a,\n1,a,5,\n2,a,1,\nTotal,,14,\n'
    ).summary
    assert (summary.kept, summary.total, summary.merged.tolist()) == (2, 6, [4])
    lines = {reason: found.tolist() for reason, found in (summary.dropped | summary.skipped).items()}
    assert lines == {
        "no user": [7],
        "no item": [8],
        "no rating": [9],
        "above the table": [1, 2],
        "column names": [3],
        "empty": [6],
        "totals": [12],
    }
    assert "Dropped 1 row (no user): line 7." in str(summary)
    assert "own mean" in str(summary)
    assert summary.to_frame()["count"].sum() == 11


def test_the_latest_rating_stands():
    assert cells(read("user,item,rating\n1,a,2\n1,a,5\n")) == {("1", "a"): 5}
    dated = read("user,item,rating,date\n1,a,2,2024-02-01\n1,a,5,2023-02-01\n")
    assert cells(dated) == {("1", "a"): 2}
    assert dated.summary.merged.tolist() == [3]


ORDERS = (
    "Order No,Customer,SKU,Description,Qty\n1,ann,A1,Tea,2\n2,ann,B2,Jam,40\n3,bo,A1,Tea,-1\n4,bo,B2,,1\n"
)


def test_quantities_are_not_stars_and_returns_are_dropped():
    ratings = read(ORDERS)
    assert cells(ratings) == {("ann", "A1"): 1, ("ann", "B2"): 1, ("bo", "B2"): 1}
    assert (ratings.kind, list(ratings.titles)) == ("likes", ["Tea", "Jam"])
    assert [lines.tolist() for lines in ratings.summary.dropped.values()] == [[4]]
    assert list(read(ORDERS, user="order no").user_ids) == ["1", "2", "4"]


def test_like_threshold():
    assert read(CLEAN, like_threshold=3).likes.nnz == 2
    plays = 'user,song,plays\n1,a,2\n1,a,2\n1,b,3\n2,b,"1,200"\n'
    assert set(cells(read(plays, like_threshold=4))) == {("1", "a"), ("2", "b")}
    for content in (CLEAN, "user,item\n1,a\n"):
        with pytest.raises(SettingError, match="like_threshold"):
            read(content, like_threshold=6)


def test_a_thumb_down_is_never_a_like():
    for down, up in [("-1", "1"), ("0", "1"), ("no", "yes"), ("FALSE", "TRUE")]:
        assert read(f"user,item,liked\n1,a,{down}\n2,a,{up}\n").is_like.tolist() == [False, True]


@pytest.mark.parametrize("cell", ['"tea,jam"', "tea|jam", "\"['tea', 'jam']\""])
def test_a_cell_may_list_items(cell):
    assert set(cells(read(f"order,items\n1,{cell}\n2,tea\n"))) == {("1", "tea"), ("1", "jam"), ("2", "tea")}


def test_a_title_with_a_comma_is_one_item():
    assert read('user,movie\n1,"Matrix, The"\n2,"Birds, The"\n').n_items == 2


@pytest.mark.parametrize(
    "spelling",
    [
        *("2024-01-31", "2024/01/31", "31/01/2024", "1/31/2024", "31.01.24", "31 Jan 2024", "31-Jan-24"),
        *(
            '"January 31, 2024"',
            "20240131",
            "45322",
            "1706659200",
            "1706659200000",
            "2024-01-31T01:00:00+01:00",
        ),
        "1/31/2024 12:00 AM",
    ],
)
def test_dates_in_any_spelling(spelling):
    ratings = read(f"user,item,date\n1,a,{spelling}\n1,b,\n")
    np.testing.assert_array_equal(ratings.timestamps, [1706659200, np.nan])


def test_date_and_time_in_two_columns():
    assert read("Date,Time,Transaction,Item\n31-01-2024,01:00:05,1,a\n").timestamps == [1706659200 + 3605]


NUMBERED = "".join(f"{user},a\n" for user in range(20))


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("1,2,3\n1,3,5\n2,2,4\n", "shape"),
        ("ann,tea\nbo,jam\nann,jam\n", "shape"),
        ("kunde,artikel,note\n1,2,3\n1,3,5\n2,2,4\n", "shape"),
        ("kunde,ware,notiz\nann,tee,\nann,jam,schnell\nbo,tee,\n", "shape"),
        ("order,user,item,review_stars\n1,1,a,2\n2,1,b,5\n", "rating"),
        ("order,items\n1,a b c\n2,b c\n", "split"),
        ("user,thing,rating\n1,a,3\n1,b,4\n", "item"),
        ("user,item,liking\n1,a,3\n1,b,4\n", "rating"),
        ("user,item,rating,rating\n1,a,3,1\n1,b,4,2\n", "rating"),
        ("user,item,rating\n1,a,0\n1,b,8\n2,a,0\n", "missing"),
        ("user,item,rating\n1,a,99\n1,b,4\n2,a,2\n", "missing"),
        ("user,item,rating\n1,a,-1\n1,b,9\n2,a,2\n", "missing"),
        ("user,item\nNULL,b\n" + NUMBERED, "missing"),
        ("user,item,weight\n1,a,38\n1,b,4\n", "values"),
        ("user,item,rating\n1,a,13883\n1,b,4\n", "values"),
        ("user,item,date\n1,a,01/02/2024\n", "day_first"),
        (
            "user,item,date\n1,a,13/02/2024\n1,b,02/13/2024\n2,a,14/02/2024\n2,b,02/14/2024\n2,c,15/02/2024\n",
            "time",
        ),
        ("user,item,date\n1,a,soon\n", "time"),
        ("user,product\n1,tea|jam\n2,jam|tea\n", "split"),
        ("tea jam\njam rice soap\n", "separator"),
        (CLEAN.encode("cp1252"), "encoding"),
    ],
)
def test_two_readings_raise_a_question(content, option):
    asked = question(content)
    assert asked.option == option
    assert f"{option}=" in str(asked) and asked.question in str(asked)
    assert 0 < len(asked.preview) < 10
    assert all(choice.label and option in choice.options for choice in asked.choices)


def test_answers_settle_the_questions():
    zeros = "user,item,rating\n0,a,0\n0,b,8\n2,a,0\n"
    assert [read(zeros, **choice.options).n_ratings for choice in question(zeros).choices] == [1, 3]
    bare = "2\n3\n1,2,3\n1,3,5\n2,2,4\n3,2,4\n4,2,1\n"
    assert cells(read(bare, **question(bare).choices[0].options))["1", "3"] == 5
    assert cells(read(CLEAN.encode("utf-16"), encoding="utf-16")) == CELLS
    assert read("user,item\nNULL,b\n" + NUMBERED, missing="NULL").n_users == 20
    assert read("user,item,date\n1,a,01/02/1970\n", day_first=True).timestamps == [31 * 86400]
    assert cells(read("kunde;ware\nann;tee\n", user="Kunde", item="ware")) == {("ann", "tee"): 1}
    assert question("about 1,5,2\n" + "1,2,3\n" * 5, user=1, item=2).option == "header"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "empty"),
        ("user,item\n", "no rows"),
        ("user,item\n1,\n", "for the item"),
        ("user,item,rating\n1,a,3\n1,b,great\n", "Line 3 .* 'great'"),
        ("user,item,rating\n1,a,inf\n", "Line 2"),
        ("user,item,rating\n1,a,3\n1,b,4,5\n", "Line 3 .* more cells"),
        ('user,item,rating\n1,"a,3\n1,b,4\n', "Line 2 .* quote"),
        ('user,item,rating\n1,"a,3\n1,"b",4\n', "Line 2 .* quote"),
        ('user,item\n1,a\n1,"b', "Line 3 .* quote"),
        ("user,item\n" + "1,a\n" * 400 + "2,b,,,c\n", "Line 402 .* 'c' is left over"),
        ('[{"user": 1, "item": 2}]', "JSON"),
        ('# Export\n{"user": 1, "item": 2}', "Line 1 .* not one JSON object"),
    ],
)
def test_a_faulty_file_names_its_fault(content, message):
    with pytest.raises(DataError, match=message):
        read(content)


@pytest.mark.parametrize(
    "options",
    [
        {"shape": "round"},
        {"user": "nobody"},
        {"user": 0},
        {"user": 1, "item": 1},
        {"user": 1, "shape": "wide"},
        {"ignore": 1},
        {"encoding": "klingon"},
        {"header": "yes"},
        {"separator": "\n"},
        {"skip_lines": -1},
        {"like_threshold": float("nan")},
    ],
)
def test_a_bad_option_is_named(options):
    with pytest.raises(SettingError, match=next(iter(options))):
        read(CLEAN, **options)


def test_beside_a_user_and_a_rating_only_the_item_is_asked_for():
    content = "row,UserID,placeID,rating\n1,7,135,2\n2,7,136,5\n3,8,135,4\n"
    asked = question(content)
    assert [choice.options for choice in asked.choices] == [{"item": "placeID"}, {"item": "row"}]


def test_a_table_without_items_names_no_option():
    with pytest.raises(DataError, match=r"no column left for the item\. Check the export"):
        read("user,rating\nann,4\nbo,2\n", shape="long")


def test_a_films_age_rating_gives_way_to_the_stars():
    content = "user,movie,Movie Rating,Movie review rating\nann,Wonka,PG,3\nann,Alien,R,5\n"
    [choice] = question(content).choices
    assert cells(read(content, **choice.options)) == {("ann", "Wonka"): 3, ("ann", "Alien"): 5}
