suite: Real AG-UI
bot:
  name: Pydantic AI
  kind: ag-ui
  url: ADDRESS/agent
  tools: [{name: locate_user, description: Where the user is., result: Oslo}]
tests:
  - name: "passed: text, state, a tool call and history"
    slots: {name: Ada}
    turns:
      - user: hello
        conditions: [{exact: That is message 1.}, {event: reasoning}]
      - user: book Berlin
        conditions:
          - {exact: 'Result: {"id":"B-1"}'}
          - {tool: book_table, arguments: {city: Berlin, guests: 2}, times: 1}
          - {slot: city, value: Berlin}
          - {slot: guests, value: 2}
          - {event: booked, type: custom}
      - user: who am I
        conditions: [{contains: Ada in Berlin}, {tool: book_table, negate: true}]
      - user: thanks
        conditions: [{exact: That is message 4.}]
  - name: "passed: a tool of the user's app gets its stub, or the turn's"
    turns:
      - {user: where am I, conditions: [{tool: locate_user}, {contains: Oslo}]}
      - {user: where now, tool_results: {locate_user: Lima}, conditions: [{contains: Lima}]}
  - name: "passed: an approval is given, then refused"
    turns:
      - {user: cancel it, conditions: [{event: interrupt}, {contains: Approve cancel_table}, {tool: cancel_table}]}
      - {user: "yes", conditions: [{exact: "Result: cancelled"}, {event: cancel_table, type: tool_result}]}
      - {user: cancel it, conditions: [{event: interrupt}]}
      - {user: '{"approved": false, "reason": "Not now"}', conditions: [{contains: Not now}]}
  - name: "failed “private”: reasoning is not the reply"
    turns: [{user: hello, conditions: [{contains: private}]}]
  - name: "failed “Berlin”: wrong slot"
    turns: [{user: book Berlin, conditions: [{slot: city, value: Paris}]}]
  - name: "failed “guests”: wrong arguments"
    turns: [{user: book Berlin, conditions: [{tool: book_table, arguments: {guests: 3}}]}]
  - name: "error “boom”: a crash inside status 200"
    turns: [{user: crash, conditions: [{contains: sorry, negate: true}]}]
  - name: "error “did not report slots”: no state was sent yet"
    turns: [{user: hello, conditions: [{slot: city, negate: true}]}]
