"""Which items are alike by their description: of one category, or one product in another color.

That the pink mug goes with the blue one is true, but it is no news.
"""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from rulerec.core.arrays import Flags, Ints
from rulerec.data.ratings import Ratings
from rulerec.data.taste import Tastes
from rulerec.mining.rules import RuleTable

_COLOR_WORDS = """
    aqua beige black blue bronze brown charcoal copper coral cream gold gray green grey ivory khaki lilac
    maroon mint navy olive orange pink purple red rose silver tan teal turquoise violet white yellow
"""
COLORS = frozenset(_COLOR_WORDS.split())
_WORD = re.compile(r"\w+(?:['’-]\w+)*")


def title_words(title: str) -> list[str]:
    """The words of a title, in lower case."""
    return _WORD.findall(str(title).lower())


def _families(ratings: Ratings) -> Ints:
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
    return len(Tastes.of(ratings).categories.names) > 0


def groupings(ratings: Ratings) -> list[str]:
    """The attributes that sort the items into groups, as a description or a code of each item's own does not."""
    sizes = {name: len(ratings.attribute_values(name).names) for name in ratings.attributes}
    return [name for name, size in sizes.items() if 1 < size <= ratings.n_items / 2]


def has_variants(ratings: Ratings) -> bool:
    """Whether any item comes in several colors."""
    return int(_families(ratings).max()) + 1 < ratings.n_items


def share_a_category(ratings: Ratings, items: Ints | int, others: Ints) -> Flags:
    """For each of the others, whether it has a category in common with the one item, or with its own of several."""
    table = Tastes.of(ratings).categories.table
    return table[np.broadcast_to(items, others.shape)].multiply(table[others]).sum(axis=1) > 0


def are_variants(ratings: Ratings, items: Ints | int, others: Ints) -> Flags:
    """For each of the others, whether it is the one item, or its own of several, in another color."""
    family = _families(ratings)
    return family[others] == family[items]


def unlike(rules: RuleTable, ratings: Ratings, are_alike: Callable[[Ratings, Ints, Ints], Flags]) -> Flags:
    """Whether each rule's right side is unlike every item on its left, by `are_variants` or `share_a_category`."""
    items = rules.rule_set.items
    rights = items[rules.consequents]
    has_alike = np.zeros(len(rules), bool)
    for ranks in rules.antecedents.T:
        is_filled = ranks >= 0
        has_alike |= is_filled & are_alike(ratings, items[ranks], rights)
    return ~has_alike
