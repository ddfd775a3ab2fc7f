from typing import TypeVar

from django.db import connection

C = TypeVar("C")


def awaiting_commit(kind: type[C]) -> list[C]:
    """This transaction's `on_commit` callbacks of one class. Django drops those of a savepoint that is rolled back."""
    return [callback for _, callback, *_ in connection.run_on_commit if isinstance(callback, kind)]
