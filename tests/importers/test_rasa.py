"""Rasa's end-to-end tests pass and fail here where they would in Rasa."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from studio.exchange.source import FileError
from tests.bots.connectors.stand_ins import Rasa, action, slot, utter
from tests.bots.connectors.support import Chat
from tests.importers.support import assert_lost, outcome, read, refusal

BUTTONS = [{"title": "Yes", "payload": "/yes"}, {"title": "No", "payload": "/no"}]
CLARIFIED = {"names": ["pay bill", "add card"], "clarification_ids": ["pay", "add"]}
EVENTS = [
    {"event": "flow_started", "flow_id": "pay"},
    slot("guests", 4),
    slot("insured", True),
    action("action_pay"),
    utter("Paid.\n\nThank you, {{ name }}.", "utter_paid"),
    {"event": "flow_completed", "flow_id": "pay", "step_id": "2"},
    slot("guests", None),
    slot("city", None),
    {"event": "flow_started", "flow_id": "pattern_clarification", "metadata": CLARIFIED},
    utter("More?", "utter_more") | {"data": {"buttons": BUTTONS}},
]


def file_of(*steps, head="", case=""):
    """Without `head` and `case`, the steps start at line 4."""
    lines = "".join(f"      - {step}\n" for step in steps)
    return {"a.yml": f"{head}test_cases:\n  - test_case: Pay\n{case}    steps:\n{lines}"}


def asserting(*assertions, ordered=False):
    """The assertions start at line 7."""
    lines = "".join(f"\n          - {assertion}" for assertion in assertions)
    return f"user: pay\n        assertion_order_enabled: {ordered}\n        assertions:{lines}"


@pytest.fixture
def verdict(serve):
    def of(files):
        source = read(files)
        (test,) = source.document.tests
        reply = Chat(serve(Rasa({"pay": EVENTS})), "rasa", slots=test.slots).say("pay")
        assert test.turns[0].conditions
        assert source.losses == []
        return outcome(test.turns[0], reply)

    return of


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('bot: " Paid.\\n\\nThank you, {{ name }}. "', "bot: Paid."),
        ("bot: More?", "bot: more?"),
        ("utter: utter_paid", "utter: action_pay"),
        ("slot_was_set: [city, {guests: 4.0}]", 'slot_was_set: [{guests: "4"}]'),
        ("slot_was_set: [{insured: True}]", "slot_was_set: [{insured: yes}]"),
        ("slot_was_set: [{guests: }]", "slot_was_set: [{insured: ~}]"),
        ("slot_was_not_set: [tier]", "slot_was_not_set: [city]"),
        ("slot_was_not_set: [{guests: 5}]", "slot_was_not_set: [{guests: 4}]"),
    ],
)
def test_classic_checks(verdict, right, wrong):
    assert [verdict(file_of("user: pay", step)) for step in (right, wrong)] == ["passed", "failed"]


@pytest.mark.parametrize(
    ("kind", "right", "wrong"),
    [
        ("flow_started", "pay", "action_pay"),
        ("flow_started", "{operator: any, flow_ids: [a, pay]}", "{operator: any, flow_ids: [a, b]}"),
        ("flow_completed", "{flow_id: pay, flow_step_id: 2}", "{flow_id: pay, flow_step_id: 3}"),
        ("action_executed", "action_pay", "pay"),
        ("pattern_clarification_contains", "[pay bill, add card]", "[pay bill]"),
        ("pattern_clarification_contains", "{operator: all, flow_ids: [pay, add]}", "{operator: all, flow_ids: [pay]}"),
        ("pattern_clarification_contains", "{operator: any, flow_ids: [x, add]}", "{operator: any, flow_ids: [x]}"),
        ("slot_was_set", "[{name: guests, value: 4}, {name: city}]", "[{name: insured, value: null}]"),
        ("slot_was_not_set", "[{name: guests}, {name: guests, value: 4}]", "[{name: insured}]"),
        ("bot_uttered", "{utter_name: utter_more, text_matches: 'Paid.\\s+Thank'}", "{text_matches: ^Thank}"),
        ("bot_uttered", "{buttons: [{title: Yes, payload: /yes}]}", "{buttons: [{title: No, payload: /no}]}"),
        ("bot_did_not_utter", "{utter_name: utter_x, text_matches: paid}", "{utter_name: utter_x, text_matches: Paid}"),
        ("bot_did_not_utter", "{buttons: [{title: No, payload: /yes}]}", "{buttons: [{title: No, payload: /no}]}"),
    ],
)
def test_assertions(verdict, kind, right, wrong):
    assert [verdict(file_of(asserting(f"{kind}: {value}"))) for value in (right, wrong)] == ["passed", "failed"]


def test_order_matters_only_when_it_is_switched_on(verdict):
    steps = [
        "slot_was_set: [{name: guests, value: 4}]",
        "bot_uttered: {utter_name: utter_paid}",
        "flow_completed: {flow_id: pay}",
    ]
    assert verdict(file_of(asserting(*steps, "bot_did_not_utter: {utter_name: utter_paid}", ordered=True))) == "passed"
    assert verdict(file_of(asserting(*reversed(steps), ordered=True))) == "failed"
    assert verdict(file_of(asserting(*reversed(steps)))) == "passed"


def test_only_an_assertion_sees_a_fixture_being_set(verdict):
    fixture = {"head": "fixtures: [{gold: [{tier: gold}]}]\n", "case": "    fixtures: [gold]\n"}
    assert verdict(file_of(asserting("slot_was_set: [{name: tier, value: gold}]"), **fixture)) == "passed"
    assert verdict(file_of("user: pay", "slot_was_set: [{tier: gold}]", **fixture)) == "failed"


def test_fixtures_come_from_the_folders_above_and_apply_in_the_order_of_their_definitions():
    own = file_of("user: hi", head="fixtures: [{c: [{z: file}]}]\n", case="    fixtures: [c, b, a]\n")
    files = {
        "conftest.yml": "fixtures: [{a: [{x: root}, {w: root}]}, {b: [{z: root}, {mocked_datetime: 2031-02-03}]}]",
        "in/conftest.yml": "fixtures: [{a: [{x: 007}, {y: no}]}]",
        "other/conftest.yml": "fixtures: [{a: [{x: other}]}]",
        "in/a.yml": own["a.yml"],
        "domain.yml": "intents: [greet]",
    }
    (test,) = read(files).document.tests
    assert test.slots == {"x": 7, "y": "no", "z": "file", "mocked_datetime": "2031-02-03T00:00:00+00:00"}
    assert test.tags == ["a"]


def test_a_steps_metadata_is_merged_over_the_cases_and_may_come_from_another_file():
    files = file_of(
        "user: a", "{user: b, metadata: de}", head="metadata: [{web: {on: web, in: en}}]\n", case="    metadata: web\n"
    )
    files["b.yml"] = "metadata: [{de: {in: de}}, {web: {}}]\n" + file_of("user: c")["a.yml"]
    turns = read(files).document.tests[0].turns
    assert [turn.metadata for turn in turns] == [{"on": "web", "in": "en"}, {"on": "web", "in": "de"}]


@pytest.mark.parametrize(
    ("files", "line", "words", "conditions"),
    [
        (file_of("user: a", case="    fixtures: [x]\n"), 3, "fixture “x” is not defined", 0),
        (file_of("{user: a, metadata: x}"), 4, "metadata “x” is not defined", 0),
        (file_of("user: a", head="stub_custom_actions:\n  Pay::act: {}\n  Other::b: {}\n"), 2, "action runs: act.", 0),
        (file_of("user: a", 'user: " "', "bot: b"), 5, "no message", 1),
        (file_of("utter: utter_hi", "user: a"), 4, "start of the session", 1),
        (file_of("{user: a, bot: b}"), 4, "ignores “bot” beside “user”", 0),
        (file_of("user: a", "slot_was_set: [{a: 1, b: 2}]"), 5, "b is left out", 1),
        (file_of(asserting("flow_started: a"), "bot: b"), 8, "ignores “bot” steps", 1),
        (file_of(asserting("flow_started: {operator: all, flow_ids: [a, b]}")), 7, "only the first flow", 1),
        (file_of(asserting("skill_activated: a")), 7, "does not know the assertion", 0),
        (file_of(asserting("action_executed: action_listen")), 7, "does not see", 0),
        (file_of(asserting("generative_response_is_relevant: {threshold: 0.9}")), 7, "threshold are not used", 1),
        (file_of(asserting("generative_response_is_grounded: {ground_truth: Free}")), 7, "semantic condition", 1),
        (file_of(asserting("generative_response_is_grounded: {utter_name: u}")), 7, "no source", 1),
        (file_of(asserting("flow_started: a", "bot_uttered: {text_matches: b}", ordered=True)), 8, "in the order", 2),
        (file_of(asserting("flow_started: a", "slot_was_not_set: [{name: b}]", ordered=True)), 8, "only after", 1),
    ],
)
def test_what_is_not_carried_over_whole_is_listed_on_its_test(files, line, words, conditions):
    source = read(files)
    assert_lost(source, (line, words))
    (test,) = source.document.tests
    assert (len(test.lost), len(list(test.conditions))) == (1, conditions)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (file_of("usr: a"), "a.yml, line 4: The key “usr” is not known here"),
        (file_of("user: [a]"), "line 4: “user” must be text"),
        (file_of("user: a", "utter:"), "line 5: “utter” is missing"),
        (file_of("{bot: a, assertions: []}"), "only be in a step that has “user”"),
        (file_of(), "has no steps"),
        (file_of("user: a: b"), "line 4: This is not valid YAML"),
        (file_of(asserting("bot_uttered: {}")), "line 7: It needs at least one"),
        (file_of(asserting("flow_started: {operator: one, flow_ids: [a]}")), "must be any or all"),
        (file_of("user: a", head="fixtures: [{a: []}, {a: []}]\n"), "defined twice"),
        ({"a.yml": "test_cases: Pay"}, "“test_cases” must be a list"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(files, words):
    assert words in refusal(files)


def test_a_broken_pattern_stops_the_import_at_its_line(command, tmp_path):
    (tmp_path / "a.yml").write_text(file_of(asserting("bot_uttered: {text_matches: '('}"))["a.yml"])
    finished = command("import", tmp_path / "a.yml")
    assert (finished.code, "a.yml, line 7" in finished.output) == (2, True)


@given(
    st.one_of(
        st.sampled_from(["yes", "No", "null", "~", "True"]), st.from_regex(r"[0-9][0-9x_.e]{0,6}", fullmatch=True)
    )
)
def test_text_without_quotes_stays_as_typed(typed):
    (turn,) = read(file_of(f"user: {typed}", f"bot: {typed}")).document.tests[0].turns
    assert (turn.user, turn.conditions[0].exact) == (typed, typed)


SCALARS = st.sampled_from([None, True, 1, 2.5, "", "a", "any", "{{ x }}"])
KEYS = st.sampled_from(["name", "value", "flow_id", "flow_ids", "operator", "buttons", "title", "utter_name"])
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=2), max_leaves=6
)
KINDS = ["flow_started", "flow_cancelled", "pattern_clarification_contains", "slot_was_set", "bot_uttered", "utter"]


@given(VALUES)
def test_a_slot_value_is_read_as_its_json(value):
    (turn,) = read(file_of("user: a", f"slot_was_set: [{{s: {json.dumps(value)}}}]")).document.tests[0].turns
    assert json.dumps(turn.conditions[0].value) == json.dumps(value)


@given(st.sampled_from(KINDS), VALUES, st.booleans())
def test_any_check_is_carried_over_listed_or_refused_with_its_line(kind, value, is_classic):
    check = f"{kind}: {json.dumps(value)}"
    files = file_of("user: a", check) if is_classic else file_of(asserting(check))
    with suppress(FileError):
        (test,) = read(files).document.tests
        assert test.turns[0].conditions or test.lost or not value
        return
    assert refusal(files).startswith("tests/a.yml, line ")
