"""Convos, partials, utterance lists and scripting memory become tests, turns and rows."""

import json
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.exchange.source import FileError
from tests.importers.support import assert_lost, read, refusal
from tests.support.suites import echo, suite

LISTS = {"a.utterances.txt": "HELLO\nhi\n\nhey\n", "b.utterances.txt": "BYE\nbye\nciao\nlater"}


def config(**capabilities):
    return {"botium.json": json.dumps({"botium": {"Capabilities": capabilities}}, indent=1)}


def made_of(files):
    return read(files).document.tests


def said(test):
    return [turn.user for turn in test.turns]


@pytest.mark.parametrize(
    ("script", "messages"),
    [
        ("Name\nAbout it\n\n#me\none\n\ntwo\n\n\n#bot", ["one\n\ntwo"]),
        ("#me\r\none\r#me\n# two\n#bot", ["one", "# two"]),
        ("#me\n\n#bot", [""]),
        ("#me\nBUTTON /pay|Pay now", ["/pay"]),
        ("#me\n{{ x }} costs $5\nBUTTONS are text here", ["{{ x }} costs $5\nBUTTONS are text here"]),
        ('#me\n/book{"guests": 2}', ['/book{"guests": 2}']),
    ],
)
def test_messages_are_sent_as_botium_sends_them(script, messages):
    assert said(made_of({"a.convo.txt": script})[0]) == messages


def test_a_convo_that_opens_with_the_bot_checks_its_greeting():
    (test,) = made_of({"a.convo.txt": "#bot\nWelcome\n#me\nhi"})
    assert (test.name, test.turns[0].greeting, len(test.turns[0].conditions)) == ("a.convo.txt", True, 1)


def test_partials_nest_repeat_and_lose_their_own_begin():
    files = {
        "main.convo.txt": "Main\n#me\nstart\nINCLUDE Outer\n#include inner.pconvo.txt\nOuter\n#me\nINCLUDE Outer",
        "parts/outer.pconvo.txt": "Outer\n#begin\nPAUSE 5\nINCLUDE inner.pconvo.txt\n#me\nouter",
        "parts/inner.pconvo.txt": "#me\ninner",
    }
    source = read(files)
    assert said(source.document.tests[0]) == ["start", "inner", "outer", "inner", "inner", "outer", "inner", "outer"]
    assert source.losses == []


@pytest.mark.parametrize(
    ("mode", "rows"),
    [
        ("all", [(a, b) for a in ("hi", "hey") for b in ("bye", "ciao", "later")]),
        ("index", [("hi", "bye"), ("hey", "ciao"), ("hey", "later")]),
    ],
)
def test_utterance_lists_become_rows(mode, rows):
    files = {"a.convo.txt": "#me\nHELLO\n#bot\n#me\nBYE", **LISTS, **config(SCRIPTING_UTTEXPANSION_MODE=mode)}
    (test,) = made_of(files)
    assert said(test) == ["{{ HELLO }}", "{{ BYE }}"]
    assert [(row["HELLO"], row["BYE"]) for row in test.rows] == rows


def test_picking_at_random_is_listed():
    source = read({"a.convo.txt": "#me\nHELLO there", **LISTS, **config(SCRIPTING_UTTEXPANSION_MODE="random")})
    assert said(source.document.tests[0]) == ["hi there"]
    assert_lost(source, (4, "at random"))


def test_lists_of_one_name_merge_and_one_used_twice_varies_twice():
    (test,) = made_of({"a.convo.txt": "#me\nHELLO\n#me\nHELLO", **LISTS, "c.utterances.txt": "HELLO\nhey\nyo"})
    assert len({tuple(row.values()) for row in test.rows}) == len(test.rows) == 9


def test_a_convo_with_braces_of_its_own_is_copied_instead_of_given_rows():
    tests = made_of({"a.convo.txt": "T\n#me\nHELLO\n#bot\n{{ HELLO }}", **LISTS})
    assert [(test.name, said(test), test.rows) for test in tests] == [
        ("T/HELLO-L1", ["hi"], None),
        ("T/HELLO-L2", ["hey"], None),
    ]
    assert tests[0].turns[0].conditions[0].contains == "{{ HELLO }}"


def test_lists_can_be_intent_tests():
    tests = made_of({**LISTS, **config(SCRIPTING_UTTEXPANSION_USENAMEASINTENT=True)})
    assert [(len(test.rows), test.turns[0].conditions[-1].event) for test in tests] == [(2, "HELLO"), (3, "BYE")]


@pytest.mark.parametrize(
    "table", ["|$item|$items\nOne|tea|teas\nTwo|pie|pies", "|One|Two\n$item|tea|pie\n$items|teas|pies"]
)
def test_each_data_set_is_a_test(table):
    files = {"a.convo.txt": "Buy\n#me\n$item, $items\n#bot\n$item", "b.convo.txt": "Other\n#me\nhi"}
    source = read({**files, "a.scriptingmemory.txt": table})
    tests = source.document.tests
    assert [(t.name, *said(t)) for t in tests] == [("Buy.One", "tea, teas"), ("Buy.Two", "pie, pies"), ("Other", "hi")]
    assert tests[1].turns[0].conditions[0].contains == "pie"
    assert "taken to be on" in source.notes[0]


def test_memory_is_set_after_its_section_unless_it_is_switched_off():
    hooks = ["SET_SCRIPTING_MEMORY pin|1", "SET_SCRIPTING_MEMORY pin|2", "CLEAR_SCRIPTING_MEMORY pin"]
    files = {"a.convo.txt": "#begin\n" + "".join(f"{hook}\n#me\n$pin\n" for hook in hooks)}
    assert said(made_of(files)[0]) == ["1", "2", "$pin"]
    assert said(made_of(files | config(SCRIPTING_ENABLE_MEMORY=False))[0]) == ["$pin"] * 3


@pytest.mark.parametrize("message", ["$code", "$env(HOME)", "MEDIA http://127.0.0.1/a.png", '{"text": "hi"}'])
def test_a_test_ends_before_a_message_that_cannot_be_sent(message):
    script = f"#me\nhi\n#bot\nCode $code\n#me\n{message}\n#bot\nok"
    source = read({"a.convo.txt": script, **config(SCRIPTING_ENABLE_MEMORY=True)})
    assert said(source.document.tests[0]) == ["hi"]
    assert_lost(source, (6, "with the 1 section after it"))


@pytest.mark.parametrize(
    ("files", "line", "words"),
    [
        ({"Skip_a.convo.txt": "#me\nhi"}, 1, "Botium skips"),
        ({"a.convo.txt": "skip-me\n#me\nhi"}, 1, "Botium skips"),
        ({"a.convo.txt": "# me\nhi"}, 1, "no section"),
        ({"a.convo.txt": "#me\nhi\n#Bot\nHello"}, 3, "exactly #bot"),
        ({"a.convo.txt": "#me\nUTT_HELLO"}, 2, "called UTT_HELLO"),
        ({"a.convo.txt": "#me\n?help"}, 2, "drops a ? or !"),
        ({"a.convo.txt": "#me\na\n#me\nb\n#bot\nc"}, 3, "next #bot"),
        ({"a.yml": "convos: []"}, 1, "Only Botium's text files"),
        ({"a.convo.csv": "hi,Hello"}, 1, "Only Botium's text files"),
        ({"a.convo.txt": "#me\n$item", "a.scriptingmemory.txt": "|$Item\nx|1"}, 2, "No convo uses $Item"),
        ({"a.convo.txt": "#me\n$item", "a.scriptingmemory.txt": "|$item|\n||\nx||"}, 3, "no value for $item"),
        ({"a.pconvo.txt": "#me\nhi"}, 1, "only a part"),
        ({"a.convo.txt": "#me\nhi", **config(ASSERTERS=[{"ref": "LINKS", "global": True}])}, 4, "every step"),
    ],
)
def test_what_is_left_out_or_doubtful_is_listed(files, line, words):
    assert_lost(read(files), (line, words))


def chain(levels, times):
    parts = {f"{n}.pconvo.txt": f"p{n}\n" + f"#include p{n + 1}\n" * times for n in range(levels)}
    return {"a.convo.txt": "#me\nhi\n#include p0", **parts, "last.pconvo.txt": f"p{levels}\n#me\nhi"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"a.convo.txt": "#me\nPAUSE 5\nhi"}, "a.convo.txt, line 3: In #me, the message must come before PAUSE"),
        ({"a.convo.txt": "#bot\n?a\nBUTTONS b"}, "line 1: The text and the checks"),
        ({"a.convo.txt": "#bot\n" + "a*" * 11 + "b"}, "line 2: This has 11 wildcards"),
        ({"a.convo.txt": "#me\nhi\nINCLUDE a|b"}, "line 3: INCLUDE takes"),
        ({"a.convo.txt": "#include\n"}, "line 1: #include needs"),
        ({"a.convo.txt": "#include x", "b.pconvo.txt": "y"}, "called “x”. These files have: y."),
        ({"a.convo.txt": "#include x", "x.pconvo.txt": "x\n#include y", "y.pconvo.txt": "y\n#include x"}, "x → y → x"),
        ({"a.pconvo.txt": "x", "b.pconvo.txt": "x"}, "also defined in tests/a.pconvo.txt"),
        ({"a.pconvo.txt": "x|y"}, "cannot have a |"),
        ({"a.convo.txt": "#me\nX", "a.utterances.txt": "X\n"}, "no utterances"),
        ({"a.scriptingmemory.txt": "|$a\nx|1\nx|2"}, "line 3: There are two data sets"),
        ({"a.scriptingmemory.txt": "|a\nx|1"}, "start with $"),
        ({"a.convo.txt": "#me\nhi", "botium.json": "{\n,"}, "botium.json, line 2: This is not valid JSON"),
        (config(), "no test in it"),
        ({"a.convo.txt": "#me\nHELLO\n" * 200, **LISTS}, "more than 10,000 combinations"),
        ({f"{n}.convo.txt": "#me\nHELLO\n" * 13 for n in range(5)} | LISTS, "500,000 sections"),
        (chain(40, 2), "more than 5,000 sections"),
        (chain(50, 1), "more than 50 deep"),
    ],
)
def test_a_faulty_or_boundless_file_is_refused_with_its_cause(files, words):
    assert words in refusal(files)


def test_partials_may_be_nested_up_to_the_limit():
    assert said(made_of(chain(49, 1))[0]) == ["hi", "hi"]


def test_each_botium_json_has_its_own_names_and_settings():
    files = {f"{folder}/{name}": text for folder in "ab" for name, text in config().items()}
    for folder in "ab":
        files |= {f"{folder}/x/t.convo.txt": "#include p", f"{folder}/p.pconvo.txt": f"p\n#me\n{folder}"}
    assert list(map(said, made_of(files))) == [["a"], ["b"]]


def test_a_zip_file_is_imported_once_and_runs(command, load, run, serve, tmp_path):
    with zipfile.ZipFile(tmp_path / "Shop.zip", "w") as archive:
        for name, text in {"a.convo.txt": "Greet\n#me\nHELLO\n#bot\nsaid: hi\nBUTTONS more", **LISTS}.items():
            archive.writestr(f"spec/{name}", text)
    load(suite(serve(echo), name="Shop"))
    assert "1 new" in command("import", tmp_path / "Shop.zip").output
    assert "0 new, 0 changed" in command("import", tmp_path / "Shop.zip").output
    assert run(saved="Shop").outcomes == ["passed", "failed"]


TYPED = st.text("ab {}$*|<>#é\\", min_size=1).filter(str.strip)


@given(st.lists(TYPED, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(0, 2))
def test_messages_come_through_as_typed_whatever_the_line_ends(messages, end, blanks):
    script = "".join(f"#me{end}{message}{end * (blanks + 1)}#bot{end}" for message in messages)
    assert said(made_of({"a.convo.txt": script})[0]) == messages


LINES = [
    *("#me", "#bot", "#bot", "#begin", "#end", "#include p", "", " ", "?", "!", "?!a", "<b>", "*", "{{ x }}", "[{}]"),
    *("HELLO", "HELLO %s", "$ab", "$random(2)", "BUTTONS", "BUTTONS |<b>", "BUTTON", "BUTTON a", "TEXT |", "INTENT"),
    *("!BUTTONS_COUNT 0", "ENTITIES ...", "SET_SCRIPTING_MEMORY ab|", "CONVO_STEP_PARAMETERS [1]", "BOT_CONSUMED"),
]


@given(st.lists(st.sampled_from(LINES), max_size=12))
def test_any_script_is_imported_or_refused_with_its_line(lines):
    files = {"a.convo.txt": "\n".join(lines), "p.pconvo.txt": "p\n#bot\n?a", **LISTS}
    with suppress(FileError):
        source = read(files)
        assert source.document.tests or source.losses
        return
    assert refusal(files).startswith("tests/a.convo.txt, line ")
