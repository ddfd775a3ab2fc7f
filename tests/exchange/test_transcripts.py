import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.exchange.bundle import PASTED, Bundle, File
from studio.exchange.importers import sort_bundle
from studio.exchange.source import FileError
from tests.support.files import read_tests, source_of
from tests.support.suites import case, turn


def said(role, content, **more):
    return {"role": role, "content": content, **more}


def exactly(text):
    return {"exact": text, "trim": True}


MESSAGES = [said("user", "00731"), said("assistant", "Note: one\ntwo"), said("user", "no")]
READ = [case("chat", turn("00731", exactly("Note: one\ntwo")), {"user": "no"})]
FORMS = [
    ("chat.txt", "User: 00731\nBot: Note: one\ntwo\nUser: no"),
    ("chat.txt", "\ufeffCUSTOMER : 00731\r\n\r\nagent:Note: one\r\nAgent: two\r\n\r\nCustomer:\r\nno\r\n"),
    ("chat.txt", "[10:32] User: 00731\n[10:32:05] Bot: Note: one\ntwo\nUser (10:33 AM): no".encode("utf-16")),
    ("chat.md", "**User:** 00731\n\n**Assistant**: Note: one  \ntwo\n\n- User: no"),
    ("chat.json", json.dumps(MESSAGES)),
    ("chat.json", json.dumps({"model": "m", "messages": MESSAGES}, indent="\t")),
    ("chat.json", json.dumps([said(m["role"], [{"type": "text", "text": m["content"]}]) for m in MESSAGES])),
    ("chat.jsonl", "\n".join(map(json.dumps, MESSAGES))),
]


@pytest.mark.parametrize(("name", "content"), FORMS)
def test_a_conversation_reads_the_same_however_it_was_written_down(name, content):
    assert read_tests(content, name) == READ


def test_a_paste_is_told_apart_from_cells_and_is_named_by_its_messages():
    assert read_tests(FORMS[0][1], PASTED)[0]["name"] == read_tests(FORMS[4][1], PASTED)[0]["name"] == "00731 → no"
    assert read_tests('User\tContains\nHi\t"a\nUser: b"', PASTED) == [
        case("Hi", turn("Hi", {"contains": "a\nUser: b"}))
    ]


def test_replies_are_checked_as_strictly_as_was_chosen():
    assert (
        "in any words?\nHo"
        in read_tests("User: Hi\nBot: Ho", "a.txt", replies="meaning")[0]["turns"][0]["conditions"][0]["semantic"]
    )
    assert read_tests("User: Hi\nBot: Ho", "a.txt", replies="none")[0]["turns"] == [{"user": "Hi"}]


OPENAI = [
    said("assistant", None, tool_calls=[{"id": "1", "function": {"name": "find", "arguments": '{"n": 2}'}}]),
    said("tool", "found", tool_call_id="1"),
]
ANTHROPIC = [
    said("assistant", [{"type": "thinking"}, {"type": "tool_use", "id": "1", "name": "find", "input": {"n": 2}}]),
    said("user", [{"type": "tool_result", "tool_use_id": "1", "content": [{"type": "text", "text": "found"}]}]),
]


@pytest.mark.parametrize("calling", [OPENAI, ANTHROPIC])
def test_tool_calls_become_conditions_and_their_results_are_kept(calling):
    text = json.dumps([said("user", "Hi"), *calling, said("assistant", "Done")])
    conditions = exactly("Done"), {"tool": "find", "arguments": {"n": 2}}
    assert read_tests(text, "a.json") == [case("a", turn("Hi", *conditions, tool_results={"find": "found"}))]


def test_the_answer_to_a_picture_is_not_taken_for_more_of_the_answer_before():
    messages = [*MESSAGES[:2], said("user", [{"type": "image_url"}]), said("assistant", "A cat"), MESSAGES[2]]
    (test,) = read_tests(json.dumps(messages), "chat.json")
    assert (test["turns"], len(test["lost"])) == (READ[0]["turns"], 2)


def test_each_line_of_a_training_file_is_a_test():
    lines = [json.dumps({"messages": [said("user", text)]}) for text in "ab"]
    assert [test["name"] for test in read_tests("\n\n".join(lines), "a.jsonl")] == ["a", "b"]


def test_what_a_test_has_no_place_for_is_listed_with_its_line():
    picture = said("user", [{"type": "text", "text": "This"}, {"type": "image_url"}])
    text = "[\n" + ",\n".join(map(json.dumps, [said("system", "Be kind"), said("assistant", "Hello"), picture])) + "]"
    assert [(loss.line, loss.test) for loss in source_of(text, "a.json").losses] == [(2, ""), (3, ""), (4, "a")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"role": "user",\n"content": }]', "line 2: This is not valid JSON"),
        ('[\n{"role": "narrator", "content": "a"}]', "line 2: The role “narrator”"),
        ('[{"role": "user", "text": "a"}]', "has no content"),
        ('[{"role": "assistant", "content": "a"}]', "no message from the user"),
        ('{"chat": {"role": "user"}}', "not a list of messages"),
        ('[{"role": "user", "content": ' + "[" * 99 + "]" * 99 + "}]", "nested more than 64"),
    ],
)
def test_what_is_no_conversation_is_refused_with_its_cause(text, message):
    with pytest.raises(FileError, match=message):
        read_tests(text, "a.json")


texts = st.text('aé0 \n\t:*"[\u2028', max_size=10).map(str.strip)
texts = texts.filter(lambda text: text and " \n" not in text and "\t\n" not in text)


@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_any_conversation_comes_back_as_it_was_said(pairs):
    expected = [case("a", *(turn(user, exactly(reply)) for user, reply in pairs))]
    messages = [message for user, reply in pairs for message in (said("user", user), said("assistant", reply))]
    assert read_tests("".join(f"User: {user}\nBot: {reply}\n" for user, reply in pairs), "a.txt") == expected
    assert read_tests(json.dumps(messages, ensure_ascii=False, indent=1), "a.json") == expected


WORDS = "role content type text user assistant tool tool_calls tool_use name function messages"
words = st.sampled_from(WORDS.split())
shapes = st.recursive(
    words | st.none() | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(words, inner), max_leaves=8
)


@given(st.lists(st.builds(said, words, shapes, tool_calls=shapes) | shapes, max_size=3))
def test_any_json_gives_a_test_or_a_message(messages):
    try:
        assert read_tests(json.dumps([said("user", "Hi"), *messages]), "a.json")[0]["turns"][0]["user"] == "Hi"
    except FileError as error:
        assert str(error).startswith("a.json")


@pytest.mark.parametrize("name", [PASTED, "suite.txt", "suite.json"])
def test_a_yaml_suite_under_another_name_is_no_transcript(name):
    text = "suite: S\ntests:\n  - name: T\n    turns:\n      - user: Hi\n        conditions: [{contains: Hello}]\n"
    [importer] = sort_bundle(Bundle([File(name, text.encode())]))
    assert importer.label == "Suite file"
