"""The base of the models that consult similar users."""

from rulerec.models.base import NeighborRecommender

__all__ = ["NeighborRecommender"]
