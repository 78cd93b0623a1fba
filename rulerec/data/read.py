"""Reads a file of ratings or purchases."""

from pathlib import Path
from typing import Any

import pandas as pd

from rulerec.data.ratings import Ratings

_NAMES = {
    "user_id": ["user", "userid", "customerid"],
    "item_id": ["item", "itemid", "movieid", "stockcode"],
    "title": ["description"],
}
_GENRES = (
    "unknown Action Adventure Animation Children's Comedy Crime Documentary Drama Fantasy Film-Noir Horror "
    "Musical Mystery Romance Sci-Fi Thriller War Western"
)


def read_ratings(source: Any, items: Any = None, *, like_threshold: float | None = None) -> Ratings:
    """From a table of user, item and rating with an optional item table, or from a MovieLens folder."""
    if not isinstance(source, str | Path) or not Path(source).is_dir():
        frame, table = _table(source), None if items is None else _table(items)
        return Ratings.from_frame(frame, table, like_threshold=like_threshold)
    folder, columns = Path(source), ["user_id", "item_id", "rating", "timestamp"]
    if (folder / "u.data").exists():
        frame = pd.read_csv(folder / "u.data", sep="\t", names=columns)
        raw = pd.read_csv(folder / "u.item", sep="|", header=None, encoding="latin-1")
        flags = raw.iloc[:, 5:].to_numpy()
        genres = ["|".join(g for g, on in zip(_GENRES.split(), row, strict=True) if on) for row in flags]
        table = pd.DataFrame({"item_id": raw[0], "title": raw[1], "genres": genres})
    elif (folder / "ratings.dat").exists():
        options: dict[str, Any] = {"sep": "::", "engine": "python", "encoding": "latin-1"}
        frame = pd.read_csv(folder / "ratings.dat", names=columns, **options)
        table = pd.read_csv(folder / "movies.dat", names=["item_id", "title", "genres"], **options)
    else:
        frame, table = _table(folder / "ratings.csv"), _table(folder / "movies.csv")
    table.insert(2, "year", table["title"].str.extract(r"\((\d{4})\)")[0].astype("Int64"))
    return Ratings.from_frame(frame, table, like_threshold=like_threshold)


def _table(source: Any) -> pd.DataFrame:
    names = {alias: name for name, aliases in _NAMES.items() for alias in aliases}
    frame = pd.read_csv(Path(source) if isinstance(source, str) else source)
    return frame.rename(columns=lambda name: names.get(name.lower(), name))
