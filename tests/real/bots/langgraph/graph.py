"""A rule-based graph, so that a real LangGraph server runs without a model."""

from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import interrupt


class State(MessagesState):
    city: str
    name: str


@tool
def book_table(city: str) -> dict:
    """Book a table."""
    return {"id": "B-1"}


def bot(state: State):
    last = state["messages"][-1]
    if last.type == "tool":
        blocks = [{"type": "reasoning", "reasoning": "The tool worked."}, {"type": "text", "text": "Booked."}]
        return {"messages": [AIMessage(blocks)]}
    if "crash" in last.content:
        raise RuntimeError("boom")
    if "cancel" in last.content:
        return {"messages": [AIMessage("Cancelled." if interrupt({"ask": "Really?"}) else "Kept.")]}
    if "book" not in last.content:
        return {"messages": [AIMessage(f"Hello, {state.get('name', 'guest')}!")]}
    city = "Berlin" if "Berlin" in last.content else interrupt("Which city?")
    call = {"name": "book_table", "args": {"city": city}, "id": "c1"}
    return {"city": city, "messages": [AIMessage("", tool_calls=[call])]}


builder = StateGraph(State).add_node(bot).add_node("tools", ToolNode([book_table]))
graph = builder.add_edge(START, "bot").add_conditional_edges("bot", tools_condition).add_edge("tools", "bot").compile()
paused = builder.compile(interrupt_before=["tools"])
