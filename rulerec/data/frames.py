"""Turns a long frame of user, item and rating into a sparse matrix."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Floats, Ints, Objects
from rulerec.core.errors import DataError
from rulerec.data.catalog import align_items  # noqa: F401
from rulerec.data.ids import Axis
from rulerec.data.matrix import tally
from rulerec.data.rows import NUMBERS, Rows
from rulerec.data.summary import ImportSummary


class Encoded(NamedTuple):
    matrix: sparse.csr_array
    user_ids: Objects
    item_ids: Objects
    timestamps: Floats | None
    summary: ImportSummary


def rows_of_frame(frame: pd.DataFrame) -> Rows:
    if not isinstance(frame, pd.DataFrame) or not {"user_id", "item_id"} <= set(frame.columns):
        raise DataError("Pass a DataFrame with the columns user_id, item_id and, optionally, rating.")
    numbers = {
        name: (_seconds if name == "timestamp" else _ratings)(frame[name])
        for name in NUMBERS
        if name in frame
    }
    orders = Axis.of(frame["order_id"]) if "order_id" in frame else None
    return Rows(Axis.of(frame["user_id"]), Axis.of(frame["item_id"]), orders, numbers)


def encode(users: Axis, items: Axis, values: Floats | Ints, times: Floats | None) -> Encoded:
    numbers = {"rating": values} | ({} if times is None else {"timestamp": times})
    found = tally(Rows(users, items, numbers=numbers))
    return Encoded(
        found.matrix,
        users.ids,
        items.ids,
        found.timestamps,
        ImportSummary(found.matrix.nnz, found.merged + 1),
    )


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
