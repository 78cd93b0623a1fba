"""One profile's similarity to every user, summed over the raters of the items it holds."""

import numpy as np
from scipy import sparse

from rulerec.core.arrays import Floats, Ints
from rulerec.core.blocks import in_blocks
from rulerec.core.csr import by_rows, row_sums
from rulerec.core.jit import kernel, unsigned
from rulerec.core.parallel import n_threads
from rulerec.data.ratings import Profile, Ratings

SIMILARITIES = ("pearson", "corated", "cosine")


# For each item: its raters, counted from the first of a range of users, and their ratings.
_Raters = tuple[Ints, Ints, np.ndarray]


class Similarity:
    """ "pearson" correlates over the whole catalog with unrated as 0, "corated" over the items both rated
    (at least `min_overlap`), and "cosine" compares likes."""

    def __init__(self, ratings: Ratings, measure: str, min_overlap: int) -> None:
        self.measure, self.min_overlap = measure, min_overlap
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
        self._centering = 0.0 if measure == "cosine" else 1 / ratings.n_items
        self._inverse_norms = self._inverse_norm(
            self._sums, row_sums(matrix.indptr, matrix.data, squared=True)
        )
        self._signed = bool(data.min(initial=0) < 0)

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for _, raters in self._raters for array in raters)

    def to_everyone(self, profile: Profile) -> Floats:
        items, values = self._vector(profile)
        similarities = np.zeros(len(self._sums))
        if self.measure == "corated":
            for rows, raters in self._raters:
                _corated(*raters, self._unit, items, values, self.min_overlap, similarities[rows])
        else:
            total = float(values.sum())
            mean, scale = (
                total * self._centering,
                float(self._inverse_norm(np.asarray(total), values @ values)),
            )
            for rows, raters in self._raters:
                others = self._sums[rows], self._inverse_norms[rows]
                _correlations(*raters, self._unit, items, values, mean, scale, *others, similarities[rows])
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


def _in_units(ratings: Floats) -> tuple[np.ndarray, float]:
    """Half stars as bytes, which is exact, and leaves a search far less memory to read. Else as they are."""
    halves = np.empty(len(ratings), np.int8)

    def fits(block: slice) -> bool:
        with np.errstate(all="ignore"):
            halves[block] = doubled = 2 * ratings[block]
        return bool((halves[block] == doubled).all())

    return (halves, 0.5) if all(in_blocks(fits, len(ratings))) else (ratings, 1.0)


@kernel
def _correlations(
    indptr: Ints,
    users: Ints,
    ratings: np.ndarray,
    unit: float,
    items: Ints,
    values: Floats,
    mean: float,
    scale: float,
    sums: Floats,
    inverse_norms: Floats,
    dots: Floats,
) -> None:
    for place, item in enumerate(items):
        value = values[place] * unit
        for entry in range(indptr[item], indptr[item + 1]):
            dots[unsigned(users[unsigned(entry)])] += value * ratings[unsigned(entry)]
    for user in range(len(dots)):
        dots[user] = min((dots[user] - mean * sums[user]) * scale * inverse_norms[user], 1.0)


@kernel
def _corated(
    indptr: Ints,
    users: Ints,
    ratings: np.ndarray,
    unit: float,
    items: Ints,
    values: Floats,
    min_overlap: int,
    similarities: Floats,
) -> None:
    moments = np.zeros((len(similarities), 6))
    for place, item in enumerate(items):
        x = values[place]
        for entry in range(indptr[item], indptr[item + 1]):
            user, y = unsigned(users[unsigned(entry)]), ratings[unsigned(entry)] * unit
            for moment, term in enumerate((1.0, x, y, x * x, y * y, x * y)):
                moments[user, moment] += term
    for other in range(len(similarities)):
        n, x, y = moments[other, 0], moments[other, 1], moments[other, 2]
        xx, yy, xy = n * moments[other, 3], n * moments[other, 4], n * moments[other, 5]
        if n >= min_overlap and xx - x * x > 1e-12 * xx and yy - y * y > 1e-12 * yy:
            similarities[other] = min((xy - x * y) / np.sqrt((xx - x * x) * (yy - y * y)), 1.0)
