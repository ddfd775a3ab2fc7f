import pytest
from django.urls import reverse

from runs.models import Run, TurnResult
from studio.accounts.models import Role
from tests.support.model import model_handler, provider_data, verdict
from tests.support.suites import echo, suite

EMPATHY = {"name": "Empathy", "variables": {"tone": "calm"}, "instructions": "Is the tone {{ tone }}?"}
JUDGED = {"judge": "Empathy"}


@pytest.fixture
def bot(serve):
    """Echoes, until a test sets another `answer`."""
    server = serve(lambda received: server.answer(received))
    server.answer = echo
    return server


@pytest.fixture
def model(serve):
    """Says no if the word "rude" is anywhere in the conversation, until a test sets another `answer`."""
    server = serve(model_handler(lambda prompt, _: server.answer(prompt)))
    server.answer = lambda prompt: verdict("said: rude" not in prompt, "So it reads.")
    return server


@pytest.fixture
def document(bot, model):
    return lambda *tests: suite(bot, *tests, providers=[provider_data(model)], judges=[EMPATHY])


@pytest.fixture
def play(load, run, document):
    """Saves the tests given, if any, and runs the saved suite."""

    def to_the_end(*tests, options=()):
        if tests:
            load(document(*tests))
        return Run.objects.get(pk=run(None, *options, saved="Suite").report["run"])

    return to_the_end


@pytest.fixture
def reviewer(sign_in):
    return sign_in(Role.REVIEWER)


def address(view, run, *, test=1, turn=1, condition=1, attempt=1, repeat=1):
    """Of an action on one verdict."""
    stored = TurnResult.objects.get(
        result__run=run, result__position=test - 1, position=turn - 1, attempt=attempt, repeat=repeat
    )
    return reverse(view, args=[stored.pk, condition - 1])
