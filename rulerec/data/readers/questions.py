"""A file that can be read in several ways raises a question, which a page can ask as it stands."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from rulerec.core.errors import DataError

_CHOICES_IN_MESSAGE = 12


class Choice(NamedTuple):
    label: str
    options: dict[str, Any]  # to add to the keyword arguments of the call that asked


class AmbiguousFileError(DataError):
    """`question` says in plain words what was found and what is unclear. Each of `choices` answers it."""

    def __init__(
        self, question: str, option: str, choices: Mapping[str, dict[str, Any]], preview: pd.DataFrame
    ) -> None:
        super().__init__(question, option, choices, preview)
        self.question = question
        self.option = option
        self.choices = [Choice(label, options) for label, options in choices.items()]
        self.preview = preview

    def __str__(self) -> str:
        lines = [f"{self.question} Settle it with the {self.option} option:"]
        for label, options in self.choices[:_CHOICES_IN_MESSAGE]:
            lines.append(f"  {', '.join(f'{name}={value!r}' for name, value in options.items())}: {label}")
        if len(self.choices) > _CHOICES_IN_MESSAGE:
            lines.append(f"  and {len(self.choices) - _CHOICES_IN_MESSAGE} more")
        return "\n".join(lines)


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 40 else text[:40] + "...")
