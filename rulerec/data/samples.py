"""The data sets that ship with the project."""

from collections.abc import Callable

import pandas as pd

from rulerec.core.checks import check_choice
from rulerec.core.home import SAMPLES_FOLDER
from rulerec.data.ids import Axis
from rulerec.data.ratings import Ratings
from rulerec.data.rows import NUMBERS, Rows


def load_sample(name: str = "movies") -> Ratings:
    """Load a data set that ships with rulerec. Its ids are text, and its terms are in data/samples/README.md.

    Parameters
    ----------
    name : str
        "movies" (MovieLens, for non-commercial use), "supermarket" (a year of baskets, with dates and
        prices), "shop" (synthetic purchases) or "toy" (six users).

    Examples
    --------
    >>> rr.load_sample("toy")
    <Ratings: 6 users, 8 items, 32 ratings>
    """
    check_choice("name", name, SAMPLES)
    return SAMPLES[name]()


def _movies() -> Ratings:
    return Ratings.from_rows(_rows(_table("movies.csv.gz")), _table("movies_items.csv.gz"), who="viewers")


def _supermarket() -> Ratings:
    lines = pd.read_parquet(SAMPLES_FOLDER / "supermarket.parquet")
    lines["price"] = lines["cents"] / 100 / lines["quantity"]  # line totals take less room in the file
    return Ratings.from_rows(_rows(lines), _table("supermarket_items.csv"), who="customers", currency="$")


def _shop() -> Ratings:
    return Ratings.from_rows(_rows(_table("shop.csv")), _table("shop_items.csv"), who="customers")


def _toy() -> Ratings:
    return Ratings.from_rows(_rows(_table("toy.csv")))


SAMPLES: dict[str, Callable[[], Ratings]] = {
    "movies": _movies,
    "supermarket": _supermarket,
    "shop": _shop,
    "toy": _toy,
}


def _table(name: str) -> pd.DataFrame:
    return pd.read_csv(SAMPLES_FOLDER / name, dtype={"year": "Int64"})


def _rows(table: pd.DataFrame) -> Rows:
    """The samples are clean and use the plain column names, so they skip the reader and open sooner."""

    def axis(name: str) -> Axis:
        codes, ids = Axis.of(table[name])
        return Axis(codes, ids.astype(str).astype(object))

    numbers = {name: table[name].to_numpy(float) for name in NUMBERS if name in table}
    return Rows(axis("user_id"), axis("item_id"), axis("order_id") if "order_id" in table else None, numbers)
