"""The lists on the summary page: a few that really differ, and the item that is on most."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from rulerec.core.parallel import Progress
from rulerec.core.wording import percent, title
from rulerec.data.folds import sample_users
from rulerec.data.taste import Tastes
from rulerec.models.base import Recommender
from rulerec.models.visitors import offer

ITEMS_SHOWN = 4

_EXAMPLES = 3
_LISTS_READ = 500
_ENOUGH_LIKES = 3  # for an example; with fewer, a list is a first guess


class Lists(NamedTuple):
    """What a sample of the lists shows."""

    examples: list[int]  # users
    commonest: str  # a sentence on the item that is on most lists
    is_on_most: bool  # of all the lists


def read_lists(model: Recommender, progress: Progress) -> Lists:
    """Make the lists of a sample of users, and of a few with clear tastes."""
    ratings = model.ratings
    sampled = sample_users(np.arange(ratings.n_users), _LISTS_READ).tolist()
    users = list(dict.fromkeys([*Tastes.of(ratings).starters, *sampled]))
    lists = {}
    for done, user in enumerate(users):
        progress(done, len(users))
        lists[user] = list(offer(model, ratings.profile_at(user)).ranks)

    counts = Counter(item for user in sampled for item in lists[user])
    if not counts:
        return Lists([], "", False)
    ((item, count),) = counts.most_common(1)
    is_on_most = count > len(sampled) / 2
    label, words = title(ratings.labels[item]), ratings.words
    share = f"{percent(count, len(sampled))} of the lists"
    if len(sampled) < ratings.n_users:
        share += f", in a sample of {words.count_users(len(sampled))}"
    if is_on_most:
        commonest = f"One {words.item} is on most lists: {label}, on {share}."
    else:
        commonest = f"No {words.item} is on most lists. The commonest is {label}, on {share}."

    tops = {user: set(items[:ITEMS_SHOWN]) for user, items in lists.items() if items}
    n_likes = np.diff(ratings.likes.indptr)
    known_well = {user: items for user, items in tops.items() if n_likes[user] >= _ENOUGH_LIKES}
    return Lists(_most_different(known_well or tops), commonest, is_on_most)


def _most_different(tops: dict[int, set[int]]) -> list[int]:
    """Each next user is the first who has most items that are not on show yet. Half of theirs must be."""
    chosen: list[int] = []
    on_show: set[int] = set()
    for _ in range(_EXAMPLES):
        user = max(tops, key=lambda user: len(tops[user] - on_show))
        if len(tops[user] - on_show) <= len(tops[user]) / 2:
            break
        chosen.append(user)
        on_show |= tops[user]
    return chosen
