import os
import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction

from agents.sandbox import normalise_host
from runs.choosing import Wishes, bot_for, gather, tagged, tagged_in_file
from runs.engine.plan import Plan
from runs.engine.records import Ending
from runs.labels import read_labels
from runs.models import Run
from runs.options import OptionsForm
from runs.planning import CannotStartError, file_plan
from runs.reports import REPORTS
from runs.terminal import progress_bar, summary
from runs.work.inline import play_here
from studio.cli import COULD_NOT_RUN
from studio.exchange.document import CaseDocument
from studio.exchange.loading import find_suite
from studio.exchange.source import FileError
from studio.exchange.suite_file import SuiteFile
from studio.lib.commands import StudioCommand, refuse, write_report
from studio.lib.conversation import Outcome
from studio.lib.endpoints import MissingSecretError
from studio.lib.fields import UnreadableSecretError
from studio.lib.text import printable, storable

Gathered = tuple[Run, Plan, list[tuple[int | None, CaseDocument]]]
EXIT_CODES = {Outcome.PASSED.value: 0, Outcome.FAILED.value: 1}


def _clear_old_report(path: Path, target: str) -> None:
    """A pipeline would publish it as the outcome of a run that could not start."""
    if path.resolve() == Path(target).resolve():
        refuse(f"{path} is the suite file itself. Give the report another name.")
    if path.is_file() and not path.is_symlink():
        with suppress(OSError):
            path.unlink()


def _is_file(target: str) -> bool:
    return os.path.isfile(target) or target.lower().endswith((".yaml", ".yml", ".json"))  # noqa: PTH113


def _from_file(options: dict[str, Any], wishes: Wishes) -> Gathered:
    if options["bot"] is not None:
        refuse("--bot is for saved suites. A file names its own bot, or takes --bot-url.")
    file = SuiteFile.from_path(Path(options["target"]))
    file.verify(saving=False)
    tests, selection = tagged_in_file(file.document.tests, options["tag"])
    plan = file_plan(file.document, (asker for test in tests for asker in test.askers), os.environ)
    run = Run(suite_name=file.document.suite, file=storable(Path(file.name).name))
    selection.describe(run)
    wishes.apply(run, plan)
    if plan.bot:
        plan.credentials.bot |= plan.bot.named_secrets(os.environ)
    return run, plan, [(None, test) for test in tests]


@transaction.atomic
def _from_studio(options: dict[str, Any], wishes: Wishes) -> Gathered:
    suite = find_suite(storable(options["target"]))
    run, plan, tests = gather(suite, *tagged(suite, options["tag"]), bot_for(suite, options["bot"]), wishes)
    return run, plan, [(pk, CaseDocument.model_validate(data)) for pk, data in tests.items()]


class Command(StudioCommand):
    help = (
        "Runs a suite file or a saved suite. Exit 0: all passed. 1: some failed. 2: errors only, or it could not run."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("target", metavar="FILE|SUITE", help="a suite file, or a saved suite's name or id")
        add("--tag", action="append", default=[], help="only tests with this tag; may be repeated")
        add("--bot", metavar="NAME", help="a saved bot to use instead of a saved suite's own")
        add("--bot-url", metavar="URL", help="another address for the bot")
        add("--label", action="append", default=[], metavar="NAME=VALUE", help="such as a commit; may be repeated")
        add("--server", metavar="URL", help="run a suite of this studio, there, with the token in TURNPROOF_TOKEN")
        add("--patience", type=int, default=60, metavar="SECONDS", help="how long to wait for --server or its worker")
        add("--allow-host", action="append", default=[], metavar="HOST", help="a host that scripts may call")
        add("--reuse", action="store_true", help="reuse a model's verdict on an identical request")
        add("--max-calls", metavar="N", help="stop after this many model calls")
        add("--max-cost", metavar="DOLLARS", help="stop once the models have cost this much")
        for key, report in REPORTS.items():
            add(f"--{key}", type=Path, metavar="PATH", help=f"write a report: {report.label}")

    def needs_database(self, options: dict[str, Any]) -> bool:
        return options["server"] is None

    def handle(self, *args: Any, **options: Any) -> None:
        paths = list(filter(None, map(options.get, REPORTS)))
        for path in paths:
            _clear_old_report(path, options["target"])
        if len({path.resolve() for path in paths if not path.exists()}) < sum(not path.exists() for path in paths):
            refuse("Two reports have the same path, and one would replace the other.")
        try:
            wishes = Wishes(OptionsForm(options).options(), options["bot_url"], read_labels(options["label"]))
        except (CannotStartError, ValueError) as error:
            refuse(error)
        outcome = self._here(options, wishes) if options["server"] is None else self._on_server(options, wishes)
        if code := EXIT_CODES.get(outcome, COULD_NOT_RUN):
            sys.exit(code)

    def _here(self, options: dict[str, Any], wishes: Wishes) -> str:
        try:
            run, plan, tests = (_from_file if _is_file(options["target"]) else _from_studio)(options, wishes)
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

        run.started_by_name = "Command line"
        counts: Counter[str] = Counter()
        with progress_bar(sum(len(test.rows or [test]) for _, test in tests)) as show:

            def advance(ending: Ending) -> None:
                counts[ending.outcome] += 1
                if show:
                    show(counts[Outcome.PASSED], counts[Outcome.FAILED], counts[Outcome.ERROR])

            try:
                play_here(run, plan, tests, advance)
            except CannotStartError as error:
                refuse(error)
        self._finish(options, summary(run), lambda key: REPORTS[key].write(run))
        return run.outcome

    def _on_server(self, options: dict[str, Any], wishes: Wishes) -> str:
        from runs.remote.client import Client, ServerError
        from runs.remote.following import RemoteRun

        if _is_file(options["target"]):
            refuse(
                f"--server runs a suite that is saved in that studio, and {options['target']} is a file. Leave "
                "--server out to run the file here, or import it into the studio and give the suite's name or id."
            )
        if options["allow_host"]:
            refuse("--allow-host does not go with --server. There, an admin allows hosts under Script access.")
        order = {"suite": options["target"], "tags": options["tag"], "bot": options["bot"]} | asdict(wishes)
        try:
            with closing(Client(options["server"], os.environ, max(0, options["patience"]), self._warn)) as client:
                run = RemoteRun(client, self._warn)
                with run.catching_signals():
                    run.start(order)
                    self.stdout.write(printable(f"Started {run.link}"))
                    self.stdout.flush()
                    run.wait()
                    self._finish(options, "\n".join(map(printable, run.summary().splitlines())), run.report)
        except ServerError as error:
            refuse(printable(str(error)))
        return run.outcome

    def _warn(self, text: str) -> None:
        # Not self.stderr, which would write across the progress bar.
        print(printable(text), file=sys.stderr, flush=True)

    def _finish(self, options: dict[str, Any], lines: str, report: Callable[[str], bytes]) -> None:
        self.stdout.write(lines)
        for key in REPORTS:
            if options[key]:
                write_report(options[key], report(key))
