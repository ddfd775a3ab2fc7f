import asyncio
import os
import signal
import subprocess
import sys

import pytest

from agents.sandbox import SandboxError, helper
from studio.lib.loop import wait_for
from tests.sandbox.support import NO_SECCOMP, error_of, together

CATASTROPHIC = ("(a+)+$", ["a" * 60 + "!"])


@pytest.mark.parametrize(
    ("pattern", "texts", "matched"),
    [
        (r"\d+", ["none", "gate 12", "gate 34"], "12"),
        (r"\d", ["none"], None),
        (r"x*", ["abc"], ""),
        (r"(?<=to )\w+(?!\w)", ["Fly to Zürich."], "Zürich"),
        (r"\N{EM DASH}[[a]", ["—a"], "—a"),
        ("a.{3}", ["a\x00\ud800😀"], "a\x00\ud800😀"),
        ("SORRY", ["sorry"], None),
    ],
)
def test_a_search_gives_the_first_match(sandbox, pattern, texts, matched):
    assert wait_for(sandbox.search(pattern, texts)) == matched


def test_case_can_be_ignored(sandbox):
    assert wait_for(sandbox.search("ZÜRICH", ["zürich"], ignore_case=True)) == "zürich"


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [("(a", "missing )"), (r"\p{L}", "bad escape"), ("a{99999999999}", "too large"), ("(" * 5000, "too many brackets")],
    ids=range(4),
)
def test_a_bad_pattern_is_refused_with_its_cause(sandbox, pattern, cause):
    assert cause in str(error_of(sandbox.check_pattern(pattern)))


def test_a_catastrophic_pattern_is_the_only_error_among_its_neighbours(sandbox):
    searches = [sandbox.search(r"\d+", [f"{'x' * 2000} {number}"]) for number in range(400)]
    searches.insert(200, sandbox.search(*CATASTROPHIC))
    results = together(searches)
    assert "time limit of 1 s" in str(results.pop(200))
    assert results == [str(number) for number in range(400)]


def test_a_pattern_that_fills_the_memory_is_an_error(altered_sandbox):
    sandbox = altered_sandbox("from child import catalogue; catalogue.WORKER_MEGABYTES = 64")
    assert "memory limit" in str(error_of(sandbox.search("(?:(a)|(b))*c", ["ab" * 1_000_000])))
    assert wait_for(sandbox.search("b", ["ab"])) == "b"


def test_a_cancelled_search_does_not_shift_the_answers(sandbox):
    async def cancel_one():
        first, second = (asyncio.create_task(sandbox.search(".", [text])) for text in "ab")
        await asyncio.sleep(0)
        first.cancel()
        return await second

    assert wait_for(cancel_one()) == "b"


def test_a_helper_killed_from_outside_is_replaced(altered_sandbox, tmp_path):
    sandbox = altered_sandbox(f"import os; open({str(tmp_path / 'pid')!r}, 'w').write(str(os.getpid()))")
    wait_for(sandbox.check_pattern("a"))
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    assert wait_for(sandbox.search("a", ["a"])) == "a"


def test_a_helper_that_cannot_start_is_an_error_and_is_tried_again(altered_sandbox, monkeypatch):
    boot = helper.BOOT
    sandbox = altered_sandbox("sys.exit(1)")
    assert "could not start" in str(error_of(sandbox.render("{{ 1 }}", {})))
    monkeypatch.setattr(helper, "BOOT", boot)
    assert wait_for(sandbox.render("{{ 1 }}", {})) == "1"


def test_closing_answers_those_who_wait(altered_sandbox):
    sandbox = altered_sandbox()
    wait_for(sandbox.check_pattern("a"))
    waiting, _ = together([sandbox.search(*CATASTROPHIC), sandbox.close()])
    assert isinstance(waiting, SandboxError)
    assert "closed" in str(waiting)


def test_patterns_and_templates_work_without_seccomp_or_a_memory_limit(altered_sandbox):
    refuse = "import resource\ndef refuse(*_): raise ValueError\nresource.setrlimit = refuse"
    sandbox = altered_sandbox(NO_SECCOMP, refuse)
    assert wait_for(sandbox.search("b", ["ab"])) == "b"
    assert wait_for(sandbox.render("{{ a }}", {"a": 1})) == "1"
    assert "none on memory" in wait_for(sandbox.isolation()).description


def test_patterns_need_neither_jinja_nor_restricted_python(altered_sandbox):
    sandbox = altered_sandbox("sys.modules['jinja2'] = sys.modules['RestrictedPython'] = None")
    assert wait_for(sandbox.search("b", ["ab"])) == "b"


def test_the_application_imports_none_of_the_heavy_libraries(pytestconfig):
    code = "import sys, agents.sandbox; print({'django', 'jinja2', 'RestrictedPython', 'aiohttp'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath, text=True) == "set()\n"
