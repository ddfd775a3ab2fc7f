from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar

from runs.models import Run

T = TypeVar("T")
_RUNS_KEPT = 8


def once_finished(read: Callable[[Run], T]) -> Callable[[Run], T]:
    """Keeps what was read of a finished run until its revision changes. Callers share it, and must not alter it."""

    @lru_cache(_RUNS_KEPT)
    def kept(run: Run, *_: Any) -> T:
        return read(run)

    # After a restore, another run may have the same number.
    return lambda run: kept(run, run.revision, run.finished_at) if run.finished_at else read(run)
