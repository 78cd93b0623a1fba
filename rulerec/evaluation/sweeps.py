"""The same evaluation at several values of one setting."""

from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from typing import Any

import pandas as pd

from rulerec.core.checks import check_choice
from rulerec.core.errors import SettingError
from rulerec.core.messages import Setting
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
    fallback: bool = False,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Evaluate at each of several values of one setting, on the same split.

    A model without that setting is measured once, and its rows stand at every value.

    `over` is "density", "n_learn", "n_predict" or "least_support", and each has usual `values`. The other options
    are those of `evaluate`. So is the table, with a first column that is named by `over`.
    """
    trials = sweep_trials(models, over, values, density)
    dealt = Split(ratings, split, density, folds, seed_of(rng))
    runner = Runner(dealt, protocol, n, max_users, fallback, n_jobs, scheduler)
    return runner.table(trials, runner.run(trials, progress))


def sweep_trials(models: Models, over: str, values: Iterable[float] | None, density: float) -> list[Trial]:
    """A trial for each value and model."""
    check_models(models)
    check_choice("over", over, SWEEPS)
    values = SWEEPS[over] if values is None else values
    values = list(values) if isinstance(values, Iterable) else []
    if not values or not all(isinstance(value, Real) for value in values):
        raise SettingError(
            Setting("values"),
            f" must be a list of numbers, such as {list(SWEEPS[over][:3])}, or be left out.",
        )
    if not any(has_setting(model, over) for model in models.values()):
        raise SettingError(
            "None of these methods has the setting ", Setting(over), ". Add NRR, or vary the density."
        )
    return [
        Trial(
            {over: value, "model": name},
            _with_setting(model, over, value),
            value if over == "density" else density,
        )
        for value in dict.fromkeys(values)
        for name, model in models.items()
    ]


def has_setting(model: Recommender, name: str) -> bool:
    """Whether sweeping this setting changes what the model gives."""
    return name == "density" or _with_setting(model, name, SWEEPS[name][0]) is not model


def _with_setting(model: Any, name: str, value: object) -> Recommender:
    """A copy with that value, or the model itself if it lacks the setting."""
    if name == "least_support":
        for field in "least_support", "min_support":  # what a policy calls its lowest support
            if hasattr(getattr(model, "policy", None), field):
                return replace(model, policy=replace(model.policy, **{field: value}))
    return replace(model, **{name: value}) if hasattr(model, name) else model
