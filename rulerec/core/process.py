"""Runs one piece of work in a process of low priority, so that it neither holds this one's GIL nor its cores.

Not multiprocessing: under Streamlit, that would run the page again as the new process's main module.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rulerec.core.errors import RulerecError
from rulerec.core.parallel import Progress


def run_apart(work: Callable[..., Any], progress: Progress) -> Any:
    """`work(progress=...)`, which must pickle. Its data goes through a pipe, and never to disk."""
    paths = os.pathsep.join([str(Path(__file__).parents[2]), *filter(None, [os.environ.get("PYTHONPATH")])])
    env = os.environ | {"PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        assert process.stdin and process.stdout
        try:
            pickle.dump(work, process.stdin)
            process.stdin.close()
            while True:
                kind, content = pickle.load(process.stdout)
                if kind == "result":
                    return content
                if kind == "error":
                    raise RulerecError(*content)
                progress(*content)
        except (EOFError, BrokenPipeError) as error:
            raise RulerecError(
                "The job ended early, perhaps for lack of memory. Try a smaller one."
            ) from error
        finally:
            process.kill()


def _serve() -> None:
    if hasattr(os, "nice"):
        os.nice(19)
    pipe, sys.stdout = sys.stdout.buffer, sys.stderr

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), pipe)
        pipe.flush()

    try:
        send("result", pickle.load(sys.stdin.buffer)(progress=lambda *steps: send("progress", steps)))
    except RulerecError as error:
        send("error", error.message.parts)
    except BrokenPipeError:  # the server has stopped
        os._exit(1)


if __name__ == "__main__":
    _serve()
