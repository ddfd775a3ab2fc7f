import os
import sys
from argparse import ArgumentParser
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.db import transaction
from pydantic import ValidationError

from agents.sandbox import normalise_host
from runs.engine.plan import Plan
from runs.models import Run
from runs.options import OptionsForm
from runs.planning import CannotStartError, choose, file_plan, plan_for, point_at
from runs.reports import REPORTS
from runs.terminal import progress_bar, summary
from runs.work.inline import play_here
from studio.bots.models import Bot
from studio.exchange.document import CaseDocument
from studio.exchange.loading import case_data, find_suite
from studio.exchange.source import FileError
from studio.exchange.suite_file import SuiteFile
from studio.lib.commands import COULD_NOT_RUN, StudioCommand, refuse, write_report
from studio.lib.conversation import Outcome
from studio.lib.endpoints import MissingSecretError
from studio.lib.fields import UnreadableSecretError
from studio.lib.spec import problems
from studio.lib.text import storable

Tests = list[tuple[int | None, CaseDocument]]
EXIT_CODES = {Outcome.PASSED.value: 0, Outcome.FAILED.value: 1}


def _clear_old_report(path: Path, target: str) -> None:
    """A pipeline would publish it as the outcome of a run that could not start."""
    if path.resolve() == Path(target).resolve():
        refuse(f"{path} is the suite file itself. Give the report another name.")
    if path.is_file() and not path.is_symlink():
        with suppress(OSError):
            path.unlink()


def _named_bot(name: str) -> Bot:
    return Bot.objects.filter(name=name).first() or refuse(f"There is no bot called “{name}”.")


class Command(StudioCommand):
    help = (
        "Runs a suite file or a saved suite. Exit 0: all passed. 1: some failed. 2: errors only, or it could not run."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("target", metavar="FILE|SUITE", help="a suite file, or a saved suite's name or id")
        parser.add_argument("--tag", action="append", default=[], help="only tests with this tag; may be repeated")
        parser.add_argument("--bot", metavar="NAME", help="a saved bot to use instead of a saved suite's own")
        parser.add_argument("--bot-url", metavar="URL", help="another address for the bot")
        parser.add_argument(
            "--allow-host", action="append", default=[], metavar="HOST", help="a host that scripts may call"
        )
        parser.add_argument("--reuse", action="store_true", help="reuse a model's verdict on an identical request")
        parser.add_argument("--max-calls", metavar="N", help="stop after this many model calls")
        parser.add_argument("--max-cost", metavar="DOLLARS", help="stop once the models have cost this much")
        for key, report in REPORTS.items():
            parser.add_argument(f"--{key}", type=Path, metavar="PATH", help=f"write a report: {report.label}")

    def handle(self, *args: Any, **options: Any) -> None:
        target, tags = options["target"], options["tag"]
        run = Run(started_by_name="Command line", scope=Run.Scope.TAG if tags else Run.Scope.SUITE)
        run.scope_detail = storable(", ".join(tags))[:200]
        is_file = os.path.isfile(target) or target.lower().endswith((".yaml", ".yml", ".json"))  # noqa: PTH113
        for path in filter(None, map(options.get, REPORTS)):
            _clear_old_report(path, target)
        try:
            plan, tests = self._from_file(run, options) if is_file else self._from_studio(run, options)
            choose(plan, OptionsForm(options).options())
            for host in options["allow_host"]:
                plan.credentials.hosts.setdefault(normalise_host(host), {})
        except (
            CannotStartError,
            FileError,
            LookupError,
            MissingSecretError,
            UnreadableSecretError,
            ValueError,
        ) as error:
            refuse(error)
        if plan.bot is None:
            refuse("There is no bot to run against. Name one in the suite, or give --bot-url.")

        with progress_bar(len(tests)) as advance:
            play_here(run, plan, tests, advance)
        self.stdout.write(summary(run))
        for key, report in REPORTS.items():
            if options[key]:
                write_report(options[key], report.write(run))
        if code := EXIT_CODES.get(run.outcome, COULD_NOT_RUN):
            sys.exit(code)

    def _from_file(self, run: Run, options: dict[str, Any]) -> tuple[Plan, Tests]:
        if options["bot"]:
            refuse("--bot is for saved suites. A file names its own bot, or takes --bot-url.")
        file = SuiteFile.from_path(Path(options["target"]))
        file.verify(saving=False)
        tests = self._chosen([(None, test) for test in file.document.tests], options["tag"])
        plan = file_plan(file.document, (asker for _, test in tests for asker in test.askers), os.environ)
        self._redirect(plan, options["bot_url"])
        if plan.bot:
            plan.credentials.bot |= plan.bot.named_secrets(os.environ)
        run.suite_name, run.file = file.document.suite, storable(Path(file.name).name)
        return plan, tests

    @transaction.atomic
    def _from_studio(self, run: Run, options: dict[str, Any]) -> tuple[Plan, Tests]:
        suite = find_suite(storable(options["target"]))
        bot = _named_bot(options["bot"]) if options["bot"] else suite.bot
        stored = ((pk, CaseDocument.model_validate(data)) for pk, data in case_data(suite.cases.all()).items())
        tests = self._chosen(list(stored), options["tag"])
        plan = plan_for(bot, [asker for _, test in tests for asker in test.askers])
        self._redirect(plan, options["bot_url"])
        # Results from another address say nothing about the saved bot.
        run.suite, run.suite_name, run.bot = suite, suite.name, None if options["bot_url"] else bot
        return plan, tests

    def _chosen(self, tests: Tests, tags: list[str]) -> Tests:
        """None at all if a tag matches nothing, or a mistyped one would go unnoticed beside another that passes."""
        if unknown := set(tags).difference(*(test.tags for _, test in tests)):
            self.stdout.write(f"No test has the tag {' or '.join(sorted(unknown))}, so nothing is run.")
            return []
        if not tests:
            self.stdout.write("The suite has no test.")
        return [(pk, test) for pk, test in tests if not tags or not set(tags).isdisjoint(test.tags)]

    def _redirect(self, plan: Plan, url: str | None) -> None:
        try:
            if url is not None:
                point_at(plan, url)
        except ValidationError as error:
            refuse(f"--bot-url: {problems(error)[0][1]}")
