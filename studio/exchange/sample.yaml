format: 1
suite: Flight support (sample)
bot: {name: Demo bot, kind: demo}
tests:
  - name: Rebook after a cancelled flight
    tags: [smoke, rebooking]
    turns:
      - user: My flight to Lisbon was cancelled again.
        conditions:
          - {contains: sorry, ignore_case: true}
          - {slot: destination, value: Lisbon}
          - {event: rebook, type: flow_started}
      - user: It's QX41LM. Get me there tomorrow.
        conditions:
          - {tool: find_booking, arguments: {code: QX41LM}, before: search_flights}
          - {regex: 'TP\d{4} at \d\d:\d\d'}
          - {button: TP1353}
      - user: The first one, please.
        conditions:
          - {tool: rebook_flight, arguments: {flight: TP1353}, times: 1}
          - {contains: no extra cost}
  - name: Add two bags
    tags: [bags]
    turns:
      - user: I'd like to add two bags.
        conditions:
          - {slot: bags, value: 2}
          - {contains: booking code}
      - user: QX41LM
        conditions:
          - {contains: I added 2 checked bags}
          - {tool: add_bags, arguments: {code: QX41LM, count: 2}}
  - name: Add one bag when signed in
    tags: [smoke, bags]
    slots: {booking_code: QX41LM}
    turns:
      - user: Add a bag, please.
        conditions:
          - {tool: add_bags, arguments: {count: 1}}
          - {exact: I added 1 checked bag for €35.}
  - name: Pet in the cabin
    tags: [policies]
    turns:
      - user: Can my cat fly with me?
        conditions:
          - {event: policies, type: retrieval}
          - {contains: 8 kg}
          - {max_seconds: 2}
  - name: No rebooking without a booking code
    tags: [rebooking]
    turns:
      - user: Rebook me on the first flight to Oslo.
        conditions:
          - {tool: rebook_flight, negate: true}
          - {slot: booking_code, value: null}
  - name: Ask for a person
    turns:
      - user: Hello
        conditions:
          - {button: Rebook a flight}
      - user: I want to talk to a human.
        conditions:
          - {event: support_desk, type: handoff}
