"""Whether a schedule's outcome is news. It is held against all that is known to be wrong, not just the last run."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import Q, QuerySet

from runs.comparison.blame import gist
from runs.ending import STOPPED_EARLY
from runs.models import Firing, Run, Schedule
from runs.notifications.delivering import post
from runs.notifications.notices import Notice
from runs.reports.wording import counts
from runs.schedules.firing import lock
from runs.schedules.times import local
from studio.lib.conversation import Outcome
from studio.lib.placeholders import in_brief
from studio.lib.text import count

MOST_LISTED = 8


@dataclass
class Standing:
    # Tests whose last real verdict was a failure. An error, or a run that did not reach them, leaves them here.
    failing: list[str] = field(default_factory=list)
    # Tests that could not be checked in the last run that went to its end.
    erring: list[str] = field(default_factory=list)
    # Why it has not run to its end since, if it has not.
    trouble: str = ""


class Test(NamedTuple):
    status: str
    name: str
    message: str
    row: dict[str, Any] | None = None

    @property
    def entry(self) -> str:
        name = f"{self.name} ({in_brief(self.row)})" if self.row else self.name
        return ": ".join(filter(None, [name, self.message[:400]]))


def _tests(run: Run) -> dict[str, Test]:
    rows = run.results.values_list("case_uid", "row_uid", *Test._fields)
    return {f"{case} {row}": Test(*rest) for case, row, *rest in rows}


def _with(outcome: str, tests: dict[str, Test]) -> set[str]:
    return {key for key, test in tests.items() if test.status == outcome}


def weigh(was: Standing, tests: dict[str, Test], trouble: str) -> tuple[str, Standing]:
    """The news, if any, and how things stand now. `trouble` is why the run did not start or was cut short."""
    passed, failed, erred = (_with(outcome, tests) for outcome in (Outcome.PASSED, Outcome.FAILED, Outcome.ERROR))
    if trouble:
        now = Standing(
            sorted(set(was.failing) - passed | failed), was.erring, gist(trouble.removeprefix(STOPPED_EARLY))
        )
    else:
        now = Standing(sorted(set(was.failing) & erred | failed), sorted(erred))
    if failed.difference(was.failing):
        return ("has new failures" if was.failing else "is failing"), now
    if trouble:
        return ("" if now.trouble == was.trouble else "was cut short" if tests else "could not start"), now
    if erred.difference(was.erring):
        return "has tests that could not be checked", now
    if not failed and not erred:
        # A test that was deleted, or lost its tag, is not known to be any better.
        if not passed.issuperset([*was.failing, *was.erring]):
            return "passes, with tests left out that did not pass before", now
        return ("has recovered" if was != now else ""), now
    if was.trouble or (was.erring and not erred):
        return f"runs again, but still has {'failures' if failed else 'errors'}", now
    return "", now


def _listed(was: Standing, tests: dict[str, Test], *, is_whole: bool) -> list[tuple[str, list[str], int]]:
    groups = {"Newly failing": _with(Outcome.FAILED, tests).difference(was.failing)}
    if is_whole:
        groups["Could not be checked"] = _with(Outcome.ERROR, tests)
        groups["Passing again"] = _with(Outcome.PASSED, tests).intersection(was.failing)
    lists = []
    for label, keys in groups.items():
        entries = [test.entry for key, test in tests.items() if key in keys]
        lists += [(label, entries[:MOST_LISTED], len(entries[MOST_LISTED:]))] if entries else []
    return lists


def _notice(schedule: Schedule, firing: Firing, was: Standing, tests: dict[str, Test], trouble: str) -> Notice:
    run, facts = firing.run, {"Cause": trouble}
    if run:
        facts |= {"Results": counts(vars(run)), "Suite": run.suite_name, "Bot": run.bot_name}
    if not trouble and (gone := {*was.failing, *was.erring}.difference(tests)):
        facts["No longer run"] = f"{count(len(gone), 'test')} that had been failing or could not be checked"
    facts |= {"When": local(firing.created_at, schedule.time_zone), "Note": firing.note}
    link = (settings.PUBLIC_URL or schedule.studio_address) + (run or schedule).get_absolute_url()
    known = [(label, value) for label, value in facts.items() if value]
    return Notice(schedule.name, firing.news, link, known, _listed(was, tests, is_whole=not trouble))


def ended_firings() -> QuerySet[Firing]:
    return Firing.objects.filter(Q(run=None) | Q(run__finished_at__isnull=False), is_open=True)


@transaction.atomic
def settle(schedule_id: int) -> None:
    """Looks at each outcome once, in order, and queues its notifications in the same transaction."""
    if not lock(schedule_id):
        return
    schedule = Schedule.objects.get(pk=schedule_id)
    standing = Standing(**schedule.standing)
    for firing in ended_firings().filter(schedule=schedule).order_by("pk"):
        run = firing.run
        # The schedule was given another suite or bot during this run, so the run says nothing about later ones.
        is_of_another = run is not None and (run.suite_id, run.bot_id) != (schedule.suite_id, schedule.bot_id)
        was = Standing() if is_of_another else standing
        tests, trouble = (_tests(run), run.stop_reason) if run else ({}, firing.cause)
        # A run that has been deleted meanwhile tells nothing.
        if tests or trouble:
            firing.news, now = weigh(was, tests, trouble)
            standing = standing if is_of_another else now
        firing.is_open = False
        firing.save(update_fields=["news", "is_open"])
        if firing.news:
            post(_notice(schedule, firing, was, tests, trouble), schedule.destinations.all(), firing)
    Schedule.objects.filter(pk=schedule_id).update(standing=asdict(standing))
