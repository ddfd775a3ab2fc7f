suite: Real Rasa
bot: {name: Rasa, kind: rasa, url: "ADDRESS", api_key_env: REAL_KEY}
tests:
  - name: "passed: replies, buttons, intents and response names"
    turns:
      - user: hello
        conditions:
          - {exact: "Hello!\nI can book a table.\nWhat would you like?"}
          - {button: Book}
          - {event: greet, type: intent}
          - {event: utter_options, type: response}
          - {slot: session_started_metadata, value: null}
      - user: show the menu
        conditions: [{exact: Here is the menu.}, {tool: utter_greet, negate: true}]
  - name: "passed: a form fills slots and runs an action"
    turns:
      - user: book a table in Berlin
        conditions: [{slot: city, value: Berlin, this_turn: true}, {event: booking_form, type: form}]
      - user: 4 people
        conditions:
          - {contains: Booked for 4 in Berlin}
          - {slot: guests, value: "4"}
          - {slot: booking.id, value: B-1}
          - {tool: booking_form, before: action_book_table}
          - {event: action_book_table, type: no_effect, negate: true}
      - user: /restart
        conditions: [{slot: city, value: null}, {tool: action_restart}]
      - user: '/book{"guests": 2}'
        conditions: [{slot: guests, value: 2}, {tool: action_book_table, negate: true}]
      - user: /session_start
      - user: book a table in Paris
        conditions: [{slot: city, value: Paris}, {event: book, type: intent}]
  - name: "passed: a seeded slot reaches the first turn"
    slots: {name: Ada}
    turns: [{user: /whoami, conditions: [{exact: You are Ada.}, {slot: name, value: Ada}]}]
  - name: "passed: a fallback keeps its intent"
    turns: [{user: /inform, conditions: [{event: inform, type: intent}, {tool: action_default_fallback}]}]
  - name: "passed: a crashed action shows only as one without effect"
    turns: [{user: /crash, conditions: [{tool: action_crash}, {event: action_crash, type: no_effect}]}]
  - name: "failed “said nothing”: a crashed action under a negated text check"
    turns: [{user: /crash, conditions: [{contains: error, negate: true}]}]
  - name: "failed “Goodbye”: wrong text"
    turns: [{user: hello, conditions: [{contains: Goodbye}]}]
  - name: "failed “Berlin”: wrong slot"
    turns: [{user: book a table in Berlin, conditions: [{slot: city, value: Paris}]}]
  - name: "failed “no value”: a slot that this turn did not assign"
    slots: {name: Ada}
    turns: [{user: hello, conditions: [{slot: name, value: Ada, this_turn: true}]}]
  - name: "failed “was not called”: wrong tool"
    turns: [{user: hello, conditions: [{tool: action_book_table}]}]
  - name: "error “did not report its arguments”: arguments of an action"
    turns: [{user: /silent, conditions: [{tool: action_silent, arguments: {city: Berlin}}]}]
  - name: "error “ignored the slot nope”: a seeded slot that is not in the domain"
    slots: {nope: 1}
    turns: [{user: hello, conditions: [{contains: Hello}]}]
