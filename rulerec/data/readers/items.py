"""The item table: ids, titles and any attributes."""

import pandas as pd
import pyarrow as pa

from rulerec.core.arrays import Objects
from rulerec.core.errors import DataError
from rulerec.data.readers import names
from rulerec.data.readers.cells import Column, all_match, is_numeral, numbers
from rulerec.data.readers.questions import quoted
from rulerec.data.readers.table import Table


def read_items(table: Table, item_ids: Objects) -> pd.DataFrame:
    """The columns item_id, title if there is one, and the attributes under their own names."""
    rows, wanted = table.head(), set(item_ids)
    if not rows:
        raise DataError(f"The item table {table.name} is empty. Check the export, or leave it out.")
    top = next((row for row in rows[:30] if len(row.cells) > 1 and any(map(_is_name, row.cells))), None)
    if top is None:
        top = next((row for row in rows if len(row.cells) > 1), rows[0])
    headed = table.has_header or any(map(_is_name, top.cells))
    headed = headed or (wanted.isdisjoint(top.cells) and not is_numeral(top.cells[0]))
    labels = [top.cell(at) if headed else "" for at in range(top.width)]
    _, columns = table.columns(top.line + headed, top.width, range(top.width))

    # The named id column, unless none of its ids is rated. Then the column that holds most of them.
    named = names.find("item", labels)
    if named is None or names.has_role(labels[named], "title"):
        named = next((at for at, label in enumerate(labels) if names.key(label) == "id"), named)
    found = {} if named is None else {named: _ids(columns[named])}
    if not any(ids.isin(wanted).any() for ids in found.values()):
        found = {at: _ids(column) for at, column in columns.items() if labels[at] or not headed}
    key = max(found, key=lambda at: found[at][found[at].isin(wanted)].nunique())
    if not found[key].isin(wanted).any():
        raise DataError(
            f"No column of the item table {table.name} holds the data's item ids, such as "
            f"{quoted(item_ids[0])}. Check that the two files belong together."
        )

    others = [at for at in columns if at != key and not all_match(columns[at].texts, "^$")]
    others = [at for at in others if labels[at] or not headed]
    title = names.find("title", labels, [key])
    if title is None or names.key(labels[title]) == "description":
        title = next((at for at in others if names.key(labels[at]) == "name"), title)
    if title is None and not any(names.has_role(label, "title") for label in labels):
        title = next((at for at in others if _reads_as_titles(columns[at])), None)
    frame = {"item_id": found[key]}
    for at in others:
        name = "title" if at == title else labels[at] or f"column {at + 1}"
        taken = name in frame or (name == "title" and at != title)
        frame[f"{name} ({at + 1})" if taken else name] = (
            _texts(columns[at]) if at == title else _typed(columns[at])
        )
    return pd.DataFrame(frame)


def _is_name(cell: str) -> bool:
    return names.has_role(cell, "item", "attribute") or names.key(cell) in ("id", "name")


def _ids(column: Column) -> pd.Series:
    return pd.Series(column.ids().to_list(), dtype=str)


def _reads_as_titles(column: Column) -> bool:
    return len(column.texts) > 0.8 * len(column.codes) and not all_match(column.texts, r"^[-0-9.,/: ]*$")


def _texts(column: Column) -> pd.Series:
    texts = [text or None for text in column.texts.to_pylist()]
    return pa.array(texts, pa.string()).take(column.codes).to_pandas()


def _typed(column: Column) -> pd.Series:
    """Years and prices become numbers. Codes with leading zeros stay text."""
    if not all_match(column.texts, r"^(-?(0|[1-9][0-9]{0,14})(\.[0-9]+|,[0-9]{1,2})?)?$"):
        return _texts(column)
    return pd.Series(numbers(column.texts)[column.codes]).convert_dtypes()
