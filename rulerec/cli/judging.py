"""The commands that measure methods on data that they have not seen."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pandas as pd

import rulerec as rr
from rulerec.cli import models, results, terminal
from rulerec.cli.inputs import Source
from rulerec.cli.options import Output, Settings, Workers
from rulerec.evaluation.backtest import rivals
from rulerec.evaluation.cut import obstacle, usual_dates
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.run import for_file
from rulerec.evaluation.summary import SHARES, metrics_of
from rulerec.models import registry


def evaluate(
    source: Source, keys: Sequence[str], settings: Settings, workers: Workers, out: Output, **plan: Any
) -> None:
    """Measure the methods on held-out ratings. `plan` holds the arguments of `rr.evaluate`."""
    methods = [models.method_named(key) for key in keys or _usual_keys()]
    contestants = models.unfitted(models.without_leakage(source, methods, settings), methods, settings)
    with terminal.progress("Evaluating") as progress:
        measured = rr.evaluate(
            contestants,
            source.ratings,
            n_jobs=workers.jobs,
            scheduler=workers.scheduler,
            progress=progress,
            **plan,
        )
    results.emit([for_file(measured, source.name)], out, lambda _: _means(measured))
    results.tell(out, "", rr.verdict(measured))


def _usual_keys() -> list[str]:
    """The methods that the app offers, but for those that need dates, which a random split withholds."""
    return [
        key for key, method in registry.offered().items() if method.model not in (rr.Trending, rr.BuyAgain)
    ]


def _means(measured: pd.DataFrame) -> pd.DataFrame:
    """A row per model: its means over the folds, the main one with its 95% interval."""
    metrics = [name for name in metrics_of(measured) if name in SHARES]
    summary = rr.summarize(measured)
    table = summary.pivot_table("mean", "model", "metric", sort=False).reindex(columns=metrics)
    main = summary[summary["metric"] == metrics[0]].set_index("model").dropna()
    intervals = {name: f"{row.low:.3f} to {row.high:.3f}" for name, row in main.iterrows()}
    table.insert(1, "95% interval", pd.Series(intervals, dtype=object))
    return table.sort_values(metrics[0], ascending=False).rename(columns=METRIC_NAMES).reset_index()


def backtest(
    source: Source,
    keys: Sequence[str],
    settings: Settings,
    out: Output,
    *,
    at: Sequence[str],
    dates: int,
    days: int,
    repeats: bool,
    **plan: Any,
) -> None:
    """Learn from the past, and judge on what came next. `plan` holds further arguments of `rr.backtest`."""
    ratings = source.ratings
    cause = obstacle(ratings, days)
    if cause and not (at and ratings.time_span):  # a day that is named may need less history
        raise rr.DataError(cause, " 'rulerec evaluate' does that.")
    methods = [models.method_named(key) for key in keys] or [models.chosen_method(source, None, settings)]
    contestants = models.unfitted(models.without_leakage(source, methods, settings), methods, settings)
    for method in map(registry.method_of, rivals().values()):
        if method:
            contestants.setdefault(method.key, method.model())
    with terminal.progress("Backtesting") as progress:
        moments = at or usual_dates(ratings, days)[:dates]
        measured = rr.backtest(contestants, ratings, moments, days, repeats, progress=progress, **plan)
    titles = {key: method.title for key, method in registry.METHODS.items()}
    titled = measured.replace({"model": titles, "rival": titles})
    results.emit([for_file(measured, source.name)], out, lambda _: _scoreboard(titled, ratings))
    results.tell(out, "", rr.verdict(titled))
    if ratings.has_repeats and not repeats:
        terminal.note(
            f"These lists hold only new {ratings.words.items}. --repeats judges lists with repeats."
        )


def _scoreboard(measured: pd.DataFrame, ratings: rr.Ratings) -> pd.DataFrame:
    """A backtest's main figures, at each date the best method first."""
    rows = measured.sort_values(["at", "hits"], ascending=False)
    table = {
        "from": rows["at"].dt.strftime("%Y-%m-%d"),
        "method": rows["model"],
        ratings.words.users: rows["users"],
        "with a hit": rows["hits"],
        "hit rate": rows["hit_rate"],
        "nDCG": rows["ndcg"],
    }
    if "revenue" in rows:
        heading = f"revenue ({ratings.currency})" if ratings.currency else "revenue"
        table[heading] = rows["revenue"].round().astype(int)
    return pd.DataFrame(table)
