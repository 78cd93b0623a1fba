"""Times `read_ratings`, all the way to a Ratings, against `pandas.read_csv` on the same files.

python benchmarks/reading.py                 # generated files of 1M and 10M rows
python benchmarks/reading.py ratings.csv ...
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from synthetic import long_tailed

from rulerec import read_ratings

_SIZES = [(1_000_000, 20_000, 10_000), (10_000_000, 100_000, 30_000)]


def _seconds(read: Callable[[Path], object], path: Path) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    return time.perf_counter() - wall, time.process_time() - cpu


def measure(path: Path, repeats: int) -> None:
    """The best of several runs, taken in turns so that both meet the same noise."""
    runs = [(*_seconds(read_ratings, path), *_seconds(pd.read_csv, path)) for _ in range(repeats)]
    ours, our_cpu, theirs, their_cpu = map(min, zip(*runs, strict=True))
    print(
        f"{path.name}: read_ratings {ours:.2f} s, read_csv {theirs:.2f} s, ratio {ours / theirs:.2f}; "
        f"CPU {our_cpu:.2f} s and {their_cpu:.2f} s, ratio {our_cpu / their_cpu:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time read_ratings against pandas.read_csv.")
    parser.add_argument("paths", nargs="*", type=Path, help="CSV files; without any, two are generated")
    parser.add_argument("--repeats", type=int, default=5)
    args = parser.parse_args()
    for path in args.paths:
        measure(path, args.repeats)
    with tempfile.TemporaryDirectory() as folder:
        for size in [] if args.paths else _SIZES:
            path = Path(folder, f"{size[0] // 1_000_000}M.csv")
            long_tailed(*size).to_csv(path, index=False)
            measure(path, args.repeats)


if __name__ == "__main__":
    main()
