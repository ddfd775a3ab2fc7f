"""The health endpoint, the System page, logs, keys, and life behind a TLS proxy."""

import http.client
import json
from datetime import timedelta

import psutil
import pytest
from django.utils import timezone

from benchmarks.studio import Studio, free_port
from runs.models import Process, Run
from runs.work import claims
from runs.work.presence import arrive, bury_the_silent
from tests.support.processes import wait_until
from tests.support.suites import bot_data, case, echo, suite, turn

PUBLIC = "https://tests.example.com"


def test_the_system_page_shows_workers_living_and_dead_and_the_queue(admin, load, serve):
    admin.post(f"/suites/{load(suite(serve(echo), *(case(n, turn()) for n in 'abc'))).pk}/run/")
    for token in ("live", "dead"):
        arrive(token, True)
    claims.claim(Run.objects.get().pk, "dead", 1)
    Process.objects.filter(pk="dead").update(seen_at=timezone.now() - timedelta(seconds=16))
    bury_the_silent()
    page = admin.get("/system/").text
    for text in ("✓ Running", "! Dead", "<dt>Tests waiting</dt><dd>2<", "played</dt><dd>1<", "free of", "No scheduler"):
        assert text in page


def test_behind_a_tls_proxy_one_setting_makes_it_safe(home):
    home.environment |= {"TURNPROOF_URL": PUBLIC, "TURNPROOF_LOG_FORMAT": "json"}
    checked = home.command("check", "--deploy", "--fail-level", "WARNING")
    assert checked.returncode == 0, checked.stderr
    home.serve()

    def ask(path, **headers):
        line = http.client.HTTPConnection("127.0.0.1", home.port)
        line.request("GET", path, headers={"Host": "tests.example.com"} | headers)
        return line.getresponse()

    page = ask("/sign-in/")
    assert (page.status, "Secure" in page.headers["Set-Cookie"]) == (200, True)
    assert page.headers["Strict-Transport-Security"].startswith("max-age=")
    assert ask("/sign-in/", **{"X-Forwarded-Proto": "http"}).headers["Location"] == f"{PUBLIC}/sign-in/"
    assert ask("/sign-in/", Host="other.example.com").status == 400
    wait_until(lambda: json.load(ask("/health/")) == {"database": True, "workers": 1, "scheduler": True})

    def logged():
        return [json.loads(line) for line in home.server.output().splitlines() if line.startswith("{")]

    ready = wait_until(lambda: [line for line in logged() if line["message"] == "The worker is ready."])
    assert {"timestamp", "levelname", "name", "worker"} <= ready[0].keys()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("TURNPROOF_URL", "tests.example.com"),
        ("TURNPROOF_URL", "https://example.com/turnproof"),
        ("TURNPROOF_URL", "https://example.com:port"),
        ("DATABASE_URL", "mysql://user:hush@127.0.0.1/turnproof"),
        ("DATABASE_URL", "postgres://user:hush/hush@127.0.0.1/turnproof"),
        ("DATABASE_URL", "postgres://user:hush@127.0.0.1"),
        ("CELERY_BROKER_URL", "127.0.0.1:6379"),
        ("TURNPROOF_EMAIL_URL", "mail.example.com"),
        ("TURNPROOF_TRUSTED_PROXIES", "nginx"),
        ("TURNPROOF_WORKER_CAPACITY", "0"),
        ("TURNPROOF_LOG_FORMAT", "xml"),
        ("TURNPROOF_HOME", __file__),
    ],
)
def test_a_variable_that_cannot_work_is_named_and_is_not_a_failed_test(home, name, value):
    refused = home.command("run", "Suite", **{name: value})
    [line] = refused.stderr.splitlines()
    assert (refused.returncode, name in line, "hush" in line) == (2, True, False)


def test_the_lines_of_the_web_server_and_of_celery_are_json_too(home):
    home.environment |= {"TURNPROOF_LOG_FORMAT": "json", "CELERY_BROKER_URL": f"redis://127.0.0.1:{free_port()}/0"}
    server = home.serve().server

    def writers():
        lines = server.output().partition("#")[2].splitlines()[1:]
        return {json.loads(line)["name"].partition(".")[0] for line in lines}

    wait_until(lambda: "celery" in writers())
    for child in psutil.Process(server.pid).children():
        if "resource_tracker" not in " ".join(child.cmdline()):
            child.kill()
    wait_until(lambda: "_granian" in writers() and "The worker stopped" in server.output())


def test_a_lost_key_stops_the_studio_with_a_clear_message_and_destroys_nothing(home, serve):
    bot, key = serve(echo), home.data / "encryption.key"
    home.load(suite(bot_data(bot, url=f"{bot.url}/?token=a-secret-token"), case("a", turn("Hi", {"contains": "Hi"}))))
    studio = Studio(home.serve().port)
    studio.sign_up(home.setup_link)
    wait_until(lambda: "Fully walled off" in studio.open("/system/"))
    home.stop()
    right = key.read_text()
    key.unlink()
    for command in (["serve"], ["worker"], ["scheduler"], ["import", "suite.json"], ["run", "Suite"]):
        refused = home.command(*command)
        assert (refused.returncode, "encryption key" in refused.stderr) == (2, True), command

    assert home.command("accept-key").returncode == 0
    home.serve()
    home.stop()
    assert home.command("run", "Suite", TURNPROOF_ENCRYPTION_KEY=right).returncode == 0
    assert bot.received[0].query == {"token": "a-secret-token"}
