"""Ratings as the parts of a model file: plain arrays and JSON."""

import json
from collections.abc import Callable, Mapping
from typing import Any, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Objects
from rulerec.data.ratings import Kind, Ratings
from rulerec.export.columns import plain_id

_ARRAYS = {"indptr": "<i4", "indices": "<i4", "values": "<f8", "timestamps": "<f8"}
_KEPT_TYPES = ("int", "uint", "float", "bool", "str", "category", "datetime64", "timedelta64")


def as_json(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, indent=indent, default=_plain_cell).encode()


def ratings_to_parts(ratings: Ratings) -> tuple[dict[str, Any], dict[str, bytes]]:
    """What the manifest says of the ratings, and the parts by name."""
    matrix, threshold = ratings.matrix, ratings.like_threshold
    arrays = dict(zip(_ARRAYS, (matrix.indptr, matrix.indices, matrix.data, ratings.timestamps), strict=True))
    parts = {
        f"{name}.bin": np.asarray(array, _ARRAYS[name]).tobytes()
        for name, array in arrays.items()
        if array is not None
    }
    ids = {"users": list(map(plain_id, ratings.user_ids)), "items": list(map(plain_id, ratings.item_ids))}
    parts["ids.json"] = as_json(ids)
    parts["items.json"] = as_json([_stored_column(name, column) for name, column in ratings.items.items()])
    described = {
        "kind": ratings.kind,
        "like_threshold": None if threshold is None else float(threshold),
        "timestamps": ratings.timestamps is not None,
    }
    return described, parts


def ratings_from_parts(described: dict[str, Any], parts: Mapping[str, Callable[[], bytes]]) -> Ratings:
    """Raises ValueError where the parts disagree: the kernels do not check the positions they are given."""

    def array(name: str) -> np.ndarray:
        return np.frombuffer(parts[f"{name}.bin"](), _ARRAYS[name]).astype(_ARRAYS[name][1:])

    ids = json.loads(parts["ids.json"]())
    user_ids, item_ids = _ids(ids["users"]), _ids(ids["items"])
    indptr, indices, values = array("indptr"), array("indices"), array("values")
    timestamps = array("timestamps") if described["timestamps"] else None
    columns = json.loads(parts["items.json"]())
    items = pd.concat([_restored_column(**column) for column in columns], axis=1)

    _require(
        len(indptr) == len(user_ids) + 1 and len(items) == len(item_ids), "its ids do not fit its tables"
    )
    lengths = {int(indptr[-1]), len(indices), len(values), len(values if timestamps is None else timestamps)}
    _require(len(lengths) == 1 and indptr[0] == 0, "its arrays differ in length")
    _require((indptr[1:] >= indptr[:-1]).all(), "its users are out of order")
    _require(((indices >= 0) & (indices < len(item_ids))).all(), "it rates an item that it does not list")
    _require(np.isfinite(values).all() and described["kind"] in get_args(Kind), "its ratings are not numbers")
    _require(all(isinstance(title, str) for title in items["title"]), "its titles are not text")
    matrix = sparse.csr_array((values, indices, indptr), shape=(len(user_ids), len(item_ids)))
    _require(matrix.has_canonical_format, "its ratings are out of order")
    return Ratings(
        matrix, user_ids, item_ids, items, described["kind"], described["like_threshold"], timestamps
    )


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)


def _ids(ids: list[Any]) -> Objects:
    _require(ids and set(map(type, ids)) <= {str, int, float, bool}, "its ids are not text or numbers")
    _require(len(set(map(str, ids))) == len(ids), "it lists an id twice")
    return np.fromiter(ids, object, len(ids))


def _stored_column(name: object, column: pd.Series) -> dict[str, Any]:
    dtype = str(column.dtype)
    values = column.astype(object).where(column.notna(), None).tolist()
    return {
        "name": name,
        "dtype": dtype if dtype.lower().startswith(_KEPT_TYPES) else "object",
        "values": values,
    }


def _restored_column(name: Any, dtype: str, values: list[Any]) -> pd.Series:
    _require(dtype == "object" or dtype.lower().startswith(_KEPT_TYPES), f"it has a column of type {dtype}")
    return pd.Series(list(values), dtype=dtype, name=tuple(name) if isinstance(name, list) else name)


def _plain_cell(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if isinstance(value, np.ndarray) else plain_id(value)
