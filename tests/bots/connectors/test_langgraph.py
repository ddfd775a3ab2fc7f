import pytest

from tests.bots.connectors.stand_ins import Graph, ai
from tests.bots.connectors.support import Chat, in_turn, raw_stream, refusal
from tests.support.checks import CANNOT_TELL, DOES_NOT_HOLD, outcomes

THREAD = {"thread_id": "t1"}
ASK = {"value": "Which city?", "id": "i1"}
UPDATES = 'event: metadata\r\ndata: {"run_id": "r1"}\r\n\r\nevent: updates\r\ndata: {"route": null}\r\n\r\n'


def booking(city):
    call = ai("", tool_calls=[{"name": "book", "args": {"city": city}, "id": "c1"}])
    result = {"type": "tool", "name": "book", "tool_call_id": "c1", "content": f"B-{city}", "id": f"r-{city}"}
    blocks = [{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "Booked."}]
    return {"city": city, "messages": [call, result, ai(blocks)]}


@pytest.fixture
def graph(serve):
    script = {
        "Hello": {"messages": [ai("Hi")]},
        "Berlin": booking("Berlin"),
        "book": {"__interrupt__": [ASK]},
        "both": {"__interrupt__": [ASK, {"value": {"confirm": 1}, "id": "i2"}]},
        "(resume)": booking("Paris"),
        "crash": {"__error__": {"error": "RuntimeError", "message": "boom"}},
    }
    return lambda **settings: Chat(serve(Graph(script)), "langgraph", **settings)


@pytest.fixture
def bot(serve):
    return lambda *answers, **settings: Chat(serve(in_turn(THREAD, *answers)), "langgraph", **settings)


def test_a_turn_is_what_follows_its_message_in_the_state(graph):
    chat = graph(slots={"name": "Ada"})
    first, second = chat.say("Berlin"), chat.say()
    assert (first.texts, second.texts, second.tool_calls) == (["Booked."], ["Hi"], [])
    assert first.tool_calls == [{"name": "book", "arguments": {"city": "Berlin"}, "result": "B-Berlin"}]
    assert second.slots == {"name": "Ada", "city": "Berlin"}
    assert [list(request["input"]) for request in chat.sent[1:]] == [["name", "messages"], ["messages"]]


def test_an_interrupt_is_the_reply_and_the_next_message_answers_it(graph):
    chat = graph()
    _, asked, resumed, _ = map(chat.say, ["Berlin", "book", "Paris", "Hello"])
    assert (asked.texts, asked.events) == (["Which city?"], [{"type": "interrupt", "value": "Which city?"}])
    assert asked.slots == {"city": "Berlin"}
    assert (resumed.texts, [call["result"] for call in resumed.tool_calls]) == (["Booked."], ["B-Paris"])
    assert [request.get("command") for request in chat.sent[3:]] == [{"resume": "Paris"}, None]


def test_several_interrupts_are_each_given_the_answer(graph):
    chat = graph()
    assert chat.say("both").payloads == [{"confirm": 1}]
    chat.say("Paris")
    assert chat.sent[-1]["command"] == {"resume": {"i1": "Paris", "i2": "Paris"}}


@pytest.mark.parametrize(("name", "cause"), [("nope", "ignored the slot nope"), ("messages", "keeps the conversation")])
def test_a_slot_that_cannot_be_seeded_is_an_error(graph, name, cause):
    assert cause in graph(slots={name: 1}).fault()


def test_a_crash_inside_status_200_is_an_error(graph):
    assert graph().fault("crash") == "The bot reported a failure: boom"


def test_a_graph_that_trims_or_replaces_its_messages_gives_only_the_new_ones(bot):
    old, plain = ai("One"), {"role": "assistant", "content": "Again"}
    chat = bot({"messages": [old]}, {"messages": [old, ai("Two")]}, {"messages": [plain]}, {"messages": [plain]})
    assert [chat.say().texts for _ in range(4)] == [["One"], ["Two"], ["Again"], ["Again"]]


def test_a_call_with_broken_arguments_and_a_tool_that_failed_both_show(bot):
    call = ai("", invalid_tool_calls=[{"name": "pay", "args": '{"sum', "id": "c1"}])
    result = {"type": "tool", "name": "pay", "tool_call_id": "c1", "content": "No.", "status": "error"}
    reply = bot({"messages": [call, result]}).say()
    assert reply.tool_calls == [{"name": "pay", "arguments": '{"sum', "result": "No."}]
    assert reply.events == [{"type": "tool_error", "name": "pay"}]


def test_a_run_that_stopped_at_a_breakpoint_before_its_tools_is_an_error(bot):
    values = {"messages": [ai("", tool_calls=[{"name": "pay", "args": {}, "id": "c1"}])]}
    chat = bot(values, {"values": values, "next": ["tools"], "tasks": [{"interrupts": []}]})
    assert "stopped short of the node tools" in chat.fault()


def test_a_state_without_messages_is_an_error(bot):
    assert "not the state of a graph with messages" in bot({"answer": "Hi"}).fault()


def test_an_unknown_assistant_is_named_as_the_cause(bot):
    fault = bot(refusal(422, {"detail": "Invalid assistant: 'nope'."})).fault()
    assert "Check the name of its graph or assistant. It said: Invalid assistant" in fault


def test_without_nodes_a_condition_that_could_be_about_one_is_an_error(graph):
    reply = graph().say()
    assert outcomes({"event": "tools"}, reply) == outcomes({"event": "tools", "type": "node"}, reply) == CANNOT_TELL
    assert outcomes({"event": "interrupt"}, reply) == DOES_NOT_HOLD


def test_nodes_are_events_when_asked_for(bot):
    thread = {"values": {"messages": []}, "next": ["ask"], "tasks": [{"interrupts": [ASK]}]}
    reply = bot(raw_stream(UPDATES), thread, nodes=True).say()
    assert (reply.texts, reply.events[0]) == (["Which city?"], {"type": "node", "name": "route"})


@pytest.mark.parametrize(
    ("stream", "cause"),
    [
        (UPDATES + 'event: error\r\ndata: {"error": "RuntimeError", "message": "boom"}\r\n\r\n', "failure: boom"),
        (UPDATES, "stopped short of the node tools"),
        (UPDATES[:-9], "cut short"),
        (UPDATES.partition("event: updates")[0], "cut short"),
    ],
)
def test_a_streamed_run_that_did_not_end_well_is_an_error(bot, stream, cause):
    thread = {"values": {"messages": [ai("One moment.")]}, "next": ["tools"], "tasks": [{"interrupts": []}]}
    assert cause in bot(raw_stream(stream), thread, nodes=True).fault()
