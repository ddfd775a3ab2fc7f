"""A real `turnproof serve`, used over HTTP as a browser would use it."""

import json
import re
import secrets
import socket
import subprocess
import sys
import time
import urllib.parse
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.cookiejar import CookieJar
from pathlib import Path
from typing import Any, Self

TURNPROOF = [sys.executable, str(Path(__file__).resolve().parent.parent / "manage.py")]
EMAIL, PASSWORD = "benchmark@example.com", "only for timing"


def free_port() -> int:
    """Below the ports that the system hands out, one of which could be taken before its server is up."""
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := 20_000 + secrets.randbelow(12_000))):
            return port


@contextmanager
def started(command: list[str], port: int, environment: dict[str, str]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None:
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield process
        finally:
            process.terminate()
            process.communicate()


class Studio:
    def __init__(self, port: int) -> None:
        self.port = port
        self._cookies = CookieJar()
        self._opener = urllib.request.build_opener(urllib.request.HTTPCookieProcessor(self._cookies))

    @classmethod
    @contextmanager
    def serving(cls, environment: dict[str, str]) -> Iterator[Self]:
        port = free_port()
        with started([*TURNPROOF, "serve", "--port", str(port)], port, environment) as server:
            link = next(line for line in server.stdout or () if "/set-up/" in line)
            studio = cls(port)
            studio.sign_up(link.strip())
            # The worker's start is no part of any figure.
            time.sleep(3)
            yield studio

    def sign_up(self, link: str) -> None:
        self.open("/set-up/")
        self.open(
            "/set-up/", secret=link.partition("#")[2], chosen="1", name="Benchmark", email=EMAIL, password=PASSWORD
        )

    def sign_in(self) -> None:
        self.open("/sign-in/")
        self.open("/sign-in/", username=EMAIL, password=PASSWORD)

    def open(self, path: str, *, is_htmx: bool = False, **form: str) -> str:
        token = next((cookie.value or "" for cookie in self._cookies if cookie.name == "turnproof_csrf"), "")
        body = urllib.parse.urlencode(form).encode() if form else None
        headers = {"X-CSRFToken": token} | ({"HX-Request": "true"} if is_htmx else {})
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", body, headers)
        with self._opener.open(request) as response:
            return str(response.read().decode())

    def cookies(self) -> list[tuple[str, str]]:
        return [(cookie.name, cookie.value or "") for cookie in self._cookies]

    def time_run(self, suite: int) -> float:
        """From pressing "Run suite" until the page, polling as it does, shows the end."""
        began = time.perf_counter()
        page = self.open(f"/suites/{suite}/run/", scope="suite")
        while poll := re.search(r'id="poll" hx-get="([^"]+)" hx-trigger="every (\d+)ms"', page):
            time.sleep(int(poll[2]) / 1000)
            page = self.open(poll[1].replace("&amp;", "&"), is_htmx=True) or page
        return time.perf_counter() - began

    def report(self, run: int) -> Any:
        return json.loads(self.open(f"/runs/{run}/download/json/"))
