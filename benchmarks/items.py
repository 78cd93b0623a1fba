"""CPU time and peak memory of related, bundles and the item map, on a file's orders or on generated ratings."""

import argparse
import tracemalloc
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import rulerec as rr
from benchmarks.common import timed
from benchmarks.synthetic import long_tailed

QUICK = "--ratings 2000"  # the arguments of a short run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", nargs="?", help="a data file; by default, generated ratings")
    parser.add_argument("--ratings", type=int, default=10_000_000)
    arguments = parser.parse_args()
    if arguments.path:
        data = rr.read_ratings(arguments.path).by_order()
    else:
        size = arguments.ratings
        data = rr.Ratings.from_frame(long_tailed(size, max(size // 100, 100), min(size // 10, 30_000)))
    print(data)
    best_seller = data.item_ids[data.like_counts.argmax()]
    calls: dict[str, Callable[..., object]] = {
        "related, the most held item": partial(rr.related, item_id=best_seller),
        "related, the whole catalog": rr.related,
        "bundles": rr.bundles,
        "item_map": rr.item_map,
    }
    rr.related(rr.load_sample("toy"))  # loads the compiled code
    for name, call in calls.items():
        # Each run gets a copy with nothing cached. Tracing slows Python down, so it has a run of its own.
        seconds, _ = timed(partial(call, replace(data)))
        tracemalloc.start()
        call(replace(data))
        megabytes = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        print(f"  {name:<30}{seconds:>7.2f} s{megabytes:>8,.0f} MB", flush=True)


if __name__ == "__main__":
    main()
