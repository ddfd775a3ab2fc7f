import pytest

from agents.models import Agent
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import case, echo, suite, turn

EMPATHY = {"name": "Empathy", "variables": {"tone": "calm"}, "instructions": "Is the tone {{ tone }}?"}
LIMITS = {
    "name": "Limits",
    "variables": {"word": "a", "most": 3, "strict": True, "wanted": ["x", "y"], "shape": {"to": "LIS"}},
    "code": "return True, repr(variables)",
}


def criterion(prompt):
    return prompt.rpartition("Criterion:\n")[2]


@pytest.fixture
def bot(serve):
    return serve(echo)


@pytest.fixture
def model(serve):
    """Passes everything and gives the criterion as its reasoning, until a test sets another `answer`."""
    server = serve(model_handler(lambda prompt, body: server.answer(prompt, body)))
    server.answer = lambda prompt, body: verdict(True, criterion(prompt))
    return server


@pytest.fixture
def document(bot, model):
    """A suite with the two agents above, and one test for each condition given."""

    def make(*conditions, **more):
        tests = [case(f"Test {n}", turn("Hello", condition)) for n, condition in enumerate(conditions, 1)]
        parts = {"providers": [provider_data(model)], "judges": [EMPATHY], "scripts": [LIMITS]}
        return suite(bot, **(parts | more)) | {"tests": more.get("tests", tests)}

    return make


@pytest.fixture
def saved(load, document):
    return lambda *conditions, **more: load(document(*conditions, **more))


@pytest.fixture
def agent(database):
    return lambda name: Agent.objects.get(name=name)
