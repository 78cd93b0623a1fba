"""Times `rr.mine`, from lists to itemsets of any length, against PyFIM, rusket and mlxtend on one thread.

python -m benchmarks.mining                                        # generated baskets, sparse and dense
python -m benchmarks.mining --data ml-1m/ratings.dat 0.1 0.05      # and a file's likes, at these supports

Every side starts from the same lists, with one string object for each item. The one-hot matrix that rusket
and mlxtend need is built on their time. rulerec returns a prefix tree in arrays, or with to_frame() a frame
of frozensets, as mlxtend does. PyFIM returns a list of tuples, and rusket a frame of Arrow lists, with no
Python object per itemset.
"""

import argparse
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any

from benchmarks.common import race, report  # isort: skip

import fim
import numpy as np
import pandas as pd
import rusket
from mlxtend import frequent_patterns
from scipy import sparse

import rulerec as rr
from benchmarks.synthetic import long_tailed
from rulerec.mining.policies import count_of

QUICK = "--data-only --data {ratings} 0.1"  # the arguments of a run of a few seconds

Baskets = list[list[str]]

# rusket's eclat intersects every pair of frequent items over all baskets: 10 s where the others take 0.1.
_MOST_BASKETS_FOR_ECLAT = 20_000


def likes_of(ratings: rr.Ratings) -> Baskets:
    rows = np.split(ratings.likes.indices, ratings.likes.indptr[1:-1])
    names = np.array([str(item) for item in ratings.item_ids], object)
    return [names[row].tolist() for row in rows]


def attributes(n_baskets: int = 3000, n_attributes: int = 36) -> Baskets:
    """Dense data in the manner of the chess and mushroom sets: one of two values for each attribute."""
    values = np.random.default_rng(0).random((n_baskets, n_attributes)) > np.linspace(
        0.55, 0.98, n_attributes
    )
    names = [(f"{attribute}=no", f"{attribute}=yes") for attribute in range(n_attributes)]
    return [[pair[value] for pair, value in zip(names, row, strict=True)] for row in values.tolist()]


def generated_cases() -> list[tuple[str, Baskets, list[float]]]:
    """The name, the baskets and the supports of each."""
    pairs = long_tailed(1_000_000, 100_000, 16_000)[["user_id", "item_id"]]
    return [
        ("Generated, sparse", likes_of(rr.Ratings.from_frame(pairs)), [0.0005, 0.0002]),
        ("Generated, dense", attributes(), [0.5, 0.4]),
    ]


def _one_hot(baskets: Baskets) -> tuple[sparse.csr_matrix, list[str]]:
    indptr = np.cumsum([0, *map(len, baskets)])
    codes, names = pd.factorize(np.fromiter(chain.from_iterable(baskets), object, indptr[-1]))
    return sparse.csr_matrix((np.ones(len(codes), bool), codes, indptr)), names.tolist()


def _rusket(baskets: Baskets, support: float, method: str) -> pd.DataFrame:
    matrix, names = _one_hot(baskets)
    return rusket.mine(matrix, support, method=method, column_names=names)


def _mlxtend(baskets: Baskets, support: float) -> pd.DataFrame:
    matrix, names = _one_hot(baskets)
    return frequent_patterns.fpgrowth(
        pd.DataFrame(matrix.toarray(), columns=names), support, use_colnames=True
    )


def _digest(n_baskets: int, result: Any) -> tuple[int, int]:
    """The number of itemsets, and a hash of them all with their counts."""
    if isinstance(result, rr.Itemsets):
        result = result.to_frame()
    if isinstance(result, pd.DataFrame):
        counts = np.rint(result["support"] * n_baskets).astype(int).tolist()
        result = list(zip(result["itemsets"].tolist(), counts, strict=True))
    return len(result), sum(hash((frozenset(itemset), count)) for itemset, count in result)


def measure(name: str, baskets: Baskets, support: float, with_mlxtend: bool) -> None:
    least, policy = count_of(support, len(baskets)), rr.Apriori(support)
    contenders: dict[str, Callable[[], Any]] = {
        "rulerec": lambda: rr.mine(baskets, policy, None),
        "rulerec with to_frame()": lambda: rr.mine(baskets, policy, None).to_frame(),
        "PyFIM eclat": lambda: fim.eclat(baskets, supp=-least),
        "PyFIM fpgrowth": lambda: fim.fpgrowth(baskets, supp=-least),
        "rusket fpgrowth": partial(_rusket, baskets, support, "fpgrowth"),
    }
    if len(baskets) <= _MOST_BASKETS_FOR_ECLAT:
        contenders["rusket eclat"] = partial(_rusket, baskets, support, "eclat")
        if with_mlxtend:
            contenders["mlxtend fpgrowth"] = partial(_mlxtend, baskets, support)
    seconds, digests = race(contenders, partial(_digest, len(baskets)))
    assert len(set(digests.values())) == 1, f"The itemsets differ: {digests}"
    entries, found = sum(map(len, baskets)), digests["rulerec"][0]
    print(f"{name}: {len(baskets):,} baskets, {entries:,} entries, support {support:.2%}, {found:,} itemsets")
    report(seconds, "rulerec")


def main() -> None:
    parser = argparse.ArgumentParser(description="Time rr.mine against other miners.")
    parser.add_argument("--data", nargs="+", action="append", default=[], metavar=("FILE", "SUPPORT"))
    parser.add_argument("--mlxtend", action="store_true", help="include it, which takes minutes")
    parser.add_argument("--data-only", action="store_true", help="leave out the generated baskets")
    args = parser.parse_args()
    rr.mine([["compiles"]], rr.Apriori(1)).to_frame()
    cases = [] if args.data_only else generated_cases()
    cases += [
        (path, likes_of(rr.read_ratings(path)), list(map(float, shares))) for path, *shares in args.data
    ]
    for name, baskets, supports in cases:
        for support in supports:
            measure(name, baskets, support, args.mlxtend)


if __name__ == "__main__":
    main()
