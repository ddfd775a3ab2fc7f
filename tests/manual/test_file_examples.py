"""The manual's suite files, spreadsheets, transcripts and scripts."""

from urllib.parse import urlsplit

import pytest

from runs.models import Review
from studio.suites.models import Suite
from tests.calibration.conftest import agent, document, edit, judge, model, saved, upload  # noqa: F401
from tests.manual.examples import one
from tests.manual.support import moved
from tests.support.model import model_handler
from tests.support.simulation import saying
from tests.support.suites import case, suite, turn

ON_THE_DEMO_BOT = {page: one(page, "yaml") for page in ("README.md", "suite-file.md", "data-rows.md")}
SIMULATED = one("simulated-users.md", "yaml")
SPREADSHEET, TRANSCRIPT = one("import.md", "csv"), one("import.md", "text")
LABELLED = one("review.md", "csv")
SCHEMA_LINE = one("suite-file.md", "text")
CALLING_SCRIPT = one("scripts.md", "python")
DEMO = {"name": "Demo bot", "kind": "demo"}


@pytest.fixture
def imported(command, load, tmp_path):
    def into_a_suite_on_the_demo_bot(name, text):
        load(suite(DEMO))
        (tmp_path / name).write_text(text)
        done = command("import", tmp_path / name, "--suite", "Suite")
        assert done.code == 0, done.output
        return Suite.objects.get()

    return into_a_suite_on_the_demo_bot


@pytest.mark.parametrize("page", ON_THE_DEMO_BOT)
def test_the_suite_files_pass(run, page):
    finished = run(ON_THE_DEMO_BOT[page])
    assert finished.code == 0, finished.output


def test_the_simulated_user_rebooks(serve, run):
    user = serve(model_handler(saying("my flight to lisbon was cancelled", "QX41LM", "morning")))
    assert run(moved(SIMULATED, "http://127.0.0.1:8080", user)).outcomes == ["passed"]


def test_the_spreadsheet_is_one_test_that_passes(imported, run):
    imported("tests.csv", SPREADSHEET)
    finished = run(saved="Suite")
    assert finished.outcomes == ["passed"]
    assert [condition["kind"] for condition in finished.conditions] == ["contains", "slot", "contains", "tool"]


def test_the_transcript_is_a_turn_that_expects_its_reply(imported):
    [only] = imported("chat.txt", TRANSCRIPT).cases.get().turns.all()
    assert f"User: {only.user}\nBot: {only.conditions.get().spec.exact}\n" == TRANSCRIPT


def test_the_labelled_examples_load(judge, upload):  # noqa: F811
    upload(judge, LABELLED)
    assert [review.right_answer for review in Review.objects.order_by("pk")] == [True, False]


def test_an_editor_finds_the_schema_without_signing_in(client):
    assert "$defs" in client.get(urlsplit(SCHEMA_LINE.partition("$schema=")[2].strip()).path).json()


def test_the_script_goes_by_what_the_other_system_says(run, serve):
    bookings = serve(lambda got: {"status": got.query["ref"]})
    script = {"name": "Booked", "code": moved(CALLING_SCRIPT, "https://bookings.example.com", bookings)}
    tests = [case(ref, turn("Hi", {"script": "Booked"}), slots={"ref": ref}) for ref in ("confirmed", "lost")]
    assert run(suite(DEMO, *tests, scripts=[script]), "--allow-host", "127.0.0.1").outcomes == ["passed", "failed"]
