"""A class on one server, on loopback: each student is a browser context, and one more runs a heavy job.

python -m benchmarks.classroom [--students 30] [--minutes 5] [--calm]

Each student follows a user of their own, and checks after every click that the page is about that user. The
browsers share the machine with the server, so the server's share of each click is reported too.
"""

import argparse
import asyncio
import random
import re
import shutil
import time
from dataclasses import dataclass, field

import numpy as np
import psutil
from playwright.async_api import Browser, Error, Page, async_playwright

from benchmarks.serving import IDLE, serve
from rulerec.core.home import HOME

QUICK = "--students 1 --minutes 0.3 --calm"  # the arguments of a run of a few seconds

_HEADINGS = {
    "Recommendations": "Recommended for User {}",
    "Neighbors": "Viewers like User {}",
    "Rules": "fire for User {},",
}
_THINKING_SECONDS = (8, 16)

# Times each run from the request that the browser sends to the last message that the server sends back.
_WIRE = """const send = WebSocket.prototype.send;
WebSocket.prototype.send = function (data) {
    window.asked = performance.now();
    this.addEventListener("message", (window.heard ??= (event) => (window.answered = event.timeStamp)));
    send.call(this, data);
};"""


@dataclass
class Record:
    painted: list[float] = field(default_factory=list)
    answered: list[float] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


async def join(browser: Browser, url: str) -> Page:
    page = await (await browser.new_context(viewport={"width": 1280, "height": 720})).new_page()
    page.set_default_timeout(120_000)
    await page.add_init_script(_WIRE)
    await page.goto(url)
    await page.wait_for_function(IDLE, polling=100)
    return page


async def study(page: Page, user: int, until: float, record: Record) -> None:
    rng, here = random.Random(user), "Recommendations"
    await asyncio.sleep(rng.uniform(0, _THINKING_SECONDS[1]))
    while time.monotonic() < until:
        try:
            if rng.random() < 0.5:
                here = rng.choice([name for name in _HEADINGS if name != here])
                target = page.get_by_role("link", name=here, exact=True)
            else:
                user = (user + 30) % 660 + 1
                await page.get_by_role("combobox", name="User").fill(str(user))
                target = page.get_by_role("option", name=re.compile(rf"^User {user}\b")).first
                await target.wait_for()
                await page.wait_for_function(IDLE, polling=100)
            start = time.perf_counter()
            await target.dispatch_event("click")
            await page.get_by_text(_HEADINGS[here].format(user)).first.wait_for()
            await page.wait_for_function(IDLE, polling=50)
            record.painted.append(1000 * (time.perf_counter() - start))
            record.answered.append(await page.evaluate("window.answered - window.asked"))
            if await page.get_by_test_id("stException").count() or f"user={user}" not in page.url:
                record.faults.append(f"An error or a wrong link on {page.url}")
        except Error as error:
            record.faults.append(f"{page.url}: {error.message.splitlines()[0]}")
        await asyncio.sleep(rng.uniform(*_THINKING_SECONDS))


async def evaluate_repeatedly(page: Page, until: float) -> int:
    runs = 0
    while time.monotonic() < until:
        await page.get_by_role("button", name=re.compile("Run (it again|the evaluation)")).click()
        await page.get_by_role("button", name="Cancel").wait_for()
        runs += 1
        while time.monotonic() < until and await page.get_by_role("button", name="Cancel").count():
            await asyncio.sleep(3)
        await page.reload()
    return runs


async def lesson(url: str, pid: int, students: int, minutes: float, evaluating: bool) -> None:
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        pages = [await join(browser, f"{url}/?user={user}") for user in range(1, students + 1)]
        heavy = await join(browser, f"{url}/evaluation?test=all")
        record, until = Record(), time.monotonic() + 60 * minutes
        tasks = asyncio.gather(
            evaluate_repeatedly(heavy, until if evaluating else 0),
            *(study(page, user, until, record) for user, page in enumerate(pages, 1)),
        )
        memory = []
        while time.monotonic() < until:
            await asyncio.sleep(min(30, until - time.monotonic()))
            memory.append(psutil.Process(pid).memory_info().rss >> 20)
        runs, *_ = await tasks
    print(
        f"{len(record.painted)} clicks beside {runs} evaluations; {len(record.faults)} faults",
        *record.faults,
        sep="\n",
    )
    for name, times in {"To the server's last message": record.answered, "To paint": record.painted}.items():
        print(f"{name}: median {np.median(times):.0f} ms, 95th percentile {np.percentile(times, 95):.0f} ms")
    print("Server memory every 30 s, in MB:", *memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=30)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--calm", action="store_true", help="without the heavy job")
    arguments = parser.parse_args()
    with serve(HOME / "app.py") as server:
        asyncio.run(lesson(server.url, server.pid, arguments.students, arguments.minutes, not arguments.calm))


if __name__ == "__main__":
    main()
