"""The commands and their options. Each checks what it can at once, then hands the work to another module."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

import atexit
import gc
import io
import json
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

import rulerec as rr
from rulerec.cli import destination, exits, terminal
from rulerec.cli.options import Data, Output, Reading, Settings, Workers, given, option, switch, with_groups
from rulerec.core.errors import SettingError
from rulerec.core.files import write_bytes
from rulerec.core.home import HOME

if TYPE_CHECKING:
    from rulerec.cli.inputs import Source

_METHODS = "Such as weighted, nrr or popular; 'rulerec methods' lists them."
OneMethod = Annotated[
    str | None, option(f"{_METHODS} By default weighted, or as saved.", "--method", "-m", metavar="NAME")
]
SomeMethods = Annotated[list[str] | None, option(f"{_METHODS} Repeatable.", "--method", "-m", metavar="NAME")]
OneUser = Annotated[
    str | None, option("A user's id. By default, someone with a clear taste.", "--user", "-u", metavar="ID")
]
Repeats = Annotated[
    bool | None,
    switch("Also list items that someone has bought before.", "--repeats/--no-repeats", show_default=False),
]
ByOrder = Annotated[bool, switch("Count orders, and not customers.", "--by-order")]
Length = Annotated[int, option("The length of the list.", "--n", "-n", min=1)]

cli = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


def main() -> None:
    """Run the command line, and exit."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a title that the terminal cannot show is no fault
    cli(prog_name="rulerec")


def command(function: Callable[..., None]) -> None:
    """Add a command that takes groups of options, and whose errors end as messages."""
    cli.command()(exits.reporting_errors()(with_groups(function)))


@cli.callback(invoke_without_command=True)
@exits.reporting_errors()
def rulerec(
    context: typer.Context, version: Annotated[bool, switch("Show the version.", "--version")] = False
) -> None:
    """Recommend with association rules, and show exactly why. Without a command, open the app."""
    if version:
        from importlib.metadata import distributions

        print("rulerec", next((found.version for found in distributions(name="rulerec")), "(not installed)"))
        sys.exit()
    if context.invoked_subcommand is None:
        _serve([])
    elif context.invoked_subcommand != "app":
        # Collections that walk the imported libraries, also at exit, would take a third of a short run.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        exits.exit_cleanly_on_signals()


def _serve(options: list[str]) -> None:
    """Become the app's server."""
    from streamlit.web.cli import main as streamlit

    # Ctrl+C is how the app is meant to end. The server passes it on once it has shut down.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    streamlit(["run", str(HOME / "app.py"), *options], prog_name="streamlit")


def _open(data: Data, reading: Reading, output: Path | None, rules_file: Path | None = None) -> "Source":
    """Load the data, and refuse an output that would destroy any of it."""
    destination.check_place(output, data)
    from rulerec.cli import inputs

    source = inputs.open_source(data, reading)
    destination.check_not_read(output, [*source.paths, rules_file])
    return source


@command
def app(
    data: Annotated[
        Path | None, typer.Argument(help="Data or a saved model to open on.", metavar="FILE")
    ] = None,
    *,
    reading: Reading,
    port: Annotated[int | None, option("By default, the first free one from 8501.", min=1, max=65535)] = None,
    browser: Annotated[bool, switch("Open a browser window, where there is a desktop.")] = True,
) -> None:
    """Open the app, on this machine only."""
    if data and data.exists() and not (data.is_file() or data.is_dir()):
        raise SettingError("The app reads its file more than once, so it cannot use a pipe. Save it first.")
    if data or given(reading):
        _open(Data(data), reading, None)  # a question is better asked here than in every browser
    if data:
        served = {"path": str(data.absolute()), "options": reading.arguments()}
        os.environ["RULEREC_DATA"] = json.dumps(served)
    options = [f"--server.port={port}"] if port else []
    if not browser:
        options.append("--server.headless=true")
    _serve(options)


@command
def recommend(
    data: Data,
    reading: Reading,
    settings: Settings,
    workers: Workers,
    out: Output,
    user: Annotated[
        list[str] | None, option("A user's id. Repeatable.", "--user", "-u", metavar="ID")
    ] = None,
    everyone: Annotated[bool, switch("Every user, which is the default without --user.", "--all")] = False,
    n: Length = 10,
    reasons: Annotated[bool, switch("A sentence on why, for each item.")] = True,
    repeats: Repeats = None,
    mailing: Annotated[
        bool, switch("Add the columns new_or_again and source, as the app does.", "--mailing")
    ] = False,
    method: OneMethod = None,
) -> None:
    """List the top items for one user or for all, with reasons."""
    if user and everyone:
        raise SettingError("Give --user or --all, not both.")
    destination.check_table(out)
    source = _open(data, reading, out.output, settings.rules)
    from rulerec.cli import lists, models

    model = models.listing(source, method, settings, repeats)
    lists.recommend(model, user, n, workers, out, reasons=reasons, mailing=mailing)


@command
def explain(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: OneUser = None,
    item: Annotated[
        str | None, option("An id or words of a title. By default, the top item.", "--item", "-i")
    ] = None,
    by: Annotated[
        Literal["item", "rule", "neighbor", "evidence"],
        option("How to group the rows that add up to the score."),
    ] = "item",
    n: Length = 10,
    repeats: Repeats = None,
    method: OneMethod = None,
) -> None:
    """Take an item's score apart, or say why the item is not recommended."""
    destination.check_table(out)
    source = _open(data, reading, out.output, settings.rules)
    from rulerec.cli import lists, models

    lists.explain(models.listing(source, method, settings, repeats), user, item, by, n, out)


@command
def neighbors(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: OneUser = None,
    method: OneMethod = None,
) -> None:
    """List the users most like one user."""
    destination.check_table(out)
    source = _open(data, reading, out.output, settings.rules)
    from rulerec.cli import lists, models

    lists.neighbors(models.fitted(source, method, settings), user, out)


@command
def rules(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: Annotated[
        str | None, option("Whose rules. By default, everyone's.", "--user", "-u", metavar="ID")
    ] = None,
    item: Annotated[
        str | None, option("Only those with this item: an id or words of a title.", "--item", "-i")
    ] = None,
    by_order: ByOrder = False,
    itemsets: Annotated[bool, switch("List the frequent itemsets instead.", "--itemsets")] = False,
    min_confidence: Annotated[float, option("Leave out less confident rules.", min=0, max=1)] = 0.0,
    sort: Annotated[
        str | None, option("A measure, such as confidence, support, lift or lift_low.", metavar="NAME")
    ] = None,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or all.", "--top", "-n", min=1)
    ] = None,
    method: Annotated[str | None, option("Whose kind of rules.", "--method", "-m", metavar="NAME")] = None,
) -> None:
    """List the rules that hold, or a user's own. --output also takes .pmml, and .graphml for the EFIG."""
    destination.check_table(out, also=(".pmml", ".graphml"))
    source = _open(data, reading, out.output, settings.rules)
    from rulerec.cli import rule_lists

    wanted = rule_lists.Wanted(itemsets, item, min_confidence, sort, top, by_order)
    rule_lists.rules(source, method, user, settings, wanted, out)


@command
def related(
    data: Data,
    reading: Reading,
    out: Output,
    item: Annotated[
        str | None, option("An id or words of a title. By default, the whole catalog.", "--item", "-i")
    ] = None,
    n: Annotated[int, option("The most rows for one item.", "--n", "-n", min=1)] = 10,
    by_order: ByOrder = False,
    reverse: Annotated[bool, switch("List what leads to the item.", "--reverse")] = False,
    same_category: Annotated[bool, switch("List items of its own genre or category.")] = True,
    variants: Annotated[bool, switch("List the same product in other colors.")] = True,
) -> None:
    """List what goes with an item, or with each item of the catalog."""
    destination.check_table(out)
    source = _open(data, reading, out.output)
    from rulerec.cli import item_lists

    ratings = item_lists.counted(source.ratings, by_order)
    item_lists.related(
        ratings, item, out, n=n, reverse=reverse, same_category=same_category, variants=variants
    )


@command
def bundles(
    data: Data,
    reading: Reading,
    out: Output,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or 100.", "--top", "-n", min=1)
    ] = None,
) -> None:
    """List sets of items that are ordered together, with their revenue."""
    destination.check_table(out)
    source = _open(data, reading, out.output)
    from rulerec.cli import item_lists

    item_lists.bundles(source.ratings, top, out)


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
    source = _open(data, reading, out.output, settings.rules)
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
    days: Annotated[int, option("How many days to judge on.", min=1)] = 30,
    repeats: Annotated[
        bool, switch("List and count items that someone has bought before.", "--repeats")
    ] = False,
    n: Length = 10,
    max_users: Annotated[int | None, option("Judge on a sample of so many users.", min=1)] = None,
    jobs: Annotated[int, option("Threads to use; -1 for one per core.")] = -1,
) -> None:
    """Learn up to a day, judge on what came next, and compare with the simple lists."""
    _refuse_suggest(settings)
    if at and dates > 1:
        raise SettingError("Give --at or --dates, not both.")
    destination.check_table(out)
    source = _open(data, reading, out.output, settings.rules)
    from rulerec.cli import judging

    plan = {"n": n, "max_users": max_users, "n_jobs": jobs}
    judging.backtest(
        source, method or [], settings, out, at=at or [], dates=dates, days=days, repeats=repeats, **plan
    )


def _refuse_suggest(settings: Settings) -> None:
    """Settings chosen on all the data would flatter the method that is judged on part of it."""
    if settings.suggest:
        raise SettingError("--suggest would look at the held-out ratings. Give the settings themselves.")


@command
def report(
    data: Data,
    reading: Reading,
    settings: Settings,
    user: OneUser = None,
    output: Annotated[
        Path | None, option("By default, report.html.", "--output", "-o", metavar="FILE")
    ] = None,
    n: Length = 10,
    repeats: Repeats = None,
    method: OneMethod = None,
) -> None:
    """Write one user's list, reasons, neighbors and EFIG as an HTML file that opens offline."""
    path = destination.page_path(output, "report.html")
    source = _open(data, reading, path, settings.rules)
    from rulerec.cli import inputs, models
    from rulerec.data.taste import user_name
    from rulerec.viz.handouts.report import report_html

    user_id = inputs.user_or_starter(source.ratings, user)
    write_bytes(report_html(models.listing(source, method, settings, repeats), user_id, n).encode(), path)
    terminal.note(f"Wrote the report for {user_name(user_id, source.ratings)} to {path}.")


@command
def summary(
    data: Data,
    reading: Reading,
    settings: Settings,
    output: Annotated[
        Path | None, option("By default, summary.html.", "--output", "-o", metavar="FILE")
    ] = None,
    method: OneMethod = None,
) -> None:
    """Write a printable page for someone who was not in the room. It names no customer."""
    _refuse_suggest(settings)
    path = destination.page_path(output, "summary.html")
    source = _open(data, reading, path, settings.rules)
    from rulerec.cli import models
    from rulerec.viz.handouts.summary_page import summary_html

    chosen = models.chosen_method(source, method, settings)
    model = models.listing(models.without_leakage(source, [chosen], settings), chosen.key, settings)
    with terminal.progress("Measuring") as progress:
        page = summary_html(model, source.name, sample=source.sample, progress=progress)
    write_bytes(page.encode(), path)
    terminal.note(f"Wrote the summary to {path}.")


@command
def fit(
    data: Data,
    reading: Reading,
    settings: Settings,
    output: Annotated[Path, option("Such as shop.rulerec.", "--output", "-o", metavar="FILE")],
    method: OneMethod = None,
) -> None:
    """Save data, settings and business rules as one file, which every command and the app open."""
    destination.check_suffix(output, "fit writes a model file, and recommend writes the lists", ".rulerec")
    destination.check_place(output, data)
    from rulerec.cli import inputs, models

    source = inputs.open_source(data, reading)
    protected = [] if source.saved else source.paths  # a model file may take its own place
    destination.check_not_read(output, [*protected, settings.rules])
    model = models.fitted(source, method, settings)
    rr.save(model, output, suggested=models.rests_on_a_suggestion(source, model, settings))
    ratings, words = model.ratings, model.ratings.words
    terminal.note(
        f"Saved {models.title_of(model)} to {output}, with all the data of {source.name}: "
        f"{words.count_users(ratings.n_users)} and {words.count_items(ratings.n_items)}."
    )


@command
def methods(out: Output) -> None:
    """List the methods that --method takes."""
    destination.check_table(out)
    from rulerec.cli import models, results

    results.emit([models.table_of_methods()], out, lambda table: table)


@command
def fetch(
    name: Annotated[Literal["ml-100k", "ml-1m"], typer.Argument(help="The data set.")],
    folder: Annotated[Path | None, option("Where to put it. By default, your user cache.")] = None,
) -> None:
    """Download a MovieLens data set, and print the folder to pass to the other commands."""
    print(rr.fetch(name, folder))
