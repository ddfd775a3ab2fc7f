"""The names that a script can use, for the editor's completion and reference panel."""

from typing import NamedTuple


class ContextName(NamedTuple):
    name: str
    description: str


REFERENCE = [
    ContextName("conversation_state.slots", "All slots after this turn, as a dict."),
    ContextName("conversation_state.latest_message", "What the user said in this turn."),
    ContextName(
        "conversation_state.turns",
        "The conversation so far, this turn last. Each has user, replies, slots, tool_calls, events and buttons.",
    ),
    ContextName("bot_utterances", "The bot's replies in this turn, as a list of texts."),
    ContextName("events", "This turn's tool calls, slot changes and other events, as dicts with a “type”."),
    ContextName("variables", "The script's variables, with the condition's merged over them."),
    ContextName("llm_api", "The script's model, or None if it has no provider."),
    ContextName("llm_api.complete", "complete(prompt) gives the model's answer as text."),
    ContextName("llm_api.complete_json", "complete_json(prompt) gives the model's answer as parsed JSON."),
    ContextName("http", "Calls to hosts that an admin allowed. An answer has status_code, ok, text and json()."),
    ContextName("http.get", "get(url, params=, headers=, timeout=) gives the host's answer."),
    ContextName("http.post", "post(url, json=, data=, params=, headers=, timeout=) gives the host's answer."),
]
