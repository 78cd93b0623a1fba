"""From the options to the data, and to the user and the item that they name."""

# ruff: noqa: PLC0415

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import rulerec as rr
from rulerec.cli import flags, terminal
from rulerec.cli.options import Data, Reading, given
from rulerec.core.files import would_replace
from rulerec.core.home import SAMPLES_FOLDER

if TYPE_CHECKING:
    from rulerec.core.arrays import Id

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

    def business_rules(self, path: Path | None) -> rr.BusinessRules | None:
        """Those in the file, or else the saved model's."""
        if path:
            return rr.BusinessRules.load(path)
        return self.saved.business_rules if self.saved else None


def open_data(data: Data, reading: Reading, output: Path | None, rules_file: Path | None = None) -> Source:
    """Load the data. An output is refused if it cannot be written, or would destroy a file by mistake."""
    if output and (output.is_dir() or not output.parent.is_dir()):
        raise rr.SettingError(
            f"--output {output} is not a file in a folder that exists. Choose another path."
        )
    if output and data.file is None and data.sample is None and would_replace(output):
        raise rr.SettingError(
            f"No FILE is given, so this would replace {output} with results from the movie sample. "
            "Name your data, or add --sample movies."
        )
    source = _source(data, reading)
    inputs = [path for path in [*source.paths, rules_file] if path and path.exists()]
    if output and output.is_file() and any(map(output.samefile, inputs)):  # under whatever name or link
        raise rr.SettingError(f"--output would overwrite {output}, which is being read. Choose another name.")
    return source


def _source(data: Data, reading: Reading) -> Source:
    """A data file, a saved model or a sample."""
    from rulerec.export.model_file import is_model_file, was_suggested

    if data.file and data.sample:
        raise rr.SettingError("Give a file or --sample, not both.")
    if data.file and not is_model_file(data.file):
        return _read(data.file, reading)
    if unused := given(reading):
        what = "a saved model" if data.file else "a sample"
        raise rr.SettingError(
            f"{flags.flag(min(unused))} is for reading a data file, not {what}. Leave it out."
        )
    if data.file:
        with terminal.progress("Loading"):
            saved = rr.load(data.file)
        return Source(saved.ratings, data.file.name, [data.file], None, saved, was_suggested(data.file))
    if data.sample is None:
        terminal.note("No FILE is given, so this is the movie sample.")
    sample = data.sample or "movies"
    return Source(rr.load_sample(sample), f"the {sample} sample", list(SAMPLES_FOLDER.rglob("*")), sample)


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


def counted(ratings: rr.Ratings, by_order: bool, by_attribute: str | None) -> rr.Ratings:
    """The data as it is to be counted: its orders or its users, and its items or the values of an attribute."""
    if by_order and ratings.has_users and not ratings.has_orders:
        raise rr.SettingError("This data has no orders to count. Leave out --by-order.")
    if ratings.has_orders and not by_order:
        terminal.note(f"These count {ratings.words.users}. For what shares an order, add --by-order.")
    ratings = ratings.by_order() if by_order else ratings
    return ratings if by_attribute is None else ratings.by_attribute(by_attribute)


def user_or_starter(ratings: rr.Ratings, user: str | None) -> Id:
    """The id of the user named, or else of someone with a clear taste."""
    from rulerec.data.taste import Tastes, user_name

    if user is not None:
        return ratings.user_ids[ratings.user_index(user)]
    starter = ratings.user_ids[Tastes.of(ratings).starters[0]]
    terminal.note(f"Showing {user_name(starter, ratings)}. Choose another with --user.")
    return starter


def find_item(ratings: rr.Ratings, wanted: str) -> Id:
    """The item with this id, or else the one whose title fits best. Case, punctuation and a typo are forgiven."""
    from rulerec.data import search

    if ratings.has_item(wanted):
        return ratings.item_ids[ratings.item_index(wanted)]
    grades = search.TextIndex(ratings.titles).grades(wanted)
    if not grades.any():
        raise rr.UnknownItemError(
            f"There is no item {wanted!r} in this data. Give an id, or some words of a title."
        )
    (matches,) = (grades == grades.max()).nonzero()
    best_known = matches[(-ratings.like_counts[matches]).argsort(kind="stable")[:_MATCHES_SHOWN]]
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
