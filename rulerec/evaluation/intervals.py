"""How far a mean can be trusted."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtrit


def margin(values: ArrayLike) -> float:
    """Half the width of the 95% t interval of the values' mean. NaN for a single value."""
    values = np.asarray(values, float)
    if len(values) < 2:
        return np.nan
    return float(values.std(ddof=1) / np.sqrt(len(values)) * stdtrit(len(values) - 1, 0.975))
