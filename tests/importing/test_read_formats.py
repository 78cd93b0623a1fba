import base64
import gzip
import io
import zlib
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from data.uploads import cells, question, read, upload, workbook, zipped

from rulerec import DataError, read_ratings

TABLE = "user,item,rating\n17850,007,4.5\n2,7,3\n"
ROWS = [["user", "item", "rating"], [17850, "007", 4.5], [2, 7, 3]]
CELLS = {("17850", "007"): 4.5, ("2", "7"): 3}


FRAME = pd.DataFrame({"user": [17850.0, 2.0, None], "item": ["007", "7", "7"], "rating": [4.5, 3, 1]})
# ROWS as xlwt 1.3 saves them, compressed.
XLS = zlib.decompress(
    base64.b64decode(
        "eNrtWE1oE0EU/maTND+m6W5Ni60QQqG11h4qHvTSrorak6V6UUTQrV0ktKayxoMetFpzFARPipdCL16qXvxBBb31IFT0IAhCojc9"
        "CQoe2mzfvN2tafTQQC0q84X55u1783Zedt68/Xk9b5SmH7SXUYMBhFBx42io0glq8eBAB9ldV4pBH6PmKvxTiMdoIRsieNr4KirX"
        "UK53GRruh18SAx+pHcdZDE3k7ew6Yi/HYAkZQz+xwB3SpNDGUTUzn2LeyHyPRz5j3s2a68z9NLYkjmHeHOrZ5WfxUa2DbSnI8z5i"
        "n/es2Y4WzMksvnxDeGMj2OPkrPG/05AJJzEDWrdBO2871ngJaVrAGXx3s8C3YKe+yCr9+uoFSP9jpT76G/1NLQxMwj3JCV5EEnMh"
        "aQljn1WwFtBJEoJ2/pztUJcr2GdokzpWIZc/TaP7+nYmZF3mfayv2MeNnN9J4lE0sWxwlutUqRfufn1zcGTYPMGaSa7dXoXvlEHB"
        "xRXpQc4ptoSWuYc9tjFf5bNuZrmdOU25SX3XcIsvHJjiMdfY2kXz7GC8NbdUyd0kF78cepwpfjK3kjw7WL6Ynn1nTqOD7jij5C9/"
        "U+gVveL2LYknZtALvxp8YG77pTLENN2P3fVvY01YRIJFg9k7kldHLB9p/rWS3qLG+5KWYJ2Bz62Cxwv2llfHs0nvDVHPW6vxfo5N"
        "rDN4HgMZ5hTPOaA146E0Ug37iQQUFBQUFBQUFBQU1gaCnzu9J3v53B/x3x2i/nedRWoV9Znkv8VhTNCvQC+m+5Gn3sGFuvKnFRER"
        "nEus0if4XihxhGZ3MIYRjmOs7vyldz9R/X9W7aiv3Raqd/5KPXH+4fmXAAzFxsA="
    )
)
FORMATS = {
    "gzip": gzip.compress(TABLE.encode()),
    "zip": zipped({"export/a.csv": TABLE, "README.txt": "x", "__MACOSX/export/._a.csv": "x"}),
    "xlsx": workbook(Notes=[["Read me"]], Data=ROWS, Empty=[]),
    "xlsx, off the corner": workbook(Data=[[], ["", "Title"], *(["", *row] for row in ROWS)]),
    "parquet": FRAME.to_parquet(),
    "parquet, categories and an index": FRAME.astype({"item": "category"}).set_index("user").to_parquet(),
}


@pytest.mark.parametrize("form", FORMATS)
def test_formats_are_known_by_their_content(form, tmp_path):
    (tmp_path / "data").write_bytes(FORMATS[form])
    assert cells(read_ratings(tmp_path / "data")) == cells(read(FORMATS[form])) == CELLS


@pytest.mark.parametrize("form", FORMATS)
def test_a_file_cut_short_is_refused(form):
    with pytest.raises(DataError, match="damaged"):
        read(FORMATS[form][:-30])


def test_parquet_whose_notes_for_pandas_are_damaged_is_refused():
    file, table = io.BytesIO(), pa.Table.from_pandas(FRAME)
    pq.write_table(table.replace_schema_metadata({"pandas": '{"columns": []}'}), file)
    with pytest.raises(DataError, match="damaged"):
        read(file.getvalue())


def test_old_excel_workbooks():
    assert cells(read(XLS)) == CELLS
    with pytest.raises(DataError, match="damaged"):
        read(XLS[:1000])


def test_excel_lines_and_dates():
    rows = [[], [], ["user", "item", "date"], [1, "a", datetime(1970, 1, 2, 1)], [None, "b"]]
    ratings = read(workbook(Data=rows))
    assert (ratings.timestamps.tolist(), ratings.summary.dropped["no user"].tolist()) == ([90_000], [5])


def test_parquet_matrices_lists_and_dates():
    matrix = pd.DataFrame({"a": [5, None], "b": [1, 2]}, index=pd.Index(["ann", "bo"], name="user"))
    assert cells(read(matrix.to_parquet())) == {("ann", "a"): 5, ("ann", "b"): 1, ("bo", "b"): 2}
    day = pd.Timestamp("1970-01-02", tz="UTC")
    ratings = read(pd.DataFrame({"order": [1, 2], "items": [["a", "b"], None], "date": day}).to_parquet())
    assert (list(ratings.item_ids), ratings.timestamps.tolist()) == (["a", "b"], [86400] * 2)


def test_several_tables_raise_a_question():
    for content, option in [
        (workbook(A=ROWS[:2], B=ROWS), "sheet"),
        (zipped({"a.csv": "", "b.csv": TABLE}), "member"),
    ]:
        asked = question(content)
        assert asked.option == option
        assert cells(read(content, **asked.choices[-1].options)) == CELLS


def test_an_upload_can_be_read_again():
    file = upload(TABLE)
    assert cells(read_ratings(file)) == cells(read_ratings(file)) == CELLS


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("no-such.csv", "no file"),
        ("scheme://a.csv", "Download"),
        (io.StringIO(), "binary"),
        (FRAME, "from_frame"),
    ],
)
def test_what_is_not_a_file(source, message):
    with pytest.raises(DataError, match=message):
        read_ratings(source)


MOVIELENS = {
    "ml-100k": {
        "u.data": b"1\t2\t3\t881250949\n2\t1\t5\t881250950\n",
        "u.item": b"1|Caf\xe9, The (1995)||||0|1|1" + b"|0" * 16 + b"\n2|B (1990)||||1" + b"|0" * 18 + b"\n",
        "u.user": b"1|24|M|technician|85711\n",
    },
    "ml-1m": {
        "ratings.dat": b"1::2::3::881250949\n2::1::5::881250950\n",
        "movies.dat": b"1::Caf\xe9, The (1995)::Action|Adventure\n"
        b"2::B (1990)::\n3::C (1990)::Children's|Drama\n",
        "users.dat": b"1::F::1::10::48067\n",
    },
    "ml-latest": {
        "ratings.csv": b"userId,movieId,rating,timestamp\n1,2,3.0,881250949\n2,1,5.0,881250950\n",
        "movies.csv": 'movieId,title,genres\n1,"Café, The (1995)",Action|Adventure\n'.encode()
        + b"2,B (1990),(no genres listed)\n",
        "tags.csv": b"userId,movieId,tag,timestamp\n",
    },
}


@pytest.mark.parametrize("name", MOVIELENS)
def test_movielens_folders_and_zips(name, tmp_path):
    for file, content in MOVIELENS[name].items():
        (tmp_path / file).write_bytes(content)
    archive = zipped({f"{name}/{file}": content for file, content in MOVIELENS[name].items()})
    for ratings in (read_ratings(tmp_path), read(archive)):
        assert cells(ratings) == {("1", "2"): 3, ("2", "1"): 5}
        assert ratings.timestamps.tolist() == [881250949, 881250950]
        assert ratings.items.iloc[0].tolist() == ["Café, The (1995)", 1995, "Action|Adventure"]
        assert pd.isna(ratings.items["genres"][1])


@pytest.mark.parametrize(
    "items",
    [
        "item_id,title,year\n7,Seven,1995\n007,Bond,1962\n8,Unrated,\n",
        "Catalog\n\nyear;Name;ID\n1995;Seven;7\n1962;Bond;007\n",
        "nummer,bezeichnung,year\n7,Seven,1995\n007,Bond,1962\n",
        workbook(Data=ROWS, Items=[["item", "title", "year"], [7, "Seven", 1995], ["007", "Bond", 1962]]),
    ],
)
def test_item_tables(items):
    table = read(TABLE, items).items
    assert table.to_dict("list") == {"title": ["Bond", "Seven"], "year": [1962, 1995]}


def test_item_tables_without_names_or_that_do_not_fit():
    ratings = read(TABLE, "7,Seven\n8,Eight\n")
    assert list(ratings.titles) == ["007", "Seven"]
    assert "1 of the 2 items" in str(ratings.summary)
    with pytest.raises(DataError, match="belong together"):
        read(TABLE, "item,title\n1,One\n")
    latin = "item,title\n7,Café\n".encode("cp1252")
    with pytest.raises(DataError, match="items_encoding='cp1252'"):
        read(TABLE, latin)
    assert read(TABLE, latin, items_encoding="cp1252").label(7) == "Café"


def test_a_git_lfs_pointer_is_named():
    with pytest.raises(DataError, match="Git LFS"):
        read("version https://git-lfs.github.com/spec/v1\noid sha256:00e4\nsize 1445\n")
