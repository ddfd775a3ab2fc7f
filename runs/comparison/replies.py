"""One test's conversation beside the same test's in another run."""

from dataclasses import dataclass, field
from typing import Any

from runs.comparison.edits import edits, same_conditions, turn_twins
from runs.comparison.setups import Setups, differing
from runs.models import Result
from runs.transcript import Check, Step, steps_of
from studio.exchange.document import CaseDocument
from studio.lib.conversation import PARTS, fingerprint

_SHOWN = ("texts", "images", "payloads", "buttons")


def _parts(reply: dict[str, Any] | None, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: (reply or {}).get(name) or None for name in names}


def _messages(step: Step) -> list[str]:
    """Those of a simulated user, which differ from run to run."""
    return [exchange["user"] for exchange in step.simulation["exchanges"]] if step.simulation else []


@dataclass
class Beside:
    """A turn of this run and the same turn of the other."""

    here: Step
    there: Step
    # The other run's verdicts on the conditions that came out differently, by their position here.
    flipped: dict[int, Check] = field(default_factory=dict)

    def _differ(self, *names: str) -> list[str]:
        return differing(_parts(self.there.reply, names), _parts(self.here.reply, names))

    @property
    def says_the_same(self) -> bool:
        is_asked_alike = _messages(self.here) == _messages(self.there)
        return bool(self.here.reply and self.there.reply) and is_asked_alike and not self._differ(*_SHOWN)

    @property
    def other_doings(self) -> str:
        """What differs out of the user's sight."""
        changed = self._differ("slots", "tool_calls", "events") if self.here.reply and self.there.reply else []
        return " and ".join(label for part, label in PARTS.items() if part in changed)

    @property
    def doings_may_explain(self) -> bool:
        """A verdict turned on the same words, and it is not one that shows expected beside actual by itself."""
        return self.says_the_same and any(not check.spec.plain for check in self.flipped.values())

    @property
    def texts(self) -> tuple[str, str] | None:
        """The other run's and this one's, where nothing but the text needs to be shown."""
        here, there = self.here.reply, self.there.reply
        if self.there.simulation or not (here and there and any(here["texts"]) and any(there["texts"])):
            return None
        return (
            None if any(_parts(there, _SHOWN[1:]).values()) else ("\n".join(there["texts"]), "\n".join(here["texts"]))
        )

    @property
    def was_led_up_to_differently(self) -> bool:
        here, there = self.here.stored, self.there.stored
        return bool(here and there and here.conversation_hash != there.conversation_hash)


@dataclass
class Earlier:
    result: Result
    # By the number of the turn in this run.
    turns: dict[int, Beside]
    edits: list[str]
    changes: list[str]


def earlier(result: Result, steps: list[Step], drawn: range, other: Result, setups: Setups) -> Earlier:
    """`steps` are those of `result` that the page shows, and `drawn` the numbers of those that are not folded."""
    deciding = other.turns.filter(repeat=other.deciding_repeat, attempt=other.deciding_attempt)
    there = steps_of(other, deciding.defer("evidence", "text"), setups.there.run.plan)
    now = CaseDocument.model_validate(result.test)
    then = now if fingerprint(result.test) == fingerprint(other.test) else CaseDocument.model_validate(other.test)
    turns, answered = {}, []
    for position, twin in turn_twins(now, then).items():
        if position + 1 not in drawn and not any("model" in check.verdict for check in steps[position].checks):
            continue
        beside = turns[position + 1] = Beside(steps[position], there[twin])
        for index, index_there in same_conditions(now.turns[position], then.turns[twin], setups.names_there).items():
            check, check_there = beside.here.checks[index], beside.there.checks[index_there]
            if check.verdict and check_there.verdict and check.status != check_there.status:
                beside.flipped[index] = check_there
            models = check.verdict.get("model"), check_there.verdict.get("model")
            asked = setups.here.model_of(check.spec.agent), setups.there.model_of(check_there.spec.agent)
            # A provider may put another model behind the same name.
            if all(models) and models[0] != models[1] and len({model and model.name for model in asked}) == 1:
                answered.append(f"The model that answered is {models[0]}. It was {models[1]} in run {other.run_id}.")
    changes = [*setups.of_conditions(now.askers), *dict.fromkeys(answered)]
    return Earlier(other, turns, list(edits(result.test, other.test, setups.names_there)), changes)
