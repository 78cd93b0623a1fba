"""An evaluation as the app offers it: which methods, under which protocol, and what is varied."""

from dataclasses import dataclass, replace
from functools import partial

import pandas as pd

import rulerec as rr
from rulerec.core.arrays import Id
from rulerec.core.parallel import Progress
from rulerec.evaluation import stored
from rulerec.evaluation.run import Runner, Trial
from rulerec.evaluation.splits import Split
from rulerec.evaluation.sweeps import SWEEPS, sweep_trials
from rulerec.ui import code, jobs
from rulerec.ui.datasets import Dataset
from rulerec.ui.methods import METHODS
from rulerec.viz.theme import BLUE, GRAY, GREEN, ORANGE, PURPLE, RED, SERIES

REFERENCES: dict[str, tuple[str, rr.Recommender]] = {
    "ease": ("Black box (EASE)", rr.EASE()),
    "random": ("Random", rr.Random()),
}
TITLES = {key: method.title for key, method in METHODS.items()} | {
    key: title for key, (title, _) in REFERENCES.items()
}
COLORS = dict(zip(TITLES.values(), [BLUE, ORANGE, GREEN, PURPLE, SERIES[-1], RED, GRAY], strict=True))
VALUES = SWEEPS | {"density": (0.1, 0.3, 0.5, 0.7, 0.9)}
FOLDS = 4
MOST_USERS = 2000  # judged in each fold, so that a large upload takes minutes and not hours


def entrant(model: rr.Recommender) -> rr.Recommender:
    """A penalty that was chosen on all the data has seen the test ratings, so each fold chooses its own."""
    return replace(model, penalty=None) if isinstance(model, rr.WeightedNRR) else model


@dataclass(frozen=True, eq=False)
class Experiment:
    dataset: Dataset
    models: dict[str, rr.Recommender]  # by title
    protocol: str
    split: str
    over: str | None
    density: float

    @property
    def trials(self) -> list[Trial]:
        if self.over:
            return sweep_trials(self.models, self.over, VALUES[self.over], self.density)
        return [Trial({"model": title}, model, self.density) for title, model in self.models.items()]

    @property
    def signature(self) -> tuple:
        models = [(repr(model), model.business_rules) for model in self.models.values()]
        return self.dataset, models, self.protocol, self.split, self.over, self.density

    @property
    def n_fits(self) -> int:
        return FOLDS * len({(trial.model, trial.density) for trial in self.trials})

    @property
    def user_folds(self) -> int:
        """The folds of the view of one user. A single fold by time holds out everyone's latest ratings."""
        return 1 if self.split == "time" else FOLDS

    def stored(self) -> pd.DataFrame | None:
        return stored.find(self.dataset.key, self.trials, self.protocol, self.split)

    def run(self, progress: Progress) -> pd.DataFrame:
        # One thread, so that other visitors' clicks keep a core.
        runner = Runner([self.protocol], max_users=MOST_USERS, n_jobs=1)
        split = Split(self.dataset.ratings, self.split, folds=FOLDS)
        work = partial(runner.watched, split, self.trials)
        return jobs.compute(work, split.ratings, progress).drop(columns="protocol")

    def code(self) -> list[str]:
        models = [f"    {title!r}: {model_code(model)}," for title, model in self.models.items()]
        call = "evaluate(models, ratings"
        if self.over:
            call = f"sweep(models, ratings, {self.over!r}, {list(VALUES[self.over])}"
        return [
            *self._setup,
            "models = {",
            *models,
            "}",
            f"result = rr.{call}, {self._options}, folds={FOLDS}, max_users={MOST_USERS})",
            "print(rr.summarize(result), rr.verdict(result))",
        ]

    def user_code(self, user_id: Id) -> list[str]:
        (model,) = self.models.values()
        arguments = f"model, ratings, {user_id!r}, {self._options}, folds={self.user_folds}"
        return [*self._setup, f"model = {model_code(model)}", f"result = rr.hits_and_misses({arguments})"]

    @property
    def _setup(self) -> list[str]:
        return ["import rulerec as rr", "", f"ratings = {self.dataset.code}"]

    @property
    def _options(self) -> str:
        return f"protocol={self.protocol!r}, split={self.split!r}, density={self.density}"


def model_code(model: rr.Recommender) -> str:
    rules = model.business_rules
    steering = f".with_rules(rr.BusinessRules.from_yaml({rules.to_yaml()!r}))" if rules else ""
    return code.expression(model.with_rules(None)) + steering
