"""A simulated turn's exchange as it is stored, in `TurnResult.simulation` and in a talk."""

from collections.abc import Mapping
from typing import Any

from agents.simulating import SYSTEM
from runs.engine.records import Ended, Simulation
from runs.engine.simulated import out_of_messages
from studio.lib.conversation import Reply, last_turn, read_exchanges

Stored = Mapping[str, Any] | None


def as_stored(played: Simulation) -> dict[str, Any]:
    """Not masked yet."""
    return {
        "exchanges": [{**vars(exchange), "reply": vars(exchange.reply)} for exchange in played.exchanges],
        "unanswered": played.unanswered,
        "ended": played.ended,
        "character": played.character,
        "model": next((move.model for move in played.moves if move.model), ""),
        "tokens": sum(move.tokens for move in played.moves),
        "cost": sum(move.cost for move in played.moves),
        "fix": played.moves[-1].fix if played.moves else "",
    }


def evidence_of(played: Simulation) -> dict[str, Any]:
    asked = [{"prompt": move.prompt, "answer": move.raw} for move in played.moves if move.prompt]
    return {"system": SYSTEM, "asked": asked}


def recalled(stored: Stored) -> Simulation | None:
    """For grading again, which asks no simulator and so has no moves."""
    if stored is None:
        return None
    ended = Ended(stored["ended"] or Ended.BROKE)
    return Simulation(stored["character"], read_exchanges(stored["exchanges"]), stored["unanswered"], ended)


def exchanges_in(user: str, reply: Stored, simulation: Stored) -> list[dict[str, Any]]:
    """What was said in a stored turn of either sort, for `read_exchanges`. Nothing, if the turn broke."""
    if reply is None:
        return []
    return list(simulation["exchanges"]) if simulation else [{"user": user, "reply": reply}]


def replies_in(reply: Stored, simulation: Stored) -> list[Reply]:
    """Each reply of a stored turn by itself. All of them as one lack what came and went, or has a gap."""
    return [Reply(**exchange["reply"]) for exchange in exchanges_in("", reply, simulation)]


def last_turn_of(conversation: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return conversation[-len(last_turn(read_exchanges(conversation))) :]


def character_of(simulation: Stored) -> str:
    return str(simulation["character"]) if simulation else ""


def is_unfinished(simulation: Stored) -> bool:
    return simulation is not None and simulation["ended"] == Ended.NOT_YET


def shortfall(simulation: Stored) -> str:
    """Why a turn cannot pass although its conditions do, or ""."""
    is_short = simulation is not None and simulation["ended"] == Ended.LIMIT
    return out_of_messages(len(simulation["exchanges"])) if simulation and is_short else ""
