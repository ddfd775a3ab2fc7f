"""`turnproof run --server` against a real studio, and against servers that misbehave."""

import asyncio
import json
import signal
import threading
import urllib.request
import zipfile

import pytest
from aiohttp import ClientSession, web

from benchmarks.studio import free_port
from runs.reports import REPORTS
from tests.api.conftest import mixed
from tests.support.processes import wait_until
from tests.support.suites import case, echo, suite, turn


def runs_of(studio):
    headers = {"Authorization": f"Bearer {studio.environment['TURNPROOF_TOKEN']}"}
    with urllib.request.urlopen(urllib.request.Request(f"{studio.url}/api/v1/runs", headers=headers)) as answer:
        return json.load(answer)["items"]


@pytest.fixture
def held(serve, studio):
    """A suite whose second test's answer waits for `held.release`."""

    async def answer(received):
        while received.json["message"] == "Wait" and not bot.release.is_set():  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        return echo(received)

    bot = serve(answer)
    bot.release = threading.Event()
    studio.load(suite(bot, *(case(text, turn(text, {"contains": text})) for text in ("Hi", "Wait"))))
    return bot


def test_it_gives_the_summary_reports_and_exit_codes_of_a_local_run_without_a_data_folder(studio, bot, tmp_path):
    studio.load(mixed(bot))
    studio.serve()
    here = studio.command("run", "Suite", "--json", "here.json")
    runner = {"TURNPROOF_HOME": str(tmp_path / "runner"), "DATABASE_URL": "mysql://127.0.0.1/of_the_job"}
    reports = [f"--{key}=there.{report.suffix}" for key, report in REPORTS.items()]
    there = studio.command("run", "Suite", "--server", f"{studio.url}/", "--label", "build=7", *reports, **runner)
    assert (there.returncode, there.stdout) == (1, f"Started {studio.url}/runs/2/\n{here.stdout}")
    local, remote = (json.loads((tmp_path / f"{name}.json").read_text()) for name in ("here", "there"))
    assert (remote.keys(), remote["labels"]) == (local.keys(), {"build": "7"})
    assert [test["message"] for test in remote["tests"]] == [test["message"] for test in local["tests"]]
    assert all((tmp_path / f"there.{report.suffix}").stat().st_size for report in REPORTS.values())
    assert zipfile.ZipFile(tmp_path / "there.xlsx").testzip() is None
    assert not (tmp_path / "runner").exists()

    mistyped = studio.command("run", "Suite", "--server", studio.url, "--tag", "smoek")
    assert mistyped.returncode == 2
    assert mistyped.stdout.endswith("No test has the tag smoek, so nothing is run.\n0 passed, 0 failed, 0 errors\n")
    revoked = studio.command("run", "Suite", "--server", studio.url, TURNPROOF_TOKEN="turnproof_old")
    assert (revoked.returncode, "may have been revoked" in revoked.stderr) == (2, True)


def test_it_outlasts_a_restart_of_the_studio(studio, held):
    studio.serve("--no-worker")
    studio.start("worker")
    command = studio.start("run", "Suite", "--server", studio.url)
    wait_until(lambda: len(held.received) == 2)
    studio.server.terminate()
    studio.server.wait(20)
    wait_until(lambda: "Trying again" in command.output())
    held.release.set()
    studio.start("serve", "--no-worker", "--port", studio.port)
    assert command.wait(60) == 0
    assert command.output().endswith("2 passed, 0 failed, 0 errors\n")


def test_ctrl_c_and_sigterm_cancel_the_run_and_keep_what_is_finished(studio, held, tmp_path):
    studio.serve()
    for number in (signal.SIGINT, signal.SIGTERM):
        command = studio.start("run", "Suite", "--server", studio.url, "--json", "report.json")
        wait_until(lambda: [run for run in runs_of(studio) if run["passed"] and not run["finished"]])
        command.send_signal(number)
        assert command.wait(30) == 2
        report = json.loads((tmp_path / "report.json").read_text())
        assert (report["passed"], report["errors"], report["stop_reason"]) == (1, 1, "Test admin cancelled the run.")


def test_a_lost_answer_starts_no_second_run_and_no_worker_ends_the_wait(studio, bot, serve):
    async def lose_the_first_answer(received):
        async with ClientSession() as session:
            url, headers = studio.url + received.path, received.headers
            async with session.request(received.method, url, headers=headers, data=received.body) as answer:
                return web.Response(status=502 if len(proxy.received) == 1 else answer.status, body=await answer.read())

    studio.load(mixed(bot))
    studio.serve("--no-worker")
    proxy = serve(lose_the_first_answer)
    done = studio.command("run", "Suite", "--server", proxy.url, "--patience", 1)
    assert [(received.method, received.path) for received in proxy.received[:2]] == [("POST", "/api/v1/runs")] * 2
    assert [run["errors"] for run in runs_of(studio)] == [3]
    assert (done.returncode, "No worker is running" in done.stderr) == (2, True)


@pytest.fixture
def ask(command, monkeypatch):
    monkeypatch.setenv("TURNPROOF_TOKEN", "turnproof_secret")
    return lambda url, *options, target="Suite": command("run", target, "--server", url, "--patience", 0, *options)


def test_the_token_is_not_sent_along_a_redirect(ask, serve):
    elsewhere = serve(dict)
    done = ask(serve(lambda _: web.Response(status=307, headers={"Location": elsewhere.url})).url)
    assert (done.code, elsewhere.received) == (2, [])
    assert f"redirects to {elsewhere.url}" in done.output


def test_it_goes_through_the_proxy_that_the_environment_names(ask, serve, monkeypatch):
    direct, proxy = serve(dict), serve(lambda _: web.json_response({"detail": "By proxy."}, status=404))
    monkeypatch.setenv("http_proxy", proxy.url.removeprefix("http://"))
    monkeypatch.setenv("no_proxy", "localhost")
    assert (ask(direct.url).output, direct.received) == ("By proxy.", [])
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    ask(direct.url)
    assert (len(direct.received), len(proxy.received)) == (1, 1)


@pytest.mark.parametrize(
    ("status", "text", "cause"),
    [
        (200, "<h1>Welcome</h1>", "Check --server"),
        (200, '{"outcome": "passed"}', "Check --server"),
        (404, "Not found", "answered 404"),
        (503, "", "The run may have started"),
        (422, '{"detail": "\\u001b[2J"}', "\\u001b[2J"),
    ],
)
def test_an_answer_that_is_not_a_studios_is_no_pass(ask, serve, status, text, cause):
    done = ask(serve(lambda _: web.Response(status=status, text=text)).url)
    assert (done.code, cause in done.output) == (2, True), done.output


def test_a_studio_that_stays_down_is_named(ask):
    port = free_port()
    done = ask(f"http://127.0.0.1:{port}")
    assert (done.code, done.output) == (
        2,
        f"The studio could not be reached at 127.0.0.1:{port}: the connection was refused.",
    )


def test_what_cannot_work_is_refused_before_anything_is_sent(ask, serve, monkeypatch):
    server = serve(dict)
    assert "Leave --server out" in ask(server.url, target="suite.yaml").output
    assert "Script access" in ask(server.url, "--allow-host", "localhost").output
    assert "starts with http://" in ask("").output
    assert "address alone" in ask(f"{server.url}/?token=1").output
    monkeypatch.delenv("TURNPROOF_TOKEN")
    assert "needs a token in TURNPROOF_TOKEN" in ask(server.url).output
    assert server.received == []
