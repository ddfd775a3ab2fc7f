"""From stored results to the engine's jobs."""

from collections import Counter
from collections.abc import Sequence

from django.db.models import Max

from runs.engine.records import Job, Recording
from runs.models import RUNNING, Result, TurnResult
from runs.review.originals import as_it_ended
from runs.simulations import recalled
from studio.exchange.document import CaseDocument
from studio.lib.conversation import Outcome, Reply


def jobs_for(ids: list[int], token: str, is_regrade: bool) -> list[Job]:
    results = list(Result.objects.filter(pk__in=ids, status=RUNNING, holder=token))
    jobs = {result.pk: Job(result.pk, CaseDocument.model_validate(result.test), result.restarts) for result in results}
    _resume(jobs)
    if is_regrade:
        _attach_recordings(jobs, results)
    return list(jobs.values())


def _resume(jobs: dict[int, Job]) -> None:
    """What a dead worker recorded still counts, or a restart could turn a failure into a pass."""
    earlier = TurnResult.objects.filter(result__in=[pk for pk, job in jobs.items() if job.restarts])
    passed_turns: Counter[tuple[int, int, int]] = Counter()
    for pk, repeat, attempt, position, outcome in earlier.values_list(
        "result", "repeat", "attempt", "position", "outcome"
    ):
        progress = jobs[pk].progress[repeat]
        progress.attempts = attempt
        passed_turns[pk, repeat, attempt] += outcome == Outcome.PASSED
        progress.has_passed = passed_turns[pk, repeat, attempt] == len(jobs[pk].test.turns)
        if outcome == Outcome.FAILED:
            progress.failures.setdefault(attempt, position)


def _attach_recordings(jobs: dict[int, Job], results: Sequence[Result]) -> None:
    stored = Result.objects.filter(pk__in=[result.source_id or 0 for result in results]).defer("test")
    sources = {source.pk: as_it_ended(source) for source in stored}
    turns = TurnResult.objects.filter(result__in=sources)
    # The repeats of a test that was cut short have no deciding attempt.
    newest = turns.order_by().values_list("result", "repeat").annotate(Max("attempt"))
    last = {(pk, repeat): attempt for pk, repeat, attempt in newest}
    recordings: dict[int | None, dict[tuple[int, int], Recording]] = {pk: {} for pk in sources}
    for turn in turns.defer("verdicts", "text"):
        deciding = sources[turn.result_id].deciding_attempts.get(turn.repeat)
        if turn.attempt == (deciding or last[turn.result_id, turn.repeat]):
            reply = Reply(**turn.reply) if turn.reply else None
            recording = Recording(turn.conversation_hash, reply, turn.message, turn.is_altered, turn.evidence["wire"])
            recording.simulation = recalled(turn.simulation)
            recordings[turn.result_id][turn.repeat, turn.position] = recording
    for result in results:
        jobs[result.pk].recordings = recordings.get(result.source_id, {})
        jobs[result.pk].was_flaky = result.source_id in sources and sources[result.source_id].flaky
