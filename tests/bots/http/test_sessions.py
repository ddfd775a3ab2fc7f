import uuid
from collections import Counter

import pytest
from aiohttp import web

from tests.support.suites import bot_data, case, suite, turn

TOKEN = "token-of-one-session"


class Counting:
    """Says how many messages a conversation has had, however it is told which one is meant."""

    def __init__(self):
        self.counts = Counter()

    def __call__(self, received):
        if received.path == "/sessions":
            return {"data": {"id": uuid.uuid4().int, "token": TOKEN}}
        body = received.json
        given = body.get("id") or received.raw.cookies.get("sid") or received.path.removeprefix("/chat")
        session = given or uuid.uuid4().hex
        self.counts[session] += 1
        count = len(body["history"]) // 2 + 1 if "history" in body else self.counts[session]
        response = web.json_response({"text": str(count), "id": session})
        response.set_cookie("sid", session)
        return response


WAYS = {
    "our id": {"body": {"q": "{{message}}", "id": "{{session}}"}},
    "the bot's id": {
        "body": {"q": "{{message}}", "id": "{{bot_session}}"},
        "mapping": {"replies": "$.text", "session": "$.id"},
    },
    "set-up": {"url": "/chat/{{bot_session}}", "setup": {"path": "/sessions", "session": "$.data.id"}},
    "cookies": {"cookies": True},
    "history": {"body": {"q": "{{message}}", "history": "{{history}}"}},
}


def settings_for(bot, way):
    settings = {"body": {"q": "{{message}}"}, "mapping": {"replies": "$.text"}} | WAYS[way]
    return settings | {"url": bot.url + settings.get("url", "/chat")}


@pytest.mark.parametrize("way", WAYS)
def test_tests_that_run_together_each_keep_their_own_session(serve, talk, way):
    bot = serve(Counting())
    assert talk(bot, "a", "b", "c", tests=4, **settings_for(bot, way)).said == [["1", "2", "3"]] * 4


def test_the_bots_id_is_left_out_until_it_is_known(serve, talk):
    bot = serve(Counting())
    talk(bot, "a", "b", **settings_for(bot, "the bot's id"))
    assert [list(received.json) for received in bot.received] == [["q"], ["q", "id"]]


@pytest.mark.parametrize(
    ("way", "cause"), [("the bot's id", "no session id at $.id"), ("set-up", "set-up request failed")]
)
def test_a_session_id_that_does_not_come_is_an_error(serve, talk, way, cause):
    bot = serve(lambda _: {"text": "Hi"})
    assert cause in talk(bot, "a", "b", **settings_for(bot, way)).fault
    assert len(bot.received) == 1


def test_history_is_written_in_the_bots_own_shape_and_spliced_into_a_list(serve, talk):
    bot = serve(lambda _: {"replies": ["One", "Two"]})
    history = {"user": {"me": "{{text}}"}, "bot": {"you": "{{text}}"}}
    talk(bot, 'a "b"', "c", body=[{"rule": 1}, "{{history}}", {"me": "{{message}}"}], history=history)
    assert bot.received[1].json == [{"rule": 1}, {"me": 'a "b"'}, {"you": "One\nTwo"}, {"me": "c"}]


def test_a_set_up_token_and_cookies_are_sent_and_never_stored(serve, talk, stored):
    counting = Counting()
    bot = serve(counting)
    setup = {"path": "/sessions", "token": "$.data.token"}
    talk(bot, "a", "b", **settings_for(bot, "cookies"), setup=setup, headers={"Authorization": "Bearer {{token}}"})
    assert [sent.headers.get("Authorization") for sent in bot.received] == [None, *[f"Bearer {TOKEN}"] * 2]
    [cookie] = counting.counts
    assert "[secret]" in stored()
    assert TOKEN not in stored()
    assert cookie not in stored()


def test_the_jar_lies_over_saved_cookies_and_forgets_what_is_taken_away(serve, talk, monkeypatch):
    changes = iter(["lang=de; Path=/", "lang=; Max-Age=0", "x=1"])
    bot = serve(lambda _: web.json_response({"replies": ["Hi"]}, headers={"Set-Cookie": next(changes)}))
    monkeypatch.setenv("JAR", "login=abc; lang=en")
    talk(bot, "a", "b", "c", cookies=True, headers_env={"cookie": "JAR"})
    assert [sent.headers["Cookie"] for sent in bot.received] == [
        "login=abc; lang=en",
        "login=abc; lang=de",
        "login=abc",
    ]


def test_a_greeting_can_be_checked_and_opens_every_session(serve, run):
    bot = serve(lambda received: {"replies": ["Welcome" if received.path == "/start" else "Sure"]})
    opening = {"path": "/start", "body": {"session": "{{session}}"}}
    tests = [
        case(name, {"greeting": True, "conditions": [{"exact": name}]}, turn("Hi", {"exact": "Sure"}))
        for name in ("Welcome", "Goodbye")
    ]
    finished = run(suite(bot_data(bot, opening=opening), *tests, case("Unheard", turn("Hi", {"exact": "Sure"}))))
    assert finished.outcomes == ["passed", "failed", "passed"]
    paths = {}
    for received in bot.received:
        paths.setdefault(received.json["session"], []).append(received.path)
    assert sorted(paths.values()) == [["/start"], ["/start", "/chat"], ["/start", "/chat"]]


def test_another_address_takes_the_set_up_request_along(serve, run):
    written, other = serve(Counting()), serve(Counting())
    document = suite(bot_data(written, **settings_for(written, "set-up")), case("One", turn("a", {"exact": "1"})))
    assert run(document, "--bot-url", other.url + "/chat/{{bot_session}}").code == 0
    assert (len(written.received), len(other.received)) == (0, 2)
