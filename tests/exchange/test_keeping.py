import pytest

from runs.models import Result
from studio.accounts.models import Role
from studio.exchange.loading import suite_document
from studio.suites.models import Case
from tests.support.suites import case, suite, turn

DEMO = {"name": "Demo", "kind": "demo"}
LOST = "My flight to {{ city }} was cancelled. It is QX41LM."


@pytest.fixture
def saved(load, run):
    turns = turn(LOST, {"slot": "destination", "value": "{{ city }}"}, {"contains": "never"}), turn("Not reached")
    made = load(suite(DEMO, case("Rebook", *turns, rows=[{"city": "Lisbon"}])))
    assert run(saved="Suite").outcomes == ["failed"]
    return made


def keep(client, saved, checks):
    url = f"/results/{Result.objects.earliest('pk').pk}/keep/"
    return client.htmx(url, client.get(url).context["form"].initial | {"name": "Kept", "checks": checks})


def test_a_kept_conversation_has_the_turns_that_were_sent_with_its_rows_values(admin, saved):
    assert keep(admin, saved, "own")["HX-Redirect"] == Case.objects.get(name="Kept").get_absolute_url()
    (kept,) = suite_document(saved).tests[1].turns
    assert kept.user == "My flight to Lisbon was cancelled. It is QX41LM."
    assert [c.description for c in kept.conditions] == ["Slot destination equals Lisbon", "Reply contains never"]


def test_a_bot_that_is_held_to_what_it_said_and_did_passes(admin, saved, run):
    keep(admin, saved, "exact")
    assert [condition.key for condition in suite_document(saved).tests[1].conditions] == ["exact", "tool", "tool"]
    assert run(saved="Suite").outcomes == ["failed", "passed"]


def test_a_conversation_whose_judge_is_not_in_the_studio_is_refused(admin, saved):
    result = Result.objects.get()
    result.test["turns"][0]["conditions"] = [{"judge": "Gone"}]
    result.save()
    answer = keep(admin, saved, "own")
    assert (answer.status_code, "judge Gone is not in the studio" in answer.text) == (422, True)


def test_a_reviewer_cannot_keep_a_conversation(sign_in, saved):
    assert sign_in(Role.REVIEWER).htmx(f"/results/{Result.objects.get().pk}/keep/").status_code == 403
