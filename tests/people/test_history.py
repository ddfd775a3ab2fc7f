import html
import re

import pytest
from django.apps import apps
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils.html import strip_tags

from agents.models import Agent
from agents.spec import JudgeSpec
from conditions.models import Condition
from studio.accounts.audit.recording import system_account
from studio.accounts.models import Role
from studio.exchange.loading import case_data
from studio.history.models import CaseChange
from studio.suites.models import Case, Turn
from studio.suites.watching import PartOfCase
from tests.people.conftest import at_once, trail
from tests.support.suites import case, suite, turn

DEMO = {"name": "Demo", "kind": "demo"}
EMPATHY = {"name": "Empathy", "variables": {"tone": "calm"}, "instructions": "Is the tone {{ tone }}?"}
JUDGED = {"judge": "Empathy", "variables": {"tone": "warm"}}


def document(*, first="Hello", conditions=({"contains": "help"}, JUDGED), **settings):
    return suite(DEMO, case("Greet", turn(first, *conditions), turn("Bye"), **settings), judges=[EMPATHY])


@pytest.fixture
def greet(load):
    return load(document()).cases.get()


def state():
    [found] = case_data(Case.objects.all()).values()
    return found


def words(response):
    marked = re.sub(
        r"<(/?)(del|ins)>", lambda tag: {"del": "[-", "ins": "[+"}[tag[2]] if not tag[1] else "]", response.text
    )
    return " ".join(html.unescape(strip_tags(marked)).split())


def history(client, test):
    return client.get(f"/tests/{test.pk}/history/")


def undo(client, test):
    return client.post(f"/tests/{test.pk}/history/{test.changes.first().pk}/")


def turn_url(index, action=""):
    return f"/turns/{Turn.objects.all()[index].pk}/{action}"


def condition_url(action):
    return f"/conditions/{Condition.objects.first().pk}/{action}/"


EDITS = {
    "changed Turn 1 · The user says [-Hello][+Hi]": lambda c, t: c.htmx(turn_url(0), {"base": "Hello", "user": "Hi"}),
    "added Turn 3 · The user says [+More]": lambda c, t: c.htmx(f"/tests/{t.pk}/turns/", {"user": "More"}),
    "removed Turn 1 · The user says [-Hello]": lambda c, t: c.htmx(turn_url(0, "delete/")),
    "changed Order of the turns": lambda c, t: c.htmx(turn_url(0, "move/"), {"to": 1}),
    "added Turn 1 · Retries [+2]": lambda c, t: c.htmx(turn_url(0, "settings/"), {"retries": 2}),
    "added Turn 2 · Condition": lambda c, t: c.htmx(turn_url(1, "conditions/offer/"), {"offer": '{"slot": "city"}'}),
    "removed Turn 1 · Condition": lambda c, t: c.htmx(condition_url("delete")),
    "Turn 1 · Order of the conditions": lambda c, t: c.htmx(condition_url("move"), {"to": 1}),
    "changed Name [-Greet][+Wave]": lambda c, t: c.htmx(f"/tests/{t.pk}/settings/", {"name": "Wave"}),
    "added Tags [+smoke]": lambda c, t: c.post(f"/suites/{t.suite_id}/tests/tag/", {"case": t.pk, "tags": "smoke"}),
}


@pytest.mark.parametrize("wording", EDITS)
def test_each_edit_is_one_entry_in_words_and_can_be_undone(author, greet, wording):
    before = state()
    EDITS[wording](author, greet)
    after = state()
    assert [change.who for change in greet.changes.all()] == ["Test author", system_account()]
    assert wording in words(history(author, greet))
    assert trail()[-1] == f"Test author changed the test {after['name']} in Suite"
    undo(author, greet)
    assert state() == before
    assert "Restored it as it was before" in words(history(author, greet))
    undo(author, greet)
    assert state() == after


def test_an_import_is_an_entry_and_its_rows_come_back(author, load):
    test = load(document(first="{{ city }}", rows=[{"city": "Oslo"}, {"city": "Lima"}])).cases.get()
    before = state()
    load(document(first="{{ city }}", rows=[{"city": "Oslo"}, {"city": "Rome"}]))
    assert "Command line changed Data row 2 city: [-Lima][+Rome]" in words(history(author, test)).replace(
        "current ", ""
    )
    undo(author, test)
    assert state() == before


def test_a_test_from_before_there_was_a_history_can_go_back_to_how_it_was(author, greet, load):
    CaseChange.objects.all().delete()
    before = state()
    for number in range(21):
        load(document(first=f"Hello {number}"))
    assert "[-0][+1]" in words(history(author, greet))
    last_page = author.get(f"/tests/{greet.pk}/history/?page=2")
    assert "Hello[+ 0] Before the first recorded change" in words(last_page)
    author.post(re.findall(r"/tests/\d+/history/\d+/", last_page.text)[-1])
    assert state() == before


def test_what_changes_nothing_or_is_rolled_back_leaves_no_entry(author, greet):
    entries = trail()
    author.htmx(turn_url(0), {"base": "Hello", "user": "Hello"})
    with transaction.atomic():
        Turn.objects.update(user="Never")
        transaction.set_rollback(True)
    assert (greet.changes.count(), trail()) == (1, entries)


def test_a_change_after_a_savepoint_that_was_rolled_back_is_kept(greet):
    before = state()
    with transaction.atomic():
        with transaction.atomic():
            Turn.objects.update(user="Never")
            transaction.set_rollback(True)
        Turn.objects.update(user="Kept")
    assert greet.changes.first().before == before


def test_two_people_who_edit_at_once_each_get_their_own_change(sign_in, greet):
    one, other = sign_in(Role.AUTHOR), sign_in(Role.ADMIN)
    first, second = turn_url(0), turn_url(1, "settings/")
    at_once(lambda: one.htmx(first, {"base": "Hello", "user": "Hi"}), lambda: other.htmx(second, {"retries": 2}))
    page = words(history(one, greet)).replace("current ", "").replace("View or restore ", "")
    assert "Test author just now changed Turn 1" in page
    assert "Test admin just now added Turn 2 · Retries" in page


def test_every_table_that_a_test_is_read_from_is_watched(greet):
    with CaptureQueriesContext(connection) as queries:
        state()
    tables = {table for query in queries for table in re.findall(r'FROM "(\w+)"', query["sql"])}
    assert tables == {model._meta.db_table for model in apps.get_models() if issubclass(model, PartOfCase)}


def test_keeping_history_takes_no_more_queries_for_more_tests(load):
    def history_queries(size):
        with CaptureQueriesContext(connection) as queries:
            for message in ("Hello", "Hi"):
                load(suite(DEMO, *(case(f"{n}", turn(message)) for n in range(size)), name=f"Of {size}"))
        return sum("history_casechange" in query["sql"] for query in queries)

    assert history_queries(2) == history_queries(40)


@pytest.fixture
def unjudged(greet, load):
    """The test has lost its judged condition."""
    load(document(conditions=[{"contains": "help"}]))
    return greet


def test_a_state_follows_its_judge_through_a_renaming_even_if_another_took_the_name(author, unjudged):
    judge = Agent.objects.get()
    judge.publish(JudgeSpec(**EMPATHY | {"name": "Warmth"}), None)
    Agent(kind="judge").publish(JudgeSpec(**EMPATHY), None)
    assert "Warmth" in words(history(author, unjudged))
    undo(author, unjudged)
    assert Condition.objects.get(kind="judge").agent == judge


def test_a_state_whose_judge_is_deleted_says_so_until_there_is_one_of_that_name(author, unjudged):
    author.post(f"/agents/judge/{Agent.objects.get().pk}/delete/")
    before = state()
    assert "“Empathy” has been deleted since. Publish one" in words(undo(author, unjudged))
    assert state() == before
    Agent(kind="judge").publish(JudgeSpec(**EMPATHY), None)
    assert "used in its place" in author.get(f"/tests/{unjudged.pk}/history/{unjudged.changes.first().pk}/").text
    undo(author, unjudged)
    assert Condition.objects.get(kind="judge").agent == Agent.objects.get()


def test_a_state_that_sets_a_variable_which_its_judge_has_lost_is_refused(author, unjudged):
    Agent.objects.get().publish(JudgeSpec(name="Empathy", instructions="Is it kind?"), None)
    assert "Turn 1: Empathy has no variable “tone”" in words(undo(author, unjudged))
    assert not Condition.objects.filter(kind="judge").exists()


def test_a_simulated_turn_comes_back_with_its_renamed_user(author, load):
    hurried = {"name": "Hurried", "persona": "Types in fragments."}
    test = load(
        suite(DEMO, case("Rebook", {"simulate": "Hurried", "goal": "Get home"}), simulators=[hurried])
    ).cases.get()
    author.htmx(turn_url(0, "delete/"))
    simulator = Agent.objects.get()
    simulator.publish(simulator.spec.model_copy(update={"name": "Rushed"}), None)
    assert "Simulated user [-Rushed] removed Turn 1 · Goal [-Get home]" in words(history(author, test))
    undo(author, test)
    assert Turn.objects.get().simulator == simulator
