import json
import re
from html import unescape

import pytest
from django.urls import reverse

from agents.models import Provider
from runs.models import Errand, TurnResult
from studio.accounts.models import Role
from tests.support.model import model_error, verdict
from tests.support.suites import case, turn

PASTED = {"source": "pasted", "user": "Where is my bag?", "reply": "So sorry, it is in Oslo."}


@pytest.fixture
def ask(work):
    """Posts the editor's fields with unsaved changes, and gives the text of the worker's answer."""

    def send(editor, url=None, **fields):
        answer = editor.client.htmx(url or editor.url("try-agent"), editor.fields | fields)
        if answer.status_code == 200:
            work()
            answer = editor.client.get(reverse("errand", args=[Errand.objects.latest("pk").pk]))
        return unescape(answer.text)

    return send


def test_a_reviewer_tries_unsaved_text_and_sees_the_reasoning_and_the_exact_prompt(saved, edit, ask, model, sign_in):
    saved()
    model.answer = lambda *_: verdict(False, "Too brisk.", "So sorry")
    page = ask(edit("Empathy", sign_in(Role.REVIEWER)), instructions="Unsaved and {{ tone }}?", **PASTED)
    system, prompt = (message["content"] for message in model.received[0].json["messages"])
    assert prompt.endswith("Unsaved and calm?")
    assert all(part in page for part in ("Failed", "Too brisk.", "<mark>So sorry</mark>", system, prompt))


def test_trying_a_stored_turn_asks_what_the_run_asked_and_leaves_the_bot_alone(saved, edit, ask, run, model, bot):
    saved(tests=[case("Talk", turn("One"), turn("Two", {"judge": "Empathy"}), turn("Three"))])
    run(saved="Suite")
    ask(edit("Empathy"), source="stored", turn=TurnResult.objects.get(position=1).pk)
    in_run, in_trial = model.received
    assert in_trial.json == in_run.json
    assert len(bot.received) == 3


def test_stored_turns_are_offered_once_each_with_the_judges_own_first_and_can_be_searched(saved, edit, run):
    saved(tests=[case("Own", turn("apple", {"judge": "Empathy"})), case("Other", turn("pear", {"contains": "pear"}))])
    run(saved="Suite")
    run(saved="Suite")
    editor = edit("Empathy")

    def offered(search):
        answer = editor.client.get(editor.url("stored-turns"), {"search": search})
        return re.findall("turn 1: “(.*)”", answer.text)

    assert (offered(""), offered("PEAR")) == (["apple", "pear"], ["pear"])


def test_a_stored_reply_is_offered_without_its_markdown_signs(saved, edit, run):
    saved(tests=[case("Own", turn("[**an** apple](https://a.test)", {"judge": "Empathy"}))])
    run(saved="Suite")
    editor = edit("Empathy")
    assert "You said: an apple</span>" in editor.client.get(editor.url("stored-turns")).text


def test_trying_a_script_shows_its_output_and_the_failing_line(saved, edit, ask):
    saved()
    code = "print('bags:', conversation_state.slots['bags'])\nreturn 1 / 0"
    page = ask(edit("Limits"), code=code, reported='{"slots": {"bags": 2}}', **PASTED)
    assert all(part in page for part in ("Error", "bags: 2", 'data-failing-line="2"'))


@pytest.mark.parametrize(
    ("fields", "fault"),
    [
        ({"source": "stored"}, "Choose a stored turn"),
        ({"source": "pasted"}, "Paste what the bot replied"),
        (PASTED | {"reported": "{"}, "not valid JSON"),
        (PASTED | {"reported": '{"slot": {}}'}, "any of: slots"),
        (PASTED | {"reported": '{"slots": []}'}, '"slots" must be an object'),
        (PASTED | {"instructions": "{{ tnoe }}"}, "{{ tnoe }} is not a variable"),
    ],
)
def test_a_trial_with_bad_input_says_why_and_asks_no_model(saved, edit, ask, model, fields, fault):
    saved()
    assert fault in ask(edit("Empathy"), **fields)
    assert model.received == []


def test_without_a_model_a_trial_links_to_the_models(saved, edit, ask):
    saved(providers=[])
    assert "Set up a model" in ask(edit("Empathy"), **PASTED)


def test_a_key_that_the_model_echoes_is_not_shown_in_a_trial(saved, edit, ask, model):
    saved()
    provider = Provider.objects.get()
    provider.store(provider.settings, {"api_key": "sk-very-secret"})
    model.answer = lambda *_: model_error(400, "Bad key sk-very-secret")
    assert "Bad key [secret]" in ask(edit("Empathy"), **PASTED)


@pytest.mark.parametrize(
    ("answer", "shown"),
    [
        (json.dumps({"instructions": "Is the wording {{ tone }}?"}), "<del>tone</del><ins>wording</ins>"),
        (json.dumps({"instructions": "Is it kind?"}), "It leaves out tone"),
        (json.dumps({"instructions": "Is the tone {{ tone }}?"}), "would change nothing"),
        (json.dumps({"instructions": "{{ broken"}), "no usable instructions"),
        (json.dumps({"instructions": 3}), "no usable instructions"),
        ("[]", "no usable instructions"),
        ("Sure!", "no usable instructions"),
    ],
)
def test_make_it_specific_shows_a_diff_and_changes_nothing(saved, edit, ask, model, agent, answer, shown):
    saved()
    model.answer = lambda *_: answer
    assert shown in ask(edit("Empathy"), reverse("make-specific", args=[agent("Empathy").pk]))
    assert agent("Empathy").draft is None
