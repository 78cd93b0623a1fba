"""Correlations and the cosine: one profile's similarity to every user, summed over the raters of its items."""

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.csr import BLOCK, by_rows, row_sums
from rulerec.core.jit import kernel, unsigned
from rulerec.core.parallel import n_threads
from rulerec.core.ranking import top_positive
from rulerec.data.profile import Profile
from rulerec.data.ratings import Ratings

SIMILARITIES = ("pearson", "corated", "cosine", "shared")  # the last is in shared_likes.py

# The ratings of a range of users, by item: where each item starts, its raters counted from the first user of
# the range, and their ratings.
_Raters = tuple[Ints, Ints, np.ndarray]


class Similarity:
    """An index of who rated what, for one of three measures.

    "pearson" correlates over the whole catalog with unrated as 0, "corated" over the items that both rated
    (at least `min_overlap`), and "cosine" compares likes.
    """

    def __init__(self, ratings: Ratings, measure: str, min_overlap: int) -> None:
        self.measure = measure
        self.min_overlap = min_overlap
        self.matrix: sparse.csr_array = ratings.likes if measure == "cosine" else ratings.matrix
        matrix = self.matrix
        data, self._unit = _in_units(matrix.data)

        def transposed(rows: slice, entries: slice, starts: Ints) -> tuple[slice, _Raters]:
            shape = len(starts) - 1, ratings.n_items
            by_item = sparse.csr_array((data[entries], matrix.indices[entries], starts), shape).tocsc()
            return rows, (by_item.indptr, by_item.indices, by_item.data)

        # Each thread transposes a range of users, and the ranges stay apart.
        self._raters = by_rows(transposed, matrix.indptr, n_threads(matrix.nnz))
        self._sums = row_sums(matrix.indptr, matrix.data) if measure == "cosine" else ratings.sums
        # A sum times this is the mean that a correlation subtracts. A cosine subtracts none.
        self._centering = 0.0 if measure == "cosine" else 1 / ratings.n_items
        squares = row_sums(matrix.indptr, matrix.data, squared=True)
        self._inverse_norms = self._inverse_norm(self._sums, squares)
        self._has_negatives = bool(data.min(initial=0) < 0)

    @property
    def nbytes(self) -> int:
        """The memory that the index takes."""
        return sum(array.nbytes for _, raters in self._raters for array in raters)

    def nearest(self, profile: Profile, k: int) -> tuple[Ints, Floats]:
        """Up to k other users and their similarities, highest first."""
        similarities = self.to_everyone(profile)
        users = top_positive(similarities, k)
        return users, similarities[users]

    def to_everyone(self, profile: Profile) -> Floats:
        """The similarity to each user. That to the profile's own user is 0."""
        items = profile.liked if self.measure == "cosine" else profile.items
        values = np.ones(len(items)) if self.measure == "cosine" else profile.values
        similarities = np.zeros(len(self._sums))
        if self.measure == "corated":
            for rows, raters in self._raters:
                _corated(*raters, self._unit, items, values, self.min_overlap, similarities[rows])
        else:
            total = float(values.sum())
            mean = total * self._centering
            scale = float(self._inverse_norm(np.asarray(total), values @ values))
            for rows, raters in self._raters:
                others = self._sums[rows], self._inverse_norms[rows]
                _correlations(*raters, self._unit, items, values, mean, scale, *others, similarities[rows])
            # With ratings of both signs, two people can correlate without one item in common.
            if self._has_negatives or total < 0:
                similarities[count_overlaps(self.matrix, items) == 0] = 0
        if profile.user is not None:
            similarities[profile.user] = 0
        return similarities

    def _inverse_norm(self, sums: Floats, squares: Floats) -> Floats:
        """1 ÷ the length of each centered vector; 0 for one without variance, which is then nobody's neighbor."""
        spread = squares - sums**2 * self._centering
        return (spread > 1e-12 * squares) / np.sqrt(np.maximum(spread, 1e-300))


def count_overlaps(rows: sparse.csr_array, items: Ints) -> Ints:
    """In how many of the items each row has an entry."""
    is_wanted = np.zeros(rows.shape[1], bool)
    is_wanted[items] = True
    wanted_entries = np.flatnonzero(is_wanted[rows.indices])
    return np.diff(np.searchsorted(wanted_entries, rows.indptr))


def _in_units(ratings: Floats) -> tuple[np.ndarray, float]:
    """The ratings as multiples of a unit, and that unit.

    Half stars become bytes, which is exact and leaves a search far less memory to read. Others stay as they are.
    """
    halves = np.empty(len(ratings), np.int8)
    for start in range(0, len(ratings), BLOCK):
        block = slice(start, start + BLOCK)
        with np.errstate(all="ignore"):
            doubled = 2 * ratings[block]
            halves[block] = doubled
        if (halves[block] != doubled).any():
            return ratings, 1.0
    return halves, 0.5


@kernel
def _correlations(
    starts: Ints,
    raters: Ints,
    ratings: np.ndarray,
    unit: float,
    items: Ints,
    values: Floats,
    mean: float,
    scale: float,
    sums: Floats,
    inverse_norms: Floats,
    similarities: Floats,
) -> None:
    """Fill `similarities`, which starts as zeros, with each user's correlation with a person.

    starts, raters, ratings   who rated each item, and how, in multiples of `unit`
    items, values             the person's ratings, with their `mean`, and their inverse norm `scale`
    sums, inverse_norms       of each user's ratings
    """
    # 1. The dot product of the person's ratings with each user's.
    for place, item in enumerate(items):
        value = values[place] * unit
        for entry in range(starts[item], starts[item + 1]):
            similarities[unsigned(raters[unsigned(entry)])] += value * ratings[unsigned(entry)]

    # 2. Center it, and divide by both lengths.
    for user in range(len(similarities)):
        centered = similarities[user] - mean * sums[user]
        similarities[user] = min(centered * scale * inverse_norms[user], 1.0)


@kernel
def _corated(
    starts: Ints,
    raters: Ints,
    ratings: np.ndarray,
    unit: float,
    items: Ints,
    values: Floats,
    min_overlap: int,
    similarities: Floats,
) -> None:
    """Fill `similarities` with each user's correlation with a person, over the items that both rated.

    The arrays are those of `_correlations`. Below, x is the person's rating and y the other user's.
    """
    # 1. For each user, the number of items in common, and the sums of x, y, x², y² and xy over them.
    moments = np.zeros((len(similarities), 6))
    for place, item in enumerate(items):
        x = values[place]
        for entry in range(starts[item], starts[item + 1]):
            user = unsigned(raters[unsigned(entry)])
            y = ratings[unsigned(entry)] * unit
            for moment, term in enumerate((1.0, x, y, x * x, y * y, x * y)):
                moments[user, moment] += term

    # 2. Pearson's formula, where there are enough items and both sides vary.
    for other in range(len(similarities)):
        n = moments[other, 0]
        sum_x = moments[other, 1]
        sum_y = moments[other, 2]
        squares_x = n * moments[other, 3]
        squares_y = n * moments[other, 4]
        spread_x = squares_x - sum_x * sum_x
        spread_y = squares_y - sum_y * sum_y
        if n >= min_overlap and spread_x > 1e-12 * squares_x and spread_y > 1e-12 * squares_y:
            covariance = n * moments[other, 5] - sum_x * sum_y
            similarities[other] = min(covariance / np.sqrt(spread_x * spread_y), 1.0)
