from benchmarks.chromium import open_browser

PASSWORD = "correct horse battery"


def follow(page, *links):
    for link in links:
        page.get_by_role("link", name=link, exact=True).first.click()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def scrolls_sideways(page):
    """The parts of the page that do. Code may, and so may a table in a bot's reply."""
    return page.evaluate(
        """() => [...document.querySelectorAll("html, body *:not(input, textarea, select, pre, .markdown *)")]
          .filter((it) => it.matches("html") || /auto|scroll/.test(getComputedStyle(it).overflowX))
          .filter((it) => it.scrollWidth > it.clientWidth + 1 && it.checkVisibility())
          .map((it) => `<${it.localName} class="${it.className}"> by ${it.scrollWidth - it.clientWidth} px`)"""
    )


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
