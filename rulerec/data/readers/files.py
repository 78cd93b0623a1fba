"""From a path or an upload to a table: folders, zips and gzip are opened in memory."""

import gzip
import io
import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

import pandas as pd
import pyarrow as pa

from rulerec.core.errors import DataError, SettingError
from rulerec.data.readers import limits
from rulerec.data.readers.excel import open_sheet
from rulerec.data.readers.options import Options
from rulerec.data.readers.parquet import ParquetTable
from rulerec.data.readers.questions import AmbiguousFileError
from rulerec.data.readers.table import Table
from rulerec.data.readers.text import TextTable

Source = str | os.PathLike[str] | IO[bytes]

_TABLES = {".csv", ".tsv", ".tab", ".txt", ".dat", ".data", ".item", ".xlsx", ".xls", ".parquet", ".gz"}
_RATINGS = ("u.data", "ratings.")
_ITEMS = ("u.item", "movies.", "items.", "products.")
_NOT_DATA = ("readme", "license", ".", "~$")
_NO_TABLES = (b"%PDF", b"\x89PNG", b"\xff\xd8\xff", b"BZh9", b"\xfd7zXZ", b"7z\xbc", b"SQLite format")
_MARKUP = (b'{"', b"[{", b"[\n", b"{\n", b"<?xml", b"<!doctype", b"<html")
_UNPACK_AT_ONCE = 200_000_000
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    pa.ArrowException,
    UnicodeDecodeError,
    json.JSONDecodeError,
    EOFError,
    NotImplementedError,
    OSError,
)


class File(NamedTuple):
    name: str
    data: bytes


Opener = Callable[[], File]
Members = dict[str, Opener]


@contextmanager
def refusing_damage(source: object) -> Iterator[None]:
    name = _name(source)
    try:
        yield
    except MemoryError as error:
        raise DataError(f"{name} does not fit in the free memory. Keep a sample of the users.") from error
    except FileNotFoundError as error:
        raise DataError(f"There is no file or folder {str(source)!r}. Check the path.") from error
    except PermissionError as error:
        raise DataError(f"{name} may not be read. Check its permissions.") from error
    except _DAMAGE as error:
        raise DataError(f"{name} is damaged or cut short ({error}). Save or download it again.") from error


def open_files(source: Source, member: str | None = None) -> tuple[File, Opener | None]:
    """The data, and the item table that a folder or a zip holds beside it."""
    if isinstance(source, str | os.PathLike):
        if "://" in str(source) or "\0" in str(source):
            raise DataError(f"{str(source)!r} is not a path. Download the file, then pass its path.")
        path = Path(os.path.expanduser(source))  # noqa: PTH111 (Path's raises for a name like ~$book.xlsx)
        if path.is_dir():
            members: Members = {
                part.name: partial(_from_path, part) for part in path.iterdir() if part.is_file()
            }
            return _pick(path.name, members, member)
        file = _from_path(path)
    elif isinstance(source, io.TextIOBase) or not hasattr(source, "read"):
        raise DataError(
            f"Pass a path or a file opened in binary mode, not {type(source).__name__}. "
            "For a DataFrame, use Ratings.from_frame."
        )
    else:
        file = _from_stream(_name(source), source)
    if file.data.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(file.data))
        if "xl/workbook.xml" not in archive.namelist():
            members = {part.filename: partial(_from_zip, archive, part) for part in archive.infolist()}
            return _pick(file.name, members, member)
    return file, None


def open_items(source: Source) -> File:
    try:
        file, beside = open_files(source)
    except AmbiguousFileError as error:
        raise DataError(f"{_name(source)} holds several tables. Pass the item table alone.") from error
    return beside() if beside else file


def open_table(file: File, options: Options, for_items: bool = False) -> Table:
    name, data = file
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        if data.startswith(b"PK") and "xl/workbook.xml" not in zipfile.ZipFile(io.BytesIO(data)).namelist():
            raise DataError(f"{name} is an archive inside an archive. Unpack it first.")
        return open_sheet(name, data, options.sheet, for_items)
    if data.startswith(b"PAR1"):
        return ParquetTable(name, data)
    if data.startswith(_NO_TABLES):
        raise DataError(f"{name} is not a table. Save the data as CSV, Excel or Parquet.")
    if data[:100].lstrip().lower().startswith(_MARKUP):
        raise DataError(f"{name} holds JSON, XML or HTML. Save the data as CSV, Excel or Parquet.")
    return TextTable(name, data, options.encoding, options.separator, for_items)


def _name(source: Any) -> str:
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "the file")
    return Path(str(path)).name or "the file"


def _pick(name: str, members: Members, member: str | None) -> tuple[File, Opener | None]:
    bases = {
        path: base.name
        for path in sorted(members)
        if (base := PurePosixPath(path.lower())).suffix in _TABLES and not base.name.startswith(_NOT_DATA)
    }
    items = [path for path, base in bases.items() if base.startswith(_ITEMS)]
    others = [path for path in bases if path not in items] or items
    likely = [path for path in others if bases[path].startswith(_RATINGS)] or others
    if member is not None and member not in members:
        raise SettingError(f"{name} holds no file {member!r}. Set member to one of {list(bases)[:20]}.")
    if member is None and not likely:
        raise DataError(f"{name} holds no CSV, .xlsx or Parquet file. Save the data as one of those.")
    if member is None and len(likely) > 1:
        raise AmbiguousFileError(
            f"{name} holds several tables. Which one has the ratings or purchases?",
            "member",
            {path: {"member": path} for path in others},
            pd.DataFrame({"file": others[:20]}),
        )
    chosen = member or likely[0]
    beside = [path for path in items if path != chosen and Path(path).parent == Path(chosen).parent]
    return members[chosen](), members[beside[0]] if beside else None


def _from_path(path: Path) -> File:
    with path.open("rb") as stream:
        return _from_stream(path.name, stream)


def _from_stream(name: str, stream: IO[bytes]) -> File:
    size = limits.FILE_BYTES.most + 1
    if stream.seekable():
        limits.FILE_BYTES.check(known := stream.seek(0, os.SEEK_END), name)
        size = known or size
        stream.seek(0)  # an upload is read again after each question
    data = stream.read(size)
    limits.FILE_BYTES.check(len(data), name)
    return _without_gzip(name, data)


def _from_zip(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> File:
    name = PurePosixPath(part.filename).name
    limits.UNPACKED_BYTES.check(part.file_size, name)
    if part.flag_bits & 1 or part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise DataError(f"{name} is zipped with a password or an unusual method. Unpack it first.")
    if part.header_offset < 0:
        raise zipfile.BadZipFile("a file starts before the archive")
    with archive.open(part) as stream:
        return _without_gzip(name, stream.read(part.file_size))


def _without_gzip(name: str, data: bytes) -> File:
    if not data.startswith(b"\x1f\x8b"):
        return File(name, data)
    with gzip.open(io.BytesIO(data)) as stream:
        # gzip does not state its size. Past a point, measure before keeping anything.
        blocks, size = [], 0
        while block := stream.read(1 << 24):
            limits.UNPACKED_BYTES.check(size := size + len(block), name)
            if size <= _UNPACK_AT_ONCE:
                blocks.append(block)
        stream.seek(0)
        data = b"".join(blocks) if size <= _UNPACK_AT_ONCE else stream.read(size)
    return File(name.removesuffix(".gz"), data)
