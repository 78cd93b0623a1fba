"""Whether what is called solid is real, and how long it takes to find.

python -m benchmarks.real_rules groceries.csv shop    # files or samples; data with orders is counted by order
python -m benchmarks.real_rules --generated 10000000  # time and memory alone, on so many generated ratings

Swapped: items are traded between baskets, so that nothing goes with anything. The simulation shares no code with the
test. Counts the runs with a solid rule, a solid bundle, or a pair said to avoid each other; then with a solid rule
once a wholesaler has repeated one order 200 times.
Halves: the customers are split at random. The top 20 rules of one half are tested on the other, as are the likely
pairs among each item's best three, and the two halves are contrasted.
"""

import argparse
import tracemalloc
from collections import Counter
from dataclasses import replace
from functools import partial

from benchmarks.common import timed  # isort: skip

import numba
import numpy as np
import pandas as pd

import rulerec as rr
from benchmarks.inputs import load
from benchmarks.synthetic import long_tailed
from rulerec.core.arrays import Floats, Ints
from rulerec.discover.chance import Chance

QUICK = "shop --runs 2 --generated 20000"

_TOP = 20
_LEVEL = 0.05
_ROUNDS = 30


@numba.njit(cache=True)
def _trade(starts: Ints, items: Ints, order: Ints, draws: Floats, n_items: int) -> None:
    """One round of the curveball algorithm (Strona et al. 2014): pairs of baskets deal out what only one holds."""
    holders = np.zeros(n_items, np.int8)
    places = np.empty(2 * n_items, np.int64)
    for pair in range(0, len(order) - 1, 2):
        n_places = 0
        for basket in order[pair : pair + 2]:
            for place in range(starts[basket], starts[basket + 1]):
                holders[items[place]] += 1
        for basket in order[pair : pair + 2]:
            for place in range(starts[basket], starts[basket + 1]):
                if holders[items[place]] == 1:
                    places[n_places] = place
                    n_places += 1
        for basket in order[pair : pair + 2]:
            for place in range(starts[basket], starts[basket + 1]):
                holders[items[place]] = 0
        for last in range(n_places - 1, 0, -1):
            here, there = places[last], places[int(draws[places[last]] * (last + 1))]
            items[here], items[there] = items[there], items[here]


def swapped(baskets: rr.Ratings, rng: np.random.Generator) -> pd.DataFrame:
    """Order lines in which every basket keeps its size and its owner, and every item its count."""
    starts, items = baskets.likes.indptr.astype(np.int64), baskets.likes.indices.astype(np.int64)
    for _ in range(_ROUNDS):
        _trade(starts, items, rng.permutation(baskets.n_users), rng.random(len(items)), baskets.n_items)
    orders = np.repeat(np.arange(baskets.n_users), np.diff(starts))
    return pd.DataFrame({"user_id": baskets.owners[orders], "order_id": orders, "item_id": items})


def with_wholesaler(lines: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """The lines, and one more customer who orders the same six items 200 times."""
    orders = lines["order_id"].max() + 1 + np.arange(200)
    items = rng.choice(lines["item_id"].unique(), 6, replace=False)
    more = pd.MultiIndex.from_product([orders, items], names=["order_id", "item_id"]).to_frame(index=False)
    return pd.concat([lines, more.assign(user_id=lines["user_id"].max() + 1)])


def false_alarms(baskets: rr.Ratings, rng: np.random.Generator) -> dict[str, bool]:
    lines = swapped(baskets, rng)
    orders = rr.Ratings.from_frame(lines).by_order()
    with_repeats = rr.Ratings.from_frame(with_wholesaler(lines, rng)).by_order()
    verdicts = {
        "rule": rr.find_rules(orders)["verdict"] == "solid",
        "bundle": rr.bundles(orders)["verdict"] == "solid",
        "avoid": rr.related(orders, n=1, instead=True)["verdict"] == "avoid each other",
        "wholesaler": rr.find_rules(with_repeats)["verdict"] == "solid",
    }
    return {name: flags.any() for name, flags in verdicts.items()}


def halves(baskets: rr.Ratings, rng: np.random.Generator) -> tuple[rr.Ratings, rr.Ratings]:
    is_first = (rng.random(baskets.owners.max() + 1) < 0.5)[baskets.owners]
    flags = is_first[baskets.rows.users.on(baskets.user_ids).codes]
    return baskets.of_rows(flags), baskets.of_rows(~flags)


def p_values_elsewhere(rules: pd.DataFrame, there: rr.Ratings) -> list[float]:
    p_values = []
    for left, (right,) in zip(rules["antecedents"], rules["consequents"], strict=True):
        if all(map(there.has_item, [*left, right])):
            items = np.array([[there.item_index(item) for item in [*left, right]]])
            p_values.append(Chance.of(there).rules(items[:, :-1], items[:, -1]).p_value[0])
        else:
            p_values.append(1.0)
    return p_values


def measure(name: str, baskets: rr.Ratings, runs: int) -> None:
    seconds, rules = timed(partial(rr.find_rules, replace(baskets), 10**6))
    n_solid = (rules["verdict"] == "solid").sum()
    print(f"{name}: {baskets.n_users:,} baskets, {n_solid:,} solid rules, {seconds:.2f} s")

    rng = np.random.default_rng(0)
    alarms: Counter[str] = Counter()
    for _ in range(runs):
        alarms.update({name: int(is_false) for name, is_false in false_alarms(baskets, rng).items()})
    print(f"  swapped, runs of {runs} with a false finding: {dict(alarms)}")

    tops, likely, n_differ, slowest = [], [], 0, 0.0
    for _ in range(runs):
        first, second = halves(baskets, rng)
        seconds, differences = timed(partial(rr.contrast, first, second, 1))
        n_differ += (differences["verdict"] == "solid").any()
        slowest = max(slowest, seconds)
        top = rr.find_rules(first, _TOP)
        tops.append(top.assign(again=np.less_equal(p_values_elsewhere(top, second), _LEVEL)))
        pairs = rr.related(first, n=3).query("verdict == 'likely'")[["source_id", "item_id"]]
        pairs = pairs[pairs.isin(second.item_ids).all(axis=1)].map(second.item_index)
        there = Chance.of(second).pairs(pairs["source_id"], pairs["item_id"])
        likely.append([there.p_value <= _LEVEL, there.excess > 1])
    print(f"  halves, runs of {runs} with a solid difference: {n_differ}; a contrast takes {slowest:.2f} s")
    for verdict, again in pd.concat(tops).groupby("verdict")["again"]:
        print(
            f"  halves, of {len(again)} {verdict} in the top {_TOP}: {again.mean():.0%} at p ≤ {_LEVEL} again"
        )
    again, above = np.hstack(likely)
    print(
        f"  halves, of {len(again):,} likely pairs: {again.mean():.0%} again, {above.mean():.0%} above chance"
    )


def measure_generated(n_ratings: int) -> None:
    frame = long_tailed(n_ratings, n_ratings // 100, max(n_ratings * 3 // 1000, 500))
    ratings = rr.Ratings.from_frame(frame)
    print(f"Generated: {n_ratings:,} ratings, {ratings.likes.nnz:,} likes of {ratings.n_items:,} items")
    seconds, rules = timed(partial(rr.find_rules, ratings))
    tracemalloc.start()
    rr.find_rules(replace(ratings))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"  {len(rules)} rules in {seconds:.1f} s of CPU, with {peak / 2**20:,.0f} MB beside the data")
    seconds, _ = timed(partial(rr.contrast, *halves(ratings, np.random.default_rng(0))))
    print(f"  a contrast of its halves in {seconds:.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description="Check rr.find_rules on swapped and on held-out baskets.")
    parser.add_argument("data", nargs="*", help="files, or names of samples")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--generated", type=int, metavar="RATINGS")
    args = parser.parse_args()
    rr.find_rules(rr.load_sample("shop"))  # loads the compiled code
    for name in args.data:
        ratings = load(name)
        measure(name, ratings.by_order() if ratings.has_orders else ratings, args.runs)
    if args.generated:
        measure_generated(args.generated)


if __name__ == "__main__":
    main()
