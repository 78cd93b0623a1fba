"""The MovieLens files that have no column names, known by their own names and first line."""

import re

import pandas as pd

from rulerec.importing.files.table import FrameTable, Table
from rulerec.importing.files.text import open_text

_RATINGS = re.compile(r"u\.data|ratings\.dat|[ur][1-5ab]\.(base|test|train)")
_RATING_LINE = re.compile(rb"[0-9]+(\t|::)[0-9]+\1[0-9.]+\1[0-9]{9,10}\s")
_FILM_LINES = {"u.item": rb"[0-9]+\|.*(\|[01]){19}\s", "movies.dat": rb"[0-9]+::.*::"}
# MovieLens 10M and MovieTweetings took over the name movies.dat, for a file in UTF-8.
_LATER_RELEASES = (b"1::Toy Story (1995)::Adventure", b"0")
_GENRES_100K = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror "
    "Musical Mystery Romance Sci-Fi Thriller War Western"
)


def encoding_of(name: str, data: bytes) -> str | None:
    """The films of MovieLens 100K and 1M are published in Latin-1."""
    return "latin-1" if _lists_films(name, data) and not data.startswith(_LATER_RELEASES) else None


def open_table(name: str, data: bytes, encoding: str) -> Table | None:
    """The table of a MovieLens file, with its columns known. None for any other file."""
    if _RATINGS.fullmatch(name) and (line := _RATING_LINE.match(data)):
        table = open_text(name, data, encoding, line[1].decode())
        lines, columns = table.columns(1, 4)
        frame = pd.concat(columns, axis=1, keys=["user_id", "movie_id", "rating", "timestamp"])
        return FrameTable(name, table.form, frame, lines, is_named=True)
    if not _lists_films(name, data):
        return None
    films = [line.split("|" if name == "u.item" else "::") for line in re.findall("[^\r\n]+", data.decode())]
    genres = [_flagged_genres(film[5:]) if name == "u.item" else film[-1] for film in films]
    frame = pd.DataFrame([film[:2] for film in films], columns=["item_id", "title"]).assign(genres=genres)
    return FrameTable.of(name, "MovieLens' list of films", frame)


def with_years(items: pd.DataFrame) -> pd.DataFrame:
    """MovieLens gives the year only as part of the title, and has words for "no genre"."""
    if list(items) != ["item_id", "title", "genres"]:
        return items
    years = items["title"].str.extract(r".*\(([0-9]{4})\)")[0]
    if years.count() < len(items) / 2:
        return items
    genres = items["genres"].mask(items["genres"].isin(["(no genres listed)", "unknown", ""]))
    return items[["item_id", "title"]].assign(year=years.astype("Int64"), genres=genres)


def _lists_films(name: str, data: bytes) -> bool:
    return name in _FILM_LINES and bool(re.match(_FILM_LINES[name], data))


def _flagged_genres(flags: list[str]) -> str:
    return "|".join(genre for genre, flag in zip(_GENRES_100K.split(), flags, strict=False) if flag == "1")
