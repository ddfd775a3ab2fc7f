"""Brings suites into the studio, all or nothing.

SQLite has one write lock, which editors and workers wait for. So an import is worked out without it, and only written
with it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from django.db import transaction

from agents.models import Agent, Provider, published_agents
from agents.spec import AgentName
from studio.accounts.models import User
from studio.exchange.matching import Matcher, stamp_of
from studio.exchange.report import ImportReport, Progress, unwatched
from studio.exchange.saving import Saving
from studio.exchange.setting_up import SetUp
from studio.exchange.source import FileError, Source, Spot
from studio.lib.ordering import put_in_order
from studio.lib.text import count
from studio.suites.finding import lock_cases
from studio.suites.models import Case, Suite

_SAMPLES = 5
_TURNS_AT_ONCE = 1000


def import_files(
    files: Sequence[Source],
    *,
    into: str = "",
    author: User | None = None,
    dry_run: bool = False,
    approval: str | bool = False,
    progress: Progress = unwatched,
) -> ImportReport:
    """Saves only if nothing existing changes, or `approval` is True or the report's own. Raises FileError."""
    losses = [loss for file in files for loss in file.losses]
    if not (with_tests := [file for file in files if file.document.tests or not file.is_partial]):
        causes = [f"{Spot(loss.file, loss.line)}: {loss.reason}" for loss in losses[:20]]
        raise FileError("\n".join(["There is no test to import.", *causes]))
    progress("Checking", 0, 0)
    _verify(with_tests)

    def attempt() -> ImportReport | None:
        progress("Comparing", 0, 0)
        plan = _Plan(with_tests, into, author)
        plan.report.saved = not dry_run and (not plan.report.changes or approval in (True, plan.report.approval))
        return plan.report if plan.carry_out(progress) else None

    if (report := attempt()) is None:
        # Someone was quicker. This time they have to wait.
        with transaction.atomic():
            report = attempt()
    if report is None:
        raise FileError("The tests kept changing during the import, so nothing was imported. Try again.")
    report.skipped[:0] = [loss._asdict() for loss in losses]
    report.notes[:0] = [note for file in files for note in file.notes]
    _count(with_tests, report)
    return report


def _count(files: Sequence[Source], report: ImportReport) -> None:
    tests = [test for file in files for test in file.document.tests]
    conditions = [sum(len(turn.conditions) for turn in test.turns) for test in tests]
    report.tests, report.samples = len(tests), tests[:_SAMPLES]
    report.turns, report.conditions = sum(len(test.turns) for test in tests), sum(conditions)
    if unchecked := [test.name for test, number in zip(tests, conditions, strict=True) if not number]:
        names = ", ".join(unchecked[:_SAMPLES]) + (", …" if len(unchecked) > _SAMPLES else "")
        report.notes.append(
            f"No condition comes with {count(len(unchecked), 'test')}: {names}. A test that checks nothing is an error "
            "when it is run."
        )


def _verify(files: Sequence[Source]) -> None:
    agents = {name: agent.spec for name, agent in published_agents().items()}
    providers = set(Provider.objects.values_list("name", flat=True))
    for file in files:
        agents |= file.document.agents
        file.verify(saving=True, agents=agents, providers=providers)
        providers |= {provider.name for provider in file.document.providers}


class _Frame:
    """Sets up all but the tests, which takes no time."""

    def __init__(self, files: Sequence[Source], into: str, author: User | None) -> None:
        self.report = ImportReport()
        self.set_ups = [SetUp(file, author, self.report) for file in files]
        self.by_suite: dict[Suite, list[Source]] = defaultdict(list)
        for set_up in self.set_ups:
            self.by_suite[set_up.run(into)].append(set_up.file)
        self.report.suites = list(self.by_suite)
        self.agents = published_agents()
        # All that the rest of the work rests on.
        self.basis = (self.report.approval, list(self.report.added), [stamp_of(suite) for suite in self.by_suite])


class _Plan:
    """What an import would do to the studio as it is now."""

    def __init__(self, files: Sequence[Source], into: str, author: User | None) -> None:
        self.given = files, into, author
        with transaction.atomic():
            self.frame = _Frame(*self.given)
            filled = set(Case.everything.filter(suite__in=self.frame.by_suite).values_list("suite", flat=True))
            transaction.set_rollback(True)
        self.report = self.frame.report
        # The key of a suite that was rolled back may soon be another's.
        self.matchers = [
            Matcher(Case.everything.filter(suite=suite.pk if suite.pk in filled else None), sources, self.report)
            for suite, sources in self.frame.by_suite.items()
        ]
        self.matches = [list(matcher.matches()) for matcher in self.matchers]

    def _savings(self, agents: Mapping[AgentName, Agent]) -> Iterator[tuple[int, Saving]]:
        """In batches, each with the number of turns before it."""
        pairs = [(case, test) for found in self.matches for case, test in found if test]
        start = done = before = 0
        for end, (_, test) in enumerate(pairs, 1):
            done += len(test.turns)
            if done - before >= _TURNS_AT_ONCE or end == len(pairs):
                yield before, Saving(pairs[start:end], agents)
                start, before = end, done

    def carry_out(self, progress: Progress) -> bool:
        """False, with nothing written, if the studio has changed since the plan was made."""
        # Only the saved tests can tell whether a variable is still needed, so such a preview is saved and rolled back.
        if not (self.report.saved or any(set_up.shrunk_agents for set_up in self.frame.set_ups)):
            return True
        # A new agent has no key until it is written.
        early = None if self.frame.agents.keys() - published_agents().keys() else list(self._savings(self.frame.agents))
        total = sum(len(test.turns) for found in self.matches for _, test in found if test)
        with transaction.atomic():
            lock_cases(suite__in=self.report.suites)
            frame = _Frame(*self.given)
            if frame.basis != self.frame.basis:
                transaction.set_rollback(True)
                return False
            self.report.suites = frame.report.suites
            for suite, found in zip(frame.by_suite, self.matches, strict=True):
                for case, _ in found:
                    case.suite = suite
            for done, saving in self._savings(frame.agents) if early is None else early:
                progress("Saving", done, total)
                saving.write()
            for matcher, found in zip(self.matchers, self.matches, strict=True):
                Case.everything.bulk_update(matcher.reimported, ["imprint"], batch_size=200)
                if matcher.stored.keys() <= {case.pk for case, _ in found}:
                    put_in_order([case for case, _ in found])
            # Last, since the same files may also take the overrides out of the tests.
            for set_up in frame.set_ups:
                set_up.keep_needed_variables()
            transaction.set_rollback(not self.report.saved)
        return True
