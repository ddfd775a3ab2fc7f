from collections.abc import Mapping

from agents.spec import AgentName, AgentSpec
from conditions.spec import ConditionSpec, Phrase, Scene, code
from conditions.subjects import Subject, topic_of_event
from conditions.values import listed
from conditions.verdicts import CannotTellError, Comparison, Verdict, holds
from studio.lib.conversation import Sight, event_name
from studio.lib.placeholders import TEXT
from studio.lib.spec import Name
from studio.lib.text import normalise


class Event(ConditionSpec):
    key = "event"
    label = "Event"
    takes_variables = {"event": TEXT, "type": TEXT}

    event: Name
    type: Name | None = None

    def sentence(self) -> list[str | Phrase]:
        of_type: list[str | Phrase] = ["of type", code(self.type)] if self.type else []
        return ["Event", code(self.event), *of_type, self.either("happens", "does not happen")]

    def sights(self, agents: Mapping[AgentName, AgentSpec]) -> list[Sight]:
        return ["events"]

    @property
    def subjects(self) -> list[Subject]:
        # Without a type, only the bot's own names can tell what it is.
        topic = topic_of_event(self.type) if self.type else "events"
        return [Subject(topic, self.event, self.negate)] if topic else []

    async def check(self, scene: Scene) -> Verdict:
        events = scene.reported("events")
        wanted = f"{self.type} {self.event}" if self.type else self.event
        for event in events:
            if normalise(event_name(event)) == normalise(self.event) and self.type in (None, event["type"]):
                return holds(True, f"The event {wanted} happened in this turn.")
        visible = scene.reply.visible_events
        if visible is not None and (self.type or self.event) not in visible:
            raise CannotTellError(
                f"As it is set up, this bot reports only events of the types {listed(visible)}, so {wanted} could go "
                "unseen. Give the condition one of those types, or change the bot's settings."
            )
        seen = [" ".join(dict.fromkeys([event["type"], event_name(event)])) for event in events]
        comparison = Comparison(wanted, ", ".join(seen), actual_type="" if seen else "no events", alike=False)
        return holds(False, f"The event {wanted} did not happen in this turn. Events: {listed(seen)}.", comparison)
