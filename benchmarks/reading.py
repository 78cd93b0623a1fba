"""Times `read_ratings`, all the way to a Ratings, against `pandas.read_csv` on the same files.

python -m benchmarks.reading                    # each kind of file at 1M rows
python -m benchmarks.reading --rows 10000000 --repeats 2
python -m benchmarks.reading ratings.csv ...
"""

import argparse
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from benchmarks.synthetic import long_tailed
from rulerec import read_ratings

QUICK = "--rows 2000 --repeats 1"


def _csv(table: pa.Table) -> bytes:
    file = pa.BufferOutputStream()
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))
    return ",".join(table.column_names).encode() + b"\n" + file.getvalue().to_pybytes()


def generated(rows: int) -> Iterator[tuple[str, bytes]]:
    """The same ratings, saved in the ways that take different paths through the reader."""
    frame = long_tailed(rows, int(20 * rows**0.5), int(10 * rows**0.5))[["user_id", "item_id", "rating"]]
    table = pa.Table.from_pandas(frame, preserve_index=False)
    yield "integer ids", (plain := _csv(table))
    yield "every cell in quotes", b'"' + plain.replace(b",", b'","').replace(b"\n", b'"\n"')[:-1]
    user, item = (
        pc.binary_join_element_wise(prefix, table[name].cast(pa.string()), "")
        for prefix, name in (("customer-", "user_id"), ("SKU", "item_id"))
    )
    yield "text ids", _csv(pa.table({"user_id": user, "item_id": item, "rating": table["rating"]}))
    seconds = pa.array(np.random.default_rng(0).integers(1_600_000_000, 1_700_000_000, len(table)))
    yield "Unix times", _csv(table.append_column("time", seconds))
    iso = seconds.cast(pa.timestamp("s")).cast(pa.string())
    yield "ISO times", _csv(table.append_column("time", iso))
    day_first = pc.replace_substring_regex(iso, r"^(....)-(..)-(..)(.{6}).*", r"\3/\2/\1\4")
    yield "day/month/year times", _csv(table.append_column("time", day_first))
    yield "day/month/year dates", _csv(table.append_column("date", pc.utf8_slice_codeunits(day_first, 0, 10)))


def _seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(label: str, path: Path, repeats: int) -> None:
    """The best of several runs, taken in turns so that both meet the same noise."""
    runs = [(*_seconds(read_ratings, path), *_seconds(pd.read_csv, path)) for _ in range(repeats)]
    ours, our_cpu, theirs, their_cpu = map(min, zip(*runs, strict=True))
    print(
        f"{label:24}{ours:12.2f} s{theirs:10.2f} s{ours / theirs:8.1f}{our_cpu / their_cpu:12.1f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time read_ratings against pandas.read_csv.")
    parser.add_argument("paths", nargs="*", type=Path, help="CSV files; without any, some are generated")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    print(f"{'file':24}{'read_ratings':>14}{'read_csv':>12}{'ratio':>8}{'CPU ratio':>12}")
    for path in args.paths:
        measure(path.name, path, args.repeats)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "ratings.csv")
        for label, content in () if args.paths else generated(args.rows):
            path.write_bytes(content)
            measure(label, path, args.repeats)


if __name__ == "__main__":
    main()
