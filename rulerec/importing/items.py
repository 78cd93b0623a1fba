"""The item table, with ids, titles and attributes, and the lines that are probably not products."""

import numpy as np
import pandas as pd

from rulerec.core.errors import DataError
from rulerec.core.messages import Message, Setting
from rulerec.data.catalog import align_items
from rulerec.data.ids import Axis, id_text
from rulerec.data.products import are_fees
from rulerec.importing import names
from rulerec.importing.cells import Column, is_numeral, matches, numbers
from rulerec.importing.entries import Entries
from rulerec.importing.files import movielens
from rulerec.importing.files.table import FrameTable, Table
from rulerec.importing.questions import listed, quoted


def add_table(entries: Entries, items: Axis, table: Table, exact: bool) -> None:
    """Give the entries the titles and attributes of an item table, and say how many it describes."""
    ids = list(map(id_text, items.ids))
    frame = _read_items(table, ids, exact)
    found = frame["item_id"].map(id_text)
    found = found[found.isin(ids)]
    name = f"{table.name}, {table.form}," if table.form.startswith("Excel") else table.name
    note = f"The item table {name} describes {found.nunique():,} of the {len(ids):,} items."
    if repeats := len(found) - found.nunique():
        note += f" Of its rows, {repeats:,} repeat an id."
    entries.note(note)
    if entries.items is not None and "title" in entries.items and "title" not in frame:
        titles = entries.items[["item_id", "title"]].assign(item_id=entries.items["item_id"].map(id_text))
        frame = titles.merge(frame.assign(item_id=frame["item_id"].map(id_text)), how="left", on="item_id")
    entries.items = frame


def set_apart_fees(entries: Entries, items: Axis, leave_out: bool) -> Axis:
    """Name postage, fees and the like, and leave them out if told to. Returns the items that stay."""
    titles = align_items(entries.items, items.ids)["title"]
    is_fee = are_fees(titles)
    if not is_fee.any():
        return items
    rows = np.append(is_fee, False)[items.codes]
    by_frequency = pd.Series(titles.to_numpy()[np.sort(items.codes[rows])]).value_counts()
    entries.summary.not_products = list(by_frequency.index)
    if not leave_out:
        found = f"Not products, so never recommended: {listed(by_frequency.index, 10)}. "
        entries.note(Message(found, Setting("products_only", True), " also takes them out of the data."))
        return items
    entries.note(f"Left out as not products: {listed(by_frequency.index, 10)}.")
    entries.drop({"not a product": rows})
    return items.take(~rows).compact()


def _read_items(table: Table, item_ids: list[str], exact: bool) -> pd.DataFrame:
    """The columns item_id, title if there is one, and the attributes under their own names."""
    if isinstance(table, FrameTable) and table.keeps_types and "item_id" in table.frame:
        return _of_frame(table.frame, exact)
    labels, columns = _read_columns(table, set(item_ids))
    key, ids = _find_ids(labels, columns, set(item_ids))
    if not ids.isin(item_ids).any():
        raise DataError(
            f"No column of the item table {table.name}, such as item_id, holds the data's ids, such as "
            f"{quoted(item_ids[0])}. Check that the two belong together."
        )
    del columns[key]
    others = {index: column for index, column in columns.items() if not column.is_blank.all()}
    title = _find_title(labels, key, others)
    frame = {"item_id": ids}
    for index, column in others.items():
        name = "title" if index == title else labels[index] or f"column {index + 1}"
        is_taken = name in frame or (name == "title" and index != title)
        name += f" ({index + 1})" if is_taken else ""
        frame[name] = _texts(column) if index == title else _typed(column)
    return movielens.with_years(pd.DataFrame(frame))


def _of_frame(frame: pd.DataFrame, exact: bool) -> pd.DataFrame:
    """A frame with an item_id column stays as it is, but for the spelling of its ids and of "title"."""
    labels = list(map(str, frame.columns))
    title = names.find_title(labels, labels.index("item_id"), [labels.index("item_id")])
    if title is not None and "title" not in labels:
        frame = frame.rename(columns={frame.columns[title]: "title"})
    if exact:
        return frame
    return frame.assign(item_id=Column.of(frame["item_id"]).axis(keep_types=True).values())


def _read_columns(table: Table, wanted: set[str]) -> tuple[list[str], dict[int, Column]]:
    rows = table.head(most=30)
    if not rows:
        raise DataError(f"The item table {table.name} is empty. Check the export, or leave it out.")
    top, is_header = rows[0], True
    if not table.is_named:
        tabular = [row for row in rows if len(row.cells) > 1] or rows
        named = [row for row in tabular if any(map(_is_usual_name, row.cells))]
        top = (named or tabular)[0]
        is_header = bool(named) or (wanted.isdisjoint(top.cells) and not is_numeral(top.cells[0]))
    labels = [top.cell(index) if is_header else "" for index in range(top.width)]
    _, columns = table.columns(top.line + is_header, top.width)
    return labels, {
        at: Column.of(cells) for at, cells in enumerate(columns) if labels[at] or not is_header or not at
    }


def _is_usual_name(cell: str) -> bool:
    return names.has_role(cell, "item", "attribute") or names.key(cell) in ("id", "name")


def _find_ids(labels: list[str], columns: dict[int, Column], wanted: set[str]) -> tuple[int, pd.Series]:
    """The named id column, unless none of its ids is in the data. Then the column that holds most of them."""
    named = names.find("item", labels)
    if named is None or names.has_role(labels[named], "title"):
        named = next((index for index, label in enumerate(labels) if names.key(label) == "id"), named)
    found = {}
    for index in sorted(columns, key=lambda index: (index != named, not labels[index])):
        found[index] = pd.Series(columns[index].axis().values(), dtype=object)
        if index == named and found[index].isin(wanted).any():
            break
    key = max(found, key=lambda index: len(wanted.intersection(found[index])))
    if not labels[0] and any(labels) and key != 0:  # the row numbers that pandas and R write
        del columns[0]
    return key, found[key]


def _find_title(labels: list[str], key: int, others: dict[int, Column]) -> int | None:
    title = names.find_title(labels, key, [key])
    if title is None or names.key(labels[title]) == "description":
        title = next((index for index in others if names.key(labels[index]) == "name"), title)
    if title is not None or names.has_role(labels[key], "title"):
        return title
    varied = [index for index, column in others.items() if len(column.texts) > 0.8 * len(column.codes)]
    worded = (index for index in varied if not matches(others[index].texts, r"^[-0-9.,/: ]*$").all())
    return next(worded, None)


def _texts(column: Column) -> pd.Series:
    return column.texts.take(column.codes).to_pandas().mask(column.is_blank)


def _typed(column: Column) -> pd.Series:
    """Years and prices become numbers. Codes with leading zeros stay text."""
    if not matches(column.texts, r"^(-?(0|[1-9][0-9]{0,14})(\.[0-9]+|,[0-9]{1,2})?)?$").all():
        return _texts(column)
    return pd.Series(numbers(column.texts)[column.codes]).convert_dtypes()
