"""NRR settings that fit the data, found on a validation split."""

import time
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from rulerec.core.arrays import Ints
from rulerec.core.errors import BudgetError
from rulerec.core.parallel import Progress, as_progress
from rulerec.core.wording import percent
from rulerec.data.folds import Fold, padded, split_at_random
from rulerec.data.ratings import Ratings, check_ratings
from rulerec.mining.policies import IMSApriori
from rulerec.models.base import Recommender
from rulerec.models.baselines import Popular
from rulerec.models.nrr.rule_models import NRR

# Rich histories want a small neighborhood and a high support, short baskets the opposite.
_SUPPORTS_BY_SIZE = {15: [0.3], 30: [0.3, 0.19, 0.1], 60: [0.1, 0.05], 120: [0.05], 200: [0.02]}
_GRID = [
    NRR(IMSApriori(support), size, n_predict=30)
    for size, supports in _SUPPORTS_BY_SIZE.items()
    for support in supports
]
# For data so dense that all of those yield too many itemsets.
_STRICT = NRR(IMSApriori(0.5), n_predict=30, max_length=2)

# Larger data is sampled.
_MOST_USERS = 4000
_MOST_RATINGS = 300_000

_USERS_ASKED = 300
_FEWEST_ASKED = 10
_RULE_SETS_SIZED = 20
_MOST_ITEMSETS = 10_000  # more on average would not answer at once in the app
_NEARLY_AS_MANY = 0.1  # settings may serve this share of the users fewer than the best
_WORTH_A_CHANGE = 1.02  # others must be this many times as accurate as the paper's settings
_SERVED_SECONDS = 1.0  # for counting who gets a list
_USABLE_SHARE = 0.5  # of the users must get a list
_N_STEPS = len(_GRID) + 3  # the paper's settings, the grid, a wider try, and counting who is served


@dataclass(frozen=True)
class Suggestion:
    """What `suggest_settings` found. As text, it is its `sentence`.

    Attributes
    ----------
    model : NRR
        A model with the chosen settings, not fitted.
    sentence : str
        What was chosen and why, or why the data cannot give recommendations.
    served : float
        The share who get a list, of the users with two likes and something left to rate.
    """

    model: NRR
    sentence: str
    served: float

    @property
    def usable(self) -> bool:
        """Whether at least half of those users get a list."""
        return self.served >= _USABLE_SHARE

    def __str__(self) -> str:
        return self.sentence


class _Attempt(NamedTuple):
    model: NRR
    ndcg: float
    served: float


def suggest_settings(ratings: Ratings, progress: Progress | None = None) -> Suggestion:
    """Try about ten settings of NRR on hidden ratings. The paper's stand unless others do better.

    Of large data, a sample is used. `progress` is called with (done, total), and cancels by raising.
    """
    check_ratings(ratings)
    progress = as_progress(progress)
    random = np.random.default_rng(0)
    able = (np.diff(ratings.likes.indptr) >= 2) & (np.diff(ratings.matrix.indptr) < ratings.n_items)
    if not able.any():
        return Suggestion(NRR(), f"This data cannot give recommendations: {_cause_of_no_lists(ratings)}", 0.0)

    sample = _sample(ratings, random)
    fold = split_at_random(sample)
    has_ratings_left = np.diff(fold.train.matrix.indptr)[fold.users] > 0
    judged = random.permutation(fold.users[has_ratings_left])[:_USERS_ASKED]
    attempts = _search(fold, judged, progress)
    best = _best(attempts) if attempts else _Attempt(_STRICT, 0.0, 0.0)
    asked = random.permutation(np.flatnonzero(able))[:_USERS_ASKED]
    served, n_asked = _served(best.model, ratings, asked)
    if not attempts:
        reason = "The data is so dense that looser settings yield too many rules to answer at once."
    elif best.ndcg > 0 and len(judged) >= _FEWEST_ASKED:
        reason = _reason(best, attempts, fold, judged, sampled=sample is not ratings)
    else:
        reason = "There are too few shared likes to tell settings apart by their accuracy."
    widest = _GRID[-1]
    if served < _USABLE_SHARE and _is_light(widest, ratings, asked):
        served_widely, n_asked_widely = _served(widest, ratings, asked)
        if served_widely > served:
            best = best._replace(model=widest)
            served, n_asked = served_widely, n_asked_widely
            reason = "Smaller neighborhoods leave most users without a recommendation."

    among = "the users" if n_asked == able.sum() else f"{n_asked} sampled users"
    reach = f"{percent(served)} of {among} with two likes or more get recommendations"
    if served < _USABLE_SHARE:
        sentence = (
            f"NRR cannot serve most users of this data: {reach}. The cause: {_cause_of_no_lists(ratings)}"
        )
    else:
        sentence = f"{_choice(best.model)} With them, {reach}. {reason}"
    progress(_N_STEPS, _N_STEPS)
    return Suggestion(replace(best.model), sentence, served)


def _sample(ratings: Ratings, random: np.random.Generator) -> Ratings:
    """Random users, with all their ratings, if the data is larger than a quick search allows."""
    users = random.permutation(ratings.n_users)[:_MOST_USERS]
    fitting = np.searchsorted(np.cumsum(np.diff(ratings.matrix.indptr)[users]), _MOST_RATINGS) + 1
    if len(users[:fitting]) == ratings.n_users:
        return ratings
    plain = ratings.without_times()  # whose rows are its entries
    return plain.of_rows(np.isin(plain.entry_users, users[:fitting]))


def _search(fold: Fold, judged: Ints, progress: Progress) -> list[_Attempt]:
    """An attempt for each setting that is quick enough on this data."""
    attempts: list[_Attempt] = []

    def attempt(model: NRR) -> None:
        if _is_light(model, fold.train, judged):
            attempts.append(_Attempt(model, *_quality(model, fold, judged)))

    for done, model in enumerate([NRR(), *_GRID]):
        progress(done, _N_STEPS)
        attempt(model)
    if attempts:
        wider = replace(_best(attempts).model, n_predict=100)
        if not _is_papers(wider):
            progress(len(_GRID) + 1, _N_STEPS)
            attempt(wider)
    return attempts


def _is_light(model: NRR, ratings: Ratings, users: Ints) -> bool:
    """Whether these users' rule sets are small enough to answer at once."""
    fitted = replace(model).fit(ratings)
    asked = users[:_RULE_SETS_SIZED].tolist()
    budget = _MOST_ITEMSETS * len(asked)
    try:
        for user in asked:
            budget -= len(fitted.itemsets(ratings.profile_at(user), budget=max(budget, 1)))
    except BudgetError:
        return False
    return True


def _quality(model: Recommender, fold: Fold, judged: Ints) -> tuple[float, float]:
    """nDCG@10 and the share of users served."""
    if not len(judged):
        return 0.0, 0.0
    fitted = replace(model).fit(fold.train)
    lists = padded([fitted.top(fold.train.profile_at(user))[0] for user in judged.tolist()])
    return float(fold.ndcg(judged, lists).mean()), float(np.mean(lists[:, 0] >= 0))


def _best(attempts: list[_Attempt]) -> _Attempt:
    """The most accurate of those that serve nearly as many as any."""
    enough = max(one.served for one in attempts) - _NEARLY_AS_MANY
    return max(
        (one for one in attempts if one.served >= enough),
        key=lambda one: one.ndcg * (_WORTH_A_CHANGE if _is_papers(one.model) else 1),
    )


def _is_papers(model: NRR) -> bool:
    return model.settings == NRR().settings


def _served(model: NRR, ratings: Ratings, users: Ints) -> tuple[float, int]:
    """The share with a list, on all the data, and how many were asked: fewer where each takes long."""
    alone, full = (replace(model, n_predict=n).fit(ratings) for n in (0, model.n_predict))
    answers: list[bool] = []
    deadline = time.thread_time() + _SERVED_SECONDS
    for profile in map(ratings.profile_at, users.tolist()):
        # A user's own rules are quick to find, and often enough, so they are tried first.
        answers.append(alone.scores(profile).max() > 0 or full.scores(profile).max() > 0)
        if len(answers) >= _FEWEST_ASKED and time.thread_time() > deadline:
            break
    return float(np.mean(answers)), len(answers)


def _choice(model: NRR) -> str:
    """The settings, as a sentence."""
    assert isinstance(model.policy, IMSApriori)
    settings = (
        f"a least support of {percent(model.policy.least_support)}, {model.n_learn} neighbors to learn from "
        f"and {model.n_predict} to consult"
    )
    if _is_papers(model):
        return f"Kept the paper’s settings: {settings}."
    return f"Chose {settings}{', with one item on the left of a rule' if model.max_length == 2 else ''}."


def _reason(best: _Attempt, attempts: list[_Attempt], fold: Fold, judged: Ints, sampled: bool) -> str:
    """Why those settings were chosen, as a sentence."""
    rivals = [f"{_quality(Popular(), fold, judged)[0]:.3f} for plain popularity"]
    if _is_papers(best.model):
        outcome = f"None of {len(attempts) - 1} others was clearly better at finding"
    else:
        outcome = f"Of {len(attempts)} settings tried, these were best at finding"
        papers = [f"{one.ndcg:.3f} for the paper’s" for one in attempts if _is_papers(one.model)]
        rivals = papers + rivals
    where = f", in a sample of {fold.train.n_users:,}" if sampled else ""
    return (
        f"{outcome} likes hidden from {len(judged)} users{where} "
        f"(nDCG@10 {best.ndcg:.3f}, against {' and '.join(rivals)})."
    )


def _cause_of_no_lists(ratings: Ratings) -> str:
    likes, counts = np.diff(ratings.likes.indptr), ratings.like_counts
    if not likes.any():
        return f"no rating counts as a like. {ratings.like_rule} Lower the threshold."
    if likes.max() < 2:
        return (
            "nobody likes more than one item, so no two items occur together. "
            "Check that the user column names a customer or an order, and not a single line."
        )
    if ratings.n_users < 3:
        return "a rule needs two people besides the one it is for. Add more users."
    if np.median(np.diff(ratings.matrix.indptr)) == ratings.n_items:
        return "most users have already rated every item, so nothing is left to recommend to them."
    rare = counts[counts < 3].sum() / counts.sum()
    if rare > 0.5:
        return (
            f"people have too little in common. Of all likes, {percent(rare)} go to items that at most two people "
            "like. Add more users, or group the items into broader ones."
        )
    return (
        "most users’ nearest neighbors agree on nothing that those users do not have already. "
        "Global rules, which are mined from everyone, may serve them."
    )
