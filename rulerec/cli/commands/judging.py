"""The commands that judge methods, and their options."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

from pathlib import Path
from typing import Annotated, Literal

from rulerec.cli import destination
from rulerec.cli.commands.shared import (
    Length,
    OneMethod,
    SomeMethods,
    command,
    open_data,
)
from rulerec.cli.options import Data, Output, Reading, Settings, Workers, option, switch
from rulerec.core.errors import SettingError

Days = Annotated[int, option("How many days to judge on.", min=1)]
Repeats = Annotated[bool, switch("List and count items that someone has bought before.", "--repeats")]


@command
def evaluate(
    data: Data,
    reading: Reading,
    settings: Settings,
    workers: Workers,
    out: Output,
    method: SomeMethods = None,
    protocol: Annotated[
        Literal["ranking", "paper"], option("Rank all unrated items, or only the held-out ones.")
    ] = "ranking",
    split: Annotated[Literal["random", "time"], option("Which ratings are held out.")] = "random",
    density: Annotated[float, option("The share of the ratings to keep.")] = 1.0,
    folds: Annotated[int, option("How many times to train and test.")] = 4,
    n: Length = 10,
    max_users: Annotated[int | None, option("Judge on a sample of so many users in each fold.")] = None,
    seed: Annotated[int, option("The same seed gives the same folds.", min=0)] = 0,
) -> None:
    """Measure methods on held-out ratings, and say which wins."""
    _refuse_suggest(settings)
    destination.check_table(out)
    source = open_data(data, reading, out.output, settings.rules)
    from rulerec.cli import judging

    plan = {"protocol": protocol, "split": split, "density": density, "folds": folds, "max_users": max_users}
    judging.evaluate(source, method or [], settings, workers, out, n=n, rng=seed, **plan)


@command
def backtest(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    method: SomeMethods = None,
    at: Annotated[
        list[str] | None,
        option(
            "The first hidden day, as 2024-01-31. Repeatable. By default, --days before the end.",
            metavar="DATE",
        ),
    ] = None,
    dates: Annotated[int, option("Without --at, how many dates to try, going back.", min=1, max=3)] = 1,
    days: Days = 30,
    repeats: Repeats = False,
    n: Length = 10,
    max_users: Annotated[int | None, option("Judge on a sample of so many users.", min=1)] = None,
    jobs: Annotated[int, option("Threads to use; -1 for one per core.")] = -1,
) -> None:
    """Learn up to a day, judge on what came next, and compare with the simple lists."""
    _refuse_suggest(settings)
    if at and dates > 1:
        raise SettingError("Give --at or --dates, not both.")
    destination.check_table(out)
    source = open_data(data, reading, out.output, settings.rules)
    from rulerec.cli import judging

    plan = {"n": n, "max_users": max_users, "n_jobs": jobs}
    judging.backtest(
        source, method or [], settings, out, at=at or [], dates=dates, days=days, repeats=repeats, **plan
    )


@command
def summary(
    data: Data,
    reading: Reading,
    settings: Settings,
    output: Annotated[
        Path | None, option("By default, summary.html.", "--output", "-o", metavar="FILE")
    ] = None,
    method: OneMethod = None,
    at: Annotated[
        str | None, option("The first hidden day. By default, --days before the end.", metavar="DATE")
    ] = None,
    days: Days = 30,
    repeats: Repeats = False,
) -> None:
    """Write a printable page for someone who was not in the room. It names no customer."""
    _refuse_suggest(settings)
    path = destination.page_path(output, "summary.html")
    source = open_data(data, reading, path, settings.rules)
    from rulerec.cli import judging

    judging.summary(source, method, settings, path, at, days, repeats or None)


def _refuse_suggest(settings: Settings) -> None:
    """Settings chosen on all the data would flatter the method that is judged on part of it."""
    if settings.suggest:
        raise SettingError("--suggest would look at the held-out ratings. Give the settings themselves.")
