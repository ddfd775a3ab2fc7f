"""The run report. The other reports are made from it."""

import json
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

from django.db.models import QuerySet

from conditions.spec import ConditionSpec
from runs.models import Overruling, Result, Run, TurnResult
from runs.review.originals import as_it_was, overrulings_of
from runs.transcript import Check, Step, steps_of
from studio.lib.conversation import PARTS, Outcome

_BATCH = 500


class Sentence(str):
    """A condition in words. It is plain text to most reports, and the HTML one styles it from its phrases."""

    def __new__(cls, spec: ConditionSpec) -> Self:
        return super().__new__(cls, spec.description)

    def __init__(self, spec: ConditionSpec) -> None:
        self.spec = spec


def _overruling(overruling: Overruling) -> dict[str, Any]:
    return {
        "original_outcome": overruling.original,
        "outcome": overruling.outcome,
        "author": overruling.author_name,
        "reason": overruling.reason,
        "at": overruling.created_at.isoformat(),
    }


def _overruled(result: Result) -> dict[str, Any]:
    """Those of every attempt, though the report holds the turns of only one."""
    if not result.original_status:
        return {}
    overrulings = [
        {"repeat": o.turn.repeat, "attempt": o.turn.attempt, "turn": o.turn.position + 1, "condition": o.condition}
        | _overruling(o)
        | {"deciding": result.is_decided_by(o.turn)}
        | {"message": f"{o.where}: {o.condition}\n  {o.sentence}"}
        for o in overrulings_of(result)
    ]
    return {"original_outcome": result.original_status, "overrulings": overrulings}


def _condition(check: Check, step: Step) -> dict[str, Any]:
    verdict = check.verdict
    data = {"outcome": verdict["outcome"], "message": verdict.get("message", ""), "id": check.spec.id}
    data |= {"kind": check.spec.key, "condition": Sentence(check.spec)}
    data |= {key: verdict[key] for key in ("quote", "model", "tokens", "cost", "reused", "printed") if key in verdict}
    if check.overruling:
        data |= {"original_outcome": check.original, "overruling": _overruling(check.overruling)}
    if check.version:
        data["version"] = check.version
    if check.comparisons:
        data["comparisons"] = [
            {"label": c.label, "expected": c.expected, "actual": c.actual} for c in check.comparisons
        ]
    if step.stored and check.evidence:
        data |= step.stored.evidence["models"][str(check.evidence[1])]
    return data


def _doings(reply: dict[str, Any]) -> dict[str, Any]:
    data = {key: reply[key] for key in (*PARTS, "seconds") if reply[key] is not None}
    return data | {key: reply[key] for key in ("images", "payloads") if reply[key]}


def _simulated(settings: dict[str, Any], played: dict[str, Any] | None) -> dict[str, Any]:
    """`user` and `replies` hold all that each side said, and `exchange` has it message by message."""
    data = {"simulate": settings["simulate"], "goal": settings["goal"], "exchange": []}
    if played is None:
        return data
    exchange = [{"user": e["user"], "replies": e["reply"]["texts"], **_doings(e["reply"])} for e in played["exchanges"]]
    exchange += [{"user": played["unanswered"], "replies": []}] if played["unanswered"] else []
    return data | {
        "user": "\n".join(said["user"] for said in exchange),
        "replies": [text for said in exchange for text in said["replies"]],
        "exchange": exchange,
        "ended": played["ended"] or "unfinished",
        **{key: played[key] for key in ("model", "tokens", "cost") if played[key]},
    }


def messages_in(turn: dict[str, Any]) -> list[dict[str, Any]]:
    """Each `user` message of a reported turn with its `replies`, in order. Only a simulated turn has several."""
    return list(turn.get("exchange", [turn]))


def _turn(step: Step) -> dict[str, Any]:
    data: dict[str, Any] = {
        "user": step.user,
        "replies": step.reply["texts"] if step.reply else [],
        "outcome": step.status,
    }
    if step.original:
        data["original_outcome"] = step.original
    if step.stored and step.stored.message:
        data["message"] = step.stored.message
    if step.reply:
        data |= _doings(step.reply)
    if step.simulated:
        data |= _simulated(step.simulated, step.simulation)
    return data | {"conditions": [_condition(check, step) for check in step.checks if check.verdict]}


def test_reports(run: Run, results: QuerySet[Result]) -> Iterator[dict[str, Any]]:
    """Each test with the attempt that decided it."""
    rows = results.iterator(_BATCH)
    while batch := list(islice(rows, _BATCH)):
        turns = defaultdict(list)
        for turn in TurnResult.objects.filter(result__in=batch).defer("text"):
            turns[turn.result_id].append(turn)
        for result in batch:
            deciding = (turn for turn in turns[result.pk] if result.is_decided_by(turn))
            yield {
                "name": result.name,
                "id": result.test.get("id"),
                "result": result.pk,
                **({"row": result.row, "row_id": result.row_uid} if result.row_uid else {}),
                "tags": result.test.get("tags", []),
                "outcome": result.status if result.is_finished else Outcome.ERROR,
                "flaky": result.flaky,
                "message": result.message if result.is_finished else "It has not finished yet.",
                "attempts": max((turn.attempt for turn in turns[result.pk]), default=0),
                "restarts": result.restarts,
                **(
                    {"repeats": [outcome for outcome, _ in result.repeats], "tally": result.tally}
                    if result.repeats
                    else {}
                ),
                **_overruled(result),
                "turns": [_turn(step) for step in steps_of(result, deciding, run.plan)],
            }


def troubles(test: dict[str, Any]) -> list[str]:
    """In words, each thing that kept a test from passing."""
    lines = [test["tally"]] if "tally" in test else []
    for number, turn in enumerate(test["turns"], 1):
        faulty = [condition for condition in turn["conditions"] if condition["outcome"] != Outcome.PASSED]
        lines += [
            f"Turn {number}: {condition['condition']}\n  {condition['message']}"
            for condition in faulty
            if "overruling" not in condition
        ]
        if not faulty and "message" in turn:
            lines.append(f"Turn {number}: {turn['message']}")
    lines += [overruling["message"] for overruling in test.get("overrulings", [])]
    return lines if any(test["message"] in line for line in lines) else [*lines, test["message"]]


def _original(run: Run) -> dict[str, Any]:
    was = as_it_was(run)
    outcome = was.outcome if run.finished_at else Outcome.ERROR
    return {"original": {"outcome": outcome, "passed": was.passed, "failed": was.failed, "errors": was.errors}}


def run_report(run: Run) -> dict[str, Any]:
    """All but the tests."""
    return {
        "outcome": run.outcome if run.finished_at else Outcome.ERROR,
        "run": run.pk,
        "suite": run.suite_name,
        "bot": run.bot_name,
        "scope": run.scope,
        "extent": run.extent,
        "labels": run.labels,
        "replied": run.replied_at.isoformat(),
        "started": run.created_at.isoformat(),
        "seconds": round(run.seconds, 3),
        **{
            key: getattr(run, key)
            for key in ("passed", "failed", "errors", "flaky", "tokens", "model_calls", "cost", "stop_reason")
        },
        "overruled": run.overruled,
        **(_original(run) if run.overruled else {}),
    }


def as_json(run: Run) -> bytes:
    report = run_report(run) | {"tests": list(test_reports(run, run.results.all()))}
    return json.dumps(report, ensure_ascii=False).encode() + b"\n"
