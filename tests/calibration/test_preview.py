import pytest

from agents.models import Agent, Provider
from runs.calibration.cases import MOST_RECENT
from runs.models import Errand, VersionAnswer
from tests.calibration.conftest import looks_for_the_last_word
from tests.support.model import provider_data, verdict
from tests.support.pages import words
from tests.support.suites import case, turn

EMPATHY = {"judge": "Empathy"}
SORRY = "Does it say sorry?"


@pytest.fixture
def played(saved, run, edit, model):
    """Runs one test for each message, named after it, and gives the editor of the agent."""

    def play(messages, name="Empathy", **more):
        model.answer = looks_for_the_last_word
        saved(tests=[case(message, turn(message, condition)) for message, condition in messages.items()], **more)
        run(saved="Suite")
        model.received.clear()
        return edit(name)

    return play


def test_the_calls_come_first_then_the_flips_with_both_reasonings_and_the_agreement(
    played, review, preview, model, bot
):
    judge = played({"calm": EMPATHY, "calm, sorry": EMPATHY, "sorry": EMPATHY})
    review("calm", "disagree")
    review("calm, sorry", "agree")
    assert "This takes 3 model calls, for 3 stored replies" in words(preview(judge, calls=0, instructions=SORRY))
    assert model.received == []
    shown = words(preview(judge, calls=3))
    assert "2 verdicts flip 1 → 2 of 2 reviews agree 1 → 0 wrong passes 0 → 0 wrong failures" in shown
    assert "✓ Pass → ✕ Fail the reviewer said fail calm You said: calm" in shown
    assert "Version 1It says calm. DraftIt lacks sorry." in shown
    assert "✕ Fail → ✓ Pass not reviewed sorry" in shown
    assert "Too few reviews" in shown
    assert (len(model.received), len(bot.received)) == (3, 3)


def test_each_condition_keeps_its_own_variables_so_a_new_default_reaches_only_the_others(played, preview, model):
    judge = played({"warm": EMPATHY | {"variables": {"tone": "warm"}}, "calm": EMPATHY | {"negate": True}})
    shown = words(preview(judge, variables={"tone": "icy"}))
    assert "1 verdict flips" in shown
    assert "That test wants the judge to say fail" in shown
    assert len(model.received) == 1


def test_a_condition_with_its_own_instructions_is_tried_only_by_an_edit_that_reaches_it(played, preview):
    judge = played({"calm": EMPATHY | {"instructions": "Only {{ tone }}?"}})
    assert "nothing to try it on" in words(preview(judge, instructions=SORRY))
    assert "1 verdict flips" in words(preview(judge, variables={"tone": "icy"}))


def test_earlier_turns_are_shown_and_only_the_newest_distinct_turns_are_tried(saved, run, edit, preview, model):
    tests = [case(f"T{n}", turn("First"), turn(f"Reply {n}", EMPATHY)) for n in range(MOST_RECENT + 2)]
    saved(tests=tests)
    run(saved="Suite")
    run(saved="Suite")
    model.received.clear()
    preview(edit("Empathy"), instructions=SORRY)
    prompts = [received.json["messages"][-1]["content"] for received in model.received]
    assert len(set(prompts)) == len(prompts) == MOST_RECENT
    assert all("<earlier_turn>\n<user>First</user>" in prompt for prompt in prompts)


def test_an_error_is_neither_a_flip_nor_an_improvement(played, review, preview, model):
    judge = played({"calm": EMPATHY, "calm, sorry": EMPATHY})
    review("calm", "disagree")
    review("calm, sorry", "agree")
    model.answer = lambda prompt, _: verdict(True) if "calm, sorry" in prompt else "Hm."
    shown = words(preview(judge, instructions=SORRY))
    assert "0 verdicts flip 1 → 1 of 1 review agrees 0 → 0 wrong passes" in shown
    assert "The draft gave no verdict on 1 of 2" in shown


def test_a_flip_on_the_very_same_request_is_called_chance(played, review, preview, model):
    judge = played({"warm": EMPATHY | {"variables": {"tone": "warm"}}})
    review("warm", "disagree")
    model.answer = lambda *_: verdict(False)
    assert "this flip is chance and not your edit" in words(preview(judge, variables={"tone": "icy"}))


def test_a_change_of_model_since_the_review_is_not_put_down_to_the_edit(played, review, preview, model):
    judge = played({"calm": EMPATHY})
    review("calm", "agree")
    Provider.objects.get().store(provider_data(model) | {"model": "stricter"}, {})
    model.answer = lambda *_: verdict(False)
    assert "0 verdicts flip 0 → 0 of 1" in words(preview(judge, instructions=SORRY))


def test_a_move_away_from_a_model_that_is_gone_can_be_previewed(played, upload, preview, model):
    providers = [provider_data(model), provider_data(model, name="Old")]
    judge = played(
        {"calm": EMPATHY}, providers=providers, judges=[{"name": "Empathy", "provider": "Old", "instructions": "calm"}]
    )
    upload(judge, "reply,label\ncalm,pass")
    Provider.objects.get(name="Old").delete()
    shown = words(preview(judge, provider="Stand-in"))
    assert "0 verdicts flip 1 of 1 review agrees" in shown
    assert "“Old” is gone" in shown
    assert not VersionAnswer.objects.exists()


def test_the_published_draft_needs_no_call_to_be_checked(judge, upload, preview, check, model):
    upload(judge, "reply,label\ncalm,fail\nsorry,pass")
    assert "0 → 2 of 2 reviews agree" in words(preview(judge, instructions=SORRY))
    judge.publish()
    assert "took no model call" in words(check(judge, 2, calls=0))
    shown = words(judge.client.get(judge.url("calibration")))
    assert "Version 2 current 2 of 2" in shown
    assert "Version 1 0 of 2" in shown
    assert len(model.received) == 4


def test_a_judge_that_was_never_published_is_measured_without_a_before(judge, upload, preview, edit):
    judge.client.post("/agents/judge/new/")
    new = edit(Agent.objects.get(current=None).name)
    upload(new, "reply,label\nsorry,pass\nsorry again,fail")
    shown = words(preview(new, instructions=SORRY))
    assert "1 of 2 reviews agree 1 wrong pass" in shown
    assert "The draft disagrees with 1 review" in shown


def test_a_preview_outlives_a_reload_and_knows_when_the_draft_has_changed(played, preview):
    judge = played({"calm": EMPATHY})
    revision = preview(judge, instructions=SORRY).context["revision"]
    assert "1 verdict flips" in words(judge.client.get(judge.url("calibration-panel")))
    for typed, is_outdated in (
        ({"name": "Kind"}, False),
        ({"instructions": "No?"}, True),
        ({"instructions": SORRY}, False),
    ):
        age = judge.client.htmx(judge.url("preview-age"), judge.fields | typed | {"of": revision})
        assert ("has changed since" in age.text) == is_outdated
    judge.publish()
    assert "flips" not in words(judge.client.get(judge.url("calibration-panel")))


def test_an_unedited_or_faulty_draft_is_not_tried(judge):
    for typed, message in (({}, "same as version 1"), ({"instructions": "{{ brnad }}"}, "is not a variable")):
        assert message in judge.client.htmx(judge.url("preview-edit"), judge.fields | typed).text
    assert not Errand.objects.exists()


def test_a_draft_script_is_tried_on_stored_turns_and_examples_without_a_model(played, upload, preview, bot):
    limits = {"script": "Limits", "variables": {"word": "b"}}
    script = played({"a": limits, "b": limits, "c": limits}, "Limits")
    upload(script, "reply,label,word\nx,fail,y")
    code = 'assert "c" not in bot_utterances[0]\nreturn bot_utterances[0].endswith(variables["word"]), "By its end"'
    shown = words(preview(script, calls=0, code=code))
    assert "That took no model call. The bot was not called. Hide 2 verdicts flip 0 → 1 of 1 review agrees" in shown
    assert "DraftBy its end" in shown
    assert "Draft Line 1: " in shown
    assert len(bot.received) == 3


def test_a_script_that_may_ask_a_model_says_how_often_at_most(played, preview, model):
    script = played({"a": {"script": "Limits"}}, "Limits")
    model.answer = lambda *_: "no"
    typed = {"provider": "Stand-in", "code": 'return llm_api.complete("Well?") == "yes"'}
    needed = preview(script, calls=0, **typed)
    assert "This takes up to" in words(needed)
    assert model.received == []
    assert "That took 1 model call. The bot was not called. Hide 1 verdict flips" in words(
        preview(script, calls=needed.context["needs"]["calls"])
    )


@pytest.mark.parametrize(
    ("published", "standing"), [("Says kind?", "agrees with 1 of 1 review"), ("Other?", "has not been checked")]
)
def test_a_preview_counts_for_the_published_version_only_if_it_was_of_that_very_text(
    judge, upload, preview, published, standing
):
    upload(judge, "reply,label\nkind,pass")
    preview(judge, instructions="Says kind?")
    judge.publish(instructions=published)
    assert f"ersion 2 {standing}" in words(judge.client.get(judge.url("calibration-panel")))
