import json
import re

import pytest
from django.urls import reverse

from runs.models import Errand
from studio.suites.models import Case, Turn
from tests.rows.conftest import outcomes, trips
from tests.support.model import model_error, model_handler, provider_data
from tests.support.suites import case, suite, turn


def url(name):
    return reverse(name, args=[Turn.objects.get().pk])


def accept(client, message, *texts, **more):
    typed = {f"text-{n}": text for n, text in enumerate([*texts, "Not ticked"])}
    return client.htmx(url("accept-rewordings"), {"message": message, "picked": range(len(texts)), **typed, **more})


def rows():
    return [filling.row for filling in Case.objects.get().fillings]


@pytest.fixture
def ask(admin, work, load, bot, serve):
    def with_model(answer, **typed):
        model = serve(model_handler(answer))
        load(trips(bot, providers=[provider_data(model)]))
        admin.htmx(url("say-differently"), typed)
        work()
        return admin.get(reverse("errand", args=[Errand.objects.get().pk]))

    return with_model


def test_new_wordings_of_the_chosen_rows_message_are_offered_and_nothing_is_saved(ask):
    def answer(prompt, body):
        said = re.search(r'JSON string: "(.*)"', prompt)[1]
        offered = (
            ["Vuela a Lima"] if "into Spanish" in prompt else [said, "Fly to Oslo", " ", said.lower(), said.lower()]
        )
        return json.dumps({"rewordings": offered})

    shown = ask(answer, styles=["terse"], language="Spanish", row="l")
    assert [(g["label"], g["texts"]) for g in shown.context["groups"]] == [
        ("Terse", ["fly to lima"]),
        ("In Spanish", ["Vuela a Lima"]),
    ]
    assert (Turn.objects.get().user, len(rows())) == ("Fly to {{ city }}", 3)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [("Sure!", "held no rewordings"), ('{"rewordings": "one"}', "held no rewordings"), (None, "401")],
)
def test_a_model_that_gives_no_rewordings_is_reported(ask, answer, cause):
    shown = ask(lambda prompt, body: answer or model_error(401), styles=["typos"])
    assert cause in shown.text
    assert 'name="picked"' not in shown.text


def test_accepted_wordings_become_rows_after_the_original(load, bot, admin, play):
    saved = load(suite(bot, case("T", turn("Fly to {{ message }} Oslo", {"slot": "word", "value": "Oslo"}))))
    accept(admin, "Fly to {{ message }} Oslo", "to Oslo", "Oslo pls")
    assert Turn.objects.get().user == "{{ message_2 }}"
    assert [row["message_2"] for row in rows()] == ["Fly to {{ message }} Oslo", "to Oslo", "Oslo pls"]
    assert [status for _, status in outcomes(play(reverse("run-suite", args=[saved.pk])))] == [
        "passed",
        "passed",
        "failed",
    ]


def test_existing_rows_keep_their_ids_and_say_what_they_said(trip, admin):
    accept(admin, "Fly to Lima", "Lima!", row="l")
    accept(admin, "Fly to Pune", "Pune?", row="p")
    assert [filling.row_id for filling in Case.objects.get().fillings][:3] == ["o", "l", "p"]
    assert rows() == [
        *({"message": f"Fly to {city}", "city": city} for city in ("Oslo", "Lima", "Pune")),
        {"message": "Lima!", "city": "Lima"},
        {"message": "Pune?", "city": "Pune"},
    ]


def test_a_column_that_a_condition_reads_is_never_reworded(trip, admin):
    Turn.objects.update(user="{{ city }}")
    accept(admin, "Oslo", "Olso")
    assert rows()[-1] == {"message": "Olso", "city": "Oslo"}


def test_wordings_of_a_message_that_has_changed_are_refused(trip, admin):
    Turn.objects.update(user="Cancel {{ city }}")
    assert accept(admin, "Fly to Oslo", "Oslo!").status_code == 409
    assert len(rows()) == 3
