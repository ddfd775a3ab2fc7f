import pytest
from aiohttp import web
from django.db import connection
from django.test.utils import CaptureQueriesContext

from agents.models import Agent
from agents.spec import SimulatorSpec
from conditions.models import Condition
from runs.models import Errand, Inventory, Review, Run, Sighting
from studio.bots.models import Bot
from studio.history.models import CaseChange
from studio.suites.models import Case, Turn
from tests.support.changing import calls
from tests.support.model import model_handler, provider_data
from tests.support.pages import words
from tests.support.simulation import saying, simulated, with_simulator
from tests.support.suites import bot_data, case, suite, turn

DOINGS = {
    "slots": {"city": "Oslo", "trip": {"to": "OSL"}, "bags": 0},
    **calls("book", "refund", "rebook"),
    "events": [{"type": "flow_started", "name": "rebook"}, {"type": "intent", "name": "ask"}],
}
MODEL_BOT = {"name": "Bot", "kind": "openai", "url": "http://127.0.0.1:9/v1", "model": "m", "tools": [{"name": "book"}]}


def page(client, name="Bot", **parameters):
    return client.get(f"/coverage/bots/{Bot.objects.get(name=name).pk}/", parameters)


def entries(client, name="Bot"):
    return {(s.topic, entry.name): entry for s in page(client, name).context["sections"] for entry in s.entries}


def gaps(client, name="Bot"):
    return {name for (_, name), entry in entries(client, name).items() if not entry.checked_in}


@pytest.fixture
def played(load, bot):
    conditions = [{"slot": "trip.to"}, {"tool": "rebook"}, {"tool": "refund", "negate": True}, {"slot": "ctiy"}]
    load(
        suite(
            bot.server, case("a", turn("Hi"), turn("Go", *conditions), turn("Bye", {"event": "ask"}), keep_going=True)
        )
    )
    return bot.play(lambda message: {"slots": {"city": None}, **calls(), "events": []} if message == "Hi" else DOINGS)


def test_each_gap_links_to_the_turn_where_it_was_first_used(admin, played):
    assert gaps(admin) == {"city", "bags", "book", "refund"}
    assert entries(admin)["flows", "rebook"].checked_in == Case.objects.get().pk
    assert "refund ○ Only its absence is checked" in words(page(admin, topic="tools"), " ")
    assert "never seen or declared" in words(page(admin)).split("ctiy")[0]
    assert "older runs" not in page(admin).text
    link = admin.get(f"/coverage/seen/{entries(admin)['slots', 'city'].sighting}/")["Location"]
    assert link == f"{played.results.get().get_absolute_url()}?repeat=1&attempt=1&turn=2#turn-2"


@pytest.mark.parametrize("deleted", [Condition, Turn, Case])
def test_what_is_deleted_checks_nothing(admin, played, deleted):
    for row in deleted.objects.all():
        row.discard()
    assert gaps(admin) >= {"trip", "rebook", "ask"}


@pytest.mark.parametrize("few_tests", [0, 1000])
def test_another_bots_suite_counts_only_once_it_has_run_on_this_one(admin, bot, load, played, monkeypatch, few_tests):
    monkeypatch.setattr("runs.coverage.footprints.FEW_TESTS", few_tests)
    other = load(suite(bot_data(bot.server, name="Other"), case("b", turn("Go", {"tool": "book"})), name="Second"))
    assert "book" in gaps(admin)
    Run.objects.update(suite=other)
    assert "book" not in gaps(admin)


def test_a_studio_from_before_coverage_gets_its_checks_at_once_and_its_links_on_request(admin, played, work):
    before = gaps(admin)
    Condition.objects.update(footprint="")
    Sighting.objects.filter(topic="intents").delete()
    Sighting.objects.update(turn=None)
    Inventory.objects.all().delete()
    changes = CaseChange.objects.count()
    assert (gaps(admin), CaseChange.objects.count()) == (before, changes)
    assert "older runs" in page(admin).text
    admin.htmx(f"/coverage/bots/{played.bot_id}/old-runs/")
    work()
    assert ("intents", "ask") in entries(admin)
    assert all(entry.sighting for entry in entries(admin).values())
    assert "older runs" not in page(admin).text


def test_a_slot_that_never_had_a_value_is_listed_with_no_link_and_one_that_lost_it_keeps_its_link(admin, bot, played):
    bot.play({"slots": {"city": None, "seat": None}})
    found = entries(admin)
    assert (bool(found["slots", "city"].sighting), found["slots", "seat"].sighting) == (True, None)


def test_ever_new_buttons_leave_room_for_other_names_and_known_ones_get_the_newest_place(bot, played, monkeypatch):
    monkeypatch.setattr("runs.coverage.sightings.MOST_NAMES", 3)
    buttons = [{"title": title, "payload": ""} for title in ("A" * 201, "B", "C", "D", "E")]
    run = bot.play({"buttons": buttons, "slots": {"city": "Lima", "seat": 1}, "events": [{"type": "handoff"}]})
    offered = dict(run.bot.sightings.by_part())
    assert offered == {
        "buttons": ["B", "C", "D"],
        "slots": ["bags", "city", "trip"],
        "events": ["ask", "handoff", "rebook"],
        "tool_calls": ["book", "rebook", "refund"],
    }
    assert Sighting.objects.get(name="city").turn.result.run == run


def test_a_talk_is_a_sighting_and_a_deleted_one_says_so(admin, bot, load, work):
    load(suite(bot.server, case("a", turn("Go"))))
    bot.says = DOINGS
    admin.htmx(f"/turns/{Turn.objects.get().pk}/send/")
    work()
    link = f"/coverage/seen/{entries(admin)['tools', 'book'].sighting}/"
    assert admin.get(link)["Location"].startswith(Case.objects.get().get_absolute_url())
    Case.objects.get().discard()
    assert "has been deleted" in admin.get(link, follow=True).text


def test_tools_given_to_a_bot_and_names_that_a_person_enters_are_declared(admin, load):
    url = f"/coverage/bots/{load(suite(MODEL_BOT)).bot_id}/names/"
    assert admin.htmx(url, {"slots": "x" * 201}).status_code == 422
    admin.htmx(url, {"intents": " greet \r\n\r\nbye"})
    assert {key for key, entry in entries(admin).items() if entry.is_declared} == {
        ("tools", "book"),
        ("intents", "greet"),
        ("intents", "bye"),
    }


def test_a_rasa_domain_is_fetched_and_stays_when_a_later_fetch_breaks(admin, load, serve, work):
    domain = {
        "intents": ["greet", {"ask": {}}],
        "slots": {"city": {}},
        "actions": ["action_pay"],
        "forms": {"trip": {}},
    }
    answers = [domain, {"hello": 1}, web.Response(status=404)]
    server = serve(lambda received: answers.pop(0))
    bot_id = load(suite({"name": "Bot", "kind": "rasa", "url": server.url})).bot_id
    for said in ("5 names", "no slots, actions", "--enable-api"):
        admin.htmx(f"/coverage/bots/{bot_id}/fetch/")
        work()
        assert said in words(admin.get(f"/errands/{Errand.objects.last().pk}/"))
        assert gaps(admin) == {"greet", "ask", "city", "action_pay", "trip"}
    assert server.received[0].path == "/domain"


def test_a_suite_lists_empty_tests_blind_conditions_and_unreviewed_judges(admin, bot, load):
    conditions = [{"slot": "a"}, {"tool": "book"}, {"script": "S"}, {"judge": "Used"}, {"judge": "Reviewed"}]
    more = {
        "providers": [provider_data(bot.server)],
        "judges": [{"name": name, "instructions": "Is it polite?"} for name in ("Used", "Reviewed", "Spare")],
        "scripts": [{"name": "S", "code": "return True", "needs": ["events"]}],
    }
    saved = load(suite(MODEL_BOT, case("Full", turn("Hi", *conditions)), case("Empty", turn("Hi")), **more))
    Review.objects.create(agent=Agent.objects.get(name="Reviewed"), condition={}, conversation=[], right_answer=True)
    shown = admin.get(f"/coverage/suites/{saved.pk}/").context
    assert [test.name for test in shown["unchecked"].shown] == ["Empty"]
    assert [(found.kind, why.split()[-1]) for found, why in shown["unreportable"].shown] == [
        ("slot", "slots."),
        ("script", "events."),
    ]
    assert [judge.name for judge in shown["judges"]] == ["Used"]


def test_a_tool_that_a_model_bot_was_never_given_counts_as_unreportable(admin, load):
    conditions = [{"tool": "book"}, {"tool": "search"}, {"tool": "{{ t }}"}, {"tool": "book", "before": "pay"}]
    saved = load(suite(MODEL_BOT, case("a", turn("Hi", *conditions), variables={"t": "book"})))
    Sighting.objects.create(bot=saved.bot, topic="tools", name="search")
    [(found, why)] = admin.get(f"/coverage/suites/{saved.pk}/").context["unreportable"].shown
    assert (found.position, "not given the tool pay" in why) == (3, True)


def test_each_reply_of_a_simulated_turn_counts_and_so_does_an_event_that_must_come_first(admin, bot, load, serve):
    model = serve(model_handler(saying("one", "two")))
    test = case("a", simulated({"tool": "book"}, {"event": "done", "after": ["intent ask"]}))
    saved = load(with_simulator(bot.server, model, test))
    bot.play(lambda message: DOINGS if message == "one" else {"slots": {}})
    assert gaps(admin) == {"city", "trip", "bags", "refund", "rebook"}
    assert not admin.get(f"/coverage/suites/{saved.pk}/").context["unreportable"].shown


def test_a_part_that_the_last_run_never_reported_counts_as_unreportable(admin, bot, load):
    url = f"/coverage/suites/{load(suite(bot.server, case('a', turn('Hi', {'slot': 'a'})))).pk}/"
    Agent(kind="simulator").publish(SimulatorSpec(name="No condition", persona="Hurried."), None)
    bot.play({})
    assert "It left slots out" in words(admin.get(url))
    bot.play({"slots": {}})
    assert not admin.get(url).context["unreportable"].shown


def test_the_pages_ask_the_same_of_the_database_whatever_the_size(admin, load):
    def queries(size):
        saved = load(suite(MODEL_BOT, *(case(f"t{n}", turn("Hi", {"slot": f"s{n}"})) for n in range(size))))
        with CaptureQueriesContext(connection) as asked:
            page(admin), admin.get(f"/coverage/suites/{saved.pk}/")
        return len(asked)

    assert queries(2) == queries(30)
