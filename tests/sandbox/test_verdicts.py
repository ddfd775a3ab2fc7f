import json

import pytest

from agents.sandbox import ScriptContext, ScriptResult, ServiceError
from studio.lib.conversation import Exchange, Reply
from studio.lib.loop import wait_for
from tests.sandbox.support import broken, context, error_of, run, running, together

CATCHERS = [
    "try:\n    {}\nexcept Exception:\n    pass\nreturn True",
    "try:\n    {}\nexcept:\n    return False",
    "try:\n    {}\nfinally:\n    return True",
    "try: 1 / 0\nexcept ZeroDivisionError: {}\nfinally:\n    return True",
    "with Quiet():\n    {}\nreturn True",
]
QUIET = "class Quiet:\n    def __enter__(self): pass\n    def __exit__(self, *_): return True\ndef deep(): deep()\n"


async def model_down(prompt, as_json):
    raise ServiceError("The model answered 503.")


@pytest.mark.parametrize(
    ("value", "passed", "message"),
    [("True", True, ""), ("False", False, ""), ("True, 'fine'", True, "fine"), ("(False, 'late')", False, "late")],
)
def test_the_four_return_forms(sandbox, value, passed, message):
    assert run(sandbox, f"print('a', 1)\nprint(end='b')\nreturn {value}") == ScriptResult(passed, message, "a 1\nb")


@pytest.mark.parametrize("value", ["'False'", "None", "1", "[True, 'a']", "(1, 'a')", "(True, 2)", "(True,)"])
def test_any_other_value_is_an_error_that_shows_it(sandbox, value):
    error = broken(sandbox, f"pass\nreturn {value}")
    assert f"returned {value}." in str(error)
    assert error.line == 2


@pytest.mark.parametrize("code", ["", "# later", "def check():\n    return True\ncheck()"])
def test_no_return_is_an_error(sandbox, code):
    assert "without returning" in str(broken(sandbox, code))


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("variables['seat']", "looked up 'seat'"),
        ("conversation_state.slot", "has no “slot”"),
        ("assert False, 'late'", "AssertionError: late"),
        ("raise SystemExit", "SystemExit"),
        ("import json; json.loads('{')", "JSONDecodeError"),
    ],
)
def test_an_exception_is_an_error_with_its_line_and_what_was_printed(sandbox, statement, cause):
    error = broken(sandbox, f"print('so far')\ndef check():\n    {statement}\nreturn check()")
    assert cause in str(error)
    assert (error.line, error.printed) == (3, "so far\n")


@pytest.mark.parametrize("catcher", CATCHERS, ids=range(len(CATCHERS)))
@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("conversation_state.slots", "did not report slots"),
        ("getattr(conversation_state, 'slots', {})", "did not report slots"),
        ("conversation_state.turns[0].get('tool_calls', [])", "did not report tool calls"),
        ("events is None", "did not report tool calls or events"),
        ("bytearray(10**10)", "memory limit of 512 MB"),
        ("deep()", "too deep"),
        ("llm_api.complete('Kind?')", "llm_api call failed: The model answered 503."),
        ("llm_api.complete('Kind?', temperature=0)", "one prompt"),
        ("http.get('http://127.0.0.1')", "http call failed: No host is allowed."),
        ("'a'.encode('shift_jis')", "not available to scripts"),
    ],
)
def test_a_script_cannot_make_a_verdict_of_what_could_not_be_told(sandbox, catcher, statement, cause):
    error = broken(sandbox, QUIET + catcher.format(statement), complete=model_down)
    assert cause in str(error)
    assert error.line == (4 if statement == "deep()" else 6)


def test_a_missing_provider_is_none_and_an_error_to_call(sandbox):
    assert run(sandbox, "return llm_api is None").passed
    assert "no provider" in str(broken(sandbox, CATCHERS[1].format("llm_api.complete('Kind?')")))


def test_empty_parts_are_not_unreported(sandbox):
    assert run(sandbox, "return conversation_state.slots == {} and events == []", context(slots={}, events=[])).passed


def events_of(sandbox, *replies, seeded=None):
    given = ScriptContext([Exchange("Hi", reply) for reply in replies], seeded or {}, {})
    return json.loads(run(sandbox, "import json\nreturn True, json.dumps(events)", given).message)


def test_slot_changes_come_from_the_turn_before_or_the_seeded_slots(sandbox):
    first = Reply(slots={"tier": "gold", "bags": 1, "nights": 4, "seat": "2A"}, events=[])
    second = Reply(slots={"tier": "gold", "bags": True, "nights": 4.0, "meal": None}, events=[])
    changed = events_of(sandbox, first, seeded={"tier": "gold"})
    assert [event["name"] for event in changed] == ["bags", "nights", "seat"]
    assert events_of(sandbox, first, second) == [
        {"type": "slot", "name": "bags", "value": True},
        {"type": "slot", "name": "seat", "value": None},
    ]


def test_what_the_bot_sent_as_events_is_not_doubled(sandbox):
    call = {"name": "book", "arguments": {"nights": 1}}
    own = [{"type": "tool_call", **call, "id": 7}, {"type": "slot", "name": "a", "value": 1, "source": "llm"}]
    assert events_of(sandbox, Reply(slots={"a": 1}, tool_calls=[call], events=own)) == own


def test_unstorable_text_goes_in_whole_and_comes_out_storable(sandbox):
    text = "a\x00\ud800\x1b😀"
    result = run(sandbox, "[t] = bot_utterances\nprint(t)\nreturn ord(t[2]) == 0xD800, t", context(texts=[text]))
    assert result == ScriptResult(True, "a␀\ufffd\x1b😀", "a␀\ufffd\x1b😀\n")


def test_a_long_message_is_cut_between_words_so_that_no_half_secret_shows(sandbox):
    result = run(sandbox, "return False, 'the key is sk-0123456789 ' * 10**6", message_characters=20)
    assert (result.passed, result.message) == (False, "the key is …")


def test_scripts_at_once_each_see_their_own_variables(sandbox):
    results = together(running(sandbox, "return True, variables['n']", context({"n": str(n)})) for n in range(20))
    assert [result.message for result in results] == [str(n) for n in range(20)]


@pytest.mark.parametrize("fault", ["if True", "  indented", "break", "yield 1", "async def f(): pass", "import os"])
def test_checking_names_the_line(sandbox, fault):
    assert error_of(sandbox.check_script(f"a = 1\n{fault}\nreturn True")).line == 2


@pytest.mark.parametrize("code", ["a\x00", "'\ud800'", "(" * 1000, "1" + "+1" * 100_000], ids=range(4))
def test_code_that_python_cannot_read_is_refused(sandbox, code):
    assert "crashed" not in str(error_of(sandbox.check_script(code)))


def test_checking_runs_nothing(sandbox):
    assert wait_for(sandbox.check_script("raise ValueError")) is None


@pytest.mark.parametrize(
    ("before", "after", "has_changed"),
    [
        ({"to": 1}, {"to": 1}, False),
        ([{"to": 1}], [{"to": 1.0}], False),
        ({"to": 1}, {"to": True}, True),
        ({"to": 1}, {"to": 1, "via": 2}, True),
        ([1], [1, 2], True),
        ([1, 2], [1, 3], True),
        ("a", {"a": 1}, True),
        ({"a": 1}, "a", True),
        ("a", ["a"], True),
        (["a"], "a", True),
    ],
)
def test_a_slot_changes_if_anything_inside_it_does(sandbox, before, after, has_changed):
    assert bool(events_of(sandbox, Reply(slots={"a": after}, events=[]), seeded={"a": before})) == has_changed


def test_slots_that_were_not_reported_have_not_changed(sandbox):
    assert events_of(sandbox, Reply(events=[]), seeded={"tier": "gold"}) == []
