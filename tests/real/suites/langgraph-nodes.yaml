suite: Real LangGraph, with its nodes
bot: {name: LangGraph, kind: langgraph, url: "ADDRESS", nodes: true}
tests:
  - name: "passed: nodes are events, across an interrupt"
    turns:
      - {user: book, conditions: [{exact: Which city?}, {event: tools, negate: true}]}
      - {user: Paris, conditions: [{exact: Booked.}, {event: tools, type: node}, {slot: city, value: Paris}]}
  - name: "failed “did not happen”: wrong route"
    turns: [{user: hello, conditions: [{event: tools, type: node}]}]
  - name: "error “boom”: a crash inside the stream"
    turns: [{user: crash, conditions: [{contains: sorry, negate: true}]}]
