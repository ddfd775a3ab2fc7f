import signal
from typing import Any

from studio.lib.commands import StudioCommand


class Command(StudioCommand):
    help = "Starts a scheduler, which wakes a worker when a schedule or a notification is due."

    def handle(self, *args: Any, **options: Any) -> None:
        from runs.schedules.beat import keep_time

        # As a container's first process, it would otherwise ignore the request to stop.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.stdout.write("The scheduler is running (Ctrl-C stops it).")
        self.stdout.flush()
        keep_time()
