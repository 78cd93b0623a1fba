"""Tells a table's shape from its first rows, or asks for it."""

import itertools
import re
from collections import Counter
from typing import Any

from rulerec.core.errors import DataError
from rulerec.data.readers import names
from rulerec.data.readers.cells import NO_VALUE, is_numeral
from rulerec.data.readers.clues import (
    about_the_rows,
    are_distinct,
    first_column,
    from_column,
    has_header,
    holds_flags,
    holds_stars,
    holds_values,
    is_numbered,
    is_ragged,
)
from rulerec.data.readers.table import Row, Table


def evident_shape(rows: list[Row], header: bool | None) -> str | None:
    """The shape, where a sensible person would see only one."""
    top, body = rows[0], rows[1:]
    if not body:
        return None
    first = first_column(rows)
    if header is not False and _is_survey(top, body):
        return "wide"
    fits = all(len(row.cells) <= len(top.cells) + 1 for row in body)
    if fits and holds_values(body) and (header or (header is None and has_header(rows, "wide"))):
        return _evident_matrix(top, body, first)
    if is_numbered(top.cells[first + 1 :]) and not holds_values(body):
        return "baskets"
    if sum(map(names.has_role, top.cells)) > 1:
        if all(names.has_role(top.cell(first + n), "item") for n in (0, 1)) and holds_values(
            from_column(first + 2, body)
        ):
            return None  # perhaps a row for each item, with its id and title
        return "baskets" if is_ragged(body) and len(top.cells) == first + 2 else "long"
    if holds_values(rows) and any(is_numeral(cell) for row in rows for cell in row.cells[first + 1 :]):
        lists_ids = all(all(map(str.isdigit, row.cells[first:])) for row in rows[len(rows) // 2 :])
        repeats = sum(not are_distinct(row.cells[first + 1 :]) for row in rows) > len(rows) / 4
        widths = Counter(row.width for row in rows)
        varied = len(widths) > 2 and max(widths.values()) <= len(rows) / 2
        list_like = varied or max(len(row.cells) for row in rows) > first + 4
        return "baskets" if is_ragged(rows) and lists_ids and list_like and not repeats else None
    if all(len(row.cells) == first + 1 for row in rows):
        return "baskets" if any("," in row.cell(first) for row in rows) else None
    # Answers such as "Agree" repeat within a row, as the items of a basket seldom do.
    filled = [[cell for cell in row.cells if cell.lower() not in NO_VALUE] for row in body]
    if not is_ragged(rows) and sum(not are_distinct(cells) for cells in filled) > len(body) / 2:
        return None
    columns = [{row.cell(at) for row in rows} - {""} for at in range(first, first + 3)]
    mixed = bool(columns[0] & columns[1] or columns[1] & columns[2])
    if is_ragged(rows):
        # Columns that share no value may be a table whose last cells are optional.
        table_like = len({row.width for row in rows}) == 1 or any(map(is_numeral, columns[2]))
        return "baskets" if mixed or not table_like or len(columns[0]) == len(rows) else None
    # In baskets of one size, any place can hold any item. Only the first may hold ids.
    places = [
        set(cells) for cells in itertools.zip_longest(*(row.cells[first:50] for row in rows), fillvalue="")
    ]
    shared = Counter(cell for place in places for cell in place)
    mixed = mixed and all(any(shared[cell] > 1 for cell in place) for place in places[1:])
    return "baskets" if mixed and columns[2] and not any(map(is_numeral, columns[2])) else None


def _is_survey(top: Row, body: list[Row]) -> bool:
    """A time, a name and the like, and then a column of stars or flags for each item."""
    lead = about_the_rows(top, body)
    items, rest = top.cells[lead:], from_column(lead, body)
    if not lead or len(items) < 2 or any(map(names.has_role, items)) or not holds_values(rest):
        return False
    about = top.cells[:lead]
    found = [names.find("user", about), names.find("order", about)]
    found += [at for at, name in enumerate(about) if names.key(name) == "timestamp"]
    if (person := next((at for at in found if at is not None), None)) is None:
        return False
    once = len({row.cell(person) for row in body}) >= 0.9 * len(body)
    # Under a plain date, small numbers may as well be the facts of one purchase.
    dated = any(names.key(name) == "date" for name in about)
    return holds_flags(rest, 1) or (once and not dated and len(items) > 2 and holds_stars(rest, 1))


def _evident_matrix(top: Row, body: list[Row], first: int) -> str | None:
    """Which way up numbers under a header are, if they are a matrix and the corner or the 0s and 1s say."""
    if is_ragged(body) and all(len(row.cells) == row.width for row in body):
        return None  # perhaps baskets of numbers under a title
    corner, labels = top.cell(first), [row.cell(first) for row in body]
    one_hot = holds_flags(body, first + 1)
    counted = names.key(corner) in ("", "id") and is_numbered(labels) and labels[0] in ("0", "1")
    if one_hot and (counted or holds_flags(body, first)):
        return "wide" if len(top.cells) > first + 1 else None
    one_scale = one_hot or (are_distinct(labels) and (len(top.cells) > 8 or holds_stars(body, first + 1)))
    roles = sum(map(names.has_role, top.cells[first + 1 :]))
    if not one_scale or (roles > len(top.cells) / 10 and not one_hot) or len(top.cells) <= first + 2:
        return None
    if names.has_role(corner, "user", "order"):
        # Two full columns of small numbers may be an item and its rating.
        pair = len(top.cells) == first + 3 and all(
            row.cell(first + 1).isdigit() and row.cell(first + 2) for row in body
        )
        return None if pair and not one_hot else "wide"
    return "transposed" if names.has_role(corner, "item") else None


def ask_shape(table: Table, rows: list[Row], header: bool | None) -> DataError:
    first = first_column(rows)
    width = max(len(row.cells) for row in rows) - first
    named = header or (header is None and has_header(rows, "long"))
    body = rows[1:] if named and len(rows) > 1 else rows
    tables: dict[str, dict[str, Any]] = {}
    if 2 <= width <= 4 and not named:
        last = first + width - 1
        timed = width > 2 and all(
            re.match(r"[0-9]{9}|[0-9]+[-/.][0-9]+[-/.]", row.cell(last)) for row in body
        )
        rated = width - timed > 2 and holds_values(
            [row._replace(cells=["-", row.cell(first + 2)]) for row in body]
        )
        rest: dict[str, Any] = {"rating": first + 3} if rated else {}
        rest |= {"time": last + 1} if timed else {}
        after = ", rating or count" * rated + ", time" * timed
        tables[f"A user, an item{after}"] = {"shape": "long", "user": first + 1, "item": first + 2, **rest}
        tables[f"An item, a user{after}"] = {"shape": "long", "user": first + 2, "item": first + 1, **rest}
    if width > 2 or (width == 2 and named):
        tables["One user and one item, in columns that I will pick"] = {"shape": "long"}
    matrices: dict[str, dict[str, Any]] = {}
    lead = about_the_rows(rows[0], body)
    if width > 1 and holds_values(from_column(lead or first + 1, body)):
        matrices["One user, with a column for each item"] = {"shape": "wide"}
        matrices["One item, with a column for each user"] = {"shape": "transposed"}
    baskets: dict[str, dict[str, Any]] = {"One basket: a list of items": {"shape": "baskets"}}
    starred = (
        named
        and width > 3
        and are_distinct([row.cell(first) for row in body])
        and holds_stars(body, first + 1)
    )
    matrix_first = (
        width > 4
        or starred
        or names.is_total(rows[0].cells[-1])
        or (lead and width > 3)
        or not rows[0].cell(first)
    )
    return table.ask(
        f"{table.name} has {'no column names' if not named else 'no columns named like user and item'} "
        "to tell its shape by. What does each line hold?",
        "shape",
        matrices | tables | baskets if matrix_first else tables | matrices | baskets,
    )
