test_cases:
  - test_case: "passed: responses, patterns and buttons"
    steps:
      - user: hello
        assertions:
          - bot_uttered:
              utter_name: utter_greet
              text_matches: 'Hello!\s+I can book'
              buttons:
                - {title: Book, payload: /book}
                - {title: Menu, payload: /menu}
          - bot_did_not_utter:
              utter_name: utter_default
              text_matches: ^I can book
              buttons: [{title: Book, payload: /menu}]
  - test_case: "passed: actions and slots in order, after a fixture"
    fixtures: [in_paris]
    steps:
      - user: book a table
        assertions:
          - slot_was_set: [{name: city, value: Paris}]
      - user: 2 people
        assertion_order_enabled: true
        assertions:
          - slot_was_not_set: [{name: requested_slot}, {name: city}]
          - slot_was_set: [{name: guests, value: "2"}]
          - action_executed: action_book_table
          - slot_was_set: [{name: booking}]
  - test_case: "passed: the nearer conftest.yml wins"
    fixtures: [guest]
    steps:
      - user: /whoami
        assertions:
          - bot_uttered: {text_matches: Visitor}
  - test_case: "passed: a silent action utters nothing"
    steps:
      - user: /silent
        assertions:
          - action_executed: action_silent
          - bot_did_not_utter: {text_matches: Sorry}
  - test_case: "passed: classic checks beside assertions are ignored"
    steps:
      - user: hello
        assertions: [{bot_uttered: {utter_name: utter_greet}}]
      - bot: Goodbye
  - test_case: "failed “after response utter_options”: the wrong order"
    steps:
      - user: hello
        assertion_order_enabled: true
        assertions:
          - bot_uttered: {utter_name: utter_options}
          - bot_uttered: {utter_name: utter_greet}
  - test_case: "failed “as button 1”: buttons in the wrong order"
    steps:
      - user: hello
        assertions:
          - bot_uttered: {buttons: [{title: Menu, payload: /menu}]}
  - test_case: "failed “with payload”: the wrong payload"
    steps:
      - user: hello
        assertions:
          - bot_uttered: {buttons: [{title: Book, payload: /reserve}]}
  - test_case: "failed “matches”: a forbidden text"
    steps:
      - user: show the menu
        assertions:
          - bot_did_not_utter: {text_matches: "(?i)MENU"}
  - test_case: "failed “action_book_table”: an action that did not run"
    steps:
      - user: book a table in Berlin
        assertions:
          - action_executed: action_book_table
  - test_case: "failed “Paris”: the first step sees the slot that a fixture set"
    fixtures: [in_paris]
    steps:
      - user: hello
        assertions:
          - slot_was_not_set: [{name: city}]
  - test_case: "failed “flow_started”: a flow that did not start"
    steps:
      - user: hello
        assertions:
          - flow_started: book_table
