import pytest
import yaml

from agents.sandbox import REFERENCE
from conditions.kinds import KINDS
from tests.manual.examples import every
from tests.support.model import provider_data
from tests.support.processes import ROOT
from tests.support.suites import case, suite

EXAMPLES = {name: every(name, "yaml") for name in ("conditions.md", "judges.md", "scripts.md")}


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


@pytest.fixture
def examples(model):
    """A page's examples as a suite: a list is a test's turns, and anything else a part of the file."""

    def of(name):
        blocks = list(map(yaml.safe_load, EXAMPLES[name]))
        tests = [case(f"Example {n}", *block) for n, block in enumerate(blocks) if isinstance(block, list)]
        parts = {key: value for block in blocks if isinstance(block, dict) for key, value in block.items()}
        return suite({"name": "Demo bot", "kind": "demo"}, *tests, providers=[provider_data(model)], **parts)

    return of


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_examples_pass_on_the_demo_bot(run, load, examples, name):
    load(examples(name))
    finished = run(saved="Suite")
    assert finished.code == 0, finished.output


def test_every_kind_has_an_example_and_each_fails_its_test_when_turned_round(run, examples):
    document = examples("conditions.md")
    document["tests"] = [
        case("Turned", turn | {"conditions": [*turn["conditions"], one | {"negate": not one.get("negate")}]})
        for test in document["tests"]
        for turn in test["turns"]
        for one in turn["conditions"]
    ]
    finished = run(document)
    assert set(finished.outcomes) == {"failed"}
    assert {condition["kind"] for condition in finished.conditions} == set(KINDS)


def test_the_page_on_scripts_names_all_that_the_editor_completes():
    assert [name for name, _ in REFERENCE if name.rpartition(".")[2] not in page("scripts.md")] == []
