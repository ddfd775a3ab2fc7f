"""The commands as real processes."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import urllib.request

import pytest

from benchmarks import workload
from benchmarks.studio import free_port
from studio import __version__
from tests.support.processes import ROOT, Home, descendants, wait_until
from tests.support.suites import bot_data, case, echo, suite, turn


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_stopping_serve_stops_everything(home, how):
    home.serve()
    assert b"Sign in" in urllib.request.urlopen(home.url).read()
    started = descendants(home.server.pid)
    assert len(started) >= 2
    home.server.send_signal(how)
    home.server.wait(20)
    wait_until(lambda: not any(map(is_running, started)))
    assert not is_listening(home.port)
    assert "Traceback" not in home.server.output()


def test_a_taken_port_gets_a_clear_message(home):
    home.serve("--no-worker")
    second = home.command("serve", "--port", home.port)
    assert second.returncode == 2
    assert f"Port {home.port} is already in use" in second.stderr


def test_ctrl_c_keeps_finished_results_and_writes_the_report(home, serve):
    async def hangs_on_the_second(received):
        await asyncio.sleep(60 * (received.json["message"] == "2"))
        return echo(received)

    bot = serve(hangs_on_the_second)
    tests = [case(n, turn(n, {"contains": "said"})) for n in "123"]
    process = home.start("run", home.write(suite(bot_data(bot, concurrency=1), *tests)), "--json", "report.json")
    wait_until(lambda: len(bot.received) == 2)
    process.send_signal(signal.SIGINT)
    assert process.wait(20) == 2
    assert process.output().endswith("The command was interrupted.\n1 passed, 0 failed, 2 errors\n")
    assert json.loads((home.folder / "report.json").read_text())["passed"] == 1


def test_the_workload_fails_exactly_its_planted_tests_from_an_empty_data_folder(tmp_path):
    home, port = Home(tmp_path), free_port()
    with subprocess.Popen([sys.executable, "-m", "benchmarks.standins", "--port", str(port)], cwd=ROOT) as standins:
        try:
            wait_until(lambda: is_listening(port))
            done = home.command("run", home.write(workload.suite(500, port=port)), "--json", "report.json")
            stats = json.load(urllib.request.urlopen(f"http://127.0.0.1:{port}/stats"))
        finally:
            standins.terminate()
    tests = json.loads((tmp_path / "report.json").read_text())["tests"]
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "450 passed, 50 failed, 0 errors")
    assert [n for n, test in enumerate(tests) if test["outcome"] == "failed"] == list(range(9, 500, 10))
    assert (stats["bot_calls"], stats["bot_out_of_order"]) == (2000, 0)


def test_a_plain_run_imports_no_heavy_library_that_it_does_not_use(home, serve):
    file = home.write(suite(serve(echo), case("a", turn("Hi", {"contains": "Hi"}))))
    log = home.command("run", file, PYTHONPROFILEIMPORTTIME="1").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "aiohttp" in imported
    assert not imported & {"anthropic", "celery", "cryptography", "granian", "rich", "RestrictedPython", "xlsxwriter"}
    assert not imported & {"ninja", "jinja2", "markdown_it", "python_calamine", "runs.pages.run", "yaml"}


def test_the_version_is_turnproofs_and_a_mistyped_command_is_no_failure_of_the_bot(home):
    assert home.command("--version").stdout == f"turnproof {__version__}\n"
    mistyped = home.command("rnu", "suite.yaml")
    assert (mistyped.returncode, "Did you mean run?" in mistyped.stderr) == (2, True)


def test_output_is_utf8_whatever_the_locale(home):
    path = home.write(suite({"name": "Demo", "kind": "demo"}, case("Grüße", turn("Hello"))))
    done = home.command("run", path, PYTHONIOENCODING="ascii")
    assert (done.returncode, "Grüße" in done.stdout) == (2, True)
