"""The items' attributes, such as genres, as business rules read them. One cell may hold several values."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from difflib import get_close_matches

import numpy as np

from rulerec.core.arrays import Ints
from rulerec.core.errors import SettingError
from rulerec.data.catalog import attribute_cells, parts_of
from rulerec.data.ids import id_text, in_order
from rulerec.data.ratings import Ratings


def check_values(ratings: Ratings, attribute: str, values: Iterable[str]) -> None:
    """Refuse a value that no item has."""
    matches = _holders(ratings, attribute, _matched_by)
    for value in values:
        if _folded(value) not in matches:
            known = in_order(ratings.attribute_values(attribute).names)
            examples = ", ".join(f"“{each}”" for each in get_close_matches(value, known) or known[:3])
            way_out = f"Use one of its values, such as {examples}." if known else "That column is empty."
            raise SettingError(f"No item has “{value}” as its {attribute}. {way_out}")


def having(ratings: Ratings, attribute: str, values: Iterable[str]) -> Ints:
    """The items whose cell, or a part of it, is one of the values in any letter case."""
    return _of_any(_holders(ratings, attribute, _matched_by), map(_folded, values))


def having_exactly(ratings: Ratings, attribute: str, values: Iterable[str]) -> Ints:
    """The items that have one of the values letter for letter, alone or between bars."""
    return _of_any(_holders(ratings, attribute, _between_bars), values)


def _of_any(holders: dict[str, Ints], values: Iterable[str]) -> Ints:
    found = [holders[value] for value in values if value in holders]
    return np.unique(np.concatenate([np.empty(0, np.int64), *found]))


def _folded(value: str) -> str:
    return " ".join(value.split()).casefold()


def _between_bars(cell: str) -> list[str]:
    return [part.strip() for part in cell.split("|")]


def _matched_by(cell: str) -> list[str]:
    return [_folded(value) for value in (cell, *_between_bars(cell), *parts_of(cell))]


def _holders(ratings: Ratings, attribute: str, values_of: Callable[[str], list[str]]) -> dict[str, Ints]:
    """The items of each value that `values_of` finds in the cells."""

    def index() -> dict[str, Ints]:
        cells = attribute_cells(ratings.items, attribute).reset_index(drop=True).dropna()
        holders = defaultdict(list)
        for item, cell in cells.items():
            for value in dict.fromkeys(values_of(id_text(cell))):
                holders[value].append(item)
        return {value: np.array(items) for value, items in holders.items() if value}

    return ratings.derived.get((values_of, attribute), index)
