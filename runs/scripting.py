"""The scripted turns that a simulated turn came to, with its conditions where their meaning holds."""

from dataclasses import dataclass, field
from typing import Any

from conditions.across import Reach
from conditions.kinds import read_condition
from conditions.spec import ConditionSpec
from runs.models import TurnResult
from studio.lib.conversation import Outcome, Reply


@dataclass
class Line:
    """One message of the exchange, to be a turn."""

    user: str
    reply: dict[str, Any] | None
    conditions: list[dict[str, Any]] = field(default_factory=list)


def _fails_for_want_of_words(spec: ConditionSpec, line: Line) -> bool:
    """In a turn of its own, although the exchange as a whole passed over it."""
    verdict = spec.absence(Reply(**line.reply)) if line.reply else None
    return verdict is not None and verdict.outcome is Outcome.FAILED


def _places(spec: ConditionSpec, verdict: dict[str, Any], lines: list[Line]) -> tuple[list[Line], str]:
    """The lines that take the condition, and how its meaning changes if it does."""
    if len(lines) == 1 or spec.reach is Reach.EVERY:
        return lines, ""
    if spec.reach is Reach.LAST:
        return lines[-1:], ""
    if spec.reach is Reach.WHOLE:
        return [], "was about the whole exchange, which no single turn holds, so it is left out"
    if spec.negate:
        return [line for line in lines if not _fails_for_want_of_words(spec, line)] or lines, ""
    if number := verdict.get("reply"):
        return [lines[number - 1]], ""
    return lines[-1:], "could be met by any reply and was met by none, so it now stands on the last of them"


def script_of(written: dict[str, Any], stored: TurnResult) -> tuple[list[Line], list[str]]:
    """A line for each message that was sent, and a sentence for each condition whose meaning did not hold."""
    played = stored.simulation
    lines = [Line(exchange["user"], exchange["reply"]) for exchange in played["exchanges"]]
    lines += [Line(played["unanswered"], None)] if played["unanswered"] else []
    notes = []
    for index, condition in enumerate(written.get("conditions", [])):
        spec = read_condition(condition)
        if stored.verdicts or spec.reach is Reach.EVERY:
            places, change = _places(spec, stored.verdicts[index] if stored.verdicts else {}, lines)
        else:
            places, change = [], "is left out, since the exchange broke off before its end"
        for line in places:
            line.conditions.append(condition | {"id": None, "when": None})
        if change:
            notes.append(f"“{spec.description}” in simulated turn {stored.position + 1} {change}.")
    return lines, notes
