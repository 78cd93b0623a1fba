"""nDCG@10 of WeightedNRR on what came next, beside simple lists, EASE and TIFU-KNN.

    python -m benchmarks.backtests supermarket path/to/order_lines.parquet
    python -m benchmarks.backtests --latest movies path/to/ml-100k

Every method makes all its choices on the data before the cut.
"""

import argparse
import itertools
import time
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

import rulerec as rr
from benchmarks.inputs import load
from rulerec.core.arrays import Floats, Ints
from rulerec.core.parallel import Progress
from rulerec.data.matrix import tally
from rulerec.data.rows import Rows
from rulerec.data.times import DAY
from rulerec.evaluation.cut import Cut, usual_dates
from rulerec.explain.evidence import Row
from rulerec.models.base import Traits
from rulerec.models.validation import mean_ndcg

QUICK = "{orders} --dates 1"

OURS = "WeightedNRR"
DAYS = 30

# What TIFU-KNN chooses from. Its authors' best values on four shops lie within these.
NEIGHBOR_COUNTS = (30, 100, 300, 900)
OWN_SHARES = (0.2, 0.5, 0.7, 0.9)
GROUP_DECAYS = (0.6, 0.8, 1.0)
ORDER_DECAY = 0.9
N_GROUPS = 7
USERS_ASKED = 1000


@dataclass(eq=False)
class TifuKNN(rr.Recommender):
    """TIFU-KNN (Hu et al. 2020): someone's decayed purchase frequencies, mixed with the mean of their neighbors'.

    Its settings are chosen on the last 30 days of the training data, for new items and for repeats apart.
    """

    traits = Traits(repeats=True)

    def _fit(self, ratings: rr.Ratings, progress: Progress) -> None:
        cut = Cut(ratings, ratings.now - DAYS * DAY, DAYS)
        later = _likes_in(ratings.rows.during(start=cut.at), cut.train)
        self._choices = {repeats: _best_settings(cut.train, later, repeats) for repeats in (False, True)}
        self._frequencies = {decay: _Frequencies(ratings, decay) for decay, _, _ in self._choices.values()}

    def _scores(self, profile: rr.Profile) -> Floats:
        decay, n_neighbors, own_share = self._choices[self._repeats]
        own, theirs = self._frequencies[decay].own_and_neighbors(np.array([profile.user]), n_neighbors)
        return (own_share * own + (1 - own_share) * theirs)[0]

    def _rows(self, profile: rr.Profile, item: int) -> list[Row]:
        raise NotImplementedError("TIFU-KNN gives no reasons.")


class _Frequencies:
    """Users × items. Each user's orders are cut into groups, and fade both within a group and from group to group."""

    def __init__(self, ratings: rr.Ratings, group_decay: float) -> None:
        orders = ratings.orders
        weights = np.concatenate(
            [_order_weights(n_orders, group_decay) for n_orders in np.diff(orders.starts)]
        )
        by_user = sparse.csr_array((weights, np.arange(len(weights)), orders.starts))
        self._vectors = by_user @ orders.items
        self._by_item = self._vectors.T.tocsr()
        self._squares = (self._vectors**2).sum(axis=1)

    def own_and_neighbors(self, users: Ints, n_neighbors: int) -> tuple[Floats, Floats]:
        """These users' rows, and the mean of the rows nearest to each, by Euclidean distance."""
        own = self._vectors[users]
        distances = self._squares - 2 * (own @ self._by_item).toarray()
        distances[np.arange(len(users)), users] = np.inf
        k = min(n_neighbors, len(self._squares) - 1)
        nearest = distances.argpartition(k, axis=1)[:, :k]
        means = sparse.csr_array(
            (np.full(nearest.size, 1 / k), nearest.ravel(), np.arange(len(users) + 1) * k), distances.shape
        )
        return own.toarray(), (means @ self._vectors).toarray()


def _order_weights(n_orders: int, group_decay: float) -> Floats:
    """What each of one user's orders counts, the oldest first."""
    if not n_orders:
        return np.empty(0)
    groups = np.array_split(np.arange(n_orders), min(N_GROUPS, n_orders))
    weights = [
        group_decay**age * ORDER_DECAY ** (group[-1] - group) / len(group)
        for age, group in zip(range(len(groups))[::-1], groups, strict=True)
    ]
    return np.concatenate(weights) / len(groups)


def _likes_in(rows: Rows, train: rr.Ratings) -> sparse.csr_array:
    """The likes of some later rows, on the axes of the training data. Other users and items are left out."""
    users, items = rows.users.on(train.user_ids), rows.items.on(train.item_ids)
    rows = replace(rows, users=users, items=items).take((users.codes >= 0) & (items.codes >= 0))
    return replace(train, matrix=tally(rows, train.min_quantity).matrix).likes


def _best_settings(train: rr.Ratings, later: sparse.csr_array, repeats: bool) -> tuple[float, int, float]:
    """The group decay, number of neighbors and own share that predict the later likes best."""
    users = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(later.indptr)))[:USERS_ASKED]
    listable = repeats | (train.matrix[users].toarray() == 0)
    wanted = (later[users].toarray() > 0) & listable
    judged = wanted.any(axis=1)
    users, listable, wanted = users[judged], listable[judged], wanted[judged]
    quality = {}
    for decay, n_neighbors in itertools.product(GROUP_DECAYS, NEIGHBOR_COUNTS):
        own, theirs = _Frequencies(train, decay).own_and_neighbors(users, n_neighbors)
        for own_share in OWN_SHARES:
            scores = (own_share * own + (1 - own_share) * theirs) * listable
            quality[decay, n_neighbors, own_share] = mean_ndcg(scores, wanted, wanted.sum(axis=1))
    return max(quality, key=quality.__getitem__)


def backtests(ratings: rr.Ratings, dates: list[float]) -> pd.DataFrame:
    """The nDCG@10 of each method, with a row for each kind of list and date."""
    models = {
        "Popular": rr.Popular(),
        "Trending": rr.Trending(),
        "BuyAgain": rr.BuyAgain(),
        "EASE": rr.EASE(),
        "TIFU-KNN": TifuKNN(),
        OURS: rr.WeightedNRR(),
    }
    results = rr.backtest(models, ratings, dates, DAYS, repeats=[False, True])
    results["Lists"] = results["repeats"].map({False: "New", True: "With repeats"})
    results["Cut"] = results["at"].dt.strftime("%Y-%m-%d")
    table = results.pivot_table(index=["Lists", "Cut"], columns="model", values="ndcg")[list(models)]
    table["÷ the best"] = table[OURS] / table.drop(columns=OURS).max(axis=1)
    return table


def latest_quarters(ratings: rr.Ratings) -> pd.DataFrame:
    """The nDCG@10 on each user's latest quarter of ratings."""
    models = {
        "EASE": rr.EASE(),
        "Without times": rr.WeightedNRR(time_mix=rr.TimeMix()),
        OURS: rr.WeightedNRR(),
    }
    results = rr.evaluate(models, ratings, split="time", rng=0)
    table = results.groupby("model", sort=False)["ndcg"].mean().to_frame("Latest quarter").T
    table["÷ EASE"] = table[OURS] / table["EASE"]
    return table


def fit_seconds(ratings: rr.Ratings) -> tuple[float, float]:
    """The CPU time of a default fit with the times, and without."""
    rr.WeightedNRR().fit(replace(ratings))  # loads the kernels
    seconds = []
    for fresh in (replace(ratings), replace(ratings.without_times())):
        started = time.process_time()
        rr.WeightedNRR().fit(fresh)
        seconds.append(time.process_time() - started)
    return seconds[0], seconds[1]


def main() -> None:
    parser = argparse.ArgumentParser(description="Judge WeightedNRR and its rivals on what came next.")
    parser.add_argument("data", nargs="+", help="paths that read_ratings opens, or names of samples")
    parser.add_argument(
        "--dates", type=int, default=3, help="how many cuts: 30, 90 and 150 days before the end"
    )
    parser.add_argument("--latest", action="store_true", help="hold out each user's latest quarter instead")
    arguments = parser.parse_args()
    tables = {}
    for name in arguments.data:
        ratings = load(name)
        dates = usual_dates(ratings, DAYS)[: arguments.dates]
        tables[name] = latest_quarters(ratings) if arguments.latest else backtests(ratings, dates)
        with_times, without = fit_seconds(ratings)
        print(
            f"{name}: fit in {with_times:.2f} s, {with_times / without:.1f} × the fit without times",
            flush=True,
        )
    table = pd.concat(tables)
    ratios = table.iloc[:, -1]
    print(table.round(3).to_string())
    print(f"{ratios.name}: mean {ratios.mean():.3f}, lowest {ratios.min():.3f}")


if __name__ == "__main__":
    main()
