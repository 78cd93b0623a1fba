"""What the commands share: the program that they are added to, their common options, and opening the data."""

# The library takes a second to import, so each command imports it when it runs.
# ruff: noqa: PLC0415

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from rulerec.cli import destination, exits
from rulerec.cli.options import Data, Reading, option, switch, with_groups
from rulerec.core.home import HOME

if TYPE_CHECKING:
    from rulerec.cli.inputs import Source

METHODS_HELP = "Such as weighted, nrr or popular; 'rulerec methods' lists them."
OneMethod = Annotated[
    str | None, option(f"{METHODS_HELP} By default weighted, or as saved.", "--method", "-m", metavar="NAME")
]
SomeMethods = Annotated[
    list[str] | None, option(f"{METHODS_HELP} Repeatable.", "--method", "-m", metavar="NAME")
]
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
        serve_app([])
    elif context.invoked_subcommand != "app":
        # Collections that walk the imported libraries, also at exit, would take a third of a short run.
        gc.set_threshold(500_000)
        atexit.register(gc.freeze)
        exits.exit_cleanly_on_signals()


def serve_app(options: list[str]) -> None:
    """Become the app's server."""
    from streamlit.web.cli import main as streamlit

    # Ctrl+C is how the app is meant to end. The server passes it on once it has shut down.
    signal.signal(signal.SIGINT, lambda *_: sys.exit(0))
    streamlit(["run", str(HOME / "app.py"), *options], prog_name="streamlit")


def open_data(data: Data, reading: Reading, output: Path | None, rules_file: Path | None = None) -> "Source":
    """Load the data, and refuse an output that would destroy any of it."""
    destination.check_place(output, data)
    from rulerec.cli import inputs

    source = inputs.open_source(data, reading)
    destination.check_not_read(output, [*source.paths, rules_file])
    return source
