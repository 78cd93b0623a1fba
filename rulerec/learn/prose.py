"""Reads the files in which a teacher can edit the course's words, and fills figures into them."""

import tomllib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from pathlib import Path
from string import Formatter
from typing import Any

from rulerec.core.errors import DataError
from rulerec.core.wording import counted, listing, people, percent
from rulerec.learn.formulas import decimal, together

FOLDER = Path(__file__).parent


@contextmanager
def opened(name: str) -> Iterator[dict[str, Any]]:
    """The fields of a TOML file, by its path from this folder. A slip that the block meets names the file."""
    try:
        yield tomllib.loads((FOLDER / name).read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, DataError) as error:
        raise DataError(f"{FOLDER / name} cannot be read: {error}") from None
    except KeyError as missing:
        raise DataError(f"An entry of {FOLDER / name} lacks its {missing}.") from None


def unwrapped(text: str) -> str:
    """A text that runs over several lines of its file, as one line."""
    return " ".join(text.split())


@dataclass(frozen=True)
class Texts:
    """A file's [texts]. `text("key", user="Ann")` is that entry, with Ann in the place of {user}."""

    file: str
    entries: Mapping[str, str]

    def __call__(self, key: str, **figures: Any) -> str:
        try:
            return _AsOnPaper().format(unwrapped(self.entries[key]), **figures).strip()
        except (LookupError, AttributeError, TypeError, ValueError) as error:
            raise DataError(f"The text “{key}” of {self.file} is missing, or has a slip: {error}") from None

    def about(self, **figures: Any) -> Callable[..., str]:
        """For several texts with the same figures."""
        return partial(self, **figures)


class _AsOnPaper(Formatter):
    """Writes each figure by its type and its format, as course.toml describes them."""

    def format_field(self, value: Any, format_spec: str) -> str:
        match value, format_spec:
            case frozenset(), "":
                return together(value)
            case list(), _:
                return listing([self.format_field(part, "") for part in value]) or format_spec
            case _, "%":
                return percent(value)
            case Integral(), "":
                return f"{value:,}"
            case Integral(), "person":
                return people(int(value))
            case Integral(), noun:
                return counted(int(value), noun)
            case float(), "":
                return decimal(value)
        return format(value, format_spec)
