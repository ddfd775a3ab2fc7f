import pytest
from aiohttp import web

from studio.lib.http import Http
from tests.bots.connectors.stand_ins import Rasa, action, slot, utter
from tests.bots.connectors.support import KEY, Chat, in_turn, refusal, settings_for
from tests.support.suites import case, suite, turn

SCRIPT = {
    "greet": [action("utter_greet"), utter("Hello!\n\nI book tables.", "utter_greet")],
    "book": [
        slot("city", "Berlin"),
        action("booking_form"),
        {"event": "active_loop", "name": "booking_form"},
        slot("city", "Berlin"),
        slot("guests", "4"),
        utter("When?", "utter_ask_time"),
    ],
    "restart": [action("action_restart"), {"event": "restart"}, action("action_session_start")],
    "mumble": [action("action_default_fallback"), utter("Sorry?", "utter_default"), {"event": "rewind"}],
    "crash": [action("action_pay")],
}


@pytest.fixture
def rasa(serve):
    return lambda script=SCRIPT, **settings: Chat(serve(Rasa(script)), "rasa", **settings)


def names(reply):
    return [call["name"] for call in reply.tool_calls]


def test_a_turn_has_its_slots_actions_and_events_without_rasas_bookkeeping(rasa):
    reply = rasa().say("book")
    assert reply.slots == {"city": "Berlin", "guests": "4", "tier": "basic"}
    assert reply.tool_calls == [{"name": "booking_form", "arguments": None}]
    assert reply.events == [
        {"type": "intent", "name": "book", "confidence": 0.8},
        {"type": "slot", "name": "city", "value": "Berlin"},
        {"type": "action", "name": "booking_form"},
        {"type": "form", "name": "booking_form"},
        {"type": "slot", "name": "guests", "value": "4"},
        {"type": "response", "name": "utter_ask_time"},
    ]


def test_messages_may_be_text_buttons_images_payloads_or_attachments(serve):
    buttons = [{"title": "Book", "payload": "/book"}]
    items = [{"text": "Menu", "buttons": buttons}, {"image": "menu.png"}, {"custom": {"a": 1}}, {"attachment": "a.pdf"}]
    reply = Chat(serve(lambda _: [{"recipient_id": "r", **item} for item in items]), "rasa", tracker=False).say()
    assert (reply.texts, reply.buttons, reply.images) == (["Menu"], buttons, ["menu.png"])
    assert reply.payloads == [{"a": 1}, {"attachment": "a.pdf"}]
    assert reply.unreported == ["slots", "tool_calls", "events"]


@pytest.mark.parametrize("keeps_metadata", [True, False])
def test_a_turn_holds_only_its_own_events_across_a_restart_and_a_repeated_message(serve, keeps_metadata):
    chat = Chat(serve(Rasa(SCRIPT, keeps_metadata=keeps_metadata)), "rasa")
    calls = [names(chat.say(message)) for message in ("book", "restart", "greet", "greet")]
    assert calls == [["booking_form"], ["action_restart"], ["utter_greet"], ["utter_greet"]]


def test_a_fallback_keeps_the_intent_that_was_understood(rasa):
    assert rasa().say("mumble").events[0]["name"] == "mumble"


def test_an_action_that_may_have_crashed_is_marked_and_its_turn_is_silent(rasa):
    reply = rasa().say("crash")
    assert reply.is_silent
    assert reply.events[1:] == [{"type": "action", "name": "action_pay"}, {"type": "no_effect", "name": "action_pay"}]


@pytest.mark.parametrize(
    ("events", "cause"),
    [
        ([action("action_listen")], "does not hold the message"),
        ([{"event": "user", "text": "Other"}], "does not hold the message"),
        ([{"event": "user", "text": "Hello"}, utter("Hi")], "did not deliver"),
    ],
)
def test_an_empty_answer_that_the_tracker_does_not_bear_out_is_an_error(serve, events, cause):
    assert cause in Chat(serve(in_turn([], {"slots": {}, "events": events})), "rasa").fault()


def test_a_lost_second_message_is_not_given_the_events_of_the_first(serve):
    stand_in = Rasa(SCRIPT, keeps_metadata=False)
    chat = Chat(serve(in_turn(stand_in, stand_in, [], stand_in)), "rasa")
    chat.say("crash")
    assert "does not hold the message" in chat.fault("crash")


def test_an_empty_answer_without_the_tracker_is_an_error(rasa):
    assert "cannot be told apart" in rasa(tracker=False).fault("crash")


def test_slots_are_seeded_once_before_the_first_message(rasa):
    chat = rasa(slots={"guests": 2})
    assert [chat.say("greet").slots["guests"] for _ in range(2)] == [2, 2]
    assert chat.sent[0] == [{"event": "slot", "name": "guests", "value": 2}]
    assert len(chat.sent) == 3


@pytest.mark.parametrize(("tracker", "cause"), [(True, "ignored the slot nope"), (False, "Read the tracker")])
def test_a_slot_that_cannot_be_seeded_is_an_error_and_no_message_is_sent(rasa, tracker, cause):
    chat = rasa(slots={"nope": 1}, tracker=tracker)
    assert cause in chat.fault("greet")
    assert not any(received.path.endswith("webhook") for received in chat.server.received)


def test_reply_time_is_that_of_the_webhook_alone(rasa, monkeypatch):
    fetch = Http.fetch

    async def with_set_times(self, method, url, **options):
        response = await fetch(self, method, url, **options)
        response.seconds = 1 if "webhook" in url else 10
        return response

    monkeypatch.setattr(Http, "fetch", with_set_times)
    assert rasa(slots={"guests": 2}).say("greet").seconds == 1


def test_the_token_goes_in_the_query_and_is_kept_out_of_the_record(serve):
    chat = Chat(serve(Rasa(SCRIPT, token=KEY)), "rasa", secrets={"query:token": KEY})
    assert names(chat.say("greet")) == ["utter_greet"]
    assert KEY not in str(chat.line.wire)


@pytest.mark.parametrize(
    ("answers", "words"),
    [
        (
            [[], refusal(401, {"status": "failure", "message": "Not authenticated."})],
            "--auth-token). It said: Not auth",
        ),
        ([[], web.Response(status=404, text="<title>404 — Not Found</title>")], "--enable-api"),
        ([[], refusal(409, {"message": "No agent loaded."})], "no trained model"),
        ([refusal(404, {"description": "Not Found", "message": "URL not found"})], "“rest:”. It said: URL not found"),
    ],
)
def test_a_refusal_says_what_to_change(serve, answers, words):
    assert words in Chat(serve(in_turn(*answers)), "rasa").fault()


def test_a_busy_tracker_is_read_again_without_repeating_the_message(serve):
    stand_in = Rasa(SCRIPT)
    chat = Chat(serve(in_turn(stand_in, refusal(429, {}), stand_in)), "rasa")
    assert (names(chat.say("greet")), len(chat.sent)) == (["utter_greet"], 1)


def test_a_pasted_webhook_address_keeps_its_channel_and_prefix_but_does_not_stream(rasa):
    chat = rasa(path="/bots/a/webhooks/web/webhook?stream=true")
    chat.say("greet")
    webhook, tracker = chat.server.received
    assert (webhook.path, webhook.query) == ("/bots/a/webhooks/web/webhook", {})
    assert tracker.path == f"/bots/a/conversations/{chat.session.id}/tracker"


def test_rasa_pro_flows_and_tools_are_calls(rasa):
    events = [
        {"event": "stack", "update": '[{"frame_id": "X8K2"}]'},
        {"event": "flow_started", "flow_id": "transfer"},
        {"event": "mcp_tool_executed", "tool_name": "pay", "arguments": {"sum": 5}, "result": "paid"},
        {"event": "tool_executed", "tool_name": "mail", "arguments": "{}", "is_error": True, "error_message": "down"},
        {"event": "flow_completed", "flow_id": "transfer", "step_id": "2"},
    ]
    reply = rasa({"pay": events}).say("pay")
    assert reply.tool_calls == [
        {"name": "transfer", "arguments": None},
        {"name": "pay", "arguments": {"sum": 5}, "result": "paid"},
        {"name": "mail", "arguments": {}, "result": {"error": "down"}},
    ]
    assert [event["type"] for event in reply.events if event["name"] == "transfer"] == [
        "flow_started",
        "flow_completed",
    ]
    assert "X8K2" not in str(reply)


def test_conditions_know_what_rasa_reports(serve, run):
    checks = [
        ("failed", turn("greet", {"slot": "city", "value": "Berlin", "this_turn": True})),
        ("failed", turn("greet", {"slot": "tier", "value": "basic", "this_turn": True})),
        ("passed", turn("book", {"slot": "city", "value": "Berlin", "this_turn": True})),
        ("failed", turn("book", {"slot": "guests", "value": 4})),
        ("error", turn("book", {"tool": "booking_form", "arguments": {"city": "Berlin"}})),
        ("failed", turn("greet", {"button": "Book"})),
        ("failed", turn("crash", {"contains": "sorry", "negate": True})),
    ]
    tests = [case(f"Test {number}", check) for number, (_, check) in enumerate(checks)]
    finished = run(suite(settings_for("rasa", serve(Rasa(SCRIPT)).url), *tests))
    assert finished.outcomes == [outcome for outcome, _ in checks]


def test_a_split_response_is_also_kept_whole(rasa):
    chat = rasa()
    assert chat.say("greet").unsplit_texts == ["Hello!\n\nI book tables."]
    assert chat.say("book").unsplit_texts is None


def test_only_the_first_turn_has_the_events_from_before_it(rasa):
    chat = rasa(slots={"guests": 2})
    assert chat.say("greet").opening_events == [{"type": "slot", "name": "guests", "value": 2}]
    assert chat.say("greet").opening_events == []


def test_a_turns_metadata_is_sent_beside_the_mark(serve, run):
    server = serve(Rasa(SCRIPT))
    turns = [{**turn("greet", {"contains": "Hello"}), "metadata": {"lang": "de"}}, turn("greet")]
    assert run(suite(settings_for("rasa", server.url), case("Test", *turns))).outcomes == ["passed"]
    sent = [received.json["metadata"] for received in server.received if received.body]
    assert sent == [{"lang": "de", "turnproof_turn": 1}, {"turnproof_turn": 2}]


def test_metadata_for_another_kind_of_bot_is_an_error(run):
    test = case("Test", {**turn("Hello", {"regex": "."}), "metadata": {"lang": "de"}})
    assert run(suite({"name": "Demo", "kind": "demo"}, test)).outcomes == ["error"]
