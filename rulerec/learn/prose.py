"""Reads the files in which a teacher can edit the course's words."""

import tomllib
from pathlib import Path
from typing import Any

from rulerec.core.errors import DataError

FOLDER = Path(__file__).parent


def read(name: str) -> dict[str, Any]:
    """A TOML file, by its path from this folder."""
    try:
        return tomllib.loads((FOLDER / name).read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise DataError(f"{FOLDER / name} is no valid TOML: {error}.") from None


def unwrapped(text: str) -> str:
    """A text that runs over several lines of its file, as one line."""
    return " ".join(text.split())
