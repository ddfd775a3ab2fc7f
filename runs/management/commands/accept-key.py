from typing import Any

from runs.upkeep.keys import adopt_key, key_fault
from studio.accounts.audit import Topic, record
from studio.lib.commands import StudioCommand


class Command(StudioCommand):
    help = "Makes this machine's encryption key the studio's, after the earlier one was lost."

    def handle(self, *args: Any, **options: Any) -> None:
        if not key_fault():
            self.stdout.write("This is the studio's key already.")
            return
        adopt_key()
        record(Topic.SET_UP, "gave the studio a new encryption key")
        self.stdout.write("Done. Enter the secrets of bots, models, allowed hosts and webhooks again on their pages.")
