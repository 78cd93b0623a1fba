"""Works out from the first rows where the table starts and what shape it has, or asks."""

import itertools
import re
from collections import Counter

from rulerec.core.errors import DataError
from rulerec.data.readers import names
from rulerec.data.readers.cells import is_numeral
from rulerec.data.readers.clues import (
    are_distinct,
    has_header,
    holds_stars,
    holds_values,
    is_ragged,
)
from rulerec.data.readers.grid_layouts import lay_out_baskets, lay_out_matrix
from rulerec.data.readers.layout import Layout
from rulerec.data.readers.options import Options
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.shapes import ask_shape, evident_shape
from rulerec.data.readers.table import Row, Table

_TITLE_ROWS = 30
_RULE = re.compile(":?-{3,}:?")
_COMMENT = re.compile("[#%] |```|@(CONVERTED|ITEM=)")


def find_layout(table: Table, options: Options) -> Layout:
    rows = table.head(0 if table.has_header or not options.skip_lines else options.skip_lines + 1)
    if rows and re.fullmatch("sep=.?", rows[0].cells[0]):
        rows = rows[1:]
    if not rows:
        raise DataError(
            f"{table.name} is empty{' after skip_lines' * bool(options.skip_lines)}. Check the export."
        )
    _refuse_rows_in_one_cell(table, rows)
    rows = _with_one_header(_without_rule(rows))
    header = True if table.has_header else options.header
    shape = options.shape or ("long" if options.names_columns else None)
    if shape in (None, "long") and header is not False and (at := _named_header(rows, options)) is not None:
        layout = Layout.of(table, "long", rows[at:], True)
        if shape or not _only_seems_long(layout):
            return layout
        rows = rows[at:]

    fixed = table.has_header or options.skip_lines is not None
    if not fixed:
        rows = list(itertools.dropwhile(lambda row: _COMMENT.match(row.cells[0]), rows)) or rows
    while len(rows) > 2 and names.is_margin(next(filter(None, rows[-1].cells))):
        rows = rows[:-1]
    trimmed = rows if fixed else rows[_title_rows(rows) :]
    shape = shape or evident_shape(trimmed, header)
    if shape is None:
        raise ask_shape(table, trimmed, header)
    if shape == "baskets":
        return lay_out_baskets(table, rows, header, fixed, options)
    layout = Layout.of(table, shape, trimmed, has_header(trimmed, shape) if header is None else header)
    return layout if shape == "long" else lay_out_matrix(table, layout, options)


def _refuse_rows_in_one_cell(table: Table, rows: list[Row]) -> None:
    """A spreadsheet that opens a CSV file with the wrong separator puts each line into its first column."""
    if sum(len(row.cells) == 1 for row in rows) > len(rows) / 2 and len(rows[0].cells) == 1:
        parts = re.split("[,;\t|]", rows[0].cells[0])
        if names.names_user_and_item(parts) and sum(map(names.has_role, parts)) > len(parts) / 2:
            raise DataError(
                f"{table.name} has each whole row in one cell, as in {quoted(rows[0].cells[0])}. "
                "Check the separator, or split the cells with Text to Columns and save it again."
            )


def _without_rule(rows: list[Row]) -> list[Row]:
    """Markdown and SQL shells draw a line under the column names."""
    for at, row in enumerate(rows[1:3], 1):
        if all(_RULE.fullmatch(cell) for cell in row.cells if cell):
            return rows[:at] + rows[at + 1 :]
    return rows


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
