import asyncio
from unittest.mock import ANY

import pytest

from agents.sandbox import scripts
from studio.lib.loop import wait_for
from tests.sandbox.support import NO_RESTRICTED_PYTHON, broken, run, running


@pytest.mark.parametrize(
    ("code", "limits", "cause", "line"),
    [
        ("while True:\n    try:\n        while True: pass\n    except: pass", {"seconds": 0.2}, "limit of 0.2 s", 4),
        ("import time\ntime.sleep(600)", {"seconds": 0.2}, "time limit", 3),
        ("sum(range(10**12))", {"seconds": 0.2}, "time limit", None),
        ("a = []\nwhile True: a.append('x' * 100_000)", {"megabytes": 100}, "memory limit of 100 MB", 3),
        # With the last byte gone, Python may have no room to record a line.
        ("a = []\nwhile True: a.append(str(len(a)))", {"megabytes": 80}, "memory limit of 80 MB", ANY),
        ("while True: print('again and again')", {}, "printed more than its limit of 50,000", 2),
        ("print('x ' * 10**7, end='')\nreturn True", {}, "printed more", 2),
        ("llm_api.complete('x' * 10**7)", {}, "more than 4 MB", 2),
        ("while True: llm_api.complete('Again')", {"llm_calls": 3}, "limit of 3 llm_api calls", 2),
    ],
    ids=range(9),
)
def test_a_passed_limit_is_one_error_and_the_next_script_works(sandbox, code, limits, cause, line):
    async def complete(prompt, as_json):
        return "Yes"

    error = broken(sandbox, f"print('before')\n{code}", complete=complete, **limits)
    assert cause in str(error)
    assert error.line == line
    assert error.printed.startswith("before\n")
    assert len(error.printed) <= 50_001
    assert run(sandbox, "return True").passed


def test_a_crash_or_nonsense_is_one_error_and_the_next_script_works(altered_sandbox):
    sandbox = altered_sandbox(NO_RESTRICTED_PYTHON)
    assert "crashed" in str(broken(sandbox, "import ctypes; ctypes.string_at(0)"))
    for nonsense in [b"\xff" * 8, b"\0\0\0\2[]", b"\0\0\0\1\xff", b'\0\0\0\x0d{"passed": 1}']:
        assert "not a verdict" in str(broken(sandbox, f"import os; os.write(1, {nonsense!r}); return True"))
    assert run(sandbox, "return True").passed


def test_waiting_for_a_model_is_not_on_the_clock(sandbox):
    async def slow(prompt, as_json):
        await asyncio.sleep(1.7)
        return "Yes"

    assert run(sandbox, "return llm_api.complete('Kind?') == 'Yes'", complete=slow, seconds=1).passed


def test_the_clock_goes_on_after_a_call(sandbox):
    async def complete(prompt, as_json):
        return ""

    code = "import time\nfor _ in range(9):\n    llm_api.complete('')\n    time.sleep(0.1)\nreturn True"
    assert "time limit" in str(broken(sandbox, code, complete=complete, seconds=0.3))


def test_waiting_scripts_are_bounded_and_hold_up_no_others(altered_sandbox, monkeypatch):
    monkeypatch.setattr(scripts, "COMPUTING_AT_ONCE", 1)
    monkeypatch.setattr(scripts, "WAITING_AT_ONCE", 3)
    sandbox = altered_sandbox()

    async def scene():
        asked, answer = asyncio.Queue(), asyncio.Event()

        async def complete(prompt, as_json):
            asked.put_nowait(prompt)
            return await answer.wait()

        waiters = asyncio.gather(
            *(running(sandbox, "return llm_api.complete('')", complete=complete) for _ in range(8))
        )
        for _ in range(3):
            await asked.get()
        assert (await running(sandbox, "return True")).passed
        assert (await running(sandbox, "return http is not None")).passed
        assert asked.empty()
        answer.set()
        assert all(result.passed for result in await waiters)

    wait_for(scene())


def test_a_cancelled_script_gives_its_place_back(altered_sandbox, monkeypatch):
    monkeypatch.setattr(scripts, "COMPUTING_AT_ONCE", 1)
    monkeypatch.setattr(scripts, "WAITING_AT_ONCE", 1)
    sandbox = altered_sandbox()

    async def scene():
        started = asyncio.Event()

        async def complete(prompt, as_json):
            started.set()

        code = "llm_api.complete('')\nwhile True: pass"
        endless = asyncio.create_task(running(sandbox, code, complete=complete, seconds=600))
        await started.wait()
        endless.cancel()
        return await running(sandbox, "return llm_api is not None", complete=complete)

    assert wait_for(scene()).passed
