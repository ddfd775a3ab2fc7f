import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from runs.models import AgentVerdict, Errand
from tests.agents.conftest import agent, criterion, document, edit, model, saved  # noqa: F401
from tests.support.model import verdict


def reply_in(prompt):
    return re.findall(r"<bot>(.*?)</bot>", prompt, re.DOTALL)[-1]


def looks_for_the_last_word(prompt, _):
    """A judge that passes a reply if it holds the last word of the criterion."""
    wanted, reply = criterion(prompt).split()[-1].strip("?"), reply_in(prompt)
    if "garbled" in reply:
        return "Seems fine."
    return verdict(wanted in reply, f"It {'says' if wanted in reply else 'lacks'} {wanted}.")


@pytest.fixture
def judge(saved, edit, model):  # noqa: F811
    """The editor of Empathy, which passes a reply that says "calm"."""
    model.answer = looks_for_the_last_word
    saved({"judge": "Empathy"})
    return edit("Empathy")


@pytest.fixture
def upload():
    def send(editor, content, name="labels.csv", confirm="1", **choices):
        file = SimpleUploadedFile(name, content if isinstance(content, bytes) else content.encode())
        return editor.client.post(editor.url("load-examples"), {"file": file, "confirm": confirm, **choices})

    return send


@pytest.fixture
def finish(work):
    """Lets the worker do the errand that was just sent, and gives its outcome."""

    def outcome(editor):
        work()
        return editor.client.get(reverse("errand", args=[Errand.objects.latest("pk").pk]))

    return outcome


@pytest.fixture
def check(finish):
    def press(editor, version=1, calls=1000):
        editor.client.htmx(editor.url("check-version", version), {"calls": calls})
        return finish(editor)

    return press


@pytest.fixture
def preview(finish):
    def press(editor, calls=1000, **typed):
        editor.type(**typed)
        editor.client.htmx(editor.url("preview-edit"), editor.fields | {"calls": calls})
        return finish(editor)

    return press


@pytest.fixture
def review(admin):
    """Reviews the newest verdict of a test."""

    def give(test, opinion):
        found = AgentVerdict.objects.filter(turn__result__name=test).latest("pk")
        answer = admin.htmx(reverse(opinion, args=[found.turn_id, found.index]), {"reason": "I read it."})
        assert answer.status_code == 204

    return give
