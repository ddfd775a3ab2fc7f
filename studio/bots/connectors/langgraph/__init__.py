import uuid
from typing import Any
from urllib.parse import quote, urlsplit

from studio.bots.connectors.common.interrupts import answer_from
from studio.bots.connectors.common.protocol import CHECK_THE_KEY, EVENT_STREAM, Advice, ProtocolBot, with_path
from studio.bots.connectors.common.reading import json_object, reading, typed
from studio.bots.connectors.langgraph.state import (
    Values,
    ends_on_a_call,
    nodes_in,
    read_state,
    values_in_answer,
    values_in_thread,
)
from studio.bots.line import Line
from studio.bots.spec import BotError, Session
from studio.lib.conversation import Reply, Sight
from studio.lib.endpoints import Url
from studio.lib.spec import Flag, Name, Seconds

_THREAD_ADVICE: Advice = {
    **CHECK_THE_KEY,
    **dict.fromkeys((404, 405), "No LangGraph server is there. The address is the server's own, without /threads."),
}
_RUN_ADVICE: Advice = {**CHECK_THE_KEY, **dict.fromkeys((404, 422), "Check the name of its graph or assistant.")}


class LangGraphBot(ProtocolBot):
    key = "langgraph"
    label = "LangGraph server"
    summary = "A graph on a LangGraph server, with its state as slots, its tool calls and its interrupts."

    url: Url
    assistant: Name = "agent"
    # Whether each node that ran is an event. It takes a streamed run and one more request.
    nodes: Flag = False
    timeout: Seconds = 120

    @property
    def takes_bearer_key(self) -> bool:
        return False

    @property
    def blind_spots(self) -> dict[Sight, str]:
        return {"buttons": "LangGraph has no buttons."}

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        notes = session.state
        seeded = {} if session.turns else session.seeded_slots
        if "messages" in seeded:
            raise BotError("This test sets the slot messages, which is where LangGraph keeps the conversation.")
        if "thread" not in notes:
            answer = await self.ask(line, self._url("/threads"), {}, advice=_THREAD_ADVICE, is_timed=False)
            with reading(answer, line, "a new LangGraph thread"):
                notes["thread"] = f"/threads/{quote(typed(str, json_object(answer)['thread_id']), safe='')}"
        message_id = None
        if waiting := notes.get("interrupts"):
            answers = {key: answer_from(message, schema) for key, schema in waiting.items()}
            request: dict[str, Any] = {"command": {"resume": answers if len(answers) > 1 else answers.popitem()[1]}}
        else:
            message_id = str(uuid.uuid4())
            request = {"input": seeded | {"messages": [{"role": "user", "content": message, "id": message_id}]}}
        play = self._stream if self.nodes else self._wait
        answer, values, nodes = await play(notes["thread"], {"assistant_id": self.assistant, **request}, line)
        with reading(answer, line, "the state of a graph with messages"):
            reply = read_state(values, message_id, notes)
        reply.events = [*({"type": "node", "name": node} for node in nodes), *(reply.events or ())]
        if not self.nodes:
            reply.visible_events = ["interrupt", "tool_result", "tool_error"]
        for name, value in seeded.items():
            if name not in values and value is not None:
                raise BotError(f"The graph ignored the slot {name}, which this test sets: it is not in its state.")
        return reply

    async def _wait(self, thread: str, request: dict[str, Any], line: Line) -> tuple[str, Values, list[str]]:
        answer = await self.ask(line, self._url(f"{thread}/runs/wait"), request, advice=_RUN_ADVICE)
        with reading(answer, line, "the state of a graph"):
            values = values_in_answer(answer)
            if not ends_on_a_call(values):
                return answer, values, []
        return *await self._read_thread(thread, line), []

    async def _stream(self, thread: str, request: dict[str, Any], line: Line) -> tuple[str, Values, list[str]]:
        url, request = self._url(f"{thread}/runs/stream"), request | {"stream_mode": ["updates"]}
        answer = await self.ask(line, url, request, advice=_RUN_ADVICE, accept=EVENT_STREAM)
        with reading(answer, line, "a stream of LangGraph updates"):
            nodes = nodes_in(answer)
        return *await self._read_thread(thread, line), nodes

    async def _read_thread(self, thread: str, line: Line) -> tuple[str, Values]:
        answer = await self.ask(line, self._url(f"{thread}/state"), advice=CHECK_THE_KEY, is_timed=False)
        with reading(answer, line, "the state of a LangGraph thread"):
            return answer, values_in_thread(answer)

    def _url(self, path: str) -> str:
        return with_path(self.url, urlsplit(self.url).path.rstrip("/") + path)
