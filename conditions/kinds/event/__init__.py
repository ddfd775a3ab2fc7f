from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import Field

from agents.spec import AgentName, AgentSpec
from conditions.across import Reach
from conditions.phrases import Phrase, code, notes, with_values
from conditions.scene import Scene
from conditions.spec import ConditionSpec
from conditions.subjects import Subject, topic_of_event
from conditions.values import as_number, differences, listed
from conditions.verdicts import CannotTellError, Comparison, Verdict, holds
from studio.lib.conversation import Sight, event_name
from studio.lib.placeholders import TEXT, VALUE
from studio.lib.spec import AS_VALUE, FilledText, Flag, Name, Values
from studio.lib.text import normalise, quoted
from studio.lib.words import in_a_sentence


def _label(event: Mapping[str, Any]) -> str:
    return " ".join(dict.fromkeys([event["type"], event_name(event)]))


class Event(ConditionSpec):
    key = "event"
    label = "Event"
    explained = "An event is a step that the bot says it took, such as working out what the user wants."
    takes_variables = {"event": TEXT, "type": TEXT, "or_names": VALUE, "details": VALUE, "after": VALUE}

    event: Name
    type: Name | None = None
    or_names: Annotated[list[Name], Field(max_length=200)] = []
    details: Values = {}
    min_confidence: Annotated[float | None, Field(ge=0, le=1, strict=True), AS_VALUE] = None
    # Events that must come first, in this order. Each is a name, or a type and a name.
    after: Annotated[list[FilledText], Field(max_length=200)] = []
    with_opening: Flag = False

    @property
    def _names(self) -> list[str]:
        return [self.event, *self.or_names]

    @property
    def reach_at_end(self) -> Reach:
        return Reach.WHOLE if self.after else Reach.SOME

    def sentence(self) -> list[str | Phrase]:
        words: list[str | Phrase] = ["Event", code(self.event)]
        words += [word for name in self.or_names for word in ("or", code(name))]
        words += ["of type", code(self.type)] if self.type else []
        words.append(self.either("happens", "does not happen"))
        words += with_values(self.details)
        if self.min_confidence is not None:
            words += ["with a confidence of at least", code(f"{self.min_confidence:g}")]
        words += ["after", code(", then ".join(self.after))] if self.after else []
        return [*words, *notes(session_start_included=self.with_opening)]

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return ["events"]

    @property
    def subjects(self) -> list[Subject]:
        # Without a type, only the bot's own names can tell what it is.
        topic = topic_of_event(self.type) if self.type else "events"
        named = [(topic, name) for name in self._names]
        for earlier in self.after:
            kind, _, name = earlier.partition(" ")
            named.append((topic_of_event(kind), name) if name else ("events", earlier))
        return [Subject(topic, name, self.negate) for topic, name in named if topic]

    async def check(self, scene: Scene) -> Verdict:
        events = [*(scene.reply.opening_events if self.with_opening else ()), *scene.reported("events")]
        names = " or ".join(self._names)
        wanted = f"{self.type} {names}" if self.type else names
        how = "".join(f" with {key} {in_a_sentence(value)}" for key, value in self.details.items())
        how += f" with a confidence of at least {self.min_confidence:g}" if self.min_confidence is not None else ""
        how += f" after {', then '.join(self.after)}" if self.after else ""
        later = self._later(events)
        fitting = [e for e in later if self._is_named(e) and not any(differences(self.details, e, more_keys=True))]
        if self._is_sure_enough(fitting):
            return holds(True, f"The event {wanted} happened in this turn{how}.")
        visible = scene.reply.visible_events
        if visible is not None:
            unseen = [self.type] if self.type else self._names
            if not later:
                unseen += [earlier.partition(" ")[0] for earlier in self.after]
            if not set(unseen) <= set(visible):
                raise CannotTellError(
                    f"As it is set up, this bot reports only events of the types {listed(visible)}, so {wanted} could "
                    "go unseen. Give the condition one of those types, or change the bot's settings."
                )
        seen = [(_label(event), self._checked_details(event)) for event in events]
        actual = ", ".join(label + details for label, details in seen)
        comparison = Comparison(wanted + how, actual, actual_type="" if seen else "no events", alike=False)
        happened = ", ".join(quoted(label) + details for label, details in seen) or "none"
        return holds(False, f"The event {wanted} did not happen in this turn{how}. Events: {happened}.", comparison)

    def _is_named(self, event: Mapping[str, Any]) -> bool:
        return self.type in (None, event["type"]) and normalise(event_name(event)) in map(normalise, self._names)

    def _later(self, events: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
        rest = iter(events)
        for earlier in map(normalise, self.after):
            next((e for e in rest if earlier in (normalise(event_name(e)), normalise(_label(e)))), None)
        return list(rest)

    def _is_sure_enough(self, events: Sequence[Mapping[str, Any]]) -> bool:
        if self.min_confidence is None:
            return bool(events)
        confidences = [as_number(event.get("confidence")) for event in events]
        if any(found is not None and float(found) >= self.min_confidence for found in confidences):
            return True
        if None in confidences:
            raise CannotTellError(f"The bot did not report its confidence in {self.event}, so it could not be checked.")
        return False

    def _checked_details(self, event: Mapping[str, Any]) -> str:
        keys = [*self.details, *(["confidence"] if self.min_confidence is not None else [])]
        details = {key: event[key] for key in keys if key in event and self._is_named(event)}
        return f" {in_a_sentence(details)}" if details else ""
