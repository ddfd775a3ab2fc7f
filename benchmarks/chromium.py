"""A real browser, for the benchmark and the tests."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ON_MACOS = Path("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_browser() -> str | None:
    """A Chromium or Chrome of the system's, or None to leave the choice to Playwright."""
    found = [
        os.environ.get("TURNPROOF_BROWSER"),
        *map(shutil.which, _NAMES),
        str(_ON_MACOS) if _ON_MACOS.exists() else None,
    ]
    return next(filter(None, found), None)


@contextmanager
def open_browser() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()
