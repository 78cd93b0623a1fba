"""Learns the mix by likelihood, and the penalty with it, on ratings that are held out of the training data.

A list is taken to pick one of a person's candidates, with a chance that grows as a power of its score. The mix is
the one under which the picks are most likely to be what people went on to like. Someone's hits add up by the roots
of their chances, which asks for several hits near the top, and forgives one that nothing could have foreseen.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import optimize

from rulerec.core.arrays import Flags, Floats, Ints
from rulerec.core.parallel import Progress, in_threads, one_blas_thread
from rulerec.data.folds import Fold, sample_users, split_at_date, split_at_random, split_latest
from rulerec.data.ratings import Ratings
from rulerec.data.times import DAY
from rulerec.models.neighbors.search import NeighborSearch
from rulerec.models.personal_rules.config import Config
from rulerec.models.personal_rules.demand import ItemStats, demand_of
from rulerec.models.personal_rules.firing import Firing
from rulerec.models.personal_rules.formula import Formula, Habits, Mix, Sums
from rulerec.models.personal_rules.rule_weights import Regression
from rulerec.models.personal_rules.time_mix import TimeMix
from rulerec.models.timely import ENOUGH_PEOPLE

# The mix is learned on the default neighborhood, so that a model with another one need not learn it again.
N_NEIGHBORS = 200
_MOST_RATINGS = 1_000_000  # larger data is validated on a sample of its users

# These three lie inside the sums over rules, where the likelihood has no slope. A few values of each are tried.
_PENALTIES = 40 * 4.0 ** np.arange(5)
_RECENCIES = np.array([0, 0.4, 0.8])
_SEQUENCES = np.array([0, 1.0])
_USUAL_PENALTY = 320.0  # where there is too little data to try any
_CAUTION = 1.5  # the standard errors by which a value must beat the usual one

# Where learning starts, by what is held out.
_START_BY_DATE = TimeMix(sequence=0.5, trend=0.7, demand=0.03)
_START_BY_LATEST = TimeMix(recency=0.5, sequence=1)
_USUAL_REPEAT = 0.5
_START_OF_REPEATS = {
    "repeat": 0.1,
    "familiar": 0.6,
    "by_count": 1.0,
    "by_share": -0.1,
    "by_days": 0.0,
    "by_rebuying": 0.5,
    "by_trend": 0.5,
    "by_size": 0.2,
}

_MULTIPLIERS = "neighbors", "demand", "repeat", "familiar"  # learned as logarithms; the others are powers
_FREE = "demand", "repeat", "familiar"  # these differ most between data sets, so they are pulled less
_USUAL_SHARPNESS = 2.0  # the power of its score with which a candidate's chance grows
_FLOOR = 0.05  # of a user's typical score, added to all of them: an item without one may still be liked


@one_blas_thread
def learn(
    ratings: Ratings,
    penalty: float | None,
    time_mix: TimeMix | None,
    min_count: int,
    config: Config,
    progress: Progress,
) -> tuple[float, Mix]:
    """The penalty and the mix. A penalty or a time mix that is given stays as it is."""
    sample = _sample(ratings)
    folds, start = _hold_out(sample, time_mix != TimeMix(), config)
    if time_mix is None and ratings.has_repeats:
        start = replace(start, repeat=_USUAL_REPEAT)
    mix = Mix(**asdict(time_mix or start))
    if not folds:
        return penalty or _USUAL_PENALTY, mix

    progress(1, 4)
    validations = in_threads(lambda fold: _Validation(fold, mix, min_count, config), folds)
    names = [name for name in ("trend", "demand") if getattr(mix, name) and not time_mix]

    def qualities(settings: list[tuple[float, Mix]]) -> Floats:
        """How well the weights rank the latest fold's hits under some settings, each with its likeliest mix."""
        start = replace(mix, neighbors=0)  # or the support would make up for poor weights
        tables = validations[0].candidates(settings)

        def quality(table: _Candidates) -> Floats:
            return table.quality(_fit([table], start, names, config))

        return np.array(in_threads(quality, tables))

    growth = (ratings.n_ratings / sample.n_ratings) ** 0.5  # the best penalty grows with the data
    if penalty is None:
        progress(2, 4)
        best = _peak(
            np.log(_PENALTIES), qualities([(value, mix) for value in _PENALTIES]), usual=len(_PENALTIES) // 2
        )
        penalty = _rounded(growth * np.exp(best))
    if time_mix is None and mix.sequence:
        by_recency = [replace(mix, recency=value) for value in _RECENCIES]
        by_sequence = [replace(mix, sequence=value) for value in _SEQUENCES]
        found = qualities([(penalty / growth, each) for each in by_recency + by_sequence])
        recency = _peak(_RECENCIES, found[: len(_RECENCIES)], usual=int(mix.recency > 0))
        sequence = _peak(_SEQUENCES, found[len(_RECENCIES) :], usual=int(mix.sequence))
        mix = replace(mix, recency=round(recency, 1), sequence=round(sequence, 1))

    progress(3, 4)
    with_repeats = bool(mix.repeat) and any(fold.test.nnz > fold.without_repeats.test.nnz for fold in folds)
    if with_repeats and not time_mix:
        mix = replace(mix, **_START_OF_REPEATS)
    setting = penalty / growth, mix
    tables = in_threads(lambda each: each.candidates([setting], with_repeats)[0], validations)
    mix = _fit([table.without_repeats() for table in tables], mix, ["neighbors", *names], config)
    if with_repeats:
        mix = _fit(
            tables, mix, [name for name in _START_OF_REPEATS if name != "repeat" or not time_mix], config
        )
    return penalty, mix


def _peak(values: Floats, by_hit: Floats, usual: int) -> float:
    """The value of the highest quality, given that of each hit under each value.

    One fold is a noisy judge, so a value must beat the usual one by more than noise would. Between
    the values, the peak is that of a parabola.
    """
    gains = by_hit - by_hit[usual]
    qualities = gains.sum(axis=1) - _CAUTION * np.sqrt((gains**2).sum(axis=1))
    best = int(qualities.argmax())
    if best in (0, len(values) - 1):
        return float(values[best])
    curve, slope, _ = np.polyfit(values[best - 1 : best + 2], qualities[best - 1 : best + 2], 2)
    return float(-slope / (2 * curve))


def _rounded(value: float) -> float:
    """Two digits are all that the data can tell, and they let machines agree."""
    return float(f"{value:.2g}")


def _sample(ratings: Ratings) -> Ratings:
    if ratings.n_ratings <= 1.25 * _MOST_RATINGS:
        return ratings
    users = sample_users(np.arange(ratings.n_users), ratings.n_users * _MOST_RATINGS // ratings.n_ratings)
    return ratings.subset(np.isin(ratings.entry_users, users))


def _hold_out(ratings: Ratings, uses_times: bool, config: Config) -> tuple[list[Fold], TimeMix]:
    """The first kind of validation that enough people take part in, the latest fold first; and where it starts."""

    def are_enough(folds: list[Fold]) -> bool:
        return sum(len(_judged(fold)) for fold in folds) >= ENOUGH_PEOPLE

    if uses_times and (demand := demand_of(ratings, config)):
        assert ratings.time_span is not None
        cuts = np.unique([ratings.now, *(demand.start_of(1 + k) for k in range(config.validation_periods))])
        cuts = cuts[cuts > ratings.time_span[0]][::-1]
        folds = [split_at_date(ratings, at, (end - at) / DAY) for end, at in pairwise(cuts)]
        folds = [fold for fold in folds if len(_judged(fold))]
        if are_enough(folds):
            return folds, _START_BY_DATE
        # Hardly anyone comes back, so what there is to predict is the rest of a sitting.
        users = np.flatnonzero(np.diff(ratings.matrix.indptr))
        folds = [split_latest(ratings, sample_users(users, config.validation_users))]
        if are_enough(folds):
            return folds, _START_BY_LATEST
    folds = [split_at_random(ratings if uses_times else ratings.without_times())]
    return folds if are_enough(folds) else [], TimeMix()


def _judged(fold: Fold) -> Ints:
    """The users who have a rating left, and went on to like an item that the training data knows."""
    has_ratings = np.flatnonzero(np.diff(fold.train.matrix.indptr))
    return np.intersect1d(has_ratings, np.flatnonzero(np.diff(fold.liked[:, : fold.train.n_items].indptr)))


class _Candidates(NamedTuple):
    """Some users' best items, one user after the other, with all that the formula asks about them."""

    users: Ints  # numbered from 0
    is_hit: Flags
    items: ItemStats
    weights: Floats
    support: Floats
    history: Floats
    habits: Habits | None  # whose `items` are places in this table

    def without_repeats(self) -> _Candidates:
        """The candidates that are new to their user."""
        if self.habits is None:
            return self
        new = np.setdiff1d(np.arange(len(self.users)), self.habits.items, assume_unique=True)
        sums = self.weights[new], self.support[new]
        return _Candidates(
            self.users[new], self.is_hit[new], self.items.take(new), *sums, self.history[new], None
        )

    def terms(self, mix: Mix) -> Floats:
        """Terms × candidates."""
        return np.array(Formula(mix, self.items).terms(self.weights, self.support, self.history, self.habits))

    def quality(self, mix: Mix) -> Floats:
        """How near the top a mix puts each hit. It is like a DCG, but moves more smoothly for having no last rank."""
        order = np.lexsort((-self.terms(mix).sum(axis=0), self.users))
        ranks = np.argsort(order) - np.searchsorted(self.users, self.users)
        n_hits = np.bincount(self.users, self.is_hit)[self.users]
        return 1 / (ranks[self.is_hit] + 4) / np.sqrt(n_hits[self.is_hit])


class _Validation:
    """The model as it would be served on a fold's training data, for some of the fold's users."""

    def __init__(self, fold: Fold, mix: Mix, min_count: int, config: Config) -> None:
        train = fold.train
        self._min_count = min_count
        self._config = config
        self._regression = Regression(train, min_count, config)
        self._items = ItemStats.of(train, demand_of(train, config) if mix.uses_demand else None)
        self._is_listable = ~(train.fees | train.stopped)
        users = _judged(fold)
        # Long histories cost more and tell more, so fewer of them are needed.
        affordable = max(1, int(config.validation_ratings / np.diff(train.matrix.indptr)[users].mean()))
        users = sample_users(users, min(config.validation_users, affordable))
        self._profiles = [train.profile_at(user) for user in users.tolist()]
        self._liked = [fold.liked_by(user) for user in users.tolist()]
        search = NeighborSearch(train, "shared")
        self._neighbors = [search.nearest(profile, N_NEIGHBORS).users for profile in self._profiles]

    def candidates(self, settings: Sequence[tuple[float, Mix]], repeats: bool = False) -> list[_Candidates]:
        """A table for each of some penalties and mixes. All hold the same items, so that they can be compared."""
        config = self._config
        rules = self._regression.rules([(penalty, mix.sequence) for penalty, mix in settings])
        formula = Formula(settings[0][1], self._items)
        columns, all_habits, n_rows = [], [], 0
        for number, (profile, neighbors) in enumerate(zip(self._profiles, self._neighbors, strict=True)):
            firing = Firing.of(profile, neighbors, self._min_count)
            sums = [
                Sums.of(firing, own, mix.recency, config)
                for own, (_, mix) in zip(rules, settings, strict=True)
            ]
            # A higher recency leaves less of a history, which must not tilt the other terms.
            history = sums[0].strengths.sum()
            scales = np.array([[history / each.strengths.sum()] for each in sums])
            weights = scales * [each.weights for each in sums]
            support = scales * [each.support for each in sums]

            habits = Habits.of(profile) if repeats else None
            scores = formula.terms(weights.mean(axis=0), support.mean(axis=0), history, habits).total()
            scores *= self._is_listable
            had: Ints = np.empty(0, np.int64)
            if habits is not None:
                best = _best(scores[habits.items], config.candidates // 2)
                had = habits.items[best]
                all_habits.append((n_rows + np.arange(len(had)), *(column[best] for column in habits[1:])))
            scores[profile.items] = 0
            items = np.concatenate([had, _best(scores, config.candidates)])
            is_hit = np.isin(items, self._liked[number], kind="table")
            each_item = np.full(len(items), number), np.full(len(items), history)
            columns.append((items, is_hit, weights[:, items], support[:, items], *each_item))
            n_rows += len(items)
        items, is_hit, weights, support, users, history = map(np.hstack, zip(*columns, strict=True))
        habits = Habits(*map(np.hstack, zip(*all_habits, strict=True))) if repeats else None
        stats = self._items.take(items)
        return [
            _Candidates(users, is_hit, stats, *sums, history, habits)
            for sums in zip(weights, support, strict=True)
        ]


def _best(scores: Floats, n: int) -> Ints:
    """The places of the n highest scores above 0, in no order."""
    places = np.flatnonzero(scores > 0)
    return places[np.argpartition(-scores[places], n)[:n]] if len(places) > n else places


def _moved(mix: Mix, names: Iterable[str], steps: Iterable[float]) -> Mix:
    moved = {
        name: getattr(mix, name) * np.exp(step) if name in _MULTIPLIERS else getattr(mix, name) + step
        for name, step in zip(names, steps, strict=True)
    }
    return replace(mix, **moved)


class _Likelihood:
    """How likely the picks from a table of candidates are to be hits, as some numbers of a mix move."""

    def __init__(self, table: _Candidates, mix: Mix, names: Sequence[str]) -> None:
        # Only a user with a hit among their candidates can tell one mix from another.
        n_hits = np.bincount(table.users, table.is_hit)
        rows = np.flatnonzero(n_hits[table.users])
        self._starts = np.flatnonzero(np.diff(table.users[rows], prepend=-1))
        self._sizes = np.diff(self._starts, append=len(rows))
        self._importance = np.sqrt(n_hits[n_hits > 0])
        self._is_hit = table.is_hit[rows]
        terms = table.terms(mix)[:, rows]
        typical = np.sqrt(self._per_user(terms.sum(axis=0) ** 2) / self._sizes)
        self._terms = terms / self._per_row(typical + 1e-30)

        # Each term's logarithm is linear in each number, so one step of the formula itself gives every slope.
        moved = np.array([table.terms(_moved(mix, [name], [1]))[:, rows] for name in names])
        ratios = np.divide(moved, terms, out=np.ones_like(moved), where=terms != 0)
        self._slopes = np.log(ratios).reshape(len(names), -1)

    def _per_user(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._starts)

    def _per_row(self, values: Floats) -> Floats:
        return np.repeat(values, self._sizes)

    def loss(self, steps: Floats, sharpness: float) -> tuple[float, Floats]:
        """The negative log likelihood, and its slopes along the steps and the sharpness."""
        terms = self._terms * np.exp(steps @ self._slopes).reshape(self._terms.shape)
        scores = terms.sum(axis=0)
        floored = np.maximum(scores, 0) + _FLOOR
        logs = np.log(floored)
        roots = np.exp(sharpness / 2 * logs)  # of each candidate's odds of being picked
        of_all, of_hits = self._per_user(roots**2), self._per_user(roots * self._is_hit)

        by_log_odds = roots * (
            self._per_row(self._importance / of_all) * roots
            - self._per_row(self._importance / of_hits) * self._is_hit
        )
        by_score = by_log_odds * sharpness / floored * (scores > 0)
        slopes = np.append(self._slopes @ (terms * by_score).ravel(), by_log_odds @ logs)
        return float(self._importance @ np.log(of_all / of_hits**2)), slopes


def _fit(tables: list[_Candidates], start: Mix, names: Sequence[str], config: Config) -> Mix:
    """The mix with the likeliest values for these names."""
    if not names:
        return start
    likelihoods = [_Likelihood(table, start, names) for table in tables if table.is_hit.any()]
    pulls = config.pull * np.array([*(1 if name in _FREE else 4 for name in names), 1])
    n_users = 1 + sum(len(np.unique(table.users[table.is_hit])) for table in tables)

    def loss(point: Floats) -> tuple[float, Floats]:
        """`point` holds a step for each name, and then how far the sharpness is from the usual."""
        total, slopes = pulls @ point**2, 2 * pulls * point
        for likelihood in likelihoods:
            own, own_slopes = likelihood.loss(point[:-1], _USUAL_SHARPNESS + point[-1])
            total += own
            slopes += own_slopes
        return total / n_users, slopes / n_users  # so that the search's first step is of a sensible size

    # The bounds keep the five numbers of a `TimeMix` within its range.
    bounds = [
        (-4, 4) if name in _MULTIPLIERS else (-start.trend if name == "trend" else -2, 2) for name in names
    ]
    options = {"maxiter": 40, "ftol": 1e-7}
    best = optimize.minimize(loss, np.zeros(len(pulls)), jac=True, bounds=[*bounds, (-1, 3)], options=options)
    mix = _moved(start, names, best.x[:-1])
    return replace(mix, **{name: _rounded(getattr(mix, name)) for name in names})
