"""What spreadsheets, database shells and people add to a table."""

from datetime import UTC, datetime

import pytest
from data.uploads import cells, likes, question, read, workbook

from rulerec import DataError

RATED = {("ann", "Alien"): 4.5, ("ann", "Up"): 2, ("bo", "Alien"): 3, ("cy", "Up"): 5}


def table(row="{},{},{}", under=""):
    header, *rows = (row.format(*cells) + "\n" for cells in [("user", "item", "rating"), *rated_rows()])
    return header + under + "".join(rows)


def rated_rows():
    return [(*pair, rating) for pair, rating in RATED.items()]


SAME = {
    "Markdown": table("| {} | {} | {} |", under="|:---|---|---:|\n"),
    "SQL shell": table(under="----,----,------\n") + "\n(4 rows affected)\n",
    "tildes": table("{}~{}~{}"),
    "single quotes": table("'{}','{}','{}'"),
    "kept as text": table('="{}",="{}",{}'),
    "totals on top": table(under="Total,4,14.5\n"),
    "total in each cell": table() + "Total,Total,14.5\n",
    "several footers": table() + "Summe,4,14.5\nAverage,2,3.6\nCount,4,4\n",
    "header again in capitals": table().replace("cy", "USER,ITEM,RATING\ncy"),
    "failed lookups": table() + "#N/A,Up,3\ndi,#REF!,3\n\\N,Up,1\ndi,Up,#DIV/0!\ndi,Alien,–\n",
    "German margins": "User;Alien;Up;Mittelwert\nann;4,5;2;3,25\nbo;3;;3\ncy;;5;5\nSumme;7,5;7;\nMedian;3;3;\n",
    "matrix under its totals": "User,Alien,Up\nTotal,7.5,7\nann,4.5,2\nbo,3,\ncy,,5\n",
}


@pytest.mark.parametrize("name", SAME)
def test_the_same_as_the_clean_table(name):
    assert cells(read(SAME[name])) == RATED


def test_totals_on_top_are_accounted_for():
    assert read(SAME["totals on top"]).summary.skipped["totals"].tolist() == [2]


def test_names_that_only_sound_like_totals_stay():
    assert ("Count", "Up") in cells(read(table() + "Count,Up,4\n"))
    assert read("region,user,item\nNorth,1,70\nSouth,2,70\nAll,3,80\n").n_users == 3
    assert read("item,user,rating\nTotal,1,5\nTea,1,3\nJam,2,4\n").n_items == 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (table('"{},{},{}"'), "whole row in one cell"),
        (workbook(Sheet=[[line] for line in table("{};{};{}").splitlines()]), "whole row in one cell"),
        (table("{},{},{},").replace(".", ",").replace("rating,", "rating,note"), "Line 2 .* more cells"),
        (table() + "NULL,Up,3\n", "NULL in 1 cell"),
        ("V1,V2,V3\ntea,jam,-\njam,rice,tea\nrice,-,-\ntea,jam,-\n", "- in 4 cells"),
    ],
    ids=["quoted lines", "one column", "bare decimal commas", "NULL", "padding"],
)
def test_the_cause_is_named(content, cause):
    with pytest.raises(DataError, match=cause):
        read(content)


def test_an_email_address_is_one_customer_in_any_letter_case():
    ratings = read("Email,Product\nAnn@shop.org,Tea\nann@Shop.org,Jam\nbo@shop.org,tea\n")
    assert set(cells(ratings)) == {("Ann@shop.org", "Tea"), ("Ann@shop.org", "Jam"), ("bo@shop.org", "Tea")}


@pytest.mark.parametrize("printed", [str, lambda items: "{" + ",".join(items) + "}"])
def test_baskets_as_a_program_prints_them(printed):
    baskets = ["tea jam", "jam rice tea", "rice", "tea jam"]
    assert cells(read("".join(printed(basket.split()) + "\n" for basket in baskets))) == likes(*baskets)


@pytest.mark.parametrize("form", ["%Y%m%d%H%M%S", "%Y%m%d%H%M", "%d%m%Y", "%m%d%Y", "%a %d/%m/%Y"])
def test_dates_without_marks_or_with_a_weekday(form):
    moments = [datetime(2024, 2, 1, 14, 5, 9), datetime(2023, 12, 25), datetime(2024, 1, 3)]
    texts = [moment.strftime(form) for moment in moments]
    ratings = read("user,item,date\n" + "".join(f"ann,{n},{text}\n" for n, text in enumerate(texts)))
    expected = [datetime.strptime(text, form).replace(tzinfo=UTC).timestamp() for text in texts]
    assert ratings.timestamps.tolist() == expected


def test_a_short_year_that_may_come_first_is_asked_about():
    assert question("user,item,date\nann,Up,24-02-01\nann,Jaws,23-12-25\n").option == "day_first"


def test_ids_that_differ_only_in_letter_case_are_named():
    summary = str(read("user,item\nann,85123a\nbo,85123A\nANN,7\n").summary)
    assert "Users that differ only in letter case stay apart: 'ANN', 'ann'." in summary
    assert "Items that differ only in letter case stay apart: '85123A', '85123a'." in summary


def test_a_tab_that_pads_a_cell_separates_nothing():
    assert cells(read("tea\t,jam\t\nrice\t\njam\t,rice\t,tea\t\n")) == likes(
        "tea jam", "rice", "jam rice tea"
    )
