"""Reads one AG-UI run. Timestamps and ids are left out of the reply, so that a turn reads the same twice."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import jsonpatch
from jsonpointer import JsonPointerException

from studio.bots.connectors.agui.messages import Event, Message, Messages
from studio.bots.connectors.common.interrupts import show_question
from studio.bots.connectors.common.reading import ReportedError, optional, result_in, typed, words_in
from studio.bots.connectors.http.contract import read_tool_call
from studio.lib.conversation import Reply, ToolCall
from studio.lib.http import MAX_BODY_BYTES


@dataclass
class Thread:
    """What the client of an AG-UI agent keeps between runs."""

    state: Any
    has_state: bool
    messages: list[Message] = field(default_factory=list)
    # The schema of each awaited answer, by its interrupt's id.
    interrupts: dict[str, Any] = field(default_factory=dict)

    @property
    def slots(self) -> dict[str, Any] | None:
        if not (self.has_state and isinstance(self.state, dict)):
            return None
        # Some frameworks keep the conversation in the state too.
        return {key: value for key, value in self.state.items() if not (key == "messages" and isinstance(value, list))}


class Run:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._messages = Messages(thread.messages)
        self._events: list[Event] = []
        self._activities: dict[str, Any] = {}
        self._subagents: dict[str, str] = {}
        self._outcome: dict[str, Any] | None = None

    def read(self, events: Iterable[Event], reply: Reply) -> dict[str, ToolCall]:
        """Adds the run to its thread and to the reply. Returns the calls that await a result, by id."""
        for event in events:
            self._messages.take(event)
            self._take(event)
        if self._outcome is None:
            raise ValueError("the stream was cut short, before the run had finished")
        if self._outcome.get("type") == "cancelled":
            raise ValueError("the agent's run was cancelled before it had finished")
        calls = {key: read_tool_call(call["function"]) for key, call in self._messages.calls.items()}
        for message in self._messages.added:
            if message["role"] == "assistant":
                reply.texts += filter(str.strip, [words_in(message.get("content"))])
            elif message["role"] == "tool":
                self._add_result(message, calls)
        reply.payloads += self._activities.values()
        interrupts = optional(list, self._outcome.get("interrupts"))
        for interrupt in interrupts:
            show_question(reply, interrupt.get("message"))
            self._note("interrupt", reason=interrupt.get("reason"), value=interrupt.get("message"))
        reply.tool_calls = [*(reply.tool_calls or ()), *calls.values()]
        reply.events = [*(reply.events or ()), *self._events]
        self._thread.messages = self._messages.earlier + self._messages.added
        self._thread.interrupts = {typed(str, each["id"]): each.get("responseSchema") for each in interrupts}
        held = [interrupt.get("toolCallId") for interrupt in interrupts]
        return {key: call for key, call in calls.items() if "result" not in call and key not in held}

    def _take(self, event: Event) -> None:
        thread = self._thread
        match event["type"]:
            case "RUN_ERROR":
                raise ReportedError(event)
            case "RUN_FINISHED":
                self._outcome = optional(dict, event.get("outcome"))
            case "STATE_SNAPSHOT":
                thread.state, thread.has_state = event["snapshot"], True
            case "STATE_DELTA":
                thread.state, thread.has_state = _patched(thread.state, event["delta"]), True
            case "ACTIVITY_SNAPSHOT":
                self._activities[event["messageId"]] = event["content"]
            case "ACTIVITY_DELTA" if event["messageId"] in self._activities:
                self._activities[event["messageId"]] = _patched(self._activities[event["messageId"]], event["patch"])
            case "STEP_STARTED":
                self._note("step", name=event["stepName"])
            case "STEP_FINISHED":
                self._note("step_finished", name=event["stepName"])
            case "CUSTOM":
                self._note("custom", name=event["name"], value=event.get("value"))
            case "REASONING_START" | "THINKING_START":
                self._note("reasoning")
            case "SUBAGENT_STARTED":
                self._subagents[event["subagentRunId"]] = event["name"]
                self._note("subagent", name=event["name"])
            case "SUBAGENT_FINISHED" | "SUBAGENT_ERROR":
                name = self._subagents.get(event["subagentRunId"])
                self._note(event["type"].lower(), name=name, message=event.get("message"))

    def _note(self, kind: str, **details: Any) -> None:
        self._events.append({"type": kind} | {key: value for key, value in details.items() if value is not None})

    def _add_result(self, message: Message, calls: dict[str, ToolCall]) -> None:
        key, result = message["toolCallId"], result_in(message.get("content"))
        if key in calls:
            calls[key]["result"] = result
            return
        # The call was made in an earlier turn, and waited for approval.
        earlier = (call for sent in self._thread.messages for call in sent.get("toolCalls") or ())
        names = {call["id"]: call["function"]["name"] for call in earlier}
        self._note("tool_result", name=names.get(key), result=result)


def _patched(value: Any, patch: Any) -> Any:
    try:
        for change in typed(list, patch):
            value = jsonpatch.apply_patch(value, [change])
            # Each copy can double the state, so a short patch could fill the memory.
            if change["op"] == "copy" and len(json.dumps(value)) > MAX_BODY_BYTES:
                raise ValueError(f"its state grew past {MAX_BODY_BYTES / 1e6:g} MB")
    except (jsonpatch.JsonPatchException, JsonPointerException) as error:
        raise ValueError(f"it sent a change that does not fit its state ({error})") from None
    return value
