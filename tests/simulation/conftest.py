import pytest

from runs.models import Run
from tests.support.model import model_handler, verdict
from tests.support.simulation import saying, with_simulator
from tests.support.suites import case

JUDGE = {"name": "Kind", "instructions": "Is it kind?"}


@pytest.fixture
def model(serve):
    """As a user it says "one" and "two", until a test sets another `talk`. As a judge it minds only a "two"."""

    def answer(prompt, body):
        return verdict("said: two" not in prompt) if "Criterion:" in prompt else server.talk(prompt, body)

    server = serve(model_handler(answer))
    server.talk = saying("one", "two")
    return server


@pytest.fixture
def saved(load, bot, model):
    """Imports a test with these turns, and returns it."""
    return lambda *turns, **settings: load(
        with_simulator(bot, model, case("Test", *turns, **settings), judges=[JUDGE])
    ).cases.get(name="Test")


@pytest.fixture
def play(run):
    """Runs the saved suite, and returns its one result."""
    return lambda: Run.objects.get(pk=run(saved="Suite").report["run"]).results.get()
