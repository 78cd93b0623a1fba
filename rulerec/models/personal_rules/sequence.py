"""What people went on to like after each item."""

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.jit import kernel, unsigned
from rulerec.data.ratings import Ratings
from rulerec.models.ridge import Matrix


def followings(ratings: Ratings, inputs: sparse.csr_array, items: Ints, reach: int) -> Matrix:
    """[x, y] is like the product of the columns x and y of `inputs`, counting only likes of y that came after x.

    x and y are places in `items`. `inputs` has a value for each rating, and undated ratings are the oldest.
    A like's part in following an item falls to 0 over the next `reach` ratings.
    """
    assert ratings.timestamps is not None
    times = np.nan_to_num(ratings.timestamps, nan=-np.inf)
    in_order = np.lexsort((times, ratings.entry_users))
    places = np.full(ratings.n_items, len(items), np.int32)
    places[items] = np.arange(len(items))
    sums = np.zeros((len(items), len(items) + 1), np.float32)
    _add_followings(
        inputs.indptr,
        places[inputs.indices[in_order]],
        times[in_order],
        inputs.data[in_order],
        ratings.is_like[in_order],
        reach,
        sums,
    )
    return sums[:, :-1]


@kernel
def _add_followings(
    starts: Ints, places: Ints, times: Floats, values: Matrix, is_like: Flags, reach: int, sums: Matrix
) -> None:
    """Add each pair of a rating and a later like to `sums`.

    starts                  where each user's ratings start in the next four arrays, in which they go by time
    places                  each rating's row and column in `sums`. Other items have no row, and the last column.
    times, values, is_like  of each rating
    """
    for user in range(len(starts) - 1):
        end = starts[user + 1]
        first_later = starts[user]
        for earlier in range(starts[user], end):
            if places[earlier] == len(sums):
                continue

            # 1. Pass over the ratings of the same moment, whose order means nothing.
            while first_later < end and times[first_later] <= times[earlier]:
                first_later += 1

            # 2. Add the likes that follow, the nearer the more.
            row = sums[places[earlier]]
            step = values[earlier] / np.float32(reach)
            for gap in range(min(reach, end - first_later)):
                later = unsigned(first_later + gap)
                nearness = np.float32(reach - gap)
                row[unsigned(places[later])] += step * nearness * values[later] * is_like[later]
