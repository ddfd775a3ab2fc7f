fixtures:
  - member:
      - name: Member

metadata:
  - web:
      channel: web
      language: en
  - german:
      language: de

test_cases:
  - test_case: "passed: classic checks in any order, and a response with a blank line"
    steps:
      - user: hello
      - utter: utter_options
      - bot: "Hello!\n\nI can book a table."
      - bot: What would you like?
      - slot_was_not_set: [city]
  - test_case: "passed: classic slots, with a reset and with types"
    steps:
      - user: book a table in Berlin
      - slot_was_set: [city, {city: Berlin}, {requested_slot: guests}]
      - slot_was_not_set: [guests, {city: Paris}]
      - user: 4 people
      - slot_was_set:
          - guests: "4"
          - requested_slot
          - requested_slot: ~
          - booking: {id: B-1, city: Berlin}
      - slot_was_not_set: [city, {guests: 4}]
      - bot: Booked for 4 in Berlin.
  - test_case: "passed: fixtures apply in the order of their definitions"
    fixtures: [member, guest]
    steps:
      - user: /whoami
      - bot: You are Member.
  - test_case: "passed: a step's metadata is merged over the case's"
    metadata: web
    steps:
      - user: /where
      - bot: You are on web, in en.
      - user: /where
        metadata: german
      - bot: You are on web, in de.
  - test_case: "failed “Hello!”: one paragraph of a response is not the response"
    steps:
      - user: hello
      - bot: Hello!
  - test_case: "failed “utter_menu”: another response"
    steps:
      - user: hello
      - utter: utter_menu
  - test_case: "failed “was given 2”: a number is not the text that spells it"
    steps:
      - user: '/book{"guests": 2}'
      - slot_was_set: [{guests: "2"}]
  - test_case: "failed “no value”: a slot that was set a turn earlier"
    steps:
      - user: book a table in Berlin
      - user: 4 people
      - slot_was_set: [{city: Berlin}]
  - test_case: "failed “no value”: a classic check does not see a fixture being set"
    fixtures: [guest]
    steps:
      - user: hello
      - slot_was_set: [{name: Guest}]
  - test_case: "failed “happened”: a slot that must not be set"
    steps:
      - user: book a table in Berlin
      - slot_was_not_set: [city]
  - test_case: "failed “nowhere”: no metadata is sent unless it is named"
    steps:
      - user: /where
      - bot: You are on web, in en.
