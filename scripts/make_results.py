"""Compute the results that the Evaluation page opens on.

python scripts/make_results.py                                  everything
python scripts/make_results.py --samples shop --methods nrr     a part; the rest is kept
"""

import argparse
import itertools
import sys
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parent.parent))  # so that it runs in a clone, without installing

import rulerec as rr
from rulerec.data.samples import SAMPLES
from rulerec.evaluation import stored
from rulerec.evaluation.backtest import rivals
from rulerec.evaluation.cut import obstacle, usual_dates
from rulerec.evaluation.plans import MOST_BACKTESTED, VALUES, HiddenLikes, methods_for
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.evaluation.run import Measured
from rulerec.evaluation.splits import SPLITS
from rulerec.evaluation.summary import SHARES
from rulerec.evaluation.sweeps import has_setting
from rulerec.models.registry import METHODS, offered

WITHOUT_SWEEPS = ["supermarket"]  # they would take hours


def evaluations(sample: str, ratings: rr.Ratings, method: str, protocol: str, split: str) -> list[dict]:
    """Rows for the method at its default settings and, on a random split, along each sweep."""
    model = METHODS[method].default(ratings, sample)
    has_sweeps = split == "random" and sample not in WITHOUT_SWEEPS
    rows = []
    measured: Measured = {}
    for over in [None, *(name for name in VALUES if has_sweeps and has_setting(model, name))]:
        plan = HiddenLikes(ratings, {method: model}, method, protocol, split, over)
        trials = plan.missing(measured)
        try:
            measured |= plan.run(trials, None)
        except (rr.DataError, rr.BudgetError) as error:  # the toy is too small to thin out
            print(f"{sample}, {method}: one run is left out. {error}")
            continue
        for trial in trials:
            keys = method, stored.settings_text(trial.model), trial.density, split, protocol
            rows += [dict(zip(stored.KEYS, keys, strict=True)) | row for row in measured[trial.identity]]
    return rows


def backtests(sample: str, ratings: rr.Ratings, methods: list[str]) -> pd.DataFrame:
    """The methods and their rivals at the usual dates, each under the text of its settings."""
    models = [*(METHODS[method].default(ratings, sample) for method in methods), *rivals().values()]
    named = {stored.settings_text(model): model.with_fallback() for model in models}
    modes = [False, True] if ratings.has_repeats else [False]
    return rr.backtest(
        named, ratings, usual_dates(ratings), repeats=modes, max_users=MOST_BACKTESTED, n_jobs=1
    )


def write(table: pd.DataFrame, path: Path, replaced: str, order: list[str]) -> None:
    """Put the rows into a file, in place of those for the same methods, which the column `replaced` names."""
    if path.exists():
        earlier = pd.read_csv(path, parse_dates=["at"] if "at" in table else None)
        table = pd.concat([table, earlier[~_class_of(earlier[replaced]).isin(_class_of(table[replaced]))]])
    table.sort_values(order).to_csv(path, index=False, float_format="%.7g", lineterminator="\n")


def _class_of(names: pd.Series) -> pd.Series:
    """Without their settings, so that the rows of an earlier default are replaced too."""
    return names.str.partition("(")[0]


def main() -> None:
    """Compute and write what the arguments ask for."""
    parser = argparse.ArgumentParser(description="Compute the results that the Evaluation page opens on.")
    parser.add_argument("--samples", nargs="+", choices=SAMPLES, default=list(SAMPLES))
    parser.add_argument("--methods", nargs="+", choices=METHODS)
    args = parser.parse_args()
    stored.FOLDER.mkdir(exist_ok=True)
    for sample in args.samples:
        ratings = rr.load_sample(sample)
        if not args.methods:  # from scratch, so that rows of settings that are no longer the default go
            stored.path_of(sample).unlink(missing_ok=True)
            stored.path_of(sample, backtest=True).unlink(missing_ok=True)
        for method in args.methods or METHODS:
            rows = []
            for protocol, split in itertools.product(PROTOCOLS, SPLITS if ratings.time_span else ["random"]):
                if method in methods_for(split):
                    rows += evaluations(sample, ratings, method, protocol, split)
            if rows:
                table = pd.DataFrame(rows)[[*stored.KEYS, "fold", *SHARES, *stored.COSTS]]
                write(table, stored.path_of(sample), "method", [*stored.KEYS, "fold"])
            print(f"{sample}, {method}: done", flush=True)
        if not obstacle(ratings):
            table = backtests(sample, ratings, [key for key in args.methods or METHODS if key in offered()])
            write(table, stored.path_of(sample, backtest=True), "model", ["at", "repeats", "model"])
            print(f"{sample}, backtest: done", flush=True)


if __name__ == "__main__":
    main()
