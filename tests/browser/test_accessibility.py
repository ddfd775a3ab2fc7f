"""axe-core reads every page, dialog and fragment of the URL table, in light and dark."""

from pathlib import Path
from urllib.parse import urlsplit

import pytest
from django.urls import resolve

from tests.support.browser import scrolls_sideways
from tests.support.filled import fill

AXE = (Path(__file__).parent / "axe" / "axe.min.js").read_text(encoding="utf-8")
FIND = """async ([part, rules]) => {
  const { violations } = await axe.run(part, { resultTypes: ["violations"], preload: false, ...rules });
  return violations.filter(({ impact }) => impact !== "minor").map(({ id, impact, nodes }) =>
    `${id} (${impact}) in ${nodes.length}, such as ${nodes[0].html.slice(0, 200)} ${nodes[0].failureSummary}`);
}"""
# Nothing but the colours changes in the dark.
RULES = {"light": {}, "dark": {"runOnly": ["color-contrast", "link-in-text-block"]}}
# The rest of a long list is more of the same, and axe takes its time over each element.
PREPARE = """() => {
  const rest = "tbody > :nth-child(n + 13), section > .test:nth-of-type(n + 3)";
  document.querySelectorAll(rest).forEach((it) => it.remove());
  document.querySelectorAll("details:not(.menu, [hx-get])").forEach((it) => (it.open = true));
}"""
OPENERS = """() => [...document.querySelectorAll("button[hx-get][hx-target]")]
  .filter((it) => (htmx.find(it, it.getAttribute("hx-target")) ?? it).matches("dialog, .slot"))
  .map((it) => it.getAttribute("hx-get"))"""
# Of the benchmark's variants of a page, those that show something else.
VARIANTS = {"suites, search", "run, live", "case, simulated", "result, simulated", "result, many rows"}
VARIANTS |= {"case, 100 turns", "agent, script", "agent, simulator"}
SIGNED_OUT = ["/sign-in/", "/forgot-password/", "/nothing/"]
ON_A_PHONE = {"suite", "run", "result", "result, simulated", "review-queue", "runs", "suites"}


def faults(page, part="html"):
    # A fragment is read away from its page, without the styles that fit it in.
    found = [] if part == ".sheet" else scrolls_sideways(page)
    page.evaluate(PREPARE)
    for scheme, rules in RULES.items():
        page.emulate_media(color_scheme=scheme)
        found += [f"{scheme}: {fault}" for fault in page.evaluate(FIND, [part, rules])]
    return found


def route_of(address):
    return resolve(urlsplit(address).path).url_name


def settle(page):
    page.wait_for_selector("#progress", state="hidden")


def openers(page, seen):
    """The page's buttons that open a dialog or a form in place, if no other page had the like."""
    for address in page.evaluate(OPENERS):
        if route_of(address) not in seen:
            seen.add(route_of(address))
            yield page.locator(f'button[hx-get="{address}"]').first, address


@pytest.fixture
def page(blank_page):
    blank_page.set_viewport_size({"width": 1024, "height": 700})
    blank_page.add_init_script(AXE)
    return blank_page


@pytest.mark.timeout(900)
def test_no_page_has_a_fault_that_axe_finds_or_scrolls_sideways(page, home):
    filled, found, seen = fill(home), {}, set()
    # A worker would finish the run that is under way.
    studio = home.serve("--no-worker", "--no-scheduler")
    for path in SIGNED_OUT:
        page.goto(studio.url + path)
        found[path] = faults(page)
    page.context.add_cookies([{"name": "turnproof_session", "value": filled["session"], "url": studio.url}])

    for name, path in filled["pages"].items():
        if "," in name and name not in VARIANTS:
            continue
        page.goto(studio.url + path)
        settle(page)
        found[name] = faults(page)
        if name in ON_A_PHONE:
            page.set_viewport_size({"width": 390, "height": 700})
            found[f"{name}, on a phone"] = scrolls_sideways(page)
            page.set_viewport_size({"width": 1024, "height": 700})
        for button, address in openers(page, seen):
            with page.expect_response(lambda answer, address=address: urlsplit(address).path in answer.url):
                button.dispatch_event("click")
            settle(page)
            found[f"{name}, opening {address}"] = faults(page, "dialog[open], .slot:not(:empty)")
            page.evaluate("document.getElementById('dialog').close()")

    page.goto(studio.url + filled["pages"]["password"])
    page.get_by_role("button", name="Shortcuts").click()
    found["shortcuts"] = faults(page, "dialog[open]")
    page.keyboard.press("Escape")
    for name, path in filled["fragments"].items():
        if "," not in name and name not in seen:
            page.evaluate("path => htmx.ajax('GET', path, {target: '.sheet', swap: 'innerHTML'})", path)
            found[name] = faults(page, ".sheet")

    report = home.folder / "report.html"
    report.write_bytes(page.request.get(f"{studio.url}{filled['pages']['run']}download/html/").body())
    page.goto(report.as_uri())
    found["report"] = faults(page)

    assert not (listed := [f"{name}: {fault}" for name in found for fault in found[name]]), "\n".join(listed)
    assert len(found) > 80 and {"new-suite", "condition-form", "overrule"} <= seen


def test_a_missing_label_a_colour_that_fails_only_in_the_dark_and_a_wide_page_are_found(page):
    text = '<p style="color: #333; background: light-dark(#fff, #000); width: 2000px">Words</p>'
    page.goto(f'data:text/html,<main style="color-scheme: light dark"><input>{text}</main>'.replace("#", "%23"))
    found = "\n".join(faults(page, "main"))
    assert "light: label" in found and "dark: color-contrast" in found and "<html" in found
    assert "light: color-contrast" not in found
