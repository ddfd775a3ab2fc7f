import asyncio
import json

import pytest
from aiohttp import web

from tests.bots.connectors.stand_ins import chunk, openai_answer
from tests.bots.connectors.support import KEY, Chat, in_turn, raw_stream, sse, sse_text


@pytest.fixture
def bot(serve):
    return lambda *answers, **settings: Chat(serve(in_turn(*answers)), "openai", **settings)


def whole(**message):
    return {"choices": [{"message": message, "finish_reason": "stop"}]}


def test_a_refusal_in_the_models_own_words_is_its_reply(bot):
    chat = bot(whole(content=None, refusal="I can't."), sse(chunk({"refusal": "Nor that."}, "stop"), "[DONE]"))
    assert [chat.say().texts for _ in range(2)] == [["I can't."], ["Nor that."]]


def test_reasoning_is_not_the_reply(bot):
    blocks = [{"type": "thinking", "thinking": "Hm."}, {"type": "text", "text": "No."}]
    streamed = sse(chunk({"reasoning_content": "Hm."}), chunk({"content": "No."}, "stop"))
    chat = bot(whole(content="No.", reasoning_content="Hm."), whole(content=blocks), streamed)
    assert [chat.say().texts for _ in range(3)] == [["No."]] * 3


def test_arguments_that_are_not_json_are_kept_as_text(bot):
    reply = bot(openai_answer(calls=[("pay", '{"sum": '), ("wave", "")]), openai_answer("Done.")).say()
    assert [call["arguments"] for call in reply.tool_calls] == ['{"sum": ', {}]


def piece(index, arguments, name=None):
    named = {"id": f"id-{name}"} if name else {}
    return chunk({"tool_calls": [{"index": index, **named, "function": {"name": name, "arguments": arguments}}]})


@pytest.mark.parametrize(
    "pieces",
    [
        [piece(0, '{"n"', "a"), piece(1, '{"n":', "b"), piece(0, ": 1}"), piece(1, " 2}")],
        [piece(0, '{"n": 1}', "a"), piece(0, '{"n"', "b"), piece(0, ": 2}", "b")],
    ],
    ids=["interleaved", "one index for all"],
)
def test_streamed_calls_are_kept_apart(bot, pieces):
    reply = bot(sse(*pieces, chunk({}, "stop"), "[DONE]"), openai_answer("Done.")).say()
    assert [(call["name"], call["arguments"]) for call in reply.tool_calls] == [("a", {"n": 1}), ("b", {"n": 2})]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (sse(chunk({"content": "It ships"})), "cut short"),
        (raw_stream(sse_text(chunk({"content": "It"})) + 'data: {"choi'), "cut short"),
        (sse(chunk({"content": "It"}), {"error": {"message": "GPU lost"}}, "[DONE]"), "reported a failure: GPU lost"),
        ({"error": {"message": "No credit", "code": 402}}, "reported a failure: No credit"),
        (sse("[DONE]"), "not an answer of the Chat Completions API"),
        ({"choices": []}, "not an answer of the Chat Completions API"),
    ],
)
def test_a_broken_answer_with_status_200_is_an_error(bot, answer, cause):
    assert cause in bot(answer, stream=True).fault()


def test_a_stream_sent_a_byte_at_a_time_and_left_open_is_read_whole(bot):
    async def dribble(received):
        response = web.StreamResponse()
        await response.prepare(received.raw)
        event = json.dumps(chunk({"content": "Grüße\u2028"}), ensure_ascii=False)
        halves = [json.dumps(chunk({"content": half})) for half in ("\ud83d", "\ude42")]
        for byte in sse_text(event, *halves, "[DONE]").replace("\n", "\r\n").encode():
            await response.write(bytes([byte]))
            await asyncio.sleep(0)
        await asyncio.Event().wait()

    assert bot(dribble, stream=True, timeout=20).say().texts == ["Grüße\u2028🙂"]


def test_half_of_a_unicode_pair_goes_back_as_it_came(bot):
    chat = bot(openai_answer("a\ud83d"), openai_answer("b"))
    chat.say()
    chat.say()
    assert chat.sent[1]["messages"][1]["content"] == "a\ud83d"


def test_azure_takes_its_deployment_and_key_in_its_own_way(bot):
    chat = bot(openai_answer("Hi"), path="/?api-version=1", secrets={"api_key": KEY}, max_tokens=9)
    chat.say()
    [received] = chat.server.received
    assert (received.path, received.headers["api-key"]) == ("/openai/deployments/stand-in/chat/completions", KEY)
    assert received.json["max_completion_tokens"] == 9
