"""People's lists as one table, gathered a list at a time."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from rulerec.core.arrays import Floats, Ints
from rulerec.explain import reasons
from rulerec.explain.answer import item_columns
from rulerec.models.hooks import Hooks
from rulerec.models.listing import Listing

# The columns that may follow the rank, in their order.
_TEXTS = ("reason", "new_or_again", "source", "customer_reason")


class ListTable:
    """item_id, title, score and rank, then the columns that the model's lists have and the `extras`."""

    def __init__(self, model: Hooks, extras: Collection[str] = ()) -> None:
        self._ratings = model.ratings
        # Each starts with an empty array, so that the table of nobody has the right types.
        self._items: list[Ints] = [np.empty(0, np.int32)]
        self._scores: list[Floats] = [np.empty(0)]
        self._ranks: list[Ints] = [np.empty(0, np.int64)]
        usual = {"new_or_again": model._repeats, "source": model._falls_back}
        self._texts: dict[str, list[str]] = {name: [] for name in _TEXTS if usual.get(name) or name in extras}
        self._has_reasons = "reason" in extras or "customer_reason" in extras
        self._drafts: list[reasons.Draft] = []

    def add_top(self, listing: Listing, n: int) -> int:
        """Add the n best items. Returns how many there were."""
        items, scores = listing.top(n)
        return self.add(listing, items, scores, np.arange(1, len(items) + 1))

    def add(self, listing: Listing, items: Ints, scores: Floats, ranks: Ints) -> int:
        """Add some listed items. Returns how many there were."""
        if self._has_reasons:
            self._drafts.append(listing.draft_reasons(items))
        if "new_or_again" in self._texts:
            is_again = np.isin(items, listing.profile.liked)
            self._texts["new_or_again"] += np.where(is_again, "again", "new").tolist()
        if "source" in self._texts:
            self._texts["source"] += listing.sources(items)
        self._items.append(items)
        self._scores.append(scores)
        self._ranks.append(ranks)
        return len(items)

    def to_frame(self) -> pd.DataFrame:
        """All that was added, in its order."""
        for reason in reasons.finish(self._drafts):
            if "reason" in self._texts:
                self._texts["reason"].append(reason.text)
            if "customer_reason" in self._texts:
                self._texts["customer_reason"].append(reason.for_customer)
        self._drafts = []
        columns = item_columns(self._ratings, np.concatenate(self._items))
        numbers = {"score": np.concatenate(self._scores), "rank": np.concatenate(self._ranks)}
        texts = {name: pd.array(values, dtype="str") for name, values in self._texts.items()}
        return pd.DataFrame({**columns, **numbers, **texts})
