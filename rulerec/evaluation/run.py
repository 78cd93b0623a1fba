"""Fits copies of the models on each fold and measures their lists."""

import math
import time
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from rulerec.core.arrays import Ints
from rulerec.core.checks import check_choice, check_count
from rulerec.core.errors import BudgetError, DataError, SettingError
from rulerec.core.messages import Setting
from rulerec.core.parallel import Progress, as_progress, run_jobs
from rulerec.data.folds import Fold
from rulerec.data.ratings import Ratings
from rulerec.evaluation.protocols import PROTOCOLS, Answer, ask
from rulerec.evaluation.splits import Split, seed_of
from rulerec.models.base import Recommender
from rulerec.models.capabilities import has_rule_sets, has_shared_rules

Models: TypeAlias = Mapping[str, Recommender]
Seed: TypeAlias = int | np.random.Generator | None
Figures: TypeAlias = dict[str, float]
Measured: TypeAlias = dict[Hashable, list[Figures]]  # by a trial's identity, the figures of each fold

_USERS_PER_JOB = 125
_RULE_SETS_SIZED = 100


class Trial(NamedTuple):
    """A model to measure at a density, and the columns that name its rows."""

    labels: dict[str, Any]
    model: Recommender
    density: float

    @property
    def identity(self) -> Hashable:
        """Equal for trials that give the same result on the same split."""
        return self.model.settings, self.model.business_rules, self.density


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
    fallback: bool = False,
    rng: Seed = 0,
    n_jobs: int = -1,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Hide some ratings, fit each model on the rest, and measure how well it finds the hidden likes.

    Parameters
    ----------
    models : mapping of str to Recommender
        The models by name. Copies are fitted, so they stay as they are.
    ratings : Ratings
        The data.
    protocol : str
        "ranking" asks for the top `n` of all unrated items. "paper" only orders each user's held-out
        items.
    split : str
        "random" holds out each rating in one fold, and withholds the times from the models. "time"
        holds out each user's latest quarter.
    density : float
        The share of the ratings to keep.
    folds : int
        How many times to split, fit and measure.
    n : int
        The length of a list under the ranking protocol.
    max_users : int, optional
        Judge a random sample of so many users in each fold. The models still learn from everyone.
    fallback : bool
        Judge the lists as the app shows them: whoever would get none gets popular items, and does not count as 0.
    rng : int or numpy.random.Generator
        The seed of the split.
    n_jobs : int
        Threads; -1 is one for each core.
    scheduler : str, optional
        The address of a Dask cluster to run on.
    progress : callable, optional
        Called with (done, total). It cancels the run by raising.

    Returns
    -------
    DataFrame
        A row for each `model` and `fold`, with the protocol's metrics from 0 to 1 (`ndcg`, `precision`,
        `recall`, `coverage`, `long_tail` and `served`, or `precision`, `recall`, `f1` and `served`),
        and the costs.

    Examples
    --------
    >>> results = rr.evaluate({"popular": rr.Popular(), "knn": rr.UserKNN()}, rr.load_sample("shop"))
    >>> results.groupby("model")["ndcg"].mean().idxmax()
    'knn'
    """
    check_models(models)
    trials = [Trial({"model": name}, model, density) for name, model in models.items()]
    dealt = Split(ratings, split, density, folds, seed_of(rng))
    runner = Runner(dealt, protocol, n, max_users, fallback, n_jobs, scheduler)
    return runner.table(trials, runner.run(trials, progress))


def identities(models: Models) -> Hashable:
    """Equal for models that give the same results."""
    return tuple((model.settings, model.business_rules) for model in models.values())


def check_models(models: object) -> None:
    """Refuse anything but a mapping of names to models."""
    if (
        not isinstance(models, Mapping)
        or not models
        or not all(isinstance(model, Recommender) for model in models.values())
    ):
        raise SettingError('Pass models by name, such as {"nrr": rr.NRR(), "popular": rr.Popular()}.')


@dataclass(frozen=True)
class Runner:
    """How trials are measured. The fields are the options of `evaluate`."""

    split: Split
    protocol: str
    n: int = 10
    max_users: int | None = None
    fallback: bool = False
    n_jobs: int = -1
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_choice("protocol", self.protocol, PROTOCOLS)
        check_count("n", self.n)
        if self.max_users is not None:
            check_count("max_users", self.max_users)

    def table(self, trials: Sequence[Trial], measured: Measured) -> pd.DataFrame:
        """A row for each trial and fold. How they were measured goes in `attrs`, so the columns stay numbers."""
        table = pd.DataFrame([trial.labels | row for trial in trials for row in measured[trial.identity]])
        table.attrs.update(split=self.split.split, density=self.split.density, seed=self.split.seed)
        table.attrs.update(protocol=self.protocol, n=self.n, fallback=self.fallback)
        return table

    def run(self, trials: Sequence[Trial], progress: Progress | None) -> Measured:
        """Measure each distinct trial once. One fold is in memory at a time, and its models share searches."""
        distinct = {trial.identity: trial for trial in trials}.values()
        measured: Measured = {trial.identity: [] for trial in distinct}
        # The same for every fold, so that the number of steps is known at the start.
        n_chunks = math.ceil(min(self.split.ratings.n_users, self.max_users or math.inf) / _USERS_PER_JOB)
        steps = Steps(progress, (1 + n_chunks) * self.split.folds * len(distinct))
        for density in dict.fromkeys(trial.density for trial in distinct):
            thinned = replace(self.split, density=density)
            for number in range(thinned.folds):
                fold = thinned.fold(number)
                chunks = np.array_split(self._judged(fold, thinned, number), n_chunks)
                for trial in distinct:
                    if trial.density == density:
                        figures = self._measure(trial.model, fold, chunks, steps)
                        measured[trial.identity].append({"fold": number, **figures})
        return measured

    def _judged(self, fold: Fold, split: Split, number: int) -> Ints:
        if len(fold.users):
            return np.random.default_rng([split.seed, number, 2]).permutation(fold.users)[: self.max_users]
        if split.split == "time":
            cause = "In one fold no user has a like that is later than their other ratings. Set "
            raise DataError(cause, Setting("split", "random"), ", or use more data.")
        way_out = ("Raise ", Setting("density")) if split.density < 1 else ("Lower ", Setting("folds"))
        raise DataError("In one fold no user has a held-out like. ", *way_out, ", or use more data.")

    def _measure(self, model: Recommender, fold: Fold, chunks: list[Ints], steps: Steps) -> Figures:
        """One model's metrics and costs on one fold."""
        started = time.perf_counter()
        fitted = replace(model).fit(fold.train, progress=steps.check_in)
        fit_seconds = time.perf_counter() - started
        steps.advance()

        shared = self.protocol, fitted.with_fallback() if self.fallback else fitted, fold, self.n
        done = run_jobs(
            _answer_chunk,
            shared,
            chunks,
            n_jobs=self.n_jobs,
            scheduler=self.scheduler,
            progress=steps.advance,
        )
        answers, seconds = zip(*done, strict=True)
        users = np.concatenate(chunks)
        return PROTOCOLS[self.protocol].measure(list(chain(*answers)), fold.train, self.n) | {
            "users": len(users),
            "itemsets": _itemsets_per_rule_set(fitted, users[:_RULE_SETS_SIZED]),
            "fit_seconds": fit_seconds,
            "ms_per_user": 1000 * sum(seconds) / len(users),
        }


def _answer_chunk(shared: tuple[str, Recommender, Fold, int], users: Ints) -> tuple[list[Answer], float]:
    """Each user's answer, and the processor time that they took."""
    protocol, model, fold, n = shared
    started = time.thread_time()
    answers = [ask(model, fold, user, [protocol], n)[0] for user in users.tolist()]
    return answers, time.thread_time() - started


def _itemsets_per_rule_set(model: Recommender, users: Iterable[int]) -> float:
    """NaN for a model that mines none, and where there are too many to list."""
    if not has_rule_sets(model):
        return math.nan
    owners = [None] if has_shared_rules(model) else map(model.ratings.profile_at, users)
    try:
        return float(np.mean([len(model.itemsets(owner)) for owner in owners]))
    except BudgetError:
        return math.nan
