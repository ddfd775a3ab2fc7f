"""Queries and processor time are taken in this process, and the time on the clock from a real `turnproof serve`."""

import cProfile
import http.client
import math
import os
import pstats
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from django.db import connection

from benchmarks.chromium import open_browser
from benchmarks.pages.scene import Scene
from benchmarks.pages.studios import ROOT
from benchmarks.pages.visits import IDLE_MS, Visit
from benchmarks.studio import TURNPROOF, free_port, started

SAMPLES, FEW = 20, 5
IN_BROWSER, BROWSER_MS = "run, usable in Chromium", 500


class WrongAnswerError(Exception):
    pass


def _check(visit: Visit, status: int) -> None:
    """An error page is quick, and must not pass for the page."""
    if status >= 400 or (visit.goal == IDLE_MS and status != 204):
        raise WrongAnswerError(f"{visit.path} answered {status}")


def _ask(scene: Scene, visit: Visit, n: int) -> Callable[[], None]:
    visit.prepare()
    headers = {"HX-Request": "true"} if visit.is_htmx else {}
    form, send = (visit.form(n), scene.client.post) if visit.form else (None, scene.client.get)
    return lambda: _check(visit, send(visit.path, form, headers=headers).status_code)


@contextmanager
def _queries() -> Iterator[list[tuple[str, Any]]]:
    seen: list[tuple[str, Any]] = []

    def note(execute: Any, sql: str, parameters: Any, *rest: Any) -> Any:
        seen.append((sql, parameters))
        return execute(sql, parameters, *rest)

    with connection.execute_wrapper(note):
        yield seen


def count(scene: Scene, visit: Visit) -> dict[str, float]:
    """Of the second time, since the first compiles templates."""
    _ask(scene, visit, 0)()
    ask = _ask(scene, visit, 1)
    with _queries() as queries:
        began = time.process_time()
        ask()
        return {"queries": len(queries), "cpu": (time.process_time() - began) * 1000}


def profile(scene: Scene, visit: Visit) -> None:
    print(f"\n{visit.name}: {count(scene, visit)}")
    ask = _ask(scene, visit, 2)
    with _queries() as queries, cProfile.Profile() as profiler:
        ask()
    pstats.Stats(profiler).sort_stats("cumulative").print_stats(
        rf"{ROOT}/(?!benchmarks)|render_to_string|execute_sql", 30
    )
    for sql, parameters in queries:
        if sql.startswith("SELECT"):
            with connection.cursor() as cursor:
                began = time.perf_counter()
                cursor.execute(sql, parameters)
                rows, took = len(cursor.fetchall()), (time.perf_counter() - began) * 1000
                if took > 2:
                    cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}", parameters)
                    plan = "\n    ".join(str(row[-1])[:200] for row in cursor.fetchall())
                    print(f"{took:.0f} ms, {rows} rows: {sql[:150]} … {sql[-250:]}\n    {plan}")


@contextmanager
def serving() -> Iterator[int]:
    """With no worker, which would finish the half-finished run."""
    port = free_port()
    with started([*TURNPROOF, "serve", "--port", str(port), "--no-worker", "--no-scheduler"], port, dict(os.environ)):
        yield port


def measure(scene: Scene, visit: Visit, port: int | None, *, is_brief: bool) -> dict[str, Any]:
    try:
        figures = count(scene, visit)
        return figures | {
            "goal": visit.goal,
            "ms": _percentile_95(scene, visit, port, is_brief) if port else figures["cpu"],
        }
    except WrongAnswerError as error:
        return {"goal": visit.goal, "ms": 0, "queries": 0, "fault": str(error)}


def _percentile_95(scene: Scene, visit: Visit, port: int, is_brief: bool) -> float:
    """In milliseconds, until the last byte, after one request that is not counted."""
    cookies = {name: cookie.value for name, cookie in scene.client.cookies.items()}
    headers = {
        "Cookie": "; ".join(f"{name}={value}" for name, value in cookies.items()),
        "X-CSRFToken": cookies["turnproof_csrf"],
        "Authorization": f"Bearer {scene.token}",
        "Content-Type": "application/x-www-form-urlencoded",
        "Accept-Encoding": "gzip",
    } | ({"HX-Request": "true"} if visit.is_htmx else {})
    line, times = http.client.HTTPConnection("127.0.0.1", port), []
    for n in range(2, SAMPLES + 3):
        visit.prepare()
        body = urlencode(visit.form(n)) if visit.form else None
        began = time.perf_counter()
        line.request("POST" if visit.form else "GET", visit.path, body, headers)
        response = line.getresponse()
        response.read()
        times.append((time.perf_counter() - began) * 1000)
        _check(visit, response.status)
        if len(times) > FEW and (is_brief or max(times[1:]) < visit.goal / 2):
            break
    line.close()
    return sorted(times[1:])[math.ceil(len(times[1:]) * 0.95) - 1]


def in_browser(scene: Scene, port: int) -> dict[str, Any]:
    """The slowest of five loads with an empty cache, until the results are listed and the scripts have run."""
    site, times = f"http://127.0.0.1:{port}", []
    with open_browser() as browser:
        for _ in range(6):
            with browser.new_context() as context:
                context.add_cookies(
                    [{"name": k, "value": v.value, "url": site} for k, v in scene.client.cookies.items()]
                )
                page = context.new_page()
                page.goto(site + scene.run.get_absolute_url())
                assert page.evaluate("!!window.htmx") and page.locator("#results [id^=result-]").count() > 1
                times.append(page.evaluate("performance.getEntriesByType('navigation')[0].loadEventStart"))
    return {"goal": BROWSER_MS, "ms": max(times[1:]), "queries": 0}
