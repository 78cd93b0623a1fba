"""The commands and their exit codes."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

import atexit
import enum
import gc
import io
import json
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, Literal, NoReturn

import typer

import rulerec as rr
from rulerec.cli import terminal
from rulerec.cli.options import (
    METHODS,
    OTHER_FLAGS,
    Data,
    Method,
    Output,
    Reading,
    Settings,
    Workers,
    given,
    option,
    with_groups,
)
from rulerec.core.errors import BudgetError, RulerecError, SettingError
from rulerec.core.home import HOME

BAD_DATA, BAD_USAGE, QUESTION, UNKNOWN_ID, FAULT, CLOSED_PIPE, TERMINATED = 1, 2, 3, 4, 70, 141, 143

_METHODS = f"One of {', '.join(METHODS)}."
OneMethod = Annotated[
    Method | None, option(f"{_METHODS} By default nrr, or as saved.", "--method", "-m", metavar="NAME")
]
OneUser = Annotated[
    str | None, option("A user's id. By default, someone with a clear taste.", "--user", "-u")
]
Length = Annotated[int, option("The length of the list.", "--n", "-n", min=1)]
Methods = enum.StrEnum("Methods", METHODS)  # type: ignore[misc]  # Typer repeats an enum, but not a Literal

cli = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["--help", "-h"]},
)


@cli.callback(invoke_without_command=True)
def rulerec(
    context: typer.Context, version: Annotated[bool, option("Show the version.", "--version")] = False
) -> None:
    """Recommend with association rules, and show exactly why. Without a command, open the app."""
    if version:
        from importlib.metadata import distributions

        print("rulerec", next((found.version for found in distributions(name="rulerec")), "(not installed)"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        _serve([])
    elif context.invoked_subcommand != "app":
        # Collections that walk the imported libraries, also at exit, would take a third of a short run.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        signal.signal(signal.SIGTERM, lambda *_: sys.exit(TERMINATED))  # so that no half-written file stays


@cli.command()
@with_groups
def app(
    data: Annotated[
        Path | None, typer.Argument(help="Data or a saved model to open on.", metavar="FILE")
    ] = None,
    *,
    reading: Reading,
    port: Annotated[int | None, option("By default, the first free one from 8501.", min=1, max=65535)] = None,
    browser: Annotated[bool, option("Open a browser window, where there is a desktop.")] = True,
) -> None:
    """Open the app, on this machine only."""
    if data or given(reading):
        from rulerec.cli import inputs

        if data and data.exists() and not (data.is_file() or data.is_dir()):
            raise SettingError(
                "The app reads its file more than once, so it cannot use a pipe. Save it first."
            )
        inputs.open_source(Data(data), reading)  # a question is better asked here than in every browser
    if data:
        os.environ["RULEREC_DATA"] = json.dumps(
            {"path": str(data.absolute()), "options": reading.arguments()}
        )
    _serve([f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (not browser))


def _serve(options: list[str]) -> None:
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(HOME / "app.py"), *options], prog_name="streamlit")


@cli.command()
@with_groups
def recommend(
    data: Data,
    reading: Reading,
    settings: Settings,
    workers: Workers,
    out: Output,
    user: Annotated[
        list[str] | None, option("A user's id. Repeatable.", "--user", "-u", metavar="ID")
    ] = None,
    everyone: Annotated[bool, option("Every user, which is the default without --user.", "--all")] = False,
    n: Length = 10,
    reasons: Annotated[bool, option("A sentence on why, for each item.")] = True,
    method: OneMethod = None,
) -> None:
    """List the top items for one user or for all, with reasons."""
    if user and everyone:
        raise SettingError("Give --user or --all, not both.")
    _check_output(out, data.file, reading.items, settings.rules)
    from rulerec.cli import actions, inputs

    model = inputs.fitted(inputs.open_source(data, reading), method, settings)
    actions.recommend(model, user, n, reasons, workers, out)


@cli.command()
@with_groups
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
    method: OneMethod = None,
) -> None:
    """Take an item's score apart, or say why the item is not recommended."""
    _check_output(out, data.file, reading.items, settings.rules)
    from rulerec.cli import actions, inputs

    actions.explain(
        inputs.fitted(inputs.open_source(data, reading), method, settings), user, item, by, n, out
    )


@cli.command()
@with_groups
def rules(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: Annotated[str | None, option("Whose rules. By default, the global ones.", "--user", "-u")] = None,
    itemsets: Annotated[bool, option("List the frequent itemsets instead.", "--itemsets")] = False,
    min_confidence: Annotated[float, option("Leave out less confident rules.", min=0, max=1)] = 0.0,
    sort: Annotated[
        Literal["confidence", "support", "lift", "leverage", "conviction"] | None, option("Highest first.")
    ] = None,
    top: Annotated[
        int | None, option("How many. By default 20 in a table, or all.", "--top", "-n", min=1)
    ] = None,
    method: Annotated[
        Literal["nrr", "global", "weighted"] | None, option("Whose kind of rules.", "--method", "-m")
    ] = None,
) -> None:
    """List a user's rules or the global ones. --output also takes .pmml, and .graphml for the EFIG."""
    _check_output(out, data.file, reading.items, settings.rules, also=(".pmml", ".graphml"))
    from rulerec.cli import actions, inputs

    source = inputs.open_source(data, reading)
    if user is None and method is None:
        method = "global"
        terminal.note("These are mined from all users. For someone's own, add --user.")
    model = inputs.fitted(source, method, settings)
    actions.rules(model, user, out, itemsets=itemsets, min_confidence=min_confidence, sort=sort, top=top)


@cli.command()
@with_groups
def neighbors(
    data: Data,
    reading: Reading,
    settings: Settings,
    out: Output,
    user: OneUser = None,
    method: OneMethod = None,
) -> None:
    """List the users most like one user."""
    _check_output(out, data.file, reading.items, settings.rules)
    from rulerec.cli import actions, inputs

    actions.neighbors(inputs.fitted(inputs.open_source(data, reading), method, settings), user, out)


@cli.command()
@with_groups
def evaluate(
    data: Data,
    reading: Reading,
    settings: Settings,
    workers: Workers,
    out: Output,
    method: Annotated[
        list[Methods] | None,
        option(f"{_METHODS} Repeatable. By default, the first five.", "--method", "-m", metavar="NAME"),
    ] = None,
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
    if settings.suggest:
        raise SettingError("--suggest would look at the held-out ratings. Give the settings themselves.")
    _check_output(out, data.file, reading.items, settings.rules)
    from rulerec.cli import actions, inputs

    source = inputs.open_source(data, reading)
    models = inputs.unfitted(source, [str(name) for name in method or METHODS[:5]], settings)
    plan = {"protocol": protocol, "split": split, "density": density, "folds": folds, "max_users": max_users}
    actions.evaluate(models, source.ratings, workers, out, n=n, rng=seed, **plan)


@cli.command()
@with_groups
def report(
    data: Data,
    reading: Reading,
    settings: Settings,
    user: OneUser = None,
    output: Annotated[
        Path | None, option("By default, report.html.", "--output", "-o", metavar="FILE")
    ] = None,
    n: Length = 10,
    method: OneMethod = None,
) -> None:
    """Write one user's list, reasons, neighbors and EFIG as an HTML file that opens offline."""
    _check_suffix(output, "The report is a web page, which a browser can print", ".html", ".htm")
    _check_path(output, data.file, reading.items, settings.rules)
    from rulerec.cli import actions, inputs

    actions.report(inputs.fitted(inputs.open_source(data, reading), method, settings), user, n, output)


@cli.command()
@with_groups
def fit(
    data: Data,
    reading: Reading,
    settings: Settings,
    output: Annotated[Path, option("Such as shop.rulerec.", "--output", "-o", metavar="FILE")],
    method: OneMethod = None,
) -> None:
    """Save data, settings and business rules as one file, which every command and the app open."""
    _check_path(output, reading.items, settings.rules)
    _check_suffix(output, "fit writes a model file, and recommend writes the lists", ".rulerec")
    from rulerec.cli import inputs

    source = inputs.open_source(data, reading)
    _check_path(output, None if source.saved else data.file)
    model = inputs.fitted(source, method, settings)
    rr.save(model, output)
    ratings = model.ratings
    terminal.note(
        f"Saved {type(model).__name__} to {output}, with all {ratings.n_ratings:,} ratings of "
        f"{ratings.n_users:,} users on {ratings.n_items:,} items."
    )


@cli.command()
def fetch(
    name: Annotated[Literal["ml-100k", "ml-1m"], typer.Argument(help="The data set.")],
    folder: Annotated[Path | None, option("Where to put it. By default, your user cache.")] = None,
) -> None:
    """Download a MovieLens data set, and print the folder to pass to the other commands."""
    print(rr.fetch(name, folder))


def _check_output(out: Output, *inputs: Path | None, also: tuple[str, ...] = ()) -> None:
    """Before the work, so that a long run does not end in a refusal."""
    _check_path(out.output, *inputs)
    suffixes = (".csv", ".xlsx", ".parquet", ".json", *also)
    if out.output is None:
        return
    suffix = out.output.suffix.lower()
    if out.format == "table" or (out.format and suffix in suffixes and suffix != f".{out.format}"):
        raise SettingError(
            f"--format {out.format} does not go with --output {out.output}. Leave out --format."
        )
    if out.format is None and suffix not in suffixes:
        raise SettingError(f"End --output in one of {', '.join(suffixes)}, or add --format.")


def _check_suffix(output: Path | None, what: str, *suffixes: str) -> None:
    if output and output.suffix.lower() not in ("", *suffixes):
        raise SettingError(f"{what}. End --output in {suffixes[0]}, not {output.suffix}.")


def _check_path(output: Path | None, *inputs: Path | None) -> None:
    if output is None:
        return
    if output.is_dir() or not output.parent.is_dir():
        raise SettingError(f"--output {output} is not a file in a folder that exists. Choose another path.")
    if output.is_file() and any(path and path.exists() and path.samefile(output) for path in inputs):
        raise SettingError(f"--output would overwrite {output}, which is being read. Choose another name.")


def main() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # a title that the terminal cannot show is no fault
    try:
        try:
            cli(prog_name="rulerec")
        except SystemExit as end:
            if isinstance(end.__context__, BrokenPipeError):  # Typer would call that a failure
                raise BrokenPipeError from None
            raise
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python reports it again on exit
        sys.exit(CLOSED_PIPE)
    except (SettingError, BudgetError) as error:
        _fail(terminal.with_flags(str(error), OTHER_FLAGS), BAD_USAGE)
    except RulerecError as error:
        if isinstance(error, rr.AmbiguousFileError):
            _fail(terminal.question_text(error), QUESTION)
        _fail(
            terminal.with_flags(str(error), OTHER_FLAGS),
            UNKNOWN_ID if isinstance(error, LookupError) else BAD_DATA,
        )
    except MemoryError:
        _fail("This does not fit in the free memory. Raise the minimum support, or use less data.", BAD_DATA)
    except OSError as error:
        _fail(f"{error}. Check the path, its permissions and the free space.", BAD_DATA)
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        _fail(
            f"A fault in rulerec: {error!r}. To see where, run it as 'python -X dev -m rulerec ...'.", FAULT
        )


def _fail(message: str, code: int) -> NoReturn:
    terminal.note(f"rulerec: {message}")
    sys.exit(code)
