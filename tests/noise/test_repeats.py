import pytest
from aiohttp import web
from hypothesis import given
from hypothesis import strategies as st

from runs.models import Result
from studio.lib.conversation import across_repeats
from tests.support.suites import bot_data, case, echo, messages_by_session, suite, turn

YES = turn("Hi", {"exact": "yes"})


def answering(serve, *answers):
    remaining = list(answers)

    def answer(_):
        given = remaining.pop(0)
        return web.Response(status=given) if isinstance(given, int) else {"replies": [given]}

    return bot_data(serve(answer), concurrency=1)


@pytest.mark.parametrize(
    ("answers", "must_pass", "outcome", "shown"),
    [
        (["yes", "yes", "yes"], None, "passed", ["yes"]),
        (["yes", "no", "yes"], None, "failed", ["no"]),
        (["no", "yes", "yes"], 2, "passed", ["yes"]),
        (["yes", "no", 500], 2, "error", []),
        (["no", 500, "no"], 2, "failed", ["no"]),
        ([500, "yes", "yes"], 2, "passed", ["yes"]),
        (["yes", 500, "no"], None, "failed", ["no"]),
    ],
)
def test_repeats_are_one_result_shown_by_a_repeat_that_came_out_alike(run, serve, answers, must_pass, outcome, shown):
    [test] = run(suite(answering(serve, *answers), case("a", YES, repeat=3, must_pass=must_pass))).tests
    assert (test["outcome"], test["turns"][0]["replies"], len(test["repeats"])) == (outcome, shown, 3)


def test_each_repeat_has_its_own_session_and_can_be_opened(run, serve, admin):
    bot = serve(echo)
    run(suite(bot, case("a", turn("1"), turn("2", {"contains": "2"}), repeat=4)))
    assert messages_by_session(bot) == [["1", "2"]] * 4
    page = admin.get(Result.objects.get().get_absolute_url(), {"repeat": 3})
    assert [step.stored.repeat for step in page.context["steps"]] == [3, 3]
    assert "It passed 4 of 4 times" in page.text


def test_each_repeat_has_its_own_retries(run, serve):
    [test] = run(suite(answering(serve, "no", "no", "yes", "yes"), case("a", YES, repeat=2, retries=1))).tests
    assert (test["outcome"], test["flaky"]) == ("passed", True)


def test_repeating_a_test_that_checks_nothing_is_no_pass(run, serve):
    assert run(suite(serve(echo), case("a", turn("Hi"), repeat=2, must_pass=1))).outcomes == ["error"]


@pytest.mark.parametrize("settings", [{"repeat": 0}, {"repeat": 2, "must_pass": 3}, {"repeat": 2, "must_pass": 0}])
def test_impossible_counts_are_refused(run, serve, settings):
    done = run(suite(serve(echo), case("a", YES, **settings)))
    assert (done.code, done.report) == (2, None)
    assert list(settings)[-1] in done.output


def test_repeats_are_set_in_the_browser_and_exported(admin, load, serve, command):
    saved = load(suite(serve(echo), case("a", YES))).cases.get()
    url, fields = f"/tests/{saved.pk}/settings/", {"name": "a", "repeat": 5}
    assert list(admin.htmx(url, fields | {"must_pass": 6}).context["form"].errors) == ["must_pass"]
    admin.htmx(url, fields | {"must_pass": 4})
    assert "repeat: 5\n    must_pass: 4" in command("export", "Suite").output


@given(st.lists(st.sampled_from(["passed", "failed", "error"]), min_size=1, max_size=8), st.integers(1, 8))
def test_a_verdict_across_repeats_is_given_only_if_the_errors_could_not_have_changed_it(outcomes, must_pass):
    must_pass = min(must_pass, len(outcomes))
    best, worst = (
        across_repeats([supposed if outcome == "error" else outcome for outcome in outcomes], must_pass)
        for supposed in ("passed", "failed")
    )
    assert across_repeats(outcomes, must_pass) == (best if best == worst else "error")
