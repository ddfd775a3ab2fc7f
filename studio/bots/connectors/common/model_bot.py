"""A model with a system prompt and tools. It keeps nothing, so each request carries the whole conversation."""

from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar

from pydantic import Field

from studio.bots.connectors.common.protocol import CHECK_THE_KEY, EVENT_STREAM, JSON, Advice
from studio.bots.connectors.common.reading import reading
from studio.bots.connectors.common.tools import ToolBot
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import PARTS, Reply, Sight, ToolCall
from studio.lib.endpoints import Url
from studio.lib.model_apis import Ending
from studio.lib.spec import AS_VALUE, Flag, Name, Seconds, Text

Message = dict[str, Any]
_ADVICE: Advice = {
    **CHECK_THE_KEY,
    **dict.fromkeys((400, 422), "It did not accept the request. Check its model, tools and options."),
    **dict.fromkeys((404, 405), "Check its address and its model."),
    429: "It is over its rate limit or has no credit left.",
}
_CUT_OFF = {
    Ending.TOKEN_LIMIT: "The bot's answer was cut off at a token limit ({}). Raise its max_tokens, or its context.",
    Ending.CONTEXT_FULL: "The conversation is too long for the bot's model ({}).",
    Ending.REFUSED: "The bot's provider stopped the answer with its safety filter ({}), so there is none to check.",
    Ending.OTHER: "The bot stopped before it had finished ({}).",
}


@dataclass
class Step:
    """One answer of the model's."""

    # As it goes back in later requests. None if the API would refuse it, as it does an empty one.
    message: Message | None
    texts: list[str]
    ending: Ending
    reason: str
    # Each with the id to answer it by, or None if the server ran it.
    calls: list[tuple[str | None, ToolCall]] = field(default_factory=list)
    is_paused: bool = False


class ModelBot(ToolBot):
    hosted_url: ClassVar[str]
    api_name: ClassVar[str]

    url: Url | None = None
    model: Name
    system: Text = ""
    stream: Flag = False
    temperature: Annotated[float | None, Field(ge=0, le=2, strict=True), AS_VALUE] = None
    max_tokens: Annotated[int | None, Field(ge=1, le=1_000_000, strict=True), AS_VALUE] = None
    timeout: Seconds = 120

    @property
    def address(self) -> str:
        return self.url or self.hosted_url

    @property
    def blind_spots(self) -> dict[Sight, str]:
        return {part: f"The {self.api_name} has no {label}." for part, label in PARTS.items() if part != "tool_calls"}

    @property
    def visible_tools(self) -> list[str]:
        return [tool.name for tool in self.tools]

    @property
    def chat_url(self) -> str:
        raise NotImplementedError

    def request(self, messages: list[Message]) -> dict[str, Any]:
        raise NotImplementedError

    def read(self, answer: str) -> Step:
        raise NotImplementedError

    def results_as_messages(self, results: list[tuple[str, str]]) -> list[Message]:
        raise NotImplementedError

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        if session.seeded_slots:
            raise BotError(f"This test sets slots before its first turn, but the {self.api_name} has no slots.")
        messages = [*session.state.get("messages", []), {"role": "user", "content": message}]
        texts: list[str] = []
        calls: list[ToolCall] = []
        for _ in range(self.max_tool_rounds + 1):
            step = await self._step(messages, line)
            texts += filter(str.strip, step.texts)
            calls += (call for _, call in step.calls)
            messages += filter(None, [step.message])
            results = [(key, self.answer_call(call, line)) for key, call in step.calls if key is not None]
            if results:
                messages += self.results_as_messages(results)
            elif not step.is_paused:
                break
        else:
            raise self.endless(calls)
        earlier = session.state.get("visible_tools") or self.visible_tools
        visible = list(dict.fromkeys([*earlier, *(call["name"] for call in calls)]))
        self.refuse_stray_stubs(line, visible)
        session.state |= {"messages": messages, "visible_tools": visible}
        return Reply(texts, tool_calls=calls, visible_tools=visible)

    async def _step(self, messages: list[Message], line: Line) -> Step:
        chosen = {"temperature": self.temperature, "stream": self.stream or None}
        body = {key: value for key, value in (self.request(messages) | chosen).items() if value not in (None, "", [])}
        accept = EVENT_STREAM if self.stream else JSON
        answer = await self.ask(line, self.chat_url, body, advice=_ADVICE, accept=accept)
        with reading(answer, line, f"an answer of the {self.api_name}"):
            step = self.read(answer)
        if step.ending is not Ending.FINISHED:
            raise BotError(_CUT_OFF[step.ending].format(line.excerpt(step.reason)))
        return step
