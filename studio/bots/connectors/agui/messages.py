"""The messages of one AG-UI run, put together from its events as the protocol's own client does."""

from typing import Any

from studio.bots.connectors.common.reading import joined, optional, typed

Event = dict[str, Any]
Message = dict[str, Any]


class Messages:
    def __init__(self, sent: list[Message]) -> None:
        self.earlier = sent
        self.added: list[Message] = []
        # This run's tool calls by id, in order, including any that a later snapshot leaves out.
        self.calls: dict[str, dict[str, Any]] = {}
        self._open: dict[str, str] = {}

    def take(self, event: Event) -> None:
        match event["type"]:
            case "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK":
                self._add_text(event, event.get("role") or "assistant")
            case "REASONING_MESSAGE_START" | "REASONING_MESSAGE_CONTENT" | "REASONING_MESSAGE_CHUNK":
                self._add_text(event, "reasoning")
            case "TOOL_CALL_START" | "TOOL_CALL_ARGS" | "TOOL_CALL_CHUNK":
                self._add_to_call(event)
            case "TOOL_CALL_RESULT":
                key = typed(str, event["toolCallId"])
                message = {"id": event.get("messageId") or f"{key}-result", "role": "tool", "toolCallId": key}
                self.added.append(message | {"content": event["content"]})
            case "REASONING_ENCRYPTED_VALUE":
                for owner in (*self.added, *self.calls.values()):
                    if owner["id"] == event["entityId"]:
                        owner["encryptedValue"] = event["encryptedValue"]
            case "MESSAGES_SNAPSHOT":
                self._replace(typed(list, event["messages"]))

    def _id(self, event: Event, key: str, stream: str) -> str:
        """A chunk without an id carries on with the one before."""
        self._open[stream] = typed(str, event.get(key) or self._open[stream])
        return self._open[stream]

    def _message(self, key: str, role: str) -> Message:
        for message in reversed(self.added):
            if message["id"] == key and (message["role"] == "reasoning") == (role == "reasoning"):
                return message
        self.added.append({"id": key, "role": role, "content": ""})
        return self.added[-1]

    def _add_text(self, event: Event, role: str) -> None:
        message = self._message(self._id(event, "messageId", "reasoning" if role == "reasoning" else "text"), role)
        message["content"] = joined(message.get("content") or "", event.get("delta"))

    def _add_to_call(self, event: Event) -> None:
        key = self._id(event, "toolCallId", "call")
        if key not in self.calls:
            function = {"name": event["toolCallName"], "arguments": ""}
            self.calls[key] = {"id": key, "type": "function", "function": function}
            parent = self._message(event.get("parentMessageId") or key, "assistant")
            parent["toolCalls"] = [*optional(list, parent.get("toolCalls")), self.calls[key]]
        function = self.calls[key]["function"]
        function["arguments"] = joined(function["arguments"], event.get("delta"))

    def _replace(self, snapshot: list[Message]) -> None:
        """A snapshot holds the whole conversation, of which only the end is this run's."""
        sent = [message["id"] for message in self.earlier]
        ids = [message["id"] for message in snapshot]
        if sent[-1] in ids:
            start = len(ids) - ids[::-1].index(sent[-1])
        else:
            ours = [i for i, message in enumerate(snapshot) if message["role"] == "user" or message["id"] in sent]
            start = max(ours, default=-1) + 1
        if new := snapshot[start:]:
            self.earlier, self.added = snapshot[:start] or self.earlier, new
            self.calls |= {call["id"]: call for message in new for call in optional(list, message.get("toolCalls"))}
