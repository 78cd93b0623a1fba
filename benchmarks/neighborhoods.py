"""Times mining every user's neighborhood against PyFIM, rusket and mlxtend, on one thread.

python -m benchmarks.neighborhoods ml-100k/u.data

All sides get the same 30 neighbors, found beforehand, and one threshold, and list itemsets of up to 3 items.
rulerec starts from the neighbors' row numbers and returns a prefix tree in arrays. The peers start from
their own input, built beforehand: PyFIM from lists, returning tuples; rusket from a sparse matrix, returning a
frame of Arrow lists; mlxtend from a one-hot frame, returning a frame of frozensets.

The slower algorithms run on a sample of the neighborhoods, and are compared on that sample. mlxtend's fpgrowth
is left out: its apriori is the faster here.
"""

import argparse
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from benchmarks.common import race, report  # isort: skip

import fim
import numpy as np
import pandas as pd
import rusket
from mlxtend import frequent_patterns

import rulerec as rr
from rulerec.mining.policies import count_of

QUICK = "{ratings}"  # the arguments of a run of a few seconds

_MAX_LENGTH = 3
# (density, support): NRR's least support on all ratings and on the paper's 70%, and a stricter one.
_SETTINGS = [(1.0, 0.19), (0.7, 0.19), (1.0, 0.4)]

# From a neighborhood's likes and the support, a call that mines it and gives the number of itemsets.
Peer = Callable[[Any, float], Callable[[], int]]


def _pyfim(algorithm: Callable[..., Any], likes: Any, support: float) -> Callable[[], int]:
    baskets = [row.tolist() for row in np.split(likes.indices, likes.indptr[1:-1])]
    everywhere = len(set.intersection(*map(set, baskets)))
    # PyFIM leaves out the itemsets whose items are all in every basket.
    left_out = len(rr.mine([range(everywhere)], rr.Apriori(1), _MAX_LENGTH))
    least = count_of(support, len(baskets))
    return lambda: len(algorithm(baskets, supp=-least, zmax=_MAX_LENGTH)) + left_out


def _rusket(method: str, likes: Any, support: float) -> Callable[[], int]:
    matrix = likes[:, np.unique(likes.indices)].astype(bool)
    return lambda: len(rusket.mine(matrix, support, max_len=_MAX_LENGTH, method=method, use_colnames=False))


def _mlxtend(algorithm: Callable[..., Any], likes: Any, support: float) -> Callable[[], int]:
    frame = pd.DataFrame(likes[:, np.unique(likes.indices)].toarray().astype(bool))
    return lambda: len(algorithm(frame, support, max_len=_MAX_LENGTH))


_FASTEST: dict[str, Peer] = {
    "rusket eclat": partial(_rusket, "eclat"),
    "PyFIM eclat": partial(_pyfim, fim.eclat),
}
_SLOWER: dict[str, Peer] = {
    "rusket fpgrowth": partial(_rusket, "fpgrowth"),
    "PyFIM fpgrowth": partial(_pyfim, fim.fpgrowth),
    "mlxtend apriori": partial(_mlxtend, frequent_patterns.apriori),
}


def measure(ratings: rr.Ratings, support: float, peers: dict[str, Peer], step: int) -> None:
    model = rr.NRR(rr.Apriori(support), max_length=_MAX_LENGTH, min_count=1)
    users = ratings.user_ids[::step]
    models = []
    for _ in range(3):  # one for each run, on its own copy of the data: neighbors are cached, rule sets not
        models.append(replace(model).fit(replace(ratings)))
        for user in users:
            models[-1].neighbors(user)
    likes = [ratings.likes[model.fit(ratings).rule_set(user).rows] for user in users]
    model.itemsets(users[0])  # compiles, or loads what was compiled

    def ours() -> list[int]:
        fresh = models.pop()
        return [len(fresh.itemsets(user)) for user in users]

    def theirs(calls: list[Callable[[], int]]) -> list[int]:
        return [call() for call in calls]

    contenders = {
        name: partial(theirs, [peer(rows, support) for rows in likes]) for name, peer in peers.items()
    }
    seconds, found = race({"rulerec": ours, **contenders}, list, len(models))
    for name, counts in found.items():
        assert counts == found["rulerec"], f"{name} finds other numbers of itemsets"
    print(f" {len(users):,} neighborhoods, {sum(found['rulerec']):,} itemsets on every side")
    report(seconds, "rulerec")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time mining every user's neighborhood.")
    parser.add_argument("path", help="a ratings file, such as that of MovieLens 100K")
    everything = rr.read_ratings(parser.parse_args().path)
    for density, support in _SETTINGS:
        print(f"{density:.0%} of the ratings, support {support:.0%}")
        ratings = everything.subset(np.random.default_rng(0).random(everything.n_ratings) < density)
        measure(ratings, support, _FASTEST, 1)
        measure(ratings, support, _SLOWER, 200)


if __name__ == "__main__":
    main()
