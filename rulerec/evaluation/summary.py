"""Means with intervals, and the sentence that says who wins."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from rulerec.core.checks import check_choice
from rulerec.core.errors import SettingError
from rulerec.evaluation.backtest_verdict import backtest_verdict
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.sweeps import SWEEPS

SHARES = ("ndcg", "f1", "precision", "recall", "coverage", "long_tail", "served")
_SETTING_NAMES = {"least_support": "least support"}


def swept(results: pd.DataFrame) -> str | None:
    """The setting that the results vary, if any."""
    return next((name for name in SWEEPS if name in results), None)


def metrics_of(results: pd.DataFrame) -> list[str]:
    """The measures that the results hold, the protocol's main one first."""
    if not isinstance(results, pd.DataFrame) or results.empty or not {"model", "fold"} <= set(results):
        raise SettingError("Pass the table that rr.evaluate or rr.sweep returned.")
    return [name for name in METRIC_NAMES if name in results]


def summarize(results: pd.DataFrame) -> pd.DataFrame:
    """model, metric, mean, low, high: each mean over the folds, with its 95% t interval."""
    metrics = metrics_of(results)
    keys = [*filter(None, [swept(results)]), "model"]
    values = results.melt(keys, metrics, var_name="metric").dropna(subset="value")
    table = values.groupby([*keys, "metric"], sort=False)["value"].agg(["mean", "sem", "count"]).reset_index()
    margin = table.pop("sem") * stdtrit(table.pop("count") - 1, 0.975)
    table["low"] = (table["mean"] - margin).clip(lower=0)
    table["high"] = (table["mean"] + margin).clip(upper=np.where(table["metric"].isin(SHARES), 1, np.inf))
    return table


def verdict(results: pd.DataFrame, metric: str | None = None) -> str:
    """Who wins, or that the lead is within noise: the 95% interval of the fold-by-fold difference holds 0."""
    if isinstance(results, pd.DataFrame) and "hit_rate" in results:
        return "\n\n".join(str(backtest_verdict(rows)) for _, rows in results.groupby("repeats"))
    metrics = [name for name in metrics_of(results) if name in SHARES]
    metric = metrics[0] if metric is None else metric
    check_choice("metric", metric, metrics)
    name = METRIC_NAMES[metric] if metric in ("ndcg", "f1") else METRIC_NAMES[metric].lower()
    setting = swept(results)
    if setting is None:
        return _of_models(_by_fold(results, "model", metric), name)
    if results["fold"].nunique() == 1:
        return "One fold cannot tell a lead from noise. Use more folds."
    by_model = {
        model: _by_fold(rows, setting, metric) for model, rows in results.groupby("model", sort=False)
    }
    if len(by_model) == 1:
        return _of_values(*by_model.popitem(), setting, name)
    # A setting is swept to find its best value, and density to see who copes with little data.
    varied = [(model, table) for model, table in by_model.items() if table.nunique(axis=1).max() > 1]
    best_value = [_of_values(*varied[0], setting, name)] if varied and setting != "density" else []
    leaders = {value: _leaders(_by_fold(rows, "model", metric)) for value, rows in results.groupby(setting)}
    return " ".join([*best_value, _of_sweep(leaders, setting, name)])


def shares_of(results: pd.DataFrame, reference: str, metric: str) -> pd.Series:
    """Each other model's mean as a multiple of the reference's, highest first."""
    means = results.groupby("model")[metric].mean()
    return (means.drop(reference) / means[reference]).sort_values(ascending=False)


def value_text(setting: str, value: float) -> str:
    return f"{value * 100:g}%" if setting in ("density", "least_support") else f"{value:g}"


def _by_fold(results: pd.DataFrame, rivals: str, metric: str) -> pd.DataFrame:
    """A row per fold and a column per rival, best first."""
    table = results.pivot_table(metric, "fold", rivals, sort=False)
    return table[table.mean().sort_values(ascending=False, kind="stable").index]


def _margin(differences: pd.Series) -> float:
    return float(differences.sem() * stdtrit(len(differences) - 1, 0.975))


def _leaders(table: pd.DataFrame) -> list:
    """The best rival, then those that it does not beat beyond noise."""
    leads = table.rsub(table.iloc[:, 0], axis=0)
    return [rival for rival in table if not leads[rival].mean() > _margin(leads[rival])]


def _of_models(table: pd.DataFrame, metric: str) -> str:
    means, leaders = table.mean(), [str(name) for name in _leaders(table)]
    best = table.columns[0]
    if len(means) == 1:
        return f"{best} reaches {means[best]:.3f} on {metric}. Add a second method to compare it with."
    second = table.columns[1]
    figures = f"{means[best]:.3f} against {means[second]:.3f} for {second}"
    if len(table) == 1:
        return f"{best} is ahead on {metric}, {figures}, but one fold cannot tell a lead from noise."
    if len(leaders) == len(means) > 2:
        return (
            f"On {metric}, all {len(means)} methods are within noise of the best, {best} ({means[best]:.3f})."
        )
    if len(leaders) > 1:
        scores = _listed([f"{means[name]:.3f}" for name in _leaders(table)])
        return f"{_listed(leaders)} lead on {metric} with {scores}. The difference is within noise."
    lead = table[best] - table[second]
    interval = f"{lead.mean():.3f} ± {_margin(lead):.3f}"
    return f"The winner on {metric} is {best}: {figures}. The lead of {interval} is more than noise."


def _of_values(model: object, table: pd.DataFrame, setting: str, metric: str) -> str:
    best, *level = _leaders(table)
    where = f"{_SETTING_NAMES.get(setting, setting)} {value_text(setting, best)}"
    sentence = f"For {model}, {metric} is highest at {where} ({table[best].mean():.3f})"
    if level:
        return f"{sentence}; the difference from {_span(setting, level, list(table))} is within noise."
    return f"{sentence}, by more than noise." if table.shape[1] > 1 else f"{sentence}."


def _of_sweep(leaders: dict[float, list], setting: str, metric: str) -> str:
    name, won = _SETTING_NAMES.get(setting, setting), defaultdict(list)
    for value, models in leaders.items():
        won[models[0] if len(models) == 1 else None].append(value)
    level = won.pop(None, [])
    if not won:
        first, *others = leaders.values()
        steady = [str(model) for model in first if all(model in models for models in others)]
        sentence = f"On {metric}, the lead is within noise at every {name}."
        return f"{sentence} Always among the best: {_listed(steady)}." if steady else sentence
    wins = [f"{model} at {name} {_span(setting, values, list(leaders))}" for model, values in won.items()]
    sentence = f"The winner on {metric} is {', and '.join(wins)}."
    return (
        f"{sentence} At {_span(setting, level, list(leaders))} the lead is within noise."
        if level
        else sentence
    )


def _span(setting: str, values: list[float], tried: list[float]) -> str:
    """Three or more values in a row read as "10% to 50%"."""
    words = []
    for included, run in groupby(sorted(tried), values.__contains__):
        texts = [value_text(setting, value) for value in run] if included else []
        words += texts if len(texts) < 3 else [f"{texts[0]} to {texts[-1]}"]
    return _listed(words)


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
