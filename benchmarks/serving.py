"""Starts the app and a browser on this machine, for benchmarks, screenshots and tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, Playwright

IDLE = """() => document.querySelector('[data-testid=stApp]')?.dataset.testScriptState === 'notRunning'
    && document.querySelector('[data-testid=stMain] [data-testid=stElementContainer]')
    && !document.querySelector('[data-stale=true], [data-testid=stSkeleton]')"""


class Server(NamedTuple):
    url: str
    pid: int


@contextmanager
def serve(
    script: Path, *, env: dict[str, str] | None = None, options: Sequence[str] = (), port: int = 0
) -> Iterator[Server]:
    with socket.create_server(("127.0.0.1", port)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}", *options]
    command += ["--server.headless=true", "--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    with subprocess.Popen(command, env=os.environ | (env or {}), stdout=subprocess.DEVNULL) as process:
        try:
            while not _listening(port):
                if process.poll() is not None:
                    raise RuntimeError(f"Streamlit did not start on {script}.")
                time.sleep(0.02)
            yield Server(f"http://127.0.0.1:{port}", process.pid)
        finally:
            process.kill()


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def launch_browser(playwright: Playwright) -> Browser:
    """The Chromium on PATH, or else Playwright's own."""
    return playwright.chromium.launch(executable_path=shutil.which("chromium"))


def settle(page: Page) -> None:
    """Wait until the page has stayed idle for a moment, so that a run about to start is waited for too."""
    for _ in range(3):
        page.wait_for_timeout(150)
        page.wait_for_function(IDLE, timeout=120_000)
