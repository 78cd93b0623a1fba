"""Rules between unlike items. That the pink mug goes with the blue one is true, but it is no news."""

import numpy as np

from rulerec.core.arrays import Flags
from rulerec.data.ratings import Ratings
from rulerec.discover.kinship import categories, families
from rulerec.mining.rules import RuleTable


def between_products(rules: RuleTable, ratings: Ratings) -> Flags:
    """Whether each rule's right side is more than one of its left items in another color."""
    family = np.append(families(ratings)[rules.rule_set.items], -1)  # by rank, and for the padding
    return (family[rules.antecedents] != family[rules.consequents][:, None]).all(axis=1)


def between_categories(rules: RuleTable, ratings: Ratings) -> Flags:
    """Whether each rule's right side shares no category with its left items."""
    kinds = categories(ratings)[rules.rule_set.items]
    shared = np.zeros(len(rules))
    for ranks in rules.antecedents.T:
        shared += (ranks >= 0) * kinds[ranks].multiply(kinds[rules.consequents]).sum(axis=1)
    return shared == 0
