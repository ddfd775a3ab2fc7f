"""A stored result laid out turn by turn, for pages."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from agents.spec import SimulatorSpec
from conditions.kinds import read_condition
from conditions.spec import ConditionSpec
from conditions.verdicts import Comparison
from runs.models import RUNNING, WAITING, Overruling, Result, TurnResult
from runs.review.originals import overrulings_of
from runs.simulations import is_unfinished, shortfall
from studio.lib.conversation import Outcome
from studio.suites.spec import USUAL_MESSAGES


@dataclass
class Check:
    """A condition and what is known of it."""

    spec: ConditionSpec
    # As it stands: a reviewer's "overruling" has turned its "outcome" round, and the rest is as it was given.
    verdict: dict[str, Any] = field(default_factory=dict)
    version: int | None = None
    # Where "What the judge saw" is found: a TurnResult and the condition's index in it.
    evidence: tuple[int, int] | None = None
    is_stale: bool = False
    # The verdict comes from trying it on a stored reply, not from a run.
    is_tried: bool = False
    # Why it could never be checked on the chosen bot.
    warning: str = ""
    # What its judge was asked, on pages that have read it.
    criterion: str = ""

    @property
    def status(self) -> str:
        return "stale" if self.is_stale else str(self.verdict.get("outcome", ""))

    @property
    def place(self) -> tuple[int, int] | None:
        """Where a run stored the verdict: a TurnResult and the condition's index in it."""
        return self.verdict.get("place")

    @property
    def overruling(self) -> Overruling | None:
        return self.verdict.get("overruling")

    @property
    def original(self) -> str:
        """The outcome before any overruling."""
        return self.overruling.original if self.overruling else str(self.verdict.get("outcome", ""))

    @property
    def comparisons(self) -> list[Comparison]:
        return [Comparison(*row) for row in self.verdict.get("comparisons", [])]


@dataclass
class Step:
    number: int
    user: str
    status: str
    checks: list[Check]
    reply: dict[str, Any] | None = None
    # Why the bot gave no reply.
    fault: str = ""
    stored: TurnResult | None = None
    is_greeting: bool = False
    # Of a simulated turn: its settings as a suite file holds them, and its exchange once there is one.
    simulated: dict[str, Any] | None = None
    simulation: dict[str, Any] | None = None
    simulator_version: int | None = None

    @property
    def most_messages(self) -> int:
        return int((self.simulated or {}).get("max_turns", USUAL_MESSAGES))

    @property
    def shortfall(self) -> str:
        return shortfall(self.simulation)

    @property
    def quotes(self) -> list[str]:
        return [check.verdict["quote"] for check in self.checks if "quote" in check.verdict and not check.is_stale]

    @property
    def passed(self) -> int:
        return sum(check.status == Outcome.PASSED for check in self.checks)

    @property
    def has_something_to_read(self) -> bool:
        return self.status != Outcome.PASSED or any(check.overruling or not check.spec.plain for check in self.checks)


def versions_in(plan: dict[str, Any]) -> dict[tuple[str, str], int | None]:
    return {(agent["kind"], agent["settings"]["name"]): agent["version"] for agent in plan["agents"]}


def steps_of(result: Result, turns: Iterable[TurnResult], plan: dict[str, Any], *, is_over: bool = True) -> list[Step]:
    """Every turn of the test, given the stored turns of one attempt."""
    stored_at = {turn.position: turn for turn in turns}
    versions = versions_in(plan)
    overruled = {(o.turn_id, o.index): o for o in overrulings_of(result)} if result.original_status else {}
    steps = []
    for position, turn in enumerate(result.test.get("turns", [])):
        specs = map(read_condition, turn.get("conditions", []))
        checks = [Check(spec, version=versions.get(spec.agent) if spec.agent else None) for spec in specs]
        step = Step(position + 1, turn["user"], Outcome.SKIPPED if is_over else WAITING, checks)
        step.is_greeting = turn.get("greeting", False)
        if "simulate" in turn:
            step.simulated, step.simulator_version = turn, versions.get((SimulatorSpec.key, turn["simulate"]))
        if stored := stored_at.get(position):
            step.stored, step.status, step.reply = stored, stored.outcome, stored.reply
            step.fault, step.simulation = "" if stored.reply else stored.message, stored.simulation
            if not is_over and is_unfinished(stored.simulation):
                step.status, step.fault = RUNNING, ""
            for index, (check, verdict) in enumerate(zip(checks, stored.verdicts, strict=False)):
                check.verdict = verdict | {"place": (stored.pk, index)}
                if overruling := overruled.get((stored.pk, index)):
                    check.verdict |= {"outcome": overruling.outcome, "overruling": overruling}
                check.evidence = (stored.pk, index) if verdict.get("has_evidence") else None
        steps.append(step)
    return steps
