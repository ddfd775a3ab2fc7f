import base64
from urllib.parse import parse_qs

import pytest
from aiohttp import web

from tests.bots.http.shapes import KEY


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setenv("KEY", KEY)
    monkeypatch.setenv("PAIR", f"desk:{KEY}")


class Authority:
    """Gives out tokens, and plays a bot that takes each for `uses` messages and repeats it."""

    def __init__(self, serve, uses=100, **more):
        self.tokens, self.taken = [], []
        self.uses, self.more = uses, more
        self.server, self.bot = serve(self.issue), serve(self.answer)
        self.oauth = {"token_url": self.server.url, "client_id": "desk", "client_secret_env": "KEY", "scope": "chat"}

    def issue(self, _):
        self.tokens.append(f"access-token-{len(self.tokens)}")
        return {"access_token": self.tokens[-1], **self.more}

    def answer(self, received):
        token = received.headers["Authorization"].removeprefix("Bearer ")
        if self.taken.count(token) >= self.uses:
            return web.Response(status=401)
        self.taken.append(token)
        return {"replies": [f"You are {token}"]}


def test_secrets_from_variables_go_where_they_are_named_and_are_never_stored(serve, talk, stored):
    bot = serve(lambda received: {"replies": [f"{received.body} {received.query} {received.headers}"]})
    named = {"headers_env": {"X-Key": "KEY"}, "query_env": {"key": "KEY"}, "secrets_env": {"k": "KEY"}}
    assert talk(bot, body={"q": "{{message}}", "k": "{{secret.k}}"}, basic_auth_env="PAIR", **named).code == 0
    [sent] = bot.received
    assert sent.headers["X-Key"] == sent.query["key"] == sent.json["k"] == KEY
    encoded = sent.headers["Authorization"].removeprefix("Basic ")
    assert base64.b64decode(encoded).decode() == f"desk:{KEY}"
    assert KEY not in stored()
    assert encoded not in stored()


def test_a_credential_written_in_a_body_is_sent_and_never_stored(serve, talk, stored):
    bot = serve(lambda _: {"replies": ["Hi"]})
    talk(bot, body={"q": "{{message}}", "apiKey": KEY, "author": "tester"}, setup={"body": {"password": KEY}})
    assert [sent.json for sent in bot.received] == [
        {"password": KEY},
        {"q": "Hello", "apiKey": KEY, "author": "tester"},
    ]
    assert KEY not in stored()
    assert "tester" in stored()


def test_a_secret_that_is_missing_is_named_and_nothing_is_sent(serve, talk):
    bot = serve(lambda _: {"replies": ["Hi"]})
    assert "no secret value called k" in talk(bot, body={"q": "{{message}}", "k": "{{secret.k}}"}).fault
    assert bot.received == []


def test_one_token_serves_all_sessions_and_is_never_stored(serve, talk, stored):
    authority = Authority(serve, expires_in=3600)
    assert talk(authority.bot, "a", "b", tests=5, oauth=authority.oauth).said == [["You are [secret]"] * 2] * 5
    [asked] = authority.server.received
    assert parse_qs(asked.body.decode()) == {"grant_type": ["client_credentials"], "scope": ["chat"]}
    assert base64.b64decode(asked.headers["Authorization"][6:]).decode() == f"desk:{KEY}"
    assert "access-token" not in stored()


def test_a_token_that_has_run_out_is_renewed_before_sending(serve, talk):
    authority = Authority(serve, uses=1, expires_in=0)
    assert talk(authority.bot, "a", "b", oauth=authority.oauth | {"credentials_in": "body"}).code == 0
    assert len(authority.bot.received) == 2
    assert parse_qs(authority.server.received[0].body.decode())["client_secret"] == [KEY]


def test_a_refused_token_is_replaced_and_the_message_is_taken_once(serve, talk):
    authority = Authority(serve, uses=2)
    assert talk(authority.bot, "a", "b", "c", oauth=authority.oauth).code == 0
    assert authority.taken == ["access-token-0", "access-token-0", "access-token-1"]


@pytest.mark.parametrize(("status", "requests"), [(401, 2), (403, 1), (500, 1)])
def test_only_a_401_is_sent_again_and_only_once(serve, talk, status, requests):
    bot = serve(lambda _: web.Response(status=status))
    assert f"answered {status}" in talk(bot, oauth=Authority(serve).oauth).fault
    assert len(bot.received) == requests


def test_a_refused_client_is_an_error_and_the_bot_is_sent_nothing(serve, talk):
    authority = Authority(serve)
    authority.server.handler = lambda _: web.json_response({"error": f"invalid_client {KEY}"}, status=400)
    assert (
        'token address answered 400: {"error": "invalid_client [secret]"}'
        in talk(authority.bot, oauth=authority.oauth).fault
    )
    assert authority.bot.received == []
