"""Everyone's lists, ready for a mailing tool."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from rulerec.models.base import Recommender


def mailing_lists(
    model: Recommender, n: int = 10, *, reasons: bool = True, **options: Any
) -> Iterator[pd.DataFrame]:
    """Everyone's top n with titles, reasons, `new_or_again` and `source`, in chunks.

    Popular items stand in for an empty list.
    `options` go to `recommend_chunks`. Pass the result to `write_table` or `table_bytes`.

    Examples
    --------
    >>> lists = mailing_lists(rr.Popular().fit(rr.load_sample("toy")))
    >>> next(lists).columns.tolist()
    ['user_id', 'item_id', 'title', 'score', 'rank', 'reason', 'new_or_again', 'source']
    """
    for chunk in model.with_fallback().recommend_chunks(n, reasons=reasons, **options):
        if "new_or_again" not in chunk:  # the model lists no repeats
            chunk.insert(chunk.columns.get_loc("source"), "new_or_again", "new")
        yield chunk
