"""Writes what the engine reports, in batches, masked, and only while the claim on each test holds."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from django.db import transaction

from runs.ending import lock, settle
from runs.engine.records import Ending, Job, TurnRecord
from runs.models import RUNNING, Result, Run, TurnResult
from runs.work.database import in_database
from studio.bots.models import names_in, remember_names
from studio.lib.conversation import Outcome, Reply
from studio.lib.masking import Masker

_COUNTS = {Outcome.PASSED: "passed", Outcome.FAILED: "failed", Outcome.ERROR: "errors"}


def stored_turn(record: TurnRecord, masker: Masker) -> dict[str, Any]:
    real = vars(record.reply) if record.reply else None
    reply = masker.value(real)
    models = {str(index): verdict.evidence for index, verdict in enumerate(record.verdicts) if verdict.evidence}
    return {
        "conversation_hash": record.conversation_hash,
        "outcome": record.outcome,
        "message": masker.text(record.message),
        "reply": reply,
        "text": "\n".join(reply["texts"]) if reply else "",
        "is_altered": reply != real,
        "verdicts": [verdict.as_data(masker) for verdict in record.verdicts],
        "evidence": masker.value({"wire": record.wire, "models": models}),
    }


class BatchRecorder:
    def __init__(self, run: Run, token: str, masker: Masker, on_end: Callable[[Ending], None] | None = None) -> None:
        self._run = run
        self._token = token
        self._masker = masker
        self._on_end = on_end
        self._turns: list[tuple[Job, TurnRecord]] = []
        self._endings: list[tuple[Job, Ending]] = []
        self._names: set[tuple[str, str]] = set()

    def turn(self, job: Job, record: TurnRecord) -> None:
        self._turns.append((job, record))

    def end(self, job: Job, ending: Ending) -> None:
        self._endings.append((job, ending))
        if self._on_end:
            self._on_end(ending)

    async def flush(self) -> bool:
        """Says whether the run is still going."""
        turns, endings, self._turns, self._endings = self._turns, self._endings, [], []
        if turns or endings:
            return await in_database(self._write, turns, endings)
        return await in_database(Run.objects.filter(pk=self._run.pk, finished_at=None).exists)

    def _write(self, turns: list[tuple[Job, TurnRecord]], endings: list[tuple[Job, Ending]]) -> bool:
        rows = [(job, record, stored_turn(record, self._masker)) for job, record in turns]
        names = {name for _, _, row in rows if row["reply"] for name in names_in(Reply(**row["reply"]))}
        with transaction.atomic():
            if not lock(self._run.pk):
                return False
            mine = Result.objects.filter(run=self._run.pk, status=RUNNING, holder=self._token).order_by()
            ids = {job.id for job, _ in [*turns, *endings]}
            held = set(mine.filter(pk__range=(min(ids), max(ids))).values_list("pk", "restarts"))
            TurnResult.objects.bulk_create(
                TurnResult(result_id=job.id, attempt=record.attempt, position=record.position, **row)
                for job, record, row in rows
                if (job.id, job.restarts) in held
            )
            counts = self._end([(job, ending) for job, ending in endings if (job.id, job.restarts) in held])
            settle(self._run.pk, tokens=sum(v.tokens for _, record in turns for v in record.verdicts), **counts)
            if names - self._names:
                remember_names(self._run.bot_id, names - self._names)
        self._names |= names
        return True

    def _end(self, endings: list[tuple[Job, Ending]]) -> Counter[str]:
        alike = defaultdict(list)
        for job, ending in endings:
            alike[replace(ending, message=self._masker.text(ending.message))].append(job.id)
        counts: Counter[str] = Counter()
        for ending, ids in alike.items():
            Result.objects.filter(pk__in=ids).update(
                status=ending.outcome,
                flaky=ending.flaky,
                message=ending.message,
                deciding_attempt=ending.attempt,
                deciding_turn=ending.turn,
                holder="",
            )
            counts.update({_COUNTS[ending.outcome]: len(ids), "flaky": len(ids) * ending.flaky})
        return counts
