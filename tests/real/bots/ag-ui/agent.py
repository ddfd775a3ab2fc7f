"""A Pydantic AI agent with rules in place of a model, behind the real AG-UI adapter."""

from ag_ui.core import CustomEvent, StateDeltaEvent, StateSnapshotEvent
from pydantic import BaseModel
from pydantic_ai import Agent, DeferredToolRequests, RunContext, ToolReturn
from pydantic_ai.models.function import DeltaThinkingPart, DeltaToolCall, FunctionModel
from pydantic_ai.ui import StateDeps
from pydantic_ai.ui.ag_ui import AGUIAdapter
from starlette.applications import Starlette
from starlette.routing import Route

CALLS = {
    "book": ("book_table", '{"city": "Ber', 'lin", "guests": 2}'),
    "where": ("locate_user", "{", "}"),
    "cancel": ("cancel_table", "{", "}"),
    "who": ("read_name", "{", "}"),
}


class State(BaseModel):
    name: str | None = None
    city: str | None = None
    guests: int | None = None


async def rules(messages, info):
    last = messages[-1].parts[-1]
    if last.part_kind == "tool-return":
        yield "Result: "
        yield last.model_response_str()
    elif last.content == "crash":
        raise RuntimeError("boom")
    elif call := CALLS.get(last.content.split()[0]):
        yield {0: DeltaToolCall(name=call[0], json_args=call[1])}
        yield {0: DeltaToolCall(json_args=call[2])}
    else:
        yield {0: DeltaThinkingPart(content="A private thought.")}
        said = sum(part.part_kind == "user-prompt" for message in messages for part in message.parts)
        yield f"That is message {said}."


agent = Agent(FunctionModel(stream_function=rules), deps_type=StateDeps[State], output_type=[str, DeferredToolRequests])


@agent.tool
def book_table(context: RunContext[StateDeps[State]], city: str, guests: int) -> ToolReturn:
    events = [
        StateSnapshotEvent(snapshot=context.deps.state.model_dump() | {"city": city}),
        StateDeltaEvent(delta=[{"op": "replace", "path": "/guests", "value": guests}]),
        CustomEvent(name="booked", value={"id": "B-1"}),
    ]
    return ToolReturn({"id": "B-1"}, metadata=events)


@agent.tool
def read_name(context: RunContext[StateDeps[State]]) -> str:
    return f"{context.deps.state.name} in {context.deps.state.city}"


@agent.tool_plain(requires_approval=True)
def cancel_table() -> str:
    return "cancelled"


async def run(request):
    return await AGUIAdapter.dispatch_request(request, agent=agent, deps=StateDeps(State()))


app = Starlette(routes=[Route("/agent", run, methods=["POST"])])
