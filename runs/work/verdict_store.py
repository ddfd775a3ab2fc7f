"""Models' verdicts, kept for reuse."""

from typing import Any

from django.db.models import F

from runs.models import KeptVerdict, RequestPart, Review
from runs.work.database import in_database
from studio.lib.bulk import insert


def _find(request: str) -> dict[str, Any] | None:
    kept = KeptVerdict.objects.filter(pk=request).first()
    if kept is None or Review.objects.filter(request=request).exclude(right_answer=kept.verdict["passed"]).exists():
        return None
    # A reviewer who disputes a verdict that rests on several does not say which of them was wrong.
    wholes = RequestPart.objects.filter(part=request).values("whole")
    is_disputed = Review.objects.filter(request__in=wholes).exclude(right_answer=F("model_answer")).exists()
    return None if is_disputed else dict(kept.verdict)


def _keep(verdicts: dict[str, dict[str, Any]]) -> None:
    rows = [{"request": request, "verdict": verdict} for request, verdict in sorted(verdicts.items())]
    insert(KeptVerdict, rows, replacing=True)


class StoredVerdicts:
    """Gives out no verdict that a reviewer disputes."""

    def __init__(self) -> None:
        self._unwritten: dict[str, dict[str, Any]] = {}

    async def find(self, request: str) -> dict[str, Any] | None:
        return await in_database(_find, request)

    def keep(self, request: str, verdict: dict[str, Any]) -> None:
        self._unwritten[request] = verdict

    async def flush(self) -> None:
        unwritten, self._unwritten = self._unwritten, {}
        if unwritten:
            await in_database(_keep, unwritten)
