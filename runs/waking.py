import logging

from django.db import transaction

logger = logging.getLogger(__name__)


def wake(task: str, *ids: int) -> None:
    """Tells a worker, once the transaction is in. Workers also look for waiting work, so a lost message only delays."""

    def send() -> None:
        from studio.celery import app  # the command line never needs Celery

        try:
            app.send_task(task, ids, retry=False)
        except Exception as error:
            logger.warning("The broker did not take a wake-up (%s).", type(error).__name__)

    transaction.on_commit(send)
