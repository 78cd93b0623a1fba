"""Writes a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from rulerec.core.errors import DataError, SettingError

FilePath: TypeAlias = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"Pass the path of a file; got a {type(path).__name__}.")
    return Path(path).expanduser()


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete. On any failure the old one stays."""
    target = as_path(path)
    try:
        if target.exists() and not target.is_file():
            with target.open("wb") as stream:  # a pipe or a device is written to, never replaced
                yield stream
            return
        target = target.resolve()
        partial = target.with_name(f".{secrets.token_hex(8)}.part")
        try:
            with partial.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DataError(f"Cannot write {path} ({error.strerror or error}). Choose another path.") from error


def write_bytes(content: bytes, path: FilePath) -> None:
    with replacing(path) as file:
        file.write(content)
