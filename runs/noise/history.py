"""A test's recent results, and a suite's flakiest tests and conditions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from django.db.models import Q, QuerySet

from conditions.kinds import read_condition
from conditions.spec import ConditionSpec
from runs.models import UNFINISHED, Result, Run, TurnResult
from runs.review.originals import as_it_ended
from studio.bots.models import Bot
from studio.lib.conversation import Outcome
from studio.suites.models import Case, Suite

RECENT = 10
RUNS_SEARCHED = 30
MOST_LISTED = 10
DECIDED = {Outcome.PASSED, Outcome.FAILED}
_LIGHT = ("run", "case", "status", "flaky", "repeats", "fingerprint", "original_status", "original_ending")


def live_results(bot_id: int | None) -> QuerySet[Result]:
    """Newest first. A re-grade is left out, since it is no new conversation."""
    results = Result.objects.filter(run__bot=bot_id).exclude(status__in=UNFINISHED)
    return results.exclude(run__scope=Run.Scope.REGRADE).order_by("-pk")


def varied_within(result: Result) -> bool:
    return result.flaky or {outcome for outcome, _ in result.repeats} >= DECIDED


@dataclass
class History:
    # Oldest first.
    results: list[Result] = field(default_factory=list)

    @property
    def unedited(self) -> list[Result]:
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
    results = live_results(run.bot_id).filter(case=result.case_id, pk__lte=result.pk).only(*_LIGHT)
    return History(list((results if run.bot_id else results.filter(run__bot_address=run.bot_address))[:RECENT])[::-1])


def _in_recent_runs(suite: Suite, bot: Bot | None) -> QuerySet[Result]:
    runs = suite.runs.filter(bot=bot).exclude(scope=Run.Scope.REGRADE).values_list("pk", flat=True)
    return Result.objects.filter(run__in=list(runs[:RUNS_SEARCHED])).exclude(status__in=UNFINISHED)


def histories(suite: Suite, bot: Bot | None, cases: Iterable[Case] | QuerySet[Case]) -> dict[int | None, History]:
    found: defaultdict[int | None, History] = defaultdict(History)
    for result in _in_recent_runs(suite, bot).filter(case__in=cases).only(*_LIGHT).order_by("-pk"):
        if len(found[result.case_id].results) < RECENT:
            found[result.case_id].results.insert(0, result)
    return found


@dataclass
class FlakyCondition:
    case: Case
    turn: int
    spec: ConditionSpec
    failed: int
    checked: int


def flakiest(suite: Suite, bot: Bot | None) -> tuple[list[tuple[Case, History]], list[FlakyCondition]]:
    troubled = Q(status=Outcome.FAILED) | ~Q(original_status="") | Q(flaky=True) | ~Q(repeats=[])
    suspects = suite.cases.filter(pk__in=_in_recent_runs(suite, bot).filter(troubled).values("case"))
    unstable = [(pk, history) for pk, history in histories(suite, bot, suspects).items() if history.is_unstable]
    worst = sorted(unstable, key=lambda entry: -(entry[1].flips + entry[1].mixed))[:MOST_LISTED]
    cases = Case.objects.in_bulk([pk for pk, _ in worst])
    tests = [(cases[pk], history) for pk, history in worst]
    return tests, _flakiest_conditions(tests)


def _flakiest_conditions(tests: Sequence[tuple[Case, History]]) -> list[FlakyCondition]:
    case_of = {result.pk: case for case, history in tests for result in history.unedited}
    seen: defaultdict[tuple[Case, int, int], Counter[str]] = defaultdict(Counter)
    turns = TurnResult.objects.filter(result__in=case_of).values_list("result", "position", "verdicts")
    for result_id, position, verdicts in turns:
        for index, verdict in enumerate(verdicts):
            seen[case_of[result_id], position, index][verdict["outcome"]] += 1
    newest = Result.objects.filter(pk__in=[history.unedited[-1].pk for _, history in tests])
    frozen = dict(newest.values_list("case", "test"))
    varying = [
        FlakyCondition(
            case,
            position + 1,
            read_condition(frozen[case.pk]["turns"][position]["conditions"][index]),
            counts[Outcome.FAILED],
            counts[Outcome.FAILED] + counts[Outcome.PASSED],
        )
        for (case, position, index), counts in seen.items()
        if counts[Outcome.FAILED] and counts[Outcome.PASSED]
    ]
    return sorted(varying, key=lambda entry: -min(entry.failed, entry.checked - entry.failed))[:MOST_LISTED]
