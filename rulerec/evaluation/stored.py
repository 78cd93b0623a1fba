"""Results for the samples, computed ahead. A row is found by what was measured, so changed settings find none."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from rulerec.core.home import SAMPLES_FOLDER
from rulerec.evaluation.protocols import PROTOCOLS
from rulerec.evaluation.run import Trial

FOLDER = SAMPLES_FOLDER / "results"
KEYS = ["method", "settings", "density", "split", "protocol"]
COSTS = ["users", "itemsets", "fit_seconds", "ms_per_user"]


def path_of(sample: str) -> Path:
    return FOLDER / f"{sample}.csv"


@cache
def provenance() -> dict[str, Any]:
    """The command and the processor that made them."""
    return json.loads((FOLDER / "about.json").read_text(encoding="utf-8"))


def find(sample: str, trials: Sequence[Trial], protocol: str, split: str) -> pd.DataFrame | None:
    """What running the trials would give, or None unless all of them are stored."""
    groups, parts = _groups(sample), []
    for labels, model, density in trials:
        rows = groups.get((repr(model), density, split, protocol))
        if rows is None or model.business_rules:
            return None
        parts += [labels | row for row in rows]
    return pd.DataFrame(parts)


@cache
def _groups(sample: str) -> dict[Any, list[dict]]:
    if not path_of(sample).exists():
        return {}
    table = pd.read_csv(path_of(sample))
    return {
        key: rows[["fold", *PROTOCOLS[rows["protocol"].iloc[0]].metrics, *COSTS]].to_dict("records")
        for key, rows in table.groupby(KEYS[1:])
    }
