"""Rules between unlike items. That the pink mug goes with the blue one is true, but it is no news."""

from collections.abc import Callable

import numpy as np

from rulerec.core.arrays import Flags, Ints
from rulerec.data.ratings import Ratings
from rulerec.discover.kinship import are_variants, share_a_category
from rulerec.mining.rules import RuleTable


def between_products(rules: RuleTable, ratings: Ratings) -> Flags:
    """Whether each rule's right side is not just one of its left items in another color."""
    return _unlike(rules, ratings, are_variants)


def between_categories(rules: RuleTable, ratings: Ratings) -> Flags:
    """Whether each rule's right side shares no category with its left items."""
    return _unlike(rules, ratings, share_a_category)


def _unlike(rules: RuleTable, ratings: Ratings, are_alike: Callable[[Ratings, Ints, Ints], Flags]) -> Flags:
    """Whether each rule's right side is unlike every item on its left."""
    items = rules.rule_set.items
    rights = items[rules.consequents]
    has_alike = np.zeros(len(rules), bool)
    for ranks in rules.antecedents.T:
        is_filled = ranks >= 0
        has_alike |= is_filled & are_alike(ratings, items[ranks], rights)
    return ~has_alike
