"""Ratings as the parts of a model file: plain arrays and JSON.

Whatever is read is checked, and raises ValueError where the parts disagree, because the kernels trust the
positions that they are given.
"""

import json
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias, get_args

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Objects
from rulerec.data.ids import Axis
from rulerec.data.likes import Kind
from rulerec.data.ratings import Ratings
from rulerec.data.rows import NUMBERS, Rows
from rulerec.data.words import WORDS
from rulerec.export.columns import plain_id

# By name, a function that unpacks the part.
Parts: TypeAlias = Mapping[str, Callable[[], bytes]]

_INT, _FLOAT = "<i4", "<f8"
_KEPT_TYPES = ("int", "uint", "float", "bool", "str", "category", "datetime64", "timedelta64")


def as_json(value: object, indent: int | None = None) -> bytes:
    """JSON in UTF-8. A set or an array becomes a list, and any other odd value its text."""
    return json.dumps(value, indent=indent, default=_plain_cell).encode()


def ratings_to_parts(ratings: Ratings) -> tuple[dict[str, Any], dict[str, bytes]]:
    """What the manifest says of the ratings, and the parts by name."""
    parts = {
        "indptr.bin": _packed(ratings.matrix.indptr, _INT),
        "indices.bin": _packed(ratings.matrix.indices, _INT),
        "values.bin": _packed(ratings.matrix.data, _FLOAT),
        "ids.json": _packed_ids({"users": ratings.user_ids, "items": ratings.item_ids}),
        "items.json": _packed_table(ratings.items),
    }
    if ratings.timestamps is not None:
        parts["timestamps.bin"] = _packed(ratings.timestamps, _FLOAT)
    if ratings.kept_rows is not None:
        parts |= _rows_to_parts(ratings.kept_rows.compact())
    described = {
        "kind": ratings.kind,
        "like_threshold": _number(ratings.like_threshold),
        "min_quantity": _number(ratings.min_quantity),
        "who": ratings.who,
        "currency": ratings.currency,
        "timestamps": ratings.timestamps is not None,
        "rows": None if ratings.kept_rows is None else list(ratings.kept_rows.numbers),
        "is_from_ratings": ratings.is_from_ratings,
    }
    return described, parts


def ratings_from_parts(described: dict[str, Any], parts: Parts) -> Ratings:
    """The ratings that `ratings_to_parts` was given, without their import summary."""
    ids = _ids(parts["ids.json"]())
    matrix = _matrix(parts, (len(ids["users"]), len(ids["items"])))
    timestamps = None
    if described["timestamps"]:
        timestamps = _array(parts["timestamps.bin"](), _FLOAT, matrix.nnz)
    _require(described["kind"] in get_args(Kind) and described["who"] in WORDS, "its kind of data is unknown")
    _require(isinstance(described["currency"], str | None), "its currency is not text")
    rows = None if described["rows"] is None else _rows(parts, described["rows"])
    if rows is not None:
        _require((rows.times is None) == (timestamps is None), "only some of its parts have times")
    return Ratings(
        matrix,
        ids["users"],
        ids["items"],
        _table(parts["items.json"](), len(ids["items"])),
        described["kind"],
        described["like_threshold"],
        timestamps,
        who=described["who"],
        currency=described["currency"],
        min_quantity=_number(described["min_quantity"]),
        kept_rows=rows,
        is_from_ratings=bool(described.get("is_from_ratings")),  # files before version 3 do not say
    )


def _rows_to_parts(rows: Rows) -> dict[str, bytes]:
    assert rows.catalog is not None
    return {
        "rows/columns.json": _packed_ids({name: axis.ids for name, axis in rows.columns.items()}),
        **{f"rows/column{i}.bin": _packed(axis.codes, _INT) for i, axis in enumerate(rows.columns.values())},
        "rows/ids.json": _packed_ids({name: axis.ids for name, axis in rows.axes.items()}),
        "rows/items.json": _packed_table(rows.catalog),
        **{f"rows/{name}.bin": _packed(axis.codes, _INT) for name, axis in rows.axes.items()},
        **{f"rows/{name}.bin": _packed(values, _FLOAT) for name, values in rows.numbers.items()},
    }


def _rows(parts: Parts, number_names: list[str]) -> Rows:
    _require(set(number_names) <= set(NUMBERS), "its rows have an unknown column")
    axes: dict[str, Axis] = {}
    length = None
    for name, ids in _ids(parts["rows/ids.json"]()).items():
        axes[name] = _axis(parts, name, ids, length)
        length = len(axes[name].codes)  # which all later arrays must have too
    kept = _ids(parts["rows/columns.json"]()) if "rows/columns.json" in parts else {}  # since version 3
    columns = {name: _axis(parts, f"column{i}", ids, length) for i, (name, ids) in enumerate(kept.items())}
    numbers = {name: _array(parts[f"rows/{name}.bin"](), _FLOAT, length) for name in number_names}
    catalog = _table(parts["rows/items.json"](), len(axes["items"].ids))
    return Rows(
        axes["users"], axes["items"], axes.get("orders"), numbers, catalog, columns, axes.get("owners")
    )


def _axis(parts: Parts, name: str, ids: Objects, length: int | None) -> Axis:
    codes = _array(parts[f"rows/{name}.bin"](), _INT, length)
    least = 0 if name == "items" else -1  # a row may lack anything else
    _require(((codes >= least) & (codes < len(ids))).all(), f"a row names {name} that it does not list")
    return Axis(codes, ids)


def _matrix(parts: Parts, shape: tuple[int, int]) -> sparse.csr_array:
    indptr = _array(parts["indptr.bin"](), _INT, shape[0] + 1)
    indices = _array(parts["indices.bin"](), _INT, int(indptr[-1]))
    values = _array(parts["values.bin"](), _FLOAT, len(indices))
    _require(len(values), "it has no ratings")
    _require(indptr[0] == 0 and (indptr[1:] >= indptr[:-1]).all(), "its users are out of order")
    _require(((indices >= 0) & (indices < shape[1])).all(), "it rates an item that it does not list")
    _require(np.isfinite(values).all(), "its ratings are not numbers")
    matrix = sparse.csr_array((values, indices, indptr), shape=shape)
    _require(matrix.has_canonical_format, "its ratings are out of order")
    return matrix


def _packed(array: np.ndarray, dtype: str) -> bytes:
    return np.asarray(array, dtype).tobytes()


def _array(content: bytes, dtype: str, length: int | None) -> np.ndarray:
    """A copy in this machine's byte order. Where a `length` is given, the array must have it."""
    array = np.frombuffer(content, dtype).astype(np.dtype(dtype).newbyteorder("="))
    _require(length in (None, len(array)), "its arrays differ in length")
    return array


def _packed_ids(lists: dict[str, Objects]) -> bytes:
    return as_json({name: list(map(plain_id, ids)) for name, ids in lists.items()})


def _ids(content: bytes) -> dict[str, Objects]:
    lists = json.loads(content)
    for ids in lists.values():
        _require(set(map(type, ids)) <= {str, int, float, bool}, "its ids are not text or numbers")
        _require(len(set(map(str, ids))) == len(ids), "it lists an id twice")
    return {name: np.fromiter(ids, object, len(ids)) for name, ids in lists.items()}


def _packed_table(table: pd.DataFrame) -> bytes:
    columns = [
        {
            "name": name,
            "dtype": str(column.dtype) if _is_kept(str(column.dtype)) else "object",
            "values": column.astype(object).where(column.notna(), None).tolist(),
        }
        for name, column in table.items()
    ]
    return as_json(columns)


def _table(content: bytes, length: int) -> pd.DataFrame:
    """An item table, which must have `length` rows."""
    table = pd.concat([_column(**column) for column in json.loads(content)], axis=1)
    _require(len(table) == length, "its ids do not fit its tables")
    _require(all(isinstance(title, str) for title in table["title"]), "its titles are not text")
    return table


def _column(name: Any, dtype: str, values: list[Any]) -> pd.Series:
    _require(dtype == "object" or _is_kept(dtype), f"it has a column of type {dtype}")
    return pd.Series(list(values), dtype=dtype, name=tuple(name) if isinstance(name, list) else name)


def _is_kept(dtype: str) -> bool:
    """Whether a column of this type keeps it. Any other comes back as plain objects."""
    return dtype.lower().startswith(_KEPT_TYPES)


def _number(value: float | None) -> float | None:
    return None if value is None else float(value)


def _plain_cell(value: object) -> object:
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return value.tolist() if isinstance(value, np.ndarray) else plain_id(value)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise ValueError(otherwise)
