"""A fitted model as one file: a zip of its data, settings and business rules. Nothing in it is run."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.files import FilePath, as_path, cannot_read, write_bytes
from rulerec.export.stored_ratings import Parts, as_json, ratings_from_parts, ratings_to_parts
from rulerec.export.stored_settings import describe, model_from
from rulerec.importing.limits import Limit
from rulerec.models.base import Recommender
from rulerec.models.business.rules import BusinessRules

SUFFIX = ".rulerec"
VERSION = 3
_MANIFEST = "rulerec.json"
_RULES = "business_rules.yaml"
_WAY_OUT = "Fit the model on a sample of the users, or with fewer item attributes."
UNPACKED_BYTES = Limit(2_000_000_000, "bytes when unpacked", _WAY_OUT)
# Text grows tenfold and more as Python objects, so it has a lower limit of its own.
TEXT_BYTES = Limit(200_000_000, "bytes of ids, titles and settings", _WAY_OUT)

# What a file with any part missing, cut short or altered can raise while it is read and its model is built.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    OSError,
    RulerecError,
    RuntimeError,
    TypeError,
    ValueError,
)

PathOrFile: TypeAlias = FilePath | IO[bytes]


def save(model: Recommender, path: FilePath, *, suggested: bool = False) -> None:
    """Write a fitted model, with its data, business rules, repeats and fallback, as one file.

    It must be one of rulerec's own models. A failure leaves an earlier file as it was. `suggested` records that
    the settings were chosen on this same data, so that it cannot judge them fairly.
    """
    write_bytes(model_bytes(model, suggested=suggested), path)


def model_bytes(model: Recommender, *, suggested: bool = False) -> bytes:
    """What `save` writes, for a download."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in _parts(model, suggested).items():
            # A ZipInfo has a fixed date, so equal models give equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)
    return file.getvalue()


def load(source: PathOrFile) -> Recommender:
    """Open a file from `save` or `rulerec fit`, of this or an earlier version: a path or a binary file object.

    The model is fitted again with what it chose when it was saved, and searches for nothing.
    """
    with _opened(source) as (manifest, parts):
        ratings = ratings_from_parts(manifest["ratings"], parts)
        model = model_from(manifest["model"])
        if manifest["business_rules"]:
            model = model.with_rules(BusinessRules.from_yaml(parts[_RULES]()))
        model = model.fit(ratings, chosen=manifest["chosen"]).with_repeats(manifest["repeats"])
        return model.with_fallback() if manifest["fallback"] else model


def was_suggested(source: PathOrFile) -> bool:
    """Whether the file records that its settings were chosen on its own data."""
    with _opened(source) as (manifest, _):
        return bool(manifest["suggested"])


def is_model_file(source: PathOrFile) -> bool:
    """By its suffix, or else by its content, so that a renamed model is not taken for ratings."""
    if _name_of(source).lower().endswith(SUFFIX):
        return True
    is_path = isinstance(source, str | os.PathLike)
    if is_path and not os.path.isfile(str(source)):  # noqa: PTH113 (Path raises for a long name)
        return False  # a look into a pipe would use it up
    try:
        with zipfile.ZipFile(source) as archive:
            return _MANIFEST in archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False


@contextmanager
def _opened(source: PathOrFile) -> Iterator[tuple[dict[str, Any], Parts]]:
    """The manifest, brought up to this version, and the parts. A fault inside the block is called damage."""
    name = _name_of(source)
    try:
        with zipfile.ZipFile(_seekable(source)) as archive:
            _check_sizes({part.filename: part.file_size for part in archive.infolist()}, name)
            manifest = _up_to_date(json.loads(_read(archive, _MANIFEST)), name)
            yield manifest, {part: partial(_read, archive, part) for part in archive.namelist()}
    except DataError:
        raise
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise cannot_read(error.filename or name, error) from error
    except MemoryError as error:
        raise DataError(f"{name} does not fit in the free memory. {_WAY_OUT}") from error
    except _DAMAGE as error:
        cause = str(error).strip('"')[:200]
        if type(error) is KeyError and " " not in cause:  # only the key, where zipfile gives a sentence
            cause += " is missing"
        raise DataError(
            f"{name} is damaged or is not a rulerec model ({cause}). "
            "Copy it again, or make a new one with rr.save or `rulerec fit`."
        ) from error


def _name_of(source: PathOrFile) -> str:
    """What to call a path or an open file in a message."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    return Path(str(path)).name or "The file"


def _up_to_date(manifest: dict[str, Any], name: str) -> dict[str, Any]:
    """The manifest as this version would have written it."""
    if manifest["version"] > VERSION:
        raise DataError(
            f"{name} has format version {manifest['version']}, and this rulerec reads up to version "
            f"{VERSION}. Upgrade rulerec to open it."
        )
    if manifest["version"] == 1:  # it has the same parts, but no rows
        manifest["suggested"] = False
        manifest["ratings"] |= {"min_quantity": None, "who": "users", "currency": None, "rows": None}
    if manifest["version"] == 1 and manifest["model"]["class"] == "WeightedNRR":
        settings = manifest["model"]["settings"]
        for setting, default_then in {"n_neighbors": 100, "similarity": "pearson"}.items():
            if settings[setting] == default_then:
                del settings[setting]  # so that it takes today's default
        manifest["chosen"]["time_mix"] = {}  # no time terms
    if manifest["version"] <= 2:  # it does not say which list the model gives, so that is the usual one
        manifest |= {"repeats": None, "fallback": False}
    return manifest


def _parts(model: Recommender, suggested: bool) -> dict[str, bytes]:
    """The files of the zip by name, the manifest first."""
    if not isinstance(model, Recommender):
        raise SettingError("save takes a fitted model first, as in rr.save(model, 'shop.rulerec').")
    described, parts = ratings_to_parts(model.ratings)
    if model.business_rules:
        parts[_RULES] = model.business_rules.to_yaml().encode()
    manifest = {
        "version": VERSION,
        "model": describe(model),
        "chosen": model.chosen,
        "suggested": bool(suggested),
        "repeats": model._repeats,
        "fallback": model._falls_back,
        "ratings": described,
        "business_rules": _RULES in parts,
    }
    parts = {_MANIFEST: as_json(manifest, indent=2), **parts}
    _check_sizes({part: len(content) for part, content in parts.items()}, "This model")
    return parts


def _check_sizes(sizes: dict[str, int], name: str) -> None:
    UNPACKED_BYTES.check(sum(sizes.values()), name)
    TEXT_BYTES.check(sum(size for part, size in sizes.items() if not part.endswith(".bin")), name)


def _seekable(source: PathOrFile) -> Path | IO[bytes]:
    if isinstance(source, str | os.PathLike):
        return as_path(source)
    if isinstance(source, io.TextIOBase) or not hasattr(source, "seek"):
        raise DataError(f"Pass a path or a file opened in binary mode, not {type(source).__name__}.")
    return source


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    part = archive.getinfo(name)
    has_password = part.flag_bits & 1
    if has_password or part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is zipped with a password or an unusual method")
    with archive.open(part) as stream:
        return stream.read(part.file_size + 1)  # no more than it declared, and its checksum is compared
