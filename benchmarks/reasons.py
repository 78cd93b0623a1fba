"""How the reasons of Personal rules open, and some to read.

python -m benchmarks.reasons                                # the samples
python -m benchmarks.reasons movies orders.csv --read 30
"""

import argparse

import numpy as np

import rulerec as rr
from benchmarks.inputs import load
from rulerec.core.wording import percent
from rulerec.models.registry import METHODS

QUICK = "shop --users 20 --read 2"

OPENINGS = {
    "names a like": "Because",
    "the people and their taste": "(Popular with|Chosen by) .* (who share|that, like)",
    "the people": "(Popular with|Chosen by) .* like your?s?\\.",
    "demand": "In (steady )?demand",
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Count the kinds of reason in people's top ten.")
    parser.add_argument("data", nargs="*", default=["movies", "shop", "supermarket"], help="samples or files")
    parser.add_argument("--users", type=int, default=500, help="how many to draw")
    parser.add_argument("--read", type=int, default=0, help="how many reasons to print")
    arguments = parser.parse_args()
    for name in arguments.data:
        ratings = load(name)
        model = rr.WeightedNRR().fit(ratings, chosen=METHODS["weighted"].chosen(name))
        users = np.random.default_rng(0).permutation(ratings.user_ids)[: arguments.users]
        lists = model.recommend_all(users=users, reasons=True)
        shares = {kind: lists["reason"].str.match(opening).mean() for kind, opening in OPENINGS.items()}
        shares["other"] = max(1 - sum(shares.values()), 0)
        print(
            f"{name}, {len(lists):,} reasons:",
            ", ".join(f"{kind} {percent(share)}" for kind, share in shares.items()),
        )
        for line in lists.sample(min(arguments.read, len(lists)), random_state=0).itertuples():
            print(f"  {ratings.label(line.item_id)}: {line.reason}")


if __name__ == "__main__":
    main()
