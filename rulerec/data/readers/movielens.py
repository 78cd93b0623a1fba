"""The MovieLens files that have no column names, known by their own names and first line."""

import re
from dataclasses import replace

import pandas as pd

from rulerec.data.readers.files import File
from rulerec.data.readers.options import Options
from rulerec.data.readers.text import TextTable

_RATINGS = re.compile(r"u\.data|ratings\.dat|[ur][1-5ab]\.(base|test|train)")
_RATING_LINE = re.compile(rb"[0-9]+(\t|::)[0-9]+\1[0-9.]+\1[0-9]{9,10}\s")
_GENRES_100K = (
    *("unknown", "Action", "Adventure", "Animation", "Children's", "Comedy", "Crime", "Documentary", "Drama"),
    *("Fantasy", "Film-Noir", "Horror", "Musical", "Mystery", "Romance", "Sci-Fi", "Thriller", "War"),
    "Western",
)


def with_known_columns(file: File, options: Options) -> Options:
    if (
        options.shape
        or options.names_columns
        or not (_RATINGS.fullmatch(file.name) and _RATING_LINE.match(file.data))
    ):
        return options
    time, values = options.time or 4, options.values or "ratings"
    return replace(options, user=1, item=2, rating=3, time=time, header=False, values=values)


def read_movies(file: File, encoding: str | None) -> pd.DataFrame | None:
    """The titles and genres of u.item or movies.dat. None for any other file."""
    if file.name == "u.item" and re.match(rb"[0-9]+\|.*(\|[01]){19}\s", file.data):
        separator, width = "|", 5 + len(_GENRES_100K)
    elif file.name == "movies.dat" and re.match(rb"[0-9]+::.*::", file.data):
        separator, width = "::", 3
    else:
        return None
    # 100K and 1M are in Latin-1. 10M is in UTF-8, and only it says "Children" without the "'s".
    latin = separator == "|" or b"Children's|" in file.data
    table = TextTable(
        file.name, file.data, encoding or ("latin-1" if latin else None), separator, for_items=True
    )
    _, columns = table.columns(1, width, range(width))
    cells = [column.to_list() for column in columns.values()]
    genres = cells[2]
    if separator == "|":
        marks = zip(*cells[5:], strict=True)
        genres = [
            "|".join(name for name, mark in zip(_GENRES_100K, row, strict=True) if mark == "1")
            for row in marks
        ]
    return pd.DataFrame({"item_id": cells[0], "title": cells[1], "genres": genres})


def with_years(items: pd.DataFrame) -> pd.DataFrame:
    """MovieLens gives the year only as part of the title, and has words for "no genre"."""
    if list(items) != ["item_id", "title", "genres"]:
        return items
    years = items["title"].str.extract(r".*\(([0-9]{4})\)")[0]
    if years.count() < len(items) / 2:
        return items
    genres = items["genres"].mask(items["genres"].isin(["(no genres listed)", "unknown", ""]))
    return items[["item_id", "title"]].assign(year=years.astype("Int64"), genres=genres)
