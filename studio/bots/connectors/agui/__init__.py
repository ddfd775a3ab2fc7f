import copy
import uuid
from typing import Annotated, Any, Literal

from studio.bots.connectors.agui.run import Run, Thread
from studio.bots.connectors.common.interrupts import answer_from
from studio.bots.connectors.common.protocol import CHECK_THE_KEY, EVENT_STREAM, Advice
from studio.bots.connectors.common.reading import json_object, last_of_type, reading, stream_data
from studio.bots.connectors.common.tools import ToolBot
from studio.bots.line import Line
from studio.bots.spec import Session
from studio.lib.conversation import Reply, Sight, ToolCall
from studio.lib.endpoints import Url
from studio.lib.spec import AS_TEXT, Seconds, Values

_ADVICE: Advice = {
    **CHECK_THE_KEY,
    **dict.fromkeys((404, 405), "No agent is there. The address must be the agent's own, with its path."),
    422: "It did not accept the request. Check that it speaks AG-UI, and that any slots the test sets fit its state.",
}


class AgUiBot(ToolBot):
    key = "ag-ui"
    label = "AG-UI agent"
    summary = "An agent that speaks AG-UI, as Pydantic AI and others do, with its state as slots."
    stream_end = last_of_type("RUN_FINISHED", "RUN_ERROR")

    url: Url
    # With "slots", an agent that has sent no state has the state that it was sent.
    reports: list[Annotated[Literal["slots"], AS_TEXT]] = []
    forwarded_props: Values = {}
    timeout: Seconds = 120

    @property
    def blind_spots(self) -> dict[Sight, str]:
        return {"buttons": "AG-UI has no buttons."}

    async def send(self, message: str, session: Session, line: Line) -> Reply:
        thread = Thread(
            **copy.deepcopy(session.state or {"state": session.seeded_slots, "has_state": bool(self.reports)})
        )
        resume = [
            {"interruptId": key, "status": "resolved", "payload": answer_from(message, schema)}
            for key, schema in thread.interrupts.items()
        ]
        if not resume:
            thread.messages.append({"id": str(uuid.uuid4()), "role": "user", "content": message})
        reply = Reply()
        known = [tool.name for tool in self.tools]
        for _ in range(self.max_tool_rounds + 1):
            unanswered = await self._run(thread, reply, session, line, resume)
            # Any other call without a result may be the agent's own, and running again would repeat the message.
            waiting = {key: call for key, call in unanswered.items() if call["name"] in self.stubs(line)}
            for key, call in waiting.items():
                result = self.answer_call(call, line)
                thread.messages.append({"id": str(uuid.uuid4()), "role": "tool", "toolCallId": key, "content": result})
                known.append(call["name"])
            if not waiting or thread.interrupts:
                break
            resume = []
        else:
            raise self.endless(reply.tool_calls or [])
        self.refuse_stray_stubs(line, dict.fromkeys(known))
        session.state = vars(thread)
        reply.slots = thread.slots
        return reply

    async def _run(
        self, thread: Thread, reply: Reply, session: Session, line: Line, resume: list[dict[str, Any]]
    ) -> dict[str, ToolCall]:
        """Adds one run to the thread and the reply. Returns the calls that it left without a result, by id."""
        request = {
            "threadId": session.id,
            "runId": str(uuid.uuid4()),
            "messages": thread.messages,
            "state": thread.state,
            "tools": [tool.definition() for tool in self.tools],
            "context": [],
            "forwardedProps": self.forwarded_props,
            **({"resume": resume} if resume else {}),
        }
        answer = await self.ask(line, self.url, request, advice=_ADVICE, accept=EVENT_STREAM)
        with reading(answer, line, "a stream of AG-UI events"):
            return Run(thread).read(map(json_object, stream_data(answer)), reply)
