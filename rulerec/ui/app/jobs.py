"""Long work in the background, with a progress bar and a way to cancel.

if st.button("Run"):
    jobs.start("evaluation", signature, lambda progress: rr.evaluate(..., progress=progress))
result = jobs.result("evaluation", signature, "Evaluating")  # None until it is done
"""

import weakref
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any

import streamlit as st

from rulerec.core.parallel import Progress
from rulerec.core.process import run_apart
from rulerec.data.ratings import Ratings

# Further jobs queue, so that however many visitors start one, clicks still get their share of the machine.
_WORKERS = ThreadPoolExecutor(2, "rulerec-job")
_POLL_SECONDS = 0.4
_SMALL_DATA = 5000  # ratings; work on fewer is over before a process has started


class _Cancelled(Exception):
    pass


@dataclass(eq=False)
class _Job:
    signature: object
    future: Future | None = None
    share: float = 0.0


def start(name: str, signature: object, work: Callable[[Progress], Any]) -> None:
    """Run `work`, in place of this visitor's last job of that name. It must not call Streamlit."""
    job = st.session_state[f"job_{name}"] = _Job(signature)
    st.session_state.pop(f"cancelled_{name}", None)
    # Only the session holds the job, so one that is cancelled, replaced or abandoned stops at its next report.
    alive = weakref.ref(job)

    def progress(done: int, total: int) -> None:
        if (current := alive()) is None:
            raise _Cancelled
        current.share = min(done / max(total, 1), 1.0)

    def run() -> Any:
        progress(0, 1)
        return work(progress)

    job.future = _WORKERS.submit(run)
    wait([job.future], timeout=0.15)  # quick work needs no progress bar


def compute(work: Callable[..., Any], ratings: Ratings, progress: Progress) -> Any:
    """`work(progress=...)` from inside a job. A thread at work would slow every visitor's clicks tenfold."""
    return run_apart(work, progress) if ratings.n_ratings > _SMALL_DATA else work(progress=progress)


def started(name: str, signature: object) -> bool:
    """Whether this visitor has such a job, running or done."""
    job = st.session_state.get(f"job_{name}")
    return job is not None and job.signature == signature


def cancel(name: str) -> None:
    """Stop the job of this name, or forget its result."""
    st.session_state.pop(f"job_{name}", None)


def cancel_all() -> None:
    """Stop all of this visitor's jobs, and forget their results."""
    for key in map(str, list(st.session_state)):
        if key.startswith(("job_", "cancelled_")):
            del st.session_state[key]


def was_cancelled(name: str, signature: object) -> bool:
    """Whether the visitor stopped this job themself, so that a page must not start it again unasked."""
    return st.session_state.get(f"cancelled_{name}") == signature


def result(name: str, signature: object, label: str) -> Any | None:
    """The result of the job with this signature, or None. While it runs, this draws its progress."""
    if not started(name, signature):
        cancel(name)
        return None
    future = st.session_state[f"job_{name}"].future
    if future.done():
        if future.exception():
            cancel(name)  # show the error once, and leave the page free to try again
        return future.result()
    _watch(name, label)
    return None


@st.fragment(run_every=_POLL_SECONDS)
def _watch(name: str, label: str) -> None:
    job = st.session_state.get(f"job_{name}")
    if job is None or job.future.done():
        st.rerun()
    with st.container(horizontal=True, wrap=False, vertical_alignment="bottom"):
        st.progress(job.share, f"{label}…" if job.future.running() else "Waiting for other visitors’ jobs…")
        st.button("Cancel", key=f"cancel_{name}", on_click=_cancel_by_hand, args=(name, job.signature))


def _cancel_by_hand(name: str, signature: object) -> None:
    st.session_state[f"cancelled_{name}"] = signature
    cancel(name)
