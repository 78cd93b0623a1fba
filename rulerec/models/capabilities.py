"""What a model can do. Pages and commands ask these questions, and never which class a model is.

Each takes a model, fitted or not. A model has neighbors, rules or itemsets if it has the methods that give them.
The rest it declares in its `traits`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeGuard

from rulerec.models.base import Recommender
from rulerec.models.neighbors.neighbor_model import NeighborRecommender

if TYPE_CHECKING:
    from rulerec.models.nrr.rule_scores import RuleRecommender


def has_neighbors(model: Recommender) -> TypeGuard[NeighborRecommender]:
    """Whether it consults similar users, whom `model.neighbors(who)` lists."""
    return hasattr(model, "neighbors")


def has_rules(model: Recommender) -> TypeGuard[Any]:
    """Whether `model.rules(who)` lists the rules that it has for someone."""
    return hasattr(model, "rules")


def has_itemsets(model: Recommender) -> TypeGuard[Any]:
    """Whether it has `model.itemsets(who)` and their graph, `model.efig(who)`."""
    return hasattr(model, "itemsets")


def has_rule_sets(model: Recommender) -> TypeGuard[RuleRecommender]:
    """Whether it scores by confidence in rule sets mined under a `policy`, which `model.consulted(who)` gives."""
    return hasattr(model, "consulted")


def has_shared_rules(model: Recommender) -> TypeGuard[Any]:
    """Whether its rules are the same for everyone, so that `rules` and `itemsets` need no user."""
    return has_rules(model) and not has_neighbors(model)


def learns_at_fit(model: Recommender) -> bool:
    """Whether `fit` takes long enough to report progress. The other models work when they are asked."""
    return model.traits.learns_at_fit


def lists_repeats(model: Recommender) -> bool:
    """Whether `repeats=True` can bring items that someone already has into their list."""
    return model.traits.repeats


def lists_only_repeats(model: Recommender) -> bool:
    """Whether it has nothing new to list, and so lists repeats by default."""
    return type(model)._repeats
