import difflib
import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from studio.exchange.bundle import Bundle
from studio.exchange.importers import read_bundle
from studio.exchange.importing import import_files
from studio.exchange.report import ImportReport
from studio.exchange.source import FileError
from studio.lib.commands import StudioCommand, refuse, write_report
from studio.lib.text import count, printable


class Command(StudioCommand):
    help = "Brings suite files into the studio, all or nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="PATH")
        parser.add_argument("--dry-run", action="store_true", help="say what would happen, and save nothing")
        parser.add_argument("--overwrite", action="store_true", help="change existing tests, judges and scripts")
        parser.add_argument("--json", type=Path, metavar="PATH", help="write the import report")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            files = read_bundle(Bundle.of_paths(options["paths"]))
            report = import_files(files, dry_run=options["dry_run"], approval=options["overwrite"])
        except FileError as error:
            refuse(error)
        self._describe(report)
        if options["json"]:
            write_report(options["json"], json.dumps(report.as_data(), ensure_ascii=False, indent=1).encode())
        if not report.saved and not options["dry_run"]:
            refuse(
                f"Nothing was imported, since it would make {count(len(report.changes), 'change')} shown above. "
                "Give --overwrite to allow that."
            )
        new = sum(entry["what"] == "test" for entry in report.added)
        changed = sum(change.what == "test" for change in report.changes)
        self.stdout.write(
            f"{'Imported' if report.saved else 'Would import'} {count(report.tests, 'test')} ({new} new, {changed} "
            f"changed), with {count(report.turns, 'turn')} and {count(report.conditions, 'condition')}."
        )

    def _describe(self, report: ImportReport) -> None:
        lines = [f"New {entry['what']}: {entry['name']}" for entry in report.added if entry["what"] != "test"]
        for change in report.changes:
            diff = list(difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), lineterm="", n=2))
            lines += [
                f"Changed {change.what}: {change.name}. {change.reach}".strip(),
                *(f"  {line}" for line in diff[3:]),
            ]
        lines += [f"{entry['file']}, line {entry['line']}: {entry['reason']}" for entry in report.skipped]
        for line in lines:
            self.stdout.write(printable(line))
