from typing import Any

from studio.bots.connectors.common.model_bot import Message, ModelBot, Step
from studio.bots.connectors.openai.answers import read_answer
from studio.lib.endpoints import origin
from studio.lib.model_apis import OPENAI_URL, chat_url, is_azure
from studio.lib.streams import last_event


class OpenAIBot(ModelBot):
    key = "openai"
    label = "OpenAI-compatible"
    summary = "A model or agent behind the Chat Completions API: OpenAI, Azure, Ollama, vLLM and others."
    hosted_url = OPENAI_URL
    api_name = "Chat Completions API"
    other_key_header = "api-key"
    stream_end = last_event(lambda event: event.data.strip() == "[DONE]")

    @property
    def takes_bearer_key(self) -> bool:
        return not is_azure(self.address)

    @property
    def chat_url(self) -> str:
        return chat_url(self.address, self.model)

    def request(self, messages: list[Message]) -> dict[str, Any]:
        system = [{"role": "system", "content": self.system}] if self.system else []
        # OpenAI's newer models refuse max_tokens, which is the only name that some other servers know.
        is_openai = is_azure(self.address) or origin(self.address) == origin(OPENAI_URL)
        return {
            "model": self.model,
            "messages": system + messages,
            "tools": [{"type": "function", "function": tool.definition()} for tool in self.tools],
            "max_completion_tokens" if is_openai else "max_tokens": self.max_tokens,
        }

    def read(self, answer: str) -> Step:
        return read_answer(answer)

    def results_as_messages(self, results: list[tuple[str, str]]) -> list[Message]:
        return [{"role": "tool", "tool_call_id": key, "content": result} for key, result in results]
