"""A row for each rating, purchase or order line."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.core.messages import Setting
from rulerec.core.parallel import in_threads
from rulerec.importing import baskets, matrix, names, odd_ids, outcomes, people, prices, times, values
from rulerec.importing.cells import (
    NO_ID,
    Column,
    cell_text,
    is_numeral,
    numbers,
    without_decimals,
)
from rulerec.importing.entries import Entries, split_lists
from rulerec.importing.options import NONE
from rulerec.importing.questions import AmbiguousFileError, Answers, quoted
from rulerec.importing.reading import Reading
from rulerec.importing.roles import Roles
from rulerec.importing.sample import Fit, Sample

_USES = {"user": "users", "item": "items", "rating": "ratings", "quantity": "counts", "order": "orders"}
_USES |= {"price": "prices", "total": "amounts paid", "currency": "the currency", "time": "times"}
_USES |= {"clock": "times of day", "title": "titles", "attribute": "an attribute"}
_FOOTER_ROWS = 5
_STARTS_LIKE_A_TIME = re.compile(r"[0-9]{9}|[0-9]+[-/.][0-9]+[-/.]")


def fit(sample: Sample) -> Fit:
    """Two columns or more. It is evident where several have usual names, and no other shape explains that."""
    first, width = sample.first, sample.width - sample.first
    answers: Answers = {}
    if 2 <= width <= 4 and not sample.has_table_header:
        last = sample.column(sample.width - 1)
        is_timed = width > 2 and all(map(_STARTS_LIKE_A_TIME.match, last))
        is_rated = width - is_timed > 2 and sample.holds_values(first + 2, first + 3)
        rest = {"rating": first + 3} if is_rated else {}
        rest |= {"time": sample.width} if is_timed else {}
        after = ", a rating or count" * is_rated + ", a time" * is_timed
        answers[f"A user, an item{after}"] = {"shape": "long", "user": first + 1, "item": first + 2, **rest}
        answers[f"An item, a user{after}"] = {"shape": "long", "user": first + 2, "item": first + 1, **rest}
    if width > 2 or (width == 2 and sample.has_table_header):
        answers["One user and one item, in columns that I will pick"] = {"shape": "long"}
    return Fit(answers, bool(answers) and sample.n_roles > 1 and not _may_be_other(sample))


def _may_be_other(sample: Sample) -> bool:
    first = sample.first
    starts_with_item = all(names.has_role(sample.top.cell(index), "item") for index in (first, first + 1))
    is_transposed = starts_with_item and sample.body.holds_values(first + 2)  # an id, a title, then users
    names_ratings = sample.width <= first + 4 and any(
        names.key(name) == "rating" for name in sample.top.cells
    )
    is_wide = (sample.is_numbers_under_names and not names_ratings) or matrix.is_survey(sample)
    return is_wide or is_transposed or baskets.fit(sample).is_evident


def read(reading: Reading) -> Entries:
    """An entry for each row, or for each item that a row lists."""
    _refuse_spilled_cells(reading)
    roles = Roles(reading)
    has_stars = roles.is_rated and names.has_role(roles.name("rating"), "rating")
    has_money = "price" in roles or "total" in roles
    fates = outcomes.find_columns(roles) if has_money or reading.options.drop or not has_stars else {}
    entries = _read_cells(reading, roles, fates)
    doubts = {} if reading.table.is_plain else _settle_ids(reading, roles, entries)
    _read_numbers(reading, roles, entries, doubts)
    _check_orders(reading, roles, entries)
    if "rating" in entries.numbers:  # a rating stands, whatever became of the order
        for role, index in fates.items():
            outcomes.drop_as_told(reading, entries, role, index)
    else:
        outcomes.apply(reading, entries, fates, "order" if roles.has_users else "user")
    if roles.has_users and not reading.table.is_plain:
        people.settle_guests(reading, roles, entries)
    prices.read(reading, roles, entries)
    split_lists(reading, entries, names.names_a_list(roles.name("item")))
    entries.items = _item_table(reading, roles, entries)
    _describe(reading, roles, entries, fates)
    return entries


def _read_cells(reading: Reading, roles: Roles, fates: dict[str, int]) -> Entries:
    """The rows of data, with their times parsed and their other cells as they stand."""
    wanted, is_plain = roles | fates, reading.table.is_plain
    lines, cells = reading.table.columns(reading.start, len(reading.names), {reading.first, *wanted.values()})
    first = cells[reading.first]
    moments = [cells[wanted.pop(role)] for role in ("time", "clock") if role in roles]
    unparsed = [cells[column] for column in wanted.values()]
    columns = dict(
        zip(wanted, in_threads(partial(Column.of, exact=is_plain), unparsed, len(lines)), strict=True)
    )
    del cells, unparsed  # as text they take several times the memory
    who = names.who(roles.name("user"), roles.name("item")) if roles.has_users else "baskets"
    entries = Entries(reading.summary, lines, columns, who=who)
    if not is_plain:
        _skip_what_is_not_data(entries, roles, first, lines)
    if len(entries.lines) < len(lines):
        moments = [part.iloc[np.searchsorted(lines, entries.lines)] for part in moments]
    try:
        if moments:
            _read_times(reading, entries, *moments)
    except AmbiguousFileError:
        if not is_plain or reading.options.time is not None:
            raise
        del roles["time"]  # beside the plain names, another column that is unclear is only not used
    return entries


def _refuse_spilled_cells(reading: Reading) -> None:
    """An unquoted 4,5 spills into the next column. If the last one is blank, no cell is left over to show it."""
    width = len(reading.names)
    long = [row for row in reading.body.rows if row.width > width]
    usual = [row.cell(width - 1) for row in reading.body.rows if row.width == width]
    if long and usual and all(row.cell(width - 1) for row in long) and not any(usual):
        raise DataError(
            f"Line {long[0].line:,} of {reading.file} has more cells than the table's {width} columns. "
            "Put quotes around cells that hold the separator."
        )


def _skip_what_is_not_data(entries: Entries, roles: Roles, first: pd.Series, lines: Ints) -> None:
    entries.skip("empty", np.logical_and.reduce([column.is_blank for column in entries.columns.values()]))
    if roles.name("user") and roles.name("item"):
        users_again = entries.columns["user"].matches(f"^{re.escape(roles.name('user'))}$")
        items_again = entries.columns["item"].matches(f"^{re.escape(roles.name('item'))}$")
        entries.skip("the column names again", users_again & items_again)
    is_total = np.zeros(len(entries.lines), bool)
    for row in reversed(range(1, len(entries.lines))[-_FOOTER_ROWS:]):
        label = first.iloc[np.searchsorted(lines, entries.lines[row])]
        is_labelled = names.is_total(cell_text(label)) and (first == label).sum() == 1
        is_total[row] = _sums_up(entries, row, cell_text(label).strip() if is_labelled else None)
        if not is_total[row] and entries.columns["item"].text(row):
            break
    entries.skip("totals", is_total)


def _sums_up(entries: Entries, row: int, label: str | None) -> bool:
    """`label` is a word such as Total that stands first in this row, and in no other."""
    user, item = entries.columns["user"].text(row), entries.columns["item"].text(row)
    if label is not None and not (label == item and user):  # an item may be called Total; then it has a user
        return True
    if not names.is_margin(user) or entries.columns["user"].among([user]).sum() > 1:
        return False
    # A person may be called Mean or Count. Then their row has an item that others have too.
    is_real_item = bool(item) and not is_numeral(item) and entries.columns["item"].among([item]).sum() > 1
    return names.is_total(user) or not is_real_item


def _read_times(
    reading: Reading, entries: Entries, dates: pd.Series, clocks: pd.Series | None = None
) -> None:
    seconds = times.seconds(reading, dates)
    if clocks is not None:
        seconds = seconds + np.nan_to_num(times.seconds_of_day(clocks), posinf=0)
    if reading.options.missing and np.isinf(seconds).any():
        seconds = np.where(Column.of(dates).among(reading.options.missing), np.nan, seconds)
    is_odd = np.isinf(seconds) & ~entries.columns["item"].is_blank
    if is_odd.any():
        row = int(is_odd.argmax())
        raise AmbiguousFileError(
            f"Line {entries.lines[row]:,} of {reading.file} has {quoted(cell_text(dates.iloc[row]))} where a "
            "date belongs. Correct it, or go on without dates?",
            "time",
            {"Go on without dates": {"time": NONE}},
        )
    if np.isfinite(seconds).any():
        entries.numbers["timestamp"] = seconds


def _settle_ids(reading: Reading, roles: Roles, entries: Entries) -> dict[str, int]:
    """Fill and blank the ids. Returns those that may mean "missing", with their counts."""
    columns = entries.columns
    people.fill_blanks(reading, roles, entries)
    if "title" in columns and (untitled := columns["item"].is_blank & ~columns["title"].is_blank).any():
        # Shops leave the SKU blank for products that have none.
        item, title = columns["item"], columns["title"]
        codes = np.where(untitled, title.codes + len(item.texts), item.codes)
        texts = pa.concat_arrays([without_decimals(item.texts), title.texts])
        columns["item"] = Column(codes, texts).compact()
        reading.note(f"Where the item has no id, its title serves as one ({untitled.sum():,}).")
    words = [mark for mark in reading.options.missing or [] if not is_numeral(mark)]  # 0 may be a real id
    for role in {"user", "item", "order"} & set(columns):
        columns[role] = columns[role].blanked([*NO_ID, *words])
    # A report has a row called Total under each customer. A shop may also sell something of that name.
    subtotals = columns["item"].take(columns["item"].matches("^(sub ?-?)?total:?$")).distinct()
    doubts = {text: count for text, count in columns["item"].occurrences(subtotals[:3]).items() if count > 1}
    return odd_ids.may_be_blanks(columns["user"]) | odd_ids.may_be_blanks(columns["item"]) | doubts


def _read_numbers(reading: Reading, roles: Roles, entries: Entries, doubts: dict[str, int]) -> None:
    if "rating" in roles:
        column = entries.columns.pop("rating")
        found = values.parse(reading, column, entries.lines)
        seen = values.tally(found, column)
        hints = (role for role in ("rating", "count") if names.has_role(roles.name("rating"), role))
        if "quantity" not in roles and values.are_counts(reading, column, seen, next(hints, None)):
            entries.columns["quantity"], roles["quantity"] = column, roles.pop("rating")
        else:
            entries.numbers["rating"] = found[column.codes]
            doubts = doubts | values.doubtful_ratings(seen)
    values.ask_about_missing(reading, doubts)
    if "quantity" in roles:
        column = entries.columns.pop("quantity").compact()
        # Beside ratings, a count that cannot be read costs no row.
        found = numbers(column.texts) if "rating" in roles else values.parse(reading, column, entries.lines)
        found = values.with_thousands(reading, column, np.where(np.isinf(found), np.nan, found))
        entries.numbers["quantity"] = found[column.codes]


def _check_orders(reading: Reading, roles: Roles, entries: Entries) -> None:
    """An order has one customer. A number that several share counts something else, such as their visits."""
    if "order" not in roles or reading.options.order is not None:
        return
    users, orders = entries.columns["user"], entries.columns["order"]
    is_filled = ~users.is_blank & ~orders.is_blank
    n_users = pd.Series(users.codes[is_filled]).groupby(orders.codes[is_filled]).nunique()
    if (n_users > 1).mean() > 0.2 or orders.is_blank.all():
        del entries.columns["order"], roles["order"]


def _item_table(reading: Reading, roles: Roles, entries: Entries) -> pd.DataFrame | None:
    """Each item's most frequent title and attribute."""
    about = [role for role in ("title", "attribute") if role in roles]
    if not about:
        return None
    items = entries.columns["item"].axis(reading.table.keeps_types)
    table = pd.DataFrame({"item_id": items.ids})
    for role in about:
        column = entries.columns.pop(role).blanked(NO_ID)
        is_filled = ~column.is_blank & (items.codes >= 0)
        pairs = pd.DataFrame({"item": items.codes[is_filled], "text": column.codes[is_filled]})
        counts = pairs.groupby(["item", "text"], sort=False).size()
        counts = counts.sort_values(ascending=False, kind="stable")
        best = counts.reset_index(name="count").drop_duplicates("item").set_index("item")
        n_other_texts, n_other_rows = len(counts) - len(best), len(pairs) - len(best)
        if names.key(roles.name(role)) == "title" and n_other_texts > 0.8 * n_other_rows:
            del roles[role]  # the headlines of reviews, which differ from row to row
            continue
        texts = pd.Series(column.texts.take(best["text"].to_numpy()).to_pylist(), best.index, object)
        table["title" if role == "title" else roles.name(role)] = texts
    return table


def _describe(reading: Reading, roles: Roles, entries: Entries, fates: dict[str, int]) -> None:
    sources = [f"{use} from {reading.label(roles[role])}" for role, use in _USES.items() if role in roles]
    reading.note(f"Users{', '.join(sources).removeprefix('users')}.")
    checked = dict.fromkeys(fates.values(), "checked for cancelled and returned rows")
    if others := [reading.label(index) for index in checked if index not in roles.values()]:
        reading.note(f"Checked for cancelled and returned rows: {', '.join(others)}.")
    reading.account_for_columns(checked | {index: _USES[role] for role, index in roles.items()})
    if (dated := roles.unnamed_dates) is not None:
        option = Setting("time", reading.reference(dated))
        reading.note(f"If {reading.label(dated)} says when each row happened, pass ", option, ".")
    reading.summary.columns = reading.names
    has_quantities = names.has_role(roles.name("quantity"), "quantity")
    has_orders = "order" in roles and not names.key(roles.name("order")).startswith("session")
    is_trade = has_orders or "price" in entries.numbers or has_quantities
    if outcomes.only_looked(entries).any():  # customers "bought", and these did not
        entries.who = "users" if entries.who == "customers" else entries.who
    elif entries.who in ("users", "viewers") and is_trade and "rating" not in entries.numbers:
        entries.who = "customers"
