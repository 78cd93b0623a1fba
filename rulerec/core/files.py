"""Paths, and the one way in which rulerec writes a file: whole or not at all."""

import errno
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from rulerec.core.errors import DataError, SettingError

FilePath: TypeAlias = str | os.PathLike[str]

_MOST_LINKS = 40  # as many as Linux follows
_unfinished: set[Path] = set()  # the partial files that are being written


def as_path(path: FilePath) -> Path:
    """A path with `~` expanded. Anything that is not a path is refused."""
    if not isinstance(path, str | os.PathLike):
        raise SettingError(f"Pass the path of a file; got a {type(path).__name__}.")
    return Path(path).expanduser()


def cannot_read(path: FilePath, error: OSError) -> DataError:
    """The error for a file that the system would not open."""
    if isinstance(error, FileNotFoundError):
        return DataError(f"There is no file {str(path)!r}. Check the path.")
    return DataError(f"Cannot read {path} ({error.strerror or error}). Check the path and its permissions.")


def write_bytes(content: bytes, path: FilePath) -> None:
    """Write a whole file at once, as safely as `replacing` does."""
    with replacing(path) as file:
        file.write(content)


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is complete. On any failure the old one stays.

    A pipe, a device or a stream such as /dev/stdout is written to, and never replaced.
    """
    try:
        with _opened(as_path(path)) as file:
            yield file
    except OSError as error:
        if is_closed_pipe(error):
            raise
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        way_out = "Free some space, or choose another path." if is_full else "Choose another path."
        raise DataError(f"Cannot write {path} ({error.strerror or error}). {way_out}") from error


def is_closed_pipe(error: BaseException) -> bool:
    """Whether the reader of a pipe has gone. Windows reports that as an invalid argument."""
    if isinstance(error, BrokenPipeError):
        return True
    is_invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None
    return is_invalid and sys.platform == "win32"


def would_replace(path: FilePath) -> bool:
    """Whether writing to `path` would take the place of a file that is there."""
    target = as_path(path)
    return target.is_file() and _descriptor_of(target) is None


def discard_unfinished() -> None:
    """Remove the partial files at once, for a process that is told to end and may be killed before it has."""
    for partial in list(_unfinished):
        with suppress(OSError):  # Windows cannot remove a file that is open
            partial.unlink()


def _opened(target: Path) -> AbstractContextManager[BinaryIO]:
    """Choose how to write: to a stream that is open already, to a pipe or device, or to a new file."""
    descriptor = _descriptor_of(target)
    if descriptor is not None:
        return io.BufferedWriter(_Stream(descriptor, "wb", closefd=False))
    if target.exists() and not target.is_file():
        return target.open("wb")
    return _swapped_in(Path(os.path.realpath(target)))


def _descriptor_of(path: Path) -> int | None:
    """The open stream that a path such as /dev/stdout or /dev/fd/3 stands for, if any.

    After `>> log`, such a path leads to the log itself, which must be added to and not replaced.
    """
    descriptors = os.path.realpath("/dev/fd")
    for _ in range(_MOST_LINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == descriptors:
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None


class _Stream(io.FileIO):
    """A file that cannot be rewound. A zip's writer would go back to mend its headers, and append them."""

    def seekable(self) -> bool:
        return False


@contextmanager
def _swapped_in(target: Path) -> Iterator[BinaryIO]:
    """Write beside the target, and rename over it when all is on the disk."""
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")
    partial = target.with_name(f".{secrets.token_hex(8)}.part")
    _unfinished.add(partial)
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
        _unfinished.discard(partial)
