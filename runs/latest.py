"""The last that a bot said in a test, from a run or from talking, laid over the test as it stands now."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Prefetch, Sum, prefetch_related_objects
from django.db.models.functions import Length
from django.urls import reverse

from agents.models import Agent
from agents.toolkit import Toolkit
from conditions.models import Condition
from conditions.scene import Scene
from conditions.spec import ConditionSpec, blind_spot
from conditions.verdicts import Verdict
from runs.engine.simulated import character_in
from runs.models import RUNNING, UNFINISHED, WAITING, Errand, Result, Run, Talk, TurnResult, a_worker_is_alive
from runs.simulations import character_of, exchanges_in, is_unfinished
from runs.standing import NEWEST_REPLIES_FIRST, STALE, RowState, Standing, standings
from runs.transcript import Check, Step, steps_of
from studio.bots.models import Bot
from studio.lib.conversation import Exchange, Outcome, conversation_hashes, fingerprint, read_exchanges, roll_up
from studio.lib.loop import wait_for
from studio.lib.masking import Masker
from studio.lib.placeholders import fill_value
from studio.lib.routes import path_to
from studio.suites.filling import Filling
from studio.suites.models import Case, Turn

# A simulated turn's row grows while it is played.
_WRITTEN = {"turns": Count("pk"), "simulated": Sum(Length("simulation"))}

_OF_ERRAND, _OF_TALK = ("status", "created_at", "error"), ("started_at", "updated_at")


class _Newest(NamedTuple):
    """As much of a result as a poll needs."""

    pk: int
    status: str
    replied_at: datetime


def subject_of(case: Case, bot: Bot) -> str:
    return f"case {case.pk}, bot {bot.pk}"


@dataclass
class Heard:
    """One turn as it last went."""

    conversation_hash: str
    user: str
    reply: dict[str, Any] | None
    fault: str
    is_altered: bool
    simulation: dict[str, Any] | None
    wire_url: str
    simulator_url: str
    checks: dict[str | None, Check] = field(default_factory=dict)
    # The `repr` of each condition as it was written then.
    written: set[str] = field(default_factory=set)


@dataclass
class EditorStep(Step):
    turn: Turn | None = None
    # Beside each check, in order.
    conditions: list[Condition] = field(default_factory=list)
    heard: Heard | None = None
    # The conversation up to here, if it is up to date and a condition can be tried on it.
    scene: Scene | None = None
    earlier_slots: dict[str, Any] = field(default_factory=dict)
    # The reply answers a conversation, or comes from a bot, that has since been edited.
    is_outdated: bool = False

    @cached_property
    def form_url(self) -> str:
        return reverse("condition-form", args=[self.turn and self.turn.pk])

    @property
    def rows(self) -> list[tuple[Condition, Check]]:
        return list(zip(self.conditions, self.checks, strict=True))


class Latest:
    """Cheap to make, so that a poll can ask for `cursor` alone."""

    def __init__(self, case: Case, bot: Bot | None, row_id: str = "") -> None:
        self.case, self.bot, self.filling = case, bot, case.filling(row_id)
        # What was said before the test had rows is shown with the first.
        rows = {self.filling.row_id, ""} if self.filling.number == 1 else {self.filling.row_id}
        self.rows_to_come = 0
        self._newest: _Newest | None = None
        self.talk: Talk | None = None
        self.errand: Errand | None = None
        if bot:
            self.errand = Errand.objects.filter(subject=subject_of(case, bot)).only(*_OF_ERRAND).last()
            self.talk = Talk.objects.filter(case=case, bot=bot, row_uid__in=rows).only(*_OF_TALK).first()
            results = Result.objects.filter(case=case, run__bot=bot, row_uid__in=rows).order_by(*NEWEST_REPLIES_FIRST)
            self._newest = next(map(_Newest._make, results.values_list("pk", "status", "run__replied_at")[:1]), None)
            if self.filling.number:
                going = Run.objects.filter(bot=bot, finished_at=None)
                self.rows_to_come = Result.objects.filter(run__in=going, status__in=UNFINISHED, case=case).count()
        if self.talk and self._newest:
            if self.talk.updated_at > self._newest.replied_at:
                self._newest = None
            else:
                self.talk = None
        self.is_sending = bool(self.errand and self.errand.status in UNFINISHED)
        self.is_running = bool(self._newest and self._newest.status in UNFINISHED)
        self.is_busy = self.is_sending or self.is_running
        self.is_changing = self.is_busy or self.rows_to_come > 0
        self.no_worker = self.is_changing and not a_worker_is_alive()

    @cached_property
    def result(self) -> Result | None:
        return self._newest and Result.objects.select_related("run").filter(pk=self._newest.pk).first()

    @property
    def cursor(self) -> str:
        newest = self._newest
        result = newest and (
            newest.pk,
            newest.status,
            TurnResult.objects.filter(result=newest.pk).aggregate(**_WRITTEN),
        )
        return fingerprint(
            [result, self.talk and str(self.talk.updated_at), self.is_busy, self.no_worker, self.rows_to_come]
        )

    @property
    def when(self) -> datetime | None:
        return self.talk.updated_at if self.talk else self.result.run.replied_at if self.result else None

    @property
    def errand_fault(self) -> str:
        is_newest = self.errand and (self.when is None or self.errand.created_at > self.when)
        return self.errand.error if self.errand and is_newest else ""

    @cached_property
    def standing(self) -> Standing:
        return standings([self.case], self.bot)[self.case.pk]

    @property
    def offered_rows(self) -> list[RowState]:
        return self.standing.around(self.filling.number)

    @property
    def is_outdated(self) -> bool:
        return bool(self.result and self.standing.rows[max(0, self.filling.number - 1)].status == STALE)

    def _heard(self) -> dict[str, Heard]:
        """By the turn's id, in the order in which they were sent."""
        if self.talk:
            return {
                turn["id"]: Heard(
                    turn["conversation_hash"],
                    turn["user"],
                    turn["reply"],
                    turn["message"],
                    turn["is_altered"],
                    turn.get("simulation"),
                    path_to("talk-wire", self.talk.pk, position),
                    path_to("talk-simulator", self.talk.pk, position),
                )
                for position, turn in enumerate(self.talk.turns)
            }
        if not (result := self.result):
            return {}
        turns = list(result.turns.defer("evidence", "text"))
        turns = [turn for turn in turns if turn.repeat == result.deciding_repeat]
        attempt = result.deciding_attempt or max((turn.attempt for turn in turns), default=0)
        steps = steps_of(result, (turn for turn in turns if turn.attempt == attempt), result.run.plan)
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
                set(map(repr, frozen.get("conditions", []))),
            )
            for frozen, step in zip(result.test.get("turns", []), steps, strict=True)
            if step.stored
        }

    def steps(self) -> list[EditorStep]:
        turns, conditions = _turns_and_conditions(self.case)
        seeded = fill_value(self.case.settings.get("slots", {}), self.filling.given)
        specs = [self.filling.attempt(turn.spec)[0] for turn in turns]
        heard_by_id = self._heard()
        since = self.talk.started_at if self.talk else self.result and self.result.run.replied_at
        bot_changed = bool(self.bot and since and self.bot.changed_at > since)
        toolkit = Toolkit()
        bot_spec = self.bot.spec if self.bot else None
        used = {condition.agent for turn in turns for condition in conditions[turn.pk] if condition.agent}
        used |= {turn.simulator for turn in turns if turn.simulator}
        agents = {(agent.kind, agent.name): agent.spec for agent in used}
        conversation: list[Exchange] = []
        steps: list[EditorStep] = []
        is_whole, is_recast = True, False
        hashes = conversation_hashes(seeded, (spec.stimulus for spec in specs))
        for turn, spec, digest in zip(turns, specs, hashes, strict=True):
            step = EditorStep(len(steps) + 1, spec.user, "", [], turn=turn, conditions=conditions[turn.pk])
            step.is_greeting, step.simulated = turn.is_greeting, spec.as_data() if spec.simulate else None
            step.heard = heard = heard_by_id.get(turn.uid)
            step.earlier_slots = (conversation[-1].reply.slots or {}) if conversation else seeded
            if heard:
                step.reply, step.fault = heard.reply, "" if heard.reply else heard.fault
                step.simulation = heard.simulation
                is_recast |= character_of(heard.simulation) != character_in(spec, agents)
                if bot_changed or is_recast or heard.conversation_hash != digest:
                    step.status, step.is_outdated = "stale", True
                elif self.is_busy and is_unfinished(heard.simulation):
                    step.status, step.fault = RUNNING, ""
                elif heard.reply and is_whole:
                    conversation = conversation + read_exchanges(exchanges_in(spec.user, heard.reply, heard.simulation))
                    step.scene = None if heard.is_altered else Scene(conversation, seeded, toolkit)
            is_whole = is_whole and step.reply is not None and not step.is_outdated
            step.checks = [_check(condition, step, self.filling) for condition in step.conditions]
            for check in step.checks:
                check.warning = blind_spot(check.spec, bot_spec, agents)
            steps.append(step)
        untried = [(check, step.scene) for step in steps if step.scene for check in step.checks if _can_try(check)]
        verdicts = try_out([(check.spec, scene) for check, scene in untried])
        for (check, _), verdict in zip(untried, verdicts, strict=True):
            check.verdict, check.is_stale, check.is_tried = verdict, False, self.result is not None
        for step in steps:
            step.status = step.status or self._status(step)
        return steps

    def _status(self, step: EditorStep) -> str:
        if step.heard is None:
            was_in_run = (
                self.result and step.turn and any(t["id"] == step.turn.uid for t in self.result.test.get("turns", []))
            )
            return WAITING if self.is_busy else Outcome.SKIPPED if was_in_run else ""
        if step.reply is None:
            return Outcome.ERROR
        statuses = [check.status for check in step.checks]
        outcome = roll_up([*statuses, Outcome.ERROR] if step.shortfall else statuses)
        if outcome is not Outcome.PASSED:
            return outcome
        if "stale" in statuses:
            return "stale"
        return "unchecked" if "" in statuses or not statuses else outcome


def _turns_and_conditions(case: Case) -> tuple[list[Turn], dict[int, list[Condition]]]:
    """Prefetching the conditions would make a queryset for each turn, and joining an agent for each condition."""
    agents = Agent.objects.select_related("current__provider")
    turns = list(case.turns.all())
    conditions = list(Condition.objects.filter(turn__case=case))
    prefetch_related_objects([turn for turn in turns if turn.simulator_id], Prefetch("simulator", agents))
    prefetch_related_objects([each for each in conditions if each.agent_id], Prefetch("agent", agents))
    by_turn = defaultdict(list)
    for condition in conditions:
        by_turn[condition.turn_id].append(condition)
    return turns, by_turn


def _are_alike(one: ConditionSpec, other: ConditionSpec) -> bool:
    """Not by `==`, to which 1 and True are equal."""
    return one is other or fingerprint(one.as_data()) == fingerprint(other.as_data())


def _check(condition: Condition, step: EditorStep, filling: Filling) -> Check:
    before = step.heard.checks.get(condition.uid) if step.heard else None
    if before and step.heard and repr(condition.data) in step.heard.written:
        # It need not be validated a second time.
        condition.spec = before.spec
    spec, fault = filling.attempt(condition.spec)
    if fault:
        return Check(spec, Verdict(Outcome.ERROR, str(fault)).as_data(Masker()))
    if before is None or not before.verdict:
        return Check(spec)
    version = condition.agent.current.number if condition.agent and condition.agent.current else None
    is_same = _are_alike(before.spec, spec) and before.version == version
    return Check(spec, before.verdict, before.version, before.evidence, step.is_outdated or not is_same)


def _can_try(check: Check) -> bool:
    return check.spec.plain and (check.is_stale or not check.verdict)


def try_out(pairs: list[tuple[ConditionSpec, Scene]]) -> list[dict[str, Any]]:
    async def evaluate() -> list[dict[str, Any]]:
        verdicts = await asyncio.gather(*(spec.evaluate(scene) for spec, scene in pairs))
        return [verdict.as_data(Masker()) for verdict in verdicts]

    return wait_for(evaluate()) if pairs else []
