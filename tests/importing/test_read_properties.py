"""Random tables written by other libraries are read back, and no bytes raise a foreign exception."""

import csv
import gzip
import io
import random
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from data.uploads import cells, read, workbook

from rulerec import Ratings, RulerecError
from rulerec.data.ids import in_order
from rulerec.importing.questions import AmbiguousFileError

NAMES = [
    "tea",
    "milk, 2%",
    'a "b"',
    "é;ü",
    "東京",
    "=1+1",
    "two\nlines",
    "x|y",
    "007",
    "07",
    "o'clock",
    "a\tb",
]


def random_cells(rng):
    users = rng.choice([range(1, 30), range(10**11, 10**11 + 9), [f"user {n}" for n in range(9)]])
    items = rng.choice([NAMES, range(100, 120)])
    pairs = [(str(rng.choice(users)), str(rng.choice(items))) for _ in range(rng.randint(20, 80))]
    return {pair: rng.randint(2, 10) / 2 for pair in pairs}


def save(rows, rng):
    if rng.random() < 0.15:
        return workbook(
            Data=[[f" {cell}" if str(cell).startswith("=") else cell for cell in row] for row in rows]
        )
    text = io.StringIO()
    ending, quoting = rng.choice(["\n", "\r\n"]), rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=rng.choice(",;\t"), lineterminator=ending, quoting=quoting).writerows(rows)
    data = text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig"]))
    return gzip.compress(data) if rng.random() < 0.2 else data


@pytest.mark.parametrize("seed", range(10))
def test_long_tables_round_trip_and_every_row_is_accounted_for(seed):
    rng = random.Random(seed)
    expected = random_cells(rng)
    rows = [[*pair, 1] for pair in rng.sample(list(expected), 3)] + [["", "tea", 3]]
    rows += [[*pair, rating] for pair, rating in expected.items()]
    order = rng.sample(range(3), 3)
    rows = [[row[at] for at in order] for row in [["User", "Item", "Rating"], *rows]]
    for content in (save(rows, rng), pd.DataFrame(rows[1:], columns=rows[0]).to_parquet()):
        ratings = read(content)
        assert cells(ratings) == expected
        assert (ratings.summary.total, len(ratings.summary.merged)) == (len(rows) - 1, 3)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("one_hot", [False, True])
def test_matrices_round_trip_either_way_up(seed, one_hot):
    rng = random.Random(seed)
    expected = dict.fromkeys(random_cells(rng), 1) if one_hot else random_cells(rng)
    users, items = (sorted(set(axis)) for axis in zip(*expected, strict=True))
    body = [[user, *(expected.get((user, item), 0 if one_hot else "") for item in items)] for user in users]
    assert cells(read(save([["user", *items], *body], rng))) == expected
    assert cells(read(save(list(zip(["item", *items], *body, strict=True)), rng))) == expected


@pytest.mark.parametrize("seed", range(10))
def test_baskets_round_trip(seed):
    rng = random.Random(seed)
    items = rng.choice([NAMES[:8], [str(n) for n in range(40)]])
    baskets = [rng.sample(items, rng.randint(1, 6)) for _ in range(30)]
    padding = rng.choice([0, 6])
    content = save([basket + [""] * (padding - len(basket)) for basket in baskets], rng)
    expected = {(str(n), item) for n, basket in enumerate(baskets, 1) for item in basket}
    assert set(cells(read(content))) == expected


@pytest.mark.parametrize("seed", range(10))
def test_ids_come_in_the_order_of_natural_key(seed):
    rng = random.Random(seed)
    ids = ["".join(rng.choices("00019a-Zé٣", k=rng.randint(1, 7))) for _ in range(300)] + ["9" * 300]
    ratings = Ratings.from_frame(pd.DataFrame({"user_id": ids, "item_id": 1}))
    assert list(ratings.user_ids) == in_order(set(ids))


@pytest.mark.parametrize("seed", range(10))
def test_short_rows_keep_their_places(seed):
    rng = random.Random(seed)
    rows = [[str(n), rng.choice(["7", "8"]), "4", str(10**9 + n)] for n in range(1, 200)]
    rows = [
        row[: rng.choice([4] * 9 + [1, 2, 3]) if n > 60 * (seed % 2) else 4] for n, row in enumerate(rows)
    ]
    ending = rng.choice(["\n", "\r\n"])
    ratings = read(ending.join(map(",".join, [["user", "item", "rating", "time"], *rows])))
    assert cells(ratings) == {(row[0], row[1]): 4 for row in rows if len(row) > 2}
    assert list(np.nan_to_num(ratings.timestamps)) == [int([*row, 0][3]) for row in rows if len(row) > 2]
    assert list(ratings.summary.dropped["no item"]) == [n for n, row in enumerate(rows, 2) if len(row) == 1]


@pytest.mark.parametrize(
    "form",
    [
        "%Y-%m-%d %H:%M:%S",
        "%d/%m/%Y %H:%M:%S",
        "%m/%d/%y %I:%M:%S %p",
        "%Y-%m-%d %H:%M:%S +0000",
        "%d %b %Y %I:%M:%S%p",
        "%Y-%m-%dT%H:%M:%S.000Z",
    ],
)
@pytest.mark.parametrize("last", ["", "200,a,\n"])
def test_times_round_trip(form, last):
    seconds = random.Random(0).sample(range(2 * 10**9), 200)
    rows = [f"{n},a,{datetime.fromtimestamp(time, UTC):{form}}\n" for n, time in enumerate(seconds)]
    assert list(read("user,item,date\n" + "".join(rows) + last).timestamps[:200]) == seconds


PIECES = [
    *(
        "user",
        "item",
        "items",
        "rating",
        "date",
        "qty",
        "title",
        "Total",
        "order",
        "NA",
        "sep=",
        "a",
        "b",
        "é",
    ),
    *("0", "1", "2", "5", "99", "-1", "1.5", "1e999", "007", "01/02/2024", "10:30", "9" * 30, "\0", '"', " "),
    *[",", "\n"] * 9,
    *(";", "\t", "::", "|", "\r"),
]


def garbage(rng):
    kind = rng.randrange(4)
    if kind == 0:
        return rng.choice([b"", b"PK\x03\x04", b"PAR1", b"\x1f\x8b", b"\xd0\xcf\x11\xe0"]) + rng.randbytes(
            rng.randrange(99)
        )
    if kind == 1:
        return "".join(rng.choices(PIECES, k=rng.randrange(40))).encode()
    width = rng.randint(1, 5)
    rows = [rng.choices(PIECES[:9], k=width)] * rng.randrange(2)
    rows += [rng.choices([*PIECES[rng.choice([7, 14]) : 26], ""], k=width) for _ in range(rng.randint(1, 7))]
    if kind == 2:
        return "\n".join(map(",".join, rows)).encode()
    frame = pd.DataFrame(rows).set_axis(["user", "item", "rating", "date", "x"][:width], axis=1)
    data = bytearray(rng.choice([lambda: save(rows, rng), frame.to_parquet])())
    for _ in range(rng.randrange(3) if data else 0):
        data[rng.randrange(len(data))] = rng.randrange(256)
    return bytes(data)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.filterwarnings("error")
def test_any_bytes_give_a_result_or_our_error_and_questions_come_to_an_end(seed):
    rng = random.Random(seed)
    for _ in range(60):
        content, items, options = garbage(rng), garbage(rng) if rng.random() < 0.2 else None, {}
        for _ in range(30):
            try:
                ratings = read(content, items, **options)
            except AmbiguousFileError as asked:
                options |= rng.choice(asked.choices).options
                if asked.option.endswith("encoding") and rng.random() < 0.5:
                    options[asked.option] = "latin-1"  # a wrong encoding is rightly asked about again
            except RulerecError:
                break
            else:
                assert isinstance(ratings, Ratings) and f"Kept {ratings.n_ratings}" in str(ratings.summary)
                break
        else:
            pytest.fail(f"The questions never end for {content!r} with {options}")
