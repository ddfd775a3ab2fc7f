"""Each turn as it last went, read alike from a talk and from a run's result."""

from dataclasses import dataclass, field
from typing import Any

from conditions.spec import ConditionSpec
from runs.models import Result, Run, Talk
from runs.remembering import once_finished
from runs.transcript import Check, steps_of
from studio.lib.routes import path_to


@dataclass
class Heard:
    conversation_hash: str
    user: str
    reply: dict[str, Any] | None
    fault: str
    is_altered: bool
    simulation: dict[str, Any] | None
    wire_url: str
    simulator_url: str
    checks: dict[str | None, Check] = field(default_factory=dict)
    # Each condition by the `repr` of how it was written then, so that an unchanged one is not validated again.
    specs: dict[str, ConditionSpec] = field(default_factory=dict)


def heard_in_talk(talk: Talk) -> dict[str, Heard | None]:
    """By the turn's id."""
    return {
        turn["id"]: Heard(
            turn["conversation_hash"],
            turn["user"],
            turn["reply"],
            turn["message"],
            turn["is_altered"],
            turn.get("simulation"),
            path_to("talk-wire", talk.pk, position),
            path_to("talk-simulator", talk.pk, position),
        )
        for position, turn in enumerate(talk.turns)
    }


def _read(run: Run, result: Result) -> dict[str, Heard | None]:
    turns = list(result.turns.filter(repeat=result.deciding_repeat).defer("evidence", "text"))
    attempt = result.deciding_attempt or max((turn.attempt for turn in turns), default=0)
    steps = steps_of(result, (turn for turn in turns if turn.attempt == attempt), run.plan)
    return {
        frozen["id"]: Heard(
            step.stored.conversation_hash,
            step.user,
            step.reply,
            step.fault,
            step.stored.is_altered,
            step.simulation,
            path_to("wire", step.stored.pk),
            path_to("simulator-evidence", step.stored.pk),
            {check.spec.id: check for check in step.checks},
            {repr(data): check.spec for data, check in zip(frozen.get("conditions", []), step.checks, strict=True)},
        )
        if step.stored
        else None
        for frozen, step in zip(result.test.get("turns", []), steps, strict=True)
    }


# Every edit of a test is drawn over the same result.
_recall = once_finished(_read)


def heard_in_result(result: Result) -> dict[str, Heard | None]:
    """By the turn's id, with None for a turn that the run did not reach. It must not be altered."""
    # An overruling brings its review along, which changes with no new revision of the run.
    return (_read if result.original_status else _recall)(result.run, result)
