import json
import re
from xml.etree import ElementTree

from django.urls import reverse

from runs.models import Run
from tests.reports.conftest import written
from tests.review.conftest import JUDGED
from tests.support.model import verdict
from tests.support.suites import case, suite, turn

SAID, NEVER = {"contains": "said"}, {"exact": "never"}


def test_junit_keeps_tests_of_one_name_apart(play):
    run = play(case("Twin", turn("Hello", SAID)), case("Twin", turn("Hello", NEVER)))
    cases = ElementTree.fromstring(written(run, "junit")).iter("testcase")
    assert [(c.get("name"), c.get("classname")) for c in cases] == [("Twin", "Suite"), ("Twin", "Suite (2)")]


def test_the_counts_of_an_unfinished_run_agree_with_its_tests(load, document, admin):
    admin.post(reverse("run-suite", args=[load(document(case("T", turn("Hello", SAID)))).pk]))
    report = json.loads(written(Run.objects.get(), "json"))
    assert (report["errors"], [test["outcome"] for test in report["tests"]]) == (1, ["error"])


def test_json_keeps_numbers_exactly(play, bot):
    slots = {"large": 2**70 + 1, "whole": 4.0, "small": 1e-7, "sum": 0.1 + 0.2}
    bot.answer = lambda _: {"replies": ["said"], "slots": slots}
    [test] = json.loads(written(play(case("T", turn("Hello", SAID))), "json"))["tests"]
    assert repr(test["turns"][0]["slots"]) == repr(slots)


def test_a_ci_server_finds_no_command_in_what_is_printed(run, document, model):
    model.answer = lambda _: verdict(False, "No.\n ::stop-commands::x\n##[error]a ##vso[task.complete] a::b")
    output = run(document(case("T", turn("Hello", JUDGED)))).output
    assert not re.search(r"^\s*::|##(vso)?\[", output, re.MULTILINE)
    assert "stop-commands" in output
    assert "a::b" in output


def test_the_last_lines_that_a_failing_script_printed_reach_the_terminal_and_junit(run):
    scripts = [{"name": "Counts", "code": "for n in range(9):\n    print('line', n)\nreturn False"}]
    finished = run(
        suite({"name": "Demo", "kind": "demo"}, case("T", turn("Hi", {"script": "Counts"})), scripts=scripts)
    )
    for text in (finished.output, finished.junit.find(".//failure").text):
        assert re.findall(r"It printed: line (\d)", text) == list("45678")
