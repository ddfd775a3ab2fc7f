import itertools
import random

import pytest
from aiohttp import web

from conditions.models import Condition
from runs.models import Errand
from studio.bots.models import Bot
from tests.support.model import model_error, model_handler, provider_data, verdict
from tests.support.suites import case, suite, turn

HELPS = {"semantic": "Does it help?"}


def saying(choose):
    return lambda _: {"replies": [choose()]}


def fair_judge(prompt, body):
    return verdict("Here you go" in prompt)


@pytest.fixture
def diagnosis(admin, load, serve, work):
    def of(bot, judge, condition=HELPS, then=lambda: None):
        test = case("a", turn("Hi"), turn("Help", condition), repeat=8)
        saved = load(suite(serve(bot), test, providers=[provider_data(serve(model_handler(judge)))]))
        admin.post(f"/suites/{saved.pk}/run/")
        work()
        assert "Why is this flaky?" in admin.get(saved.cases.get().results.get().get_absolute_url()).text
        then()
        admin.htmx(f"/tests/{saved.cases.get().pk}/flaky-on/{Bot.objects.get().pk}/")
        work()
        page = admin.get(f"/errands/{Errand.objects.get().pk}/")
        return page.context["findings"][0], page.text

    return of


@pytest.mark.parametrize("replies_differ", [False, True])
def test_a_random_judge_is_named(diagnosis, replies_differ):
    chance, numbers = random.Random(1), itertools.count()
    bot = saying(lambda: f"Here you go {next(numbers) if replies_differ else ''}")
    finding, page = diagnosis(bot, lambda *_: verdict(chance.random() < 0.5))
    assert "The judge varies" in page
    assert finding["stored"]["passed"] + finding["stored"]["failed"] == 8


def half_helpful():
    """Each conversation's last reply is helpful or not, by turns, so that every batch holds both."""
    answers = itertools.cycle(["Here you go", "No idea"])
    return lambda received: {"replies": [next(answers) if received.json["message"] == "Help" else "Hello"]}


@pytest.mark.parametrize("condition", [HELPS, {"contains": "Here"}])
def test_a_random_bot_is_named(diagnosis, condition):
    chance = random.Random(2)
    helped = []

    def bot(received):
        if received.json["message"] != "Help":
            return {"replies": ["Hello"]}
        helped.append(chance.random() < 0.5)
        return {"replies": ["Here you go" if helped[-1] else "No idea"]}

    finding, page = diagnosis(bot, fair_judge, condition, then=helped.clear)
    assert "The bot varies" in page
    assert (finding["stored"]["passed"], finding["fresh"]["passed"], len(helped)) == (0, sum(helped), 8)


def test_a_judge_that_wavers_only_on_other_replies_is_still_named(diagnosis):
    wavering, helpful, numbers = itertools.cycle([True, False]), half_helpful(), itertools.count()
    judge = lambda prompt, _: verdict("Here you go" in prompt and (not is_diagnosing or next(wavering)))  # noqa: E731
    is_diagnosing = []
    _, page = diagnosis(
        lambda r: helpful(r) | {"slots": {"n": next(numbers)}}, judge, then=lambda: is_diagnosing.append(1)
    )
    assert "The judge varies" in page


@pytest.mark.parametrize("what", ["bot", "judge"])
def test_nobody_is_blamed_when_the_tries_break(diagnosis, what):
    broken, helpful = [], half_helpful()
    _, page = diagnosis(
        lambda received: web.Response(status=500) if "bot" in broken else helpful(received),
        lambda *asked: model_error(400) if "judge" in broken else fair_judge(*asked),
        then=lambda: broken.append(what),
    )
    assert "It could not be told" in page


def test_the_flakiest_are_those_that_flip_back_and_forth_without_an_edit(admin, load, serve, work):
    answers = {"flaky": "yes no yes no", "regressed": "yes yes no no", "edited": "yes no yes yes", "steady": "no " * 4}
    said = {name: iter(words.split()) for name, words in answers.items()}
    bot = serve(lambda received: {"replies": [next(said[received.json["message"]])]})
    saved = load(suite(bot, *(case(name, turn(name, {"max_seconds": 60}, {"contains": "yes"})) for name in answers)))
    for number in range(4):
        if number == 2:
            Condition.objects.filter(turn__user="edited", kind="contains").update(settings={"contains": "ye"})
        admin.post(f"/suites/{saved.pk}/run/")
        work()
    found = admin.get(f"/suites/{saved.pk}/flakiest/").context
    assert [(test.name, test.history.flips) for test in found["tests"]] == [("flaky", 3)]
    assert [(c.spec.description, c.failed, c.checked) for c in found["conditions"]] == [("Reply contains yes", 2, 4)]
    assert admin.get(saved.get_absolute_url()).text.count("in run ") == 16


def fails_once():
    answers = itertools.chain([False], itertools.repeat(True))
    return lambda *_: verdict(next(answers))


def test_a_judge_that_no_longer_repeats_its_failure_is_named(diagnosis):
    finding, page = diagnosis(saying(lambda: "Here you go"), fails_once())
    assert (finding["stored"]["passed"], finding["fresh"]["passed"]) == (8, 8)
    assert "The judge varies" in page
    assert "The stored reply, in its run" in page


def test_a_judge_is_not_blamed_for_what_it_said_to_another_criterion(diagnosis):
    _, page = diagnosis(
        saying(lambda: "Here you go"),
        fails_once(),
        then=lambda: Condition.objects.update(settings={"semantic": "Is it polite?"}),
    )
    assert "Nothing varied" in page
