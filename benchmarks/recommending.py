"""Times fitting and every user's top ten against LensKit's user kNN, on one thread.

python -m benchmarks.recommending ml-1m/ratings.dat

LensKit needs an environment of its own: see requirements.txt in this folder. Each side starts from the same
data frame and ends with a data frame of all lists. The lists differ by design: LensKit chooses 30 neighbors
for each item, UserKNN 30 for each user, and NRR searches 101 rule sets for each user.
"""

import argparse
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec

from benchmarks.common import report, timed  # isort: skip

import pandas as pd

import rulerec as rr

QUICK = "{ratings}"  # the arguments of a run of a few seconds


def with_rulerec(kind: type[rr.Recommender], frame: pd.DataFrame) -> pd.DataFrame:
    return kind().fit(rr.Ratings.from_frame(frame)).recommend_all(10, n_jobs=1)


def with_lenskit(frame: pd.DataFrame) -> pd.DataFrame:
    from lenskit import batch, topn_pipeline  # noqa: PLC0415 (only in LensKit's own environment)
    from lenskit.data import from_interactions_df  # noqa: PLC0415
    from lenskit.knn import UserKNNScorer  # noqa: PLC0415

    pipeline = topn_pipeline(UserKNNScorer(max_nbrs=30))
    pipeline.train(from_interactions_df(frame))
    return batch.recommend(pipeline, frame["user_id"].unique().tolist(), 10, n_jobs=1).to_df()


def main() -> None:
    parser = argparse.ArgumentParser(description="Time recommend_all against LensKit's user kNN.")
    parser.add_argument("path", help="a ratings file with numeric ids, such as that of MovieLens 1M")
    frame = rr.read_ratings(parser.parse_args().path).to_frame()[["user_id", "item_id", "rating"]]
    frame = frame.astype({"user_id": int, "item_id": int})
    contenders: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
        "rulerec UserKNN": partial(with_rulerec, rr.UserKNN),
        "rulerec NRR": partial(with_rulerec, rr.NRR),
    }
    ours = list(contenders)
    if find_spec("lenskit"):
        contenders["LensKit user kNN"] = with_lenskit
    else:
        print("LensKit is not installed here, so only rulerec is timed.")
    seconds = {}
    for name, work in contenders.items():
        work(frame.head(5000))  # compiles, or loads what was compiled
        seconds[name], lists = timed(partial(work, frame))
        assert lists.merge(frame, on=["user_id", "item_id"]).empty, f"{name} recommends rated items"
        print(f"{name}: {len(lists):,} recommendations for {lists['user_id'].nunique():,} users")
    for name in ours:
        print(f"Against {name}")
        report(seconds, name)


if __name__ == "__main__":
    main()
