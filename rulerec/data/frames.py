"""Turns a long frame of user, item and rating into a sparse matrix."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints, Objects
from rulerec.core.blocks import in_blocks, look_up
from rulerec.core.csr import keep_entries
from rulerec.core.errors import DataError
from rulerec.core.parallel import in_threads, n_threads
from rulerec.data.ids import Axis, id_text
from rulerec.data.summary import ImportSummary


class Encoded(NamedTuple):
    matrix: sparse.csr_array
    user_ids: Objects
    item_ids: Objects
    timestamps: Floats | None
    summary: ImportSummary


def encode_frame(frame: pd.DataFrame) -> Encoded:
    if not isinstance(frame, pd.DataFrame) or not {"user_id", "item_id"} <= set(frame.columns):
        raise DataError("Pass a DataFrame with the columns user_id, item_id and, optionally, rating.")
    values = _ratings(frame["rating"]) if "rating" in frame else np.ones(len(frame), np.int8)
    times = _seconds(frame["timestamp"]) if "timestamp" in frame else None
    return encode(Axis.of(frame["user_id"]), Axis.of(frame["item_id"]), values, times)


def encode(users: Axis, items: Axis, values: Floats | Ints, times: Floats | None) -> Encoded:
    """Drop the rows with a blank, keep the latest of each duplicate, and account for both."""
    rows, dropped = None, dict[str, Ints]()
    if not len(values) or min(users.codes.min(), items.codes.min()) < 0 or np.isnan(values.min()):
        usable = np.ones(len(values), bool)
        blanks = {"no user": users.codes < 0, "no item": items.codes < 0, "no rating": np.isnan(values)}
        for reason, blank in blanks.items():
            if (blank := blank & usable).any():
                dropped[reason] = np.flatnonzero(blank) + 1
                usable &= ~blank
        if not usable.any():
            raise DataError(
                "No row holds a user, an item and a rating. Check that the right columns are filled."
            )
        rows = np.flatnonzero(usable).astype(np.int64)
        users, items = users.take(rows), items.take(rows)

    cells = _cells_in_order(users.codes, items.codes, (len(users.ids), len(items.ids)))
    if rows is not None:
        cells.data = rows[cells.data]
    superseded = _superseded(cells, times)
    merged = np.sort(cells.data[superseded]) + 1
    if len(merged):
        cells = keep_entries(cells, ~superseded)
    times = None if times is None else look_up(times, cells.data)
    # The ratings take the place of their row numbers, as fresh memory costs more than filling it.
    data = cells.data.view(np.float64)
    in_blocks(lambda block: np.copyto(data[block], values.take(cells.data[block])), len(data))
    matrix = sparse.csr_array((data, cells.indices, cells.indptr), shape=cells.shape)
    return Encoded(matrix, users.ids, items.ids, times, ImportSummary(matrix.nnz, merged, dropped))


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
    table = table[~table.index.duplicated(keep="last")].reindex(texts).reset_index(drop=True)
    given = table.pop("title") if "title" in table else [None] * len(texts)
    titles = [
        text if pd.isna(title) or not str(title).strip() else id_text(title)
        for title, text in zip(given, texts, strict=True)
    ]
    table.insert(0, "title", titles)
    return table


def _ratings(column: pd.Series) -> Floats | Ints:
    if isinstance(column.dtype, np.dtype) and column.dtype.kind in "iu":
        return column.to_numpy()  # narrow numbers are much quicker to put in order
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
        raise DataError(
            "timestamp must hold numbers or datetimes. Convert it with pd.to_datetime."
        ) from error


def _cells_in_order(users: Ints, items: Ints, shape: tuple[int, int]) -> sparse.csr_array:
    """Row numbers, of 64 bits, by user, then item, then row."""
    row_bits, item_bits = len(users).bit_length(), shape[1].bit_length()
    if row_bits + item_bits + shape[0].bit_length() > 63:
        order = np.lexsort((items, users)).astype(np.int64)
        indptr = np.searchsorted(users[order], np.arange(shape[0] + 1)).astype(np.int32)
        return sparse.csr_array((order, items[order].astype(np.int32), indptr), shape=shape)
    # All three fit in one word, and NumPy sorts words with vector instructions.
    keys, indices = np.empty(len(users), np.int64), np.empty(len(users), np.int32)
    firsts = np.arange(shape[0] + 1) << row_bits + item_bits

    def pack(block: slice) -> None:
        words = np.left_shift(users[block], item_bits, out=keys[block], dtype=np.int64)
        words |= items[block]
        words <<= row_bits
        words |= np.arange(block.start, block.stop)

    def unpack(block: slice) -> None:
        np.right_shift(keys[block], row_bits, out=indices[block], casting="unsafe")
        indices[block] &= (1 << item_bits) - 1
        keys[block] &= (1 << row_bits) - 1

    in_blocks(pack, len(keys))
    _sort(keys, n_threads(len(keys)))
    starts = in_threads(keys.searchsorted, np.array_split(firsts, 16), len(keys))
    in_blocks(unpack, len(keys))
    return sparse.csr_array((keys, indices, np.concatenate(starts, dtype=np.int32)), shape=shape)


def _sort(keys: Ints, threads: int) -> None:
    if threads < 2:
        keys.sort()
    else:
        keys.partition(half := len(keys) // 2)
        in_threads(lambda part: _sort(part, threads // 2), [keys[:half], keys[half:]], len(keys))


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
