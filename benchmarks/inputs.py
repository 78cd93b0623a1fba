"""The data that a benchmark is given on its command line."""

import rulerec as rr
from rulerec.data.samples import SAMPLES


def load(name: str) -> rr.Ratings:
    """A sample by its name, or whatever `read_ratings` opens."""
    return rr.load_sample(name) if name in SAMPLES else rr.read_ratings(name)
