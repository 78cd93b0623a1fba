"""What the first rows of a table look like."""

import math
import re
from collections import Counter

from rulerec.data.readers import names
from rulerec.data.readers.cells import is_numeral, number
from rulerec.data.readers.table import Row


def first_column(rows: list[Row]) -> int:
    return min(next(at for at, cell in enumerate(row.cells) if cell) for row in rows)


def from_column(at: int, rows: list[Row]) -> list[Row]:
    """The rows from a column on, after a first cell that stands for the rest."""
    return [row._replace(cells=["-", *row.cells[at:]]) for row in rows]


def are_distinct(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells)


def is_ragged(rows: list[Row]) -> bool:
    """Rows differ in length, and hardly any has a gap: a missing value would leave one."""
    first = first_column(rows)
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][1]
    gaps = sum("" in row.cells[first:] for row in rows)
    return usual < 0.95 * len(rows) and gaps <= len(rows) / 20


def is_numbered(cells: list[str]) -> bool:
    """As in "Item 1, Item 2, Item 3" and "0, 1, 2"."""
    stem = re.match(r"(\D*)([0-9]{1,3})$", cells[0]) if len(cells) > 1 else None
    return bool(stem and cells == [f"{stem[1]}{int(stem[2]) + n}" for n in range(len(cells))])


def holds_values(rows: list[Row]) -> bool:
    """Whether the cells beside the first column are numbers or flags, a few slips apart."""
    first = first_column(rows)
    cells = Counter(cell for row in rows for cell in row.cells[first + 1 :] if cell)
    return sum(count for cell, count in cells.items() if math.isinf(number(cell))) < 0.1 * cells.total()


def holds_flags(rows: list[Row], first: int) -> bool:
    values = [number(cell) for cell in {cell for row in rows for cell in row.cells[first:]}]
    return all(value in (0, 1) or math.isnan(value) for value in values)


def holds_stars(rows: list[Row], first: int) -> bool:
    return not any(
        10 < abs(number(cell)) < math.inf for cell in {cell for row in rows for cell in row.cells[first:]}
    )


def about_the_rows(top: Row, body: list[Row]) -> int:
    """Where the items of a matrix start, if it has more before them than one column of ids: else 0."""
    first = at = first_column([top, *body])
    for name in top.cells[first:20]:
        cells = [row._replace(cells=[row.cell(at)]) for row in body]
        # A film may be called Time, and a fruit Date. Their columns hold stars or flags.
        rated = holds_stars(cells, 0) and not any(math.isinf(number(row.cells[0])) for row in cells)
        label = names.has_role(name, "user", "order") or (at == first and names.key(name) in names.ROW_NAMES)
        trait = names.has_role(name, "time") or names.key(name) in names.TRAITS + names.ROW_NAMES[1:]
        if not ((label and not (at > first and holds_flags(cells, 0))) or (trait and not rated)):
            break
        at += 1
    return at if at > first + 1 or (at > first and names.has_role(top.cell(first), "time")) else 0


def has_header(rows: list[Row], shape: str) -> bool | None:
    top, body = rows[0], rows[1:]
    if not body:
        return None
    first = first_column(rows)
    if shape != "long":
        corner, heads = top.cell(first), top.cells[first + 1 :]
        labels = [row.cell(first) for row in body]
        if any(math.isinf(number(cell)) for cell in heads) or names.has_role(corner):
            return True
        if all(labels) and (not corner or (math.isinf(number(corner)) and all(map(is_numeral, labels)))):
            return True
        return None if are_distinct(heads) and all(map(str.isdigit, heads)) else False  # ids, or whole stars
    numeric = [
        at
        for at in range(min(len(top.cells), 50))
        if top.cell(at) and sum(is_numeral(row.cell(at)) for row in body) > 0.9 * len(body)
    ]
    words = [math.isinf(number(top.cell(at))) for at in numeric]
    if any(map(names.has_role, top.cells)) or (words and all(words)):
        return True
    if any(words):
        return None
    if top.cells[first:] == [str(at) for at in range(len(top.cells) - first)] or not top.cell(first):
        return None  # what pandas writes for columns without names
    recurs = any(cell == row.cell(at) for at, cell in enumerate(top.cells) if cell for row in body)
    return False if numeric or recurs else None
