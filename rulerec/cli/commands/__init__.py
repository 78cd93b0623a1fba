"""The commands and their options. Each checks what it can at once, then hands the work to another module."""

from rulerec.cli.commands import general, items, judging, lists, rules
from rulerec.cli.commands.shared import main

__all__ = ["general", "items", "judging", "lists", "main", "rules"]
