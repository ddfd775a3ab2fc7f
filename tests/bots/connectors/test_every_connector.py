from dataclasses import replace

import pytest
from aiohttp import web

from runs.models import TurnResult
from tests.bots.connectors.stand_ins import booking_bot
from tests.bots.connectors.support import KEY, Chat, refusal, settings_for
from tests.support.suites import case, suite, turn

pytestmark = pytest.mark.parametrize("kind", ["rasa", "openai", "anthropic", "ag-ui", "langgraph"])
BOOKS = case("Books", turn("book", {"exact": "Booked."}))


def test_text_tool_and_slot_conditions_pass_and_fail(serve, run, kind):
    conditions = [{"exact": "Booked."}, {"tool": "book_table"}, {"slot": "city", "value": "Berlin"}]
    negated = [condition | {"negate": True} for condition in conditions]
    server = serve(booking_bot(kind))
    finished = run(suite(settings_for(kind, server.url), case("Books", turn("book", *conditions, *negated))))
    outcomes = [condition["outcome"] for condition in finished.conditions]
    slots = ["error", "error"] if kind in ("openai", "anthropic") else ["passed", "failed"]
    assert outcomes == ["passed", "passed", slots[0], "failed", "failed", slots[1]]


def test_the_same_turn_in_another_session_reads_the_same(serve, kind):
    first, second = (Chat(serve(booking_bot(kind)), kind).say("book") for _ in range(2))
    assert replace(first, seconds=0) == replace(second, seconds=0)


def test_what_it_declares_as_a_blind_spot_is_what_it_does_not_report(serve, kind):
    chat = Chat(serve(booking_bot(kind)), kind)
    reply = chat.say("book")
    unseen = reply.unreported + ["arguments"] * (reply.tool_calls[0]["arguments"] is None)
    assert list(chat.line.client.spec.blind_spots) == unseen


def test_a_sign_in_page_with_status_200_is_an_error_and_is_asked_for_once(serve, kind):
    chat = Chat(serve(lambda _: web.Response(text="<title>Sign in</title>", content_type="text/html")), kind)
    assert "Check its address and its kind. It sent: a web page called “Sign in”." in chat.fault()
    assert len(chat.sent) == 1


def test_a_named_key_is_sent_and_never_stored(serve, run, kind, monkeypatch):
    monkeypatch.setenv("BOT_KEY", KEY)
    server = serve(lambda _: refusal(401, {"error": {"message": f"{KEY} is wrong"}}))
    finished = run(suite(settings_for(kind, server.url, api_key_env="BOT_KEY"), BOOKS))
    [received] = server.received
    places = {"rasa": received.query.get("token"), "langgraph": received.headers.get("x-api-key")}
    assert places.get(kind, received.headers.get("Authorization", "").removeprefix("Bearer ")) == KEY
    assert "[secret] is wrong" in finished.tests[0]["turns"][0]["message"]
    assert KEY not in f"{finished.output}{finished.report}{list(TurnResult.objects.values())}"


def test_no_key_is_picked_up_from_the_environment(serve, run, kind, monkeypatch):
    for variable in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(variable, KEY)
    server = serve(booking_bot(kind))
    assert run(suite(settings_for(kind, server.url), BOOKS)).outcomes == ["passed"]
    assert KEY not in str([(received.headers, received.query) for received in server.received])


def test_a_credential_among_the_plain_headers_is_refused(run, kind):
    finished = run(suite(settings_for(kind, "http://127.0.0.1:9", headers={"X-Api-Key": KEY}), BOOKS))
    assert (finished.code, "looks like a credential" in finished.output) == (2, True)


def test_every_request_goes_through_the_bots_proxy(serve, kind):
    proxy = serve(booking_bot(kind))
    chat = Chat(serve(lambda _: refusal(500, {})), kind, proxy=proxy.url)
    assert (chat.say("book").texts, chat.server.received) == (["Booked."], [])
