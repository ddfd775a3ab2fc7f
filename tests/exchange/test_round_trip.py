import json

import pytest
import yaml
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from jsonschema import Draft202012Validator

from agents.models import Agent
from studio.exchange.document import CaseDocument
from studio.exchange.loading import case_data
from studio.exchange.matching import without_ids
from studio.exchange.sample import SAMPLE
from studio.exchange.saving import save_cases
from studio.exchange.schema import suite_schema
from studio.exchange.source import FileError
from studio.exchange.suite_file import SuiteFile
from studio.exchange.yaml_writing import write_yaml
from studio.suites.models import Case, Suite
from tests.support.documents import documents, values
from tests.support.processes import ROOT

VALIDATOR = Draft202012Validator(suite_schema())
SLOW = [HealthCheck.too_slow, HealthCheck.function_scoped_fixture]


@given(values)
def test_another_yaml_reader_finds_the_values_that_were_written(value):
    data = {"a": value, "k" * 2000: [value]}
    assert json.dumps(yaml.safe_load(write_yaml(data))) == json.dumps(data)


@settings(max_examples=60, suppress_health_check=SLOW)
@given(documents())
def test_a_whole_document_is_written_read_and_written_again_unchanged_and_suits_the_schema(document):
    text = write_yaml(document.as_data())
    again = SuiteFile.from_bytes("suite.yaml", text.encode()).document
    assert repr(again) == repr(document)
    assert write_yaml(again.as_data()) == text
    VALIDATOR.validate(yaml.safe_load(text))


@settings(max_examples=20, suppress_health_check=SLOW)
@given(documents())
def test_any_test_comes_out_of_the_database_as_it_went_in(database, document):
    def stored(test):
        names = {asker.agent for asker in test.askers if asker.agent}
        with transaction.atomic():
            agents = {(kind, name): Agent.objects.create(kind=kind, name=name) for kind, name in names}
            save_cases([(Case(suite=Suite.objects.create(), position=0, uid=test.id or "a"), test)], agents)
            (data,) = case_data(Case.objects.all()).values()
            transaction.set_rollback(True)
        return CaseDocument(**data)

    (test,) = document.tests
    first = stored(test)
    assert write_yaml(stored(first).as_data()) == write_yaml(first.as_data())
    assert write_yaml(without_ids(first)) == write_yaml(without_ids(test))


def test_the_schema_in_the_manual_is_the_one_that_is_printed_and_served(command, client):
    committed = (ROOT / "docs" / "suite.schema.json").read_text()
    assert command("schema").output == committed, "Run: turnproof schema > docs/suite.schema.json"
    assert client.get("/suite.schema.json").text == committed
    Draft202012Validator.check_schema(json.loads(committed))
    VALIDATOR.validate(yaml.safe_load(SAMPLE.read_text()))


def one_turn(turn):
    return f"suite: S\ntests:\n  - name: T\n    turns: [{turn}]"


@pytest.mark.parametrize(
    ("text", "is_valid"),
    [
        (one_turn("{user: 0471}"), True),
        (one_turn("{user: no, retries: , conditions: [{contains: 4.5, negate: true}]}"), True),
        (one_turn("{greeting: true}"), True),
        (one_turn("{simulate: Hurried, goal: Rebook, facts: [a], conditions: [{tool: a, when: some}]}"), True),
        (one_turn("{user: a, conditions: [{max_seconds: '{{ limit }}'}, {slot: a, value: null}]}"), True),
        ("suite: 2031\nbot: {name: B, kind: http, url: 'http://127.0.0.1:1'}", True),
        ("tests: []", False),
        ("suite: S\nformat: 2", False),
        ("suite: S\nbot: {name: B, kind: pigeon}", False),
        ("suite: S\nbot: {name: B, kind: demo, model: m}", False),
        ("suite: S\ntests: [{name: T, rows: []}]", False),
        (one_turn("{usr: a}"), False),
        (one_turn("{user: }"), False),
        (one_turn("{user: [a]}"), False),
        (one_turn("{retries: 1}"), False),
        (one_turn("{user: a, retries: 11}"), False),
        (one_turn("{user: a, conditions: [{contain: a}]}"), False),
        (one_turn("{user: a, conditions: [{contains: ''}]}"), False),
        (one_turn("{user: a, conditions: [{contains: a, exact: a}]}"), False),
        (one_turn("{user: a, conditions: [{contains: a, trim: true}]}"), False),
        (one_turn("{user: a, conditions: [{slot: a, match: like, value: a}]}"), False),
        (one_turn("{user: a, conditions: [{max_seconds: soon}]}"), False),
    ],
)
def test_the_schema_and_the_studio_agree_on_what_is_valid(text, is_valid):
    try:
        is_read = bool(SuiteFile("suite.yaml", text).document)
    except FileError:
        is_read = False
    assert (VALIDATOR.is_valid(yaml.safe_load(text)), is_read) == (is_valid, is_valid)
