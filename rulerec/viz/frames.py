"""Reading a table row by row."""

from typing import Any

import pandas as pd


def records(frame: pd.DataFrame, *columns: str) -> list[tuple[Any, ...]]:
    """Each row's values in these columns. `itertuples` takes longer to start than a picture takes to draw."""
    return list(zip(*(frame[column].tolist() for column in columns), strict=True))
