"""Compute the results that the Evaluation page opens on.

python scripts/make_results.py                                  everything
python scripts/make_results.py --samples shop --methods nrr     a part; the rest is kept
"""

import argparse
import json
import platform
import sys
from pathlib import Path

import pandas as pd

sys.path.insert(0, str(Path(__file__).parent.parent))  # so that it runs in a clone, without installing

from rulerec.core.errors import DataError
from rulerec.data.samples import SAMPLES
from rulerec.evaluation import stored
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.evaluation.run import Runner, Trial
from rulerec.evaluation.splits import Split
from rulerec.evaluation.summary import SHARES
from rulerec.evaluation.sweeps import has_setting, sweep_trials
from rulerec.ui import datasets, settings
from rulerec.ui.experiment import FOLDS, MOST_USERS, REFERENCES, TITLES, VALUES, entrant


def measure(dataset: datasets.Dataset, method: str) -> pd.DataFrame:
    """The method at its default settings, split both ways, and along each sweep."""
    model = (
        REFERENCES[method][1] if method in REFERENCES else entrant(settings.default_model(dataset, method))
    )
    plans = [("random", [Trial({}, model, 1.0)])]
    for over, values in VALUES.items():
        if has_setting(model, over):
            trials = sweep_trials({method: model}, over, values, 1.0)
            plans.append(("random", [t for t in trials if (repr(t.model), t.density) != (repr(model), 1.0)]))
    if dataset.ratings.timestamps is not None:
        plans.append(("time", [Trial({}, model, 1.0)]))

    runner, tables = Runner(list(PROTOCOLS), max_users=MOST_USERS, n_jobs=1), []
    for split, trials in plans:
        named = [
            Trial(
                {"method": method, "settings": repr(variant), "density": density, "split": split},
                variant,
                density,
            )
            for _, variant, density in trials
        ]
        try:
            tables.append(runner.run(Split(dataset.ratings, split, folds=FOLDS), named))
        except DataError as error:  # the toy is too small to thin out
            print(f"{dataset.key}, {method}: one sweep is left out. {error}")
    return pd.concat(tables)[[*stored.KEYS, "fold", *SHARES, *stored.COSTS]]


def processor() -> str:
    about = Path("/proc/cpuinfo")
    lines = about.read_text().splitlines() if about.exists() else []
    names = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    return next(names, platform.processor() or platform.machine())


def main() -> None:
    parser = argparse.ArgumentParser(description="Compute the results that the Evaluation page opens on.")
    parser.add_argument("--samples", nargs="+", choices=SAMPLES, default=list(SAMPLES))
    parser.add_argument("--methods", nargs="+", choices=TITLES, default=list(TITLES))
    args = parser.parse_args()
    stored.FOLDER.mkdir(exist_ok=True)
    about = {"command": "python scripts/make_results.py", "processor": processor()}
    (stored.FOLDER / "about.json").write_text(json.dumps(about, indent=2) + "\n", encoding="utf-8")
    for sample in args.samples:
        dataset, path = datasets.sample(sample), stored.path_of(sample)
        for method in args.methods:
            tables = [measure(dataset, method)]
            if path.exists():
                tables.append(pd.read_csv(path).query("method != @method"))
            table = pd.concat(tables).sort_values([*stored.KEYS, "fold"])
            table.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")
            print(f"{sample}, {method}: done", flush=True)


if __name__ == "__main__":
    main()
