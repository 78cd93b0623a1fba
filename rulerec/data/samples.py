"""The data sets that ship with the project."""

from dataclasses import replace

import pandas as pd

from rulerec.core.checks import check_choice
from rulerec.core.home import SAMPLES_FOLDER
from rulerec.data.ratings import Ratings

SAMPLES = {
    "movies": ("movies.csv.gz", "movies_items.csv.gz"),
    "shop": ("shop.csv", "shop_items.csv"),
    "toy": ("toy.csv", None),
}


def load_sample(name: str = "movies") -> Ratings:
    """ "movies" (MovieLens, for non-commercial use), "shop" (synthetic purchases) or "toy" (six users)."""
    check_choice("name", name, SAMPLES)
    ratings, items = SAMPLES[name]
    types = {"user_id": str, "item_id": str, "year": "Int64"}
    table = pd.read_csv(SAMPLES_FOLDER / items, dtype=types) if items else None
    data = Ratings.from_frame(pd.read_csv(SAMPLES_FOLDER / ratings, dtype=types), table)
    return replace(data, who={"movies": "viewers", "shop": "customers"}.get(name, "users"))
