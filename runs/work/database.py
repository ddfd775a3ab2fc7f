"""The ORM blocks, so the event loop hands it to a thread."""

import asyncio
import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from django.db import InterfaceError, OperationalError, connection

T = TypeVar("T")
PATIENCE_SECONDS = 120

logger = logging.getLogger(__name__)
_thread = ThreadPoolExecutor(1, "database")


def _call(work: Callable[..., T], *args: Any) -> T:
    try:
        return work(*args)
    except (OperationalError, InterfaceError):
        connection.close()
        raise


async def in_database(work: Callable[..., T], *args: Any) -> T:
    """Waits out a database that is busy or restarting, so `work` must be one transaction."""
    loop = asyncio.get_running_loop()
    give_up_at = loop.time() + PATIENCE_SECONDS
    while True:
        try:
            return await loop.run_in_executor(_thread, _call, work, *args)
        except (OperationalError, InterfaceError) as error:
            if loop.time() > give_up_at:
                raise
            logger.warning("The database did not answer, so it is asked again: %s", error)
            await asyncio.sleep(1)
