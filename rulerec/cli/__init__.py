"""The rulerec command. Its modules import the library when a command runs, so that --help is quick."""

from rulerec.cli.commands import main

__all__ = ["main"]
