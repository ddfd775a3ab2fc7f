"""The manual's bots, against stand-ins that answer as it describes."""

import json

import pytest
import yaml

from tests.bots.connectors.stand_ins import Rasa, action, booking_bot, openai_answer, slot, utter
from tests.bots.connectors.support import in_turn
from tests.manual.examples import every, one
from tests.manual.support import moved
from tests.support.suites import bot_data, case, suite, turn

REQUEST, ANSWER = map(json.loads, every("bots.md", "json", "The default contract"))
SHOP, SESSIONS, WHOLE_CONVERSATION, STREAM = (
    one("bots.md", "yaml", heading) for heading in ("The request", "Sessions", "The mapping", "Streams")
)
RASA, RASA_CONDITIONS = every("connectors.md", "yaml", "Rasa")
MODEL_BOT, AG_UI, LANGGRAPH = (
    one("connectors.md", "yaml", heading) for heading in ("OpenAI and Anthropic", "AG-UI", "LangGraph")
)
FOUND = [{"exact": "Found it."}, {"tool": "find", "arguments": {"id": 7}}]


def test_the_default_contract_is_what_is_sent_and_read(run, serve):
    bot = serve(lambda _: ANSWER)
    parts = [{"slot": "bags"}, {"tool": "add_bags"}, {"event": "add_bags"}, {"button": "Pay now"}]
    test = case("Bags", turn(REQUEST["message"], {"exact": ANSWER["replies"][0]}, *parts), slots=REQUEST["slots"])
    assert run(suite(bot, test)).outcomes == ["passed"]
    assert bot.received[0].json | {"session": REQUEST["session"]} == REQUEST


def test_the_shops_request_is_sent_and_its_answer_mapped(run, serve, monkeypatch):
    monkeypatch.setenv("SHOP_AUTHORIZATION", "Bearer shop-key")
    messages = [{"type": "typing"}, {"type": "text", "text": "Found it."}]
    calls = [{"function": {"name": "find", "arguments": '{"id": 7}'}}]
    shop = serve(lambda _: {"result": {"messages": messages, "context": {"order": 7}, "toolCalls": calls}})
    bot = yaml.safe_load(moved(SHOP, "https://shop.example.com", shop))["bot"]
    assert run(suite(bot, case("Order", turn("Order 7", *FOUND, {"slot": "order", "value": 7})))).outcomes == ["passed"]
    [got] = shop.received
    assert (got.headers["X-Channel"], got.headers["Authorization"]) == ("web", "Bearer shop-key")
    assert got.json["input"] == {"text": "Order 7"}


def test_a_session_is_set_up_and_opened_and_its_history_is_sent(run, serve):
    shop = serve(in_turn({"id": "s1"}, *({"replies": [text]} for text in ("Welcome.", "One.", "Two."))))
    bot = bot_data(shop) | yaml.safe_load(moved(SESSIONS, "https://shop.example.com", shop))
    turns = {"greeting": True, "conditions": [{"exact": "Welcome."}]}, turn("1"), turn("2", {"exact": "Two."})
    assert run(suite(bot, case("Talk", *turns))).outcomes == ["passed"]
    assert [got.path for got in shop.received] == ["/sessions", *["/sessions/s1/messages"] * 3]
    said = [message["content"] for message in shop.received[-1].json["messages"]]
    assert said == ["Be brief.", "Welcome.", "1", "One.", "2"]


def test_only_the_new_reply_is_read_from_a_whole_conversation(run, serve):
    said = [("user", "Hi"), ("assistant", "Old."), ("user", "Again"), ("assistant", "New.")]
    server = serve(lambda _: {"messages": [{"role": role, "content": text} for role, text in said]})
    bot = bot_data(server) | yaml.safe_load(WHOLE_CONVERSATION)
    assert run(suite(bot, case("Again", turn("Again", {"exact": "New."})))).outcomes == ["passed"]


def test_a_streams_pieces_are_joined(run, serve):
    server = serve(lambda _: openai_answer("Found it.", [("find", '{"id": 7}')], stream=True))
    assert run(suite(bot_data(server) | yaml.safe_load(STREAM), case("Find", turn("7", *FOUND)))).outcomes == ["passed"]


def test_the_rasa_conditions_tell_an_action_that_worked_from_one_that_did_nothing(run, serve, monkeypatch):
    monkeypatch.setenv("RASA_TOKEN", "rasa-token")
    booking = action("action_book_table")
    script = {"works": [booking, slot("city", "Oslo"), utter("Booked.")], "crashes": [booking]}
    bot = yaml.safe_load(moved(RASA, "http://127.0.0.1:5005", serve(Rasa(script, token="rasa-token"))))["bot"]
    tests = [case(message, turn(message, *yaml.safe_load(RASA_CONDITIONS))) for message in script]
    assert run(suite(bot, *tests)).outcomes == ["passed", "failed"]


def test_the_model_bot_is_given_the_turns_own_tool_result(run, serve):
    model = serve(in_turn(openai_answer(calls=[("find_order", '{"id": "7"}')]), openai_answer("Sorry.")))
    assert run("suite: Orders\n" + moved(MODEL_BOT, "http://127.0.0.1:8080", model)).outcomes == ["passed"]
    assert json.loads(model.received[-1].json["messages"][-1]["content"]) == {"status": "lost"}


@pytest.mark.parametrize(("example", "port"), [(AG_UI, 8000), (LANGGRAPH, 2024)], ids=["ag-ui", "langgraph"])
def test_the_agents_report_their_state_and_calls(run, serve, example, port):
    server = serve(booking_bot(yaml.safe_load(example)["bot"]["kind"]))
    bot = yaml.safe_load(moved(example, f"http://127.0.0.1:{port}", server))["bot"]
    assert run(suite(bot, case("Book", turn("book", {"slot": "city"}, {"tool": "book_table"})))).outcomes == ["passed"]
