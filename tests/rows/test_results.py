from django.urls import reverse

from conditions.models import Condition
from runs.comparison.baselines import choose
from runs.comparison.pairing import pair_up
from runs.noise.history import flakiest, histories, history_of
from runs.standing import standings
from studio.bots.models import Bot
from studio.suites.models import Case
from tests.rows.conftest import CITIES, outcomes, trips
from tests.support.suites import case, suite, turn


def standing():
    [found] = standings(Case.objects.all(), Bot.objects.get()).values()
    return found.status, [row.status for row in found.rows]


def whole(trip):
    return reverse("run-suite", args=[trip.suite_id])


def test_a_failing_row_speaks_for_its_test_even_after_another_row_passes_again(trip, bot, play, admin):
    bot.mishears = {"Lima"}
    first = play(whole(trip))
    again = play(reverse("run-again", args=[first.pk]), result=first.results.last().pk)
    assert outcomes(again) == [("Trip [3]", "passed")]
    assert standing() == ("failed", ["passed", "failed", "passed"])
    failed = first.results.get(status="failed")
    listing = admin.get(trip.suite.get_absolute_url()).text
    assert "2 of 3 rows passed" in listing
    assert failed.get_absolute_url() in listing
    assert [r.pk for r in histories(trip.suite, Bot.objects.get(), [trip])[trip.pk].results] == [failed.pk]


def test_failed_ones_again_plays_only_the_rows_that_failed(trip, bot, play):
    bot.mishears = {"Lima"}
    first = play(whole(trip))
    bot.mishears = set()
    assert outcomes(play(reverse("run-again", args=[first.pk]))) == [("Trip [2]", "passed")]
    assert standing() == ("passed", ["passed"] * 3)


def test_a_deleted_row_is_not_run_again_and_no_longer_counts(trip, bot, play, load, admin):
    bot.mishears = {"Lima"}
    first = play(whole(trip))
    load(trips(bot, CITIES[::2]))
    assert play(reverse("run-again", args=[first.pk])) == first
    assert "Those rows have been deleted" in admin.get(first.get_absolute_url()).text
    assert standing() == ("passed", ["passed"] * 2)


def test_an_edited_or_added_row_keeps_the_test_from_standing_as_passed(trip, bot, play, load):
    play(whole(trip))
    load(trips(bot, [*CITIES, {"id": "n", "city": "Nice"}]))
    assert standing() == ("stale", ["passed", "passed", "passed", ""])
    load(trips(bot, [CITIES[1], {"id": "o", "city": "Olso"}]))
    assert standing() == ("stale", ["passed", "stale"])


def test_runs_are_compared_row_by_row_through_reordering(trip, bot, play, load):
    bot.mishears = {"Oslo"}
    play(whole(trip))
    load(trips(bot, CITIES[::-1]))
    bot.mishears = {"Pune"}
    pairs = pair_up(choose(play(whole(trip)), "", None))
    assert [(pair.row.row_uid, pair.group) for pair in pairs] == [
        ("p", "newly-failing"),
        ("l", "passed"),
        ("o", "recovered"),
    ]


def test_a_regrade_grades_each_row_on_its_own_replies(trip, bot, play, load):
    bot.mishears = {"Oslo"}
    first = play(whole(trip))
    load(trips(bot, [*CITIES[::-1], {"city": "Nice"}]))
    regrade = play(reverse("regrade", args=[first.pk]))
    assert outcomes(regrade) == [("Trip [1]", "passed"), ("Trip [2]", "passed"), ("Trip [3]", "failed")]
    assert len(bot.received) == 3


def test_a_regrade_of_an_old_run_does_not_hide_a_row_that_failed_later(trip, bot, play):
    first = play(whole(trip))
    bot.mishears = {"Lima"}
    play(reverse("run-again", args=[first.pk]), result=first.results.get(row_uid="l").pk)
    play(reverse("regrade", args=[first.pk]))
    assert standing()[0] == "failed"


def test_rows_that_differ_are_not_flaky_but_a_row_that_wavers_is(trip, bot, play, admin):
    for bot.mishears in ({"Oslo", "Pune"}, {"Oslo"}, {"Oslo", "Pune"}):
        last = play(whole(trip))
    assert [history_of(result).is_unstable for result in last.results.all()] == [False, False, True]
    tests, [condition] = flakiest(trip.suite, Bot.objects.get())
    assert ([test.name for test in tests], condition.failed, condition.checked) == (["Trip [3]"], 2, 3)
    why = reverse("why-flaky", args=[trip.pk, Bot.objects.get().pk]) + "?row=p"
    assert why in admin.get(reverse("flakiest", args=[trip.suite_id])).text
    assert "Pune" in admin.get(why).text


def test_a_saved_row_that_cannot_be_filled_is_an_error_by_name_and_is_never_sent(trip, bot, play, run):
    Condition.objects.update(kind="contains", settings={"contains": "{{ city }}", "negate": True})
    trip.settings["rows"][0]["city"] = ""
    trip.save()
    result = play(whole(trip)).results.first()
    assert (result.status, len(bot.received)) == ("error", 2)
    assert "row 1: It cannot be empty" in result.message
    Condition.objects.update(settings={"contains": "{{ ctiy }}", "negate": True})
    finished = run(saved="Suite")
    assert (finished.outcomes, len(bot.received)) == (["error"] * 3, 2)
    assert "{{ ctiy }} is not a variable" in finished.output


def test_results_from_before_a_test_had_rows_or_from_when_it_had_are_stale(trip, bot, play, load):
    play(whole(trip))
    load(suite(bot, case("Trip", turn("Hi", {"contains": "Hi"}))))
    assert standing() == ("stale", ["stale"])
    play(whole(trip))
    load(trips(bot))
    assert standing() == ("stale", ["stale"] * 3)


def test_a_flaky_row_speaks_for_a_test_that_passed(trip, play):
    play(whole(trip)).results.filter(row_uid="l").update(flaky=True)
    [found] = standings(Case.objects.all(), Bot.objects.get()).values()
    assert (found.status, found.worst.last.row_uid) == ("passed", "l")
