import pytest
from data.uploads import cells, likes, question, read

from rulerec import DataError

BASKETS = likes("tea jam", "rice", "jam rice tea", "soap tea")


@pytest.mark.parametrize(
    "content",
    [
        "tea,jam\nrice\njam,rice,tea\nsoap,tea\n",
        "tea ; jam\r\nrice\r\n\r\njam;rice;tea;tea\r\nsoap;tea",
        "tea,jam,\nrice,,\njam,rice,tea\nsoap,tea,\n",
        "# Exported today\ntea,jam\nrice\njam,rice,tea\nsoap,tea\n",
        "Item 1,Item 2,Item 3\ntea,jam,\nrice,,\njam,rice,tea\nsoap,tea,\n",
        "0,1,2\ntea,jam,\nrice,,\njam,rice,tea\nsoap,tea,\n",
        ",0,1,2\n1,tea,jam,\n2,rice,,\n3,jam,rice,tea\n4,soap,tea,\n",
        ",,,\n1,tea,jam,\n2,rice,,\n3,jam,rice,tea\n4,soap,tea,\n",
        "order,items\n1,tea,jam\n2,rice\n3,jam,rice,tea\n4,soap,tea\n",
        "items\ntea,jam\nrice\njam,rice,tea\nsoap,tea\n",
        "tea,jam,rice,soap\n1,1,0,0\n0,0,1,0\n1,1,1,0\n1,0,0,1\n",
        "tea,jam,rice,soap\nTrue,True,False,False\nFalse,False,True,False\nTrue,True,True,False\nTrue,False,False,True",
        "user,tea,jam,rice,soap\n1,x,x,,\n2,,,x,\n3,x,x,x,\n4,x,,,x\n",
        "user,tea,jam,rice,soap\n1,1,1,0,0\n2,0,0,1,0\n3,1,1,1,0\n4,1,0,0,1\n5,0,0,0,0\nTotal,3,2,2,1\n",
        "item,1,2,3,4\ntea,1,0,1,1\njam,1,0,1,0\nrice,0,1,1,0\nsoap,0,0,0,1\n",
    ],
)
def test_the_forms_of_baskets_give_one_result(content):
    ratings = read(content)
    assert cells(ratings) == BASKETS
    assert ratings.kind == "likes"


def test_baskets_that_are_one_quoted_cell():
    content = '"tea,jam"\n"rice"\n"jam,rice,tea"\n"soap,tea"\n'
    assert cells(read(content, shape="baskets", split=",")) == BASKETS
    assert question(content, shape="baskets").option == "split"


def test_baskets_with_two_marks_on_most_lines_are_asked_about():
    content = "milk, 2%, fresh;tea, green\nrice, long, white\njam;tea, green;milk, 2%, fresh\n"
    assert [choice.label for choice in question(content).choices] == ["Semicolons", "Commas"]
    assert read(content, separator=";", shape="baskets").n_items == 4


def test_fimi():
    assert cells(read("\n3 4 5 \n1 \n4 9 \n")) == likes("3 4 5", "1", "4 9")


def test_items_may_have_any_name():
    assert cells(read("Item1,Item2,Item3\nItem2\nItem3,Item1\n")) == likes(
        "Item1 Item2 Item3", "Item2", "Item3 Item1"
    )
    assert set(read('"milk, 2%",tea\ntea\n').item_ids) == {"milk, 2%", "tea"}
    assert set(cells(read("customer,book,pen\nann,1,0\nbo,1,1\n"))) == {
        ("ann", "book"),
        ("bo", "book"),
        ("bo", "pen"),
    }


def test_an_item_twice_in_a_basket_is_merged_and_reported():
    ratings = read("a,b,b\n\na\n")
    assert cells(ratings) == likes("a b", "a")
    assert (ratings.summary.merged.tolist(), ratings.summary.skipped["empty"].tolist()) == ([1], [2])


RATED = {("ann", "Alien"): 5, ("ann", "Up"): 2.5, ("bo", "Jaws"): 1, ("bo", "Up"): 4}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("user,Alien,Jaws,Up\nann,5,,2.5\nbo,,1,4\n", {}),
        ("Ratings\n\nuser;Alien;Jaws;Up\nann;5;NA;2,5\nbo;-;1;4\n", {}),
        ("movie,ann,bo\nAlien,5,\nJaws,,1\nUp,2.5,4\n", {}),
        (",ann,bo\nAlien,5,\nJaws,,1\nUp,2.5,4\n", {"shape": "transposed"}),
        ("Alien,Jaws,Up\nann,5,,2.5\nbo,,1,4\n", {"shape": "wide"}),
        ("Alien,Jaws,Up,user\n5,,2.5,ann\n,1,4,bo\n", {"shape": "wide"}),
        ("user,Alien,Jaws,Up\nann,5,0,2.5\nbo,0,1,4\n", {"missing": 0}),
        ("user,land,Alien,Jaws,Up\nann,FR,5,,2.5\nbo,DE,,1,4\n", {"shape": "wide", "ignore": "land"}),
    ],
)
def test_the_forms_of_a_matrix_give_one_result(content, options):
    assert cells(read(content, **options)) == RATED
    if options:
        assert question(content).option in options


def test_blank_is_unknown_and_zero_beside_it_is_a_dislike():
    ratings = read("user,a,b\n1,1,1\n2,1,0\n3,1,\n")
    assert ratings.kind == "binary"
    assert cells(ratings)["2", "b"] == 0 and ("3", "b") not in cells(ratings)


def test_two_people_with_one_name_stay_apart():
    ratings = read("movie,Chris,Chris\nUp,5,1\nJaws,2,4\n")
    assert cells(ratings)["Chris (2)", "Up"] == 1
    assert "Chris (2)" in str(ratings.summary)


def test_a_bare_matrix_is_settled_question_by_question():
    content = "74\t-7.8\t8.7\t1.5\t99\n100\t4.1\t99\t2.5\t3\n49\t99\t99\t99\t99\n"
    options = {}
    for option, pick in [("shape", 1), ("id_column", -1), ("missing", 0)]:
        asked = question(content, **options)
        assert asked.option == option
        options |= asked.choices[pick].options
    ratings = read(content, **options)
    assert (ratings.n_users, ratings.n_ratings, cells(ratings)["2", "4"]) == (2, 6, 3)
    assert ratings.summary.skipped["nothing rated"].tolist() == [3]


@pytest.mark.parametrize(
    ("content", "option"),
    [
        ("T1,tea,jam\nT2,rice\nT3,jam,rice,tea\n", "id_column"),
        ("Item(s),Item 1,Item 2\n2,tea,jam\n1,tea,\n2,jam,tea\n", "id_column"),
        ("first,second,third\n" + "tea,jam,\nrice,,\njam,rice,tea\n" * 7, "header"),
        ("1 7 9\n2 7\n3 5 7 9\n", "id_column"),
        ("Sales\n\ntea,jam\nrice\njam,rice,tea\n", "skip_lines"),
        ("Sales,,\ntea,jam\nrice\njam,rice,tea\n", "skip_lines"),
        ("Values,\ntea,jam\nrice\njam,rice,tea\n", "skip_lines"),
        ("Item 1,Item 2,Item 3\ntea,NA,NA\nrice,tea,NA\njam,rice,tea\n", "missing"),
        ("user,a,b,c\n1,1,0,0\n2,0,,1\n3,0,1,0\n", "missing"),
        ("user,a,b,c\n1,1,0,3\n2,0,1,1\n3,0,1,0\n", "values"),
    ],
)
def test_two_readings_raise_a_question_that_each_choice_settles(content, option):
    asked = question(content)
    assert asked.option == option
    for choice in asked.choices:
        try:
            assert read(content, **choice.options).n_ratings
        except DataError as further:
            assert further.option != option


def test_a_word_in_a_matrix_costs_its_cell_and_several_are_refused():
    rows = "".join(f"{user},1,2,3\n" for user in range(9))
    assert read(f"user,a,b,c\n{rows}9,great,2,3\n").summary.dropped["no number"].tolist() == [11]
    with pytest.raises(DataError, match=r"Line 11 .* 'great'"):
        read(f"user,a,b,c\n{rows}9,great,poor,3\n")


def test_ignore_tells_a_column_number_from_a_name():
    content = "nr,1,2\n9,5,3\n8,4,2\n"
    assert list(read(content, shape="wide", id_column=False, ignore=1).item_ids) == ["1", "2"]
    assert list(read(content, shape="wide", id_column=True, ignore="1").item_ids) == ["2"]


def test_a_form_with_first_and_last_names_keeps_namesakes_apart():
    rows = "2024-01-31,Ann,Lee,1,0,1\n2024-02-01,Ann,Roy,0,1,1\n"
    ratings = read(f"Timestamp,First Name,Last Name,Alien,Brazil,Cars\n{rows}")
    assert cells(ratings) == likes("Alien Cars", "Brazil Cars")


def test_a_viewer_called_bill_is_no_column_of_orders():
    ratings = read("movie,Bill,Ann,Cy\nUp,5,1,\nJaws,5,,2\nHeat,,3,4\n", shape="transposed")
    assert list(ratings.user_ids) == ["Ann", "Bill", "Cy"]


def test_a_gender_of_f_is_no_dislike():
    content = "user,Gender,Alien,Time,Cars\nann,F,5,,3\nbo,M,1,4,2\ncy,F,,2,5\n"
    ratings = read(content, **question(content).choices[0].options)
    assert (list(ratings.user_ids), list(ratings.item_ids)) == (
        ["ann", "bo", "cy"],
        ["Alien", "Cars", "Time"],
    )


def test_a_matrix_is_offered_though_a_column_holds_words():
    content = "who,town,Alien,Brazil,Cars\nann,Ulm,5,,3\nbo,Rome,1,4,2\ncy,Oslo,,2,5\n"
    ratings = read(content, **question(content).choices[0].options)
    assert "Not used: 'town'" in str(ratings.summary)
    assert (ratings.n_users, ratings.n_items, ratings.n_ratings) == (3, 3, 7)
