import json
from datetime import timedelta

import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from conditions.models import Condition
from runs.models import Errand, Run
from runs.suggesting.steadiness import Seen, Steadiness, UnsteadyError
from studio.bots.models import Bot
from studio.suites.models import Turn
from tests.support.changing import calls
from tests.support.model import model_error, model_handler, provider_data, verdict
from tests.support.pages import words
from tests.support.simulation import FACTS, from_its_prompt, order_bot, simulated, with_simulator
from tests.support.suites import case, suite, turn

SEEN = {"contains": "Done"}


def ask(client, **data):
    return client.htmx(f"/turns/{Turn.objects.last().pk}/suggest/", data)


def offered(client, **data):
    return [suggestion["condition"] for suggestion in ask(client, **data).context["plain"]]


@pytest.fixture
def one_turn(load, bot):
    return lambda user="Hi", *conditions, **more: load(
        suite(bot.server, case("a", turn(user, SEEN, *conditions)), **more)
    )


def test_changed_slots_and_calls_are_offered_with_verdicts_and_saved_only_when_accepted(admin, bot, load):
    load(suite(bot.server, case("a", turn("Hi"), turn("To Oslo", SEEN))))
    first = {"slots": {"name": "Ada", "asking": "city", "city": None}}
    booking = {"to": "OSL", "request_id": "r1", "when": {"at": "2031-02-03T10:00", "class": "eco"}}
    second = {"slots": {"name": "Ada", "city": "Oslo", "order": "BK-40112"}, **calls(("book", booking))}
    bot.play(lambda message: first if message == "Hi" else second)
    page = ask(admin)
    conditions = [suggestion["condition"] for suggestion in page.context["plain"]]
    assert conditions == [
        {"slot": "asking", "value": None},
        {"slot": "city", "value": "Oslo"},
        {"slot": "order"},
        {"tool": "book", "arguments": {"to": "OSL", "when": {"class": "eco"}}},
    ]
    assert words(page).count("Passed on this reply") == 4
    assert "request_id is left out: it looks like an id" in words(page)
    assert (Condition.objects.count(), Errand.objects.count()) == (1, 0)
    admin.htmx(f"/turns/{Turn.objects.last().pk}/conditions/offer/", {"offer": list(map(json.dumps, conditions[1:]))})
    assert offered(admin) == conditions[:1]
    assert bot.play().outcome == "passed"


@pytest.mark.parametrize(
    ("user", "values", "is_expected"),
    [
        ("Order bk-40112 please", ["BK-40112"], True),
        ("Order 140112", ["40112"], False),
        ("Hi", ["BK-40112", "BK-40112"], True),
        ("Hi", ["red", "blue"], False),
        ("Hi", ["red", "blue", "blue"], True),
        ("Hi", ["blue", "red", "blue", "blue"], False),
        ("Hi", ["2031-02-03", "2031-02-03"], False),
    ],
)
def test_what_was_typed_and_what_earlier_runs_got_outrank_a_values_look(
    admin, bot, one_turn, user, values, is_expected
):
    one_turn(user)
    for value in values:
        bot.play({"slots": {"a": value}})
    assert offered(admin) == [{"slot": "a", **({"value": values[-1]} if is_expected else {})}]


def test_a_date_that_was_the_same_on_another_day_is_steady(admin, bot, one_turn):
    one_turn()
    bot.play({"slots": {"a": "2031-02-03"}})
    Run.objects.update(replied_at=F("replied_at") - timedelta(days=2))
    bot.play()
    assert offered(admin) == [{"slot": "a", "value": "2031-02-03"}]


def test_an_object_is_checked_by_its_steady_parts_and_a_rare_call_is_not_ticked(admin, bot, one_turn):
    one_turn()
    bot.play({"slots": {"trip": {"to": "OSL", "n": 1}}, **calls()})
    bot.play({"slots": {"trip": {"to": "OSL", "n": 2}}, **calls("log")})
    assert [(s["condition"], s["is_ticked"]) for s in ask(admin).context["plain"]] == [
        ({"slot": "trip.to", "value": "OSL"}, True),
        ({"tool": "log"}, False),
    ]


def test_a_masked_secret_is_never_expected_and_no_pass_is_claimed_on_its_reply(admin, bot, one_turn):
    one_turn("My key is [secret]")
    saved = Bot.objects.get()
    saved.store(saved.settings, {"header:X-Key": "sesame-open-123"})
    bot.play({"slots": {"key": "sesame-open-123"}, **calls(("enter", {"key": "sesame-open-123", "door": 2}))})
    assert offered(admin) == [{"slot": "key"}, {"tool": "enter", "arguments": {"door": 2}}]
    assert "Passed" not in words(ask(admin))


def test_a_turn_without_an_up_to_date_reply_is_refused(admin, bot, one_turn):
    one_turn()
    assert ask(admin).status_code == 422
    bot.play({"slots": {"a": 1}})
    Turn.objects.update(user="Edited")
    assert "Send it first" in ask(admin).text


@pytest.mark.parametrize("value", [True, 0, 129.99, 250000, "LIS", "economy", "B2", ["a", "b"], ""])
def test_ordinary_values_look_steady(value):
    assert Steadiness("").expected(Seen("a", value)) == value


@given(st.uuids().map(str) | st.datetimes().map(str) | st.integers(10**9, 10**13) | st.times().map(str))
def test_ids_and_times_look_unsteady_unless_they_were_typed(value):
    with pytest.raises(UnsteadyError):
        Steadiness("Hi").expected(Seen("a", [value]))
    assert Steadiness(f"It is {value}.").expected(Seen("a", value)) == value


@pytest.fixture
def with_model(admin, bot, one_turn, serve, work):
    def suggest(answer, *conditions):
        def handle(prompt, body):
            return answer if "You write checks" in prompt else verdict("Does the bot sing" not in prompt)

        one_turn("Hi", *conditions, providers=[provider_data(serve(model_handler(handle)))])
        bot.play({"slots": {"a": 1}})
        assert offered(admin) == [{"slot": "a", "value": 1}]
        work()
        return admin.get(f"/errands/{Errand.objects.get().pk}/")

    return suggest


def test_a_model_adds_at_most_two_new_criteria_each_with_its_verdict(with_model):
    criteria = ["does the bot greet", "Does the bot say {{ x }}?", 7, "Does the bot <b>confirm</b>?"]
    answer = json.dumps({"criteria": [*criteria, "Does the bot sing?", "Does the bot dance?"]})
    page = with_model(answer, {"semantic": "Does the bot greet?"})
    assert [(s["condition"], s["verdict"]["outcome"]) for s in page.context["suggestions"]] == [
        ({"semantic": "Does the bot <b>confirm</b>?"}, "passed"),
        ({"semantic": "Does the bot sing?"}, "failed"),
    ]
    assert "Reply meets Does the bot <b>confirm</b>?" in words(page)
    assert Condition.objects.count() == 2


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ("Sure!", "no criterion"),
        ('{"criteria": []}', "no criterion"),
        (model_error(400, "No such model."), "No such model"),
    ],
)
def test_a_model_that_breaks_leaves_the_plain_suggestions_and_names_the_cause(with_model, answer, cause):
    assert cause in words(with_model(answer))


def test_a_rows_value_becomes_its_placeholder_and_what_follows_from_it_is_left_out(admin, bot, load):
    rows = [{"id": "o", "city": "Oslo"}, {"id": "l", "city": "Lima"}]
    load(suite(bot.server, case("a", turn("{{ city }}", SEEN), rows=rows)))
    bot.play(lambda city: {"slots": {"to": city, "code": city[:3]}, **calls(("book", {"to": city, "class": "eco"}))})
    conditions = offered(admin, row="l")
    assert conditions == [
        {"slot": "to", "value": "{{ city }}"},
        {"slot": "code"},
        {"tool": "book", "arguments": {"to": "{{ city }}", "class": "eco"}},
    ]
    admin.htmx(f"/turns/{Turn.objects.last().pk}/conditions/offer/", {"offer": list(map(json.dumps, conditions))})
    assert offered(admin, row="o") == []
    assert bot.play().passed == 2


def test_a_simulated_turn_is_taken_as_a_whole_and_its_facts_are_steady(admin, bot, load, serve, work):
    def answer(prompt, body):
        if "You write checks" in prompt:
            return json.dumps({"criteria": ["Does the bot ask for the city?"]})
        return (
            verdict("Which city?</bot>" in prompt.split("<current_turn>")[1])
            if "Criterion:" in prompt
            else from_its_prompt(prompt, body)
        )

    facts = FACTS | {"day": "2031-02-03"}
    load(
        with_simulator(
            serve(order_bot()), serve(model_handler(answer)), case("a", simulated({"contains": "placed"}, facts=facts))
        )
    )
    bot.play()
    conditions = offered(admin)
    assert {condition["slot"]: condition["value"] for condition in conditions[:-1]} == facts
    assert conditions[-1] == {"tool": "place_order", "arguments": facts}
    work()
    [criterion] = Errand.objects.get().output["suggestions"]
    assert (criterion["condition"]["when"], criterion["verdict"]["outcome"]) == ("some", "passed")


@pytest.mark.parametrize(("city", "is_ticked"), [("Oslo", True), ("Lima", False)])
def test_nothing_starts_ticked_on_a_reply_that_fails_a_condition(admin, bot, one_turn, city, is_ticked):
    one_turn("To Oslo", {"slot": "city", "value": "Oslo"})
    bot.play({"slots": {"city": city}, **calls(("book", {"to": city}))})
    page = ask(admin)
    assert [suggestion["is_ticked"] for suggestion in page.context["plain"]] == [is_ticked]
    assert ("may be wrong" in page.text) != is_ticked
