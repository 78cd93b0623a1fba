"""Turns a long frame of user, item and rating into a sparse matrix."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.core.errors import DataError
from rulerec.data.ids import encode_ids, id_text
from rulerec.data.summary import ImportSummary


class Encoded(NamedTuple):
    matrix: sparse.csr_array
    user_ids: Objects
    item_ids: Objects
    timestamps: Floats | None
    summary: ImportSummary


def encode_frame(frame: pd.DataFrame) -> Encoded:
    """Drop the rows with a blank, keep the latest of each duplicate, and account for both."""
    if not isinstance(frame, pd.DataFrame) or not {"user_id", "item_id"} <= set(frame.columns):
        raise DataError("Pass a DataFrame with the columns user_id, item_id and, optionally, rating.")
    users, user_ids = encode_ids(frame["user_id"])
    items, item_ids = encode_ids(frame["item_id"])
    values = _ratings(frame["rating"]) if "rating" in frame else np.ones(len(frame))
    times = _seconds(frame["timestamp"]) if "timestamp" in frame else None

    usable = np.ones(len(frame), bool)
    dropped = {}
    for reason, blank in {"no user": users < 0, "no item": items < 0, "no rating": np.isnan(values)}.items():
        if (blank := blank & usable).any():
            dropped[reason] = np.flatnonzero(blank) + 1
            usable &= ~blank
    if not usable.any():
        raise DataError("No row holds a user, an item and a rating. Check that the right columns are filled.")
    rows = np.flatnonzero(usable).astype(np.int32)
    if dropped:
        users, user_ids = _without_unused(users[rows], user_ids)
        items, item_ids = _without_unused(items[rows], item_ids)

    cells = _cells_in_order(users, items, rows, (len(user_ids), len(item_ids)))
    superseded = _superseded(cells, times)
    merged = np.sort(cells.data[superseded]).astype(np.int64) + 1
    if len(merged):
        cells = keep_entries(cells, ~superseded)
    matrix = sparse.csr_array((values[cells.data], cells.indices, cells.indptr), shape=cells.shape)
    summary = ImportSummary(matrix.nnz, merged, dropped)
    return Encoded(matrix, user_ids, item_ids, None if times is None else times[cells.data], summary)


def keep_entries(matrix: sparse.csr_array, keep: Flags) -> sparse.csr_array:
    """The matrix with only the flagged entries. Stored zeros stay, since a rating of 0 is not unknown."""
    kept = np.flatnonzero(keep)
    indptr = np.searchsorted(kept, matrix.indptr).astype(np.int32)
    return sparse.csr_array((matrix.data[kept], matrix.indices[kept], indptr), shape=matrix.shape)


def align_items(items: pd.DataFrame | None, item_ids: Objects) -> pd.DataFrame:
    """The item table with a row for each id, in order. An item without a title goes by its id."""
    texts = pd.Index([id_text(item) for item in item_ids])
    if items is None:
        return pd.DataFrame({"title": texts})
    if not isinstance(items, pd.DataFrame) or "item_id" not in items:
        raise DataError("The item table needs an item_id column, beside title and any attributes.")
    table = items.set_index(items["item_id"].map(id_text)).drop(columns="item_id")
    table = table[~table.index.duplicated(keep="last")].reindex(texts).reset_index(drop=True)
    given = table.pop("title") if "title" in table else [None] * len(texts)
    titles = [
        text if pd.isna(title) or not str(title).strip() else id_text(title)
        for title, text in zip(given, texts, strict=True)
    ]
    table.insert(0, "title", titles)
    return table


def _ratings(column: pd.Series) -> Floats:
    values = pd.to_numeric(column, errors="coerce").to_numpy(np.float64, na_value=np.nan)
    odd = column[~np.isfinite(values)].dropna()
    odd = odd[odd.astype(str).str.strip() != ""]
    if len(odd):
        raise DataError(
            f"The rating {odd.iloc[0]!r} at index {odd.index[0]} is not a finite number. "
            "Correct it, or leave it blank for unknown."
        )
    return values


def _seconds(column: pd.Series) -> Floats:
    if pd.api.types.is_datetime64_any_dtype(column):
        column = (pd.to_datetime(column, utc=True) - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    try:
        return pd.to_numeric(column).to_numpy(np.float64, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise DataError("timestamp must hold numbers or datetimes. Convert it with pd.to_datetime.") from error


def _without_unused(codes: Ints, ids: Objects) -> tuple[Ints, Objects]:
    used = np.bincount(codes, minlength=len(ids)) > 0
    return (np.cumsum(used, dtype=np.int32) - 1)[codes], ids[used]


def _cells_in_order(users: Ints, items: Ints, rows: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """Row numbers by user, then item, then row. Two of scipy's transposes are two linear-time stable sorts."""
    one_each = np.arange(len(rows) + 1, dtype=np.int32)
    by_item = sparse.csr_array((users, items, one_each), shape=(len(rows), shape[1])).tocsc()
    return sparse.csc_array((rows[by_item.indices], by_item.data, by_item.indptr), shape=shape).tocsr()


def _superseded(cells: sparse.csr_array, times: Floats | None) -> Flags:
    """Flags all but the latest entry of each user and item: by time, then by row."""
    repeats_next = np.append(cells.indices[1:] == cells.indices[:-1], False)
    repeats_next[cells.indptr[1:] - 1] = False
    if times is not None and repeats_next.any():
        involved = np.flatnonzero(repeats_next | np.roll(repeats_next, 1))
        pair = np.cumsum(~np.roll(repeats_next[involved], 1))
        rows = cells.data[involved]
        cells.data[involved] = rows[np.lexsort((np.nan_to_num(times[rows], nan=-np.inf), pair))]
    return repeats_next
