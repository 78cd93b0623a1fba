"""Works out from the first rows where the table starts and what shape it has, or asks."""

import itertools
import math
import re
import string
from collections import Counter
from dataclasses import replace
from typing import Any

from rulerec.core.errors import DataError
from rulerec.data.readers import names
from rulerec.data.readers.cells import NO_VALUE, is_numeral, number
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
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Row, Table

_TITLE_ROWS = 30
_COMMENT = re.compile("[#%] |```|@(CONVERTED|ITEM=)")


def find_layout(table: Table, options: Options) -> Layout:
    rows = table.head(0 if table.has_header or not options.skip_lines else options.skip_lines + 1)
    if rows and re.fullmatch("sep=.?", rows[0].cells[0]):
        rows = rows[1:]
    if not rows:
        raise DataError(
            f"{table.name} is empty{' after skip_lines' * bool(options.skip_lines)}. Check the export."
        )
    rows = _with_one_header(rows)
    header = True if table.has_header else options.header
    shape = options.shape or ("long" if options.names_columns else None)
    if shape in (None, "long") and header is not False and (at := _named_header(rows, options)) is not None:
        layout = _split(table, "long", rows[at:], True)
        if shape or not _only_seems_long(layout):
            return layout
        rows = rows[at:]

    fixed = table.has_header or options.skip_lines is not None
    if not fixed:
        rows = list(itertools.dropwhile(lambda row: _COMMENT.match(row.cells[0]), rows)) or rows
    while len(rows) > 2 and names.is_margin(next(filter(None, rows[-1].cells))):
        rows = rows[:-1]
    trimmed = rows if fixed else rows[_title_rows(rows) :]
    shape = shape or _evident_shape(trimmed, header)
    if shape is None:
        raise _ask_shape(table, trimmed, header)
    if shape == "baskets":
        return _baskets(table, rows, header, fixed, options)
    if header is None:
        header = has_header(trimmed, shape)
    if header is None:
        raise _ask_header(table, trimmed[0])
    layout = _split(table, shape, trimmed, header)
    return layout if shape == "long" else _matrix(table, layout, options)


def _split(table: Table, shape: str, rows: list[Row], header: bool) -> Layout:
    if header and len(rows) == 1:
        raise DataError(f"{table.name} has column names but no rows under them. Check the export.")
    return Layout(shape, rows[0] if header else None, rows[header:])


def _named_header(rows: list[Row], options: Options) -> int | None:
    given = {
        names.key(name)
        for name in (options.user, options.item)
        if isinstance(name, str) and not name.isdigit() and names.key(name)
    }
    top = list(enumerate(rows[:_TITLE_ROWS]))
    found = [at for at, row in top if given and given <= set(map(names.key, row.cells))]
    found = found or [at for at, row in top if names.names_user_and_item(row.cells)]
    # A basket may hold a cart and a book. Unlike column names, those turn up again among other cells.
    found = [at for at in found if given or not _is_basket(rows[at], rows)]
    # A title block can say "Customer, all, Product, all" too. The header is the one with most known names.
    return max(found, key=lambda at: sum(map(names.has_role, rows[at].cells)), default=None)


def _is_basket(top: Row, rows: list[Row]) -> bool:
    named = {cell for cell in top.cells if names.has_role(cell)}
    others = [row for row in rows if row.line > top.line and not named.isdisjoint(row.cells)]
    return len(named) == 2 and is_ragged(rows) and any(row.cells != top.cells for row in others)


def _with_one_header(rows: list[Row]) -> list[Row]:
    """pandas can write the name of a pivot table's rows on a line of its own, under the column names."""
    for at, row in enumerate(rows[1:3], 1):
        alone = len(row.cells) == 1 < row.width and names.has_role(row.cells[0], "user", "order", "item")
        if (
            alone
            and names.has_role(rows[at - 1].cells[0])
            and rows[at + 1 :]
            and holds_values(rows[at + 1 :])
        ):
            return [rows[at - 1]._replace(cells=row.cells + rows[at - 1].cells[1:]), *rows[at + 1 :]]
    return rows


def _only_seems_long(layout: Layout) -> bool:
    """True for a matrix with an item called "book", and for lines that run on past "order,items"."""
    known = layout.names
    item = names.find("item", known)
    if item is None or layout.header is None:
        return False
    if item == len(layout.header.cells) - 1 == layout.first + 1:
        longer = sum(len(row.cells) > item + 1 for row in layout.body)
        return longer > (0 if names.names_a_list(known[item]) else len(layout.body) / 2)
    if known[item].lower().endswith("id") or (sum(map(names.has_role, known)) > 2 and len(known) < 20):
        return False
    return are_distinct(layout.sample(layout.first)) and holds_stars(layout.body, layout.first + 1)


def _title_rows(rows: list[Row]) -> int:
    """How many rows stand above a table: they are narrower than it, and do not look like its data."""
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]

    def is_title(row: Row) -> bool:
        filled = [cell for cell in row.cells if cell]
        return len(row.cells) < usual and (
            len(filled) == 1 or (len(filled) == 2 and not is_numeral(filled[0]))
        )

    at = next((at for at, row in enumerate(rows[:_TITLE_ROWS]) if not is_title(row)), 0)
    rest = rows[at:]
    regular = len(rest) >= 5 and len({row.width for row in rest}) == 1 and not is_ragged(rest)
    return at if regular or (len(rest) > 1 and has_header(rest, "wide") and holds_values(rest[1:])) else 0


def _evident_shape(rows: list[Row], header: bool | None) -> str | None:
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


def _baskets(table: Table, rows: list[Row], header: bool | None, fixed: bool, options: Options) -> Layout:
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
    top, first = rows[0], first_column(rows)
    if header is None:
        header = _baskets_have_header(rows, first)
    if header is None:
        raise _ask_header(table, top)
    layout = _split(table, "baskets", rows, header)
    id_column = options.id_column
    if id_column is None:
        id_column = False if options.ignore else _baskets_have_ids(layout)
    if id_column is None:
        raise _ask_id_column(table, layout, "an item", "the customer or the basket")
    return replace(layout, ids=_first_kept(layout, options) if id_column else None)


def _baskets_have_header(rows: list[Row], first: int) -> bool | None:
    top, body = rows[0], rows[1:]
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


def _matrix(table: Table, layout: Layout, options: Options) -> Layout:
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
    ignored = {layout.position("ignore", column) for column in options.ignore}
    return next(at for at in itertools.count(layout.first) if at not in ignored)


def _ask_header(table: Table, top: Row) -> DataError:
    return table.ask(
        f"Line {top.line} of {table.name} starts with {quoted(', '.join(top.cells[:4]))}. "
        "Does it name the columns, or is it data?",
        "header",
        {"It names the columns": {"header": True}, "It is data": {"header": False}},
    )


def _ask_id_column(table: Table, layout: Layout, data: str, owner: str) -> DataError:
    shape, first = {"shape": layout.shape}, layout.first
    choices: dict[str, dict[str, Any]] = {
        f"It names {owner}": {**shape, "id_column": True},
        f"It holds {data}, like the others": {**shape, "id_column": False},
        "Something else: leave it out": {**shape, "id_column": False, "ignore": [layout.reference(first)]},
    }
    examples = ", ".join(map(quoted, layout.sample(first)[:3]))
    return table.ask(f"The first column of {table.name} holds {examples}. What is it?", "id_column", choices)


def _ask_shape(table: Table, rows: list[Row], header: bool | None) -> DataError:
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
