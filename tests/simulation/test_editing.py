import pytest
from django.urls import reverse

from agents.models import Agent
from conditions.models import Condition
from runs.latest import Latest
from runs.models import Errand
from runs.standing import standings
from studio.exchange.importing import import_files
from studio.exchange.loading import export_suite
from studio.exchange.suite_file import SuiteFile
from tests.agents.conftest import Editor
from tests.support.simulation import simulated, tagged
from tests.support.suites import messages_by_session, turn

HOLDS = {"contains": "You said"}
ASKED = {"simulate": "Angry", "goal": "Get a refund", "facts": "Order 12", "max_turns": 4}


@pytest.fixture
def hurried():
    return lambda: Agent.objects.get(kind="simulator", name="Hurried")


def statuses(test):
    return [step.status for step in Latest(test, test.suite.bot).steps()]


def test_an_export_follows_a_renamed_simulator_and_imports_unchanged(saved, admin, hurried, write):
    test = saved(simulated(HOLDS | {"when": "some"}, facts={"code": "007"}, variables={"style": "rhyme"}))
    Editor(admin, hurried()).publish(name="Rushed")
    text = export_suite(test.suite)
    assert all(words in text for words in ("simulate: Rushed", "name: Rushed", "code: 007", "when: some", "Stand-in"))
    assert "user:" not in text
    report = import_files([SuiteFile.from_path(write(text))])
    assert (report.saved, report.changes, report.added) == (True, [], [])


def test_a_simulator_in_use_is_listed_and_can_neither_be_deleted_nor_lose_a_variable(saved, admin, hurried):
    test, agent = saved(simulated(variables={"style": "rhyme"})), hurried()
    editor = Editor(admin, agent)
    assert "1 test" in admin.get(reverse("agents", args=["simulator"])).text
    assert "style: rhyme" in admin.post(editor.url("delete-agent"), follow=True).text
    assert "cannot be dropped yet" in editor.publish(persona="Shouts.", variables={}).text
    test.turns.get().discard()
    admin.post(editor.url("delete-agent"))
    assert not Agent.objects.filter(pk=agent.pk).exists()


def test_a_new_persona_makes_the_result_and_later_replies_out_of_date(saved, play, admin, hurried):
    test = saved(turn("Hi", HOLDS), simulated(HOLDS), turn("Bye", HOLDS))
    play()
    assert statuses(test) == ["passed"] * 3
    Editor(admin, hurried()).publish(persona="Shouts.")
    assert statuses(test) == ["passed", "stale", "stale"]
    assert standings([test], test.suite.bot)[test.pk].rows[0].status == "stale"


def test_a_starter_is_published_when_a_turn_first_uses_it(saved, admin):
    test = saved(turn("Hi"))
    url = reverse("new-simulated-turn", args=[test.pk])
    refused = admin.htmx(url, ASKED | {"variables-name": "mood", "variables-value": "bad"})
    assert (refused.status_code, "has no variable" in refused.text, "Get a refund" in refused.text) == (422, True, True)
    assert not Agent.objects.filter(name="Angry").exists()
    assert admin.htmx(url, ASKED).status_code == 200
    added = test.turns.last()
    assert (added.simulator.number, added.spec.goal, added.spec.max_turns) == (1, "Get a refund", 4)
    admin.htmx(reverse("edit-simulated-turn", args=[added.pk]), ASKED | {"simulate": "Hurried", "facts": ""})
    admin.htmx(reverse("turn-settings", args=[added.pk]), {"retries": 2})
    spec = test.turns.last().spec
    assert (spec.simulate, spec.facts, spec.retries) == ("Hurried", "", 2)
    assert "Test" in [case.name for case in admin.get(f"{test.suite.get_absolute_url()}?q=refund").context["page"]]


def test_only_a_simulated_turns_conditions_keep_a_when(saved, admin):
    scripted, played = saved(turn("Hi"), simulated()).turns.all()
    for each in (scripted, played):
        admin.htmx(reverse("save-condition", args=[each.pk]), {"kind": "contains", "text": "x", "when": "every"})
    assert [each.conditions.get().spec.when for each in (scripted, played)] == [None, "every"]
    admin.htmx(reverse("move-condition", args=[played.conditions.get().pk]), {"into": scripted.pk})
    offer = admin.htmx(reverse("accept-offer", args=[scripted.pk]), {"offer": '{"contains": "y", "when": "some"}'})
    assert (offer.status_code, [condition.spec.when for condition in Condition.objects.all()]) == (422, [None, None])


def test_talking_plays_a_simulated_turn_once_and_carries_on_after_it(saved, admin, work, bot, model):
    test = saved(turn("Hi"), simulated({"contains": "one", "when": "some"}))
    admin.htmx(reverse("send-turn", args=[test.turns.last().pk]))
    work()
    admin.htmx(reverse("add-and-send", args=[test.pk]), {"user": "Bye"})
    work()
    assert messages_by_session(bot) == [["Hi", "one", "two", "Bye"]]
    assert tagged("you", model.received[0].json["messages"][-1]["content"]) == ["Hi"]
    assert statuses(test) == ["unchecked", "passed", "unchecked"]


def test_the_editor_shows_no_pass_for_an_exchange_that_ran_out_of_messages(saved, admin, work):
    test = saved(simulated(HOLDS, max_turns=1))
    admin.htmx(reverse("send-turn", args=[test.turns.get().pk]))
    work()
    assert statuses(test) == ["error"]


def test_a_draft_is_tried_on_a_real_bot(saved, admin, hurried, work, model):
    test, editor = saved(turn("Hi")), Editor(admin, hurried())
    trial = editor.fields | {"persona": "Whispers.", "goal": "Order", "max_turns": 5, "bot": test.suite.bot_id}
    url = reverse("try-simulator", args=[hurried().pk])
    assert admin.htmx(url, trial | {"persona": "{{ typo }}"}).status_code == 422
    admin.htmx(url, trial)
    work()
    page = admin.get(reverse("errand", args=[Errand.objects.get().pk])).text
    assert all(words in page for words in ("You said: two", "Whispers.", "believed that it had reached"))


@pytest.mark.parametrize(("typed", "when"), [({"when": "every"}, "every"), ({"negate": "True"}, "some"), ({}, None)])
def test_a_criterion_saved_as_a_judge_is_still_asked_of_each_reply(saved, admin, typed, when):
    url = reverse("save-as-judge", args=[saved(simulated()).turns.get().pk])
    admin.htmx(url, {"kind": "semantic", "text": "Is it rude?", "judge_name": "Rude"} | typed)
    assert (Condition.objects.get().kind, Condition.objects.get().spec.when) == ("judge", when)
