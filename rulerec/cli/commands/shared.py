"""The program that the commands are added to."""

# ruff: noqa: PLC0415

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from rulerec.cli import exits
from rulerec.cli.options import switch, with_groups
from rulerec.core.home import HOME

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
