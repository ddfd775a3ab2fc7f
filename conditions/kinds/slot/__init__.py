from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from agents.sandbox import Sandbox
from agents.spec import AgentName, AgentSpec
from conditions import patterns
from conditions.across import Reach
from conditions.phrases import Phrase, code, notes
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.subjects import Subject
from conditions.values import MISSING, as_number, compared, described, look_up, matches, spelt
from conditions.verdicts import CannotAcceptError, CannotTellError, Verdict, holds
from studio.lib.conversation import Sight
from studio.lib.placeholders import NUMBER, PATTERN, TEXT, VALUE, Use, lone_name
from studio.lib.spec import AS_TEXT, FieldError, Flag, Name, Unquoted, Value
from studio.lib.text import normalise
from studio.lib.words import in_words

VERBS = {
    "set": ("is set", "is not set"),
    "unset": ("is not set", "is set"),
    "equals": ("equals", "does not equal"),
    "contains": ("contains", "does not contain"),
    "regex": ("matches", "does not match"),
    "greater": ("is greater than", "is not greater than"),
    "less": ("is less than", "is not less than"),
}
_USES = {
    match: {"slot": TEXT, "value": use}
    for match, use in {"equals": VALUE, "contains": VALUE, "regex": PATTERN, "greater": NUMBER, "less": NUMBER}.items()
}


class Slot(ConditionSpec):
    key = "slot"
    label = "Slot"
    explained = "A slot is something that the bot remembers during a conversation, such as the destination."
    null_matters = ("value",)

    slot: Name
    match: Annotated[Literal["equals", "contains", "regex", "greater", "less"], AS_TEXT] = "equals"
    value: Value = None
    # Expected text does not match the number or boolean that it spells.
    same_type: Flag = False
    this_turn: Flag = False
    # With `this_turn`: only the last value that it was given counts.
    last_value: Flag = False
    with_opening: Flag = False

    @model_validator(mode="before")
    @classmethod
    def _read_patterns_as_typed(cls, data: Any) -> Any:
        if isinstance(data, dict) and isinstance(value := data.get("value"), Unquoted):
            if not value.typed:
                raise FieldError("value", 'It has no value. Write null for an unset slot, or "" for empty text.')
            if data.get("match") == "regex":
                return data | {"value": value.typed}
        return data

    @model_validator(mode="after")
    def _value_suits_match(self) -> Self:
        for setting in ("last_value", "with_opening"):
            if getattr(self, setting) and not self.this_turn:
                raise FieldError(setting, "This goes only with a value that is given in this turn (this_turn).")
        if self.match != "equals" and self.value in (None, ""):
            raise FieldError("value", f"“{self.match}” needs a value.")
        if self.match == "regex" and not isinstance(self.value, str):
            raise FieldError("value", "A regex must be text.")
        if self.match in ("greater", "less") and as_number(self.value) is None and not lone_name(self.value):
            raise FieldError("value", "It must be a number.")
        return self

    @property
    def uses(self) -> Mapping[str, Use]:
        return _USES[self.match]

    @property
    def test(self) -> str:
        """`match`, or "set" or "unset"."""
        if "value" not in self.model_fields_set:
            return "set"
        return "unset" if self.value is None else self.match

    def as_data(self) -> dict[str, Any]:
        return super().as_data() | ({"value": None} if self.test == "unset" else {})

    @property
    def reach_at_end(self) -> Reach:
        return Reach.WHOLE if self.last_value else Reach.SOME if self.this_turn else Reach.LAST

    def sentence(self) -> list[str | Phrase]:
        words = in_words if self.match in ("equals", "contains") else spelt
        value = [] if self.value is None else [code(words(self.value))]
        verb = self.either(*VERBS[self.test])
        switches = notes(
            same_type=self.same_type,
            at_some_point_in_this_turn=self.this_turn and not self.last_value,
            by_its_last_change_in_this_turn=self.last_value,
            session_start_included=self.with_opening,
        )
        return ["Slot", code(self.slot), verb, *value, *switches]

    async def verify(self, sandbox: Sandbox, agents: Mapping[Any, Any], *, saving: bool) -> None:
        if self.match == "regex":
            await patterns.refuse_bad_pattern(sandbox, "value", str(self.value))

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return ["slots"]

    @property
    def subjects(self) -> list[Subject]:
        return [Subject("slots", self.slot, is_absence=(self.test == "unset") != self.negate)]

    @property
    def takes_new_value(self) -> bool:
        return not self.negate and self.test in ("equals", "unset")

    def new_values(self, scenes: Sequence[Scene]) -> list[dict[str, Any]]:
        if self.this_turn:
            given = [value for scene in scenes for value in self._assignments(scene)]
        else:
            given = [look_up(scene.reported("slots"), self.slot) for scene in scenes]
        if values := [{"value": value} for value in given if value is not None]:
            return values
        raise CannotAcceptError("The slot has no value now. If that is right, edit the condition to say “is not set”.")

    async def check(self, scene: Scene) -> Verdict:
        if self.this_turn:
            return await self._check_this_turn(scene)
        actual = look_up(scene.reported("slots"), self.slot)
        state = f"Slot {self.slot} is {'not set' if actual is None else described(actual)}."
        if await self._accepts(actual, scene):
            return holds(True, state)
        if self.negate or self.test in ("set", "unset"):
            return holds(False, state)
        wanted = "Expected" if self.match == "equals" else f"Expected a value that {VERBS[self.match][0]}"
        comparison = compared(self.value, MISSING if actual is None else actual, alike=self.match == "equals")
        return holds(False, f"{state} {wanted} {described(self.value)}.", comparison)

    async def _accepts(self, actual: Any, scene: Scene) -> bool:
        test = self.test
        if actual is None or test in ("set", "unset"):
            return (actual is None) == (test == "unset")
        if test == "equals":
            return self._equals(actual)
        if test == "contains" and isinstance(actual, list):
            return any(map(self._equals, actual))
        if test in ("greater", "less"):
            number, bound = as_number(actual), as_number(self.value)
            if number is None or bound is None:
                raise CannotTellError(f"Slot {self.slot} is {described(actual)}, which is not a number.")
            return number > bound if test == "greater" else number < bound
        if isinstance(actual, dict | list):
            raise CannotTellError(f"Slot {self.slot} is {described(actual)}, which “{test}” cannot look into.")
        if self.same_type and isinstance(self.value, str) and not isinstance(actual, str):
            return False
        if test == "regex":
            return await patterns.search(scene.toolkit.sandbox, str(self.value), [spelt(actual)]) is not None
        return normalise(spelt(self.value)) in normalise(spelt(actual))

    def _equals(self, actual: Any) -> bool:
        return matches(self.value, actual) and (not self.same_type or matches(actual, self.value))

    async def _check_this_turn(self, scene: Scene) -> Verdict:
        given = self._assignments(scene)
        doubt = None
        for value in given:
            try:
                if await self._accepts(value, scene):
                    return holds(True, f"Slot {self.slot} was given {described(value)} in this turn.")
            except CannotTellError as error:
                doubt = error
        if doubt:
            raise doubt
        # Where assignments are reported, a slot that the first turn did not assign had its value from the start.
        at_start = None if scene.reply.reports_assignments else dict(scene.seeded_slots)
        earlier = scene.earlier[-1].reply.slots if scene.earlier else at_start
        if not given and earlier is not None and scene.reply.slots is not None:
            before, after = look_up(earlier, self.slot), look_up(scene.reply.slots, self.slot)
            changed = not (matches(before, after) and matches(after, before))
            if changed and await self._accepts(after, scene):
                return holds(True, f"Slot {self.slot} changed to {described(after)} in this turn.")
        events = [event for exchange in [*scene.conversation, *scene.later] for event in exchange.reply.events or ()]
        is_reported = scene.reply.reports_assignments or any(event["type"] == "slot" for event in events)
        if scene.reply.events is not None and is_reported:
            values = ", ".join(map(described, given)) or "no value"
            return holds(False, f"Slot {self.slot} was given {values} in this turn.")
        now = look_up(scene.reported("slots"), self.slot)
        if earlier is None:
            raise CannotTellError(
                f"Slot {self.slot} is {described(now)}, but the bot did not report its slots in the turn before. "
                "Whether it was given the value in this turn cannot be told."
            )
        raise CannotTellError(
            f"The bot reports only its slots after each turn, and slot {self.slot} did not change to that value "
            f"(it is {described(now)}). Whether it was given the value during the turn cannot be told."
        )

    def _assignments(self, scene: Scene) -> list[Any]:
        names = (normalise(self.slot), normalise(self.slot.partition(".")[0]))
        given = [
            look_up({event["name"]: event.get("value")}, self.slot)
            for event in [*(scene.reply.opening_events if self.with_opening else ()), *(scene.reply.events or ())]
            if event["type"] == "slot" and isinstance(event.get("name"), str) and normalise(event["name"]) in names
        ]
        return given[-1:] if self.last_value else given
