"""Messages that name settings, so that the app and the command can each call a setting by their own name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple


class Setting(NamedTuple):
    """A setting that a message names. With a `value`, the message advises that value."""

    name: str
    value: Any = ...

    @property
    def has_value(self) -> bool:
        """Whether a value is advised. None is a value like any other."""
        return self.value is not ...

    def __str__(self) -> str:
        return f"{self.name}={self.value!r}" if self.has_value else self.name


class Message(str):
    """Text that remembers which of its parts are settings. As a string, it uses their names in the library.

    Examples
    --------
    >>> advice = Message("Lower ", Setting("n_learn"), ".")
    >>> print(advice)
    Lower n_learn.
    >>> advice.worded(lambda setting: "--" + setting.name.replace("_", "-"))
    'Lower --n-learn.'
    """

    parts: tuple[str | Setting, ...]

    def __new__(cls, *parts: str | Setting) -> Message:
        """Join plain text, settings and other messages."""
        flat: list[str | Setting] = []
        for part in parts:
            flat.extend(part.parts if isinstance(part, Message) else [part])
        message = super().__new__(cls, "".join(map(str, flat)))
        message.parts = tuple(flat)
        return message

    @property
    def settings(self) -> list[Setting]:
        """The settings that it names, in order."""
        return [part for part in self.parts if isinstance(part, Setting)]

    def worded(self, name_of: Callable[[Setting], str]) -> str:
        """The text, with each setting called what `name_of` calls it."""
        return "".join(name_of(part) if isinstance(part, Setting) else part for part in self.parts)
