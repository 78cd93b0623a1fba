"""Whether what `rr.find_rules` calls real is real, and how long it takes.

python -m benchmarks.real_rules groceries.csv shop    # files or samples; data with orders is counted by order
python -m benchmarks.real_rules --generated 10000000  # time and memory alone, on so many generated ratings

Shuffled: each item's column is shuffled, so that no rule is real. Counts the runs that call one real all the same.
Halves: the top 20 from a random half of the baskets are tested on the other half, by SciPy's Fisher test.
"""

import argparse
import tracemalloc
from functools import partial

from benchmarks.common import timed  # isort: skip

import numpy as np
import pandas as pd
from scipy import sparse, stats

import rulerec as rr
from benchmarks.inputs import load
from benchmarks.synthetic import long_tailed

QUICK = "shop --runs 2 --generated 20000"

_TOP = 20
_LEVEL = 0.05


def shuffled(held: sparse.csc_array, rng: np.random.Generator) -> sparse.csc_array:
    """Each item in as many baskets as before, drawn at random."""
    rows = [rng.choice(held.shape[0], count, replace=False) for count in np.diff(held.indptr)]
    return sparse.csc_array((held.data, np.concatenate(rows), held.indptr), held.shape)


def p_values_elsewhere(rules: pd.DataFrame, held: sparse.csc_array) -> list[float]:
    """Each rule's p-value in other baskets."""
    p_values = []
    for left_items, right_items in zip(rules["antecedents"], rules["consequents"], strict=True):
        left, right = (held[:, list(side)].toarray().all(axis=1) for side in (left_items, right_items))
        table = [
            [(left & right).sum(), (left & ~right).sum()],
            [(~left & right).sum(), (~left & ~right).sum()],
        ]
        p_values.append(stats.fisher_exact(table, alternative="greater").pvalue)
    return p_values


def measure(name: str, ratings: rr.Ratings, runs: int) -> None:
    held = sparse.csc_array(ratings.likes > 0)
    seconds, rules = timed(partial(rr.find_rules, ratings))
    n_real = (rules["p_adjusted"] <= _LEVEL).sum()
    print(f"{name}: {held.shape[0]:,} baskets, {n_real} of {len(rules)} rules real, {seconds:.2f} s")

    rng = np.random.default_rng(0)
    false_alarms = sum(
        (rr.find_rules(shuffled(held, rng))["p_adjusted"] <= _LEVEL).any() for _ in range(runs)
    )
    print(f"  shuffled: a rule is called real in {false_alarms} of {runs} runs")

    halves = []
    for _ in range(runs):
        order = rng.permutation(held.shape[0])
        top = rr.find_rules(held[order[::2]], _TOP)
        halves.append(top.assign(p_there=p_values_elsewhere(top, held[order[1::2]])))
    tops = pd.concat(halves)
    again, is_real = tops["p_there"] <= _LEVEL, tops["p_adjusted"] <= _LEVEL
    print(
        f"  halves: {again.mean():.0%} of the top {_TOP} are significant again "
        f"({(tops['p_there'] <= _LEVEL / _TOP).mean():.0%} at {_LEVEL}/{_TOP}); "
        f"{is_real.mean():.0%} were called real, and of those {again[is_real].mean():.0%}"
    )


def measure_generated(n_ratings: int) -> None:
    frame = long_tailed(n_ratings, n_ratings // 100, max(n_ratings * 3 // 1000, 500))
    ratings = rr.Ratings.from_frame(frame)
    print(f"Generated: {n_ratings:,} ratings, {ratings.likes.nnz:,} likes of {ratings.n_items:,} items")
    seconds, rules = timed(partial(rr.find_rules, ratings))
    tracemalloc.start()
    rr.find_rules(ratings)
    peak = tracemalloc.get_traced_memory()[1]
    print(f"  {len(rules)} rules in {seconds:.1f} s of CPU, with {peak / 2**20:,.0f} MB beside the data")


def main() -> None:
    parser = argparse.ArgumentParser(description="Check rr.find_rules on shuffled and on held-out baskets.")
    parser.add_argument("data", nargs="*", help="files, or names of samples")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--generated", type=int, metavar="RATINGS")
    args = parser.parse_args()
    rr.find_rules(2 * [["compiles", "the kernels"]])
    for name in args.data:
        ratings = load(name)
        measure(name, ratings.by_order() if ratings.has_orders else ratings, args.runs)
    if args.generated:
        measure_generated(args.generated)


if __name__ == "__main__":
    main()
