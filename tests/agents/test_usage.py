import pytest

from agents.models import Agent
from conditions.models import Condition
from studio.accounts.models import Role
from studio.exchange.source import FileError
from studio.suites.models import Case, Suite, Turn
from tests.agents.conftest import EMPATHY
from tests.support.suites import case, turn

OVERRIDING = {"judge": "Empathy", "variables": {"tone": "warm"}}
USING = {"judge": "Empathy", "instructions": "Really {{ tone }}?"}
WITHOUT_TONE = {"instructions": "Is it kind?", "variables": {}}


def test_used_by_lists_tests_with_their_overrides_and_publishing_counts_them(saved, edit):
    saved({"judge": "Empathy"}, OVERRIDING)
    saved(USING, name="Second")
    saved({"judge": "Empathy"}, name="Deleted").discard()
    editor = edit("Empathy")
    page = editor.client.get(editor.url("agent-used-by")).text
    assert all(part in page for part in ("3 tests in 2 suites", "tone: warm", "Really {{ tone }}?", "1 deleted test"))
    assert "overridden in 1 test" in editor.reload().text
    editor.type(instructions="New")
    dialog = editor.client.get(editor.url("publish-agent")).text
    assert "affects <strong>3 tests</strong> in 2 suites" in dialog
    assert "1 of them keeps its own instructions" in dialog


@pytest.mark.parametrize("condition", [OVERRIDING, USING])
def test_a_variable_that_a_test_needs_is_not_dropped_until_that_is_resolved(saved, edit, agent, condition):
    saved(condition)
    answer = edit("Empathy").publish(**WITHOUT_TONE)
    assert answer.status_code == 422
    assert "<code>tone</code> cannot be dropped" in answer.text
    assert "Test 1" in answer.text
    saved({"judge": "Empathy"})
    edit("Empathy").publish()
    assert agent("Empathy").spec.variables == {}


def test_a_test_that_sets_the_variable_for_its_own_instructions_does_not_need_the_judges(saved, edit, run):
    saved(OVERRIDING | USING)
    assert edit("Empathy").publish(**WITHOUT_TONE).status_code == 200
    assert run(saved="Suite").conditions[0]["message"] == "Really warm?"


def test_restoring_does_not_drop_a_needed_variable(saved, edit, agent):
    saved(judges=[EMPATHY | WITHOUT_TONE])
    saved(OVERRIDING)
    assert "cannot be dropped" in edit("Empathy").confirm("restore-version", 1).text
    assert agent("Empathy").number == 2


def test_an_import_drops_a_variable_only_if_it_also_changes_the_tests_that_need_it(saved, agent):
    saved(OVERRIDING)
    with pytest.raises(FileError, match=r"“tone” cannot be dropped.*Test 1 \(in Suite\)"):
        saved(name="Other", judges=[EMPATHY | WITHOUT_TONE])
    assert (agent("Empathy").number, Suite.objects.count()) == (1, 1)
    saved({"judge": "Empathy"}, judges=[EMPATHY | WITHOUT_TONE])
    assert agent("Empathy").number == 2


def test_a_restored_test_whose_variable_is_gone_is_an_error_and_not_judged_without_it(saved, edit, run):
    saved(OVERRIDING)
    Case.objects.get().discard()
    edit("Empathy").publish(**WITHOUT_TONE)
    Case.everything.get().restore()
    [condition] = run(saved="Suite").conditions
    assert (condition["outcome"], condition["message"]) == ("error", "Empathy has no variable “tone”. It has none.")


@pytest.mark.parametrize("deleted", [None, Case, Suite])
def test_a_judge_in_a_test_that_exists_or_could_be_restored_is_not_deleted(saved, edit, deleted):
    saved({"judge": "Empathy"})
    if deleted:
        deleted.objects.get().discard()
    editor = edit("Empathy")
    assert "cannot be deleted" in editor.client.post(editor.url("delete-agent"), follow=True).text
    assert Condition.objects.get().agent.name == "Empathy"


@pytest.mark.parametrize("deleted", [Condition, Turn])
def test_a_deleted_condition_or_turn_does_not_keep_a_judge_and_past_runs_stay_readable(saved, edit, run, deleted):
    suite = saved({"judge": "Empathy"})
    run(saved="Suite")
    deleted.objects.get().discard()
    editor = edit("Empathy")
    editor.client.post(editor.url("delete-agent"))
    assert not Agent.objects.filter(name="Empathy").exists()
    assert not deleted.everything.exists()
    assert "Is the tone calm?" in editor.client.get(suite.runs.get().results.get().get_absolute_url()).text


def test_an_archived_judge_keeps_working_and_can_be_brought_back(saved, edit, run, agent):
    saved({"judge": "Empathy"})
    editor = edit("Empathy")
    editor.client.post(editor.url("archive-agent"))
    assert agent("Empathy").is_archived
    assert run(saved="Suite").outcomes == ["passed"]
    editor.client.post(editor.url("archive-agent"), {"undo": "1"})
    assert not agent("Empathy").is_archived


def test_agents_travel_in_the_suite_file_and_an_import_asks_before_it_changes_one(saved, command, write, admin, agent):
    saved(OVERRIDING, {"script": "Limits"})
    exported = command("export", "Suite").output
    path = write(exported.replace("Is the tone", "Is the mood").replace("return True", "return False"))
    assert command("import", path).code != 0
    preview = admin.post("/import/", {"file": path.open()})
    assert "<del>tone</del><ins>mood</ins>" in preview.text
    assert "<del>True</del><ins>False</ins>" in preview.text
    assert (agent("Empathy").number, agent("Limits").number) == (1, 1)
    shown = {"previewed": preview.context["digest"], "approval": preview.context["report"].approval}
    admin.post("/import/", {"file": path.open(), "confirm": "1", **shown})
    assert (agent("Empathy").number, agent("Limits").number) == (2, 2)


@pytest.mark.parametrize(("default", "unfit"), [(True, ["Word", "Rows"]), (["a"], ["Word", "Flag", "Rows"]), ("x", [])])
def test_publishing_a_new_type_names_the_tests_whose_values_do_not_fit_it(saved, edit, agent, default, unfit):
    def giving(name, tone, **more):
        return case(name, turn("Hi", {"judge": "Empathy", "variables": {"tone": tone}}), **more)

    rows = [{"cell": "true"}, {"cell": "warm"}]
    saved(tests=[giving("Word", "warm"), giving("Flag", "false"), giving("Rows", "{{ cell }}", rows=rows)])
    editor = edit("Empathy")
    editor.type(variables={"tone": default})
    dialog = editor.client.get(editor.url("publish-agent"))
    assert [test.name for misfit in dialog.context["misfits"] for test in misfit.tests] == unfit
    assert (f"does not fit {len(unfit)} tests" in dialog.text) == bool(unfit)
    editor.confirm("publish-agent")
    assert agent("Empathy").spec.variables == {"tone": default}


def test_a_draft_that_someone_else_left_is_named_as_theirs_before_it_is_published(saved, edit, sign_in):
    saved()
    theirs = edit("Empathy")
    theirs.type(instructions="Half a thou")
    mine = edit("Empathy", sign_in(Role.REVIEWER))
    assert "Test admin has changed this judge" in mine.reload().text
    assert "you would publish their changes" in mine.client.get(mine.url("publish-agent")).text
    assert "has changed this judge" not in theirs.reload().text
