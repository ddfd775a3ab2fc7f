"""What an open editor is waiting for. Its cursor names that, so that a poll need read nothing else."""

import re
from typing import Any, NamedTuple

from django.db.models import Count, Sum
from django.db.models.functions import Length

from runs.models import UNFINISHED, Errand, Result, Run, Talk, a_worker_is_alive
from studio.lib.conversation import fingerprint

_CURSOR = re.compile(r"([0-9]{1,17})-([0-9]{1,17})-([0-9]{1,17})-([01])-\w+")
# A simulated turn's row grows while it is played.
_WRITTEN = {"written": Count("turns"), "simulated": Sum(Length("turns__simulation"))}


def rows_to_come(case_id: int, bot_id: int) -> int:
    going = Run.objects.filter(bot=bot_id, finished_at=None)
    return Result.objects.filter(run__in=going, status__in=UNFINISHED, case=case_id).count()


class Watch(NamedTuple):
    """Primary keys, or 0 for what is not under way."""

    bot: int
    result: int = 0
    errand: int = 0
    # 1 while any row of the test has yet to be played.
    rows: int = 0

    def _progress(self, case_id: int) -> list[Any] | None:
        """None once any of it has ended."""
        progress: list[Any] = []
        if self.result:
            result = Result.objects.filter(pk=self.result, status__in=UNFINISHED).order_by()
            progress.append(list(result.values_list("status").annotate(**_WRITTEN)))
        if self.errand:
            progress.append(Errand.objects.filter(pk=self.errand, status__in=UNFINISHED).exists())
        if self.rows:
            progress.append(rows_to_come(case_id, self.bot))
        if not (progress and all(progress)):
            return None
        if self.errand:
            progress += map(str, Talk.objects.filter(case=case_id, bot=self.bot).values_list("updated_at", flat=True))
        return progress

    def cursor(self, case_id: int, *, no_worker: bool) -> str:
        """Empty if the page is behind already."""
        progress = self._progress(case_id)
        return "-".join([*map(str, self), fingerprint([progress, no_worker])]) if progress else ""


def has_news(case_id: int, cursor: str) -> bool:
    if not (found := _CURSOR.fullmatch(cursor)):
        return True
    return Watch(*map(int, found.groups())).cursor(case_id, no_worker=not a_worker_is_alive()) != cursor
