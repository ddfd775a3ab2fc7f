import warnings
from typing import Any

from runs.upkeep.keys import demand_the_studios_key
from studio.lib.commands import StudioCommand
from studio.lib.processes import leave_with_serve


class Command(StudioCommand):
    help = "Starts a worker, which plays runs and talks to bots and models."

    def handle(self, *args: Any, **options: Any) -> None:
        import aiohttp  # noqa: F401  (now, so that the first run does not wait for it)
        from celery.exceptions import SecurityWarning

        import runs.tasks  # noqa: F401
        from studio.celery import app

        demand_the_studios_key()
        leave_with_serve()
        # Celery's warning about root concerns pickled messages, and ours are JSON.
        warnings.filterwarnings("ignore", category=SecurityWarning)
        quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
        app.start(["--quiet", "worker", "--pool=threads", "--concurrency=4", *quiet])
