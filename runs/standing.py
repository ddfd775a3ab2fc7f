"""How a saved test stands on a bot. With rows that is each row's last result, and the worst speaks for the test."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from django.db.models import OuterRef, Q, Subquery

from runs.models import RUNNING, WAITING, Result, Run
from runs.staleness import of_row, substances
from studio.bots.models import Bot
from studio.lib.conversation import Outcome
from studio.suites.filling import Filling
from studio.suites.models import Case

# A re-grade of an old run must not hide a later regression.
NEWEST_REPLIES_FIRST = ("-run__replied_at", "-pk")
STALE, NOT_RUN = "stale", ""
_MOST_OFFERED = 200
_NEAR = 1000
WORST_FIRST = (Outcome.FAILED, Outcome.ERROR, RUNNING, WAITING, STALE, NOT_RUN, Outcome.PASSED)


class Last(NamedTuple):
    pk: int
    case_id: int
    row_uid: str
    status: str
    flaky: bool
    fingerprint: str
    bot_id: int | None
    replied_at: datetime


class RowState(NamedTuple):
    filling: Filling
    status: str
    last: Last | None


@dataclass
class Standing:
    rows: list[RowState]

    @cached_property
    def worst(self) -> RowState:
        return min(self.rows, key=lambda row: (WORST_FIRST.index(row.status), not (row.last and row.last.flaky)))

    @cached_property
    def result_id(self) -> int | None:
        return next((row.last.pk for row in (self.worst, *self.rows) if row.last), None)

    @property
    def status(self) -> str:
        """A test has not passed while a row of it has yet to run."""
        return self.worst.status or (STALE if self.result_id else NOT_RUN)

    @property
    def has_rows(self) -> bool:
        return bool(self.rows[0].filling.number)

    @property
    def passed(self) -> int:
        return sum(row.status == Outcome.PASSED for row in self.rows)

    def around(self, number: int) -> list[RowState]:
        """As many rows as a menu can hold: those near this one, and the first that did not pass."""
        first = max(0, number - _MOST_OFFERED // 2)
        near = {row.filling.number for row in (*self.rows[first : first + _MOST_OFFERED], *self.troubled[:20])}
        return [self.rows[number - 1] for number in sorted(near)]

    @property
    def troubled(self) -> list[RowState]:
        return [row for row in self.rows if row.status in (Outcome.FAILED, Outcome.ERROR)]


def _last_results(cases: Sequence[Case], bot: Bot | None) -> dict[tuple[int, str], Last]:
    """Only results since a test was last played whole are read, however long its history."""
    on_bot = Result.objects.filter(**({"run__bot": bot} if bot else {}))
    played = on_bot.filter(case=OuterRef("pk"), starts_whole_test=True).exclude(run__scope=Run.Scope.REGRADE)
    ids = Case.objects.filter(pk__in=[case.pk for case in cases]).order_by()
    starts = dict(ids.values_list("pk", Subquery(played.order_by("-pk").values("pk")[:1])))
    # Tests that were last played at about the same time share a term of the query.
    near = defaultdict(list)
    for pk, start in starts.items():
        if start:
            near[start // _NEAR].append(pk)
    since = Q(pk=0)
    for together in near.values():
        since |= Q(case__in=together, pk__gte=min(starts[pk] for pk in together))
    fields = (*Last._fields[:-2], "run__bot", "run__replied_at")
    read = map(Last._make, Result.objects.filter(since).order_by().values_list(*fields))
    found = (last for last in read if last.pk >= starts[last.case_id])
    in_order = sorted((last for last in found if not bot or last.bot_id == bot.pk), key=attrgetter("replied_at", "pk"))
    return {(last.case_id, last.row_uid): last for last in in_order}


def standings(cases: Sequence[Case], bot: Bot | None) -> dict[int, Standing]:
    lasts = _last_results(cases, bot)
    by_case = defaultdict(list)
    for last in lasts.values():
        by_case[last.case_id].append(last)
    now = substances(by_case)

    def state(case: Case, filling: Filling) -> RowState:
        if last := lasts.get((case.pk, filling.row_id)):
            is_stale = last.fingerprint != of_row(now.get(case.pk, ""), filling.row)
            is_stale |= bool(bot and bot.changed_at > last.replied_at)
            return RowState(filling, STALE if is_stale else last.status, last)
        # Its results are from before it had rows, or from when it had.
        if by_case[case.pk] and (not filling.number or (case.pk, "") in lasts):
            return RowState(filling, STALE, by_case[case.pk][0])
        return RowState(filling, NOT_RUN, None)

    return {case.pk: Standing([state(case, filling) for filling in case.fillings]) for case in cases}
