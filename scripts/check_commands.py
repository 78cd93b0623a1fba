"""Runs the commands that the docs give, on tiny inputs: python -m scripts.check_commands

A benchmark runs with the arguments in its `QUICK`. A `rulerec` command runs as the docs write it, in an empty
folder with a small made-up orders.xlsx. Those that serve the app or need a network are left to the tests.
"""

import ast
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.synthetic import long_tailed
from rulerec.core.home import HOME
from rulerec.core.parallel import run_jobs

DOCS = [HOME / "README.md", *sorted((HOME / "docs").glob("*.md"))]
_DAY = 24 * 3600
_YEAR_2024 = 1_704_067_200


def write_inputs(folder: Path) -> dict[str, Path]:
    """A file of ratings and one of order lines, by the names that stand for them in `QUICK`."""
    random = np.random.default_rng(0)
    ratings = long_tailed(6000, 150, 300)
    ratings["timestamp"] = _YEAR_2024 + _DAY * 30 * random.integers(12, size=len(ratings))
    orders = ratings.drop(columns="rating").assign(quantity=1, price=2.5)
    orders["order_id"] = orders.groupby(["user_id", "timestamp"]).ngroup()
    paths = {"ratings": folder / "ratings.csv", "orders": folder / "orders.csv"}
    ratings.to_csv(paths["ratings"], index=False)
    orders.to_csv(paths["orders"], index=False)
    orders.to_excel(folder / "orders.xlsx", index=False)
    return paths | {"folder": folder}


def rulerec_commands(text: str) -> Iterator[list[str]]:
    for line in dict.fromkeys(re.findall(r"^(?:\$ )?rulerec (.*)", text, re.MULTILINE)):
        words = shlex.split(line, comments=True)
        if words and words[0] not in ("app", "fetch") and "--scheduler" not in words:
            yield ["-m", "rulerec", *words]


def benchmark_commands(text: str, inputs: dict[str, Path]) -> Iterator[list[str]]:
    for name in sorted(set(re.findall(r"python -m benchmarks\.(\w+)", text))):
        # Read and not imported, since a benchmark sets the number of threads on import.
        source = (HOME / "benchmarks" / f"{name}.py").read_text(encoding="utf-8")
        quick = re.search(r"^QUICK = (.+)", source, re.MULTILINE)
        if quick is None:
            sys.exit(f"benchmarks/{name}.py needs a QUICK: the arguments of a run of a few seconds.")
        arguments = [word.format(**inputs) for word in shlex.split(ast.literal_eval(quick[1]))]
        yield ["-m", f"benchmarks.{name}", *arguments]


def run(folder: Path, arguments: list[str]) -> str:
    """What went wrong, or nothing."""
    env = os.environ | {"PYTHONPATH": str(HOME)}
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=env, capture_output=True, text=True)
    print("FAILED" if done.returncode else "ok    ", "python", shlex.join(arguments), flush=True)
    return f"{shlex.join(arguments)}\n{done.stdout}{done.stderr}\n" if done.returncode else ""


def main() -> None:
    text = "\n".join(page.read_text(encoding="utf-8") for page in DOCS)
    code = "\n".join(re.findall(r"```(?:sh|console)\n(.*?)```", text, re.DOTALL))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        inputs = write_inputs(folder)
        # One after the other, since a command may read what an earlier one wrote.
        failures = "".join(run_jobs(run, folder, rulerec_commands(code), n_jobs=1))
        failures += "".join(run_jobs(run, folder, benchmark_commands(text, inputs)))
    sys.exit(failures or 0)


if __name__ == "__main__":
    main()
