import pytest
from django.urls import reverse

from agents.models import Agent, Provider
from studio.accounts.models import Role
from tests.agents.conftest import EMPATHY, LIMITS


def test_a_draft_changes_no_run_until_it_is_published_and_a_result_names_its_version(saved, edit, run):
    saved({"judge": "Empathy"})
    editor = edit("Empathy")
    assert "Draft of version 2" in editor.type(instructions="Is it very {{ tone }}?").text
    assert [(c["message"], c["version"]) for c in run(saved="Suite").conditions] == [("Is the tone calm?", 1)]
    editor.publish()
    assert [(c["message"], c["version"]) for c in run(saved="Suite").conditions] == [("Is it very calm?", 2)]


def test_a_draft_keeps_whatever_is_typed_even_if_it_is_wrong(saved, edit):
    saved()
    answer = edit("Empathy").type(instructions="Half a {{ thou", temperature="warm")
    assert "Temperature: Enter a number" in answer.text
    page = edit("Empathy").reload().text
    assert "Half a {{ thou" in page
    assert 'value="warm"' in page


@pytest.mark.parametrize("name", ["Empathy", "Limits"])
def test_publishing_a_new_name_changes_no_other_setting(saved, edit, agent, name):
    model = {"provider": "Stand-in", "model": "other", "temperature": 0}
    odd = {"variables": {"tone": " two\nlines ", "none": None, "numbers": [1, "2"], "empty": [], "text": "true"}}
    saved(judges=[EMPATHY | model | odd | {"history": 7}], scripts=[LIMITS | model | {"needs": ["slots", "events"]}])
    before = agent(name).spec.as_data()
    edit(name).publish(name="Renamed")
    assert agent("Renamed").spec.as_data() == before | {"name": "Renamed"}


def test_typing_the_published_text_again_leaves_no_draft(saved, edit, agent):
    saved()
    editor = edit("Empathy")
    editor.type(instructions="Other")
    editor.type(instructions=EMPATHY["instructions"])
    assert agent("Empathy").draft is None
    assert "nothing to publish" in editor.publish().text


def test_the_second_of_two_editors_is_told_and_overwrites_nothing(saved, edit, sign_in):
    saved()
    first, second = edit("Empathy", sign_in(Role.REVIEWER)), edit("Empathy")
    first.type(instructions="Theirs")
    answer = second.type(instructions="Mine")
    assert answer.status_code == 409
    assert "Test reviewer changed this judge" in answer.text
    assert "<del>Theirs</del><ins>Mine</ins>" in answer.text
    assert edit("Empathy").fields["instructions"] == ["Theirs"]


@pytest.mark.parametrize("view", ["publish-agent", "discard-draft"])
def test_nobody_publishes_or_discards_an_edit_that_they_have_not_seen(saved, edit, agent, view):
    saved()
    mine = edit("Empathy")
    mine.type(instructions="Seen")
    edit("Empathy").type(instructions="Unseen")
    answer = mine.confirm(view)
    assert (answer.status_code, "Unseen" in answer.text) == (409, True)
    assert (agent("Empathy").number, bool(agent("Empathy").draft)) == (1, True)


def test_discarding_goes_back_to_the_published_version(saved, edit):
    saved()
    editor = edit("Empathy")
    editor.type(instructions="Other")
    editor.confirm("discard-draft")
    assert editor.fields["instructions"] == [EMPATHY["instructions"]]


def test_a_draft_survives_an_import_and_says_that_it_is_behind(saved, edit):
    saved()
    edit("Empathy").type(instructions="My draft")
    saved(judges=[EMPATHY | {"instructions": "Imported"}])
    page = edit("Empathy").reload().text
    assert "My draft" in page
    assert "Version 2 was published after this draft was begun" in page


@pytest.mark.parametrize(
    ("name", "fields", "fault"),
    [
        ("Empathy", {"instructions": "{{ tnoe }}"}, "{{ tnoe }} is not a variable"),
        ("Empathy", {"instructions": "One\n{% if %}"}, "Line 2"),
        ("Empathy", {"instructions": ""}, "Nothing is written yet"),
        ("Empathy", {"name": "Other"}, "Another judge is called"),
        ("Empathy", {"temperature": "3"}, "less than or equal to 2"),
        ("Empathy", {"history": "many"}, "How much it sees"),
        ("Empathy", {"provider": "Gone"}, "renamed or deleted"),
        ("Empathy", {"variables": {"tone": "", "my name": ""}}, "cannot be a variable"),
        ("Limits", {"code": "x = 1\nreturn (x"}, "Line 2"),
    ],
)
def test_a_faulty_draft_is_not_published(saved, edit, agent, name, fields, fault):
    saved(judges=[EMPATHY, EMPATHY | {"name": "Other"}])
    answer = edit(name).publish(**fields)
    assert (answer.status_code, agent(name).number) == (422, 1)
    assert fault in answer.text


def test_history_keeps_author_note_and_diff_and_restoring_adds_a_version(saved, edit, agent):
    saved()
    editor = edit("Empathy")
    editor.publish("Stricter", instructions="Is the voice {{ tone }}?")
    page = editor.client.get(editor.url("agent-history")).text
    assert all(part in page for part in ("Test admin", "Stricter", "<del>tone</del><ins>voice</ins>", "<time"))
    editor.confirm("restore-version", 1)
    assert (agent("Empathy").number, agent("Empathy").spec.instructions) == (3, EMPATHY["instructions"])


def test_tests_keep_working_when_their_judge_and_its_provider_are_renamed(saved, edit, run, command):
    saved({"judge": "Empathy"}, judges=[EMPATHY | {"provider": "Stand-in"}])
    provider = Provider.objects.get()
    provider.store(provider.settings | {"name": "Ours"}, {})
    edit("Empathy").publish(name="Warmth")
    assert run(saved="Suite").outcomes == ["passed"]
    assert "judge: Warmth" in command("export", "Suite").output


def test_a_new_judge_gets_a_free_name_and_is_offered_only_once_published(admin, edit, saved):
    turn = saved({"contains": "a"}).cases.get().turns.get()
    admin.post(reverse("new-agent", args=["judge"]), {"starter": "Empathy"})
    form = reverse("condition-form", args=[turn.pk]) + "?kind=judge"
    assert "Empathy 2" not in admin.get(form).text
    edit("Empathy 2").publish()
    assert "Empathy 2" in admin.get(form).text


@pytest.mark.parametrize(
    ("role", "may_edit"), [(Role.VIEWER, []), (Role.REVIEWER, ["judge"]), (Role.AUTHOR, ["judge", "script"])]
)
def test_reviewers_edit_judges_and_authors_scripts_too(saved, sign_in, role, may_edit):
    saved()
    client = sign_in(role)
    writing = ("save-draft", "publish-agent", "discard-draft", "try-agent", "archive-agent", "delete-agent")
    for agent in Agent.objects.all():
        place = [agent.kind, agent.pk]
        reading = [reverse(view, args=place) for view in ("agent", "agent-history", "agent-used-by")]
        assert {client.get(url).status_code for url in [*reading, reverse("agents", args=place[:1])]} == {200}
        urls = [reverse("new-agent", args=place[:1]), reverse("restore-version", args=[*place, 1])]
        urls += [reverse(view, args=place) for view in writing]
        assert {client.post(url).status_code == 403 for url in urls} == {agent.kind not in may_edit}


def test_a_script_cannot_be_reached_by_the_address_of_a_judge(saved, sign_in, agent):
    saved()
    assert sign_in(Role.REVIEWER).post(reverse("save-draft", args=["judge", agent("Limits").pk])).status_code == 404
