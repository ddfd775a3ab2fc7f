import pytest

from runs.models import Review, Run, TurnResult
from studio.accounts.models import Role
from studio.suites.models import Case
from tests.review.conftest import JUDGED, address
from tests.support.model import model_error
from tests.support.suites import case, turn

WHY = {"reason": "It is <b>polite</b> enough."}


@pytest.mark.parametrize("negate", [False, True])
@pytest.mark.parametrize(("said", "answer"), [("kind", True), ("rude", False)])
@pytest.mark.parametrize("view", ["agree", "disagree"])
def test_a_review_holds_the_right_answer_before_negate(play, reviewer, view, said, answer, negate):
    run = play(case("T", turn(said, JUDGED | {"negate": negate})))
    assert reviewer.htmx(address(view, run), WHY).status_code == 204
    review = Review.objects.get()
    assert (review.model_answer, review.right_answer) == (answer, answer if view == "agree" else not answer)


def test_a_review_outlives_its_run_test_and_author(play, reviewer):
    own = JUDGED | {"instructions": "Is it {{ tone }}?", "variables": {"tone": "warm"}}
    run = play(case("T", turn("One"), turn("Two", {"contains": "Two"}, own), turn("Three")))
    reviewer.htmx(address("disagree", run, turn=2, condition=2), WHY)
    for rows in (Run.objects, Case.everything):
        rows.all().delete()
    reviewer.user.delete()
    review = Review.objects.get()
    assert [(t["user"], t["reply"]["texts"]) for t in review.conversation] == [
        ("One", ["You said: One"]),
        ("Two", ["You said: Two"]),
    ]
    assert own.items() <= review.condition.items()
    assert (review.agent.name, review.version, review.has_own_instructions) == ("Empathy", 1, True)
    assert (review.author_name, review.reason, review.model_reasoning) == (
        "Test reviewer",
        WHY["reason"],
        "So it reads.",
    )


def test_everybody_sees_who_reviewed_and_only_reviewers_are_asked(play, reviewer, sign_in):
    run = play(case("T", turn("rude", {"semantic": "Is it kind?"})))
    reviewer.htmx(address("disagree", run), WHY)
    viewer = sign_in(Role.VIEWER)
    for url in (run.get_absolute_url(), Case.objects.get().get_absolute_url()):
        page = viewer.get(url).text
        assert "<strong>Test reviewer</strong> disagreed" in page
        assert "It is &lt;b&gt;polite&lt;/b&gt; enough." in page
        assert "Is the judge right?" not in page
        assert "Is the judge right?" in reviewer.get(url).text


@pytest.mark.parametrize(("reason", "fault"), [("  ", "Give a reason"), ("x" * 2001, "at most 2000 characters")])
def test_disagreeing_needs_a_reason_and_agreeing_does_not(play, reviewer, reason, fault):
    run = play(case("T", turn("rude", JUDGED)))
    refused = reviewer.htmx(address("disagree", run), {"reason": reason})
    assert (refused.status_code, fault in refused.text, Review.objects.count()) == (422, True, 0)
    assert reviewer.htmx(address("agree", run)).status_code == 204


def test_a_review_is_changed_or_removed_only_by_someone_who_has_seen_it(play, reviewer, admin):
    run = play(case("T", turn("rude", JUDGED)))
    reviewer.htmx(address("disagree", run), WHY)
    warned = admin.htmx(address("agree", run), {"reason": "Mine"})
    assert ("came in after" in warned.text, "Mine" in warned.text, Review.objects.get().agrees) == (True, True, False)
    admin.htmx(address("agree", run), {"seen": warned.context["seen"]})
    assert (Review.objects.get().agrees, Review.objects.get().author) == (True, admin.user)
    admin.htmx(address("agree", run), {"seen": admin.get(address("agree", run)).context["seen"], "remove": "1"})
    assert not Review.objects.exists()


def test_only_an_answer_from_a_model_can_be_reviewed(play, reviewer, model):
    model.answer = lambda _: model_error(400, "No.")
    run = play(case("T", turn("Hello", JUDGED, {"contains": "Bye"})))
    assert [reviewer.htmx(address("agree", run, condition=n)).status_code for n in (1, 2, 3)] == [404] * 3
    assert "Is the judge right?" not in reviewer.get(run.get_absolute_url()).text


def test_a_conversation_with_a_turn_missing_is_never_kept_as_an_example(play, reviewer):
    run = play(case("T", turn("One", JUDGED), turn("Two", JUDGED), keep_going=True))
    TurnResult.objects.filter(position=0).delete()
    assert "has not been stored" in reviewer.htmx(address("agree", run, turn=2)).text
    assert not Review.objects.exists()


@pytest.mark.parametrize(("view", "calls"), [("agree", 1), ("disagree", 2)])
def test_a_review_shows_on_the_same_request_in_a_later_run_and_a_dispute_stops_reuse(
    play, reviewer, model, view, calls
):
    reviewer.htmx(address(view, play(case("T", turn("rude", JUDGED)))), WHY)
    later = play(options=["--reuse"])
    assert f"elsewhere, and would {view}" in reviewer.get(later.get_absolute_url()).text
    assert len(model.received) == calls
