"""The table of the items' titles and attributes."""

import pandas as pd

from rulerec.core.arrays import Objects
from rulerec.core.errors import DataError
from rulerec.data.ids import id_text


def align_items(items: pd.DataFrame | None, item_ids: Objects) -> pd.DataFrame:
    """The item table with a row for each id, in order. An item without a title goes by its id."""
    texts = pd.Index(item_ids)
    if texts.inferred_type != "string":
        texts = pd.Index([id_text(item) for item in item_ids])
    if items is None:
        return pd.DataFrame({"title": texts})
    if not isinstance(items, pd.DataFrame) or "item_id" not in items:
        raise DataError("The item table needs an item_id column, beside title and any attributes.")

    table = items.set_index(items["item_id"].map(id_text)).drop(columns="item_id")
    table = _one_row_each(table[table.index.isin(texts)]).reindex(texts).reset_index(drop=True)
    given = table.pop("title") if "title" in table else [None] * len(texts)
    titles = [
        text if pd.isna(title) or not str(title).strip() else id_text(title)
        for title, text in zip(given, texts, strict=True)
    ]
    table.insert(0, "title", titles)
    return table


def _one_row_each(table: pd.DataFrame) -> pd.DataFrame:
    """Merge the rows of each id. Its last title stands, and other values that differ are joined: "Crime|Drama"."""
    if table.index.is_unique:
        return table
    merged = table.groupby(level=0, sort=False).last()  # of each column, the last value that is not blank
    for name in table.columns.drop("title", errors="ignore"):
        texts = table[name].dropna().map(id_text).astype(str).str.strip()
        pairs = pd.DataFrame({"id": texts.index, "text": texts.to_numpy()})
        pairs = pairs[pairs["text"] != ""].drop_duplicates()
        if pairs["id"].duplicated().any():
            merged[name] = pairs.groupby("id")["text"].agg("|".join)
    return merged
