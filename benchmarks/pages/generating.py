"""Fills an empty studio. Each test is really played, and later runs are copies of those results."""

import contextlib
import io
import json
import random
from datetime import timedelta
from itertools import count, cycle, islice

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone

from agents.models import published_agents
from benchmarks.pages import content
from benchmarks.pages.copying import copy_run
from benchmarks.studio import free_port
from runs.models import Result, Run, TurnResult
from runs.review.overruling import overrule
from runs.review.reviews import model_verdicts, save_review
from studio.accounts.models import AuditEntry, Channel, Role, Topic, User
from studio.bots.models import Bot
from studio.exchange.document import CaseDocument
from studio.exchange.saving import save_cases
from studio.suites.models import Case, Suite

BIGGEST, MOST_RUN = "Suite 1", "Suite 4"


def command(*words: str) -> None:
    """A run with failures ends as a command that failed."""
    with contextlib.suppress(SystemExit):
        try:
            call_command(*words, stdout=io.StringIO())
        except CommandError as error:
            if error.returncode != 1:
                raise


def _shapes(tests: int) -> list[tuple[int, int]]:
    """Each suite's number of tests and of whole runs."""
    small = min(50, tests * 15 // 100)
    others = [(small, 9)] * (tests * 15 // 100 // small - 1)
    return [(tests // 2, 8), (tests // 4, 6), (tests // 10, 8), (small, max(3, tests * 3 // 100)), *others]


def _play(suite: Suite, *options: str) -> Run:
    command("run", suite.uid, *options)
    run = Run.objects.latest("pk")
    if run.suite != suite or run.stop_reason:
        raise RuntimeError(f"{suite.name} was not played. {run.stop_reason}")
    return run


def _history(suite: Suite, runs: int, stand_ins: content.StandIns) -> None:
    """In each later run, another two thirds of the shaky tests fail."""
    stand_ins.has_bad_day = False
    good = _play(suite)
    Run.objects.filter(pk=good.pk).update(is_baseline=suite.name == BIGGEST)
    if not suite.cases.filter(tags__name=content.SHAKY).exists():
        return
    stand_ins.has_bad_day = True
    bad = _play(suite, "--tag", content.SHAKY)
    shaky = list(bad.results.values_list("case", flat=True))
    for number in range(1, runs):
        failing = Q(case__in=[case for n, case in enumerate(shaky) if (n + number) % 3])
        copy_run(good, Result.objects.filter(Q(run=good) & ~failing | Q(run=bad) & failing))


@transaction.atomic
def _reviews(people: list[User], number: int) -> None:
    verdicts = model_verdicts().select_related("turn__result").order_by("pk")
    for n, verdict in enumerate(verdicts[: number * 2][::2]):
        save_review(verdict, people[n % len(people)], agrees=n % 7 > 0, reason="Read against the fare rules.")
    newest = Run.objects.filter(suite__name=BIGGEST, scope=Run.Scope.SUITE).latest("pk")
    failed = TurnResult.objects.filter(outcome="failed").order_by("-pk")
    others = Run.objects.filter(suite__name=MOST_RUN, scope=Run.Scope.SUITE, failed__gt=0)[::5]
    for turn in [
        *(failed.filter(result__run=run)[0] for run in others),
        *failed.filter(result__run=newest)[: 1 + number // 50],
    ]:
        index = [verdict["outcome"] for verdict in turn.verdicts].index("failed")
        overrule(turn, index, people[0], "The wording has changed, and it is still right.")


def _audit_entries(people: list[User], number: int) -> None:
    def entry(n: int, person: User) -> AuditEntry:
        pieces = [["changed a condition of the test ", ""], [f"Booking {n % 9973}", f"/tests/{n % 9973}/"]]
        who = {"person": person, "person_name": person.name, "channel": Channel.BROWSER}
        text, when = "".join(text for text, _ in pieces), timezone.now() - timedelta(minutes=5 * (number - n))
        return AuditEntry(topic=Topic.TESTS, pieces=pieces, text=text, created_at=when, **who)

    AuditEntry.objects.bulk_create(map(entry, range(number), cycle(people)), batch_size=2000)


def generate(tests: int) -> None:
    """For each test there are 100 condition results or more, 10 audit entries, and a tenth of a run and a review."""
    port = free_port()
    stand_ins = content.StandIns(port)
    people = User.objects.bulk_create(
        User(email=f"person{n}@example.com", name=f"Person {n}", role=Role.AUTHOR if n else Role.ADMIN, password="!")
        for n in range(12)
    )
    (file := settings.HOME / "set-up.json").write_text(json.dumps(content.set_up(port)))
    command("import", str(file))
    _play(Suite.objects.get())
    _play(Suite.objects.get())
    numbers = count()
    for n, (size, runs) in enumerate(_shapes(tests), 1):
        suite = Suite.objects.create(name=f"Suite {n}", bot=Bot.objects.get())
        written = [CaseDocument.model_validate(content.test(number)) for number in islice(numbers, size)]
        save_cases([(Case(suite=suite, position=at), test) for at, test in enumerate(written)], published_agents())
        _history(suite, runs, stand_ins)
    singles = list(Result.objects.filter(row_uid="", run__is_baseline=True).select_related("run").defer("test"))
    for result in random.Random(1).choices(singles, k=max(0, tests // 10 - Run.objects.count())):
        copy_run(result.run, Result.objects.filter(pk=result.pk), scope=Run.Scope.TEST, scope_detail=result.name)
    _reviews(people, tests // 10)
    _audit_entries(people, tests * 10)
    if connection.vendor == "postgresql":
        # The server would do so by itself within a minute.
        connection.cursor().execute("VACUUM ANALYZE")
