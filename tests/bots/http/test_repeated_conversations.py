"""Answers that hold the whole conversation, of which only this turn's part may be checked, and all of that."""

from collections import defaultdict

import pytest

from studio.bots.connectors.http.guessing import guess_mapping
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.pointing import Pointer
from studio.bots.connectors.http.reading import read_mapped
from studio.lib.json_paths import walk
from tests.bots.http.shapes import sse, stream
from tests.support.suites import bot_data, case, suite, turn

SHAPES = {
    "role": lambda is_user, text: {"role": "user" if is_user else "assistant", "content": text},
    "type": lambda is_user, text: {"type": "human" if is_user else "ai", "content": text},
    "flag": lambda is_user, text: {"isUser": is_user, "text": text},
    "nested": lambda is_user, text: {"type": "message", "from": {"role": "user" if is_user else "bot"}, "text": text},
    "named": lambda is_user, text: {"sender": "u-17" if is_user else "shop", "parts": [{"text": text}]},
}
TURNS = {"Hello": ["Welcome"], "Refund": ["Checking", "No refund"], "Same": ["Same", "As you say"]}


def conversation(shape, said, order=1):
    spoken = [(False, "An old greeting")] if order == 1 else []
    for message in said:
        spoken += [(True, message), *((False, text) for text in TURNS[message])]
    return {"messages": [SHAPES[shape](*each) for each in spoken][::order]}


def remembering(answer):
    sessions = defaultdict(list)

    def bot(received):
        sessions[received.json["session"]].append(received.json["message"])
        return answer(sessions[received.json["session"]])

    return bot


def clicked(answer, text, answer_format="json"):
    pointer = Pointer(answer, AnswerMapping(format=answer_format), "Hello")
    pointer.click("replies", [at for at, value in walk(answer) if value == text][-1])
    return pointer.mapping


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_click_maps_all_of_each_reply_and_nothing_older(serve, talk, shape, order):
    trial = conversation(shape, ["Hello"], order)
    mapping = clicked(trial, "Welcome")
    assert guess_mapping(trial, "json", "Hello", "") == mapping
    bot = serve(remembering(lambda said: conversation(shape, said, order)))
    finished = talk(bot, "Hello", "Refund", "Refund", "Same", mapping=mapping.as_data())
    assert finished.said == [["Welcome", "Checking | No refund", "Checking | No refund", "Same | As you say"]]


@pytest.mark.parametrize("pair", [lambda *both: list(both), lambda asked, said: {"question": asked, "answer": said}])
def test_of_a_list_of_questions_with_their_answers_only_the_last_is_read(serve, talk, pair):
    def answer(said):
        return {"history": [pair(message, f"About {message}") for message in said]}

    mapping = clicked(answer(["Hello"]), "About Hello").as_data()
    assert talk(serve(remembering(answer)), "One", "Two", mapping=mapping).said == [["About One", "About Two"]]


def test_of_a_stream_of_whole_conversations_only_the_last_is_read(serve, talk):
    def states(said):
        messages = conversation("type", said)["messages"]
        return [{"event": "values", "data": {"messages": messages[: end + 1]}} for end in range(len(messages))]

    mapping = clicked(states(["Hello"]), "Welcome", "sse").as_data()
    text = remembering(lambda said: "".join(sse(piece["data"], "values") for piece in states(said)))
    finished = talk(serve(lambda received: stream(received, text(received))), "Hello", "Refund", mapping=mapping)
    assert finished.said == [["Welcome", "Checking | No refund"]]


def test_a_conversation_that_lacks_this_turns_message_is_an_error(serve, talk):
    stuck = conversation("role", ["Hello"])
    finished = talk(serve(lambda _: stuck), "Hello", "Refund", mapping=clicked(stuck, "Welcome").as_data())
    assert "this turn's message is not among the user's messages" in finished.fault


def test_a_call_of_an_earlier_turn_does_not_count(serve, run):
    def answer(said):
        replies = [{"role": "assistant", "content": "Done", "tool_calls": [{"name": message}]} for message in said]
        pairs = zip(said, replies, strict=True)
        return {"messages": [item for message, reply in pairs for item in (SHAPES["role"](True, message), reply)]}

    bot = bot_data(serve(remembering(answer)), mapping=guess_mapping(answer(["pay"]), "json", "pay", "").as_data())
    [test] = run(suite(bot, case("Test", turn("pay", {"tool": "pay"}), turn("ask", {"tool": "pay"})))).tests
    assert [step["outcome"] for step in test["turns"]] == ["passed", "failed"]


def test_a_reply_or_a_call_that_only_echoes_the_message_is_no_conversation():
    call = {"type": "tool_call", "name": "find", "arguments": {"q": "Hello", "who": "user"}}
    for answer in (["Hello", "Welcome"], [call, {"type": "text", "text": "Welcome"}]):
        assert clicked(answer, "Welcome").user_messages is None


@pytest.mark.parametrize(("key", "user", "bot"), [("type", "human", "ai"), ("role", "user", "assistant")])
def test_a_tools_result_in_a_conversation_is_neither_a_reply_nor_a_call(key, user, bot):
    answer = [
        {key: user, "content": "Hello"},
        {key: bot, "content": "Wait", "tool_calls": [{"name": "find"}]},
        {key: "tool", "name": "find", "content": "A long row of the table of orders"},
        {key: bot, "content": "Found it"},
    ]
    reply = read_mapped(answer, guess_mapping(answer, "json", "Hello", ""), [], "Hello")
    assert (reply.texts, len(reply.tool_calls)) == (["Wait", "Found it"], 1)
