"""The same evaluation at several values of one setting."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from rulerec.core.checks import check_choice
from rulerec.core.errors import SettingError
from rulerec.core.parallel import Progress
from rulerec.data.ratings import Ratings
from rulerec.evaluation.run import Models, Runner, Seed, Trial, check_models
from rulerec.evaluation.splits import Split, seed_of
from rulerec.models.base import Recommender

# What can be swept, and the values it takes by default.
SWEEPS: dict[str, tuple[float, ...]] = {
    "density": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9),
    "n_learn": (10, 20, 30, 40, 60, 80, 100),
    "n_predict": (10, 20, 40, 60, 80, 100, 150),
    "least_support": (0.07, 0.1, 0.15, 0.19, 0.25, 0.3, 0.4),
}


def sweep(
    models: Models,
    ratings: Ratings,
    over: str = "density",
    values: Iterable[float] | None = None,
    *,
    protocol: str = "ranking",
    split: str = "random",
    density: float = 1.0,
    folds: int = 4,
    n: int = 10,
    max_users: int | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """`evaluate` at each value of "density", "n_learn", "n_predict" or "least_support", which is a column.

    A model without that setting is measured once, and its rows stand at every value.
    """
    check_models(models)
    check_choice("over", over, SWEEPS)
    values = list(dict.fromkeys(SWEEPS[over] if values is None else values))
    if not values:
        raise SettingError(f"values is empty. Give some, such as {list(SWEEPS[over][:3])}, or leave it out.")
    base = Split(ratings, split, density, folds, seed_of(rng))
    trials: list[Trial]
    if over == "density":
        trials = [
            (
                replace(base, density=value),
                [([{over: value, "model": name}], model) for name, model in models.items()],
            )
            for value in values
        ]
    else:
        trials = [(base, _variants(models, over, values))]
    results = Runner(protocol, n, max_users, n_jobs, scheduler, progress).run(trials)
    return results.sort_values([over, "fold"], kind="stable", ignore_index=True)


def has_setting(model: Recommender, name: str) -> bool:
    if name == "least_support":
        return _support_field(model) is not None
    return name == "density" or hasattr(model, name)


def _variants(models: Models, over: str, values: list[float]) -> list[tuple[list[dict], Recommender]]:
    if not any(has_setting(model, over) for model in models.values()):
        raise SettingError(f"None of these models has a setting {over}. Add rr.NRR(), or sweep over density.")
    entrants = []
    for name, model in models.items():
        labels = [{over: value, "model": name} for value in values]
        if has_setting(model, over):
            entrants += [([label], _with_setting(model, over, label[over])) for label in labels]
        else:
            entrants.append((labels, model))
    return entrants


def _support_field(model: Recommender) -> str | None:
    policy = getattr(model, "policy", None)
    return next((name for name in ("least_support", "min_support") if hasattr(policy, name)), None)


def _with_setting(model: Any, name: str, value: object) -> Recommender:
    if name == "least_support":
        name, value = "policy", replace(model.policy, **{str(_support_field(model)): value})
    return replace(model, **{name: value})
