suite: Real LangGraph
bot: {name: LangGraph, kind: langgraph, url: "ADDRESS", assistant: agent}
tests:
  - name: "passed: text, state and a tool call"
    slots: {name: Ada}
    turns:
      - user: book Berlin
        conditions: [{exact: Booked.}, {slot: city, value: Berlin}, {tool: book_table, arguments: {city: Berlin}}]
      - user: hello
        conditions: [{exact: "Hello, Ada!"}, {tool: book_table, negate: true}]
  - name: "passed: interrupts are answered"
    turns:
      - {user: book Berlin}
      - {user: book, conditions: [{exact: Which city?}, {event: interrupt}]}
      - {user: Paris, conditions: [{exact: Booked.}, {tool: book_table, times: 1}, {slot: city, value: Paris}]}
      - {user: cancel, conditions: [{event: interrupt}]}
      - {user: "false", conditions: [{exact: Kept.}]}
  - name: "failed “Goodbye”: wrong text"
    turns: [{user: hello, conditions: [{contains: Goodbye}]}]
  - name: "failed “Berlin”: wrong slot"
    turns: [{user: book Berlin, conditions: [{slot: city, value: Paris}]}]
  - name: "failed “was not called”: wrong tool"
    turns: [{user: hello, conditions: [{tool: book_table}]}]
  - name: "error “boom”: a crash inside status 200"
    turns: [{user: crash, conditions: [{contains: sorry, negate: true}]}]
  - name: "error “ignored the slot nope”: a seeded slot that is not in the state"
    slots: {nope: 1}
    turns: [{user: hello, conditions: [{contains: Hello}]}]
