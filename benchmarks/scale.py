"""From a file to the first explained recommendation, at ten times the data: python -m benchmarks.scale

Each size runs in a new process, so that its peak memory is its own. Imports and compiled kernels are loaded first.
We and pandas take three turns each, and the medians count.
"""

import argparse
import gc
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

import rulerec as rr
from benchmarks.synthetic import long_tailed
from rulerec.data.lookup import find_items, find_users

QUICK = "--up-to 100000"  # the arguments of a run of a few seconds

SIZES = [(100_000, 1_000, 3_000), (1_000_000, 10_000, 10_000), (10_000_000, 100_000, 30_000)]


def seconds(work: Callable[[], object]) -> float:
    gc.collect()  # the last run's data
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def first_reason(path: Path) -> rr.WeightedNRR:
    model = rr.WeightedNRR().fit(rr.read_ratings(path))
    model.recommend(model.ratings.user_ids[41], reasons=True)
    return model


def measure(path: Path, warm_up: Path) -> str:
    first_reason(warm_up)
    first_reason(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    turns = [[seconds(partial(read, path)) for read in (first_reason, pd.read_csv)] for _ in range(3)]
    ours, theirs = np.median(turns, axis=0)
    model = first_reason(path)
    users = model.ratings.user_ids
    later = sorted(seconds(partial(model.recommend, user, reasons=True)) for user in users[100:111])[5]
    finders = [partial(find, model.ratings, limit=6) for find in (find_users, find_items)]
    for find in finders:
        find("1")  # builds its index
    search = max(seconds(partial(find, "12")) for find in finders)
    return (
        f"| {model.ratings.n_ratings:,} | {ours:.2f} s | {theirs:.3f} s | {ours / theirs:.1f} × "
        f"| {peak:.0f} MB | {1000 * later:.0f} ms | {1000 * search:.0f} ms |"
    )


def write(path: Path, size: tuple[int, int, int]) -> None:
    long_tailed(*size, seed=0).to_csv(path, index=False)


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the way from a file to the first reason.")
    parser.add_argument("--up-to", type=int, default=10_000_000, help="the most ratings to try")
    most = parser.parse_args().up_to
    sizes = [size for size in SIZES if size[0] <= most]
    print(
        "| Ratings | File to first reason | `read_csv` | Ratio | Peak memory | Another user | A picker's search |"
    )
    print("|---|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh,
    ):
        paths = [Path(folder) / f"{size[0]}.csv" for size in sizes]
        for path, size in zip(paths, sizes, strict=True):
            fresh.submit(write, path, size).result()
            print(fresh.submit(measure, path, paths[0]).result(), flush=True)


if __name__ == "__main__":
    main()
