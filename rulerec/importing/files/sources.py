"""From a path, an upload or a frame to tables. Folders, zips and gzip are opened in memory."""

import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

import pandas as pd
import pyarrow as pa

from rulerec.core.errors import DataError, RulerecError
from rulerec.core.files import cannot_read
from rulerec.importing import limits
from rulerec.importing.files import excel, movielens, records, text
from rulerec.importing.files.table import FrameTable, Table

Origin = str | os.PathLike[str] | IO[bytes]

_ZIP, _OLD_EXCEL, _GZIP, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"PAR1"
_ARFF = re.compile(rb"(?im)^\s*@relation\s")
_JSON_LINES = re.compile(rb'((#|//|```).*\n)*\s*\{\s*"[^"\n]*"\s*:')
_MARKUP = re.compile(rb"(?i)\s*(\[\s*\{|\[\r?\n|\{\r?\n|<\?xml|<!doctype|<html)")
# What the libraries raise for a damaged file.
_DAMAGE = (zipfile.BadZipFile, zlib.error, pa.ArrowException, EOFError, NotImplementedError, OSError)


class Source:
    """The files of a path or an upload, by name. Each is opened once, however many answers are tried."""

    def __init__(self, origin: Origin | pd.DataFrame) -> None:
        self.name = "DataFrame" if isinstance(origin, pd.DataFrame) else _name(origin)
        self.paths: list[Path] = []  # what was read from disk
        self.is_folder = False  # or a zip
        self._opened: dict[tuple, dict[str, Table]] = {}
        self._frame = origin if isinstance(origin, pd.DataFrame) else None
        with _refusing_damage(self.name):
            self.files = {self.name: bytes} if self._frame is not None else self._list_files(origin)

    def sheets(
        self, file: str, encoding: str | None, separator: str | None, option: str = "encoding"
    ) -> dict[str, Table]:
        """A workbook's sheets, or another file's one table with no title. `option` gave the encoding."""
        if self._frame is not None:
            return {"": FrameTable.of(self.name, "a table", self._frame, keeps_types=True)}
        key = file, encoding, separator
        if key not in self._opened:
            name = PurePosixPath(file).name
            with _refusing_damage(name):
                data = _without_gzip(name, self.files[file]())
                self._opened[key] = _open(name.removesuffix(".gz"), data, encoding, separator, option)
        return self._opened[key]

    def _list_files(self, origin: Origin) -> dict[str, Callable[[], bytes]]:
        if isinstance(origin, str | os.PathLike):
            if "://" in str(origin) or "\0" in str(origin):
                raise DataError(f"{str(origin)!r} is not a path. Download the file, then pass its path.")
            path = Path(os.path.expanduser(origin))  # noqa: PTH111 (Path's raises for a name like ~$book.xlsx)
            if path.is_dir():
                self.is_folder = True
                return {
                    part.relative_to(path).as_posix(): partial(self._read, part) for part in _within(path)
                }
            data = self._read(path)
        elif isinstance(origin, io.TextIOBase) or not hasattr(origin, "read"):
            raise DataError(f"Pass a path or a file opened in binary mode, not {type(origin).__name__}.")
        else:
            data = _read_stream(self.name, origin)
        if not data.startswith(_ZIP) or _is_workbook(data):
            return {self.name: lambda: data}
        self.is_folder = True
        archive = zipfile.ZipFile(io.BytesIO(data))
        members = [part for part in archive.infolist() if not part.is_dir()]
        return {part.filename: partial(_unzip, archive, part) for part in members}

    def _read(self, path: Path) -> bytes:
        self.paths.append(path)
        with path.open("rb") as stream:
            return _read_stream(path.name, stream)


def _open(
    name: str, data: bytes, encoding: str | None, separator: str | None, option: str
) -> dict[str, Table]:
    """The one place where a format is recognized, which is by its content."""
    if data.startswith(_OLD_EXCEL) or _is_workbook(data):
        return excel.open_sheets(name, data)
    if data.startswith(_ZIP):
        raise DataError(f"{name} is an archive inside an archive. Unpack it first.")
    if data.startswith(_PARQUET):
        return {"": records.open_parquet(name, data)}
    if data.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"BZh9", b"\xfd7zXZ", b"7z\xbc", b"SQLite f")):
        raise DataError(f"{name} is not a table. Save the data as CSV, Excel or Parquet.")
    if data.startswith(b"version https://git-lfs"):
        raise DataError(f"{name} only points to a file in Git LFS. Get the data with `git lfs pull`.")
    encoding = encoding or movielens.encoding_of(name, data)
    data, encoding = text.as_utf8(name, data, encoding, option)
    if _MARKUP.match(data):
        raise DataError(f"{name} holds JSON, XML or HTML. Save it as CSV, Excel, Parquet or JSON Lines.")
    if _JSON_LINES.match(data):
        return {"": records.open_json_lines(name, data)}
    if _ARFF.search(data, 0, 1 << 16):
        return {"": records.open_arff(name, data)}
    return {"": movielens.open_table(name, data, encoding) or text.open_text(name, data, encoding, separator)}


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except RulerecError:
        raise
    except (FileNotFoundError, PermissionError) as error:
        raise cannot_read(error.filename or name, error) from error
    except (*_DAMAGE, ValueError, KeyError) as error:
        raise DataError(f"{name} is damaged or cut short ({error}). Save or download it again.") from error


def _name(origin: Origin) -> str:
    path = origin if isinstance(origin, str | os.PathLike) else getattr(origin, "name", "")
    return Path(str(path)).name or "the file"


def _within(folder: Path) -> Iterator[Path]:
    """A folder's files, with those in folders such as year=2024, which is how Spark and Hive split a table."""
    for path in folder.iterdir():
        if path.is_file():
            yield path
        elif "=" in path.name and path.is_dir():
            yield from _within(path)


def _is_workbook(data: bytes) -> bool:
    return data.startswith(_ZIP) and "xl/workbook.xml" in zipfile.ZipFile(io.BytesIO(data)).namelist()


def _read_stream(name: str, stream: IO[bytes]) -> bytes:
    size = 0
    if stream.seekable():
        size = stream.seek(0, os.SEEK_END)
        limits.FILE_BYTES.check(size, name)
        stream.seek(0)  # an upload may have been read before
    data = stream.read(size or limits.FILE_BYTES.most + 1)
    limits.FILE_BYTES.check(len(data), name)
    return data


def _unzip(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> bytes:
    limits.UNPACKED_BYTES.check(part.file_size, part.filename)
    if part.flag_bits & 1 or part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError(f"{part.filename} is zipped with a password or an unusual method. Unpack it first.")
    with archive.open(part) as stream:
        return stream.read(part.file_size)


def _without_gzip(name: str, data: bytes) -> bytes:
    if not data.startswith(_GZIP):
        return data
    with gzip.open(io.BytesIO(data)) as stream:
        # gzip does not state its size, so measure it before keeping anything.
        size = stream.seek(limits.UNPACKED_BYTES.most + 1)
        limits.UNPACKED_BYTES.check(size, name)
        stream.seek(0)
        return stream.read(size)
