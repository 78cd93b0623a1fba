"""Times finding every user's 100 nearest neighbors against implicit, on one thread.

python -m benchmarks.neighbors ml-1m/ratings.dat

Both sides start from the sparse matrix of likes and use the cosine. rulerec returns two sorted arrays for each
user, implicit one sparse matrix, which holds each user as their own nearest neighbor too. implicit has no
Pearson, so rulerec's default is shown beside the nearest job: implicit's cosine on all ratings.
"""

import argparse
import warnings
from dataclasses import replace
from functools import partial

from benchmarks.common import race, report  # isort: skip

import numpy as np
from implicit.nearest_neighbours import CosineRecommender
from scipy import sparse

import rulerec as rr
from rulerec.models.neighbors.search import Neighbors, NeighborSearch

QUICK = "{ratings}"  # the arguments of a run of a few seconds

_K = 100


def with_rulerec(ratings: rr.Ratings, measure: str) -> list[Neighbors]:
    search = NeighborSearch(replace(ratings), measure)  # a copy, whose cache is empty
    return [search.nearest(user, _K) for user in range(ratings.n_users)]


def with_implicit(matrix: sparse.csr_array) -> sparse.csr_matrix:
    model = CosineRecommender(K=_K + 1, num_threads=1)
    model.fit(sparse.csr_matrix(matrix.T), show_progress=False)  # it compares columns
    return model.similarity


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the neighbor search against implicit's.")
    parser.add_argument("path", help="a ratings file, such as that of MovieLens 1M")
    warnings.filterwarnings("ignore", "Method expects CSR")  # implicit, of a matrix that it made itself
    ratings = rr.read_ratings(parser.parse_args().path)
    ours, theirs = with_rulerec(ratings, "cosine"), with_implicit(ratings.likes)
    for user, (_, similarities) in enumerate(ours):
        row = slice(*theirs.indptr[user : user + 2])
        np.testing.assert_allclose(similarities, np.sort(theirs.data[row])[::-1][1:], atol=1e-9)
    for title, measure, matrix in [
        (f"Cosine on likes, {ratings.n_users:,} users, equal similarities", "cosine", ratings.likes),
        ("Pearson against cosine, on all ratings", "pearson", ratings.matrix),
    ]:
        print(title)
        contenders = {
            "rulerec": partial(with_rulerec, ratings, measure),
            "implicit": partial(with_implicit, matrix),
        }
        report(race(contenders, id)[0], "rulerec")


if __name__ == "__main__":
    main()
