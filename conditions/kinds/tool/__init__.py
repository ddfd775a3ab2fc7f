from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from agents.spec import AgentName, AgentSpec
from conditions.across import Reach
from conditions.kinds.tool.renewing import renewed
from conditions.phrases import Phrase, code, notes, with_values
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.subjects import Subject
from conditions.values import MISSING, compared, described, differences, listed
from conditions.verdicts import CannotAcceptError, CannotTellError, Comparison, Verdict, holds
from studio.lib.conversation import Sight, ToolCall
from studio.lib.placeholders import AS_IT_IS, NUMBER, OR_NAME, TEXT, VALUE
from studio.lib.spec import AS_VALUE, FieldError, Flag, Name, Values
from studio.lib.text import count
from studio.lib.words import in_a_sentence


class Tool(ConditionSpec):
    key = "tool"
    label = "Tool call"
    explained = "A tool is something that the bot uses to look things up or to act, such as a flight search."
    takes_variables = {"tool": TEXT, "arguments": VALUE, "times": NUMBER, "before": TEXT}

    tool: Name
    arguments: Values = {}
    exact_arguments: Flag = False
    times: Annotated[int | None, Field(ge=0, strict=True), AS_VALUE, OR_NAME, AS_IT_IS] = None
    before: Name | None = None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.before == self.tool:
            raise FieldError("before", "A tool cannot be called before itself.")
        if self.before and self.times == 0:
            raise FieldError("before", "A tool that is called 0 times cannot come before another.")
        return self

    @property
    def _checks_arguments(self) -> bool:
        return bool(self.arguments) or self.exact_arguments

    @property
    def reach_at_end(self) -> Reach:
        """One call settles it even if another reply reported none. A count or an order needs them all."""
        return Reach.SOME if self.times is None and self.before is None else Reach.WHOLE

    def sentence(self) -> list[str | Phrase]:
        words: list[str | Phrase] = ["Tool", code(self.tool), self.either("is called", "is not called")]
        if self.times is not None:
            words.append("exactly once" if self.times == 1 else f"exactly {self.times} times")
        words += with_values(self.arguments)
        if self.before:
            words += ["before", code(self.before)]
        return [*words, *notes(no_other_arguments=self.exact_arguments)]

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return ["tool_calls", "arguments"] if self._checks_arguments else ["tool_calls"]

    @property
    def subjects(self) -> list[Subject]:
        is_absence = (self.times == 0) != self.negate
        return [Subject("tools", name, is_absence) for name in (self.tool, self.before) if name]

    @property
    def takes_new_value(self) -> bool:
        return not self.negate and self.times != 0

    def new_values(self, scenes: Sequence[Scene]) -> list[dict[str, Any]]:
        by_reply: list[list[ToolCall]] = [scene.reported("tool_calls") for scene in scenes]
        calls = [call for made in by_reply for call in made]
        if not calls:
            raise CannotAcceptError("The bot called no tool, so there is no new value.")
        named = [call for call in calls if call["name"] == self.tool]
        if not named:
            return [{"tool": call["name"]} for call in calls if call["name"] != self.before]
        faults = [len(self._faults(call)) for call in named]
        fewest = min(faults)
        if not fewest:
            counts = {sum(call in named and not self._faults(call) for call in made) for made in by_reply}
            if self.reach is Reach.EVERY and 0 in counts:
                raise CannotAcceptError("Some replies have such a call and others do not, so no one value passes.")
            if self.times is None or self.times in counts:
                raise CannotAcceptError("No other value would help: it failed on the order or number of the calls.")
            return [{"times": times} for times in counts if times]
        nearest = [call["arguments"] for call, size in zip(named, faults, strict=True) if size == fewest]
        return [{"arguments": renewed(self.arguments, given, more_keys=not self.exact_arguments)} for given in nearest]

    def follows_from(self, other: ConditionSpec) -> bool:
        is_bare = self.as_data().keys() <= {"id", "tool", "arguments", "when"}
        is_bare = is_bare and (self.reach is Reach.SOME or other.reach is Reach.EVERY)
        if is_bare and isinstance(other, Tool) and other.tool == self.tool and other.takes_new_value:
            return not any(differences(self.arguments, other.arguments, more_keys=True))
        return super().follows_from(other)

    async def check(self, scene: Scene) -> Verdict:
        calls: list[ToolCall] = scene.reported("tool_calls")
        visible = (scene.later[-1].reply if scene.later else scene.reply).visible_tools
        for name in filter(None, (self.tool, self.before)):
            if visible is not None and name not in visible:
                raise CannotTellError(
                    f"This bot was not given the tool {name} and has not been seen to call it, "
                    "so a call could go unseen."
                )
        named = {index: call for index, call in enumerate(calls) if call["name"] == self.tool}
        unreadable = [
            i for i, call in named.items() if self._checks_arguments and not isinstance(call["arguments"], dict)
        ]
        faults = {index: self._faults(call) for index, call in named.items() if index not in unreadable}
        matching = [index for index, found in faults.items() if not found]
        verdict = self._decide(calls, matching, faults)
        # A call whose arguments cannot be read matters only if it could have changed the verdict.
        for size in range(1, len(unreadable) + 1):
            for supposed in (unreadable[:size], unreadable[-size:]):
                if self._decide(calls, sorted(matching + supposed), faults).outcome is not verdict.outcome:
                    raise CannotTellError(self._why_unreadable(calls[unreadable[0]]))
        return verdict

    def _faults(self, call: ToolCall) -> list[tuple[str, Any, Any]]:
        if not self._checks_arguments:
            return []
        return list(differences(self.arguments, call["arguments"], more_keys=not self.exact_arguments))

    def _why_unreadable(self, call: ToolCall) -> str:
        if call["arguments"] is None:
            return f"The bot called {self.tool} but did not report its arguments, so they could not be checked."
        return f"The bot called {self.tool} with arguments that could not be read: {in_a_sentence(call['arguments'])}."

    def _decide(self, calls: list[ToolCall], matching: list[int], faults: dict[int, list[Any]]) -> Verdict:
        names = [call["name"] for call in calls]
        how = " with those arguments" if self._checks_arguments else ""
        happened = f"{self.tool} was called {count(len(matching), 'time')}{how}."
        if not matching and self.times != 0:
            return self._mismatch(faults) if faults else self._not_called(self.tool, names)
        if self.times is not None and len(matching) != self.times:
            return holds(False, happened, Comparison(str(self.times), str(len(matching)), "calls"))
        if self.before is None:
            return holds(True, happened)
        if self.before not in names:
            return self._not_called(self.before, names)
        is_first = matching[0] < names.index(self.before)
        order = Comparison(f"{self.tool}, {self.before}", ", ".join(names), "order", alike=False)
        return holds(is_first, f"{self.tool} was called{how} {'before' if is_first else 'after'} {self.before}.", order)

    @staticmethod
    def _not_called(tool: str, names: list[str]) -> Verdict:
        message = f"{tool} was not called in this turn. Tools called: {listed(names)}."
        return holds(
            False, message, Comparison(tool, ", ".join(names), actual_type="" if names else "no calls", alike=False)
        )

    def _mismatch(self, faults: dict[int, list[tuple[str, Any, Any]]]) -> Verdict:
        nearest = min(faults.values(), key=len)
        details = "; ".join(
            f"{path} is {described(actual)}, "
            + ("and was not expected" if wanted is MISSING else f"not {described(wanted)}")
            for path, wanted, actual in nearest
        )
        opening = (
            f"{self.tool} was called, but"
            if len(faults) == 1
            else f"No single call of {self.tool} matches. In the nearest,"
        )
        comparisons = [compared(wanted, actual, path) for path, wanted, actual in nearest]
        return holds(False, f"{opening} {details}.", *comparisons)
