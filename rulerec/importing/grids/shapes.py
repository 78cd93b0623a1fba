"""Finds where the table starts, and takes the one shape that fits it, or asks."""

import itertools
import re
from collections import Counter

from rulerec.core.errors import DataError
from rulerec.core.wording import capitalized
from rulerec.importing import names
from rulerec.importing.body import Body
from rulerec.importing.cells import is_numeral
from rulerec.importing.files.table import Row, Table
from rulerec.importing.grids import attributes, baskets, matrix
from rulerec.importing.grids.sample import Sample, are_distinct
from rulerec.importing.options import SHAPES, Reading
from rulerec.importing.questions import AmbiguousFileError, quoted
from rulerec.importing.times import LIKE_A_DATE

_TITLE_ROWS = 30
_COMMENT = re.compile("[#%] |```|@(CONVERTED|ITEM=)")
# Under the column names, Markdown and SQL shells draw a line, and Orange gives each column's type and role.
_UNDER_NAMES = re.compile(":?-{3,}:?|discrete|continuous|string|class|meta|ignore")


def find_body(table: Table, options: Reading) -> Body:
    """The table with the shape and header that the options give or its first rows make evident."""
    rows = _first_rows(table, options)
    is_named = table.is_named
    header = True if is_named else options.header
    shape = options.shape or ("long" if options.named_columns else None)
    if shape in (None, "long") and header is not False:
        index = _find_usual_names(rows[:1] if is_named else rows, options)
        if index is not None and (shape or not _only_seems_long(Sample(rows[index:]))):
            return Body(table, "long", rows[index:], True)
        rows = rows[index:]

    start_is_known = is_named or options.skip_lines is not None
    rows = _without_footer(rows if start_is_known else _without_comments(rows))
    sample = Sample(rows if start_is_known else rows[_count_title_rows(rows) :], header)
    shape = shape or _evident_shape(table, sample)
    if shape == "baskets":  # a title cannot be told from a short basket by its width
        if not start_is_known:
            baskets.ask_about_title(table.name, Sample(rows, header))
        return Body(table, shape, rows, baskets.has_header(Sample(rows, header)))
    if shape in ("wide", "transposed"):
        return Body(table, shape, matrix.with_corner(sample), sample.has_matrix_header)
    header = sample.has_table_header  # attributes are of little use without names, so they likely have them
    return Body(table, shape, sample.rows, header if shape == "long" else header is not False)


def _evident_shape(table: Table, sample: Sample) -> str:
    if sample.body.rows and (
        shape := "baskets" if baskets.are_evident(sample) else matrix.evident_way_up(sample)
    ):
        return shape
    if table.form == "ARFF":
        return "attributes"
    may_be_matrix = matrix.is_likely(sample)
    if sample.n_roles > 1 and not may_be_matrix:
        return "long"
    is_dated = any(re.match(LIKE_A_DATE, cell) for cell in sample.rows[-1].cells)
    is_likely = {
        "baskets": baskets.are_likely(sample) and not is_dated and not sample.is_numbers_under_names,
        "wide": may_be_matrix and not names.has_role(sample.top.cell(sample.first), "item"),
        "transposed": may_be_matrix,
        "attributes": attributes.are_likely(sample) and not is_dated,
    }
    shapes = sorted(SHAPES, key=lambda shape: not is_likely.get(shape))
    lacks = "no column names" if sample.has_table_header is False else "no columns named like user and item"
    question = f"{table.name} has {lacks} to tell its shape by. What does it have?"
    raise AmbiguousFileError(
        question, "shape", {capitalized(SHAPES[shape]): {"shape": shape} for shape in shapes}
    )


def _first_rows(table: Table, options: Reading) -> list[Row]:
    if table.is_named:
        rows = table.head()
    else:
        rows = table.head((options.skip_lines or 0) + 1)
        rows = _with_one_header([row for row in rows if not re.fullmatch("sep=.?", row.cells[0])])
    if not rows:
        after = " after the lines skipped" if options.skip_lines else ""
        raise DataError(f"{table.name} is empty{after}. Check the export.")
    # A spreadsheet that opens a CSV file with the wrong separator puts each line into its first column.
    if len(rows[0].cells) == 1 and sum(len(row.cells) == 1 for row in rows) > len(rows) / 2:
        parts = re.split("[,;\t|]", rows[0].cells[0])
        if names.names_user_and_item(parts) and sum(map(names.has_role, parts)) > len(parts) / 2:
            raise DataError(
                f"{table.name} has each whole row in one cell, as in {quoted(rows[0].cells[0])}. "
                "Check the separator, or split the cells with Text to Columns and save it again."
            )
    return rows


def _with_one_header(rows: list[Row]) -> list[Row]:
    rows = [row for index, row in enumerate(rows) if not (0 < index < 4 and _is_under_names(row, index))]
    # pandas can write the name of a pivot table's rows on a line of its own, under the column names.
    for index, (above, row) in enumerate(itertools.pairwise(rows[:3]), 1):
        is_alone = len(row.cells) == 1 < row.width and names.has_role(row.cells[0], "user", "order", "item")
        if is_alone and names.has_role(above.cells[0]) and Sample(rows[index + 1 :]).holds_values(1):
            return [above._replace(cells=row.cells + above.cells[1:]), *rows[index + 1 :]]
    return rows


def _is_under_names(row: Row, index: int) -> bool:
    is_short_types = index == 1 and set(row.cells) <= set("dcs") and not are_distinct(row.cells)
    return is_short_types or all(_UNDER_NAMES.fullmatch(cell) for cell in row.cells if cell)


def _find_usual_names(rows: list[Row], options: Reading) -> int | None:
    """Which row names the user and the item, as the options do or as usual."""
    given = {names.key(name) for name in (options.user, options.item) if isinstance(name, str)}
    given = {name for name in given if name and not name.isdigit()}
    top = list(enumerate(rows[:_TITLE_ROWS]))
    found = [index for index, row in top if given and given <= set(map(names.key, row.cells))]
    found = found or [index for index, row in top if names.names_user_and_item(row.cells)]
    # A title block can say "Customer, all, Product, all" too. The header is the one with most known names.
    return max(found, key=lambda index: Sample(rows[index:]).n_roles, default=None)


def _only_seems_long(sample: Sample) -> bool:
    """True for a matrix with an item called "book", and for lines that run on past "order,items"."""
    known, body = sample.top.cells, sample.body
    item = names.find("item", known)
    if item is None or not body.rows:
        return False
    if item == len(known) - 1 == sample.first + 1:
        longer = sum(len(row.cells) > len(known) for row in body.rows)
        return longer > (0 if names.names_a_list(known[item]) else len(body.rows) / 2)
    if known[item].lower().endswith("id") or (sample.n_roles > 2 and len(known) < 20):
        return False
    holds_numbers = body.holds_values(item, item + 1) or not any(body.column(item))
    return holds_numbers and are_distinct(body.column(sample.first)) and body.holds_stars(sample.first + 1)


def _without_comments(rows: list[Row]) -> list[Row]:
    return list(itertools.dropwhile(lambda row: _COMMENT.match(row.cells[0]), rows)) or rows


def _without_footer(rows: list[Row]) -> list[Row]:
    while len(rows) > 2 and names.is_margin(next(filter(None, rows[-1].cells))):
        rows = rows[:-1]
    return rows


def _count_title_rows(rows: list[Row]) -> int:
    """How many rows stand above a table: they are narrower than it, and do not look like its data."""
    usual = Counter(len(row.cells) for row in rows).most_common(1)[0][0]

    def is_title(row: Row) -> bool:
        filled = list(filter(None, row.cells))
        is_label = len(filled) == 1 or (len(filled) == 2 and not is_numeral(filled[0]))
        return is_label and len(row.cells) < usual

    index = next((index for index, row in enumerate(rows[:_TITLE_ROWS]) if not is_title(row)), 0)
    rest = Sample(rows[index:])
    is_regular = len(rest.rows) >= 5 and len({row.width for row in rest.rows}) == 1 and not rest.is_ragged
    return index if is_regular or rest.is_numbers_under_names else 0
