"""A file that can be read in several ways raises a question, which a page can ask as it stands."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import pandas as pd

from rulerec.core.errors import DataError
from rulerec.core.messages import Message, Setting

CHOICES_SHOWN = 12

# For each answer in words, the options that give it.
Answers = dict[str, dict[str, Any]]


class Choice(NamedTuple):
    """One answer to a question."""

    label: str
    options: dict[str, Any]  # to add to the keyword arguments of the call that asked
    gives: str = ""  # as in "8 baskets, 4 items: tea, jam, …"


class AmbiguousFileError(DataError):
    """A file or frame can be read in several ways, and an option must say which is meant.

    Attributes
    ----------
    question : str
        What was found and what is unclear, in plain words.
    option : str
        The option of `read_ratings` that settles it.
    choices : list of Choice
        Each has a `label`, the `options` to add to the call, and what that `gives`, in words.
        The likeliest comes first, and also settles any further questions.
    preview : pandas.DataFrame
        The top left corner of the table.

    Examples
    --------
    >>> frame = pd.DataFrame({"user": ["ann", "bo"], "item": ["tea", "jam"], "liking": [5, 1]})
    >>> try:
    ...     rr.Ratings.from_frame(frame)
    ... except rr.AmbiguousFileError as asked:
    ...     print(asked.choices[0].options)
    {'rating': 'liking'}
    """

    def __init__(self, question: str, option: str, answers: Answers, column: int | None = None) -> None:
        super().__init__(question)
        self.args = question, option, answers  # so that it can be pickled
        self.question = question
        self.option = option
        self.column = column
        self.choices = [Choice(label, options) for label, options in answers.items()]
        self.preview = pd.DataFrame()

    @property
    def message(self) -> Message:
        """The question, and a line for each answer."""
        parts: list[str | Setting] = [self.question, " Settle it with the ", Setting(self.option), " option:"]
        for label, options, gives in self.choices[:CHOICES_SHOWN]:
            for place, (name, value) in enumerate(options.items()):
                parts += [", " if place else "\n  ", Setting(name, value)]
            parts.append(f": {label}\n      {gives}" if gives else f": {label}")
        if len(self.choices) > CHOICES_SHOWN:
            parts.append(f"\n  and {len(self.choices) - CHOICES_SHOWN} more")
        return Message(*parts)


def likely_first(is_likely: bool, one: Answers, other: Answers) -> Answers:
    """The answers of both, with `one` first if it is likely."""
    return one | other if is_likely else other | one


def quoted(text: str) -> str:
    """A cell as a message shows it."""
    return repr(text if len(text) <= 40 else text[:40] + "...")


def listed(texts: Iterable[str], most: int = 20) -> str:
    """Several cells as a message shows them."""
    texts = list(texts)
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(map(quoted, texts[:most])) + more
