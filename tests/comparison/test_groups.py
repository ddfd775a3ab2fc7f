import html
import re

from django.db import connection
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from runs.comparison.pairing import Row, match
from runs.models import Result, Run, TurnResult
from tests.comparison.conftest import asks, groups
from tests.review.conftest import address
from tests.support.pages import words
from tests.support.suites import suite

SAYS = {"P": "yes", "F": "no", "E": 502}


def test_every_pair_of_outcomes_has_its_group(play, show, bot):
    """A test's name spells its outcome before and now. A dash is a run that did not have it."""
    names = [before + now for before in "PFE-" for now in "PFE-" if before + now != "--"]
    for side in (0, 1):
        present = [name for name in names if name[side] != "-"]
        run = play(suite(bot, *map(asks, present)), **{name: SAYS[name[side]] for name in present})
    assert list(groups(show(run)).items()) == [
        ("newly-failing", ["PF"]),
        ("new-failing", ["-F"]),
        ("only-failing", ["EF"]),
        ("error", ["PE", "FE", "EE", "-E"]),
        ("still-failing", ["FF"]),
        ("recovered", ["FP"]),
        ("new", ["-P"]),
        ("removed", ["P-", "F-", "E-"]),
        ("passed", ["PP", "EP"]),
    ]
    assert show(run).context["result"].name == "PF"
    assert sorted(name for group in groups(show(run, show="failed")).values() for name in group) == [
        "-F",
        "EF",
        "FF",
        "PF",
    ]
    assert groups(show(run, q="P-")) == {"removed": ["P-"]}
    assert show(run, show="removed").context["result"].run == run


def test_a_test_that_either_run_did_not_reach_is_neither_recovered_nor_newly_failing(load, bot, play, show, admin):
    saved = load(suite(bot, asks("A"), asks("B")))
    play(A="no")
    admin.post(f"/suites/{saved.pk}/run/")
    cut = Run.objects.first()
    assert groups(show(cut)) == {"waiting": ["A", "B"]}
    admin.post(f"/runs/{cut.pk}/cancel/")
    assert groups(show(cut)) == {"error": ["A", "B"]}
    page = show(play(B="no"), compare=cut.pk)
    assert groups(page) == {"only-failing": ["B"], "passed": ["A"]}
    assert f"Run {cut.pk} was cut short" in words(page)


def test_a_selection_removes_nothing_and_makes_nothing_new(load, bot, play, show):
    load(suite(bot, asks("A", tags=["smoke"]), asks("B"), asks("C")))
    play(A="no")
    tagged = play(None, "--tag", "smoke")
    assert groups(show(tagged)) == {"recovered": ["A"]}
    assert groups(show(play(B="no"), compare=tagged.pk)) == {"only-failing": ["B"], "passed": ["A", "C"]}


def test_a_renamed_and_moved_test_is_still_the_same_test(bot, play, show):
    play(suite(bot, asks("A", id="a"), asks("B", id="b")), A="no")
    run = play(suite(bot, asks("B", id="b"), asks("A", id="a") | {"name": "Renamed"}))
    assert groups(show(run)) == {"recovered": ["Renamed"], "passed": ["B"]}
    assert "It was called “A”. The test, the bot’s settings" in words(show(run.results.last()))


def test_a_test_that_is_still_failing_says_for_how_many_runs(bot, play, show):
    for says in ({"A": "no", "B": "no"}, {"A": "no"}, {"A": "no", "B": "no"}, {"A": "no", "B": "no"}):
        run = play(suite(bot, asks("A"), asks("B")), **says)
    assert [entry.streak for entry in show(run).context["groups"][0].entries] == ["4", "2"]


def test_the_outcome_in_force_counts_and_its_overruling_shows_from_both_sides(bot, play, show, admin):
    first, run = (play(suite(bot, asks("A")), A="no") for _ in range(2))
    admin.htmx(address("overrule", run), {"reason": "No is right"})
    assert groups(show(run)) == {"recovered": ["A"]}
    assert "A overruled" in words(show(run))
    shown = words(show(first, compare=run.pk))
    assert f"A reviewer changed a verdict in run {run.pk}: overruled Originally ✕ Failed" in shown
    assert f"In run {run.pk}: ✓ Passed Test admin overruled this from failed to passed: No is right" in shown


def multiply(run, total):
    """Copies the run's one result, as if the suite had that many tests."""
    result, turns = run.results.values().get(), list(TurnResult.objects.filter(result__run=run).values())
    copies = Result.objects.bulk_create(
        Result(**result | {"id": None, "position": n, "case_uid": str(n), "name": f"Copy {n}"}) for n in range(1, total)
    )
    TurnResult.objects.bulk_create(
        TurnResult(**turn | {"id": None, "result_id": copy.pk}) for copy in copies for turn in turns
    )
    Run.objects.filter(pk=run.pk).update(
        total=total, passed=run.passed * total, failed=run.failed * total, revision=run.revision + 1
    )


def test_five_thousand_tests_take_no_more_queries_than_one_and_can_be_paged_and_searched(bot, play, show, admin):
    first, run = play(suite(bot, asks("A"))), play(suite(bot, asks("A")), A="no")

    def queries():
        with CaptureQueriesContext(connection) as made:
            show(run)
        return len(made)

    def follow(page, label):
        return admin.get(html.unescape(re.search(rf'href="([^"]+)">{label}<', page.text)[1]))

    few = queries()
    multiply(first, 5000)
    multiply(run, 5000)
    assert queries() <= few < 20
    page = show(run, q="Copy 4")
    assert [(group.size, len(group.entries)) for group in page.context["groups"]] == [(1111, 20)]
    second = follow(follow(page, "Show all"), "Next")
    assert groups(second) == {
        "newly-failing": [f"Copy {n}" for n in range(489, 500)] + [f"Copy {n}" for n in range(4000, 4089)]
    }
    assert groups(follow(second, "Previous"))["newly-failing"][0] == "Copy 4"
    assert ">Next<" not in show(run, show="newly-failing", page=50).text


TESTS = st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("xyz")), unique_by=lambda test: test[0])


@given(TESTS, TESTS, st.booleans())
def test_no_test_is_paired_twice_and_an_id_wins_over_a_name(now, then, by_name_too):
    rows, others = ([Row(n, uid, "", name, "") for n, (uid, name) in enumerate(tests)] for tests in (now, then))
    found = match(rows, others, by_name_too=by_name_too)
    assert len(set(found.values())) == len(found)
    for row in rows:
        if row.case_uid in dict(then):
            assert found[row.pk].case_uid == row.case_uid
        elif row.pk in found:
            assert by_name_too
            assert found[row.pk].name == row.name
