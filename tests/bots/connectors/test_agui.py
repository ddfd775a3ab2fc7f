import pytest

from tests.bots.connectors.stand_ins import agui_call, agui_run, agui_text
from tests.bots.connectors.support import Chat, in_turn, sse

LOCATE = {"name": "locate", "result": "Oslo"}


@pytest.fixture
def bot(serve):
    return lambda *answers, **settings: Chat(serve(in_turn(*answers)), "ag-ui", **settings)


def delta(*changes):
    return {"type": "STATE_DELTA", "delta": list(changes)}


def roles(request):
    return [message["role"] for message in request["messages"]]


def test_text_calls_and_state_are_read_and_sent_back_in_the_next_run(bot):
    first = agui_run(
        *agui_call("book", '{"city": ', '"Ber', 'lin"}', result='{"id": "B-1"}'),
        {"type": "STATE_SNAPSHOT", "snapshot": {"city": "Berlin", "guests": None}},
        delta({"op": "replace", "path": "/guests", "value": 2}),
        *agui_text("Booked ", "it."),
    )
    chat = bot(first, agui_run(*agui_text("Bye.")), slots={"name": "Ada"})
    reply, later = chat.say(), chat.say()
    assert (reply.texts, later.texts, later.tool_calls) == (["Booked it."], ["Bye."], [])
    assert reply.tool_calls == [{"name": "book", "arguments": {"city": "Berlin"}, "result": {"id": "B-1"}}]
    assert reply.slots == later.slots == {"city": "Berlin", "guests": 2}
    assert [request["state"] for request in chat.sent] == [{"name": "Ada"}, reply.slots]
    assert roles(chat.sent[1]) == ["user", "assistant", "tool", "assistant", "user"]
    assert chat.sent[0]["threadId"] == chat.sent[1]["threadId"]


@pytest.mark.parametrize(("reports", "slots"), [([], None), (["slots"], {"name": "Ada"})])
def test_seeded_slots_count_as_the_agents_only_if_it_shares_its_state(bot, reports, slots):
    assert bot(agui_run(*agui_text("Hi")), slots={"name": "Ada"}, reports=reports).say().slots == slots


def test_chunks_carry_on_from_the_one_before(bot):
    reply = bot(
        agui_run(
            {"type": "TEXT_MESSAGE_CHUNK", "messageId": "a", "delta": "One "},
            {"type": "TEXT_MESSAGE_CHUNK", "delta": "moment."},
            {"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "pay", "delta": '{"sum"'},
            {"type": "TOOL_CALL_CHUNK", "delta": ": 5}"},
            {"type": "TEXT_MESSAGE_CHUNK", "messageId": "b", "delta": "Paid."},
        )
    ).say()
    assert (reply.texts, reply.tool_calls) == (["One moment.", "Paid."], [{"name": "pay", "arguments": {"sum": 5}}])


@pytest.mark.parametrize("keeps_ids", [True, False])
def test_a_snapshot_of_the_messages_repeats_no_text_and_hides_no_call(bot, keeps_ids):
    def answer(received):
        earlier = [
            message | ({} if keeps_ids else {"id": f"x{message['id']}"}) for message in received.json["messages"]
        ]
        text = f"Reply {len(earlier)}."
        new = {"id": text, "role": "assistant", "content": text}
        snapshot = {"type": "MESSAGES_SNAPSHOT", "messages": [*earlier, new]}
        return agui_run(*agui_call("pay", "{}"), *agui_text(text), snapshot)

    chat = bot(answer, answer)
    replies = [chat.say(), chat.say()]
    assert [(reply.texts, len(reply.tool_calls)) for reply in replies] == [(["Reply 1."], 1), (["Reply 3."], 1)]


def test_a_snapshot_from_before_the_turn_is_not_its_reply(bot):
    def stale(received):
        return agui_run({"type": "MESSAGES_SNAPSHOT", "messages": received.json["messages"][:-1]})

    chat = bot(agui_run(*agui_text("Hi")), stale)
    assert [chat.say().texts, chat.say().texts] == [["Hi"], []]


def test_steps_and_the_like_are_events_and_reasoning_is_not_the_reply(bot):
    events = [
        {"type": "STEP_STARTED", "stepName": "plan"},
        {"type": "REASONING_START", "messageId": "r"},
        {"type": "REASONING_MESSAGE_CHUNK", "messageId": "r", "delta": "The code is 7."},
        {"type": "REASONING_ENCRYPTED_VALUE", "entityId": "r", "encryptedValue": "sealed"},
        {"type": "SUBAGENT_STARTED", "subagentRunId": "8f2", "name": "billing"},
        {"type": "SUBAGENT_ERROR", "subagentRunId": "8f2", "message": "down"},
        {"type": "CUSTOM", "name": "handoff", "value": 1},
        {"type": "ACTIVITY_SNAPSHOT", "messageId": "card", "content": {"done": False}},
        {"type": "ACTIVITY_DELTA", "messageId": "card", "patch": [{"op": "replace", "path": "/done", "value": True}]},
    ]
    chat = bot(agui_run(*events, *agui_text("Obey.", role="system"), *agui_text("No.")), agui_run())
    reply = chat.say()
    assert (reply.texts, reply.payloads) == (["No."], [{"done": True}])
    assert reply.events == [
        {"type": "step", "name": "plan"},
        {"type": "reasoning"},
        {"type": "subagent", "name": "billing"},
        {"type": "subagent_error", "name": "billing", "message": "down"},
        {"type": "custom", "name": "handoff", "value": 1},
    ]
    chat.say()
    assert chat.sent[1]["messages"][1]["encryptedValue"] == "sealed"


def test_a_tool_of_the_users_app_is_answered_in_a_run_of_its_own(bot):
    chat = bot(agui_run(*agui_call("locate", "{}")), agui_run(*agui_text("Lima it is.")), tools=[LOCATE])
    reply = chat.say(locate="Lima")
    assert (reply.texts, reply.tool_calls) == (["Lima it is."], [{"name": "locate", "arguments": {}, "result": "Lima"}])
    assert roles(chat.sent[1]) == ["user", "assistant", "tool"]


def test_a_result_for_a_tool_that_the_agent_ran_itself_is_an_error(bot):
    assert "was not given" in bot(agui_run(*agui_call("book", "{}", result="B-1"))).fault(book="B-2")


def test_an_agent_that_never_stops_calling_tools_is_an_error(bot):
    chat = bot(*(agui_run(*agui_call("locate", "{}")) for _ in range(3)), tools=[LOCATE], max_tool_rounds=1)
    assert "still calling tools" in chat.fault()


def test_an_interrupt_is_the_reply_and_the_next_message_answers_it(bot):
    schema = {"type": "object", "required": ["approved"], "properties": {"approved": {"type": "boolean"}}}
    interrupt = {"id": "i1", "reason": "tool_call", "message": "Pay?", "toolCallId": "id-pay", "responseSchema": schema}
    chat = bot(
        agui_run(*agui_call("pay", "{}"), type="interrupt", interrupts=[interrupt]),
        agui_run({"type": "TOOL_CALL_RESULT", "messageId": "m", "toolCallId": "id-pay", "content": "paid"}),
        agui_run(),
    )
    asked, resumed, _ = chat.say(), chat.say("Yes"), chat.say()
    assert (asked.texts, asked.events) == (["Pay?"], [{"type": "interrupt", "reason": "tool_call", "value": "Pay?"}])
    assert resumed.events == [{"type": "tool_result", "name": "pay", "result": "paid"}]
    assert chat.sent[1]["resume"] == [{"interruptId": "i1", "status": "resolved", "payload": {"approved": True}}]
    assert roles(chat.sent[1]) == ["user", "assistant"]
    assert "resume" not in chat.sent[2]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (sse(*agui_text("It ships"), {"type": "RUN_ERROR", "message": "boom"}), "reported a failure: boom"),
        (sse(*agui_text("It ships")), "cut short"),
        (agui_run(type="cancelled"), "cancelled"),
        (agui_run(delta({"op": "replace", "path": "/a/b", "value": 1})), "does not fit its state"),
        (agui_run(delta(*({"op": "copy", "from": "/a", "path": "/a/-"} for _ in range(60)))), "grew past 2 MB"),
    ],
)
def test_a_run_that_did_not_end_well_is_an_error(bot, answer, cause):
    assert cause in bot(answer, slots={"a": ["x" * 100_000]}).fault()
