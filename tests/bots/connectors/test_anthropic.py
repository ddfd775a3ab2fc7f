import pytest

from tests.bots.connectors.stand_ins import anthropic_answer, anthropic_events
from tests.bots.connectors.support import KEY, Chat, in_turn, sse

THOUGHT = {"type": "thinking", "thinking": "The code is 7.", "signature": "c2ln"}
TOOL = {"name": "pay", "description": "Pays.", "input_schema": {"type": "object"}}
OVERLOADED = {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}


@pytest.fixture
def bot(serve):
    return lambda *answers, **settings: Chat(serve(in_turn(*answers)), "anthropic", **settings)


def test_the_requests_of_a_streamed_tool_loop_are_those_that_the_sdk_makes(bot):
    import anthropic

    def answers():
        yield anthropic_answer("Paying.", [("pay", '{"sum": 5}')], stream=True, blocks=[THOUGHT])
        yield anthropic_answer("Paid.", stream=True)

    chat = bot(*answers(), *answers(), stream=True, system="Be brief.", tools=[TOOL], secrets={"api_key": KEY})
    assert chat.say("Pay").texts == ["Paying.", "Paid."]

    messages = [{"role": "user", "content": "Pay"}]
    settings = {"model": "stand-in", "max_tokens": 4096, "system": "Be brief.", "tools": [TOOL]}
    direct = anthropic.DefaultHttpxClient(trust_env=False)
    with anthropic.Anthropic(api_key=KEY, base_url=chat.server.url, max_retries=0, http_client=direct) as sdk:
        for _ in range(2):
            with sdk.messages.stream(messages=messages, **settings) as stream:
                blocks = [block.model_dump(exclude_none=True) for block in stream.get_final_message().content]
            result = {"type": "tool_result", "tool_use_id": "id-pay", "content": "ok"}
            messages += [{"role": "assistant", "content": blocks}, {"role": "user", "content": [result]}]

    seen = [(r.path, r.headers["anthropic-version"], r.headers["authorization"], r.json) for r in chat.server.received]
    assert seen[:2] == seen[2:]


def test_a_paused_turn_is_carried_on_and_a_tool_that_the_server_ran_gets_no_stub(bot):
    search = {"type": "server_tool_use", "id": "s1", "name": "web_search", "input": {"query": "fares"}}
    cited = [{"type": "text", "text": "It costs "}]
    chat = bot(anthropic_answer(blocks=[search], stop="pause_turn"), anthropic_answer("$3.", blocks=cited))
    reply = chat.say()
    assert (reply.texts, reply.tool_calls) == (
        ["It costs $3."],
        [{"name": "web_search", "arguments": {"query": "fares"}}],
    )
    assert chat.sent[1]["messages"][-1] == {"role": "assistant", "content": [search]}


def test_an_empty_answer_is_silent_and_is_not_sent_back(bot):
    chat = bot(anthropic_answer(""), anthropic_answer("Hi"))
    assert chat.say().is_silent
    chat.say()
    assert [message["role"] for message in chat.sent[1]["messages"]] == ["user", "user"]


@pytest.mark.parametrize(("ending", "cause"), [([], "cut short"), ([OVERLOADED], "reported a failure: Overloaded")])
def test_a_stream_without_its_last_event_is_an_error(bot, ending, cause):
    *events, _ = anthropic_events([{"type": "text", "text": "It ships"}], "end_turn")
    assert cause in bot(sse(*events, *ending), stream=True).fault()


def test_the_key_moves_aside_for_a_gateways_own_authorization(bot):
    chat = bot(
        anthropic_answer("Hi"), path="/claude/v1", secrets={"api_key": KEY, "header:authorization": "Basic eA=="}
    )
    chat.say()
    [received] = chat.server.received
    assert received.path == "/claude/v1/messages"
    assert (received.headers["authorization"], received.headers["x-api-key"]) == ("Basic eA==", KEY)
