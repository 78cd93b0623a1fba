"""The commands that measure methods on data that they have not seen: evaluate, backtest and summary."""

# ruff: noqa: PLC0415

from typing import Annotated, Literal

import rulerec as rr
from rulerec.cli import inputs, options, terminal
from rulerec.cli.commands.shared import command
from rulerec.cli.options import Data, Reading, Settings, option
from rulerec.cli.output import Output, columns_in_words, page_path
from rulerec.core.files import write_bytes

Days = Annotated[int, option("How many days to judge on.", min=1)]
MaxUsers = Annotated[int | None, option("Judge on a sample of so many users.", min=1)]


@command
def evaluate(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    method: options.SomeMethods = None,
    protocol: Annotated[
        Literal["ranking", "paper"], option("Rank all unrated items, or only the held-out ones.")
    ] = "ranking",
    split: Annotated[Literal["random", "time"], option("Which ratings are held out.")] = "random",
    density: Annotated[float, option("The share of the ratings to keep.")] = 1.0,
    folds: Annotated[int, option("How many times to train and test.")] = 4,
    n: options.Length = 10,
    max_users: MaxUsers = None,
    seed: Annotated[int, option("The same seed gives the same folds.", min=0)] = 0,
    jobs: options.Jobs = -1,
    scheduler: options.Scheduler = None,
) -> None:
    """Measure methods on held-out ratings, and say which wins."""
    from rulerec.cli import models
    from rulerec.evaluation import plans, result, summary
    from rulerec.models import registry

    source = inputs.open_data(data, reading, out.output, settings.rules)
    # The methods that the app offers, but for those that need dates, which a random split withholds.
    keys = method or [key for key in plans.methods_for("random") if key in registry.offered()]
    methods = [models.method_named(key) for key in keys]
    contestants = models.unfitted(models.without_leakage(source, methods, settings), methods, settings)
    with terminal.progress("Evaluating") as progress:
        table = rr.evaluate(
            contestants,
            source.ratings,
            protocol=protocol,
            split=split,
            density=density,
            folds=folds,
            n=n,
            max_users=max_users,
            fallback=plans.needs_fallback(source.ratings, protocol),
            rng=seed,
            n_jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    metrics = [name for name in summary.SHARES if name in table]
    by_model = table.groupby("model")
    means = by_model[metrics].mean().sort_values(metrics[0], ascending=False)
    means.insert(1, "± 95%", by_model[metrics[0]].agg(summary.margin))
    out.emit([result.for_file(table, source.name)], lambda _: means.reset_index())
    out.tell("", rr.verdict(table))


@command
def backtest(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    method: options.SomeMethods = None,
    at: Annotated[
        list[str] | None,
        option(
            "The first hidden day, as 2024-01-31. Repeatable. By default, --days before the end.",
            metavar="DATE",
        ),
    ] = None,
    dates: Annotated[int, option("Without --at, how many dates to try, going back.", min=1, max=3)] = 1,
    days: Days = 30,
    repeats: options.Repeats = None,
    n: options.Length = 10,
    max_users: MaxUsers = None,
    jobs: options.Jobs = -1,
) -> None:
    """Learn up to a day, judge on what came next, and compare with the simple lists."""
    from rulerec.cli import models
    from rulerec.evaluation import cut, plans, result
    from rulerec.evaluation.backtest import SIMPLE, entrants
    from rulerec.models import capabilities, registry

    if at and dates > 1:
        raise rr.SettingError("Give --at or --dates, not both.")
    source = inputs.open_data(data, reading, out.output, settings.rules)
    ratings = source.ratings
    methods = [models.method_named(key) for key in method or []] or [
        models.chosen_method(source, None, settings)
    ]
    contestants = models.unfitted(models.without_leakage(source, methods, settings), methods, settings)
    cause = cut.obstacle(ratings, days)
    if cause and not (at and ratings.time_span):  # a day that is named may need less history
        raise rr.DataError(cause, " 'rulerec evaluate' does that.")
    if repeats is None:  # a saved model is judged as it lists, and Buy again alone has nothing new to list
        is_as_saved = bool(source.saved and not method and source.saved._repeats)
        repeats = is_as_saved or all(map(capabilities.lists_only_repeats, contestants.values()))
    # The verdict is about the first that is no simple list.
    asked_for = sorted(entrants(contestants, repeats).values(), key=lambda model: type(model) in SIMPLE)
    served = plans.with_rivals(*asked_for)
    moments = at or cut.usual_dates(ratings, days)[:dates]
    with terminal.progress("Backtesting") as progress:
        table = rr.backtest(
            served, ratings, moments, days, repeats, n=n, max_users=max_users, n_jobs=jobs, progress=progress
        )

    keys_by_title = {one.title: key for key, one in registry.METHODS.items()}
    for_programs = result.for_file(table, source.name).replace(
        {"model": keys_by_title, "rival": keys_by_title}
    )
    best_first = table.sort_values(["at", "hits"], ascending=False).assign(at=table["at"].dt.date)
    if "revenue" in table:
        best_first["revenue"] = table["revenue"].round().astype(int)
    readable = columns_in_words(ratings, "at", "model", "users", "hits", "hit_rate", "ndcg", "revenue")
    out.emit([for_programs], lambda _: readable(best_first))
    out.tell("", str(result.of_backtest(table, ratings, served).verdict))
    if ratings.has_repeats and not repeats:
        terminal.note(
            f"These lists hold only new {ratings.words.items}. --repeats judges lists with repeats."
        )


@command
def summary(
    data: Data,
    reading: Reading,
    settings: Settings,
    output: options.Page = None,
    method: options.OneMethod = None,
    at: Annotated[
        str | None, option("The first hidden day. By default, --days before the end.", metavar="DATE")
    ] = None,
    days: Days = 30,
    repeats: options.Repeats = None,
) -> None:
    """Write a printable page for someone who was not in the room. It names no customer."""
    from rulerec.cli import models
    from rulerec.evaluation.plans import usual_evaluation
    from rulerec.viz.handouts.summary_page import summary_html

    path = page_path(output, "summary.html")
    source = inputs.open_data(data, reading, path, settings.rules)
    chosen = models.chosen_method(source, method, settings)
    model = models.listing(models.without_leakage(source, [chosen], settings), chosen.key, settings, repeats)
    with terminal.progress("Measuring") as progress:
        evaluation = usual_evaluation(model, days, at, source.sample, progress)
        page = summary_html(model, evaluation, source.name, progress)
    write_bytes(page.encode(), path)
    terminal.note(f"Wrote the summary to {path}.")
