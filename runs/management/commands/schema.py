from typing import Any

from django.core.management import BaseCommand

from studio.exchange.schema import schema_text
from studio.lib.commands import StudioCommand


class Command(BaseCommand):
    help = "Prints the suite file's JSON Schema, for editors."
    requires_system_checks = StudioCommand.requires_system_checks
    suppressed_base_arguments = StudioCommand.suppressed_base_arguments

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(schema_text(), ending="")
