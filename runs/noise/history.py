"""A test's recent results, and a suite's flakiest tests and conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import pairwise, starmap
from typing import Any

from django.db.models import F, Min, Q, QuerySet

from conditions.kinds import read_condition
from conditions.spec import ConditionSpec
from runs.models import UNFINISHED, Result, Run, TurnResult
from runs.review.originals import as_it_ended
from studio.bots.models import Bot
from studio.lib.conversation import Outcome
from studio.lib.routes import path_to
from studio.suites.filling import Filling
from studio.suites.models import Case, Suite

RECENT = 10
RUNS_SEARCHED = 30
MOST_LISTED = 10
DECIDED = {Outcome.PASSED, Outcome.FAILED}
# The worse first.
_TROUBLES = (Outcome.FAILED, Outcome.ERROR, *UNFINISHED)


@dataclass
class Past:
    """As little of a result as a history needs. A page reads hundreds, and a model's instance is slow to make."""

    pk: int
    run_id: int
    case_id: int | None
    row_uid: str
    status: str
    flaky: bool
    repeats: list[Any]
    fingerprint: str
    original_status: str
    original_ending: Any

    def get_absolute_url(self) -> str:
        return path_to("result", self.run_id, self.pk)


def _read(results: QuerySet[Result]) -> Iterator[Past]:
    return starmap(Past, results.values_list(*(each.name for each in fields(Past))))


def live_results(bot_id: int | None) -> QuerySet[Result]:
    """Newest first. A re-grade is left out, since it is no new conversation."""
    results = Result.objects.filter(run__bot=bot_id).exclude(status__in=UNFINISHED)
    return results.exclude(run__scope=Run.Scope.REGRADE).order_by("-pk")


def varied_within(result: Past) -> bool:
    return result.flaky or {outcome for outcome, _ in result.repeats} >= DECIDED


@dataclass
class History:
    # Oldest first.
    results: list[Past] = field(default_factory=list)

    @cached_property
    def unedited(self) -> list[Past]:
        """Those with a verdict, since the test or one of its agents was last edited. Overruling is not variation."""
        now = self.results[-1].fingerprint if self.results else ""
        return [r for r in map(as_it_ended, self.results) if r.fingerprint == now and r.status in DECIDED]

    @property
    def flips(self) -> int:
        return sum(a != b for a, b in pairwise(r.status for r in self.unedited))

    @property
    def mixed(self) -> int:
        return sum(map(varied_within, self.unedited))

    @property
    def is_unstable(self) -> bool:
        # One flip is a regression or a fix.
        return self.flips > 1 or self.mixed > 0


def history_of(result: Result) -> History:
    """Up to this result. A re-grade has none, and a bot that is not a saved one goes by its address."""
    run = result.run
    if not result.case_id or run.scope == Run.Scope.REGRADE:
        return History()
    results = live_results(run.bot_id).filter(case=result.case_id, row_uid=result.row_uid, pk__lte=result.pk)
    return History(
        list(_read((results if run.bot_id else results.filter(run__bot_address=run.bot_address))[:RECENT]))[::-1]
    )


def _recent_runs(suite: Suite, bot: Bot | None) -> set[int]:
    return set(suite.runs.filter(bot=bot).exclude(scope=Run.Scope.REGRADE).values_list("pk", flat=True)[:RUNS_SEARCHED])


def _finished() -> QuerySet[Result]:
    return Result.objects.exclude(status__in=UNFINISHED).order_by()


def _by_row(newest_first: Iterable[Past]) -> dict[tuple[int | None, str], History]:
    found: defaultdict[tuple[int | None, str], History] = defaultdict(History)
    for result in newest_first:
        if len(kept := found[result.case_id, result.row_uid].results) < RECENT:
            kept.insert(0, result)
    return found


def histories(suite: Suite, bot: Bot | None, cases: Sequence[Case]) -> dict[int | None, History]:
    """Each time that a test was played whole. Its worst row stands for a test with rows."""
    recent = _finished().filter(run__in=_recent_runs(suite, bot), case__in=cases)
    found: defaultdict[int | None, History] = defaultdict(History)
    for result in _read(recent.filter(starts_whole_test=True).order_by("-pk")):
        if len(found[result.case_id].results) < RECENT:
            found[result.case_id].results.insert(0, result)
    with_rows = [result for history in found.values() for result in history.results if result.row_uid]
    if with_rows:
        troubled = Result.objects.filter(run__in={result.run_id for result in with_rows}, status__in=_TROUBLES)
        firsts = troubled.order_by().values("case", "run", "status").annotate(first=Min("pk"))
        worse = {(first["case"], first["run"], first["status"]): first["first"] for first in firsts}
        for result in with_rows:
            for status in _TROUBLES:
                if pk := worse.get((result.case_id or 0, result.run_id, status)):
                    result.pk, result.status, result.flaky, result.original_status = pk, status, False, ""
                    break
    return found


@dataclass
class Flaky:
    """A test, or one row of it."""

    case: Case
    filling: Filling
    history: History

    @property
    def name(self) -> str:
        return f"{self.case.name} [{self.filling.number}]" if self.filling.number else self.case.name


@dataclass
class FlakyCondition:
    test: Flaky
    turn: int
    spec: ConditionSpec
    failed: int
    checked: int


def flakiest(suite: Suite, bot: Bot | None) -> tuple[list[Flaky], list[FlakyCondition]]:
    troubled = Q(status=Outcome.FAILED) | ~Q(original_status="") | Q(flaky=True) | ~Q(repeats=[])
    runs = _recent_runs(suite, bot)
    suspects = set(_finished().filter(troubled, run__in=runs).values_list("case", "row_uid"))
    # By test and from a first key on. Naming the runs would have all their results read a second time.
    # Without the sum, PostgreSQL would look for the least key among all older results.
    first = Result.objects.filter(run__in=runs).aggregate(first=Min(F("pk") + 0))["first"] or 0
    theirs = _finished().filter(case__in={pk for pk, _ in suspects if pk}, pk__gte=first).order_by("-pk")
    found = _by_row(past for past in _read(theirs) if past.run_id in runs and (past.case_id, past.row_uid) in suspects)
    unstable = {key: history for key, history in found.items() if history.is_unstable}
    tests = [
        Flaky(case, filling, unstable[case.pk, filling.row_id])
        for case in suite.cases.in_bulk({pk for pk, _ in unstable}).values()
        for filling in case.fillings
        if (case.pk, filling.row_id) in unstable
    ]
    tests = sorted(tests, key=lambda test: -(test.history.flips + test.history.mixed))[:MOST_LISTED]
    return tests, _flakiest_conditions(tests)


def _flakiest_conditions(tests: Sequence[Flaky]) -> list[FlakyCondition]:
    test_of = {result.pk: n for n, test in enumerate(tests) for result in test.history.unedited}
    seen: defaultdict[tuple[int, int, int], Counter[str]] = defaultdict(Counter)
    turns = TurnResult.objects.filter(result__in=test_of).values_list("result", "position", "verdicts")
    for result_id, position, verdicts in turns:
        for index, verdict in enumerate(verdicts):
            seen[test_of[result_id], position, index][verdict["outcome"]] += 1
    newest = Result.objects.filter(pk__in=[test.history.unedited[-1].pk for test in tests])
    frozen = {test_of[pk]: test for pk, test in newest.values_list("pk", "test")}
    varying = [
        FlakyCondition(
            tests[n],
            position + 1,
            read_condition(frozen[n]["turns"][position]["conditions"][index]),
            counts[Outcome.FAILED],
            counts[Outcome.FAILED] + counts[Outcome.PASSED],
        )
        for (n, position, index), counts in seen.items()
        if counts[Outcome.FAILED] and counts[Outcome.PASSED]
    ]
    return sorted(varying, key=lambda entry: -min(entry.failed, entry.checked - entry.failed))[:MOST_LISTED]
