"""A conversation from a run, kept as a new test."""

from typing import Any

from django.db import transaction

from agents.models import published_agents
from conditions.kinds import read_condition
from runs.models import Result, TurnResult
from runs.scripting import Line, script_of
from studio.exchange.document import CaseDocument
from studio.exchange.importers.replies import call_check, reply_check
from studio.exchange.saving import save_cases
from studio.lib.conversation import Reply
from studio.suites.models import Case, Suite, next_position
from studio.suites.spec import MOST_TURNS

# Beside these, the keys of REPLY_CHECKS.
OWN_CONDITIONS = "own"


class CannotKeepError(Exception):
    pass


def _turn(written: dict[str, Any], line: Line, is_altered: bool, checks: str) -> dict[str, Any]:
    """A turn of the new test, from the old test's turn and one exchange of it."""
    turn = {"user": line.user} | {
        key: written[key] for key in ("greeting", "tool_results", "metadata") if key in written
    }
    if checks == OWN_CONDITIONS:
        return turn | {"conditions": line.conditions}
    if checks == "none" or not line.reply:
        return turn
    if is_altered:
        raise CannotKeepError(
            "A secret or a broken character was taken out of a stored reply, so the bot cannot be held to it."
        )
    reply = Reply(**line.reply)
    conditions = [reply_check(reply.text, checks)] if reply.text.strip() else []
    calls = [call_check(call["name"], call["arguments"]) for call in reply.tool_calls or ()]
    return turn | {"conditions": conditions + calls}


def _lines(written: dict[str, Any], stored: TurnResult) -> tuple[list[Line], list[str]]:
    if stored.simulation:
        return script_of(written, stored)
    if "simulate" in written:
        return [], []
    return [Line(written["user"], stored.reply, [own | {"id": None} for own in written.get("conditions", [])])], []


@transaction.atomic
def keep_as_test(
    result: Result, suite: Suite, name: str, checks: str = OWN_CONDITIONS, attempt: tuple[int, int] | None = None
) -> Case:
    """The turns that were sent in one repeat and attempt, by default the deciding one. Raises CannotKeepError."""
    repeat, number = attempt or (result.deciding_repeat, result.deciding_attempt)
    exchanges = result.turns.filter(repeat=repeat, attempt=number).defer("evidence")
    turns, lost = [], []
    for stored in exchanges:
        written = result.test["turns"][stored.position]
        lines, notes = _lines(written, stored)
        turns += [_turn(written, line, stored.is_altered, checks) for line in lines]
        lost += [{"file": f"run {result.run_id}", "reason": note} for note in notes if checks == OWN_CONDITIONS]
    if len(turns) > MOST_TURNS:
        raise CannotKeepError(f"That would make {len(turns):,} turns, and a test can have at most {MOST_TURNS:,}.")
    if not turns:
        raise CannotKeepError("Nothing was sent to the bot, so there is no conversation to keep.")
    agents = published_agents()
    for condition in (read_condition(condition) for turn in turns for condition in turn.get("conditions", [])):
        if condition.agent and condition.agent not in agents:
            raise CannotKeepError(f"The {' '.join(condition.agent)} is not in the studio. Choose other conditions.")
    test = CaseDocument.model_validate(
        {"name": name, "slots": result.test.get("slots", {}), "lost": lost, "turns": turns}
    )
    case = Case(suite=suite, position=next_position(suite.cases))
    save_cases([(case, test)], agents)
    return case
