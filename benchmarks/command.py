"""Wall time and peak memory of the command: python -m benchmarks.command [FILE ...]

Each run is a new process, from launch to exit, with Python's bytecode and the kernels already compiled.
A time is the best of up to three runs. It needs Linux or macOS.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

QUICK = "--toy-only"  # the arguments of a run of a few seconds

_RUNS, _PATIENCE_SECONDS = 3, 1.4  # no command is repeated once it has used this much time
_LARGE = 2_000_000  # ratings, above which work for every user or item takes a minute or more
_DESCRIBE = """
import sys, rulerec
from rulerec.data.taste import Tastes
ratings = rulerec.load(sys.argv[1]).ratings
print(ratings.n_ratings, ratings.has_orders, ratings.user_ids[Tastes.of(ratings).starters[0]])
"""


def measure(arguments: list[str], folder: Path) -> tuple[float, float]:
    """Seconds and megabytes. This process stays small, since a child's peak starts at its parent's."""
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        command = [sys.executable, "-m", "rulerec", *arguments]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            errors.seek(0)
            sys.exit(f"rulerec {' '.join(arguments)} failed:\n{errors.read().decode()}")
    return seconds, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def best(arguments: list[str], folder: Path) -> str:
    runs: list[tuple[float, float]] = []
    while len(runs) < _RUNS and sum(seconds for seconds, _ in runs) < _PATIENCE_SECONDS:
        runs.append(measure(arguments, folder))
    return "{:.1f} s, {:,.0f} MB".format(*min(runs))


def commands(data: list[str], folder: Path, *, slow: bool = False) -> Iterator[tuple[str, list[str]]]:
    """Each command's name and arguments. Run each before asking for the next: later ones read its file."""
    yield "`fit`", ["fit", *data, "-o", "model.rulerec"]
    describe = [sys.executable, "-c", _DESCRIBE, "model.rulerec"]
    n_ratings, has_orders, user_id = (
        subprocess.check_output(describe, cwd=folder, text=True).strip().split(" ", 2)
    )
    user = ["--user", user_id]
    yield "`recommend --user`", ["recommend", *data, *user]
    yield "The same from the saved model", ["recommend", "model.rulerec", *user]
    yield "The same with `-m nrr`", ["recommend", *data, *user, "-m", "nrr"]
    yield "`report`", ["report", *data, *user, "-o", "report.html"]
    yield "`rules`", ["rules", *data]
    if slow or int(n_ratings) <= _LARGE:
        yield "`related`, for every item", ["related", *data, "-o", "related.csv"]
        yield "`recommend --all`, with reasons", ["recommend", *data, "--all", "-o", "all.csv"]
    if has_orders == "True":
        yield "`bundles`", ["bundles", *data]
        yield "`backtest`", ["backtest", *data]
        yield "`summary`", ["summary", *data, "-o", "summary.html"]


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the command on the toy, the movie sample and files.")
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--toy-only", action="store_true", help="leave out the movie sample")
    parser.add_argument("--slow", action="store_true", help="on large data too, serve every user and item")
    options = parser.parse_args()
    sources = {"Toy": ["--sample", "toy"]}
    if not options.toy_only:
        sources["Movie sample"] = ["--sample", "movies"]
    sources |= {f"{path.parent.name}/{path.name}": [str(path.absolute())] for path in options.files}
    cells: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # pip compiles bytecode as it installs. Other installers may not, which would double these times.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ |= {"PYTHONPYCACHEPREFIX": name, "PYTHONPATH": str(Path(__file__).absolute().parents[1])}
        for _, arguments in commands(["--sample", "toy"], folder):
            measure(arguments, folder)
        print(f"`rulerec --help`: {best(['--help'], folder)}")
        for source, data in sources.items():
            for command, arguments in commands(data, folder, slow=options.slow):
                cells.setdefault(command, {})[source] = cell = best(arguments, folder)
                print(f"{source}, {command}: {cell}", file=sys.stderr)
    print(f"| Command | {' | '.join(sources)} |\n|{'---|' * (len(sources) + 1)}")
    for command, row in cells.items():
        print(f"| {command} | {' | '.join(row.get(source, '') for source in sources)} |")


if __name__ == "__main__":
    main()
