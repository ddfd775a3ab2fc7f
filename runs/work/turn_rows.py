"""From the engine's record of a turn to its row."""

from collections.abc import Sequence
from typing import Any

from runs import simulations
from runs.engine.records import TurnRecord
from runs.models import TurnResult
from studio.lib.bulk import insert
from studio.lib.masking import Masker

_KEY = ("result", "repeat", "attempt", "position")
_REWRITTEN = ("outcome", "message", "reply", "simulation", "text", "is_altered", "verdicts", "evidence")


def stored_turn(record: TurnRecord, masker: Masker, *, encoding: bool = False) -> dict[str, Any]:
    """With `encoding`, the verdicts and the evidence may be JSON already, since looking for secrets makes it anyway."""
    real = vars(record.reply) if record.reply else None
    reply = masker.value(real)
    models = {str(index): verdict.evidence for index, verdict in enumerate(record.verdicts) if verdict.evidence}
    evidence: dict[str, Any] = {"wire": record.wire, "models": models}
    simulation, replies, is_altered = None, [reply] if reply else [], reply is not real and reply != real
    if record.simulation:
        played = simulations.as_stored(record.simulation)
        simulation = masker.value(played) | {"ended": played["ended"], "character": played["character"]}
        replies = [exchange["reply"] for exchange in simulation["exchanges"]]
        is_altered = simulation["exchanges"] != played["exchanges"]
        evidence["simulator"] = simulations.evidence_of(record.simulation)
    verdicts = encoding and masker.encoded_if_clean([verdict.unmasked() for verdict in record.verdicts])
    return {
        "conversation_hash": record.conversation_hash,
        "outcome": str(record.outcome),
        "message": record.message and masker.text(record.message),
        "reply": reply,
        "simulation": simulation,
        "text": "\n".join([text for said in replies for text in said["texts"]]),
        "is_altered": record.is_altered or is_altered,
        "verdicts": verdicts or [verdict.as_data(masker) for verdict in record.verdicts],
        "evidence": (encoding and masker.encoded_if_clean(evidence)) or masker.value(evidence),
    }


def save_turns(rows: Sequence[dict[str, Any]]) -> list[int]:
    """Gives their ids. A simulated turn may have a row already, from when it was under way."""
    simulated = [TurnResult(**row) for row in rows if row["simulation"]]
    if simulated:
        TurnResult.objects.bulk_create(simulated, update_conflicts=True, unique_fields=_KEY, update_fields=_REWRITTEN)
    rewritten, new = iter(simulated), iter(insert(TurnResult, [row for row in rows if not row["simulation"]]))
    return [next(rewritten).pk if row["simulation"] else next(new) for row in rows]
