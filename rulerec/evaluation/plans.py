"""The tests that the app and the command run: which methods take part, under what conditions, and which test suits."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from rulerec.core.errors import DataError
from rulerec.core.parallel import Progress
from rulerec.data.ratings import Ratings
from rulerec.data.times import Moment
from rulerec.evaluation import cut, stored
from rulerec.evaluation.backtest import backtest, rivals
from rulerec.evaluation.result import Evaluation, of_backtest, of_hidden_likes
from rulerec.evaluation.run import Measured, Models, Runner, Trial
from rulerec.evaluation.splits import Split
from rulerec.evaluation.sweeps import SWEEPS, sweep_trials
from rulerec.evaluation.verdicts import Verdict
from rulerec.models import registry
from rulerec.models.base import Recommender
from rulerec.models.capabilities import learns_at_fit
from rulerec.models.timely import BuyAgain, Trending

USUAL_DAYS = 30
VALUES = SWEEPS | {"density": (0.1, 0.3, 0.5, 0.7, 0.9)}
FOLDS = 4
# More users would narrow the intervals little, and a large upload would take hours.
MOST_USERS = 2000  # judged in each fold
MOST_BACKTESTED = 5000  # judged at each date

# By split. A hidden like is never a repeat, and a random split has no trend.
_POINTLESS = {"random": (BuyAgain, Trending), "time": (BuyAgain,)}
_NO_ROWS = pd.DataFrame({"repeats": []})
_MANY_SHORT_HISTORIES = 0.05  # as a share of the users


def with_rivals(*models: Recommender) -> dict[str, Recommender]:
    """By title: these, then the simple lists and the black box. All have a fallback, and the first one's rules."""
    named = {registry.title_of(model): model for model in models}
    named |= {title: rival for title, rival in rivals().items() if title not in named}
    rules = models[0].business_rules
    return {title: replace(model, business_rules=rules).with_fallback() for title, model in named.items()}


def methods_for(split: str) -> dict[str, registry.Method]:
    """The methods that hidden likes can judge."""
    return {key: method for key, method in registry.METHODS.items() if method.model not in _POINTLESS[split]}


def needs_fallback(ratings: Ratings, protocol: str) -> bool:
    """Whether hiding leaves so many with nothing to go on that the lists which they would get decide the ranking."""
    is_short = np.diff(ratings.matrix.indptr) <= 2
    return protocol == "ranking" and bool(is_short.mean() > _MANY_SHORT_HISTORIES)


@dataclass(frozen=True, eq=False)
class Backtest:
    """A call of `rr.backtest` on the lists as they are served, with popular items for whoever would get none."""

    ratings: Ratings
    models: Models  # as `with_rivals` gives them
    dates: Sequence[float]  # the one that gives the figures, then those that show whether the lead is steady
    days: int = USUAL_DAYS
    repeats: bool = False
    sample: str | None = None

    def stored(self) -> pd.DataFrame | None:
        """The rows, if they were computed ahead."""
        if not self.dates:
            return _NO_ROWS
        return stored.backtest(self.sample, self.models, self.ratings, self.dates, self.days)

    def run(self, progress: Progress | None, n_jobs: int = 1) -> pd.DataFrame:
        """The rows, or none if nobody came back. One fit serves both kinds of list, so they hold both."""
        modes = [False, True] if self.ratings.has_repeats else [False]
        # The earlier dates only show whether the lead over the simple lists is steady.
        slow = [title for title, rival in list(self.models.items())[1:] if learns_at_fit(rival)]
        options: dict[str, Any] = {"max_users": MOST_BACKTESTED, "first_date_only": slow, "n_jobs": n_jobs}
        try:
            return backtest(
                self.models, self.ratings, self.dates, self.days, modes, progress=progress, **options
            )
        except DataError:
            return _NO_ROWS

    def result(self, rows: pd.DataFrame, is_stored: bool = False) -> Evaluation | None:
        """For the kind of list that was asked for. None if the first date has no row of it for the subject."""
        table = rows[rows["repeats"] == self.repeats].reset_index(drop=True)
        if table.empty or table["at"][0] != rows["at"][0] or table["model"][0] != next(iter(self.models)):
            return None
        return replace(of_backtest(table, self.ratings, self.models), sample=self.sample, is_stored=is_stored)

    def stand_in(self, split: str = "time") -> HiddenLikes:
        """The test for where a backtest cannot tell. It needs nobody to come back."""
        words = self.ratings.words
        if self.ratings.time_span and not self.ratings.has_users:
            cause = "This data follows nobody from one day to the next"
        elif cut.without_history(self.ratings):
            cause = "This data has no dates"
        elif not self.dates:
            cause = f"The history is too short to judge on {self.days} days"
        else:
            cause = f"Too few {words.users} came back for something{'' if self.repeats else ' new'} in {self.days} days"
        models = {
            title: model for title, model in self.models.items() if not isinstance(model, _POINTLESS[split])
        }
        subject, why = next(iter(self.models)), f"{cause}, so there is no backtest."
        return HiddenLikes(self.ratings, models, subject, split=split, sample=self.sample, no_backtest=why)


@dataclass(frozen=True, eq=False)
class HiddenLikes:
    """A call of `rr.evaluate` or, with a setting to vary in `over`, of `rr.sweep`."""

    ratings: Ratings
    models: Models  # by title
    subject: str  # the title of the method in question
    protocol: str = "ranking"
    split: str = "random"
    over: str | None = None
    density: float = 1.0
    sample: str | None = None
    no_backtest: str = ""

    @property
    def trials(self) -> list[Trial]:
        """All that it measures."""
        if self.over:
            return sweep_trials(self.models, self.over, VALUES[self.over], self.density)
        return [Trial({"model": title}, model, self.density) for title, model in self.models.items()]

    def stored(self) -> Measured:
        """The figures that were computed ahead, for those trials that have any."""
        return stored.evaluations(self.sample, self.trials, self.protocol, self.split)

    def missing(self, measured: Measured) -> list[Trial]:
        """The trials that have no figures yet."""
        return [trial for trial in self.trials if trial.identity not in measured]

    def run(self, trials: list[Trial], progress: Progress | None, n_jobs: int = 1) -> Measured:
        """Measure some of the trials. By default on one thread, so that other visitors' clicks keep a core."""
        return replace(self._runner, n_jobs=n_jobs).run(trials, progress)

    def result(
        self, measured: Measured, metric: str | None = None, is_stored: bool = False
    ) -> Evaluation | None:
        """For the methods that are measured in full, if any is."""
        lacking = {trial.labels["model"] for trial in self.missing(measured)}
        trials = [trial for trial in self.trials if trial.labels["model"] not in lacking]
        if not trials:
            return None
        table = self._runner.table(trials, measured)
        result = of_hidden_likes(table, self.ratings, self.models, self.subject, metric)
        return replace(result, sample=self.sample, is_stored=is_stored, no_backtest=self.no_backtest)

    @property
    def _runner(self) -> Runner:
        split = Split(self.ratings, self.split, self.density, FOLDS)
        fallback = needs_fallback(self.ratings, self.protocol)
        return Runner(split, self.protocol, max_users=MOST_USERS, fallback=fallback)


def usual_evaluation(
    model: Recommender,
    days: int = USUAL_DAYS,
    at: Moment | None = None,
    sample: str | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """What the Evaluation page opens on for a fitted model: a backtest, or else the best test that the data allows."""
    ratings = model.ratings
    repeats = ratings.has_repeats and model._repeats
    dates = [] if cut.obstacle(ratings, days) else cut.usual_dates(ratings, days, at)
    plan = Backtest(ratings, with_rivals(model), dates, days, repeats, sample)

    rows = plan.stored()
    result = plan.result(plan.run(progress, n_jobs=-1) if rows is None else rows)
    if result and result.leads:
        return result
    for split in ["random"] if cut.without_history(ratings) else ["time", "random"]:
        stand_in = plan.stand_in(split)
        measured = stand_in.stored()
        with suppress(DataError):  # nobody has a like to hide in this way
            measured |= stand_in.run(stand_in.missing(measured), progress, n_jobs=-1)
            if found := stand_in.result(measured):
                return found
    nothing = Verdict("The data is too small to hide a part of it, so nothing was measured.")
    return Evaluation(
        pd.DataFrame(), ratings, plan.models, stand_in.subject, nothing, no_backtest=stand_in.no_backtest
    )
