import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.exchange.bundle import MOST_BYTES
from studio.exchange.document import SuiteDocument
from studio.exchange.source import FileError
from studio.exchange.suite_file import SuiteFile
from studio.exchange.yaml_writing import write_yaml
from tests.support.documents import texts, values


def read(text, name="suite.yaml"):
    return SuiteFile.from_bytes(name, text if isinstance(text, bytes) else text.encode()).document


def one_turn(line):
    return f"suite: S\ntests:\n  - name: T\n    turns:\n      - {line}\n"


def one_condition(condition):
    return one_turn(f"user: Hi\n        conditions:\n          - {condition}")


def refusal(text, name="suite.yaml"):
    with pytest.raises(FileError) as caught:
        SuiteFile.from_bytes(name, text if isinstance(text, bytes) else text.encode()).verify(saving=True)
    return str(caught.value)


@pytest.mark.parametrize("typed", ["no", "0471", "12:30", "1.50", "true", "null", "9007199254740993", "1e3", "~"])
def test_text_keeps_what_was_typed(typed):
    assert read(one_turn(f"user: {typed}")).tests[0].turns[0].user == typed
    assert next(read(one_condition(f"contains: {typed}")).tests[0].conditions).contains == typed


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("00731", "00731"),
        ("2031-02-03", "2031-02-03"),
        ("yes", "yes"),
        ("'4'", "4"),
        ("4", 4),
        ("1.5", 1.5),
        ("false", False),
        ("null", None),
        ("9007199254740993", 9007199254740993),
        ("[1, a]", [1, "a"]),
    ],
)
def test_a_value_is_a_json_literal_or_text(typed, value):
    condition = next(read(one_condition(f"{{slot: s, value: {typed}}}")).tests[0].conditions)
    assert json.dumps(condition.as_data()) == json.dumps({"slot": "s", "value": value})


def test_a_file_saved_on_windows_reads_like_a_clean_one():
    clean = one_turn("user: |\n          Grüße\n          again")
    assert read(b"\xef\xbb\xbf" + clean.replace("\n", "\r\n").encode()) == read(clean)
    assert read(b'\xef\xbb\xbf{"suite": 42}', "suite.json").suite == "42"


def test_aliases_and_merges_work():
    document = read(
        "suite: S\ntests:\n  - &a {name: A, retries: 1, turns: [{user: Hi, conditions: }]}\n  - {<<: *a, name: B}\n"
    )
    assert [(test.name, test.retries, len(test.turns)) for test in document.tests] == [("A", 1, 1), ("B", 1, 1)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (one_condition("{contains: a, ignorecase: true}"), "line 7 (test 1, turn 1, condition 1, ignorecase)"),
        (one_condition("{contians: a}"), "This one has contians"),
        (one_condition("{contains: a, slot: b}"), "both contains and slot"),
        (one_condition("{contains: }"), "has no value"),
        (one_condition("{slot: a, value: }"), "Write null"),
        (one_condition("{contains: a, negate: yes}"), "true or false"),
        (one_condition("{contains: a, contains: b}"), "line 7: The key “contains” is there twice"),
        (one_condition("{regex: '(a'}"), "line 7 (test 1, turn 1, condition 1, regex)"),
        (one_condition("{slot: a, match: regex, value: '['}"), "condition 1, value)"),
        (one_condition("{judge: Nobody}"), "no LLM Judge called “Nobody”"),
        (one_turn("user: {{ name }}"), "put it in quotes"),
        (one_turn("user: !important"), "put it in quotes"),
        (one_turn('user: "a\\0b"'), "NUL"),
        (one_turn("{greeting: false}"), "user): It is required"),
        (one_turn("{user: a, retries: -1}"), "retries"),
        (
            "suite: S\ntests:\n  - {id: a, name: A}\n  - {id: a, name: B}",
            "line 4 (test 2, id): The id “a” is used twice",
        ),
        ("format: 2\nsuite: S", "line 1 (format)"),
        ("suite: S\nbot: {name: B, kind: smoke}", "It must be one of: http"),
        ("suite: S\nbot: {name: B, kind: http, url: 'file:///a'}", "http://"),
        ("suite: S\ntests:\n\t- name: A", "line 3: This is not valid YAML: it is indented with a tab"),
        ("suite: A\n---\nsuite: B", "second document"),
        ("", "It is empty"),
        ("- a", "not a suite file"),
        ("suite: Café".encode("cp1252"), "Save the file as UTF-8"),
    ],
)
def test_a_fault_is_refused_with_its_place_and_cause(text, words):
    assert words in refusal(text)


def test_faults_in_json_have_their_line():
    assert "line 2" in refusal('{"suite": "S",\n"tests": [,]}', "suite.json")
    assert "line 3 (oops)" in refusal('{\n"suite": "S",\n"oops": 1}', "suite.json")


def test_limits():
    laughs = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
    assert "Aliases expand" in refusal(laughs)
    assert "nested more than" in refusal("[" * 70 + "]" * 70)
    assert "nest" in refusal("[" * 100_000)
    assert "nested more than" in refusal("[" * 100_000, "suite.json")
    assert "larger than" in refusal(b" " * (MOST_BYTES + 1))


@given(texts, values, st.dictionaries(texts, values, max_size=3))
def test_whatever_is_written_is_read_back_the_same(text, value, slots):
    conditions = [{"exact": text}, {"slot": "s", "value": value}, {"tool": "t", "arguments": slots}]
    test = {"name": "T", "slots": slots, "turns": [{"user": text, "conditions": conditions}]}
    data = SuiteDocument(suite="S", tests=[test]).as_data()
    assert json.dumps(read(write_yaml(data)).as_data()) == json.dumps(data)


@given(st.text("suite:tsn -[]{}&*!|>'\"#,\n\t<1", max_size=40))
def test_any_text_is_read_or_refused_but_never_crashes(text):
    try:
        assert read(text).suite
    except FileError as error:
        assert str(error).startswith("suite.yaml")
