suite: Real LangGraph, with a breakpoint
bot: {name: LangGraph, kind: langgraph, url: "ADDRESS", assistant: paused}
tests:
  - name: "error “stopped short of the node tools”: a tool that never ran"
    turns: [{user: book Berlin, conditions: [{tool: book_table}]}]
