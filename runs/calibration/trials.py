"""Tries agents on cases through the same conditions as a run, and counts the model calls before it makes any."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from agents.judging import VerdictStore
from agents.sandbox import ScriptLimits
from agents.spec import AgentSpec, JudgeSpec
from agents.toolkit import Toolkit
from conditions.kinds import read_condition
from conditions.scene import Scene
from conditions.verdicts import Verdict
from runs.calibration.answers import Answer
from runs.calibration.cases import Case
from runs.engine.stage import Stage
from runs.errands.progress import Progress
from studio.lib.conversation import Outcome, read_exchanges

_SCRIPTS_AT_ONCE = 4


@dataclass(eq=False)
class Trial:
    agent: AgentSpec
    case: Case
    # It stands if the request would still be the same, which it is not after a change of the provider's model.
    earlier: Answer | None = None
    # An edit may be the move away from a model that is gone, so the version before it cannot stop a preview.
    is_for_comparison: bool = False
    answer: Answer | None = None

    async def evaluate(self, toolkit: Toolkit) -> Verdict:
        condition = read_condition({self.agent.key: self.agent.name, **self.case.overrides, **self.case.when})
        return await condition.evaluate(Scene(read_exchanges(self.case.conversation), self.case.slots, toolkit))


@dataclass
class _Rehearsal:
    """A store that has something for every request, so that no model is asked. It notes what the real one lacks."""

    store: VerdictStore | None
    missing: set[str] = field(default_factory=set)

    async def find(self, request: str) -> dict[str, Any]:
        kept = await self.store.find(request) if self.store else None
        if not kept:
            self.missing.add(request)
        return kept or {"passed": False}

    def keep(self, request: str, verdict: dict[str, Any]) -> None:
        raise AssertionError("A rehearsal asked a model.")


class Trials:
    def __init__(self, stage: Stage, trials: Sequence[Trial]) -> None:
        self._stage = stage
        self._trials = trials
        # Trials that make the same request share its answer, so that chance cannot set them apart.
        self._alike: dict[Any, list[Trial]] = {}
        # Those groups whose answer is at hand. The progress leaves them out, so that it counts what the calls did.
        self._at_hand: list[list[Trial]] = []
        self.calls = 0
        self.is_upper_bound = False
        # Why no further trial could succeed, and the page on which that is put right.
        self.fault = self.fix = ""

    async def count_calls(self) -> None:
        rehearsal = _Rehearsal(self._stage.toolkit.verdicts)
        toolkit = replace(self._stage.toolkit, verdicts=rehearsal, reuse=True)
        lacking: dict[str, int] = {}
        for trial in self._trials:
            is_judge = isinstance(trial.agent, JudgeSpec)
            verdict = await trial.evaluate(toolkit) if is_judge else None
            request = verdict.request if verdict else ""
            if trial.earlier and trial.earlier.request == request:
                trial.answer = trial.earlier
                continue
            alike = self._alike.setdefault(request or (trial.agent.name, trial.case.digest), [])
            if not is_judge and trial.agent.asks_model and not alike:
                # Only running a script would tell how often it asks.
                self.calls, self.is_upper_bound = self.calls + ScriptLimits().llm_calls * trial.case.askings, True
            elif verdict and request:
                lacking[request] = len(rehearsal.missing.intersection(verdict.parts or [request]))
            alike.append(trial)
        self._at_hand = [self._alike.pop(request) for request, calls in lacking.items() if not calls]
        self.calls += sum(lacking.values())

    async def run(self, progress: Progress, on_answer: Callable[[Trial], Awaitable[None]]) -> None:
        """After `count_calls`. A trial that is not reached has no answer."""
        toolkit, masker = replace(self._stage.toolkit, reuse=True), self._stage.masker

        async def take(alike: list[Trial]) -> bool:
            verdict = await alike[0].evaluate(toolkit)
            is_out_of_reach = verdict.fatal or verdict.fix == "providers"
            if is_out_of_reach and not all(trial.is_for_comparison for trial in alike):
                self.fault, self.fix = verdict.message, verdict.fix
                return False
            passed = None if verdict.outcome is Outcome.ERROR else verdict.outcome is Outcome.PASSED
            texts = map(masker.text, (verdict.message, verdict.quote, verdict.model))
            answer = Answer(passed, *texts)._replace(request=verdict.request)
            for trial in alike:
                trial.answer = answer
                if not is_out_of_reach:
                    await on_answer(trial)
            return True

        for alike in self._at_hand:
            await take(alike)
        # Queueing no more calls than the model takes at once lets runs have their turns in between.
        at_once = max((provider.concurrency for provider in self._stage.plan.providers), default=_SCRIPTS_AT_ONCE)
        await progress.work_through(list(self._alike.values()), take, at_once=at_once)
