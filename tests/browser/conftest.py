"""Real Chromium against a real `turnproof serve`."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import make_first_admin, open_browser

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def browser():
    # Not for the whole session: Playwright's event loop would keep other tests from using the ORM.
    with open_browser() as opened:
        yield opened


@pytest.fixture
def blank_page(browser):
    """Fails the test on any script error or breach of the Content-Security-Policy."""
    context = browser.new_context(viewport={"width": 1360, "height": 880})
    context.set_default_timeout(20_000)
    faults = []
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda entry: "Content Security Policy" in entry.text and faults.append(entry.text))
    yield context.new_page()
    context.close()
    assert faults == []


@pytest.fixture
def studio(home):
    yield home.serve()
    assert "Traceback" not in home.server.output()


@pytest.fixture
def page(studio, blank_page):
    """Signed in as the first admin, on the list of suites."""
    make_first_admin(blank_page, studio)
    return blank_page
