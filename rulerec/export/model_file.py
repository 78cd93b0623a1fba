"""A fitted model as one file: a zip of its data, settings and business rules. Nothing in it is run."""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np

import rulerec
from rulerec.core.errors import DataError, RulerecError, SettingError
from rulerec.core.files import FilePath, as_path, replacing
from rulerec.data.readers.limits import Limit
from rulerec.export.stored_ratings import as_json, ratings_from_parts, ratings_to_parts
from rulerec.mining.policies import Policy
from rulerec.models.base import Recommender
from rulerec.models.business import BusinessRules

SUFFIX = ".rulerec"
VERSION = 1
_MANIFEST = "rulerec.json"
_RULES = "business_rules.yaml"
_WAY_OUT = "Fit the model on a sample of the users, or with fewer item attributes."
UNPACKED_BYTES = Limit(2_000_000_000, "bytes when unpacked", _WAY_OUT)
# Text grows tenfold and more as Python objects, so it has a lower limit of its own.
TEXT_BYTES = Limit(200_000_000, "bytes of ids, titles and settings", _WAY_OUT)

Source: TypeAlias = FilePath | IO[bytes]


def save(model: Recommender, path: FilePath) -> None:
    """Write a fitted model with all its ratings. A failure leaves an earlier file at `path` as it was."""
    parts = _parts(model)
    with replacing(path) as file:
        _write(parts, file)


def model_bytes(model: Recommender) -> bytes:
    """What `save` writes, for a download."""
    file = io.BytesIO()
    _write(_parts(model), file)
    return file.getvalue()


def load(source: Source) -> Recommender:
    """The fitted model in a file from `save`, given as a path or a binary file object."""
    name = Path(str(source if isinstance(source, str | os.PathLike) else getattr(source, "name", ""))).name
    name = name or "The file"
    with _refusing_damage(name), zipfile.ZipFile(_seekable(source)) as archive:
        _check_sizes({part.filename: part.file_size for part in archive.infolist()}, name)
        manifest = json.loads(_read(archive, _MANIFEST))
        if (version := manifest["version"]) > VERSION:
            raise DataError(
                f"{name} has format version {version}, and this rulerec reads up to version {VERSION}. "
                "Upgrade rulerec to open it."
            )
        parts = {part: partial(_read, archive, part) for part in archive.namelist()}
        ratings = ratings_from_parts(manifest["ratings"], parts)
        described, chosen = manifest["model"], manifest["chosen"]
        settings = {key: _setting(value) for key, value in described["settings"].items()}
        model = _public_class(described["class"], Recommender)(**settings | chosen)
        if manifest["business_rules"]:
            model = model.with_rules(BusinessRules.from_yaml(parts[_RULES]()))
    model.fit(ratings)
    for key in chosen:  # fit has taken the choice as given; the setting still leaves it open
        setattr(model, key, settings.get(key))
    return model


def is_model_file(source: Source) -> bool:
    """By its suffix, or else by its content, so that a renamed model is not taken for ratings."""
    path = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    if str(path).lower().endswith(SUFFIX):
        return True
    if path is source and not os.path.isfile(str(path)):  # noqa: PTH113 (Path raises for a long name)
        return False  # a look into a pipe would use it up
    try:
        with zipfile.ZipFile(source) as archive:
            return _MANIFEST in archive.namelist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return False


def _parts(model: Recommender) -> dict[str, bytes]:
    if not isinstance(model, Recommender):
        raise SettingError("save takes a fitted model first, as in rr.save(model, 'shop.rulerec').")
    described, parts = ratings_to_parts(model.ratings)
    settings = _described(model)
    if model.business_rules:
        parts[_RULES] = model.business_rules.to_yaml().encode()
    manifest = {
        "version": VERSION,
        "model": settings,
        "chosen": {
            key: _plain(getattr(model, f"{key}_"))
            for key, value in settings["settings"].items()
            if value is None and hasattr(model, f"{key}_")
        },
        "ratings": described,
        "business_rules": _RULES in parts,
    }
    parts = {_MANIFEST: as_json(manifest, indent=2), **parts}
    _check_sizes({part: len(content) for part, content in parts.items()}, "This model")
    return parts


def _write(parts: dict[str, bytes], file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w") as archive:
        for name, content in parts.items():
            # A ZipInfo has a fixed date, so equal models give equal files.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def _described(thing: Any) -> dict[str, Any]:
    name = type(thing).__name__
    if getattr(rulerec, name, None) is not type(thing):
        raise SettingError(
            f"A model file holds no code, so it cannot hold {name}. Save one of rulerec's own."
        )
    keys = [field.name for field in fields(thing) if field.init and field.name != "business_rules"]
    return {"class": name, "settings": {key: _plain(getattr(thing, key)) for key in keys}}


def _plain(value: Any) -> Any:
    if isinstance(value, Policy):
        return _described(value)
    if isinstance(value, Fraction):
        return {"fraction": [value.numerator, value.denominator]}
    if isinstance(value, dict):
        return {"mapping": {key: _plain(each) for key, each in value.items()}}
    if isinstance(value, np.floating):
        return float(str(value))  # a share counts as it prints
    return value.item() if isinstance(value, np.generic) else value


def _setting(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if "fraction" in value:
        numerator, denominator = value["fraction"]
        return Fraction(numerator, denominator)
    if "mapping" in value:
        return {key: _setting(each) for key, each in value["mapping"].items()}
    settings = {key: _setting(each) for key, each in value["settings"].items()}
    return _public_class(value["class"], Policy)(**settings)


def _public_class(name: str, base: type) -> Any:
    found = getattr(rulerec, name) if name in dir(rulerec) else None
    if not isinstance(found, type) or not issubclass(found, base):
        raise ValueError(f"this rulerec has no {base.__name__.lower()} {name!r}")
    return found


def _check_sizes(sizes: dict[str, int], name: str) -> None:
    UNPACKED_BYTES.check(sum(sizes.values()), name)
    TEXT_BYTES.check(sum(size for part, size in sizes.items() if not part.endswith(".bin")), name)


def _seekable(source: Source) -> Path | IO[bytes]:
    if isinstance(source, str | os.PathLike):
        return as_path(source)
    if isinstance(source, io.TextIOBase) or not hasattr(source, "seek"):
        raise DataError(f"Pass a path or a file opened in binary mode, not {type(source).__name__}.")
    return source


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    part = archive.getinfo(name)
    if part.flag_bits & 1 or part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is zipped with a password or an unusual method")
    with archive.open(part) as stream:
        return stream.read(part.file_size + 1)  # no more than it declared, and its checksum is compared


@contextmanager
def _refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except FileNotFoundError as error:
        raise DataError(f"There is no file {error.filename!r}. Check the path.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise DataError(
            f"Cannot read {name} ({error.strerror}). Check the path and its permissions."
        ) from error
    except MemoryError as error:
        raise DataError(f"{name} does not fit in the free memory. {_WAY_OUT}") from error
    except (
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
    ) as error:
        cause = f"{error} is missing" if type(error) is KeyError and " " not in str(error) else str(error)
        raise DataError(
            f"{name} is damaged or is not a rulerec model ({cause.strip(chr(34))[:200]}). "
            "Copy it again, or make a new one with rr.save or `rulerec fit`."
        ) from error
