"""Which run another is compared with."""

from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q, QuerySet

from runs.models import Run

NOTHING = "none"
MOST_OFFERED = 12


def whole_runs() -> QuerySet[Run]:
    """Those that can be a baseline: of the whole suite, finished, and not cut short."""
    return Run.objects.filter(scope=Run.Scope.SUITE, finished_at__isnull=False, stop_reason="").defer("plan")


def _of_its_suite(run: Run) -> Q:
    return Q(suite=run.suite_id) if run.suite_id else Q(suite=None, file=run.file, suite_name=run.suite_name)


def series(run: Run) -> QuerySet[Run]:
    """The whole runs of its suite on its bot. A bot that is not a saved one goes by its address."""
    on_its_bot = Q(bot=run.bot_id) if run.bot_id else Q(bot=None, bot_address=run.bot_address)
    return whole_runs().filter(_of_its_suite(run), on_its_bot)


def baseline_for(run: Run) -> Run | None:
    """Among those before it, or all if it has yet to be saved: the pinned one, or else the last."""
    earlier = series(run).filter(pk__lt=run.pk) if run.pk else series(run)
    own = earlier.order_by("-is_baseline", "-pk").first()
    if run.usual_baseline and not (own and own.is_baseline):
        # Or what a pull request broke would be "still failing" from its second push on.
        return whole_runs().filter(pk=run.usual_baseline).first() or own
    return own


def regraded(run: Run) -> Run | None:
    """The run whose replies it grades."""
    if run.scope != Run.Scope.REGRADE:
        return None
    return Run.objects.filter(pk__in=run.results.exclude(source=None).values("source__run")[:1]).defer("plan").first()


def why_no_baseline(run: Run) -> str:
    if not run.finished_at:
        return "A run can be the baseline once it has finished."
    if run.stop_reason:
        return "A run that was cut short cannot be the baseline."
    return "" if run.scope == Run.Scope.SUITE else "Only a run of the whole suite can be the baseline."


@transaction.atomic
def pin(run: Run) -> None:
    series(run).filter(is_baseline=True).update(is_baseline=False)
    Run.objects.filter(pk=run.pk).update(is_baseline=True)


@dataclass
class Choice:
    run: Run
    # What the address asks for: a run's number, NOTHING, or "" for the default.
    asked: str
    default: Run | None
    source: Run | None
    other: Run | None
    # Why it is not what was asked for.
    refusal: str = ""

    @property
    def reason(self) -> str:
        """What the default is to this run."""
        if self.default is None:
            return ""
        if self.default == self.source:
            return "whose replies were graded again"
        is_here = self.default.bot_id == self.run.bot_id and (
            self.run.bot_id or self.default.bot_address == self.run.bot_address
        )
        bot = "this bot" if is_here else f"{self.default.bot_name} at its usual address"
        if self.default.is_baseline:
            return "the pinned baseline" if is_here else f"the pinned baseline of {bot}"
        return f"the last full run on {bot}"

    @property
    def offered(self) -> QuerySet[Run]:
        others = Run.objects.filter(_of_its_suite(self.run)).exclude(finished_at=None).exclude(scope=Run.Scope.TEST)
        return others.exclude(pk__in=[run.pk for run in (self.run, self.default) if run]).defer("plan")[:MOST_OFFERED]

    @property
    def can_pin(self) -> bool:
        return not why_no_baseline(self.run)


def choose(run: Run, asked: str, number: int | None) -> Choice:
    """`number` is `asked` as a number, if it is one."""
    source = regraded(run)
    if not run.total:
        # Beside it, any other run would seem to have no change, or to have lost all its tests.
        return Choice(run, "", None, source, None)
    default = source if source and not source.stop_reason else baseline_for(source or run)
    if asked in ("", NOTHING):
        return Choice(run, asked, default, source, None if asked else default)
    if number == run.pk:
        return Choice(run, "", default, source, default, "A run cannot be compared with itself.")
    if other := Run.objects.filter(pk=number or 0).defer("plan").first():
        return Choice(run, str(other.pk), default, source, other)
    return Choice(run, "", default, source, default, f"There is no run “{asked[:40]}” to compare with.")
