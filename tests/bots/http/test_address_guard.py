"""Every way out meets the guard. Loopback plays the refused address, so a broken guard reaches only these servers."""

import socket
from ipaddress import ip_network

import pytest

from studio.lib import addresses
from tests.support.suites import case, suite, turn

REFUSAL = "link-local or cloud metadata address"


@pytest.fixture
def refused(serve, monkeypatch):
    """A server behind a name that resolves to a refused address."""
    server, real = serve(lambda _: {"replies": ["Fine"]}), socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest, **more: real("127.0.0.1", *rest, **more))
    monkeypatch.setattr(addresses, "REFUSED_NETWORKS", [ip_network("127.0.0.1")])
    monkeypatch.setenv("KEY", "a-key-for-nobody")
    yield f"inner.test:{server.port}"
    assert server.received == []


def test_a_proxy_at_a_refused_address_is_not_called(talk, serve, refused, monkeypatch):
    async def lets_the_bot_through(_):
        pass

    monkeypatch.setattr("studio.lib.http.check_for_proxy", lets_the_bot_through)
    assert f"through its proxy: it is a {REFUSAL}" in talk(serve(dict), proxy=f"http://{refused}").fault


def test_a_token_address_that_is_refused_is_not_called(talk, serve, refused):
    oauth = {"token_url": f"http://{refused}/token", "client_id": "desk", "client_secret_env": "KEY"}
    fault = talk(serve(dict), oauth=oauth).fault
    assert f"token address could not be reached at {refused}: it is a {REFUSAL}" in fault


def verdict_of(run, condition, *options, **agents):
    document = suite({"name": "Demo", "kind": "demo"}, case("Test", turn("Hi", condition)), **agents)
    [verdict] = run(document, *options).tests[0]["turns"][0]["conditions"]
    return verdict["outcome"], REFUSAL in verdict["message"]


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_provider_at_a_refused_address_is_not_called(run, refused, kind):
    provider = {"name": "Model", "kind": kind, "model": "m", "url": f"http://{refused}/v1", "api_key_env": "KEY"}
    assert verdict_of(run, {"semantic": "Is it kind?"}, providers=[provider]) == ("error", True)


def test_a_script_cannot_call_a_refused_address_even_if_its_host_is_allowed(run, refused):
    script = {"name": "Calls", "code": f"http.get('http://{refused}/')\nreturn True"}
    assert verdict_of(run, {"script": "Calls"}, "--allow-host", refused, scripts=[script]) == ("error", True)
