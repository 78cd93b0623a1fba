"""Between a rule set's ranks, which the arrays hold, and the item ids, which people use."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from propcache import cached_property

from rulerec.core.arrays import Flags, Id, Ints, Objects
from rulerec.data.ids import id_text


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pause the garbage collector. Frozensets of ids form no cycles, yet its walks double the time to make them."""
    was_enabled = gc.isenabled()
    if was_enabled:
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@dataclass(frozen=True, eq=False)
class ItemNames:
    """The item id of each rank."""

    ids: Objects

    def flags(self, item_ids: Iterable[Id], padding: bool = False) -> Flags:
        """Whether each rank is one of the items. A last entry holds `padding`, for the -1 that pads an itemset."""
        texts = {id_text(item) for item in item_ids}
        return np.array([*(text in texts for text in self._texts), padding])

    @cached_property
    def _texts(self) -> list[str]:
        return [id_text(item) for item in self.ids]

    @cached_property
    def singles(self) -> Objects:
        """Each rank as a frozenset of its id."""
        return np.fromiter(map(frozenset, zip(self.ids)), object, len(self.ids))

    @collector_paused()
    def frozensets(self, members: Ints) -> Objects:
        """Each row of ranks, padded with -1, as a frozenset of ids."""
        itemsets = np.full(len(members), frozenset(), object)
        lengths = np.count_nonzero(members >= 0, axis=1)
        for length in range(1, members.shape[1] + 1):
            rows = np.flatnonzero(lengths == length)
            columns = [self.ids[members[rows, place]].tolist() for place in range(length)]
            itemsets[rows] = np.fromiter(map(frozenset, zip(*columns, strict=True)), object, len(rows))
        return itemsets
