import signal
from typing import Any

from runs.upkeep.keys import demand_the_studios_key
from studio.lib.commands import StudioCommand


class Command(StudioCommand):
    help = "Starts a scheduler, which wakes a worker when a schedule or a notification is due."

    def handle(self, *args: Any, **options: Any) -> None:
        from runs.schedules.beat import keep_time

        demand_the_studios_key()
        # As a container's first process, it would otherwise ignore the request to stop.
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        self.stdout.write("The scheduler is running (Ctrl-C stops it).")
        self.stdout.flush()
        keep_time()
