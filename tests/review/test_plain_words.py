"""What a result says to people who do not write tests."""

from django.urls import reverse

from agents.models import Agent
from tests.review.conftest import EMPATHY, JUDGED, address
from tests.support.suites import case, turn


def test_a_result_shows_what_each_judge_was_asked_and_how_much_it_saw(play, reviewer):
    run = play(case("T", turn("One"), turn("Two"), turn("Three", JUDGED | {"variables": {"tone": "warm"}})))
    assert "Is the tone warm?" in reviewer.get(run.get_absolute_url()).text
    assert "this turn and the 2 before it" in reviewer.get(address("model-evidence", run, turn=3)).text


def test_a_verdict_leads_to_its_judge_unless_rewriting_that_would_not_change_it(play, reviewer, load, document):
    run = play(case("Shared", turn("Hi", JUDGED)), case("Own", turn("Hi", JUDGED | {"instructions": "Kind?"})))
    shared, own = (result.get_absolute_url() for result in run.results.order_by("position"))
    link = f'{Agent.objects.get().get_absolute_url()}#write"'
    assert link in reviewer.get(shared).text
    assert link not in reviewer.get(own).text
    assert "instructions of its own" in reviewer.get(own).text
    assert "has been changed since" not in reviewer.get(shared).text
    load(document() | {"judges": [EMPATHY | {"instructions": "New?"}]})
    assert "now at version 2" in reviewer.get(shared).text


def test_an_author_reads_all_of_an_error_and_a_reviewer_its_first_sentence(play, model, reviewer, admin):
    model.answer = lambda prompt: '{"passed": "perhaps"}'
    page = play(case("T", turn("Hi", JUDGED))).get_absolute_url()
    assert "nor a clear fail. If this keeps happening, use a stronger model.</p>" in admin.get(page).text
    assert "nor a clear fail.</p>" in reviewer.get(page).text


def test_the_judges_page_offers_a_regrade_until_a_run_has_used_its_new_version(play, reviewer, load, document):
    reviewed = play(case("T", turn("Hi", JUDGED)))
    reviewer.htmx(address("disagree", reviewed), {"reason": "Too cold"})
    play()
    panel = reverse("calibration-panel", args=["judge", Agent.objects.get().pk])
    assert "Too cold" in reviewer.get(panel).text
    assert "Re-grade" not in reviewer.get(panel).text
    load(document() | {"judges": [EMPATHY | {"instructions": "New?"}]})
    assert f"Re-grade run {reviewed.pk}" in reviewer.get(panel).text
    play()
    assert "Re-grade" not in reviewer.get(panel).text
