import asyncio

import pytest
from aiohttp import web

from agents.sandbox import AllowedHosts, hosts, normalise_host
from benchmarks.studio import free_port
from studio.lib.http import Http
from studio.lib.loop import wait_for
from studio.lib.masking import Masker
from tests.sandbox.support import broken, run

TOKEN = "sk-0123456789abcdef"
SECRET = {"Authorization": f"Bearer {TOKEN}"}


@pytest.fixture
def allow():
    http = Http()
    yield lambda allowed: AllowedHosts(allowed, http, Masker()).fetch
    wait_for(http.close())


def host(server):
    return f"127.0.0.1:{server.port}"


def redirect(url, status=302):
    return lambda _: web.Response(status=status, headers={"Location": url})


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        (" API.Example.com. ", "api.example.com"),
        ("localhost:08080", "localhost:8080"),
        ("bücher.example", "xn--bcher-kva.example"),
        ("[0:0::1]:80", "[::1]:80"),
    ],
)
def test_a_host_has_one_spelling(typed, key):
    assert normalise_host(typed) == key


@pytest.mark.parametrize("typed", ["", "https://a.example", "a.example/b", "*.example", "a b", "a:0", "a:70000", "u@a"])
def test_what_is_not_a_host_is_refused(typed):
    with pytest.raises(ValueError, match="must be a host"):
        normalise_host(typed)


def test_calls_work_as_in_requests(sandbox, serve, allow):
    server = serve(lambda got: web.json_response({"n": 1}, status=404 if got.path == "/gone" else 200))
    code = f"""
        url = "{server.url}"
        found = http.get(url + "/New York?a=1", params={{"b": ["é", 2], "c": None}}, headers={{"X-Team": "qa"}})
        http.post(url, json={{"q": "é"}})
        http.post(url, data={{"q": "a b"}})
        gone = http.post(url + "/gone", "plain")
        try:
            gone.raise_for_status()
        except http.HTTPError:
            return found.ok and not gone.ok, f"{{gone.status_code}} {{found.json()}} {{found.headers['content-type']}}"
    """
    result = run(sandbox, code, fetch=allow({host(server): {}}))
    assert (result.passed, result.message) == (True, "404 {'n': 1} application/json; charset=utf-8")
    get, as_json, as_form, as_text = server.received
    assert (get.path, list(get.raw.query.items())) == ("/New York", [("a", "1"), ("b", "é"), ("b", "2")])
    assert get.headers["X-Team"] == "qa"
    assert (as_json.json, as_json.headers["Content-Type"]) == ({"q": "é"}, "application/json")
    assert (as_form.body, as_text.body) == (b"q=a+b", b"plain")


def test_a_host_that_is_not_allowed_gets_nothing(sandbox, serve, allow):
    other = serve(lambda _: {})
    allowed = serve(redirect(other.url))
    fetch = allow({host(allowed): {}})
    for url in (other.url, allowed.url):
        assert f"{host(other)} is not among the hosts" in str(broken(sandbox, f"http.get({url!r})", fetch=fetch))
    for url in (f"{allowed.url}@{host(other)}", f"{other.url}\\@{host(allowed)}", f"ftp://{host(allowed)}", "/a"):
        assert "must start with http" in str(broken(sandbox, f"http.get({url!r})", fetch=fetch))
    assert (len(allowed.received), other.received) == (1, [])


def test_a_bare_host_allows_any_port_unless_it_has_secrets(sandbox, serve, allow):
    server = serve(lambda _: {})
    code = f"return http.get('{server.url}').ok"
    assert "go only to https" in str(broken(sandbox, code, fetch=allow({"127.0.0.1": SECRET})))
    assert not server.received
    assert run(sandbox, code, fetch=allow({"127.0.0.1": {}})).passed


def test_secret_headers_are_sent_and_cannot_be_read_back(sandbox, serve, allow):
    server = serve(lambda got: web.Response(text=got.headers["Authorization"], headers={"X-Echo": TOKEN}))
    code = f"""
        answer = http.get("{server.url}", headers={{"authorization": "mine"}})
        return True, answer.text + answer.headers["X-Echo"]
    """
    assert run(sandbox, code, fetch=allow({host(server): SECRET})).message == "[secret][secret]"
    assert server.received[0].headers.getall("Authorization") == [f"Bearer {TOKEN}"]


@pytest.mark.parametrize(("status", "method", "body"), [(302, "GET", b""), (307, "POST", b"order")])
def test_a_redirect_to_another_allowed_host_carries_no_credential(sandbox, serve, allow, status, method, body):
    second = serve(lambda _: {})
    first = serve(redirect(f"{second.url}/?from={TOKEN}", status))
    code = f"return http.post('{first.url}', 'order', headers={{'X-Api-Key': 'mine'}}).ok"
    assert run(sandbox, code, fetch=allow({host(first): SECRET, host(second): {"X-Own": "second-secret"}})).passed
    [got] = second.received
    assert (got.method, got.body, got.query, got.headers["X-Own"]) == (
        method,
        body,
        {"from": "[secret]"},
        "second-secret",
    )
    assert "Authorization" not in got.headers
    assert "X-Api-Key" not in got.headers


@pytest.mark.parametrize(
    ("handler", "options", "cause"),
    [
        (redirect("/again"), "", "redirected more than 5 times"),
        (redirect("http://["), "", "not valid"),
        (lambda _: web.Response(body=b"x" * 3_000_000), "", "more than 2 MB"),
        (lambda _: asyncio.Event().wait(), "timeout=0.1", "time limit of 0.1 s"),
        (lambda _: {}, "data='x' * 1_100_000", "larger than 1 MB"),
        (lambda _: {}, "headers={'Host': 'other'}", "cannot set the header Host"),
        (lambda _: {}, "headers={'A': 'b\\r\\nC: d'}", "one line"),
        (lambda _: {}, "timeout=0", "more than 0"),
        (lambda _: {}, "verify=False", "no option “verify”"),
    ],
)
def test_a_broken_call_is_an_error(sandbox, serve, allow, handler, options, cause):
    server = serve(handler)
    code = f"try:\n    http.post('{server.url}', {options})\nexcept Exception:\n    return False"
    error = broken(sandbox, code, fetch=allow({host(server): {}}))
    assert cause in str(error)
    assert error.line == 2


def test_a_script_cannot_ask_for_more_time(sandbox, serve, allow, monkeypatch):
    monkeypatch.setattr(hosts, "MAX_SECONDS", 0.1)
    server = serve(lambda _: asyncio.Event().wait())
    assert "0.1 s" in str(broken(sandbox, f"http.get('{server.url}', timeout=600)", fetch=allow({host(server): {}})))


def test_a_host_that_is_down_is_an_error(sandbox, allow):
    code = f"http.get('http://127.0.0.1:{free_port()}')"
    assert "connection was refused" in str(broken(sandbox, code, fetch=allow({"127.0.0.1": {}})))


def test_calls_are_capped(sandbox, serve, allow):
    server = serve(lambda _: {})
    error = broken(sandbox, f"while True: http.get('{server.url}')", fetch=allow({host(server): {}}), http_calls=2)
    assert "limit of 2 http calls" in str(error)
    assert len(server.received) == 2
