"""Results for the samples, computed ahead. Rows are found by the model's settings, so changed ones find none."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from rulerec.core.home import SAMPLES_FOLDER
from rulerec.data.ratings import Ratings
from rulerec.evaluation.backtest import entrants, with_conditions
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.evaluation.run import Figures, Measured, Models, Trial
from rulerec.models.base import Recommender

FOLDER = SAMPLES_FOLDER / "results"
KEYS = ["method", "settings", "density", "split", "protocol"]
COSTS = ["users", "itemsets", "fit_seconds", "ms_per_user"]


def path_of(sample: str, *, backtest: bool = False) -> Path:
    """The file of a sample's evaluations, or of its backtests."""
    return FOLDER / f"{sample}{'_backtest' if backtest else ''}.csv"


def settings_text(model: Recommender) -> str:
    """A model's settings as the files hold them. With business rules, it matches no row."""
    values = ", ".join(f"{name}={value!r}" for name, value in model.settings.values)
    text = f"{model.settings.model.__name__}({values})"
    return f"{text} with business rules" if model.business_rules else text


def evaluations(sample: str | None, trials: Sequence[Trial], protocol: str, split: str) -> Measured:
    """The figures of those trials that are stored."""
    known = _evaluations(sample)
    keys = {trial.identity: (settings_text(trial.model), trial.density, split, protocol) for trial in trials}
    return {identity: known[key] for identity, key in keys.items() if key in known}


def backtest(
    sample: str | None, models: Models, ratings: Ratings, dates: Sequence[float], days: int = 30
) -> pd.DataFrame | None:
    """What `rr.backtest` gives at these dates, or None unless all of it is stored.

    The models must include `rivals()`. The rows with repeats are there if the sample has repeat purchases.
    """
    table = _backtests(sample)
    if table is None:
        return None
    names = {settings_text(model): name for name, model in entrants(models, ratings.has_repeats).items()}
    parts = []
    for moment in dates:
        rows = table[(table["at"] == pd.Timestamp(moment, unit="s")) & (table["days"] == days)]
        if not names.keys() <= set(rows["model"]):
            return None
        places = rows["model"].map({text: place for place, text in enumerate(names)})
        parts.append(rows.assign(place=places).dropna(subset="place").sort_values(["repeats", "place"]))
    found = pd.concat(parts, ignore_index=True).drop(columns="place")
    found = found.assign(model=found["model"].map(names), rival=found["rival"].map(names))
    return with_conditions(found, ratings)


@cache
def _evaluations(sample: str | None) -> dict[Any, list[Figures]]:
    if sample is None or not path_of(sample).exists():
        return {}
    groups: dict[Any, Any] = {}
    for key, rows in pd.read_csv(path_of(sample)).groupby(KEYS[1:]):
        metrics = PROTOCOLS[rows["protocol"].iloc[0]].metrics
        groups[key] = rows[["fold", *metrics, *COSTS]].to_dict("records")
    return groups


@cache
def _backtests(sample: str | None) -> pd.DataFrame | None:
    """The columns `model` and `rival` hold settings."""
    if sample is None or not path_of(sample, backtest=True).exists():
        return None
    return pd.read_csv(path_of(sample, backtest=True), parse_dates=["at"]).fillna({"simple": ""})
