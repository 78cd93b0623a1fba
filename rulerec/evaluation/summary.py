"""Means with intervals, and the sentence that says who wins."""

from collections import defaultdict
from itertools import groupby

import numpy as np
import pandas as pd

from rulerec.core.checks import check_choice
from rulerec.core.errors import SettingError
from rulerec.core.messages import Message, Setting
from rulerec.core.wording import listing, percent
from rulerec.evaluation import verdicts
from rulerec.evaluation.protocols import METRIC_NAMES, margin
from rulerec.evaluation.sweeps import SWEEPS

SHARES = ("ndcg", "f1", "precision", "recall", "coverage", "long_tail", "served")
_CLEARLY_FEWER = 0.05  # as a share of the users judged
_SPOKEN_METRICS = {"ndcg": "accuracy", "f1": "F1"}


def swept(results: pd.DataFrame) -> str | None:
    """The setting that the results vary, if any."""
    # A file of results names its density, beside its split, even where that was not varied.
    fixed = ["density"] if "split" in results and results["density"].nunique() == 1 else []
    return next((name for name in SWEEPS if name in results and name not in fixed), None)


def metrics_of(results: pd.DataFrame) -> list[str]:
    """The measures that the results hold, the protocol's main one first."""
    columns = set(results) if isinstance(results, pd.DataFrame) and not results.empty else set()
    if not {"model", "fold"} <= columns or columns.isdisjoint(SHARES):
        raise SettingError("Pass the table that rr.evaluate or rr.sweep returned.")
    return [name for name in METRIC_NAMES if name in results]


def summarize(results: pd.DataFrame) -> pd.DataFrame:
    """Each model's mean over the folds, with its 95% t interval.

    `results` is what `evaluate` or `sweep` returned. The columns are `model`, `metric`, `mean`, `low` and `high`,
    after that of a swept setting.
    """
    metrics = metrics_of(results)
    keys = [*filter(None, [swept(results)]), "model"]
    values = results.melt(keys, metrics, var_name="metric").dropna(subset="value")
    table = values.groupby([*keys, "metric"], sort=False)["value"].agg(["mean", margin]).reset_index()
    margins = table.pop("margin")
    table["low"] = (table["mean"] - margins).clip(lower=0)
    table["high"] = (table["mean"] + margins).clip(upper=np.where(table["metric"].isin(SHARES), 1, np.inf))
    return table


def verdict(results: pd.DataFrame, metric: str | None = None) -> str:
    """Say who wins, or that the lead is within noise.

    Models are compared fold by fold, or in a backtest user by user. A lead is within noise if its 95%
    interval holds 0.

    `results` is what `evaluate`, `sweep` or `backtest` returned. `metric` is by default the protocol's main one;
    the sentences call nDCG accuracy. A backtest is always told in people and money.

    Examples
    --------
    >>> results = rr.evaluate({"popular": rr.Popular(), "knn": rr.UserKNN()}, rr.load_sample("shop"))
    >>> print(rr.verdict(results))
    The winner on accuracy is knn: ... is more than noise.
    """
    if isinstance(results, pd.DataFrame) and "hit_rate" in results:
        return verdicts.in_words(results)
    metrics = [name for name in metrics_of(results) if name in SHARES]
    metric = metrics[0] if metric is None else metric
    check_choice("metric", metric, metrics)
    name = _SPOKEN_METRICS.get(metric, METRIC_NAMES[metric].lower())
    setting = swept(results)
    if setting is not None:
        return _of_swept(results, setting, metric, name)
    table = by_fold(results, "model", metric)
    about_unserved = _of_unserved(results, table.columns[0]) if metric == "ndcg" else ""
    return _of_models(table, name) + about_unserved


def _of_unserved(results: pd.DataFrame, best: str) -> str:
    """Who had clearly fewer lists than the best model. On small baskets that alone can decide the ranking."""
    if "served" not in results:
        return ""
    served = results.groupby("model", sort=False)["served"].mean()
    behind = served[served < served[best] - _CLEARLY_FEWER]
    if behind.empty:
        return ""
    shares = listing([f"{percent(1 - share)} under {model}" for model, share in behind.items()])
    return f" Whoever gets no list counts as 0, though the app would show them popular items: {shares}."


def _of_swept(results: pd.DataFrame, setting: str, metric: str, name: str) -> str:
    """`name` is what the sentence calls the metric."""
    if results["fold"].nunique() == 1:
        return "One fold cannot tell a lead from noise. Use more folds."
    by_model = {model: by_fold(rows, setting, metric) for model, rows in results.groupby("model", sort=False)}
    if len(by_model) == 1:
        return _of_values(*by_model.popitem(), setting, name)
    # A setting is swept to find its best value, and density to see who copes with little data.
    varied = [(model, table) for model, table in by_model.items() if table.nunique(axis=1).max() > 1]
    leaders = {value: _leaders(by_fold(rows, "model", metric)) for value, rows in results.groupby(setting)}
    winners = _of_sweep(leaders, setting, name)
    if varied and setting != "density":
        return Message(_of_values(*varied[0], setting, name), " ", winners)
    return winners


def by_fold(results: pd.DataFrame, rivals: str, metric: str) -> pd.DataFrame:
    """A row per fold and a column per rival, best first."""
    table = results.pivot_table(metric, "fold", rivals, sort=False)
    return table[table.mean().sort_values(ascending=False, kind="stable").index]


def _leaders(table: pd.DataFrame) -> list:
    """The best rival, then those that it does not beat beyond noise."""
    leads = table.rsub(table.iloc[:, 0], axis=0)
    return [rival for rival in table if not leads[rival].mean() > margin(leads[rival])]


def _of_models(table: pd.DataFrame, metric: str) -> str:
    """Who wins, from a table of `by_fold`."""
    means = table.mean()
    leaders = _leaders(table)
    best = table.columns[0]
    if len(means) > 1 and not means.any():
        return f"Every method scores 0 on {metric}, so this data cannot tell them apart."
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
        scores = listing([f"{means[name]:.3f}" for name in leaders])
        return f"{listing(list(map(str, leaders)))} lead on {metric} with {scores}. The difference is within noise."
    # Rounded first, so that it is what a reader gets from the two figures.
    lead = round(means[best], 3) - round(means[second], 3)
    interval = f"{lead:.3f} ± {margin(table[best] - table[second]):.3f}"
    return f"The winner on {metric} is {best}: {figures}. The lead of {interval} is more than noise."


def _of_values(model: object, table: pd.DataFrame, setting: str, metric: str) -> Message:
    """Which value of the setting suits one model best."""
    best, *level = _leaders(table)
    if level:
        noise = f"; the difference from {_span(setting, level, list(table))} is within noise"
    else:
        noise = ", by more than noise" if table.shape[1] > 1 else ""
    return Message(
        f"For {model}, {metric} is highest at ",
        Setting(setting),
        f" {_span(setting, [best], [best])} ({table[best].mean():.3f}){noise}.",
    )


def _of_sweep(leaders: dict[float, list], setting: str, metric: str) -> Message:
    """Which model wins at which values, from the leaders at each value."""
    level = [value for value, models in leaders.items() if len(models) > 1]
    won = defaultdict(list)
    for value, models in leaders.items():
        if len(models) == 1:
            won[models[0]].append(value)

    if not won:
        first, *others = leaders.values()
        steady = [str(model) for model in first if all(model in models for models in others)]
        among_best = f" Always among the best: {listing(steady)}." if steady else ""
        return Message(f"On {metric}, the lead is within noise at every ", Setting(setting), f".{among_best}")

    parts: list[str | Setting] = []
    for model, values in won.items():
        opening = ", and" if parts else f"The winner on {metric} is"
        parts += [f"{opening} {model} at ", Setting(setting), f" {_span(setting, values, list(leaders))}"]
    noise = f" At {_span(setting, level, list(leaders))} the lead is within noise." if level else ""
    return Message(*parts, f".{noise}")


def _span(setting: str, values: list[float], tried: list[float]) -> str:
    """Values of a setting, with a share in percent. Three or more in a row read as "10% to 50%"."""
    scale, unit = (100, "%") if setting in ("density", "least_support") else (1, "")
    words = []
    for included, run in groupby(sorted(tried), values.__contains__):
        texts = [f"{value * scale:g}{unit}" for value in run] if included else []
        words += texts if len(texts) < 3 else [f"{texts[0]} to {texts[-1]}"]
    return listing(words)
