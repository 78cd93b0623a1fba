"""One profile's similarity to every user, summed over the raters of the items it holds."""

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.jit import at, kernel
from rulerec.data.ratings import Profile, Ratings

SIMILARITIES = ("pearson", "corated", "cosine")


class Similarity:
    """ "pearson" correlates over the whole catalog with unrated as 0, "corated" over the items both rated
    (at least `min_overlap`), and "cosine" compares likes."""

    def __init__(self, ratings: Ratings, measure: str, min_overlap: int) -> None:
        self.measure, self.min_overlap = measure, min_overlap
        self.matrix: sparse.csr_array = ratings.likes if measure == "cosine" else ratings.matrix
        by_item = self.matrix.tocsc()
        self._raters = by_item.indptr, by_item.indices, by_item.data
        self._sums = self.matrix.sum(axis=1)
        squares = sparse.csr_array(
            (self.matrix.data**2, self.matrix.indices, self.matrix.indptr), self.matrix.shape
        )
        self._centering = 0.0 if measure == "cosine" else 1 / ratings.n_items
        self._inverse_norms = self._inverse_norm(self._sums, squares.sum(axis=1))
        self._signed = bool((self.matrix.data < 0).any())

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self._raters)

    def to_everyone(self, profile: Profile) -> Floats:
        items, values = self._vector(profile)
        if self.measure == "corated":
            similarities = _corated(*self._raters, items, values, len(self._sums), self.min_overlap)
        else:
            total = float(values.sum())
            scale = float(self._inverse_norm(np.asarray(total), values @ values))
            similarities = _correlations(
                *self._raters, items, values, total * self._centering, scale, self._sums, self._inverse_norms
            )
            # With ratings of both signs, two people can correlate without one item in common.
            if self._signed or total < 0:
                similarities[self.overlaps(profile, slice(None)) == 0] = 0
        if profile.user is not None:
            similarities[profile.user] = 0
        return similarities

    def overlaps(self, profile: Profile, users: Ints | slice) -> Ints:
        """How many items each user shares with the profile: rated ones, or for cosine liked ones."""
        held = np.zeros(self.matrix.shape[1], bool)
        held[self._vector(profile)[0]] = True
        rows = self.matrix if isinstance(users, slice) else self.matrix[users]
        return np.diff(np.searchsorted(np.flatnonzero(held[rows.indices]), rows.indptr))

    def _vector(self, profile: Profile) -> tuple[Ints, Floats]:
        if self.measure == "cosine":
            return profile.liked, np.ones(len(profile.liked))
        return profile.items, profile.values

    def _inverse_norm(self, sums: Floats, squares: Floats) -> Floats:
        """0 for a vector without variance, which is then nobody's neighbor."""
        spread = squares - sums**2 * self._centering
        return (spread > 1e-12 * squares) / np.sqrt(np.maximum(spread, 1e-300))


@kernel
def _correlations(
    indptr: Ints,
    users: Ints,
    ratings: Floats,
    items: Ints,
    values: Floats,
    mean: float,
    scale: float,
    sums: Floats,
    inverse_norms: Floats,
) -> Floats:
    dots = np.zeros(len(sums))
    for place, item in enumerate(items):
        value = values[place]
        for entry in range(indptr[item], indptr[item + 1]):
            dots[at(users[at(entry)])] += value * ratings[at(entry)]
    for user in range(len(dots)):
        dots[user] = min((dots[user] - mean * sums[user]) * scale * inverse_norms[user], 1.0)
    return dots


@kernel
def _corated(
    indptr: Ints, users: Ints, ratings: Floats, items: Ints, values: Floats, n_users: int, min_overlap: int
) -> Floats:
    moments = np.zeros((n_users, 6))
    for place, item in enumerate(items):
        x = values[place]
        for entry in range(indptr[item], indptr[item + 1]):
            user, y = at(users[at(entry)]), ratings[at(entry)]
            for moment, term in enumerate((1.0, x, y, x * x, y * y, x * y)):
                moments[user, moment] += term
    similarities = np.zeros(n_users)
    for other in range(n_users):
        n, x, y = moments[other, 0], moments[other, 1], moments[other, 2]
        xx, yy, xy = n * moments[other, 3], n * moments[other, 4], n * moments[other, 5]
        if n >= min_overlap and xx - x * x > 1e-12 * xx and yy - y * y > 1e-12 * yy:
            similarities[other] = min((xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y)), 1.0)
    return similarities
