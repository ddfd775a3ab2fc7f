"""Which tests a run plays, and against which bot. The command, the browser and the API all choose here."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

from django.db.models import QuerySet

from runs.comparison.baselines import baseline_for
from runs.engine.plan import Options, Plan
from runs.models import Run
from runs.planning import CannotStartError, choose, plan_for, point_at
from studio.bots.models import Bot
from studio.exchange.document import CaseDocument
from studio.exchange.loading import askers_in, case_data
from studio.lib.text import shorten, storable
from studio.suites.models import Case, Suite, Tag


@dataclass
class Selection:
    scope: str
    detail: str = ""
    # Why nothing is run, if that is so.
    lack: str = ""

    def describe(self, run: Run) -> None:
        run.scope, run.scope_detail, run.stop_reason = self.scope, self.detail[:200], self.lack


def _by_tags(tags: Sequence[str], known: Collection[str], has_tests: bool) -> Selection:
    """Nothing at all if a tag matches no test, or a mistyped one would go unnoticed beside another that passes."""
    selection = Selection(Run.Scope.TAG if tags else Run.Scope.SUITE, storable(", ".join(tags)))
    if unknown := set(tags).difference(known):
        selection.lack = storable(f"No test has the tag {' or '.join(sorted(unknown))}, so nothing is run.")
    elif not has_tests:
        selection.lack = "The suite has no test."
    return selection


def tagged_in_file(tests: list[CaseDocument], tags: Sequence[str]) -> tuple[list[CaseDocument], Selection]:
    selection = _by_tags(tags, {tag for test in tests for tag in test.tags}, bool(tests))
    return [] if selection.lack else [test for test in tests if not tags or set(tags) & set(test.tags)], selection


def tagged(suite: Suite, tags: Sequence[str]) -> tuple[QuerySet[Case], Selection]:
    """The tests with any of the tags, or all of them if none is given."""
    cases = suite.cases.all()
    matches = Tag.objects.filter(case__in=cases, name__in=[storable(tag) for tag in tags])
    selection = _by_tags(tags, set(matches.values_list("name", flat=True).order_by().distinct()), cases.exists())
    if selection.lack:
        return cases.none(), selection
    return cases.filter(pk__in=matches.values("case")) if tags else cases, selection


def bot_for(suite: Suite, name: str | None) -> Bot | None:
    """The saved bot of this name, or without one the suite's own. Raises LookupError."""
    if name is None:
        return suite.bot
    if bot := Bot.objects.filter(name=storable(name)).first():
        return bot
    names = ", ".join(Bot.objects.values_list("name", flat=True)[:20]) or "none"
    raise LookupError(f"There is no bot called “{name}”. Saved bots: {names}.")


@dataclass
class Wishes:
    """What is chosen for one run, beside its tests."""

    options: Options = field(default_factory=Options)
    bot_url: str | None = None
    labels: dict[str, str] = field(default_factory=dict)

    def apply(self, run: Run, plan: Plan) -> None:
        """Raises CannotStartError."""
        if self.bot_url is not None:
            before = plan.bot
            if before:
                run.bot_address = before.address
                run.usual_baseline = baseline.pk if (baseline := baseline_for(run)) else None
            point_at(plan, self.bot_url)
            assert plan.bot
            # Or its reports would read as a verdict on the bot at its usual address.
            place = urlsplit(plan.bot.address).netloc
            run.bot_name = shorten(f"{before.name[:100]} at {place}" if before and before.address else place, 200)
            # Results from another address say nothing about the saved bot.
            run.bot = None
        if plan.bot is None:
            raise CannotStartError(
                "There is no bot to run against. Name one in the suite, or give its address (--bot-url)."
            )
        choose(plan, self.options)
        run.labels = self.labels


def gather(
    suite: Suite, cases: QuerySet[Case], selection: Selection, bot: Bot | None, wishes: Wishes
) -> tuple[Run, Plan, dict[int, dict[str, Any]]]:
    """A run, ready to freeze. Call it in a transaction. Raises CannotStartError, UnreadableSecretError."""
    tests = case_data(cases)
    plan = plan_for(bot, askers_in(tests.values()))
    run = Run(suite=suite, suite_name=suite.name, bot=bot)
    selection.describe(run)
    wishes.apply(run, plan)
    return run, plan, tests
