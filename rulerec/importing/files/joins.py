"""Several files or sheets in a row, as one table."""

import itertools
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

import numpy as np
import pandas as pd

from rulerec.core.errors import DataError
from rulerec.importing import limits
from rulerec.importing.files.delimited import TextTable
from rulerec.importing.files.table import FrameTable, Table
from rulerec.importing.grids.sample import Sample
from rulerec.importing.questions import listed


def stacked(name: str, tables: dict[str, Table], may_overlap: bool = True) -> Table:
    """The lines count on from each table to the next. Only the first keeps what stands above its data."""
    samples = [Sample(table.head(most=30)) for table in tables.values()]
    texts = [table for table in tables.values() if isinstance(table, TextTable)]
    frames = [table for table in tables.values() if isinstance(table, FrameTable)]
    forms = {getattr(table, "separator", table.is_named) for table in tables.values()}
    compared = frozenset if frames and frames[0].is_named else tuple  # named columns may change places
    headers = {compared(sample.usual_names) for sample in samples if sample.usual_names}
    if len(forms) > 1 or len(headers) > 1 or (texts and any(map(partition, tables))):
        raise DataError(f"{listed(tables, 4)} differ in their format or columns. Join them into one table.")

    tops = [0, *(_last_line_above_data(samples[0], sample) for sample in samples[1:])]
    sizes = [piece.n_lines for piece in texts] + [int(piece.lines.max(initial=0)) for piece in frames]
    starts = (0, *itertools.accumulate(sizes[:-1]))
    limits.ROWS.check(sum(sizes), name)
    form = f"{next(iter(tables.values())).form}, from {listed(tables, 4)} in a row"
    whole: dict[str, Any] = {"name": name, "form": form, "starts": starts if may_overlap else ()}
    if texts:
        limits.UNPACKED_BYTES.check(sum(len(piece.data) for piece in texts), name)
        data = b"".join(
            b"\n" * top + piece.data.split(b"\n", top)[-1] for piece, top in zip(texts, tops, strict=True)
        )
        return replace(texts[0], **whole, data=data, has_quoting=all(piece.has_quoting for piece in texts))
    kept, lines = [], []
    for path, piece, top, start in zip(tables, frames, tops, starts, strict=True):
        kept.append(piece.frame[piece.lines > top].assign(**partition(path)))
        lines.append(piece.lines[piece.lines > top] + start)
    return replace(frames[0], **whole, frame=pd.concat(kept, ignore_index=True), lines=np.concatenate(lines))


def _last_line_above_data(first: Sample, other: Sample) -> int:
    """The line of a later table's column names, or else 0."""
    header = first.usual_header or (first.top if first.rows and len(first.top.cells) > 1 else None)
    again = other.usual_header or (
        other.top if other.rows and header and other.top.cells == header.cells else None
    )
    return again.line if again else 0


def partition(path: str) -> dict[str, str]:
    """The columns that Hive's folders, such as year=2024, stand for."""
    folders = [folder for folder in PurePosixPath(path).parts[:-1] if "=" in folder]
    pairs = [folder.replace("__HIVE_DEFAULT_PARTITION__", "").split("=", 1) for folder in folders]
    return {unquote(column): unquote(value) for column, value in pairs}
