"""The second wall alone: RestrictedPython is out of the way."""

import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from studio.lib.loop import submit, wait_for
from tests.sandbox.support import NO_RESTRICTED_PYTHON, NO_RLIMITS, NO_SECCOMP, SAME_USER, broken, context, run, running
from tests.support.processes import descendants

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="seccomp and /proc are Linux's")

ATTEMPTS = {
    "read": "open(variables['folder'] + '/private').read()",
    "write": "open(variables['folder'] + '/made', 'w').close()",
    "list": "os.listdir(variables['folder'])",
    "delete": "os.unlink(variables['folder'] + '/doomed')",
    "tcp": "socket.socket().connect(('127.0.0.1', variables['tcp']))",
    "udp": "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ('127.0.0.1', variables['udp']))",
    "fork": "os.fork() or os._exit(0)",
    "program": "os.posix_spawn(sys.executable, [sys.executable, '-c', ''], {})",
    "signal": "os.kill(variables['pid'], 0)",
}


@pytest.fixture
def succeeding(tmp_path, serve):
    """Which attempts work in a sandbox."""
    for name in ("private", "doomed"):
        (tmp_path / name).write_text("mine")

    def attempt(sandbox):
        script = "import os, socket, sys\ntry:\n    {}\nexcept OSError:\n    return False\nreturn True"
        return {name for name, code in ATTEMPTS.items() if run(sandbox, script.format(code), given, weak=True).passed}

    with socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        ports = {"tcp": serve(lambda _: {}).port, "udp": udp.getsockname()[1]}
        given = context({"folder": str(tmp_path), "pid": os.getpid(), **ports})
        yield attempt


def test_with_no_wall_every_attempt_works(altered_sandbox, succeeding):
    assert succeeding(altered_sandbox(NO_RESTRICTED_PYTHON, NO_SECCOMP, NO_RLIMITS, SAME_USER)) == set(ATTEMPTS)


@pytest.mark.parametrize("also_down", [[], [NO_RLIMITS, SAME_USER]], ids=["as shipped", "seccomp alone"])
def test_the_process_wall_stops_every_attempt(altered_sandbox, succeeding, tmp_path, also_down):
    assert succeeding(altered_sandbox(NO_RESTRICTED_PYTHON, *also_down)) == set()
    assert {path.name for path in tmp_path.iterdir()} == {"private", "doomed"}


def test_without_seccomp_the_limits_still_stop_files_sockets_and_processes(altered_sandbox, succeeding):
    assert succeeding(altered_sandbox(NO_RESTRICTED_PYTHON, NO_SECCOMP)) <= {"delete", "signal"}


def test_without_seccomp_scripts_are_off_until_an_admin_agrees(altered_sandbox, sandbox):
    assert wait_for(sandbox.isolation()).strong
    weak = altered_sandbox(NO_SECCOMP)
    assert not wait_for(weak.isolation()).strong
    assert "an admin must switch them on" in str(broken(weak, "return True"))
    assert run(weak, "return True", weak=True).passed
    wait_for(weak.check_script("return True"))


def test_a_fork_that_fails_to_lock_runs_nothing(altered_sandbox):
    sandbox = altered_sandbox(
        NO_SECCOMP,
        "from child import forker, wire",
        "forker._probe = lambda: wire.encode(dict(memory=True, seccomp=True))",
    )
    assert "could not be walled off" in str(broken(sandbox, "return True"))


def test_a_script_has_no_environment_and_no_line_but_its_own(altered_sandbox, monkeypatch):
    monkeypatch.setenv("TEAM_KEY", "sk-0123456789")
    code = """
        import os, posix
        lines = []
        for number in range(3, 200):
            try:
                os.close(number)
                lines.append(number)
            except OSError:
                pass
        return True, repr([dict(os.environ), b"TEAM_KEY" in posix.environ, lines])
    """
    assert run(altered_sandbox(NO_RESTRICTED_PYTHON), code).message == "[{}, False, []]"


def test_a_script_leaves_nothing_for_the_next(sandbox):
    given = context({"list": []})
    leave = (
        "import json, decimal\njson.left = 1\ndecimal.getcontext().prec = 2\nvariables['list'].append(1)\nreturn True"
    )
    find = (
        "import json, decimal\nreturn any([hasattr(json, 'left'), decimal.getcontext().prec == 2, variables['list']])"
    )
    assert run(sandbox, leave, given).passed
    assert not run(sandbox, find, given).passed
    assert len({run(sandbox, "import random\nreturn True, str(random.random())").message for _ in range(2)}) == 2


def test_no_earlier_data_is_in_a_scripts_memory(altered_sandbox):
    sandbox = altered_sandbox(NO_RESTRICTED_PYTHON, NO_SECCOMP, NO_RLIMITS, SAME_USER)
    scan = """
        import re
        spans = [line.split()[0].split("-") for line in open("/proc/self/maps") if " rw-p " in line]
        with open("/proc/self/mem", "rb", 0) as memory:
            for start, end in spans:
                memory.seek(int(start, 16))
                if re.search(rb"card-[0-9]{8}", memory.read(int(end, 16) - int(start, 16))):
                    return True
        return False
    """
    assert run(sandbox, scan, context(texts=["card-12345678"]), weak=True).passed
    assert not run(sandbox, scan, weak=True).passed


def wait_until_dead(pid):
    while True:
        try:
            if Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z":
                return
        except (FileNotFoundError, ProcessLookupError):
            return
        time.sleep(0.01)


def test_a_script_dies_with_its_helper_and_the_next_gets_a_new_one(altered_sandbox):
    sandbox = altered_sandbox(NO_RESTRICTED_PYTHON)
    pids = []

    async def complete(pid, as_json):
        pids.append(int(pid))

    code = "import os, time\nllm_api.complete(str(os.getpid()))\ntime.sleep(600)"
    sleeping = submit(running(sandbox, code, complete=complete, seconds=600))
    while not pids and not sleeping.done():
        time.sleep(0.01)
    forker = int(Path(f"/proc/{pids[0]}/stat").read_text().rpartition(")")[2].split()[1])
    os.kill(forker, signal.SIGKILL)
    assert "crashed" in str(sleeping.exception())
    assert run(sandbox, "return True").passed


APPLICATION = """
from agents.sandbox import Sandbox
from studio.lib.loop import wait_for
from tests.sandbox.support import run
async def complete(prompt, as_json):
    print(flush=True)
sandbox = Sandbox()
wait_for(sandbox.check_pattern("a"))
run(sandbox, "import time; llm_api.complete(''); time.sleep(600)", complete=complete, seconds=600)
"""


def test_every_helper_dies_with_the_application(pytestconfig):
    with subprocess.Popen(
        [sys.executable, "-c", APPLICATION], stdout=subprocess.PIPE, cwd=pytestconfig.rootpath
    ) as app:
        app.stdout.readline()
        helpers = descendants(app.pid)
        app.kill()
    assert len(helpers) == 3
    for pid in helpers:
        wait_until_dead(pid)
