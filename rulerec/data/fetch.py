"""Downloads the MovieLens data sets, which may not be redistributed, on request."""

import zipfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import pooch

from rulerec.core.checks import check_choice
from rulerec.core.errors import DataError
from rulerec.core.files import FilePath, as_path, write_bytes

_TIMEOUT_SECONDS = 15


class Download(NamedTuple):
    """Where an archive is, and its checksum."""

    url: str
    sha256: str


DOWNLOADS = {
    "ml-100k": Download(
        "https://files.grouplens.org/datasets/movielens/ml-100k.zip",
        "50d2a982c66986937beb9ffb3aa76efe955bf3d5c6b761f4e3a7cd717c6a3229",
    ),
    "ml-1m": Download(
        "https://files.grouplens.org/datasets/movielens/ml-1m.zip",
        "a6898adb50b9ca05aa231689da44c217cb524e7ebd39d264c56e2832f2c54e20",
    ),
}


def fetch(name: str, folder: FilePath | None = None, *, progress: bool = True) -> Path:
    """Download a MovieLens data set, check it and unpack it. A copy that is already there is used as it is.

    Parameters
    ----------
    name : str
        "ml-100k" or "ml-1m".
    folder : str or path, optional
        Where to keep it. By default, the user's cache.
    progress : bool
        Whether to show a progress bar on standard error.

    Returns
    -------
    Path
        The folder to pass to `rr.read_ratings`.

    Examples
    --------
    >>> rr.read_ratings(rr.fetch("ml-100k"))  # doctest: +SKIP
    <Ratings: 943 users, 1,682 items, 100,000 ratings>
    >>> rr.fetch("netflix")
    Traceback (most recent call last):
    rulerec.core.errors.SettingError: name must be one of 'ml-100k', 'ml-1m'...
    """
    check_choice("name", name, DOWNLOADS)
    url, sha256 = DOWNLOADS[name]
    home = as_path(pooch.os_cache("rulerec") if folder is None else folder)
    way_out = f"or put {name}.zip from that address into {home} yourself"
    download = partial(_download, progress=progress, way_out=way_out)
    pooch.get_logger().setLevel("WARNING")  # the progress bar says the same
    try:
        archive = pooch.retrieve(url, f"sha256:{sha256}", f"{name}.zip", home, downloader=download)
        _unpack(Path(archive))
    except DataError:
        raise
    except ValueError as error:
        raise DataError(
            f"The download of {url} does not match its checksum, so it was discarded. Try again, {way_out}."
        ) from error
    except OSError as error:
        raise DataError(
            f"Cannot write to {home} ({error.strerror or error}). Choose another folder."
        ) from error
    return home / name


def _download(url: str, target: str, registry: pooch.Pooch, *, progress: bool, way_out: str) -> None:
    """What pooch calls to fetch a file. A failure of the network becomes a `DataError`."""
    downloader = pooch.HTTPDownloader(progressbar=progress, chunk_size=1 << 16, timeout=_TIMEOUT_SECONDS)
    try:
        downloader(url, target, registry)
    except OSError as error:
        if not type(error).__module__.startswith("requests"):
            raise  # from the disk
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the server answered {status}" if status else "the connection failed"
        raise DataError(
            f"Could not download {url}: {cause}. Check the network and try again, {way_out}."
        ) from error


def _unpack(path: Path) -> None:
    """Adds the files that are missing, each whole or not at all. One that someone has edited stays."""
    with zipfile.ZipFile(path) as archive:
        for part in archive.infolist():
            target = path.parent / part.filename
            if not part.is_dir() and not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                write_bytes(archive.read(part), target)
