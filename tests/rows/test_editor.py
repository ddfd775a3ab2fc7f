import json

import pytest
from django.urls import reverse

from agents.models import Agent
from conditions.models import Condition
from runs.latest import Latest
from studio.bots.models import Bot
from studio.suites.finding import matching
from studio.suites.models import Case, Turn
from tests.rows.conftest import outcomes, trips
from tests.support.model import model_handler, provider_data, verdict


def on_turn(name):
    return reverse(name, args=[Turn.objects.first().pk])


def shown(row):
    steps = Latest(Case.objects.get(), Bot.objects.get(), row).steps()
    return [(step.user, step.status) for step in steps]


def test_the_editor_shows_the_chosen_rows_conversation_and_names_the_rows_that_failed(trip, bot, play, admin):
    bot.mishears = {"Lima"}
    play(reverse("run-case", args=[trip.pk]))
    assert (shown(""), shown("l")) == ([("Fly to Oslo", "passed")], [("Fly to Lima", "failed")])
    page = admin.get(trip.get_absolute_url()).text
    assert "2 of 3 rows passed" in page
    assert 'href="?row=l"' in page


def test_add_and_send_speaks_with_the_chosen_row_and_leaves_the_others_results(trip, bot, play):
    play(reverse("run-case", args=[trip.pk]))
    play(reverse("add-and-send", args=[trip.pk]), user="Yes, {{ city }}", row="p")
    assert [received.json["message"] for received in bot.received[3:]] == ["Fly to Pune", "Yes, Pune"]
    assert Turn.objects.last().user == "Yes, {{ city }}"
    assert shown("p") == [("Fly to Pune", "passed"), ("Yes, Pune", "unchecked")]
    assert shown("o") == [("Fly to Oslo", "passed"), ("Yes, Oslo", "")]


def test_a_condition_is_tried_with_the_chosen_rows_values(trip, bot, play, admin):
    bot.mishears = {"Lima"}
    play(reverse("run-case", args=[trip.pk]))
    typed = {"kind": "slot", "slot": "word", "test": "equals", "value": "{{ city }}"}
    assert "Passes" in admin.htmx(on_turn("preview-condition"), typed | {"row": "p"}).text
    assert "Fails" in admin.htmx(on_turn("preview-condition"), typed | {"row": "l"}).text


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"kind": "contains", "text": "{{ ctiy }}"}, "{{ ctiy }} is not a variable of this test. It has: city, n."),
        ({"kind": "contains", "text": "{{ n }}"}, "With the values of row 2: It cannot be empty"),
        ({"kind": "max_seconds", "max_seconds": "{{ city }}"}, "With the values of row 1: It must be a number"),
    ],
)
def test_a_condition_form_is_checked_against_every_row(load, bot, admin, typed, cause):
    load(trips(bot, [{"city": "Oslo", "n": "1"}, {"city": "Lima", "n": ""}]))
    response = admin.htmx(on_turn("save-condition"), typed)
    assert (response.status_code, Condition.objects.count()) == (422, 1)
    assert cause in response.text


def test_number_fields_take_a_name(load, bot, admin, play):
    suite = load(trips(bot, [{"city": "Oslo", "n": "1"}, {"city": "Lima", "n": "2"}]))
    admin.htmx(on_turn("save-condition"), {"kind": "tool", "tool": "note", "times": "{{ n }}"})
    assert outcomes(play(reverse("run-suite", args=[suite.pk]))) == [("Trip [1]", "passed"), ("Trip [2]", "failed")]


def test_save_as_a_judge_carries_names_over_as_its_variables(load, bot, admin, serve, play):
    model = serve(model_handler(lambda prompt, body: verdict(True)))
    rows = [{"city": city, "first name": name} for city, name in [("Oslo", "Al"), ("Lima", "{{ 1 + 1 }}")]]
    suite = load(trips(bot, rows, providers=[provider_data(model)]))
    typed = {"kind": "semantic", "text": "Greets {{ first name }} in {{city}}, not {{ 2 + 3 }}?", "judge_name": "J"}
    assert admin.htmx(on_turn("save-as-judge"), typed).status_code == 200
    assert Agent.objects.get().spec.variables == {"first_name": "Al", "city": "Oslo"}
    assert play(reverse("run-suite", args=[suite.pk])).passed == 2
    asked = "".join(received.body.decode() for received in model.received)
    assert "Greets Al in Oslo, not {{ 2 + 3 }}?" in asked
    assert "Greets {{ 1 + 1 }} in Lima, not {{ 2 + 3 }}?" in asked


@pytest.mark.parametrize(
    ("offer", "stored"),
    [
        ({"slot": "to", "value": "Lima"}, {"value": "{{ expected }}"}),
        ({"slot": "city", "value": "Lima"}, {"value": "{{ city }}"}),
        ({"tool": "go", "arguments": {"n": [2], "by": "air"}}, {"arguments": {"n": ["{{ n }}"], "by": "air"}}),
        ({"contains": "2 to Lima, 2.50, Limassol"}, {"contains": "{{ n }} to {{ expected }}, 2.50, Limassol"}),
        ({"slot": "to", "value": "Lima, Peru"}, {}),
    ],
)
def test_one_click_on_a_rows_reply_checks_each_row_for_its_own_value(load, bot, admin, offer, stored):
    cells = (("o", "Oslo", "1"), ("l", "Lima", "2"))
    load(trips(bot, [{"id": uid, "city": city, "expected": city, "n": n, "by": "air"} for uid, city, n in cells]))
    admin.htmx(on_turn("accept-offer"), {"offer": json.dumps(offer), "row": "l"})
    assert Condition.objects.last().settings == offer | stored


@pytest.mark.parametrize(("words", "found"), [("pune", 1), ("trip lima", 1), ("rows", 0), ("_id", 0), ("Paris", 0)])
def test_search_looks_in_the_values_of_rows(trip, words, found):
    assert matching(Case.objects.all(), words).count() == found
