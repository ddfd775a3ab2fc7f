import difflib
import json
import sys
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from runs.upkeep.keys import key_fault
from studio.exchange.bundle import Bundle
from studio.exchange.choices import REPLY_CHECKS, Choices, read_column
from studio.exchange.importers.spreadsheets.columns import USES
from studio.exchange.intake import import_bundle
from studio.exchange.report import ImportReport, Progress, unwatched
from studio.exchange.source import FileError, Spot
from studio.lib.commands import StudioCommand, refuse, write_report
from studio.lib.text import count, printable, storable


def _column(text: str) -> tuple[str, str]:
    try:
        return read_column(storable(text))
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield unwatched
        return
    from rich import console, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or None, refresh=True
        )


class Command(StudioCommand):
    help = "Brings tests into the studio from files, folders and ZIP files, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("paths", nargs="+", type=Path, metavar="PATH")
        add("--dry-run", action="store_true", help="say what would happen, and save nothing")
        add("--overwrite", action="store_true", help="change existing tests, judges and scripts")
        add("--json", type=Path, metavar="PATH", help="write the import report")
        add("--suite", default="", type=storable, help="the name or id of the suite for the tests, made if need be")
        add("--encoding", default="", help="of text files, such as cp1252, if the guess is wrong")
        uses = f"what a spreadsheet's column holds: {', '.join(USES)} or slot:NAME"
        add("--column", action="append", default=[], type=_column, metavar="NAME=USE", help=uses)
        add("--header-line", type=int, metavar="N", help="the line of a spreadsheet's column names")
        add("--sheet", default="", help="import only this sheet of a workbook")
        add("--replies", choices=REPLY_CHECKS, default=Choices.replies, help="how a transcript's replies are checked")

    def handle(self, *args: Any, **options: Any) -> None:
        if fault := key_fault():
            refuse(fault)
        choices = Choices(dict(options["column"]), options["header_line"], options["sheet"], options["replies"])
        try:
            with _progress_bar() as progress:
                report = import_bundle(
                    Bundle.of_paths(options["paths"], options["encoding"]).read_with(choices),
                    into=options["suite"],
                    dry_run=options["dry_run"],
                    approval=options["overwrite"],
                    progress=progress,
                )
        except FileError as error:
            refuse("\n".join(map(printable, str(error).split("\n"))))
        self._describe(report)
        if options["json"]:
            write_report(options["json"], json.dumps(report.as_data(), ensure_ascii=False, indent=1).encode())
        if not report.saved and not options["dry_run"]:
            refuse(
                f"Nothing was imported, since it would make {count(len(report.changes), 'change')} shown above. "
                "Give --overwrite to allow that."
            )
        self.stdout.write(
            f"{'Imported' if report.saved else 'Would import'} {count(report.tests, 'test')} ({report.new_tests} new, "
            f"{report.changed_tests} changed), with {count(report.turns, 'turn')} and "
            f"{count(report.conditions, 'condition')}."
        )

    def _describe(self, report: ImportReport) -> None:
        lines = [f"New {entry['what']}: {entry['name']}" for entry in report.added if entry["what"] != "test"]
        for change in report.changes:
            diff = list(difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), lineterm="", n=2))
            lines += [
                f"Changed {change.what}: {change.name}. {change.reach}".strip(),
                *(f"  Takes out: {removed}" for removed in change.removes),
                *(f"  {line}" for line in diff[3:]),
            ]
        for entry in report.skipped:
            test = f" ({entry['test']})" if entry["test"] else ""
            lines.append(f"{Spot(entry['file'], entry['line'])}{test}: {entry['reason']}")
        for line in lines + report.notes:
            self.stdout.write(printable(line))
