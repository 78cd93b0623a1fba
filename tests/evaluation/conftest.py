import numpy as np
import pytest

import rulerec as rr
from benchmarks.synthetic import long_tailed


@pytest.fixture(scope="session")
def frame():
    table = long_tailed(3000, 140, 120, seed=1)
    return table.assign(timestamp=np.random.default_rng(1).integers(0, 60, len(table)) * 86400.0)


@pytest.fixture(scope="session")
def ratings(frame):
    return rr.Ratings.from_frame(frame)
