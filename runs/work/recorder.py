"""Writes what the engine reports, in batches, masked, and only while the claim on each test holds."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from runs.coverage.sightings import Spotter
from runs.ending import lock, settle
from runs.engine.records import Ending, Job, TurnRecord
from runs.engine.stage import Stage
from runs.models import RUNNING, AgentVerdict, RequestPart, Result, Run
from runs.review.originals import COUNTS
from runs.work.database import lane_of, once_in_database
from runs.work.turn_rows import save_turns, stored_turn
from studio.lib.bulk import insert, update
from studio.lib.conversation import Outcome

Row = tuple[Job, TurnRecord, dict[str, Any]]


class BatchRecorder:
    def __init__(self, run: Run, token: str, stage: Stage, on_end: Callable[[Ending], None] | None = None) -> None:
        self._run = run
        self._token = token
        self._lane = lane_of(run)
        self._masker = stage.masker
        self._versions = stage.plan.versions
        # It goes on from what is written, so that a cap holds when another worker takes the run over.
        self._spending = stage.spending
        self._spending.calls, self._spending.cost = run.model_calls, run.cost
        self._written = replace(self._spending)
        self._on_end = on_end
        self._spotter = Spotter(run)
        self._turns: list[tuple[Job, TurnRecord]] = []
        self._endings: list[tuple[Job, Ending]] = []

    def turn(self, job: Job, record: TurnRecord) -> None:
        self._turns.append((job, record))

    def end(self, job: Job, ending: Ending) -> None:
        self._endings.append((job, ending))
        if self._on_end:
            self._on_end(ending)

    @property
    def has_news(self) -> bool:
        return bool(self._turns or self._endings)

    async def flush(self) -> bool:
        """Says whether the run is still going."""
        turns, endings, self._turns, self._endings = self._turns, self._endings, [], []
        before, now = self._written, replace(self._spending)
        self._written = now
        if now != before:
            spent = {"model_calls": now.calls - before.calls, "cost": now.cost - before.cost}
            pay = partial(settle, self._run.pk, **spent, unpriced=now.unpriced - before.unpriced)
            await once_in_database(pay, lane=self._lane)
        if turns or endings:
            # Made first, so that the database is locked for less time.
            rows, tokens = await self._lane(self._rows, turns), sum(record.tokens for _, record in turns)
            return await once_in_database(self._write, rows, endings, tokens, lane=self._lane)
        return await self._lane(Run.objects.filter(pk=self._run.pk, finished_at=None).exists)

    def _rows(self, turns: list[tuple[Job, TurnRecord]]) -> list[Row]:
        # Of a simulated turn, only its newest state.
        newest = {(job.id, job.restarts, r.repeat, r.attempt, r.position): (job, r) for job, r in turns}
        return [(job, record, self._row(job, record)) for job, record in newest.values()]

    def _row(self, job: Job, record: TurnRecord) -> dict[str, Any]:
        place = {"result_id": job.id, "repeat": record.repeat, "attempt": record.attempt, "position": record.position}
        return stored_turn(record, self._masker, encoding=True) | place

    def _write(self, rows: list[Row], endings: list[tuple[Job, Ending]], tokens: int) -> bool:
        if not lock(self._run.pk):
            return False
        mine = Result.objects.filter(run=self._run.pk, status=RUNNING, holder=self._token).order_by()
        ids = [job.id for job, _, _ in rows] + [job.id for job, _ in endings]
        held = set(mine.filter(pk__range=(min(ids), max(ids))).values_list("pk", "restarts"))
        kept = [(job, record, row) for job, record, row in rows if (job.id, job.restarts) in held]
        saved = list(zip(save_turns([row for _, _, row in kept]), kept, strict=True))
        insert(AgentVerdict, [row for pk, (job, record, _) in saved for row in self._pointers(job, record, pk)])
        parts = {(v.request, part) for _, record, _ in kept for v in record.verdicts for part in v.parts}
        links = [RequestPart(whole=whole, part=part) for whole, part in sorted(parts)]
        RequestPart.objects.bulk_create(links, ignore_conflicts=True)
        seconds = [took for _, record, _ in kept for took in record.reply_times]
        counts = self._end([(job, ending) for job, ending in endings if (job.id, job.restarts) in held])
        settle(self._run.pk, tokens=tokens, replies=len(seconds), reply_seconds=sum(seconds), **counts)
        self._spotter.note((pk, row["reply"], row["simulation"]) for pk, (_, _, row) in saved)
        return True

    def _pointers(self, job: Job, record: TurnRecord, turn_id: int) -> Iterator[dict[str, Any]]:
        conditions = job.test.turns[record.position].conditions
        for index, (condition, verdict) in enumerate(zip(conditions, record.verdicts, strict=False)):
            if not condition.plain:
                saved = self._versions.get(condition.agent) if condition.agent else None
                yield {
                    "turn_id": turn_id,
                    "index": index,
                    "run_id": self._run.pk,
                    "kind": condition.key,
                    "agent_id": saved.agent_id if saved else None,
                    "agent_name": condition.agent[1] if condition.agent else "",
                    "version": saved.version if saved else None,
                    "outcome": verdict.outcome.value,
                    "answer": (verdict.outcome is Outcome.PASSED) != condition.negate if verdict.model else None,
                    "request": verdict.request,
                    "tokens": verdict.tokens,
                    "cost": verdict.cost,
                }

    def _end(self, endings: list[tuple[Job, Ending]]) -> Counter[str]:
        rows = (
            {
                "id": job.id,
                "status": ending.outcome.value,
                "flaky": ending.flaky,
                "message": self._masker.text(ending.message),
                "repeats": ending.repeats,
                "deciding_repeat": ending.repeat,
                "deciding_attempt": ending.attempt,
                "deciding_turn": ending.turn,
                "holder": "",
            }
            for job, ending in endings
        )
        update(Result, rows)
        counts = Counter(COUNTS[ending.outcome] for _, ending in endings)
        return counts + Counter(flaky=sum(ending.flaky for _, ending in endings))
