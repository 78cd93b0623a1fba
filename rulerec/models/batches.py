"""Many people's lists, in chunks that threads or a cluster can share."""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from rulerec.core import wording
from rulerec.core.arrays import Id
from rulerec.core.checks import check_count
from rulerec.core.errors import BudgetError, SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress, run_jobs
from rulerec.data.ids import id_text
from rulerec.data.ratings import Ratings
from rulerec.models.hooks import Hooks
from rulerec.models.listing import Listing
from rulerec.models.offer import Offer, Shelf, to_frame

_USERS_PER_JOB = 250
_ORDINARY_SHARE = 0.9  # a user with more likes than this share of all users is outsized
_UNKNOWN = -1  # in place of the position of a user whom the data lacks
_NAMED = 20  # users that a warning spells out


class UsersWarning(UserWarning):
    """Some users did not get a list of their own. `user_ids` holds all their ids."""

    def __init__(self, message: str, user_ids: Sequence[Id] = ()) -> None:
        super().__init__(message)
        self.user_ids = user_ids


class UnservedWarning(UsersWarning):
    """Some users have too many likes to search, and got no list."""


def many_lists(
    model: Hooks,
    n: int,
    extras: Collection[str],
    *,
    on_shelves: bool,
    users: Iterable[Id] | None = None,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Iterator[pd.DataFrame]:
    """The lists of these users or of all, a few hundred users at a time.

    Each is the model's top n or, `on_shelves`, the list on show. `extras` are as for `offer.to_frame`.
    """
    check_count("n", n)
    positions, ids = _wanted(model, users)
    parts = [slice(start, start + _USERS_PER_JOB) for start in range(0, len(ids) or 1, _USERS_PER_JOB)]
    jobs = [(positions[part], ids[part]) for part in parts]
    work = partial(_chunk, n=n, extras=extras, on_shelves=on_shelves)
    chunks = run_jobs(work, model, jobs, n_jobs=n_jobs, scheduler=scheduler, progress=progress)
    return _naming_the_unserved(chunks)


def _wanted(model: Hooks, users: Iterable[Id] | None) -> tuple[Sequence[int], ExtensionArray]:
    """The users' positions and ids. Only a model with a fallback has a list for someone it does not know."""
    ratings = model.ratings
    if users is None:
        return range(ratings.n_users), ratings.user_column
    if isinstance(users, str) or not isinstance(users, Iterable):
        raise SettingError(
            Setting("users"), f" must be a list of ids, such as [{users!r}], or None for everyone."
        )
    users = list(users)
    unknown = [user for user in users if not ratings.has_user(user)]
    if not unknown or not model._falls_back:
        positions = [ratings.user_index(user) for user in users]
        return positions, ratings.user_column[np.array(positions, np.int64)]
    message = (
        f"{wording.counted(len(unknown), 'user')} whom the data lacks got popular items: {_named(unknown)}."
    )
    warnings.warn(UsersWarning(message, unknown), stacklevel=4)
    positions = [ratings.user_index(user) if ratings.has_user(user) else _UNKNOWN for user in users]
    return positions, _column_of(users, ratings)


def _column_of(users: list[Id], ratings: Ratings) -> ExtensionArray:
    """Known and unknown ids as a column of one type, which a file needs: the data's if all fit it, or text."""
    texts = pd.Series([id_text(user) for user in users], dtype="str")
    try:
        typed = texts.astype(pd.Series(ratings.user_column).dtype)
    except (ValueError, TypeError, OverflowError):
        return texts.array
    return typed.array if list(map(id_text, typed)) == list(texts) else texts.array


def _chunk(
    model: Hooks, job: tuple[Sequence[int], ExtensionArray], n: int, extras: Collection[str], on_shelves: bool
) -> tuple[pd.DataFrame, dict[Id, str]]:
    """The lists of some users, who are given by position and by id; and for those without one, the cause."""
    users, ids = job
    ratings = model.ratings
    lengths = np.zeros(len(users), np.int64)
    unserved = {}

    def shelves() -> Iterator[Shelf]:
        for place, user in enumerate(users):
            profile = ratings.profile() if user == _UNKNOWN else ratings.profile_at(user)
            try:
                theirs = Offer(Listing.of(model, profile), n, on_shelves=on_shelves).shelves
            except BudgetError as error:
                # If an ordinary user cannot be served, the settings are at fault, and the rest would take hours.
                if len(profile.liked) <= np.quantile(np.diff(ratings.likes.indptr), _ORDINARY_SHARE):
                    raise BudgetError(f"User {profile.user_id} cannot be served. ", error.message) from error
                unserved[profile.user_id] = str(error)
            else:
                lengths[place] = sum(len(shelf.items) for shelf in theirs)
                yield from theirs

    lists = to_frame(model, shelves(), extras)
    lists.insert(0, "user_id", ids.repeat(lengths))
    return lists, unserved


def _naming_the_unserved(chunks: Iterable[tuple[pd.DataFrame, dict[Id, str]]]) -> Iterator[pd.DataFrame]:
    unserved: dict[Id, str] = {}
    for lists, causes in chunks:
        unserved |= causes
        yield lists
    if unserved:
        message = (
            f"{wording.counted(len(unserved), 'user')} with unusually many likes got no list: "
            f"{_named(unserved)}. {next(iter(unserved.values()))}"
        )
        warnings.warn(UnservedWarning(message, list(unserved)), stacklevel=2)


def _named(user_ids: Iterable[Id]) -> str:
    return wording.listing([id_text(user_id) for user_id in user_ids], most=_NAMED)
