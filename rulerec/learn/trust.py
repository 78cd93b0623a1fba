"""The methods that the course compares, and their F1 under both protocols."""

from dataclasses import replace

import numpy as np

from rulerec.core.arrays import Ints
from rulerec.core.errors import DataError
from rulerec.data.folds import Fold
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import PROTOCOLS, ask
from rulerec.evaluation.splits import Split
from rulerec.mining.policies import IMSApriori
from rulerec.models.base import Recommender
from rulerec.models.baselines import UserKNN
from rulerec.models.nrr.rule_models import NRR, GlobalRules
from rulerec.models.registry import METHODS

_FOLDS = 4
_USERS_JUDGED = 100
# The last one's title, "The paper’s method (NRR)", would not fit into a sentence.
COMPARED = {key: METHODS[key].title for key in ("popular", "knn", "global")} | {"nrr": "NRR"}


def methods(*, small: bool) -> dict[str, Recommender]:
    """The paper's methods and popularity, by name. On a lesson's table the neighborhoods shrink to three people."""
    on_a_table = {"knn": UserKNN(3), "global": GlobalRules(min_count=2), "nrr": NRR(n_learn=3, n_predict=3)}
    on_the_movies = {"global": GlobalRules(IMSApriori(0.03, statistic="max"))}
    models = on_a_table if small else on_the_movies
    return {name: models.get(key) or METHODS[key].model() for key, name in COMPARED.items()}


def users_to_judge(fold: Fold) -> Ints:
    if not len(fold.users):
        raise DataError("No like is hidden, so nobody can be judged. Shuffle again, or add likes.")
    return fold.users


def f1_of(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0


def first_fold(ratings: Ratings, seed: int) -> Fold:
    return Split(ratings, folds=_FOLDS, seed=seed).fold(0)


def f1_by_protocol(ratings: Ratings, n: int, seed: int, model: Recommender) -> dict[str, float]:
    """The figures of `evaluate`'s first fold, on up to 100 people. A search of all items lists `n` of them.

    One fit serves both protocols and the result is kept with the data, so that a class waits less.
    """

    def measure() -> dict[str, float]:
        fold = first_fold(ratings, seed)
        users = np.random.default_rng(seed).permutation(users_to_judge(fold))[:_USERS_JUDGED].tolist()
        fitted = replace(model).fit(fold.train)
        answers = zip(*(ask(fitted, fold, user, list(PROTOCOLS), n) for user in users), strict=True)
        results = {}
        for (name, protocol), lists in zip(PROTOCOLS.items(), answers, strict=True):
            measured = protocol.measure(lists, fold.train, n)
            results[name] = f1_of(measured["precision"], measured["recall"])
        return results

    return ratings.derived.get(("f1 by protocol", model.settings, model.business_rules, n, seed), measure)
