from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

from runs.models import Run

F = TypeVar("F", bound=Callable[..., Any])
_RUNS_KEPT = 8


def once_finished(read: F) -> F:
    """Keeps what was read of finished runs until a revision changes. Callers share it, and must not alter it."""

    @lru_cache(_RUNS_KEPT)
    def kept(_: object, *arguments: Any) -> Any:
        return read(*arguments)

    def recall(*arguments: Any) -> Any:
        # With the time, since after a restore another run may have the same number.
        states = tuple((run.revision, run.finished_at) for run in arguments if isinstance(run, Run))
        return kept(states, *arguments) if all(end for _, end in states) else read(*arguments)

    return cast(F, recall)
