import pytest

from agents.models import Agent
from runs.models import Run
from studio.bots.models import Bot
from studio.suites.models import Case, Suite
from tests.support.pages import words
from tests.support.suites import case, suite, turn

SCRIPT = {"name": "Fine", "code": "return True"}
TESTS = [case(name, turn("Hi", {"script": "Fine"})) for name in "AB"]


@pytest.fixture
def saved(load, bot, run):
    loaded = load(suite(bot, *TESTS, scripts=[SCRIPT, SCRIPT | {"name": "Unused"}]))
    assert run(saved="Suite").code == 0
    return loaded


def publish(name):
    agent = Agent.objects.get(name=name)
    agent.publish(agent.spec.model_copy(update={"code": "return False"}), None)


@pytest.mark.parametrize("action", ["edit", "new", "delete", "move"])
def test_a_change_to_its_tests_makes_a_suites_last_run_out_of_date_until_the_next(saved, admin, run, action):
    first, other = Case.objects.first(), Suite.objects.create(name="Other")
    assert "Out of date" not in words(admin.get("/"))
    path = f"/tests/{first.pk}/turns/" if action == "edit" else f"/suites/{saved.pk}/tests/{action}/"
    admin.post(path, {"user": "Bye", "case": first.pk, "to": other.pk})
    for page in ("/", saved.get_absolute_url()):
        assert "Out of date: its tests changed since" in words(admin.get(page)).replace(" :", ":")
    run(saved="Suite")
    assert "Out of date" not in words(admin.get("/"))


def test_so_does_a_change_to_its_bot_or_to_a_script_that_it_used(saved, admin, bot):
    publish("Unused")
    assert "Out of date" not in words(admin.get("/"))
    publish("Fine")
    admin.htmx(f"/bots/{saved.bot_id}/", {"name": "Bot", "url": f"{bot.url}/v2", "timeout": 5, "concurrency": 1})
    assert "the bot’s settings and a judge, script or simulated user changed since" in words(admin.get("/"))


def test_a_suite_with_no_bot_keeps_that_of_its_first_run(load, admin):
    sheet, bot = load({"format": 1, "suite": "Sheet", "tests": [case("A", turn())]}), Bot()
    bot.store({"name": "Demo", "kind": "demo"}, {})
    admin.post(f"/suites/{sheet.pk}/run/")
    assert Suite.objects.get().bot == Run.objects.get().bot == bot
    Suite.objects.update(bot=None)
    admin.post(f"/suites/{sheet.pk}/run/")
    assert Suite.objects.get().bot is None
