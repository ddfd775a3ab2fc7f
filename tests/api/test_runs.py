from concurrent.futures import ThreadPoolExecutor
from ipaddress import ip_network

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from runs.models import Run
from runs.reports import REPORTS
from studio.accounts.models import Role
from studio.lib import addresses
from tests.api.conftest import mixed, start
from tests.support.suites import bot_data, echo


def names(client, run, query=""):
    return [test["name"] for test in client.get(f"/api/v1/runs/{run['id']}/results?{query}").json()["items"]]


def test_a_run_is_started_followed_and_read(author, saved, work):
    run = start(author, options={"max_calls": 5}).json()
    assert (run["outcome"], run["finished"], run["total"], run["has_worker"]) == ("running", None, 3, False)
    assert names(author, run) == []
    work()
    path = f"/api/v1/runs/{run['id']}"
    run = author.get(path).json()
    assert [run[key] for key in ("outcome", "passed", "failed", "errors", "started_by")] == [
        *("failed", 1, 1, 1),
        "Test author",
    ]
    assert Run.objects.get().plan["options"]["max_calls"] == 5
    assert author.get(f"{path}/results").json()["items"] == author.get(f"{path}/reports/json").json()["tests"]
    assert (names(author, run, "outcome=error"), names(author, run, "offset=1&limit=1")) == (["Errs"], ["Fails"])
    for kind, report in REPORTS.items():
        download = author.get(f"{path}/reports/{kind}")
        assert (download.status_code, download["Content-Type"]) == (200, report.media_type)


@pytest.mark.parametrize(("tags", "chosen"), [(["smoke"], ["Passes", "Fails"]), (["slow", "smoke"], None)])
def test_tags_choose_each_test_once(author, saved, work, tags, chosen):
    run = start(author, tags=tags).json()
    work()
    assert names(author, run) == (chosen or ["Passes", "Fails", "Errs"])


def test_a_tag_that_matches_nothing_is_no_pass(author, saved):
    run = start(author, tags=["smoke", "smoek"]).json()
    assert (run["outcome"], run["total"]) == ("error", 0)
    assert run["stop_reason"] == "No test has the tag smoek, so nothing is run."


def test_another_saved_bot_can_be_named(author, saved, load, serve, work, bot):
    other = serve(echo)
    load(mixed(bot_data(other, name="Other"), name="Second"))
    assert start(author, bot="Other").json()["bot"] == "Other"
    work()
    assert (bool(other.received), bot.received) == (True, [])


def test_cancelling_makes_errors_of_unfinished_tests_and_can_be_repeated(author, saved, program):
    cancel = f"/api/v1/runs/{start(author).json()['id']}/cancel"
    assert program(Role.REVIEWER).post(cancel).status_code == 403
    run = author.post(cancel).json()
    assert (run["outcome"], run["errors"], run["stop_reason"]) == ("error", 3, "Test author cancelled the run.")
    assert author.post(cancel).json() == run


def test_requests_with_one_key_start_one_run_even_at_once(author, saved, program):
    def ask(_):
        try:
            return start(Client(headers={"Authorization": f"Bearer {author.token}"}), "key").status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(ask, range(4))) == [200, 200, 200, 201]
    assert start(author, "key", tags=["smoke"]).status_code == 409
    assert Run.objects.count() == 1
    assert start(program(Role.AUTHOR), "key").status_code == 201


def test_runs_are_filtered_with_no_more_queries_for_more_runs(author, saved):
    def found(query):
        with CaptureQueriesContext(connection) as queries:
            return [run["id"] for run in author.get(f"/api/v1/runs?{query}").json()["items"]], len(queries)

    first, second, third = (start(author, labels={"commit": c, "ci": "yes"}).json()["id"] for c in ("ab", "abc", "AB"))
    assert found("label=commit=ab&label=ci=yes") == ([first], found("")[1])
    author.post(f"/api/v1/runs/{second}/cancel")
    assert found("suite=Suite&outcome=running")[0] == [third, first]


@pytest.mark.parametrize(
    ("order", "status", "cause"),
    [
        ({"suite": "Other"}, 404, "no suite called “Other”. Saved suites: Suite."),
        ({"bot": "Other"}, 404, "no bot called “Other”. Saved bots: Bot."),
        ({"tag": ["smoke"]}, 422, "tag: This key is not known here."),
        ({"tags": "smoke"}, 422, "tags: It must be a list."),
        ({"suite": "a\0b"}, 422, "suite: It holds a NUL"),
        ({"labels": {"a b": "c"}}, 422, "labels.a b: It must be up to 64 letters"),
        ({"labels": {"a": "one\nb=two"}}, 422, "labels.a: It must be one line."),
        ({"options": {"max_calls": -1}}, 422, "options.max_calls: It must be greater than or equal to 0."),
        ({"bot_url": ""}, 422, "starts with http:// or https://"),
    ],
)
def test_a_faulty_order_is_refused_with_its_cause(author, saved, order, status, cause):
    refused = start(author, **order)
    assert (refused.status_code, Run.objects.count()) == (status, 0)
    assert cause in refused.json()["detail"]


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "cause"),
    [
        ("GET", "/api/v1/runs/7", "", 404, "There is no run 7."),
        ("GET", f"/api/v1/runs/{10**30}", "", 404, "There is no run"),
        ("GET", "/api/v1/runs/x", "", 422, "run_id: It must be a valid integer"),
        ("GET", "/api/v1/runs/7/reports/pdf", "", 422, "'junit'"),
        ("GET", "/api/v1/runs?limit=201", "", 422, "limit: It must be less than or equal to 200."),
        ("GET", "/api/v1/runs?label=abc", "", 422, "NAME=VALUE"),
        ("GET", "/api/v1/runs/", "", 404, "The API has no /api/v1/runs/."),
        ("POST", "/api/runs", "", 404, "The API has no /api/runs."),
        ("DELETE", "/api/v1/runs", "", 405, "not DELETE"),
        ("POST", "/api/v1/runs", "{", 400, "The body is not JSON"),
        ("POST", "/api/v1/runs", "", 422, "The body: It is required."),
        ("POST", "/api/v1/imports", "", 422, "files: It is required."),
    ],
)
def test_every_error_is_json_that_names_its_cause(author, method, path, body, status, cause):
    response = author.generic(method, path, body, "application/json")
    assert response.status_code == status
    assert cause in response.json()["detail"]


def test_a_preview_on_another_port_gets_none_of_the_bots_secrets(program, load, bot, serve, work):
    admin, preview = program(Role.ADMIN), serve(echo)
    load(mixed(bot_data(bot, url=f"{bot.url}/chat?token=saved-secret")))
    start(admin, bot_url=f"{preview.url}/chat")
    start(admin, bot_url=f"{bot.url}/next")
    work()
    assert {str(received.query) for received in preview.received} == {"{}"}
    assert {(received.path, received.query["token"]) for received in bot.received} == {("/next", "saved-secret")}
    assert not Run.objects.exclude(bot=None).exists()


@pytest.mark.parametrize(
    ("listed", "status"), [([], 403), (["localhost"], 403), (["127.0.0.1:1"], 403), (["127.0.0.1"], 201), (["*"], 201)]
)
def test_an_author_points_a_run_only_at_listed_hosts(author, saved, bot, settings, listed, status):
    settings.PREVIEW_HOSTS = listed
    answer = start(author, bot_url=f"{bot.url}/other")
    assert (answer.status_code, Run.objects.exists()) == (status, status == 201)
    assert status == 201 or "TURNPROOF_PREVIEW_HOSTS" in answer.json()["detail"]


def test_the_address_guard_holds_for_admins_too(program, saved, bot, work, monkeypatch):
    """Loopback plays the refused address."""
    monkeypatch.setattr(addresses, "REFUSED_NETWORKS", [ip_network("127.0.0.1"), ip_network("::1")])
    admin = program(Role.ADMIN)
    assert "never calls" in start(admin, bot_url=bot.url).json()["detail"]
    by_name = start(admin, bot_url=f"http://localhost:{bot.port}", tags=["smoke"]).json()
    work()
    assert "never calls" in admin.get(f"/api/v1/runs/{by_name['id']}/summary").text
    assert bot.received == []
