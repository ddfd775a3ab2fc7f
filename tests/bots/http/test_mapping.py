import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from studio.bots.connectors.http.guessing import guess_mapping
from studio.bots.connectors.http.mapping import AnswerMapping
from studio.bots.connectors.http.pointing import Pointer
from studio.bots.connectors.http.reading import read_mapped
from studio.bots.connectors.http.tree import TARGETS, rows_of
from studio.lib.json_paths import find, spell, walk
from studio.lib.words import split_after_sentence
from tests.support.suites import bot_data, case, suite, turn

SIGN_IN = "<!doctype html><html><head><title>Sign in</title></head></html>"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["type", "text", "name", "tools", "role"]) | st.text(max_size=4), inner, max_size=3
        )
    ),
    max_leaves=10,
)


def read(answer, reports=(), **mapping):
    return read_mapped(answer, AnswerMapping(**{"replies": "$.text"} | mapping), list(reports))


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("$.text", {"reply": "Hi"}),
        ("$.text", {"text": None}),
        ("$.data.text", {"data": None}),
        ("$.messages[*].text", {"messages": [{"content": "Hi"}]}),
        ("$.messages[?@.type=='text'].text", {"messages": [{"type": "words", "text": "Hi"}]}),
        ("$.choices[0].text", {"choices": []}),
    ],
)
def test_a_mapping_that_stops_matching_is_an_error_even_under_a_negated_condition(serve, talk, path, answer):
    finished = talk(serve(lambda _: answer), mapping={"replies": path})
    assert finished.outcomes == ["error"]
    for_everyone, for_engineers = split_after_sentence(finished.fault)
    assert for_everyone == "The bot's answer cannot be read."
    assert f"{path}, matches nothing" in for_engineers


def test_an_empty_list_of_replies_is_silence_which_fails(serve, talk):
    assert talk(serve(lambda _: {"all": []}), mapping={"replies": "$.all[*].text"}).outcomes == ["failed"]


def test_text_may_be_optional_only_beside_buttons_or_tool_calls():
    settings = {"text_optional": True, "buttons": "$.pick"}
    assert read({"pick": ["Yes"]}, **settings).buttons == [{"title": "Yes", "payload": None}]
    with pytest.raises(ValueError, match="matches nothing"):
        read({"pick": []}, **settings)


@pytest.mark.parametrize(
    ("path", "more", "reports", "outcome"),
    [
        ("$.calls", {"calls": []}, [], "passed"),
        ("$.calls[*].function", {"calls": []}, [], "passed"),
        ("$.calls", {"calls": [{"name": "refund"}]}, [], "failed"),
        ("$.calls", {"tools": [{"name": "refund"}]}, [], "error"),
        ("$.calls", {"calls": None}, [], "error"),
        ("$.calls", {"calls": [{"tool": "refund"}]}, ["tool_calls"], "error"),
        ("$.calls[?@.type=='tool']", {"calls": [{"type": "call", "name": "refund"}]}, [], "error"),
        (["$.calls", "$.more"], {"calls": []}, [], "error"),
        ("$.calls", {}, ["tool_calls"], "passed"),
        ([], {"calls": []}, ["tool_calls"], "error"),
    ],
)
def test_a_tool_was_not_called_only_if_the_answer_or_the_settings_say_so(serve, run, path, more, reports, outcome):
    bot = bot_data(
        serve(lambda _: {"text": "Hi", **more}), mapping={"replies": "$.text", "tool_calls": path}, reports=reports
    )
    assert run(suite(bot, case("Test", turn("Hi", {"tool": "refund", "negate": True})))).outcomes == [outcome]


@pytest.mark.parametrize("answer_format", ["json", "text", "sse", "ndjson"])
def test_a_sign_in_page_with_status_200_is_an_error_that_names_it(serve, talk, answer_format):
    bot = serve(lambda _: web.Response(text=SIGN_IN, content_type="text/html"))
    assert "a web page called “Sign in”" in talk(bot, mapping={"format": answer_format, "replies": "$"}).fault


def test_a_redirect_to_another_host_is_an_error_and_is_not_followed(serve, talk):
    other = serve(lambda _: {"replies": ["Hi"]})
    bot = serve(lambda _: web.Response(status=307, headers={"Location": f"{other.url}/login"}))
    assert f"a redirect to {other.url}/login" in talk(bot).fault
    assert other.received == []


def test_an_error_inside_status_200_is_an_error(serve, talk):
    bot = serve(lambda _: {"text": "", "error": "Quota spent"})
    assert "reported an error: Quota spent" in talk(bot, mapping={"replies": "$.text", "error": "$.error"}).fault


def test_slots_and_events_are_read_in_their_usual_shapes():
    answer = {"text": 42, "a": {"x": 0}, "city": "Oslo", "b": [{"name": "y", "value": False}], "intent": "greet"}
    reply = read(answer, slots=["$.a", "$.city", "$.b"], events="$.intent")
    assert (reply.texts, reply.slots) == (["42"], {"x": 0, "city": "Oslo", "y": False})
    assert reply.events == [{"type": "intent", "name": "greet"}]


def test_a_mapping_knows_what_it_cannot_see():
    assert list(AnswerMapping(tool_calls="$.a", slots="$.b").blind_spots) == ["events", "buttons", "arguments"]


def test_a_pattern_that_would_never_finish_is_an_error():
    with pytest.raises(ValueError, match="too much work"):
        find("$[?match(@, '(a|aa)+')]", ["a" * 80 + "b"])


@pytest.mark.parametrize(
    "answer",
    [
        [{"recipient_id": "me", "text": "Right"}],
        {"id": "a long id of some kind", "choices": [{"message": {"role": "assistant", "content": "Right"}}]},
        {"queryResult": {"queryText": "Hello", "fulfillmentText": "Right", "intent": {"displayName": "a b c"}}},
        {"output": {"generic": [{"response_type": "text", "text": "Right"}]}},
        {
            "messages": [
                {"role": "ai", "content": "Long ago"},
                {"role": "human", "content": "Hello"},
                {"role": "ai", "content": "Right"},
            ]
        },
    ],
)
def test_the_likely_reply_is_preselected(answer):
    assert read_mapped(answer, guess_mapping(answer, "json", "Hello", ""), [], "Hello").texts == ["Right"]


def test_only_an_id_of_the_bots_own_that_the_request_has_a_place_for_is_preselected():
    answer = {"text": "Hi", "session_id": "s-1"}
    sent = ['{"session_id": "ours"}', '{"session_id": "s-1"}', '{"sender": "ours"}']
    assert [guess_mapping(answer, "json", "", text).session for text in sent] == ["$.session_id", None, None]


@given(JSON)
def test_every_value_has_a_path_that_finds_it(answer):
    for location, value in walk(answer):
        if value is not None:
            assert find(spell(location), answer).matches == [(location, value)]


@given(JSON, st.sampled_from([target for target in TARGETS if target != "end"]), st.data())
def test_a_click_on_any_value_chooses_it_and_leaves_a_valid_mapping(answer, target, data):
    location, value = data.draw(st.sampled_from(list(walk(answer))))
    pointer = Pointer(answer, guess_mapping(answer, "json", "Hello", ""))
    pointer.choose(target, location)
    assert AnswerMapping(**pointer.mapping.as_data()).as_data() == pointer.mapping.as_data()
    assert rows_of(pointer)
    if value is not None and target in ("replies", "slots", "tool_calls", "buttons", "events"):
        assert location in pointer.chosen(target)
