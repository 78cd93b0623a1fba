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
    paths = [str(Path(__file__).parents[2])]  # so that it imports this very copy of rulerec
    if os.environ.get("PYTHONPATH"):
        paths.append(os.environ["PYTHONPATH"])
    env = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", __name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        assert process.stdin and process.stdout
        try:
            process.stdin.write(pickle.dumps(work))  # at once, before another thread changes it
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
    """The new process: read the work, and send back its progress and then its result or error."""
    if hasattr(os, "nice"):
        os.nice(19)
    pipe = sys.stdout.buffer
    sys.stdout = sys.stderr  # a stray print must not get into the pipe

    def send(kind: str, content: object) -> None:
        pickle.dump((kind, content), pipe)
        pipe.flush()

    try:
        work = pickle.load(sys.stdin.buffer)
        result = work(progress=lambda done, total: send("progress", (done, total)))
        send("result", result)
    except RulerecError as error:
        send("error", error.message.parts)
    except BrokenPipeError:  # the server has stopped
        os._exit(1)


if __name__ == "__main__":
    _serve()
