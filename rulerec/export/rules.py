"""Rule and itemset tables, to files and back."""

import io
import json
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
from python_calamine import CalamineError, CalamineWorkbook

from rulerec.core.errors import DataError, SettingError
from rulerec.core.files import FilePath, as_path, cannot_read, write_bytes
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.export.columns import with_titles
from rulerec.export.formulas import unguarded
from rulerec.export.pmml import pmml_bytes
from rulerec.export.tables import write_table

_ITEMSETS = ("antecedents", "consequents", "itemsets")
_FLAGS = ("redundant", "closed", "maximal", "frequent")


def write_rules(rules: pd.DataFrame, path: FilePath, ratings: Ratings | None = None) -> None:
    """Write a table of rules or itemsets as .csv, .xlsx, .parquet, .json or, for rules, .pmml.

    With `ratings`, the data that the rules come from, the items' titles go along.
    """
    if not isinstance(rules, pd.DataFrame):
        raise SettingError("Pass a table of rules, such as model.rules(42) or itemsets.rules().")
    if ratings is not None:
        check_ratings(ratings)
    if as_path(path).suffix.lower() == ".pmml":
        write_bytes(pmml_bytes(rules, ratings), path)
    else:
        write_table(rules if ratings is None else with_titles(rules, ratings), path)


def read_rules(source: FilePath | IO[bytes]) -> pd.DataFrame:
    """Read back the rules or itemsets that rulerec wrote as CSV, Excel, Parquet or JSON.

    The content tells the format. Ids keep their types, and numbers every digit.
    """
    name, content = _content(source)
    try:
        frame = _read_frame(content)
        if not ({"antecedents", "consequents"} <= set(frame) or "itemsets" in frame):
            raise ValueError("it has no columns antecedents and consequents")
        return pd.DataFrame({label: _restored(label, column) for label, column in frame.items()})
    except (ValueError, TypeError, KeyError, OSError, RecursionError, CalamineError) as error:
        raise DataError(
            f"{name} is not a table of rules as rulerec writes them ({str(error).strip()[:200]}). "
            "Export the rules again, as CSV, Excel, Parquet or JSON."
        ) from error


def _content(source: FilePath | IO[bytes]) -> tuple[str, bytes]:
    """What to call the file in a message, and its bytes."""
    if hasattr(source, "read"):
        content = source.read()
        return "The file", content.encode() if isinstance(content, str) else content
    try:
        return str(source), as_path(source).read_bytes()
    except OSError as error:
        raise cannot_read(source, error) from error


def _read_frame(content: bytes) -> pd.DataFrame:
    """The cells as the format holds them. The first bytes tell which of the four it is."""
    file = io.BytesIO(content)
    if content.startswith(b"PAR1"):
        return pd.DataFrame(pyarrow.parquet.read_table(file, use_threads=False).to_pydict(), dtype=object)
    if content.startswith(b"PK"):
        sheet = CalamineWorkbook.from_filelike(file).get_sheet_by_index(0, load_merged_cells=False)
        names, *rows = sheet.to_python() or [[]]
        return pd.DataFrame(rows, columns=names, dtype=object)
    if content.startswith(b"["):
        frame = pd.DataFrame(json.loads(content) or {"antecedents": [], "consequents": []}, dtype=object)
        if "conviction" in frame:
            frame["conviction"] = [float("inf") if value is None else value for value in frame["conviction"]]
        return frame
    frame = pd.read_csv(file, dtype=str, na_filter=False)
    for name in frame:
        texts = pa.chunked_array([frame[name].tolist()], pa.string())
        frame[name] = pd.Series(unguarded(texts).to_pylist(), dtype="str")
    return frame


def _restored(name: str, column: pd.Series) -> pd.Series:
    """A column with the type that its name calls for."""
    if name in _ITEMSETS:
        return pd.Series([_itemset(cell) for cell in column], dtype=object)
    if name in _FLAGS:
        return pd.Series([{"true": True, "false": False}[str(cell).lower()] for cell in column], dtype=bool)
    if str(name).split("_")[-1] == "count":
        return column.astype("int64")
    if not str(name).endswith(("_titles", "_id")):
        try:
            return pd.Series([float("nan" if cell in ("", None) else cell) for cell in column], dtype=float)
        except ValueError:
            pass  # a column of text that someone added
    return column.infer_objects()


def _itemset(cell: Any) -> frozenset:
    """The itemset in a cell, which holds a list or a JSON array."""
    items = json.loads(cell) if isinstance(cell, str) and cell.startswith("[") else cell
    if not isinstance(items, list):
        raise ValueError(f'{cell!r} is not a list of items, such as ["tea", "milk"]')
    return frozenset(items)
