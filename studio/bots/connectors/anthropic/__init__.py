from typing import Any
from urllib.parse import urlsplit

from studio.bots.connectors.anthropic.answers import read_answer
from studio.bots.connectors.common.model_bot import Message, ModelBot, Step
from studio.bots.connectors.common.protocol import with_path
from studio.bots.connectors.common.reading import last_of_type
from studio.lib.model_apis import ANTHROPIC_URL, anthropic_root

# The version that the pinned SDK sends. A test compares the two.
API_VERSION = "2026-10-21"
# The API wants a limit in every request.
DEFAULT_MAX_TOKENS = 4096


class AnthropicBot(ModelBot):
    key = "anthropic"
    label = "Anthropic"
    summary = "Claude with your system prompt and tools, through Anthropic’s API or a gateway that speaks it."
    hosted_url = ANTHROPIC_URL
    api_name = "Messages API"
    stream_end = last_of_type("message_stop", "error")

    @property
    def protocol_headers(self) -> dict[str, str]:
        return {"anthropic-version": API_VERSION}

    @property
    def chat_url(self) -> str:
        return with_path(self.address, f"{anthropic_root(urlsplit(self.address).path)}/v1/messages")

    def request(self, messages: list[Message]) -> dict[str, Any]:
        return {
            "model": self.model,
            "max_tokens": self.max_tokens or DEFAULT_MAX_TOKENS,
            "system": self.system,
            "messages": messages,
            "tools": [tool.definition("input_schema") for tool in self.tools],
        }

    def read(self, answer: str) -> Step:
        return read_answer(answer)

    def results_as_messages(self, results: list[tuple[str, str]]) -> list[Message]:
        blocks = [{"type": "tool_result", "tool_use_id": key, "content": result} for key, result in results]
        return [{"role": "user", "content": blocks}]
