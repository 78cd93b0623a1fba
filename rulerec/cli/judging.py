"""The commands that measure methods on data that they have not seen."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

import rulerec as rr
from rulerec.cli import models, results, terminal
from rulerec.cli.inputs import Source
from rulerec.cli.options import Output, Settings, Workers
from rulerec.core.files import write_bytes
from rulerec.data.times import as_seconds
from rulerec.evaluation import plans
from rulerec.evaluation.backtest import SIMPLE, entrants
from rulerec.evaluation.cut import obstacle, usual_dates
from rulerec.evaluation.protocols import METRIC_NAMES
from rulerec.evaluation.result import of_hidden_likes
from rulerec.evaluation.summary import SHARES, metrics_of
from rulerec.models import registry
from rulerec.models.capabilities import lists_only_repeats
from rulerec.viz.handouts.summary_page import summary_html


def evaluate(
    source: Source, keys: Sequence[str], settings: Settings, workers: Workers, out: Output, **options: Any
) -> None:
    """Measure the methods on held-out ratings. `options` are those of `rr.evaluate`."""
    ratings = source.ratings
    methods = [models.method_named(key) for key in keys or _usual_keys()]
    contestants = models.unfitted(models.without_leakage(source, methods, settings), methods, settings)
    options |= {"fallback": plans.needs_fallback(ratings, options["protocol"])}
    with terminal.progress("Evaluating") as progress:
        table = rr.evaluate(
            contestants,
            ratings,
            n_jobs=workers.jobs,
            scheduler=workers.scheduler,
            progress=progress,
            **options,
        )
    result = of_hidden_likes(table, ratings, contestants, methods[0].key)
    results.emit([result.for_file(source.name)], out, lambda _: _means(table))
    results.tell(out, "", result.verdict.figures)


def _usual_keys() -> list[str]:
    """The methods that the app offers, but for those that need dates, which a random split withholds."""
    return [key for key in plans.methods_for("random") if key in registry.offered()]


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
    **options: Any,
) -> None:
    """Learn from the past, and judge on what came next. `options` are further ones of `rr.backtest`."""
    ratings = source.ratings
    cause = obstacle(ratings, days)
    if cause and not (at and ratings.time_span):  # a day that is named may need less history
        raise rr.DataError(cause, " 'rulerec evaluate' does that.")
    methods = [models.method_named(key) for key in keys] or [models.chosen_method(source, None, settings)]
    contestants = models.unfitted(models.without_leakage(source, methods, settings), methods, settings)
    # A saved model is judged as it lists, and Buy again alone has nothing new to list.
    repeats = repeats or bool(source.saved and not keys and source.saved._repeats)
    repeats = repeats or all(map(lists_only_repeats, contestants.values()))
    # The verdict is about the first that is no simple list.
    asked_for = sorted(entrants(contestants, repeats).values(), key=lambda model: type(model) in SIMPLE)
    taking_part = plans.with_rivals(*asked_for)
    moments = [as_seconds(day, "at") for day in at] or usual_dates(ratings, days)[:dates]
    plan = plans.Backtest(ratings, taking_part, moments, days, repeats)
    with terminal.progress("Backtesting") as progress:
        table = rr.backtest(plan.served, ratings, plan.dates, days, repeats, progress=progress, **options)
    result = plan.result(table)
    assert result is not None  # with nobody to judge, `backtest` has raised

    keys_by_title = {method.title: key for key, method in registry.METHODS.items()}
    for_programs = result.for_file(source.name).replace({"model": keys_by_title, "rival": keys_by_title})
    results.emit([for_programs], out, lambda _: _scoreboard(result.table, ratings))
    results.tell(out, "", str(result.verdict))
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


def summary(
    source: Source,
    key: str | None,
    settings: Settings,
    path: Path,
    at: str | None,
    days: int,
    repeats: bool | None,
) -> None:
    """Write the summary of the test that the Evaluation page would show."""
    method = models.chosen_method(source, key, settings)
    model = models.listing(models.without_leakage(source, [method], settings), method.key, settings, repeats)
    with terminal.progress("Measuring") as progress:
        evaluation = plans.usual_evaluation(model, days, at, source.sample, progress)
        page = summary_html(model, evaluation, source.name, progress)
    write_bytes(page.encode(), path)
    terminal.note(f"Wrote the summary to {path}.")
