"""Fits copies of the models on each fold and measures their lists."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from math import nan
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import BudgetError, DataError, SettingError
from rulerec.core.parallel import Progress, as_progress, run_jobs
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import PROTOCOLS, Answer, ask
from rulerec.evaluation.splits import Fold, Split, seed_of
from rulerec.models.base import Recommender
from rulerec.models.rule_models import GlobalRules, RuleRecommender

Models: TypeAlias = Mapping[str, Recommender]
Seed: TypeAlias = int | np.random.Generator | None

_USERS_PER_JOB = 125
_RULE_SETS_SIZED = 100
_CONDITIONS = ("protocol", "split", "density", "seed", "n")


class Trial(NamedTuple):
    """A model to measure at a density, and the columns that name its rows."""

    labels: dict[str, Any]
    model: Recommender
    density: float


class Steps:
    """Counts the steps of a long run, and reports them to the caller's `progress`."""

    def __init__(self, progress: Progress | None, total: int) -> None:
        self._progress = as_progress(progress)
        self._total = total
        self._done = 0
        self.check_in()

    def advance(self, *_: int) -> None:
        """Report one more step. It takes and ignores (done, total), so it can be an inner call's `progress`."""
        self._done += 1
        self.check_in()

    def check_in(self, *_: int) -> None:
        """Report the same step again, which gives the caller a chance to cancel."""
        self._progress(self._done, self._total)


def evaluate(
    models: Models,
    ratings: Ratings,
    *,
    protocol: str = "ranking",
    split: str = "random",
    density: float = 1.0,
    folds: int = 4,
    n: int = 10,
    max_users: int | None = None,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """A row per model and fold, with metrics from 0 to 1, model size and time. The models stay as they are.

    Args:
        protocol: "ranking" asks for the top `n` of all unrated items: ndcg, precision, recall, coverage,
            long_tail, served. "paper" orders each user's held-out items: precision, recall, f1, served.
        split: "random" holds out each rating in one fold, "time" each user's latest quarter.
        density: The share of the ratings to keep.
        max_users: Judge on a random sample of so many users in each fold. Training still uses everyone.
        scheduler: The address of a Dask cluster to run on.
        progress: Called with (done, total). It cancels the run by raising.
    """
    check_models(models)
    trials = [Trial({"model": name}, model, density) for name, model in models.items()]
    runner = Runner([protocol], n, max_users, n_jobs, scheduler, progress)
    return runner.results(Split(ratings, split, density, folds, seed_of(rng)), trials)


def for_file(results: pd.DataFrame, data_name: str) -> pd.DataFrame:
    """The results of an evaluation or a backtest, with columns that say what was measured, and on what."""
    about = {"data": data_name}
    about |= {
        name: results.attrs[name] for name in _CONDITIONS if name in results.attrs and name not in results
    }
    if "revenue" in results and results.attrs.get("currency"):
        about["currency"] = results.attrs["currency"]
    return results.assign(**about)[[*about, *results]]


def with_conditions(results: pd.DataFrame, protocol: str, split: Split, n: int) -> pd.DataFrame:
    """The results, marked with how they were measured. As `attrs`, that leaves the table all numbers."""
    results.attrs.update(protocol=protocol, split=split.split, density=split.density, seed=split.seed, n=n)
    return results


def check_models(models: object) -> None:
    if (
        not isinstance(models, Mapping)
        or not models
        or not all(isinstance(model, Recommender) for model in models.values())
    ):
        raise SettingError('Pass models by name, such as {"nrr": rr.NRR(), "popular": rr.Popular()}.')


@dataclass
class Runner:
    protocols: Sequence[str]
    n: int = 10
    max_users: int | None = None
    n_jobs: int = -1
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        for protocol in self.protocols:
            check_choice("protocol", protocol, PROTOCOLS)
        check_count("n", self.n)
        if self.max_users is not None:
            check_count("max_users", self.max_users)

    def run(self, split: Split, trials: Sequence[Trial]) -> pd.DataFrame:
        """One fold is in memory at a time, and its models share its neighbor searches.

        Trials of one model at one density are measured once. Rows come in the order of the trials.
        """
        splits = {trial.density: replace(split, density=trial.density) for trial in trials}
        distinct = dict.fromkeys((trial.density, trial.model) for trial in trials)
        n_users = min(split.ratings.n_users, self.max_users or split.ratings.n_users)
        self._chunks = -(-n_users // _USERS_PER_JOB)
        self._done, self._total = 0, (1 + self._chunks) * split.folds * len(distinct)
        self._advance(0)
        rows: dict[tuple[float, Recommender], list[dict[str, Any]]] = {key: [] for key in distinct}
        for density, thinned in splits.items():
            for number in range(split.folds):
                fold = thinned.fold(number)
                users = self._judged(fold, thinned, number)
                for model in (model for own_density, model in distinct if own_density == density):
                    rows[density, model] += [
                        {"fold": number, **row} for row in self._measure(model, fold, users)
                    ]
        return pd.DataFrame(
            [labels | row for labels, model, density in trials for row in rows[density, model]]
        )

    def results(self, split: Split, trials: Sequence[Trial]) -> pd.DataFrame:
        """`run` under a single protocol, as the public functions return it."""
        (protocol,) = self.protocols
        return with_conditions(self.run(split, trials).drop(columns="protocol"), protocol, split, self.n)

    def watched(self, split: Split, trials: Sequence[Trial], progress: Progress) -> pd.DataFrame:
        """`run`, for a caller that brings its `progress` later, as another process does."""
        return replace(self, progress=progress).run(split, trials)

    def _judged(self, fold: Fold, split: Split, number: int) -> Ints:
        if not len(fold.users):
            raise DataError(_nobody_to_judge(split))
        return np.random.default_rng([split.seed, number, 2]).permutation(fold.users)[: self.max_users]

    def _measure(self, model: Recommender, fold: Fold, users: Ints) -> Iterator[dict[str, Any]]:
        started = time.perf_counter()
        fitted = replace(model).fit(fold.train, progress=lambda *_: self._advance(0))
        fit_seconds = time.perf_counter() - started
        self._advance(1)
        answers, seconds = [], 0.0
        for chunk, spent in run_jobs(
            _answer_chunk,
            (self.protocols, fitted, fold, self.n),
            np.array_split(users, self._chunks),
            n_jobs=self.n_jobs,
            scheduler=self.scheduler,
            progress=lambda *_: self._advance(1),
        ):
            answers += chunk
            seconds += spent
        costs = {
            "itemsets": _itemsets_per_rule_set(fitted, users[:_RULE_SETS_SIZED]),
            "fit_seconds": fit_seconds,
            "ms_per_user": 1000 * seconds / len(users),
        }
        for protocol, lists in zip(self.protocols, zip(*answers, strict=True), strict=True):
            metrics = PROTOCOLS[protocol].measure(lists, fold.train, self.n)
            yield {"protocol": protocol, **metrics, "users": len(users), **costs}

    def _advance(self, steps: int) -> None:
        self._done += steps
        as_progress(self.progress)(self._done, self._total)


def _answer_chunk(
    shared: tuple[Sequence[str], Recommender, Fold, int], users: Ints
) -> tuple[list[list[Answer]], float]:
    protocols, model, fold, n = shared
    started = time.thread_time()
    answers = [ask(model, fold, user, protocols, n) for user in users.tolist()]
    return answers, time.thread_time() - started


def _itemsets_per_rule_set(model: Recommender, users: Iterable[int]) -> float:
    """NaN for a model that mines none, and where there are too many to list."""
    if not isinstance(model, RuleRecommender):
        return nan
    owners = [None] if isinstance(model, GlobalRules) else map(model.ratings.profile_at, users)
    try:
        return float(np.mean([len(model.itemsets(owner)) for owner in owners]))
    except BudgetError:
        return nan


def _nobody_to_judge(split: Split) -> str:
    if split.split == "time":
        return (
            "In one fold no user has a like that is later than their other ratings. "
            'Use split="random", fewer folds or more data.'
        )
    return "In one fold no user has a held-out like. Use a higher density, fewer folds or more data."
