"""What a worker does beside playing runs."""

import asyncio
import logging
import math
from functools import partial

from django.core.management import call_command

from agents.sandbox import Isolation, Sandbox, SandboxError
from runs.models import Process
from runs.upkeep.pruning import prune_a_little
from runs.work.database import in_database

PRUNING_SECONDS = 600
# Other writers get their turn between two steps.
PAUSE_SECONDS = 0.2

logger = logging.getLogger(__name__)


async def _report_isolation(token: str) -> None:
    sandbox = Sandbox()
    try:
        isolation = await sandbox.isolation()
    except SandboxError as error:
        isolation = Isolation(False, str(error))
    finally:
        await sandbox.close()
    await in_database(partial(Process.objects.filter(pk=token).update, isolation=vars(isolation)), patience=math.inf)


async def do_chores(token: str) -> None:
    await _report_isolation(token)
    while True:
        try:
            while await in_database(prune_a_little):  # noqa: ASYNC110
                await asyncio.sleep(PAUSE_SECONDS)
            await in_database(call_command, "clearsessions")
        except Exception:
            logger.exception("Pruning broke, and will be tried again.")
        await asyncio.sleep(PRUNING_SECONDS)
