from argparse import ArgumentParser
from typing import Any

from studio.exchange.loading import export_suite, find_suite
from studio.lib.commands import StudioCommand, refuse
from studio.lib.text import storable


class Command(StudioCommand):
    help = "Prints a saved suite as a suite file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("suite", metavar="SUITE", help="its name or id")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            suite = find_suite(storable(options["suite"]))
        except LookupError as error:
            refuse(error)
        self.stdout.write(export_suite(suite), ending="")
