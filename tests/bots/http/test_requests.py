import json
from urllib.parse import parse_qs, unquote

import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from studio.bots.connectors.http.calls import fill_body

AWKWARD = ['Say "hi"\nD:\\new', "42", "{{ session }} & {% off =+%41", "Grüße 🙂"]


def fine(_):
    return {"replies": ["Fine"]}


@pytest.mark.parametrize("body", ['{"q": "{{ message }}"}', {"q": "{{message}}"}])
def test_a_message_reaches_a_json_body_as_that_exact_text(serve, talk, body):
    bot = serve(fine)
    assert talk(bot, *AWKWARD, body=body).code == 0
    assert [received.json for received in bot.received] == [{"q": message} for message in AWKWARD]


def test_a_message_reaches_a_form_as_that_exact_text(serve, talk):
    bot = serve(fine)
    talk(bot, *AWKWARD, body="q={{message}}&lang=en", body_format="form")
    assert [parse_qs(sent.body.decode()) for sent in bot.received] == [{"q": [m], "lang": ["en"]} for m in AWKWARD]
    assert bot.received[0].headers["Content-Type"] == "application/x-www-form-urlencoded"


def test_plain_text_goes_both_ways(serve, talk):
    bot = serve(lambda received: web.Response(text=received.body.decode()))
    assert talk(bot, *AWKWARD, body="{{message}}", body_format="text", mapping={"format": "text"}).said == [AWKWARD]


def test_a_message_in_the_address_is_escaped_and_no_body_is_sent(serve, talk):
    bot = serve(fine)
    talk(bot, "a/b?c&d=#e", method="GET", url=f"{bot.url}/say/{{{{ message }}}}?q={{{{message}}}}")
    [sent] = bot.received
    assert (sent.method, sent.query, sent.body) == ("GET", {"q": "a/b?c&d=#e"}, b"")
    assert [unquote(step) for step in sent.raw.rel_url.raw_parts] == ["/", "say", "a/b?c&d=#e"]


@pytest.mark.parametrize(
    ("message", "settings"), [("a\nX-Role: admin", {"headers": {"X-Said": "{{message}}"}}), ("..", {})]
)
def test_a_message_cannot_add_a_header_or_leave_its_path(serve, talk, message, settings):
    bot = serve(fine)
    assert "cannot be made" in talk(bot, message, url=f"{bot.url}/say/{{{{message}}}}", **settings).fault
    assert bot.received == []


@given(st.text(), st.text())
def test_any_text_survives_any_body(message, session):
    values = {"message": message, "session": session}
    filled = fill_body('{"q": "{{message}}", "in": ["<{{session}}>", 1]}', "json", values)
    assert json.loads(filled) == {"q": message, "in": [f"<{session}>", 1]}
    form = parse_qs(fill_body("q={{message}}&s={{session}}", "form", values), keep_blank_values=True)
    assert form == {"q": [message], "s": [session]}


def test_the_default_request_has_slots_only_at_first(serve, talk):
    bot = serve(fine)
    talk(bot, "One", "Two", slots={"bags": 0})
    first, second = (received.json for received in bot.received)
    assert first == {"session": second["session"], "message": "One", "slots": {"bags": 0}}
    assert list(second) == ["session", "message"]


def test_slots_that_the_request_cannot_carry_are_an_error(serve, talk):
    assert "no {{slots}}" in talk(serve(fine), slots={"bags": 1}, body={"q": "{{message}}"}).fault


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"body": '{"q": {{message}}}'}, "Put placeholders in quotes"),
        ({"body": '{"q": "{{mesage}}"}'}, "{{mesage}} is not known"),
        ({"body": '{"q": "fixed"}'}, "Nothing carries the message"),
        ({"url": "http://{{session}}.example.com/"}, "host cannot hold a placeholder"),
        ({"url": "file:///chat"}, "starts with http://"),
        ({"opening": {"body": '{"q": "{{message}}"}'}}, "{{message}} is not known"),
        ({"setup": {"path": "//other.example.com/new"}}, "on the bot's own host"),
        ({"mapping": {"replies": "messages.text"}}, "is not a JSONPath"),
        ({"mapping": {"replies": "$.a", "session": "$.id"}}, "Nothing sends this id back"),
        ({"ca": "my certificate"}, "PEM"),
    ],
)
def test_settings_that_cannot_work_are_refused_with_the_cause(serve, talk, settings, cause):
    bot = serve(fine)
    finished = talk(bot, **settings)
    assert (finished.code, bot.received) == (2, [])
    assert cause in finished.output


def test_a_get_whose_connection_drops_is_not_sent_again(serve, talk):
    bot = serve(lambda received: received.raw.transport.close())
    assert "broke off" in talk(bot, method="GET", url=f"{bot.url}/?q={{{{message}}}}").fault
    assert len(bot.received) == 1
