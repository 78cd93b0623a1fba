"""What scripts/make_results.py still imports from here."""

from rulerec.evaluation.plans import FOLDS, MOST_USERS, VALUES, methods_for

__all__ = ["FOLDS", "MOST_USERS", "VALUES", "methods_for"]
