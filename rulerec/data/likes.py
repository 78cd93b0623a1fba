"""When a rating is a like."""

from typing import Literal

import numpy as np

from rulerec.core.arrays import Flags, Floats

# "likes": every row is a like. "binary": 1 is a like and 0 a dislike. "ratings": any other scale.
Kind = Literal["likes", "binary", "ratings"]


def kind_of(values: Floats) -> Kind:
    """The kind of data that holds these values."""
    ones = values == 1
    if ones.all():
        return "likes"
    return "binary" if (ones | (values == 0)).all() else "ratings"


def least_like(thresholds: Floats | float) -> Floats:
    """A hair below each threshold, to allow for a mean's rounding: the mean of three 0.1s is above 0.1."""
    return thresholds - 1e-12 * np.abs(thresholds) - 1e-15


def reaches(values: Floats, thresholds: Floats | float) -> Flags:
    """Whether each value is at or above its threshold."""
    return values >= least_like(thresholds)
