"""Lists as tables: for one person, or for many in chunks that threads or a cluster can share."""

from __future__ import annotations

import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from rulerec.core import wording
from rulerec.core.arrays import Id, Ints
from rulerec.core.errors import BudgetError
from rulerec.core.parallel import Progress, run_jobs
from rulerec.core.ranking import top_positive
from rulerec.explain.answer import item_columns
from rulerec.models.listing import Listing

if TYPE_CHECKING:
    from rulerec.models.base import Recommender

_USERS_PER_JOB = 250
_ORDINARY_SHARE = 0.9  # a user with more likes than this share of all users is outsized


class UnservedWarning(UserWarning):
    """Some users have too many likes to search, and got no list. `user_ids` holds all their ids."""

    def __init__(self, message: str, user_ids: Sequence[Id] = ()) -> None:
        super().__init__(message)
        self.user_ids = user_ids


class _Table:
    """The columns of some people's lists, while they are gathered."""

    def __init__(self, model: Recommender, n: int, reasons: bool) -> None:
        self.model = model
        self.n = n
        self.users: list[int] = []
        # Each starts with an empty array, so that the table of nobody has the right types.
        self.items: list[Ints] = [np.empty(0, np.int32)]
        self.scores = [np.empty(0)]
        names = {"reason": reasons, "new_or_again": model._repeats, "source": model._falls_back}
        self.texts: dict[str, list[str]] = {name: [] for name, wanted in names.items() if wanted}

    def add(self, listing: Listing) -> None:
        profile = listing.profile
        if "reason" not in self.texts:
            items, scores = listing.top(self.n)
        else:
            # Reasons need every score, so a shortcut to the top would only add a search.
            items = top_positive(listing.scores, self.n)
            scores = listing.scores[items]
            self.texts["reason"] += [reason.text for reason in listing.reasons(items)]
        if "new_or_again" in self.texts:
            self.texts["new_or_again"] += np.where(np.isin(items, profile.liked), "again", "new").tolist()
        if "source" in self.texts:
            self.texts["source"] += listing.sources(items)
        self.users.append(profile.user or 0)  # a visitor's table drops this column
        self.items.append(items)
        self.scores.append(scores)

    def to_frame(self) -> pd.DataFrame:
        ratings = self.model.ratings
        items = np.concatenate(self.items)
        users = np.repeat(np.array(self.users, np.int32), [len(listed) for listed in self.items[1:]])
        columns = {
            "user_id": ratings.user_column[users],
            **item_columns(ratings, items),
            "score": np.concatenate(self.scores),
            "rank": np.concatenate([np.arange(1, len(listed) + 1) for listed in self.items]),
        }
        texts = {name: pd.array(values, dtype="str") for name, values in self.texts.items()}
        return pd.DataFrame(columns | texts)


def one_list(listing: Listing, n: int, reasons: bool) -> pd.DataFrame:
    """One person's list."""
    table = _Table(listing.model, n, reasons)
    table.add(listing)
    return table.to_frame().drop(columns="user_id")


class _Chunk(NamedTuple):
    lists: pd.DataFrame
    unserved: dict[Id, str]  # by user id, the cause


def many_lists(
    model: Recommender,
    users: Sequence[int],
    n: int,
    reasons: bool,
    n_jobs: int,
    scheduler: str | None,
    progress: Progress | None,
) -> Iterator[pd.DataFrame]:
    """The lists of the users at these positions, a few hundred users at a time."""
    starts = range(0, max(len(users), 1), _USERS_PER_JOB)
    jobs = [(users[start : start + _USERS_PER_JOB], n, reasons) for start in starts]
    chunks = run_jobs(_chunk, model, jobs, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    return _naming_the_unserved(chunks)


def _naming_the_unserved(chunks: Iterable[_Chunk]) -> Iterator[pd.DataFrame]:
    unserved: dict[Id, str] = {}
    for chunk in chunks:
        unserved |= chunk.unserved
        yield chunk.lists
    if unserved:
        names = wording.listing([str(user_id) for user_id in unserved], most=20)
        message = (
            f"{wording.counted(len(unserved), 'user')} with unusually many likes got no list: {names}. "
            f"{next(iter(unserved.values()))}"
        )
        warnings.warn(UnservedWarning(message, list(unserved)), stacklevel=2)


def _chunk(model: Recommender, job: tuple[Iterable[int], int, bool]) -> _Chunk:
    users, n, reasons = job
    ratings = model.ratings
    table = _Table(model, n, reasons)
    unserved = {}
    for user in users:
        profile = ratings.profile_at(user)
        try:
            table.add(Listing.of(model, profile))
        except BudgetError as error:
            # If an ordinary user cannot be served, the settings are at fault, and trying the rest would take hours.
            if len(profile.liked) <= np.quantile(np.diff(ratings.likes.indptr), _ORDINARY_SHARE):
                raise BudgetError(f"User {profile.user_id} cannot be served. ", error.message) from error
            unserved[profile.user_id] = str(error)
    return _Chunk(table.to_frame(), unserved)
