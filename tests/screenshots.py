"""Makes the manual's screenshots from the sample suite: python -m tests.screenshots"""

import tempfile

from tests.support.browser import make_first_admin, open_browser
from tests.support.processes import ROOT, Home

IMAGES = ROOT / "docs" / "images"


def photograph(page, studio):
    make_first_admin(page, studio)
    page.get_by_role("link", name="Flight support").click()
    page.get_by_role("button", name="Run suite").click()
    page.get_by_text("5 of 6 passed").wait_for()
    page.screenshot(path=IMAGES / "run.png")
    page.get_by_role("link", name="Edit test").click()
    page.get_by_text("What the bot did in turn 2").wait_for()
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / "editor.png")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, open_browser() as browser:
        home = Home(folder)
        try:
            photograph(browser.new_page(viewport={"width": 1360, "height": 780}), home.serve())
        finally:
            home.stop()
