"""The one order of every list: the highest score first, and ties to the lower position."""

import numpy as np

from rulerec.core.arrays import Floats, Ints

# Values that agree to 12 decimals are tied.
TIE_SCALE = 1e12


def top_positive(values: Floats, k: int) -> Ints:
    """Positions of the k highest values above 0, best first. Ties go to the lower position."""
    # The cut lies a little below the bound, so that what ties with it stays in.
    cut = _lower_bound_of_kth(values, k) * (1 - 1e-15) - 2 / TIE_SCALE
    candidates = (values > max(cut, 0.5 / TIE_SCALE)).nonzero()[0]
    order = np.rint(values[candidates] * -TIE_SCALE).argsort(kind="stable")
    return candidates[order[:k]].astype(np.int32)


def _lower_bound_of_kth(values: Floats, k: int) -> float:
    """A number that at least k of the values reach, found far sooner than the k-th highest itself."""
    if not 0 < k < len(values):
        return 0.0
    # Deal the values into groups. k groups each hold a value that reaches the k-th highest of their maxima.
    n_groups = min(4 * k + 128, len(values))
    whole_rounds = len(values) // n_groups * n_groups
    maxima = values[:whole_rounds].reshape(-1, n_groups).max(axis=0)
    maxima.partition(-k)
    return float(maxima[-k])
