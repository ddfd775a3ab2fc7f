"""The contributor page's examples, added to a copy of the code and used there."""

import json
import shutil
import subprocess
import sys

import jsonschema
import pytest
import yaml
from aiohttp import web
from playwright.sync_api import expect

from runs.reports import REPORTS
from tests.manual.examples import every
from tests.support.browser import follow, make_first_admin, press
from tests.support.processes import ROOT

SOURCES, LISTINGS, SUITES = (every("contributing.md", language) for language in ("python", "diff", "yaml"))
KEY = "key-5d41402abc"


def help_desk(received):
    if received.headers.get("Authorization") != f"Bearer {KEY}":
        return web.Response(status=401)
    return {"answers": ["I opened a ticket."], "ticket": {"topic": received.json["text"].split()[1]}}


def named(example):
    """The path on its first line, and the rest."""
    first, _, rest = example.partition("\n")
    return first.split()[1], rest


@pytest.fixture
def extended(home, tmp_path):
    copy = tmp_path / "checkout"
    for folder in ("agents", "conditions", "docs", "runs", "static", "studio", "templates"):
        shutil.copytree(ROOT / folder, copy / folder)
    for name in ("manage.py", "pyproject.toml"):
        shutil.copy(ROOT / name, copy)
    for path, source in map(named, SOURCES):
        (copy / path).parent.mkdir(exist_ok=True)
        (copy / path).write_text(source)
    for path, difference in map(named, LISTINGS):
        before, added = (f"{line[1:]}\n" for line in difference.splitlines())
        (copy / path).write_text((copy / path).read_text().replace(before, before + added))
    for check in (["check"], ["format", "--check"]):
        subprocess.run([sys.executable, "-m", "ruff", *check, *dict(map(named, SOURCES))], cwd=copy, check=True)
    home.program = [sys.executable, str(copy / "manage.py")]
    return home


def test_a_new_condition_and_connector_work_in_the_editor_files_schema_runs_and_reports(extended, serve, blank_page):
    page, desk = blank_page, serve(help_desk)
    schema = json.loads(extended.command("schema").stdout)
    for name, text in map(named, SUITES):
        file = extended.write(text.replace("https://desk.example.com", desk.url), name)
        jsonschema.validate(yaml.safe_load(text), schema)
        done = extended.command("run", file, DESK_KEY=KEY)
        assert (done.returncode, done.stdout) == (0, "1 passed, 0 failed, 0 errors\n"), done.stderr

    make_first_admin(page, extended.serve("--no-scheduler"))
    follow(page, "Bots")
    page.get_by_role("link", name="Help desk").click()
    page.get_by_label("Name", exact=True).fill("Desk")
    page.get_by_label("Address").fill(desk.url)
    page.get_by_label("API key").fill(KEY)
    page.get_by_label("Message to send").fill("My printer")
    press(page, "Test connection")
    expect(page.locator("#trial")).to_contain_text("I opened a ticket.")
    press(page, "Save")
    page.wait_for_url("**/bots/")
    assert extended.command("import", "helpdesk.yaml").returncode == 0

    follow(page, "Suites", "Help desk", "Printer")
    page.get_by_text("+ Add condition").click()
    page.get_by_label("Kind of condition").select_option(label="Reply length")
    page.get_by_label("Words", exact=True).fill("3")
    press(page, "Add")
    expect(page.get_by_text("3 words")).to_be_visible()
    press(page, "Run test")
    expect(page.get_by_text("The reply has 4 words.").first).to_be_visible()

    for kind in REPORTS.keys() - {"xlsx"}:
        report = page.request.get(f"{extended.url}/runs/3/download/{kind}/").text()
        assert ("The reply has 4 words." in report, KEY in report) == (True, False), kind
    exported = yaml.safe_load(extended.command("export", "Help desk").stdout)
    jsonschema.validate(exported, schema)
    assert (exported["bot"]["kind"], exported["tests"][0]["turns"][0]["conditions"][-1]["max_words"]) == ("helpdesk", 3)
    assert "Traceback" not in extended.server.output()
