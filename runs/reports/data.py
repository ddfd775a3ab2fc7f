"""The run report. The other reports are made from it."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from django.db.models import QuerySet
from pydantic_core import to_json

from runs.models import Overruling, Result, Run
from runs.reports.turns import Turns, overruling_report
from runs.review.originals import as_it_was, overrulings_of, read_overrulings
from studio.lib.conversation import Outcome
from studio.lib.text import shorten

_BATCH = 500
_PRINTED_LINES = 5


def _overruled(result: Result, overrulings: list[Overruling]) -> dict[str, Any]:
    """Those of every attempt, though the report holds the turns of only one."""
    listed = [
        {"repeat": o.turn.repeat, "attempt": o.turn.attempt, "turn": o.turn.position + 1, "condition": o.condition}
        | overruling_report(o)
        | {"deciding": result.is_decided_by(o.turn)}
        | {"message": f"{o.where}: {o.condition}\n  {o.sentence}"}
        for o in overrulings
    ]
    return {"original_outcome": result.original_status, "overrulings": listed}


def _test(result: Result, turns: Turns, overrulings: list[Overruling]) -> dict[str, Any]:
    return {
        "name": result.name,
        "id": result.test.get("id"),
        "result": result.pk,
        **({"row": result.row, "row_id": result.row_uid} if result.row_uid else {}),
        "tags": result.test.get("tags", []),
        "outcome": result.status if result.is_finished else Outcome.ERROR,
        "flaky": result.flaky,
        "message": result.message if result.is_finished else "It has not finished yet.",
        "attempts": turns.attempts(result),
        "restarts": result.restarts,
        **({"repeats": [outcome for outcome, _ in result.repeats], "tally": result.tally} if result.repeats else {}),
        **(_overruled(result, overrulings) if result.original_status else {}),
        "turns": turns.of(result, overrulings),
    }


def test_reports(
    run: Run, results: QuerySet[Result], *, brief: bool = False, evidence: bool = False
) -> Iterator[dict[str, Any]]:
    """Each test with the attempt that decided it. See `Turns` for the options."""
    rows = results.iterator(_BATCH)
    while batch := list(islice(rows, _BATCH)):
        turns = Turns(batch, run.plan, brief=brief, evidence=evidence)
        read_overrulings(batch)
        yield from (_test(result, turns, overrulings_of(result) if result.original_status else []) for result in batch)


def _last_printed(condition: dict[str, Any]) -> str:
    lines = condition.get("printed", "").splitlines()[-_PRINTED_LINES:]
    return "".join(f"\n  It printed: {shorten(line, 200)}" for line in lines)


def troubles(test: dict[str, Any]) -> list[str]:
    """In words, each thing that kept a test from passing."""
    lines = [test["tally"]] if "tally" in test else []
    for number, turn in enumerate(test["turns"], 1):
        faulty = [condition for condition in turn["conditions"] if condition["outcome"] != Outcome.PASSED]
        lines += [
            f"Turn {number}: {condition['condition']}\n  {condition['message']}{_last_printed(condition)}"
            for condition in faulty
            if "overruling" not in condition
        ]
        if not faulty and "message" in turn:
            lines.append(f"Turn {number}: {turn['message']}")
    lines += [overruling["message"] for overruling in test.get("overrulings", [])]
    return lines if any(test["message"] in line for line in lines) else [*lines, test["message"]]


def _counts(run: Run) -> dict[str, Any]:
    """Like each unfinished test, a run that is still going is an error."""
    outcome = run.outcome if run.finished_at else Outcome.ERROR
    return {"outcome": outcome, "passed": run.passed, "failed": run.failed, "errors": run.errors + run.total - run.done}


def run_report(run: Run) -> dict[str, Any]:
    """All but the tests."""
    return {
        **_counts(run),
        "run": run.pk,
        "suite": run.suite_name,
        "bot": run.bot_name,
        "scope": run.scope,
        "extent": run.extent,
        "labels": run.labels,
        "replied": run.replied_at.isoformat(),
        "started": run.created_at.isoformat(),
        "seconds": round(run.seconds, 3),
        **{key: getattr(run, key) for key in ("flaky", "tokens", "model_calls", "cost", "stop_reason")},
        "overruled": run.overruled,
        **({"original": _counts(as_it_was(run))} if run.overruled else {}),
    }


def as_json(run: Run) -> bytes:
    # Test by test, so that a large run is never held as objects all at once.
    tests = b",".join(map(to_json, test_reports(run, run.results.all(), evidence=True)))
    return b'%s,"tests":[%s]}\n' % (to_json(run_report(run))[:-1], tests)
