"""Which items are alike by their description: of one category, or one product in another color."""

import re

import numpy as np
import pandas as pd
from scipy import sparse

from rulerec.core.arrays import Flags, Ints
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes

_COLOR_WORDS = """
    aqua beige black blue bronze brown charcoal copper coral cream gold gray green grey ivory khaki lilac
    maroon mint navy olive orange pink purple red rose silver tan teal turquoise violet white yellow
"""
COLORS = frozenset(_COLOR_WORDS.split())
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def title_words(title: str) -> list[str]:
    """The words of a title, in lower case."""
    return _WORD.findall(str(title).lower())


def categories(ratings: Ratings) -> sparse.csr_array:
    """Items × `Tastes.kinds`, with a 1 where an item is of that genre or category."""

    def build() -> sparse.csr_array:
        tastes = Tastes.of(ratings)
        columns = {kind: column for column, kind in enumerate(tastes.kinds)}
        table = sparse.lil_array((ratings.n_items, len(columns)), dtype=np.int32)
        for item in range(ratings.n_items if columns else 0):
            for kind in tastes.kinds_of(item):
                table[item, columns[kind]] = 1
        return table.tocsr()

    return ratings.derived.get("categories", build)


def families(ratings: Ratings) -> Ints:
    """A number for each item, which it shares with the items whose title differs only in its colors."""

    def build() -> Ints:
        keys: list[object] = []
        for item, title in enumerate(ratings.titles):
            words = set(title_words(title))
            # Without a color of its own, "juice" would pass for a variant of "orange juice".
            has_color_and_more = words & COLORS and words - COLORS
            keys.append(frozenset(words - COLORS) if has_color_and_more else item)
        return pd.factorize(pd.Series(keys, dtype=object))[0]

    return ratings.derived.get("color families", build)


def has_categories(ratings: Ratings) -> bool:
    """Whether the item table sorts the items into genres or categories."""
    return len(Tastes.of(ratings).kinds) > 0


def has_variants(ratings: Ratings) -> bool:
    """Whether any item comes in several colors."""
    return int(families(ratings).max()) + 1 < ratings.n_items


def share_a_category(ratings: Ratings, item: int, others: Ints) -> Flags:
    """For each of the others, whether it has a category in common with the item."""
    table = categories(ratings)
    return (table @ table[[item]].toarray()[0])[others] > 0


def are_variants(ratings: Ratings, item: int, others: Ints) -> Flags:
    """For each of the others, whether it is the item in another color."""
    family = families(ratings)
    return family[others] == family[item]
