"""Reads the files in which a teacher can edit the course's words."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rulerec.core.errors import DataError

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
