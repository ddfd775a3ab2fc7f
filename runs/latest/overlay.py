"""Lays what was heard over what is written: which replies and verdicts still hold, and which an edit has overtaken."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from agents.toolkit import Toolkit
from conditions.kinds import KINDS
from conditions.scene import Scene
from conditions.spec import ConditionSpec, blind_spot
from conditions.verdicts import Verdict
from runs.engine.simulated import character_in
from runs.latest.heard import Heard
from runs.latest.trying import try_out
from runs.latest.written import WrittenCondition, WrittenTest
from runs.models import RUNNING, WAITING
from runs.simulations import character_of, exchanges_in, is_unfinished
from runs.standing import STALE
from runs.transcript import Check, Step
from studio.bots.spec import BotSpec
from studio.lib.conversation import Exchange, Outcome, conversation_hashes, fingerprint, read_exchanges, roll_up
from studio.lib.masking import Masker
from studio.lib.placeholders import fill_value
from studio.suites.filling import Filling
from studio.suites.models import Turn


@dataclass(kw_only=True)
class EditorStep(Step):
    turn: Turn
    heard: Heard | None
    earlier_slots: dict[str, Any]
    # Each condition's primary key, its spec before any variable is put in, and its check.
    rows: list[tuple[int, ConditionSpec, Check]] = field(default_factory=list)
    # The conversation up to here, if it is up to date and a condition can be tried on it.
    scene: Scene | None = None
    # The reply answers a conversation, or comes from a bot, that has since been edited.
    is_outdated: bool = False


@dataclass
class Overlay:
    written: WrittenTest
    filling: Filling
    heard: Mapping[str, Heard | None]
    bot: BotSpec | None
    bot_has_changed: bool
    is_busy: bool
    is_of_a_run: bool

    def steps(self) -> list[EditorStep]:
        steps = list(self._with_replies())
        has_blind_spots = bool(self.bot and self.bot.blind_spots)
        for step in steps:
            for condition in self.written.conditions[step.turn.pk]:
                spec, check = self._check(condition, step)
                if has_blind_spots:
                    check.warning = blind_spot(check.spec, self.bot, self.written.agents)
                step.rows.append((condition.pk, spec, check))
                step.checks.append(check)
        untried = [(check, step.scene) for step in steps if step.scene for check in step.checks if _can_try(check)]
        verdicts = try_out([(check.spec, scene) for check, scene in untried])
        for (check, _), verdict in zip(untried, verdicts, strict=True):
            check.verdict, check.is_stale, check.is_tried = verdict, False, self.is_of_a_run
        for step in steps:
            step.status = step.status or self._status(step)
        return steps

    def _with_replies(self) -> Iterator[EditorStep]:
        turns, toolkit = self.written.turns, Toolkit()
        seeded = fill_value(self.written.case.settings.get("slots", {}), self.filling.given)
        specs = [self.filling.attempt(turn.spec)[0] for turn in turns]
        hashes = conversation_hashes(seeded, (spec.stimulus for spec in specs))
        conversation: list[Exchange] = []
        is_whole, is_recast = True, False
        for number, (turn, spec, digest) in enumerate(zip(turns, specs, hashes, strict=True), 1):
            heard = self.heard.get(turn.uid)
            slots = (conversation[-1].reply.slots or {}) if conversation else seeded
            step = EditorStep(number, spec.user, "", [], turn=turn, heard=heard, earlier_slots=slots)
            step.is_greeting, step.simulated = turn.is_greeting, spec.as_data() if spec.simulate else None
            if heard:
                step.reply, step.fault = heard.reply, "" if heard.reply else heard.fault
                step.simulation = heard.simulation
                is_recast |= character_of(heard.simulation) != character_in(spec, self.written.agents)
                if self.bot_has_changed or is_recast or heard.conversation_hash != digest:
                    step.status, step.is_outdated = STALE, True
                elif self.is_busy and is_unfinished(heard.simulation):
                    step.status, step.fault = RUNNING, ""
                elif heard.reply and is_whole:
                    conversation = conversation + read_exchanges(exchanges_in(spec.user, heard.reply, heard.simulation))
                    step.scene = None if heard.is_altered else Scene(conversation, seeded, toolkit)
            is_whole = is_whole and step.reply is not None and not step.is_outdated
            yield step

    def _check(self, condition: WrittenCondition, step: EditorStep) -> tuple[ConditionSpec, Check]:
        known = step.heard.specs.get(repr(condition.data)) if step.heard else None
        written = known or KINDS[condition.kind].model_validate(condition.data)
        spec, fault = self.filling.attempt(written)
        if fault:
            return written, Check(spec, Verdict(Outcome.ERROR, str(fault)).as_data(Masker()))
        before = step.heard.checks.get(written.id) if step.heard else None
        if before is None or not before.verdict:
            return written, Check(spec)
        is_same = _are_alike(before.spec, spec) and before.version == condition.version
        return written, Check(spec, before.verdict, before.version, before.evidence, step.is_outdated or not is_same)

    def _status(self, step: EditorStep) -> str:
        if step.heard is None:
            return WAITING if self.is_busy else Outcome.SKIPPED if step.turn.uid in self.heard else ""
        if step.reply is None:
            return Outcome.ERROR
        statuses = [check.status for check in step.checks]
        outcome = roll_up([*statuses, Outcome.ERROR] if step.shortfall else statuses)
        if outcome is not Outcome.PASSED:
            return outcome
        if STALE in statuses:
            return STALE
        return "unchecked" if "" in statuses or not statuses else outcome


def _are_alike(one: ConditionSpec, other: ConditionSpec) -> bool:
    """Not by `==`, to which 1 and True are equal."""
    return one is other or fingerprint(one.as_data()) == fingerprint(other.as_data())


def _can_try(check: Check) -> bool:
    return check.spec.plain and (check.is_stale or not check.verdict)
