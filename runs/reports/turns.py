"""The turns and conditions of the run report. A run has very many, so they are read as plain rows."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from conditions.kinds import read_condition
from conditions.spec import ConditionSpec
from conditions.verdicts import Comparison
from runs.models import Overruling, Result, TurnResult
from runs.simulations import shortfall
from runs.transcript import versions_in
from studio.lib.conversation import PARTS, Outcome, roll_up

_OF_VERDICT = ("quote", "model", "tokens", "cost", "reused", "printed")
_REPORTED = (*PARTS, "seconds")


class Sentence(str):
    """A condition in words. It is plain text to most reports, and the HTML one styles it from its phrases."""

    __slots__ = ("spec",)
    spec: ConditionSpec

    @classmethod
    def of(cls, spec: ConditionSpec) -> Self:
        sentence = cls(spec.description)
        sentence.spec = spec
        return sentence


class Stored(NamedTuple):
    """Fields of a TurnResult."""

    result_id: int
    pk: int
    repeat: int
    attempt: int
    position: int
    outcome: str
    message: str
    reply: dict[str, Any] | None
    simulation: dict[str, Any] | None
    verdicts: list[dict[str, Any]]


def overruling_report(overruling: Overruling) -> dict[str, Any]:
    return {
        "original_outcome": overruling.original,
        "outcome": overruling.outcome,
        "author": overruling.author_name,
        "reason": overruling.reason,
        "at": overruling.created_at.isoformat(),
    }


def _doings(reply: dict[str, Any]) -> dict[str, Any]:
    data = {key: reply[key] for key in _REPORTED if reply[key] is not None}
    for key in ("images", "payloads"):
        if reply[key]:
            data[key] = reply[key]
    return data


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


class Turns:
    """Those of some results. `brief` leaves out the conditions that passed, and `evidence` adds what models saw."""

    def __init__(self, results: Sequence[Result], plan: dict[str, Any], *, brief: bool, evidence: bool) -> None:
        self._versions, self._brief = versions_in(plan), brief
        stored = TurnResult.objects.filter(result__in=[result.pk for result in results])
        self._stored: Mapping[int, list[Stored]] = defaultdict(list)
        judged = False
        for turn in map(Stored._make, stored.values_list(*Stored._fields)):
            self._stored[turn.result_id].append(turn)
            judged = judged or (evidence and any("has_evidence" in verdict for verdict in turn.verdicts))
        self._evidence = dict(stored.order_by().values_list("pk", "evidence")) if judged else {}

    def attempts(self, result: Result) -> int:
        return max((turn.attempt for turn in self._stored[result.pk]), default=0)

    def of(self, result: Result, overrulings: Sequence[Overruling]) -> list[dict[str, Any]]:
        """Every turn of the test, as it went in the attempt that decided it."""
        stored_at = {turn.position: turn for turn in self._stored[result.pk] if result.is_decided_by(turn)}
        overruled = {(overruling.turn_id, overruling.index): overruling for overruling in overrulings}
        turns = []
        for position, written in enumerate(result.test.get("turns", [])):
            stored = stored_at.get(position)
            data = {"user": written["user"], "replies": [], "outcome": Outcome.SKIPPED, "conditions": []}
            if stored:
                data |= self._played(written, stored, overruled)
            if "simulate" in written:
                data |= _simulated(written, stored.simulation if stored else None)
            turns.append(data)
        return turns

    def _played(
        self, written: dict[str, Any], stored: Stored, overruled: Mapping[tuple[int, int], Overruling]
    ) -> dict[str, Any]:
        conditions: list[dict[str, Any]] = []
        data: dict[str, Any] = {"outcome": stored.outcome, "conditions": conditions}
        if stored.message:
            data["message"] = stored.message
        if stored.reply:
            data["replies"] = stored.reply["texts"]
            data |= _doings(stored.reply)
        for index, (settings, verdict) in enumerate(zip(written.get("conditions", []), stored.verdicts, strict=False)):
            overruling = overruled.get((stored.pk, index))
            if self._brief and verdict["outcome"] == "passed" and not overruling:
                continue
            conditions.append(condition := self._condition(read_condition(settings), verdict))
            if self._evidence and verdict.get("has_evidence"):
                condition |= self._evidence[stored.pk]["models"][str(index)]
            if overruling:
                condition |= {"outcome": overruling.outcome, "original_outcome": overruling.original}
                condition["overruling"] = overruling_report(overruling)
                short = [Outcome.ERROR] if shortfall(stored.simulation) else []
                data["original_outcome"] = roll_up([*(given["outcome"] for given in stored.verdicts), *short])
        return data

    def _condition(self, spec: ConditionSpec, verdict: dict[str, Any]) -> dict[str, Any]:
        data = {
            "outcome": verdict["outcome"],
            "message": verdict.get("message", ""),
            "id": spec.id,
            "kind": spec.key,
            "condition": Sentence.of(spec),
        }
        for key in _OF_VERDICT:
            if key in verdict:
                data[key] = verdict[key]
        if (agent := spec.agent) and (version := self._versions.get(agent)):
            data["version"] = version
        if rows := verdict.get("comparisons"):
            comparisons = (Comparison(*row) for row in rows)
            data["comparisons"] = [{"label": c.label, "expected": c.expected, "actual": c.actual} for c in comparisons]
        return data
