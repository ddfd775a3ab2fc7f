"""The openai and anthropic bots, each with and without streaming."""

import functools
import json

import pytest

from tests.bots.connectors.stand_ins import anthropic_answer, openai_answer
from tests.bots.connectors.support import Chat, in_turn, refusal, settings_for
from tests.support.suites import case, suite, turn

WEATHER = {"name": "weather", "parameters": {"type": "object"}, "result": {"sky": "clear"}}
CALL = ("weather", '{"city": "Oslo"}')


@pytest.fixture(params=["openai", "anthropic"])
def kind(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture
def answer(kind, stream):
    return functools.partial(openai_answer if kind == "openai" else anthropic_answer, stream=stream)


@pytest.fixture
def bot(serve, kind, stream):
    return lambda *answers, **more: Chat(serve(in_turn(*answers)), kind, stream=stream, **{"tools": [WEATHER]} | more)


def last_result(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else content[-1]["content"]


def test_each_request_carries_the_conversation_and_no_setting_that_was_not_chosen(bot, answer, stream):
    chat = bot(answer("Grüße\u2028🙂"), answer("Bye"), tools=[])
    assert [chat.say(message).texts for message in ("Hi", "Go")] == [["Grüße\u2028🙂"], ["Bye"]]
    assert [message["role"] for message in chat.sent[1]["messages"]] == ["user", "assistant", "user"]
    assert chat.sent[1].keys() - {"max_tokens"} == {"model", "messages", *(["stream"] if stream else [])}


def test_a_system_prompt_and_a_temperature_of_zero_are_sent(bot, answer):
    chat = bot(answer("Hi"), system="Be brief.", temperature=0, max_tokens=50)
    chat.say()
    [sent] = chat.sent
    assert (sent["temperature"], sent["max_tokens"]) == (0, 50)
    assert sent.get("system", sent["messages"][0]["content"]) == "Be brief."


def test_tool_calls_get_their_stubs_until_the_bot_answers_in_text(bot, answer):
    chat = bot(answer("Checking.", [CALL, ("clock", "{}")]), answer(calls=[CALL]), answer("Clear."))
    reply = chat.say()
    weather = {"name": "weather", "arguments": {"city": "Oslo"}, "result": {"sky": "clear"}}
    assert reply.tool_calls == [weather, {"name": "clock", "arguments": {}, "result": "ok"}, weather]
    assert reply.texts == ["Checking.", "Clear."]
    assert [last_result(request) for request in chat.sent[1:]] == ["ok", '{"sky": "clear"}']
    assert json.dumps(chat.sent[1]).count("id-clock") == 2


def test_a_turns_own_result_holds_for_that_turn_alone(bot, answer):
    chat = bot(answer(calls=[CALL]), answer("Wet."), answer(calls=[CALL]), answer("Dry."))
    chat.say(weather=None)
    chat.say()
    assert [last_result(request) for request in chat.sent[1::2]] == ["null", '{"sky": "clear"}']


def test_a_result_for_a_tool_that_was_neither_given_nor_called_is_an_error(bot, answer):
    assert "the tool wether, which the bot was not given" in bot(answer("Hi")).fault(wether="rain")
    assert bot(answer(calls=[("clock", "{}")]), answer("Noon.")).say(clock="12").tool_calls[0]["result"] == "12"


def test_a_bot_that_never_stops_calling_tools_is_an_error(bot, answer):
    chat = bot(*(answer(calls=[CALL]) for _ in range(5)), max_tool_rounds=2)
    assert "still calling tools (last: weather) after 2 rounds" in chat.fault()
    assert len(chat.sent) == 3


def test_a_failure_after_a_tool_result_does_not_start_the_turn_again(bot, answer):
    chat = bot(answer(calls=[CALL]), refusal(429, {}), refusal(500, {"error": {"message": "Overloaded"}}))
    assert chat.fault() == "The bot answered 500. It said: Overloaded"
    assert [len(request["messages"]) for request in chat.sent] == [1, 3, 3]


@pytest.mark.parametrize(
    ("stops", "cause"),
    [
        (("length", "max_tokens"), "Raise its max_tokens"),
        (("content_filter", "refusal"), "safety filter"),
        (("model_length", "model_context_window_exceeded"), "too long"),
        (("tool_calls", "tool_use"), "stopped before it had finished"),
    ],
)
def test_an_answer_that_was_stopped_is_an_error(bot, answer, kind, stops, cause):
    assert cause in bot(answer("It ships", stop=stops[kind == "anthropic"])).fault()


def test_the_connection_of_a_stream_is_not_used_again(bot, answer, stream):
    chat = bot(answer("Hi"))
    chat.say()
    assert chat.server.received[0].raw.keep_alive is not stream


def test_a_think_block_is_not_the_reply(bot, answer):
    assert bot(answer("<think>The code is 7.</think>\nNo.")).say().texts == ["No."]


def test_seeded_slots_are_an_error_and_nothing_is_sent(bot):
    chat = bot(slots={"tier": "gold"})
    assert "has no slots" in chat.fault()
    assert chat.sent == []


def test_only_a_tool_that_was_given_or_seen_can_be_checked(serve, run, kind, answer):
    def handle(received):
        return answer(calls=[("clock", "{}")]) if received.json["messages"][-1]["content"] == "Time?" else answer("Hi")

    absent = {"tool": "clock", "negate": True}
    finished = run(
        suite(
            settings_for(kind, serve(handle).url, tools=[WEATHER]),
            case("Given", turn("Hi", {"tool": "weather"})),
            case("Never seen", turn("Hi", absent)),
            case("Seen earlier", turn("Time?"), turn("Hi", absent)),
            case("Events", turn("Hi", {"event": "handoff", "negate": True})),
        )
    )
    assert finished.outcomes == ["failed", "error", "passed", "error"]
