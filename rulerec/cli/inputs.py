"""From the options to the data, and to the user and the item that they name."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

import rulerec as rr
from rulerec.cli import flags, terminal
from rulerec.cli.options import Data, Reading, given
from rulerec.core.arrays import Id
from rulerec.core.home import SAMPLES_FOLDER
from rulerec.data import search
from rulerec.data.taste import Tastes, user_name
from rulerec.export.model_file import is_model_file, was_suggested

_MATCHES_SHOWN = 10


@dataclass
class Source:
    """The data that a command works on, and where it comes from."""

    ratings: rr.Ratings
    name: str
    paths: list[Path]  # every file that was read
    sample: str | None = None
    saved: rr.Recommender | None = None  # a model file's model
    suggested: bool = False  # whether --suggest chose that model's settings
    business_rules: rr.BusinessRules = field(default_factory=rr.BusinessRules)


def open_source(data: Data, reading: Reading) -> Source:
    """Load a sample, a saved model or a data file."""
    if data.file and data.sample:
        raise rr.SettingError("Give a file or --sample, not both.")
    if data.file and not is_model_file(data.file):
        return _read(data.file, reading)
    unused = given(reading)
    if unused:
        what = "a saved model" if data.file else "a sample"
        raise rr.SettingError(
            f"{flags.flag(min(unused))} is for reading a data file, not {what}. Leave it out."
        )
    return _load(data.file) if data.file else _sample(data.sample)


def _sample(name: str | None) -> Source:
    """A sample, by default the movies."""
    if name is None:
        terminal.note("No FILE is given, so this is the movie sample.")
        name = "movies"
    return Source(rr.load_sample(name), f"the {name} sample", list(SAMPLES_FOLDER.rglob("*")), sample=name)


def _load(path: Path) -> Source:
    """A model file."""
    with terminal.progress("Loading"):
        saved = rr.load(path)
    return Source(
        saved.ratings,
        path.name,
        [path],
        saved=saved,
        suggested=was_suggested(path),
        business_rules=saved.business_rules,
    )


def _read(path: Path, reading: Reading) -> Source:
    """A data file or folder. The account of how it was read goes to standard error."""
    try:
        with terminal.progress("Reading"):
            ratings = rr.read_ratings(path, **reading.arguments())
    except rr.AmbiguousFileError:
        raise
    except (rr.DataError, rr.SettingError) as error:
        raise type(error)(flags.worded(error.message, flags.READING_FLAGS)) from error
    assert ratings.summary is not None
    terminal.note(flags.worded(ratings.summary.message, flags.READING_FLAGS))
    return Source(ratings, path.resolve().name, list(ratings.summary.paths))


def user_or_starter(ratings: rr.Ratings, user: str | None) -> Id:
    """The id of the user named, or else of someone with a clear taste."""
    if user is not None:
        return ratings.user_ids[ratings.user_index(user)]
    starter = ratings.user_ids[Tastes.of(ratings).starters[0]]
    terminal.note(f"Showing {user_name(starter, ratings)}. Choose another with --user.")
    return starter


def find_item(ratings: rr.Ratings, wanted: str) -> Id:
    """The item with this id, or else the one whose title fits best. Case, punctuation and a typo are forgiven."""
    if ratings.has_item(wanted):
        return ratings.item_ids[ratings.item_index(wanted)]
    grades = search.TextIndex(ratings.titles).grades(wanted)
    if not grades.any():
        raise rr.UnknownItemError(
            f"There is no item {wanted!r} in this data. Give an id, or some words of a title."
        )
    matches = np.flatnonzero(grades == grades.max())
    best_known = matches[np.argsort(-ratings.like_counts[matches], kind="stable")[:_MATCHES_SHOWN]]
    choices = "".join(
        f"\n  --item {flags.quoted(str(ratings.item_ids[item]))}  {ratings.titles[item]}"
        for item in best_known
    )
    # A mistyped id must not pass for a title's year.
    if wanted.isdigit() and grades.max() < search.IS_THE_NAME:
        raise rr.UnknownItemError(
            f"There is no item {wanted!r} in this data. These titles come close:{choices}"
        )
    if len(matches) > 1:
        raise rr.UnknownItemError(f"{len(matches):,} titles match {wanted!r}. Choose one, such as:{choices}")
    return ratings.item_ids[matches[0]]
