from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

from django.db import connection, transaction

C = TypeVar("C")


def awaiting_commit(kind: type[C]) -> list[C]:
    """This transaction's `on_commit` callbacks of one class. Django drops those of a savepoint that is rolled back."""
    return [callback for _, callback, *_ in connection.run_on_commit if isinstance(callback, kind)]


@contextmanager
def reading() -> Iterator[None]:
    """A transaction that only reads, and so leaves SQLite's write lock to others."""
    connection.ensure_connection()
    database: Any = connection
    usual = getattr(database, "transaction_mode", None)
    with ExitStack() as stack:
        database.transaction_mode = None
        try:
            stack.enter_context(transaction.atomic())
        finally:
            database.transaction_mode = usual
        yield
