"""The rulerec command. Its modules import the library only when a command runs, so that --help is quick."""

from rulerec.cli.commands import general, items, judging, lists, rules  # noqa: F401 (each adds its commands)
from rulerec.cli.commands.shared import main

__all__ = ["main"]
