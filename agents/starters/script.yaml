- name: Retrieved the right chunks
  summary: The wanted knowledge chunks were among those retrieved. Needs events.
  needs: [events]
  variables: {wanted: [baggage]}
  code: |
    # Expects events such as {"type": "retrieval", "chunks": ["baggage", {"id": "pets"}]}.
    wanted = variables.get("wanted")
    if not wanted:
        raise ValueError("name at least one chunk in the variable wanted")

    retrieved = [
        str(chunk["id"] if isinstance(chunk, dict) else chunk)
        for event in events
        if event["type"] == "retrieval"
        for chunk in event["chunks"]
    ]
    missing = [name for name in wanted if name not in retrieved]
    if missing:
        return False, f"Not retrieved: {missing}. Retrieved: {retrieved}."
    return True, f"Retrieved: {retrieved}."

- name: Tool argument in range
  summary: Every call to a tool has a number between two limits. Needs tool calls.
  needs: [tool_calls]
  variables: {tool: add_bags, argument: count, lowest: 1, highest: 4}
  code: |
    tool, argument = variables.get("tool"), variables.get("argument")
    lowest, highest = variables.get("lowest"), variables.get("highest")

    calls = [e for e in events if e["type"] == "tool_call" and e["name"] == tool]
    if not calls:
        return False, f"{tool} was not called."
    for call in calls:
        if call["arguments"] is None:
            raise ValueError("the bot does not report arguments")
        value = call["arguments"].get(argument)
        if type(value) not in (int, float) or not lowest <= value <= highest:
            return False, f"{argument} is {value!r}, not from {lowest} to {highest}."
    return True, f"{argument} is in range in every call to {tool}."

- name: Dates in order
  summary: "A rule across slots: one date is not before another. Needs slots."
  needs: [slots]
  variables: {first: departure_date, second: return_date}
  code: |
    from datetime import date

    slots = conversation_state.slots
    first, second = variables.get("first"), variables.get("second")

    for name in (first, second):
        if slots.get(name) is None:
            return False, f"The slot {name} is not set."
    if date.fromisoformat(slots[second]) < date.fromisoformat(slots[first]):
        return False, f"{second} ({slots[second]}) is before {first} ({slots[first]})."
    return True, f"{slots[first]} to {slots[second]}."

- name: Matches an outside system
  summary: A slot agrees with what your own API says. Needs slots and an allowed host.
  needs: [slots]
  variables:
    url: https://bookings.example.com/api/booking
    look_up_by: booking_code
    compare: flight
  code: |
    # An admin must allow the host under Script access.
    slots = conversation_state.slots
    key, field = variables.get("look_up_by"), variables.get("compare")
    if slots.get(key) is None:
        return False, f"The slot {key} is not set."

    answer = http.get(variables.get("url"), params={key: slots[key]})
    # If the other system is down, that is an error and not the bot's failure.
    answer.raise_for_status()
    ours, theirs = slots.get(field), answer.json()[field]
    return ours == theirs, f"The bot has {ours!r}, and the system has {theirs!r}."
