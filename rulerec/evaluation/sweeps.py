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
    "least_support": (0.1, 0.15, 0.19, 0.25, 0.3, 0.4),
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
    trials = sweep_trials(models, over, values, density)
    runner = Runner([protocol], n, max_users, n_jobs, scheduler, progress)
    return runner.results(Split(ratings, split, density, folds, seed_of(rng)), trials)


def sweep_trials(models: Models, over: str, values: Iterable[float] | None, density: float) -> list[Trial]:
    check_models(models)
    check_choice("over", over, SWEEPS)
    values = SWEEPS[over] if values is None else values
    if not isinstance(values, Iterable) or not (values := list(dict.fromkeys(values))):
        raise SettingError(f"values must be a list, such as {list(SWEEPS[over][:3])}, or be left out.")
    if not any(has_setting(model, over) for model in models.values()):
        raise SettingError(f"None of these methods has the setting {over}. Add NRR, or sweep over density.")
    return [
        Trial(
            {over: value, "model": name},
            _with_setting(model, over, value),
            value if over == "density" else density,
        )
        for value in values
        for name, model in models.items()
    ]


def has_setting(model: Recommender, name: str) -> bool:
    if name == "least_support":
        return _support_field(model) is not None
    return name == "density" or hasattr(model, name)


def _support_field(model: Recommender) -> str | None:
    policy = getattr(model, "policy", None)
    return next((name for name in ("least_support", "min_support") if hasattr(policy, name)), None)


def _with_setting(model: Any, name: str, value: object) -> Recommender:
    if name == "density" or not has_setting(model, name):
        return model
    if name == "least_support":
        name, value = "policy", replace(model.policy, **{str(_support_field(model)): value})
    return replace(model, **{name: value})
