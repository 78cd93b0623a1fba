import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from learn import examples

import rulerec as rr
from rulerec.learn.grid import Grid

names = st.text('ab,"<é1 ;', min_size=1, max_size=5).map(lambda name: " ".join(name.split())).filter(bool)
axes = st.lists(names, min_size=1, max_size=4, unique=True)


@settings(derandomize=True, deadline=None, max_examples=80)
@given(axes, axes, st.data())
def test_the_text_form_restores_any_table(users, items, data):
    cell = st.sampled_from([None, 0.0, 1.0, 3.5, 10.0])
    grid = Grid.of(users, items, {(user, item): data.draw(cell) for user in users for item in items})
    assert Grid.from_text(grid.to_text()) == grid


def test_a_paste_from_a_spreadsheet_keeps_zeros_and_empty_rows_and_columns():
    grid = Grid.from_text("\tB\tA\tC\r\nU10\t3,5\t0\t\r\nU9\r\n")
    assert (grid.users, grid.items) == (("U9", "U10"), ("A", "B", "C"))
    assert grid.rows == ((None, None, None), (0, 3.5, None))
    assert (grid.ratings.n_users, grid.ratings.n_items, grid.ratings.n_ratings) == (2, 3, 2)


def test_baskets_are_pasted_one_to_a_line():
    assert Grid.from_baskets("tea, milk, tea\n\nmilk,").baskets == {
        "User1": ["milk", "tea"],
        "User2": ["milk"],
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "nothing to read"),
        ("user,A", "no people"),
        ("user;A\nU;1", "no items"),
        ("user,A\nU,yes", "not a rating"),
        ("user,A\nU,nan", "not a rating"),
        ("user,A\nU,-1", "not a rating"),
        ("user,A\nU,3,5", "more cells"),
        ("user,A,A\nU,1,1", "2 times"),
        ("user,A\n,1", "a name"),
        ("user," + ",".join("ABCDEFGHIJK") + "\nU,1", "up to 10 items"),
        ("x" * 200_000, "too much text"),
    ],
    ids=lambda value: value[:20],
)
def test_an_odd_table_is_refused_with_its_cause(text, cause):
    with pytest.raises(rr.DataError, match=cause):
        Grid.from_text(text)


@pytest.mark.parametrize(
    ("other", "dislikes", "expected"),
    [(1, True, [1, 0, None]), (1, False, [1, None]), (4, True, [1, 2, 3, 4, 5, None])],
)
def test_clicks_go_round(other, dislikes, expected):
    grid, seen = Grid.from_text(f"user,A,B\nU,,{other}"), []
    for _ in expected:
        grid = grid.cycle("U", "A", dislikes=dislikes)
        seen.append(grid.rows[0][0])
    assert seen == expected


def test_the_toy_table_is_the_sample():
    ours, sample = (data.to_frame() for data in (examples.TOY.ratings, rr.load_sample("toy")))
    assert ours.drop(columns="item_id").equals(sample.drop(columns="item_id"))
    assert list(examples.TOY.ratings.matrix.indices) == list(rr.load_sample("toy").matrix.indices)
