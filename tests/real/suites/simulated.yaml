# A real model plays the user of the demo bot. In the first test it goes on asking instead of stopping.
suite: A real model as the user
bot: {name: Demo, kind: demo}
providers:
  - {name: Local, kind: openai, url: "ADDRESS/v1", model: local, api_key_env: REAL_KEY, concurrency: 1, timeout: 300}
simulators:
  - {name: Traveller, persona: You are an airline's customer. You write one short sentence at a time.}
tests:
  - name: "error “had not reached its goal”: conditions that hold are no pass while the user goes on"
    turns:
      - simulate: Traveller
        goal: Ask whether your cat can travel in the cabin.
        max_turns: 3
        conditions: [{event: policies}, {contains: Cats, when: some}]
  - name: "passed: a fact that the bot asks for"
    turns:
      - user: I want to add one bag.
      - simulate: Traveller
        goal: Get the bag added, by giving the bot your booking code.
        facts: {Your booking code: TK55AB}
        max_turns: 3
        conditions: [{tool: add_bags, arguments: {code: TK55AB}}]
