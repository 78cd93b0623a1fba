"""Values as files can hold them. Frames become Arrow tables. Itemsets become lists, or JSON in a cell."""

import json
import re
from collections.abc import Collection, Iterable
from itertools import chain

import numpy as np
import pandas as pd
import pyarrow as pa

from rulerec.core.arrays import Id
from rulerec.data.ids import id_text, in_order
from rulerec.data.ratings import Ratings

NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NUMBERS = ("integer", "floating", "mixed-integer-float", "boolean")


def holds_itemsets(column: pd.Series) -> bool:
    """Whether a column has rows, and a frozenset in each."""
    return column.dtype == object and len(column) > 0 and all(isinstance(cell, frozenset) for cell in column)


def is_text(column: pa.ChunkedArray) -> bool:
    """Whether an Arrow column holds text."""
    return pa.types.is_string(column.type) or pa.types.is_large_string(column.type)


def has_titles(ratings: Ratings) -> bool:
    """Whether any item has a title other than its id."""
    pairs = zip(ratings.titles, ratings.item_ids, strict=True)
    return any(title != id_text(item_id) for title, item_id in pairs)


def ids_as_json(item_ids: Iterable[Id]) -> str:
    """Ids as a JSON array, which keeps 7 apart from "7", and "a, b" whole."""
    return _json([plain_id(item_id) for item_id in item_ids])


def plain_id(value: Id) -> Id:
    """An id as JSON can hold it: a number stays a number, and anything else is its text."""
    value = value.item() if isinstance(value, np.number | np.bool_) else value
    return value if isinstance(value, str | int | float) else str(value)


def xml_text(text: str) -> str:
    """Spells out each character that XML forbids, as JSON would."""
    return NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def with_titles(frame: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """Adds each itemset in words, as `antecedent_titles` beside `antecedents`, if the items have titles."""
    if not has_titles(ratings):
        return frame
    titled = frame.copy(deep=False)
    for name in frame.columns:
        if holds_itemsets(frame[name]):
            codes, itemsets = pd.factorize(frame[name].to_numpy())
            texts = np.array([ratings.join_labels(itemset) for itemset in itemsets], object)
            place = titled.columns.get_loc(name) + 1
            titled.insert(place, f"{name.removesuffix('s')}_titles", texts[codes])
    return titled


def to_arrow(frame: pd.DataFrame, *, lists: bool) -> pa.Table:
    """The frame as an Arrow table. An itemset becomes a list or, without `lists`, a JSON array as text."""
    arrays = [_array(str(name), column, lists) for name, column in frame.items()]
    return pa.table(arrays, names=[str(name) for name in frame.columns])


def _array(name: str, column: pd.Series, lists: bool) -> pa.Array:
    """One column in Arrow. What is neither a number nor an itemset becomes text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    if column.dtype != object:
        return pa.array(column, from_pandas=True)
    if holds_itemsets(column):
        return _itemsets(column, lists)
    # Ids of mixed types are text throughout, even in a chunk that happens to hold only numbers.
    if not name.endswith("_id") and pd.api.types.infer_dtype(column) in _NUMBERS:
        return pa.array(column, from_pandas=True)
    return pa.array(column.map(_text, na_action="ignore").astype(object), pa.string(), from_pandas=True)


def _text(value: object) -> str:
    """A cell as text, and a collection of ids as a JSON array."""
    if isinstance(value, frozenset | set):
        value = in_order(value)
    return ids_as_json(value) if isinstance(value, list | tuple) else str(value)


def _json(value: object) -> str:
    """JSON that leaves letters such as é readable."""
    return json.dumps(value, ensure_ascii=False)


def _itemsets(column: pd.Series, lists: bool) -> pa.Array:
    """A column of itemsets in Arrow. Each distinct itemset and item is converted once."""
    codes, distinct = pd.factorize(column.to_numpy())
    items = in_order(set(chain.from_iterable(distinct)))
    places = {item: place for place, item in enumerate(items)}
    itemsets = [sorted(itemset, key=places.__getitem__) for itemset in distinct]

    kind = _common_type(items)
    if lists and kind:
        return pa.array(itemsets, pa.list_(kind)).take(codes)
    texts = {item: _json(plain_id(item)) for item in items}
    cells = [f"[{', '.join(texts[item] for item in each)}]" for each in itemsets]
    return pa.array(cells, pa.large_string()).take(codes)


def _common_type(items: Collection[Id]) -> pa.DataType | None:
    """The Arrow type that holds all the ids as they are, if there is one."""
    if all(isinstance(item, str) for item in items):
        return pa.string()
    if all(type(plain_id(item)) is int and abs(item) < 1 << 63 for item in items):
        return pa.int64()
    return None
