"""The rows that are timed in a real browser, up to the frame that shows a verdict."""

import statistics
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import Page

from benchmarks.chromium import open_browser
from benchmarks.peers import DRIVERS
from benchmarks.site import Site
from benchmarks.table import Table
from benchmarks.waiting import wait_until
from benchmarks.work import Work, WrongResultError

CLICK_GOAL_MS, SHOWING_GOAL_MS = 300, 500
CLICKS, MOST_TRIES = 7, 21
STEADY = Work(500, bot_ms=15)
DEMO_TURN = {"user": "My flight to Lisbon was cancelled.", "conditions": [{"slot": "destination", "value": "Lisbon"}]}


class Screen:
    def __init__(self, site: Site, page: Page) -> None:
        self._site, self._page = site, page
        # Each click is on a test that has never run, so that no earlier verdict can be taken for its own.
        tests = [{"name": f"Click {n}", "turns": [DEMO_TURN] * 4} for n in range(1 + CLICKS + MOST_TRIES)]
        suite = site.load({"format": 1, "suite": "Clicks", "bot": {"name": "Demo bot", "kind": "demo"}, "tests": tests})
        self._unplayed = site.column(f"SELECT id FROM suites_case WHERE suite_id = {suite}")

    def _visit(self, path: str) -> None:
        self._page.goto(f"http://127.0.0.1:{self._site.studio.port}{path}")
        self._page.evaluate((DRIVERS / "watch.js").read_text())

    def _watched(self, least: int) -> Any:
        """What the page has noted, once it has shown that many verdicts."""

        def look() -> Any:
            time.sleep(0.1)
            watched = self._page.evaluate("window.watched")
            return watched if any(count >= least for count, _ in watched["shown"]) else None

        return wait_until(look, 60)

    def _start(self, suite: int) -> int:
        self._site.studio.open(f"/suites/{suite}/run/", scope="suite")
        return self._site.last_run

    def _done(self, run: int) -> int:
        return int(self._site.column(f"SELECT passed + failed + errors FROM runs_run WHERE id = {run}")[0])

    def _is_going(self, run: int) -> bool:
        return bool(self._site.column(f"SELECT 1 FROM runs_run WHERE id = {run} AND finished_at IS NULL"))

    def click(self) -> float:
        self._visit(f"/tests/{self._unplayed.pop()}/")
        self._page.get_by_role("button", name="Run test").click()
        watched, run = self._watched(1), self._site.last_run
        wait_until(lambda: not self._is_going(run))
        if watched["first"] or self._site.column(f"SELECT status FROM runs_result WHERE run_id = {run}") != ["passed"]:
            raise WrongResultError("wrong verdicts")
        return float(watched["shown"][0][1] - watched["clicked"])

    def clicks_during(self, big: Work) -> list[float]:
        """A click counts only if the big run was storing results before it, and was still going after it."""
        suite, run = self._site.suite_of(big), 0
        self._site.standins.expect(big)
        delays: list[float] = []
        for _ in range(MOST_TRIES):
            if not self._is_going(run):
                run = self._start(suite)
                wait_until(lambda: self._done(run), 60)  # noqa: B023  (called at once)
            delay = self.click()
            delays += [delay] if self._is_going(run) else []
            if len(delays) == CLICKS:
                break
        self._site.studio.open(f"/runs/{run}/cancel/", cancel="yes")
        # Its last requests must not count as the next row's.
        time.sleep(1)
        return delays

    def showings(self, work: Work) -> list[float]:
        """For each test that ends while its run's page is open, from the commit to the frame that counts it."""
        suite = self._site.suite_of(work)
        with self._site.verifying(work):
            run = self._start(suite)
            self._visit(f"/runs/{run}/")
            stored: dict[int, float] = {}
            # The last look that did not find a result stands for its commit, so a delay is never understated.
            known, looked = self._done(run), time.time()
            while known < work.tests:
                time.sleep(0.01)
                now, done = time.time(), self._done(run)
                stored |= dict.fromkeys(range(known + 1, done + 1), 1000 * looked)
                known, looked = done, now
            shown = self._watched(work.tests)["shown"] if stored else []
        return [next(when for count, when in shown if count >= nth) - then for nth, then in stored.items()]


@contextmanager
def open_screen(site: Site) -> Iterator[Screen]:
    with open_browser() as browser:
        page = browser.new_page()
        url = f"http://127.0.0.1:{site.studio.port}"
        page.context.add_cookies([{"name": name, "value": value, "url": url} for name, value in site.studio.cookies()])
        yield Screen(site, page)


def time_screen(table: Table, site: Site, big: Work) -> None:
    def add(name: str, delays: list[float], goal: int) -> None:
        if not delays:
            raise WrongResultError("the run ended before anything could be timed")
        median = statistics.median(delays)
        figure, slowest = f"{median:.0f} ms ({len(delays)})", f"slowest {max(delays):.0f} ms"
        table.add(f"{name}, on {site.database}", figure, slowest, f"{goal} ms", median <= goal)

    with open_screen(site) as screen:
        screen.click()
        add('"Run test" to its first verdict', [screen.click() for _ in range(CLICKS)], CLICK_GOAL_MS)
        add("A stored verdict to its showing", screen.showings(STEADY), SHOWING_GOAL_MS)
        add(f'"Run test" during a run of {big.tests:,} tests', screen.clicks_during(big), CLICK_GOAL_MS)
