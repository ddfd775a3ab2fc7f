"""The last that a bot said in a test, from a run or from talking, laid over the test as it stands now."""

from datetime import datetime
from functools import cached_property

from runs.latest.heard import Heard, heard_in_result, heard_in_talk
from runs.latest.overlay import EditorStep, Overlay
from runs.latest.watch import Watch, rows_to_come
from runs.latest.written import WrittenTest
from runs.models import UNFINISHED, Errand, Result, Talk, a_worker_is_alive
from runs.staleness import of_row
from runs.standing import NEWEST_REPLIES_FIRST, RowState, Standing, standings
from studio.bots.models import Bot
from studio.suites.models import Case


def subject_of(case: Case, bot: Bot) -> str:
    return f"case {case.pk}, bot {bot.pk}"


class Latest:
    """Finds the talk or the result that the editor shows, whichever is newer, and what is still under way."""

    def __init__(self, case: Case, bot: Bot | None, row_id: str = "") -> None:
        self.case, self.bot, self.filling = case, bot, case.filling(row_id)
        self.errand: Errand | None = None
        self.talk: Talk | None = None
        self.result: Result | None = None
        if bot:
            self._find(bot)
        self.is_sending = bool(self.errand and self.errand.status in UNFINISHED)
        self.is_running = bool(self.result and not self.result.is_finished)
        self.is_busy = self.is_sending or self.is_running
        self.has_rows_to_come = bool(bot and self.filling.number and rows_to_come(case.pk, bot.pk))
        self.is_changing = self.is_busy or self.has_rows_to_come
        self.no_worker = self.is_changing and not a_worker_is_alive()

    def _find(self, bot: Bot) -> None:
        # What was said before the test had rows is shown with the first.
        rows = {self.filling.row_id, ""} if self.filling.number == 1 else {self.filling.row_id}
        # Read first: once it has ended, its talk is whole.
        errands = Errand.objects.filter(subject=subject_of(self.case, bot))
        self.errand = errands.only("status", "created_at", "error").last()
        talk = Talk.objects.filter(case=self.case, bot=bot, row_uid__in=rows).only("started_at", "updated_at").first()
        results = Result.objects.filter(case=self.case, run__bot=bot, row_uid__in=rows).order_by(*NEWEST_REPLIES_FIRST)
        newest = results.values_list("pk", "run__replied_at").first()
        if newest and not (talk and talk.updated_at > newest[1]):
            # The two large fields are needed only until what was heard in a finished run has been kept.
            self.result = Result.objects.select_related("run").defer("test", "run__plan").filter(pk=newest[0]).first()
        else:
            self.talk = talk

    @property
    def cursor(self) -> str:
        """What a poll sends back, to learn whether anything has happened since."""
        if not (self.bot and self.is_changing):
            return ""
        watch = Watch(
            bot=self.bot.pk,
            result=self.result.pk if self.result and self.is_running else 0,
            errand=self.errand.pk if self.errand and self.is_sending else 0,
            rows=int(self.has_rows_to_come),
        )
        return watch.cursor(self.case.pk, no_worker=self.no_worker)

    @property
    def when(self) -> datetime | None:
        return self.talk.updated_at if self.talk else self.result.run.replied_at if self.result else None

    @property
    def errand_fault(self) -> str:
        is_newest = self.errand and (self.when is None or self.errand.created_at > self.when)
        return self.errand.error if self.errand and is_newest else ""

    @cached_property
    def standing(self) -> Standing:
        return standings([self.case], self.bot)[self.case.pk]

    @property
    def offered_rows(self) -> list[RowState]:
        return self.standing.around(self.filling.number)

    @cached_property
    def _written(self) -> WrittenTest:
        return WrittenTest(self.case)

    @property
    def _bot_has_changed(self) -> bool:
        since = self.talk.started_at if self.talk else self.when
        return bool(self.bot and since and self.bot.changed_at > since)

    @property
    def is_outdated(self) -> bool:
        if self.result is None:
            return False
        return self._bot_has_changed or self.result.fingerprint != of_row(self._written.substance, self.filling.row)

    def _heard(self) -> dict[str, Heard | None]:
        return heard_in_talk(self.talk) if self.talk else heard_in_result(self.result) if self.result else {}

    def steps(self) -> list[EditorStep]:
        overlay = Overlay(
            self._written,
            self.filling,
            self._heard(),
            bot=self.bot.spec if self.bot else None,
            bot_has_changed=self._bot_has_changed,
            is_busy=self.is_busy,
            is_of_a_run=self.result is not None,
        )
        return overlay.steps()
