import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from runs.ending import stop_run
from runs.models import Run
from runs.reports import REPORTS
from studio.accounts.models import Role
from tests.reports.conftest import texts, written
from tests.review.conftest import JUDGED, address
from tests.support.model import model_handler, verdict
from tests.support.simulation import saying, simulated, with_simulator
from tests.support.suites import case, turn

pytestmark = pytest.mark.parametrize("kind", REPORTS)
NEVER = {"exact": "never said"}
FORMULAS = ["=2+2", "+SUM(A1:A9)", "-2+3", "@SUM(1)", "{=1+1}"]
COERCED = ["00731", "9007199254740993", "1e5", "12:30", "2031-02-03", "TRUE", "no", "'quoted"]
MARKUP = ["<b>bold</b> &amp; <script>x</script>", "<r>run</r>", "_x0041_", "**a** `b` [c](d) | @team", "{{ 2 + 3 }}"]


@pytest.mark.parametrize("words", [FORMULAS, COERCED, MARKUP], ids=["formulas", "numbers", "markup"])
def test_text_stays_as_typed(play, bot, kind, words):
    bot.answer = lambda received: {"replies": [words[int(received.json["message"])]]}
    found = texts(play(*(case(f"T{n}", turn(str(n), NEVER)) for n in range(len(words)))), kind)
    assert all(text in found or any(piece.endswith(f"\nBot: {text}") for piece in found) for text in words)
    bot.answer = lambda _: {"replies": ["Hello"]}
    assert set(words) <= set(texts(play(*(case(text, turn("Hello", NEVER)) for text in words)), kind))


def test_unstorable_text_is_readable_and_the_emoji_survives(play, bot, kind):
    bot.answer = lambda _: {"replies": ["a\x00b\x1b[31m\ud800]]>\uffff😀"]}
    run = play(case("T", turn("Hello", NEVER)))
    assert any("a␀b" in text and "\ufffd]]>" in text and "😀" in text for text in texts(run, kind))
    assert kind == "xlsx" or b"\x1b" not in written(run, kind)


@pytest.mark.parametrize(("condition", "was", "now"), [(NEVER, "failed", "passed"), (JUDGED, "passed", "failed")])
def test_an_overruling_shows_both_verdicts_the_author_and_the_reason(play, reviewer, kind, condition, was, now):
    run = play(case("T", turn("Hello", condition)))
    reviewer.htmx(address("overrule", run), {"reason": "=The <b>wording</b> is fine"})
    found = texts(run, kind)
    assert any("Test reviewer" in text for text in found)
    assert any("=The <b>wording</b> is fine" in text for text in found)
    assert f"from {was} to {now}" in "".join(found) or (kind == "csv" and {was, now} <= set(found))


def test_an_overruling_of_an_earlier_attempt_shows_too(play, bot, reviewer, kind):
    answers = iter(["no", "yes"])
    bot.answer = lambda _: {"replies": [next(answers)]}
    run = play(case("T", turn("Hello", {"exact": "yes"}), retries=1))
    reviewer.htmx(address("overrule", run, attempt=1), {"reason": "No will do"})
    assert any("No will do" in text for text in texts(run, kind))


def test_a_judges_reasoning_is_given(play, model, kind):
    model.answer = lambda _: verdict(False, "It never apologises.")
    assert any("It never apologises." in text for text in texts(play(case("T", turn("Hello", JUDGED))), kind))


def test_row_values_and_labels_are_given(play, kind):
    test = case("T", turn("Hello", NEVER), rows=[{"code": "00731", "sum": "=2+2"}])
    found = "\n".join(texts(play(test, options=["--label", "commit=0e12"]), kind))
    assert all(value in found for value in ("00731", "=2+2", "0e12"))


def test_each_step_of_a_simulated_turn_is_given(run, serve, bot, kind):
    run(with_simulator(bot, serve(model_handler(saying("First", "Second"))), case("T", simulated(NEVER))))
    found = texts(Run.objects.get(), kind)
    for said in ("First", "You said: First", "Second", "You said: Second"):
        assert said in found or any(f": {said}\n" in f"{text}\n" for text in found if kind == "junit")


def test_a_test_that_checked_nothing_says_so(play, kind):
    run = play(case("T", turn("Hello")))
    assert any(run.results.get().message in text for text in texts(run, kind))


def test_a_run_that_is_unfinished_or_cut_short_says_so(load, document, admin, kind):
    admin.post(reverse("run-suite", args=[load(document(case("T", turn("Hello", NEVER)))).pk]))
    run = Run.objects.get()
    assert any("not finished" in text for text in texts(run, kind))
    stop_run(run.pk, "The power went.")
    assert any("The power went." in text for text in texts(run, kind))


def test_it_is_an_option_of_the_command_and_a_download(play, sign_in, tmp_path, kind):
    path = tmp_path / "out" / "report"
    options = [] if kind in ("json", "junit") else [f"--{kind}", path]
    run = play(case("T", turn("Hello", NEVER)), options=options)
    response = sign_in(Role.VIEWER).get(reverse("download-run", args=[run.pk, kind]))
    assert response["Content-Disposition"] == f'attachment; filename="run-{run.pk}.{REPORTS[kind].suffix}"'
    saved = (path if options else tmp_path / f"report.{REPORTS[kind].suffix}").read_bytes()
    # A workbook holds the time at which it was written.
    assert saved == response.content or (kind == "xlsx" and saved[:2] == response.content[:2] == b"PK")


def test_more_tests_take_no_more_queries(play, kind):
    def queries(size):
        play(*(case(f"T{n}", turn("Hello", NEVER)) for n in range(size)))
        run = play()
        with CaptureQueriesContext(connection) as captured:
            written(run, kind)
        return len(captured)

    assert queries(2) == queries(12)


def test_a_run_with_no_test_says_why_and_is_compared_with_nothing(play, admin, kind):
    play(case("T", turn("Hello", NEVER)))
    run = play(case("T", turn("Hello", NEVER)), options=["--tag", "smoek"])
    found = "\n".join(texts(run, kind))
    assert "No test has the tag smoek" in found
    assert "ompare" not in found
    assert "Compared with" not in admin.get(run.get_absolute_url()).text
