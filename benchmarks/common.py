"""What the library's benchmarks share. Import it first: it holds every library to one thread."""

import gc
import os
import time
from collections.abc import Callable, Mapping
from typing import Any

for _library in ("OPENBLAS", "OMP", "MKL", "RAYON", "LK"):
    os.environ[f"{_library}_NUM_THREADS"] = "1"
os.environ["LK_NUM_BACKEND_THREADS"] = "1"

# No contender is repeated once it has used this much time.
_PATIENCE_SECONDS = 1.0


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    """CPU seconds, which on one thread are the wait less what other programs take, and the result."""
    gc.collect()
    start = time.process_time()
    result = work()
    return time.process_time() - start, result


def race(
    contenders: Mapping[str, Callable[[], Any]], summary: Callable[[Any], Any], repeats: int = 5
) -> tuple[dict[str, float], dict[str, Any]]:
    """Each contender's best time, taken in turns so that all meet the same noise, and its result in short."""
    runs: dict[str, list[float]] = {name: [] for name in contenders}
    summaries = {}
    gc.collect()
    gc.freeze()  # or whoever builds Python objects would pay for collections that walk the input
    for _ in range(repeats):
        for name, work in contenders.items():
            if sum(runs[name]) < _PATIENCE_SECONDS:
                seconds, result = timed(work)
                runs[name].append(seconds)
                if name not in summaries:
                    summaries[name] = summary(result)
                del result
    return {name: min(seconds) for name, seconds in runs.items()}, summaries


def report(seconds: Mapping[str, float], ours: str) -> None:
    for name, spent in seconds.items():
        print(f"  {name:<28}{spent * 1000:>11,.1f} ms{spent / seconds[ours]:>9.1f} ×", flush=True)
