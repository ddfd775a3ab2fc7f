import re

import pytest

from agents.models import Agent
from tests.comparison.conftest import asks, groups
from tests.support.model import model_handler, openai_answer, provider_data, verdict
from tests.support.pages import words
from tests.support.suites import bot_data, case, suite, turn

YES = {"contains": "yes"}
SAME = "The test, the bot’s settings and any judges, scripts and models are the same in both runs."


@pytest.fixture
def judged(serve, bot):
    """A suite whose judge fails every reply once its instructions say “strict”."""
    model = serve(model_handler(lambda prompt, _: verdict("Be strict" not in prompt, f"Read {len(prompt)} letters.")))

    def document(instructions="Is it kind?", code="return True", **provider):
        tests = asks("Judged", {"judge": "Kind"}), asks("Scripted", {"script": "Check"}), asks("Plain")
        return suite(
            bot,
            *tests,
            asks("Semantic", {"semantic": "Is it short?"}),
            providers=[provider_data(model, **provider)],
            judges=[{"name": "Kind", "instructions": instructions}],
            scripts=[{"name": "Check", "code": code}],
        )

    document.model = model
    return document


def changes(show, run):
    return {result.name: show(result).context["earlier"].changes for result in run.results.all()}


def test_replies_stand_side_by_side_as_text_with_the_earlier_verdict(bot, play, show):
    document = suite(bot, case("A", turn("Hi"), turn("A", YES), turn("Bye", YES)))
    first, run = play(document, A="<b>yes</b> at nine"), play(document, A="no at nine")
    page = show(run)
    assert "<del>&lt;b&gt;yes&lt;/b&gt;</del> at nine" in page.text
    assert f"The same words in run {first.pk}" in words(page)
    assert f"In run {first.pk}: ✓ Passed" in words(page)
    assert SAME in words(page)
    assert f"Run {run.pk} did not reach this turn" in words(show(first, compare=run.pk))


def test_the_same_words_with_another_tool_call_are_not_the_same_reply(bot, play, show):
    document = suite(bot, asks("A", {"tool": "book", "arguments": {"city": "Oslo"}}))
    for city in ("Oslo", "Lima"):
        run = play(document, A={"replies": ["Done"], "tool_calls": [{"name": "book", "arguments": {"city": city}}]})
    said = words(show(run))
    assert re.search(
        rf"The tool calls differ from run {run.pk - 1} In run \d+ .*book.*Oslo This run .*book.*Lima", said
    )


def test_edits_are_named_and_turns_stay_paired_when_one_is_put_in_front(bot, play, show):
    play(suite(bot, case("A", turn("A", YES), turn("Old", YES), turn("Gone"))))
    run = play(suite(bot, case("A", turn("Hi"), turn("A", {"contains": "ja"}), turn("Old", YES), retries=1)))
    page = show(run)
    assert page.context["earlier"].edits == [
        "The test differs in retries.",
        "Turn 1 was added.",
        "Turn 2 no longer checks: Reply contains yes",
        "Turn 2 now checks: Reply contains ja",
        "The turn “Gone” was removed.",
    ]
    assert "A edited" in words(page)
    assert "after different messages" in words(page)
    assert page.context["earlier"].turns[2].flipped == {}


def test_another_message_is_shown_with_the_reply_that_it_got(bot, play, show):
    play(suite(bot, case("A", turn("Hello", YES))))
    page = show(play(suite(bot, case("A", turn("Hey", YES))), Hey="no"))
    assert "Turn 1 differs in the user’s message." in words(page)
    assert "The user said: Hello" in words(page)


def test_a_run_from_the_browser_and_one_from_the_command_have_the_same_test(load, bot, play, show, admin, work):
    saved = load(suite(bot, case("A", turn("Hi"), turn("A", YES))))
    admin.post(f"/suites/{saved.pk}/run/")
    work()
    assert SAME in words(show(play(A="no")))


def test_a_new_version_is_named_on_the_tests_that_use_it_even_after_a_rename(judged, load, play, show):
    load(judged())
    first = play()
    load(judged("Be strict.", "return False"))
    Agent.objects.filter(name="Kind").update(name="Gentle")
    run = play()
    versions = f"is at version 2. It was at version 1 in run {first.pk}."
    judge, script = f"The judge “Gentle” {versions}", f"The script “Check” {versions}"
    assert changes(show, run) == {"Judged": [judge], "Scripted": [script], "Plain": [], "Semantic": []}
    page = show(run)
    assert (sorted(page.context["run_changes"]), page.context["earlier"].edits) == ([judge, script], [])
    assert groups(page)["newly-failing"] == ["Judged", "Scripted"]
    assert f"In run {first.pk}, with version 1: ✓ Passed Read" in words(page)


def test_a_files_judge_and_model_are_compared_by_what_they_hold(judged, play, show):
    first, run = play(judged()), play(judged("Be strict.", model="larger"))
    larger = f"is larger. It was stand-in in run {first.pk}."
    assert changes(show, run) == {
        "Judged": ["The judge “Kind” differs in its instructions.", f"The model for the judge “Kind” {larger}"],
        "Scripted": [],
        "Plain": [],
        "Semantic": [f"The model for semantic conditions {larger}"],
    }
    assert len(show(run).context["run_changes"]) == 3


def test_another_model_behind_the_same_name_is_noticed(judged, play, show):
    first = play(judged())
    judged.model.handler = lambda _: openai_answer(verdict(True), "stand-in-june")
    told = f"The model that answered is stand-in-june. It was stand-in in run {first.pk}."
    assert changes(show, play(judged()))["Judged"] == [told]


def test_a_change_of_the_bots_settings_is_named_but_not_of_its_limits(bot, play, show):
    play(suite(bot, asks("A")))
    run = play(suite(bot_data(bot, concurrency=1, timeout=5), asks("A")))
    assert changes(show, run) == {"A": ["These settings of the bot differ: timeout."]}
