"""nDCG@10 of WeightedNRR on what came next, beside simple lists, EASE and TIFU-KNN.

    python -m benchmarks.backtests supermarket path/to/order_lines.parquet path/to/ratings.csv:365
    python -m benchmarks.backtests --latest movies path/to/ml-100k

Every method makes all its choices on the data before the cut.
"""

import argparse
import itertools
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

import rulerec as rr
from benchmarks.inputs import load
from rulerec.core.arrays import Floats, Ints
from rulerec.core.parallel import Progress
from rulerec.data.folds import Fold, sample_users, split_at_date, top_lists
from rulerec.data.times import DAY
from rulerec.explain.terms import Term
from rulerec.models.base import Traits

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

    Its settings are chosen on the last `days` of the training data, for new items and for repeats apart.
    """

    days: int = DAYS

    traits = Traits(repeats=True)

    def _fit(self, ratings: rr.Ratings, progress: Progress) -> None:
        fold = split_at_date(ratings, ratings.now - self.days * DAY, self.days)
        self._choices = {repeats: _best_settings(fold, repeats) for repeats in (False, True)}
        self._frequencies = {decay: _Frequencies(ratings, decay) for decay, _, _ in self._choices.values()}

    def _scores(self, profile: rr.Profile) -> Floats:
        decay, n_neighbors, own_share = self._choices[self._repeats]
        own, theirs = self._frequencies[decay].own_and_neighbors(np.array([profile.user]), n_neighbors)
        return (own_share * own + (1 - own_share) * theirs)[0]

    def _rows(self, profile: rr.Profile, item: int) -> list[Term]:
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


def _best_settings(fold: Fold, repeats: bool) -> tuple[float, int, float]:
    """The group decay, number of neighbors and own share that predict the later likes best."""
    train = fold.train
    fold = fold if repeats else fold.without_repeats
    users = sample_users(fold.users[fold.users < train.n_users], USERS_ASKED)
    listable = repeats | (train.matrix[users].toarray() == 0)
    quality = {}
    for decay, n_neighbors in itertools.product(GROUP_DECAYS, NEIGHBOR_COUNTS):
        own, theirs = _Frequencies(train, decay).own_and_neighbors(users, n_neighbors)
        for own_share in OWN_SHARES:
            scores = (own_share * own + (1 - own_share) * theirs) * listable
            quality[decay, n_neighbors, own_share] = fold.ndcg(
                users, top_lists(scores, np.arange(train.n_items))
            ).mean()
    return max(quality, key=quality.__getitem__)


def dated(argument: str) -> tuple[rr.Ratings, int]:
    """The data that an argument names, and the days to judge on, which may follow a colon."""
    name, _, days = argument.rpartition(":")
    return (load(name), int(days)) if days.isdigit() else (load(argument), DAYS)


def cuts(ratings: rr.Ratings, days: int, n_dates: int) -> list[float]:
    """Midnights 1, 3, 5... times `days` before the end, or 1, 2, 3... times where that would leave too little."""
    assert ratings.time_span is not None
    end = np.ceil(ratings.now / DAY) * DAY
    step = 2 if end - 2 * n_dates * days * DAY > ratings.time_span[0] else 1
    return [end - (1 + step * number) * days * DAY for number in range(n_dates)]


def backtests(
    ratings: rr.Ratings, days: int, n_dates: int, most_users: int | None, with_tifu: bool
) -> pd.DataFrame:
    """The nDCG@10 of each method, as the mean over the dates, with a row for each kind of list."""
    trends = {f"Trending {window}": rr.Trending(window) for window in {max(days // 4, 1), 14, days, 3 * days}}
    models = {"Popular": rr.Popular(), **trends, "BuyAgain": rr.BuyAgain(), "EASE": rr.EASE()}
    models |= {"TIFU-KNN": TifuKNN(days)} if with_tifu and ratings.has_repeats else {}
    models[OURS] = rr.WeightedNRR()
    modes = [False, True] if ratings.has_repeats else [False]
    results = rr.backtest(
        models, ratings, cuts(ratings, days, n_dates), days, modes, max_users=most_users, n_jobs=1
    )
    results["Lists"] = results["repeats"].map({False: "New", True: "With repeats"})
    # Each date has its own best trend and best rival, chosen afterwards, which favors the rivals.
    results["model"] = results["model"].replace(dict.fromkeys(trends, "Trending"))
    by_date = results.pivot_table("ndcg", ["Lists", "at"], "model", "max", sort=False)
    by_date["Best rival"] = by_date.drop(columns=OURS).max(axis=1)
    table = by_date.groupby("Lists").mean()
    return table.assign(**{"÷ the best": table[OURS] / table.pop("Best rival")})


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


def main() -> None:
    parser = argparse.ArgumentParser(description="Judge WeightedNRR and its rivals on what came next.")
    parser.add_argument(
        "data", nargs="+", help="paths or names of samples, each with :DAYS if those are not 30"
    )
    parser.add_argument("--dates", type=int, default=3, help="how many cuts")
    parser.add_argument("--users", type=int, help="judge a sample of so many")
    parser.add_argument("--without-tifu", action="store_true", help="leave out the slowest rival")
    parser.add_argument("--latest", action="store_true", help="hold out each user's latest quarter instead")
    arguments = parser.parse_args()
    ratios = []
    for name in arguments.data:
        ratings, days = dated(name)
        if arguments.latest:
            table = latest_quarters(ratings)
        else:
            table = backtests(ratings, days, arguments.dates, arguments.users, not arguments.without_tifu)
        print(f"{name}\n{table.round(3).to_string()}", flush=True)
        ratios += table.iloc[:, -1].tolist()
    print(f"Geometric mean {np.exp(np.log(ratios).mean()):.3f}, lowest {min(ratios):.3f}")


if __name__ == "__main__":
    main()
