"""A conversation from a run, kept as a new test."""

from typing import Any

from django.db import transaction

from agents.models import published_agents
from conditions.kinds import read_condition
from runs.models import Result, TurnResult
from studio.exchange.document import CaseDocument
from studio.exchange.importers.replies import call_check, reply_check
from studio.exchange.saving import save_cases
from studio.lib.conversation import Reply
from studio.suites.models import Case, Suite, next_position

# Beside these, the keys of REPLY_CHECKS.
OWN_CONDITIONS = "own"


class CannotKeepError(Exception):
    pass


def _turn(written: dict[str, Any], stored: TurnResult, checks: str) -> dict[str, Any]:
    """A turn of the new test, from the old test's turn and one exchange of it."""
    turn: dict[str, Any] = {key: written[key] for key in ("user", "greeting", "tool_results") if key in written}
    if checks == OWN_CONDITIONS:
        return turn | {"conditions": [condition | {"id": None} for condition in written.get("conditions", [])]}
    if checks == "none" or not stored.reply:
        return turn
    if stored.is_altered:
        raise CannotKeepError(
            "A secret or a broken character was taken out of a stored reply, so the bot cannot be held to it."
        )
    reply = Reply(**stored.reply)
    conditions = [reply_check(reply.text, checks)] if reply.text.strip() else []
    calls = [call_check(call["name"], call["arguments"]) for call in reply.tool_calls or ()]
    return turn | {"conditions": conditions + calls}


@transaction.atomic
def keep_as_test(
    result: Result, suite: Suite, name: str, checks: str = OWN_CONDITIONS, attempt: tuple[int, int] | None = None
) -> Case:
    """The turns that were sent in one repeat and attempt, by default the deciding one. Raises CannotKeepError."""
    repeat, number = attempt or (result.deciding_repeat, result.deciding_attempt)
    exchanges = result.turns.filter(repeat=repeat, attempt=number).defer("evidence")
    turns = [_turn(result.test["turns"][stored.position], stored, checks) for stored in exchanges]
    if not turns:
        raise CannotKeepError("Nothing was sent to the bot, so there is no conversation to keep.")
    agents = published_agents()
    for condition in (read_condition(condition) for turn in turns for condition in turn.get("conditions", [])):
        if condition.agent and condition.agent not in agents:
            raise CannotKeepError(f"The {' '.join(condition.agent)} is not in the studio. Choose other conditions.")
    test = CaseDocument.model_validate({"name": name, "slots": result.test.get("slots", {}), "turns": turns})
    case = Case(suite=suite, position=next_position(suite.cases))
    save_cases([(case, test)], agents)
    return case
