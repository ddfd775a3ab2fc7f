import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

PASSWORD = "correct horse battery"
_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_ON_MACOS = Path("/Applications/Google Chrome.app/Contents/MacOS/Google Chrome")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def find_browser():
    """A Chromium or Chrome of the system's, or None to leave the choice to Playwright."""
    found = [os.environ.get("TURNPROOF_BROWSER"), *map(shutil.which, _NAMES), _ON_MACOS.exists() and str(_ON_MACOS)]
    return next(filter(None, found), None)


@contextmanager
def open_browser():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_browser(), args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


def follow(page, *links):
    for link in links:
        page.get_by_role("link", name=link, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def make_first_admin(page, studio):
    page.goto(studio.setup_link)
    page.get_by_label("Name").fill("Test admin")
    page.get_by_label("Email").fill("admin@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Create account").click()
    page.wait_for_url(f"{studio.url}/")


if __name__ == "__main__":
    with open_browser():
        pass
