"""An evaluation as the app offers it: which methods, under which protocol, and what is varied."""

from dataclasses import dataclass
from functools import partial

import pandas as pd

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.parallel import Progress
from rulerec.evaluation import stored
from rulerec.evaluation.run import Measured, Runner, Trial, table_of
from rulerec.evaluation.splits import Split
from rulerec.evaluation.sweeps import SWEEPS, sweep_trials
from rulerec.models import registry
from rulerec.ui.app import jobs
from rulerec.ui.app.datasets import Dataset
from rulerec.ui.common import code

VALUES = SWEEPS | {"density": (0.1, 0.3, 0.5, 0.7, 0.9)}
FOLDS = 4
MOST_USERS = 2000  # judged in each fold, so that a large upload takes minutes and not hours


def methods_for(split: str) -> dict[str, registry.Method]:
    """The methods that hidden likes can judge. Those are never repeats, and a random split has no trend."""
    pointless = (rr.BuyAgain, rr.Trending) if split == "random" else (rr.BuyAgain,)
    return {key: method for key, method in registry.METHODS.items() if method.model not in pointless}


def colors() -> dict[str, str]:
    """Each method's color, by its title."""
    return {method.title: method.color for method in registry.METHODS.values()}


@dataclass(frozen=True, eq=False)
class Experiment:
    """A call of `rr.evaluate` or, with a setting to vary in `over`, of `rr.sweep`."""

    dataset: Dataset
    models: dict[str, rr.Recommender]  # by title
    protocol: str = "ranking"
    split: str = "random"
    over: str | None = None
    density: float = 1.0

    @property
    def trials(self) -> list[Trial]:
        """All that it measures."""
        if self.over:
            return sweep_trials(self.models, self.over, VALUES[self.over], self.density)
        return [Trial({"model": title}, model, self.density) for title, model in self.models.items()]

    @property
    def conditions(self) -> tuple:
        """All but the methods, so that a run goes on while they are added and removed."""
        return self.dataset, self.protocol, self.split, self.over, self.density

    @property
    def user_folds(self) -> int:
        """The folds of the view of one user. A single fold by time holds out everyone's latest ratings."""
        return 1 if self.split == "time" else FOLDS

    def stored(self) -> Measured:
        """The figures that were computed ahead, for those trials that have any."""
        return stored.evaluations(self.dataset.sample, self.trials, self.protocol, self.split)

    def missing(self, measured: Measured) -> list[Trial]:
        """The trials that have no figures yet."""
        return [trial for trial in self.trials if (trial.identity, self.split, self.protocol) not in measured]

    def results(self, measured: Measured) -> pd.DataFrame | None:
        """The table for the methods that are measured in full, if any is."""
        lacking = {trial.labels["model"] for trial in self.missing(measured)}
        trials = [trial for trial in self.trials if trial.labels["model"] not in lacking]
        return table_of(trials, measured, self.protocol, self._split) if trials else None

    def run(self, trials: list[Trial], progress: Progress) -> Measured:
        """Measure some of the trials, inside a job."""
        # One thread, so that other visitors' clicks keep a core.
        runner = Runner([self.protocol], max_users=MOST_USERS, n_jobs=1)
        return jobs.compute(partial(runner.run, self._split, trials), self.dataset.ratings, progress)

    def code(self) -> list[str]:
        """The lines that repeat it, given `ratings`."""
        call = "evaluate(models, ratings"
        if self.over:
            call = f"sweep(models, ratings, {self.over!r}, {list(VALUES[self.over])}"
        return [
            *code.unfitted_models(self.models),
            f"result = rr.{call}, {self._options}, folds={FOLDS}, max_users={MOST_USERS})",
            "print(rr.summarize(result), rr.verdict(result))",
        ]

    def user_code(self, user_id: Id) -> list[str]:
        """The lines that give one user's hits and misses under its only model, given `ratings`."""
        (model,) = self.models.values()
        arguments = f"model, ratings, {user_id!r}, {self._options}, folds={self.user_folds}"
        return [f"model = {code.model_code(model)}", f"result = rr.hits_and_misses({arguments})"]

    @property
    def _split(self) -> Split:
        return Split(self.dataset.ratings, self.split, self.density, FOLDS)

    @property
    def _options(self) -> str:
        return f"protocol={self.protocol!r}, split={self.split!r}, density={self.density}"
