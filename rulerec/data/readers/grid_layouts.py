"""Finds the header and the ids of baskets and matrices, or asks for them."""

import itertools
import math
import re
import string
from dataclasses import replace
from typing import Any

from rulerec.core.errors import DataError
from rulerec.data.readers import names
from rulerec.data.readers.cells import is_numeral, number
from rulerec.data.readers.clues import (
    about_the_rows,
    are_distinct,
    first_column,
    holds_flags,
    is_numbered,
)
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Row, Table


def lay_out_baskets(
    table: Table, rows: list[Row], header: bool | None, fixed: bool, options: Options
) -> Layout:
    def recurs(top: list[Row], rest: list[Row]) -> bool:
        return not {c for row in top for c in row.cells if c}.isdisjoint(c for row in rest for c in row.cells)

    if not fixed:
        # A title is followed by an empty line, or is words above numbers. So can a rare basket be.
        breaks = [at for at in range(1, len(rows)) if rows[at].line > rows[at - 1].line + 1]
        words = [at for at, row in enumerate(rows) if not all(map(is_numeral, filter(None, row.cells)))]
        end = breaks[0] if 0 < len(breaks) <= 2 else words[-1] + 1 if words and not header else 0
        padded = [at for at, row in enumerate(rows) if row.width > len(row.cells) + 1]
        end = 1 if padded == [0] else end
        if 0 < end <= min(10, len(rows) / 2) and not recurs(rows[:end], rows[end:]):
            skip = rows[end].line - 1
            raise table.ask(
                f"{table.name} starts with {quoted(' '.join(rows[0].cells).strip())}, unlike the lines "
                "below. Is that a title or a basket?",
                "skip_lines",
                {f"A title: start at line {skip + 1}": {"skip_lines": skip}, "A basket": {"skip_lines": 0}},
            )
    layout = Layout.of(table, "baskets", rows, _baskets_have_header(rows) if header is None else header)
    id_column = options.id_column
    if id_column is None:
        id_column = False if options.ignore else _baskets_have_ids(layout)
    if id_column is None:
        raise _ask_id_column(table, layout, "an item", "the customer or the basket")
    return replace(layout, ids=_first_kept(layout, options) if id_column else None)


def _baskets_have_header(rows: list[Row]) -> bool | None:
    top, body, first = rows[0], rows[1:], first_column(rows)
    items = {cell for row in body for cell in row.cells[first + 1 :] if cell}
    if not body or not is_numbered(top.cells[first + 1 :]):
        named = names.has_role(top.cell(first)) or names.key(top.cell(first)) == "id"
        if not body or not items.isdisjoint(top.cells):
            return False
        spans_all = len(body) >= 20 and len(top.cells) >= max(len(row.cells) for row in body)
        return named or (None if spans_all and len(items) < len(body) else False)
    stem = top.cells[-1].rstrip(string.digits)
    if sum(item.rstrip(string.digits) == stem for item in items) <= len(items) / 2:
        return True
    # The items are numbered too. Only a padded table would have a header like this.
    return None if len({row.width for row in rows}) == 1 and len(top.cells) == top.width else False


def _baskets_have_ids(layout: Layout) -> bool | None:
    first = layout.first
    labels = layout.sample(first)
    others = {cell for row in layout.body for cell in row.cells[first + 1 :] if cell}
    if not others:
        return False
    if layout.header and len(layout.header.cells) > first + 1:
        corner = layout.header.cell(first)
        if names.has_role(corner, "user", "order") or names.key(corner) in ("", "id"):
            return True
        return False if is_numbered(layout.header.cells[first:]) else None
    if len(labels) > 2 and all(re.fullmatch("[0-9]{1,15}", label) for label in labels):
        ids = [int(label) for label in labels]
        if sum(map(is_numeral, others)) < len(others) / 2:
            return True if are_distinct(labels) else None
        return None if ids == sorted(set(ids)) else False
    coded = len(labels) > 1 and all(re.search("[0-9]", label) for label in labels)
    apart = others.isdisjoint(labels) and (
        len(set(labels)) >= 5 or (len(labels) >= 30 and len(set(labels)) > 2)
    )
    return None if apart or (coded and others.isdisjoint(labels)) else False


def lay_out_matrix(table: Table, layout: Layout, options: Options) -> Layout:
    header, first, id_column = layout.header, layout.first, options.id_column
    if header and header.cells[0] and {row.width - header.width for row in layout.body} == {1}:
        filled = any(len(row.cells) > header.width for row in layout.body)  # R leaves out the corner cell
        header = Row(header.line, ["", *header.cells], header.width + 1) if filled else header
    layout = replace(layout, header=header)
    lead = about_the_rows(header, layout.body) if header and layout.shape == "wide" else 0
    if lead and id_column is None and not options.ignore:
        about = layout.names[:lead]
        found = [names.find(role, about) for role in ("user", "order")]
        found += [at for at in reversed(range(first, lead)) if names.key(about[at]) in names.ROW_NAMES]
        ids = next((at for at in found if at is not None and layout.sample(at)), None)
        return replace(layout, ids=ids, unused=tuple(at for at in range(first, lead) if at != ids))
    if id_column is None and header and header.cell(first) and not names.has_role(header.cell(first)):
        named = names.find("user" if layout.shape == "wide" else "item", layout.names)
        if (
            named is not None
            and are_distinct(layout.sample(named))
            and len(layout.sample(named)) == len(layout.body)
        ):
            return replace(layout, ids=named)
    if id_column is None:
        corner = header.cell(first) if header else None
        if corner == "" or any(math.isinf(number(label)) for label in layout.sample(first)):
            id_column = True
        elif corner and (names.has_role(corner, "user", "order") or names.key(corner).endswith("id")):
            id_column = names.has_role(corner) or not holds_flags(layout.body, first)
        elif holds_flags(layout.body, first):
            id_column = False
        elif corner and names.has_role(corner):
            id_column = True
        else:
            rows = "the user" if layout.shape == "wide" else "the item"
            raise _ask_id_column(table, layout, "ratings", rows)
    return replace(layout, ids=_first_kept(layout, options) if id_column else None)


def _first_kept(layout: Layout, options: Options) -> int:
    ignored = layout.without(options.ignore).unused
    return next(at for at in itertools.count(layout.first) if at not in ignored)


def _ask_id_column(table: Table, layout: Layout, data: str, owner: str) -> DataError:
    shape, first = {"shape": layout.shape}, layout.first
    choices: dict[str, dict[str, Any]] = {
        f"It names {owner}": {**shape, "id_column": True},
        f"It holds {data}, like the others": {**shape, "id_column": False},
        "Something else: leave it out": {**shape, "id_column": False, "ignore": [layout.reference(first)]},
    }
    examples = ", ".join(map(quoted, layout.sample(first)[:3]))
    return table.ask(f"The first column of {table.name} holds {examples}. What is it?", "id_column", choices)
