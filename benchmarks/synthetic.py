"""Seeded ratings with a long tail and groups of shared taste.

python -m benchmarks.synthetic ratings.csv --ratings 10000000 --users 100000 --items 30000
"""

import argparse

import numpy as np
import pandas as pd

QUICK = "{folder}/synthetic.csv --ratings 1000 --users 100 --items 100"

_TASTES = 20
_OWN_TASTE = 0.6  # the share of a user's picks that come from the items of their own taste


def long_tailed(n_ratings: int, n_users: int, n_items: int, seed: int = 0) -> pd.DataFrame:
    """Exactly `n_ratings` distinct pairs in random order, rated 1 to 5. Ids count from 1."""
    if n_ratings > n_users * n_items // 4:
        raise ValueError("A long tail needs room: ask for at most a quarter of users × items.")
    rng = np.random.default_rng(seed)
    tastes = min(_TASTES, n_items)
    activity = rng.lognormal(0, 1, n_users)
    popularity = 1 / (np.arange(n_items) + 10)
    taste = rng.integers(tastes, size=n_users)  # an item's taste is its rank modulo the number of tastes

    pairs = np.empty(0, np.int64)
    while len(pairs) < n_ratings:
        size = int(1.4 * (n_ratings - len(pairs))) + 1000
        users = np.repeat(np.arange(n_users), rng.multinomial(size, activity / activity.sum()))
        items = rng.choice(n_items, size, p=popularity / popularity.sum())
        own = items - items % tastes + taste[users]
        items = np.where((rng.random(size) < _OWN_TASTE) & (own < n_items), own, items)
        pairs = np.sort(np.concatenate([pairs, users * n_items + items]))
        pairs = pairs[np.append(True, pairs[1:] != pairs[:-1])]
    users, items = np.divmod(rng.permutation(pairs)[:n_ratings], n_items)

    score = 3.1 + rng.normal(0, 0.4, n_users)[users] + rng.normal(0, 0.4, n_items)[items]
    score += 0.9 * (items % tastes == taste[users]) + rng.normal(0, 0.8, n_ratings)
    return pd.DataFrame(
        {
            "user_id": users + 1,
            "item_id": rng.permutation(n_items)[items] + 1,  # so that an id says nothing of popularity
            "rating": np.clip(np.rint(score), 1, 5).astype(np.int64),
        }
    )


def niches(n_customers: int = 9000, n_best_sellers: int = 100, seed: int = 0) -> pd.DataFrame:
    """Purchases in a long tail of niches: each customer has 7 of one niche's 16 products, and 3 best sellers.

    There is a niche for every twelve customers. The nth best seller sells 1/n as well as the first.
    """
    rng = np.random.default_rng(seed)
    niche = rng.integers(n_customers // 12, size=(n_customers, 1))
    own = n_best_sellers + 16 * niche + rng.random((n_customers, 16)).argsort()[:, :7]
    waits = rng.exponential(size=(n_customers, n_best_sellers)) * np.arange(1, n_best_sellers + 1)
    items = np.hstack([own, waits.argpartition(3)[:, :3]])
    return pd.DataFrame({"user_id": np.repeat(np.arange(n_customers), 10) + 1, "item_id": items.ravel() + 1})


def main() -> None:
    parser = argparse.ArgumentParser(description="Write seeded, long-tailed ratings as CSV.")
    parser.add_argument("path")
    parser.add_argument("--ratings", type=int, default=10_000_000)
    parser.add_argument("--users", type=int, default=100_000)
    parser.add_argument("--items", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    long_tailed(args.ratings, args.users, args.items, args.seed).to_csv(args.path, index=False)


if __name__ == "__main__":
    main()
